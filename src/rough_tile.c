#include "rough_tile.h"

#include "scratch.h"

#include <math.h>

rough_tile *rough_tile_new(int n_samples, int n_steps) {
  rough_tile *rough = scratch(1, sizeof *rough);
  rough->values = scratch(n_samples + 1, sizeof(rough_lanes));
  rough->present = scratch(n_samples + 1, sizeof(rough_lanes));
  rough->ahead = tile_prefetcher_new(n_samples);
  // Half of the next tile is fetched while this one loads, and half in the caller's steps.
  rough->stretches_per_step = count_spans(tile_stretches(n_samples) / 2, n_steps);
  for (int l = 0; l < TILE_WIDTH; l++) {
    rough->low[l] = INFINITY;
    rough->high[l] = -INFINITY;
  }
  return rough;
}

value_range rough_tile_range(const rough_tile *rough) {
  value_range range = {INFINITY, -INFINITY};
  for (int l = 0; l < TILE_WIDTH; l++)
    range = (value_range){fmin(range.low, rough->low[l]), fmax(range.high, rough->high[l])};
  return range;
}

// Any centre is safe. One near the CpG's values keeps the allowance for rounding small.
SIMD_INLINE void choose_centres(const rough_tile *rough, int n_samples, lanes centre) {
  enum { SAMPLES_TRIED = 3 };
  FOR_LANES (l) centre[l] = 0;
  for (int i = 0; i < n_samples && i < SAMPLES_TRIED; i++)
    FOR_LANES (l) centre[l] = fabs(rough->piece[i][l]) < INFINITY ? rough->piece[i][l] : centre[l];
}

SIMD_INLINE void add_to_total(rough_tile *rough, const rough_lanes sum, const rough_lanes squares) {
  FOR_LANES (l) {
    rough->total.sum[l] += sum[l];
    rough->total.squares[l] += squares[l];
  }
}

// Converts the piece as if it were complete, and returns whether its sums are finite.
SIMD_INLINE bool convert_piece(rough_tile *rough, span samples, const lanes centre) {
  lanes low, high;
  rough_lanes sum, squares;
  FOR_LANES (l) {
    low[l] = rough->low[l];
    high[l] = rough->high[l];
    sum[l] = squares[l] = 0;
  }
  for (int i = 0; i < samples.count; i++) {
    float *out = rough->values[samples.first + i];
    if (i % 2 == 0) prefetch_stretches(&rough->ahead, 1);
    FOR_LANES (l) {
      const double value = rough->piece[i][l];
      const float centred = out[l] = (float)(value - centre[l]);
      low[l] = low[l] > value ? value : low[l];
      high[l] = high[l] < value ? value : high[l];
      sum[l] += centred;
      squares[l] += centred * centred;
    }
  }
  int n_finite = 0;
  for (int l = 0; l < TILE_WIDTH; l++) {
    rough->low[l] = low[l];
    rough->high[l] = high[l];
    n_finite += squares[l] < INFINITY;
  }
  if (n_finite == TILE_WIDTH) add_to_total(rough, sum, squares);
  return n_finite == TILE_WIDTH;
}

SIMD_INLINE void mark_present(rough_tile *rough, span samples) {
  for (int i = samples.first; i < samples.first + samples.count; i++)
    FOR_LANES (l) rough->present[i][l] = 1;
  FOR_LANES (l) rough->total.count[l] += (float)samples.count;
}

SIMD_INLINE void zero_missing(rough_tile *rough, span samples) {
  rough_lanes count, sum, squares;
  FOR_LANES (l) count[l] = sum[l] = squares[l] = 0;
  for (int i = 0; i < samples.count; i++) {
    float *row = rough->values[samples.first + i], *present = rough->present[samples.first + i];
    FOR_LANES (l) {
      const float is_finite = present[l] = (float)(rough->piece[i][l] * 0) == 0 ? 1 : 0;
      const float value = row[l] = is_finite > 0 ? row[l] : 0;
      count[l] += is_finite;
      sum[l] += value;
      squares[l] += value * value;
    }
  }
  FOR_LANES (l) rough->total.count[l] += count[l];
  add_to_total(rough, sum, squares);
}

SIMD_INLINE void load(rough_tile *rough, const view *data, span cpgs) {
  view_look_ahead(data, next_tile(data, cpgs), &rough->ahead);
  rough->loaded = first_lanes(cpgs.count);
  rough->has_missing = false;
  lanes centre;
  FOR_LANES (l) rough->total.count[l] = rough->total.sum[l] = rough->total.squares[l] = 0;
  for (int p = 0; p < count_spans(data->n_samples, ROUGH_PIECE); p++) {
    const span samples = nth_span(p, ROUGH_PIECE, data->n_samples);
    view_load(data, cpgs, samples, rough->piece[0], TILE_WIDTH);
    for (int l = cpgs.count; l < TILE_WIDTH; l++)
      for (int i = 0; i < samples.count; i++) rough->piece[i][l] = rough->piece[i][0];
    if (p == 0) choose_centres(rough, samples.count, centre);
    if (convert_piece(rough, samples, centre)) {
      if (rough->has_missing) mark_present(rough, samples);
    } else {
      if (!rough->has_missing) mark_present(rough, (span){0, samples.first});
      rough->has_missing = true;
      zero_missing(rough, samples);
    }
  }
}

SIMD_DISPATCH(rough_tile_load, load, (rough_tile * rough, const view *data, span cpgs),
              (rough, data, cpgs))
