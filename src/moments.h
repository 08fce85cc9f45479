// Sums and sums of squares of groups of samples, for a tile of CpGs that stays in cache.
#pragma once

#include "simd.h"

#include "view.h"

// A tile's CpGs are its lanes. Each lane's arithmetic is its own, whatever its neighbours hold.
enum { TILE_WIDTH = 32 };
typedef double lanes[TILE_WIDTH];
// NOLINTNEXTLINE(bugprone-macro-parentheses): `l` is declared here.
#define FOR_LANES(l) SIMD_LOOP for (int l = 0; l < TILE_WIDTH; l++)

typedef struct {
  lanes *values;              // a row per sample and one of zeros; centred, and 0 where missing
  int (*present)[TILE_WIDTH]; // the same rows: 1 where the value is finite. Only if has_missing
  lanes centre;               // what was subtracted from each CpG, against cancellation
  bool has_missing;
  value_range range; // of all that was ever loaded
  prefetcher ahead;  // the next tile
  int stretches_per_step;
} tile;

// Samples sorted by cell. Each cell is padded to whole steps with the tile's row of zeros.
enum { CELL_STEP = 4 };
typedef struct {
  int n_cells;
  int *size;  // samples in each cell
  int *start; // n_cells + 1 offsets into `samples`
  int *samples;
} cell_plan;

typedef struct {
  lanes count, sum, squares;
} moments;

// Sets `out`, which may be `a`, to a + sign * b.
SIMD_INLINE void add_moments(moments *out, const moments *a, double sign, const moments *b) {
  FOR_LANES (l) {
    out->count[l] = a->count[l] + sign * b->count[l];
    out->sum[l] = a->sum[l] + sign * b->sum[l];
    out->squares[l] = a->squares[l] + sign * b->squares[l];
  }
}

// How many stretches a tile's values can lie in, and which CpGs the tile after `cpgs` has.
static inline int tile_stretches(int n_samples) { return n_samples + TILE_WIDTH; }
static inline span next_tile(const view *data, span cpgs) {
  return nth_span(cpgs.first / TILE_WIDTH + 1, TILE_WIDTH, data->n_cpgs);
}

tile *tile_new(int n_samples);

// Has room for all the stretches of a tile.
prefetcher tile_prefetcher_new(int n_samples);

// Loads at most TILE_WIDTH CpGs. Spare lanes repeat the first one.
void tile_load(tile *cpg_tile, const view *data, span cpgs);

// Has the next `n_passes` calls of tile_moments() fetch the tile after `cpgs`, bit by bit, so that
// memory and arithmetic work at the same time.
void tile_look_ahead(tile *cpg_tile, const view *data, span cpgs, int n_passes);

// `cell` holds each sample's cell from 1 on. Samples with a lower number, such as NA, have none.
cell_plan cell_plan_new(const int *cell, int n_samples, int n_cells);

// Fills out[cell] for every cell, with the moments of the centred values.
void tile_moments(tile *cpg_tile, const cell_plan *plan, moments *out);

// Writes a cell's counts, means and sample variances for the tile's first `n_cpgs`. The mean of
// no values is NaN, and the variance of fewer than two is 0.
void moments_summarise(const tile *cpg_tile, const moments *cell, int n_cpgs, int *count,
                       double *mean, double *variance);

// `count` times the sum of squared deviations. What is only rounding noise beside `magnitude`, the
// largest sum of squares that went into it, becomes 0, so that constant values tie exactly.
SIMD_INLINE double scaled_deviance(double count, double sum, double squares, double magnitude) {
  const double deviance = count * squares - sum * sum;
  return deviance > 1e-13 * count * magnitude ? deviance : 0;
}
