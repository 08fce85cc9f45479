#include "validation.h"

#include "scratch.h"

#include <string.h>

validation_space validation_space_new(int n_samples, int most_folds) {
  return (validation_space){.raw = scratch(n_samples, sizeof(lanes)),
                            .cpg_tile = tile_new(n_samples),
                            .cells = scratch(target_cells(most_folds), sizeof(moments)),
                            .deltas = scratch(most_folds, sizeof(lanes))};
}

void validation_load(const validation_space *space, const view *data, span cpgs) {
  view_load(data, cpgs, (span){0, data->n_samples}, space->raw[0], TILE_WIDTH);
  const view raw = {.matrix = space->raw[0],
                    .n_rows = TILE_WIDTH,
                    .cpgs_in_rows = true,
                    .n_cpgs = cpgs.count,
                    .n_samples = data->n_samples};
  tile_load(space->cpg_tile, &raw, (span){0, cpgs.count});
}

static void store_lanes(double *column, span cpgs, const lanes values) {
  memcpy(column + cpgs.first, values, cpgs.count * sizeof(double));
}

static void store_scores(const validation_space *space, const target *goal, span cpgs,
                         ptrdiff_t n_cpgs, const fold_statistics *out) {
  lane_scores scores;
  score_fold(goal, space->cells, 0, &scores);
  store_lanes(out->diff_means, cpgs, scores.delta);
  store_lanes(out->sum_variance, cpgs, scores.sigma);
  for (int f = 0; f < goal->n_folds; f++) {
    score_fold(goal, space->cells, f + 1, &scores);
    memcpy(space->deltas[f], scores.delta, sizeof(lanes));
    store_lanes(out->a + f * n_cpgs, cpgs, scores.a);
  }
}

// Fills in the folds where the CpG has the direction `sign`, measuring only if there is one.
static void store_areas(const validation_space *space, curves *areas, int lane, double sign,
                        ptrdiff_t cpg, ptrdiff_t n_cpgs, const fold_statistics *out) {
  bool measured = false;
  for (int fold = 1; fold <= areas->n_folds; fold++) {
    const ptrdiff_t at = (fold - 1) * n_cpgs + cpg;
    if ((space->deltas[fold - 1][lane] >= 0) != (sign > 0)) continue;
    if (!measured) curves_measure(areas, &space->raw[0][lane], TILE_WIDTH, sign);
    measured = true;
    out->train_aupr[at] = areas->outside_pr[fold];
    out->pr_auc[at] = areas->inside_pr[fold];
  }
}

void validate_tile(const validation_space *space, span cpgs, int n_cpgs, const target *goal,
                   curves *areas, const fold_statistics *out) {
  target_moments(space->cpg_tile, goal, space->cells);
  store_scores(space, goal, cpgs, n_cpgs, out);
  for (int lane = 0; lane < cpgs.count; lane++) {
    store_areas(space, areas, lane, 1, cpgs.first + lane, n_cpgs, out);
    store_areas(space, areas, lane, -1, cpgs.first + lane, n_cpgs, out);
  }
}

void count_below(score_table table, int *counts) {
  for (int i = 0; i < table.n_rows; i++) counts[i] = 0;
  for (ptrdiff_t j = 0; j < table.n_columns; j++) {
    const double *scores = table.scores + j * table.n_rows, cutoff = table.cutoffs[j];
    SIMD_LOOP
    for (int i = 0; i < table.n_rows; i++) counts[i] += scores[i] < cutoff;
  }
}

SIMD_INLINE void average_rows(score_table table, const double *values, double none, double *means) {
  for (int t = 0; t < count_spans(table.n_rows, TILE_WIDTH); t++) {
    const span rows = nth_span(t, TILE_WIDTH, table.n_rows);
    lanes sum = {0}, count = {0};
    for (ptrdiff_t j = 0, at = rows.first; j < table.n_columns; j++, at += table.n_rows) {
      const double cutoff = table.cutoffs[j];
      SIMD_LOOP
      for (int l = 0; l < rows.count; l++) {
        const double value = values[at + l], is_below = table.scores[at + l] < cutoff ? 1 : 0;
        const double counts = isnan(value) ? 0 : is_below;
        sum[l] += counts > 0 ? value : 0;
        count[l] += counts;
      }
    }
    FOR_LANES (l) sum[l] = count[l] > 0 ? sum[l] / count[l] : none;
    store_lanes(means, rows, sum);
  }
}

SIMD_DISPATCH(mean_below, average_rows,
              (score_table table, const double *values, double none, double *means),
              (table, values, none, means))
