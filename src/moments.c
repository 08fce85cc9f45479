#include "moments.h"

#include "scratch.h"

#include <math.h>

prefetcher tile_prefetcher_new(int n_samples) {
  const int capacity = tile_stretches(n_samples);
  return (prefetcher){.starts = scratch(capacity, sizeof(double *)), .capacity = capacity};
}

tile *tile_new(int n_samples) {
  tile *cpg_tile = scratch(1, sizeof *cpg_tile);
  cpg_tile->values = scratch(n_samples + 1, sizeof *cpg_tile->values);
  cpg_tile->present = scratch(n_samples + 1, sizeof *cpg_tile->present);
  cpg_tile->range = (value_range){INFINITY, -INFINITY};
  cpg_tile->ahead = tile_prefetcher_new(n_samples);
  return cpg_tile;
}

static void choose_centres(tile *cpg_tile, int n_samples) {
  for (int l = 0; l < TILE_WIDTH; l++) {
    int i = 0;
    while (i < n_samples && !isfinite(cpg_tile->values[i][l])) i++;
    cpg_tile->centre[l] = cpg_tile->values[i][l];
  }
}

SIMD_INLINE void zero_missing(tile *cpg_tile, int n_samples) {
  for (int i = 0; i < n_samples; i++) {
    double *row = cpg_tile->values[i];
    int *present = cpg_tile->present[i];
    FOR_LANES (l) {
      const bool finite = fabs(row[l]) < INFINITY;
      present[l] = finite;
      row[l] = finite ? row[l] : 0;
    }
  }
}

SIMD_INLINE void centre_and_check(tile *cpg_tile, int n_samples) {
  lanes centre, low, high, total;
  FOR_LANES (l) {
    centre[l] = cpg_tile->centre[l];
    low[l] = cpg_tile->range.low;
    high[l] = cpg_tile->range.high;
    total[l] = 0;
  }
  for (int i = 0; i < n_samples; i++) {
    double *row = cpg_tile->values[i];
    FOR_LANES (l) {
      const double value = row[l];
      low[l] = value < low[l] ? value : low[l];
      high[l] = value > high[l] ? value : high[l];
      total[l] += value;
      row[l] = value - centre[l];
    }
  }
  cpg_tile->has_missing = false;
  for (int l = 0; l < TILE_WIDTH; l++) {
    if (low[l] < cpg_tile->range.low) cpg_tile->range.low = low[l];
    if (high[l] > cpg_tile->range.high) cpg_tile->range.high = high[l];
    cpg_tile->has_missing |= !isfinite(total[l]);
  }
  if (cpg_tile->has_missing) zero_missing(cpg_tile, n_samples);
}

SIMD_INLINE void load(tile *cpg_tile, const view *data, span cpgs) {
  lanes *values = cpg_tile->values;
  view_load(data, cpgs, (span){0, data->n_samples}, values[0], TILE_WIDTH);
  for (int l = cpgs.count; l < TILE_WIDTH; l++)
    for (int i = 0; i < data->n_samples; i++) values[i][l] = values[i][0];
  choose_centres(cpg_tile, data->n_samples);
  centre_and_check(cpg_tile, data->n_samples);
}

SIMD_DISPATCH(tile_load, load, (tile * cpg_tile, const view *data, span cpgs),
              (cpg_tile, data, cpgs))

void tile_look_ahead(tile *cpg_tile, const view *data, span cpgs, int n_passes) {
  view_look_ahead(data, next_tile(data, cpgs), &cpg_tile->ahead);
  cpg_tile->stretches_per_step = count_spans(CELL_STEP, n_passes);
}

cell_plan cell_plan_new(const int *cell, int n_samples, int n_cells) {
  const cell_plan plan = {.n_cells = n_cells,
                          .size = scratch(n_cells, sizeof(int)),
                          .start = scratch(n_cells + 1, sizeof(int)),
                          .samples = scratch(n_samples + (size_t)n_cells * CELL_STEP, sizeof(int))};
  for (int i = 0; i < n_samples; i++)
    if (cell[i] > 0) plan.size[cell[i] - 1]++;
  for (int c = 0; c < n_cells; c++) {
    plan.start[c + 1] = plan.start[c] + count_spans(plan.size[c], CELL_STEP) * CELL_STEP;
    plan.size[c] = 0;
  }
  for (int i = 0; i < plan.start[n_cells]; i++) plan.samples[i] = n_samples;
  for (int i = 0; i < n_samples; i++)
    if (cell[i] > 0) plan.samples[plan.start[cell[i] - 1] + plan.size[cell[i] - 1]++] = i;
  return plan;
}

SIMD_INLINE void sum_cell(tile *cpg_tile, const int *sample, const int *end, moments *out) {
  lanes sum = {0}, squares = {0};
  for (; sample < end; sample += CELL_STEP) {
    prefetch_stretches(&cpg_tile->ahead, cpg_tile->stretches_per_step);
    const double *a = cpg_tile->values[sample[0]], *b = cpg_tile->values[sample[1]];
    const double *c = cpg_tile->values[sample[2]], *d = cpg_tile->values[sample[3]];
    FOR_LANES (l) {
      sum[l] += (a[l] + b[l]) + (c[l] + d[l]);
      squares[l] += (a[l] * a[l] + b[l] * b[l]) + (c[l] * c[l] + d[l] * d[l]);
    }
  }
  FOR_LANES (l) {
    out->sum[l] = sum[l];
    out->squares[l] = squares[l];
  }
}

SIMD_INLINE void count_cell(const tile *cpg_tile, const int *sample, const int *end, moments *out) {
  int count[TILE_WIDTH] = {0};
  for (; sample < end; sample += CELL_STEP) {
    const int *a = cpg_tile->present[sample[0]], *b = cpg_tile->present[sample[1]];
    const int *c = cpg_tile->present[sample[2]], *d = cpg_tile->present[sample[3]];
    FOR_LANES (l) count[l] += a[l] + b[l] + c[l] + d[l];
  }
  FOR_LANES (l) out->count[l] = count[l];
}

SIMD_INLINE void sum_cells(tile *cpg_tile, const cell_plan *plan, moments *out) {
  for (int c = 0; c < plan->n_cells; c++) {
    const int *first = plan->samples + plan->start[c], *end = plan->samples + plan->start[c + 1];
    sum_cell(cpg_tile, first, end, &out[c]);
    if (cpg_tile->has_missing) {
      count_cell(cpg_tile, first, end, &out[c]);
    } else {
      const double size = plan->size[c];
      FOR_LANES (l) out[c].count[l] = size;
    }
  }
}

SIMD_DISPATCH(tile_moments, sum_cells, (tile * cpg_tile, const cell_plan *plan, moments *out),
              (cpg_tile, plan, out))

void moments_summarise(const tile *cpg_tile, const moments *cell, int n_cpgs, int *count,
                       double *mean, double *variance) {
  for (int l = 0; l < n_cpgs; l++) {
    const double n = cell->count[l], squares = cell->squares[l];
    count[l] = (int)n;
    mean[l] = n > 0 ? cpg_tile->centre[l] + cell->sum[l] / n : NAN;
    variance[l] = n > 1 ? scaled_deviance(n, cell->sum[l], squares, squares) / (n * (n - 1)) : 0;
  }
}
