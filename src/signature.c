#include "signature.h"

#include "scratch.h"

#include <math.h>
#include <stdint.h>

// A difference of means whose square is this small beside the sums of squares is rounding noise.
// Unchecked, a CpG that is constant outside a fold would get the best score, 0.
static const double NEGLIGIBLE_DELTA = 1e-26;

static const moments NO_SAMPLES;

// A CpG is scored if each class keeps 80% of its samples, and at least two.
static int values_needed(int class_size) {
  return class_size <= 2 ? class_size : (int)((4 * (int64_t)class_size + 4) / 5);
}

int most_folds(const target *targets, int n_targets) {
  int most = 0;
  for (int t = 0; t < n_targets; t++)
    if (targets[t].n_folds > most) most = targets[t].n_folds;
  return most;
}

target target_new(int n_samples, const int *positive, const int *fold, int n_folds,
                  score_rule rule) {
  target goal = {.n_folds = n_folds, .fold = fold, .positive = positive, .rule = rule};
  int *cell = scratch(n_samples, sizeof *cell);
  for (int i = 0; i < n_samples; i++) {
    cell[i] = 2 * fold[i] + positive[i] + 1;
    goal.class_size[positive[i]]++;
  }
  goal.plan = cell_plan_new(cell, n_samples, target_cells(n_folds));
  for (int c = 0; c < 2; c++) goal.needed[c] = values_needed(goal.class_size[c]);
  return goal;
}

SIMD_INLINE void sum_folds(tile *cpg_tile, const target *goal, moments *cells) {
  tile_moments(cpg_tile, &goal->plan, cells);
  for (int c = 2; c < goal->plan.n_cells; c++)
    add_moments(&cells[c % 2], &cells[c % 2], 1, &cells[c]);
}

SIMD_DISPATCH(target_moments, sum_folds, (tile * cpg_tile, const target *goal, moments *cells),
              (cpg_tile, goal, cells))

SIMD_INLINE bool has_enough_values(const target *goal, const moments *totals, int lane) {
  return (totals[0].count[lane] >= goal->needed[0]) & (totals[1].count[lane] >= goal->needed[1]);
}

typedef struct {
  double count, sum, deviance, pairs; // the variance is deviance / pairs
} training_class;

SIMD_INLINE training_class outside(const moments *total, const moments *held_out, int lane) {
  const double count = total->count[lane] - held_out->count[lane];
  const double sum = total->sum[lane] - held_out->sum[lane];
  const double squares = total->squares[lane] - held_out->squares[lane];
  const double pairs = count * (count - 1);
  return (training_class){count, sum, scaled_deviance(count, sum, squares, total->squares[lane]),
                          pairs > 1 ? pairs : 1};
}

SIMD_INLINE void score(const target *goal, const moments *cells, int fold, lane_scores *out) {
  const score_rule rule = goal->rule;
  const moments *held_negatives = fold > 0 ? &cells[2 * (ptrdiff_t)fold] : &NO_SAMPLES;
  const moments *held_positives = fold > 0 ? held_negatives + 1 : &NO_SAMPLES;
  lanes power;
  FOR_LANES (l) {
    const training_class no = outside(&cells[0], held_negatives, l);
    const training_class yes = outside(&cells[1], held_positives, l);
    const double delta = (yes.sum * no.count - no.sum * yes.count) / (yes.count * no.count);
    const double noise = NEGLIGIBLE_DELTA * (cells[0].squares[l] + cells[1].squares[l]);
    out->delta[l] = delta * delta > noise ? delta : 0;
    out->sigma[l] = (yes.deviance * no.pairs + no.deviance * yes.pairs) / (yes.pairs * no.pairs);
    power[l] = out->delta[l] * out->delta[l];
  }
  for (int p = 2; p < rule.power; p += 2)
    FOR_LANES (l) power[l] *= out->delta[l] * out->delta[l];
  const double hyper = rule.allow_hyper, hypo = rule.allow_hypo;
  FOR_LANES (l) {
    const double direction_allowed = out->delta[l] >= 0 ? hyper : hypo;
    const double a = out->sigma[l] / power[l];
    out->allowed[l] = has_enough_values(goal, cells, l) ? direction_allowed : 0;
    out->a[l] = out->allowed[l] * power[l] > 0 ? a : INFINITY;
  }
}

SIMD_DISPATCH(score_fold, score,
              (const target *goal, const moments *cells, int fold, lane_scores *out),
              (goal, cells, fold, out))
