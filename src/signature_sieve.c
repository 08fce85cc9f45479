// The allowance for rounding. Let g = (additions + 8) FLT_EPSILON / 2 bound the relative error of
// a sum. A class's sums come from n values with the sum of squares Q, and k of its values lie
// outside the fold; call Q n / k^2 its magnitude, and let M be the sum of both magnitudes. Rounding
// then moves sigma and delta^2 by less than 16 g M, and delta by less than g sqrt(8 M). The slack
// is 32 g M, with a floor for squares that underflow. Overflow gives NaN, which passes every test.
#include "signature_sieve.h"

#include "scratch.h"

#include <float.h>
#include <math.h>

// The allowance holds with or without fused multiply-adds, so this file may use them.
#if defined(__clang__)
#pragma STDC FP_CONTRACT ON
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=fast")
#endif

static const float SLACK_PER_ERROR = 32, LEAST_SLACK = 1e-30F;

// What turns a class's sums outside a fold into its mean, its variance and its part of the slack.
typedef struct {
  float mean, variance, slack;
} class_weights;

// Rows of the tile, as offsets of their first lanes. Padded with the row of zeros to whole pairs,
// and never empty.
typedef struct {
  const ptrdiff_t *first, *end;
} row_list;

// The smaller class is summed, and the larger one is the rest of the tile's total.
enum { SMALLER, LARGER };

typedef struct {
  row_list held_out[2];
  class_weights weights[2]; // for tiles without missing values
  uint32_t allowed;         // the lanes of the last tile that go in an allowed direction
} sieve_fold;

struct sieve {
  int n_folds, power;
  float sign;                       // of the allowed direction, smaller minus larger; 0 for both
  float error, slack_per_square[2]; // g, and 32 g n
  float needed[2];
  row_list smaller;
  sieve_fold folds[];
};

SIMD_INLINE class_weights weigh(const sieve *mesh, int class, float k) {
  const float freedom = k > 1 ? k - 1 : 1, per_pair = 1 / (k * freedom);
  const float per_value = per_pair * freedom;
  return (class_weights){per_value, per_pair * k,
                         mesh->slack_per_square[class] * per_value * per_value};
}

static int count_samples(const target *goal) { return goal->class_size[0] + goal->class_size[1]; }

// Lists the samples of every second cell from `first` to before `end`, at `*next` and on.
static row_list list_rows(const target *goal, int first, int end, ptrdiff_t **next) {
  const cell_plan *plan = &goal->plan;
  ptrdiff_t *rows = *next, n = 0;
  for (int cell = first; cell < end; cell += 2)
    for (int i = 0; i < plan->size[cell]; i++)
      rows[n++] = (ptrdiff_t)plan->samples[plan->start[cell] + i] * TILE_WIDTH;
  while (n == 0 || n % 2 == 1) rows[n++] = (ptrdiff_t)count_samples(goal) * TILE_WIDTH;
  *next += n;
  return (row_list){rows, rows + n};
}

static float relative_error(const target *goal, int smaller_size) {
  int largest_cell = 0;
  for (int cell = 2; cell < goal->plan.n_cells; cell++)
    if (goal->plan.size[cell] > largest_cell) largest_cell = goal->plan.size[cell];
  const int additions = rough_tile_additions(count_samples(goal)) + smaller_size + largest_cell;
  return (float)(additions + 8) * FLT_EPSILON / 2;
}

sieve *sieve_new(const target *goal) {
  const int *size = goal->class_size, smaller = size[1] < size[0];
  const int direction = goal->rule.allow_hyper - goal->rule.allow_hypo;
  sieve *mesh = scratch(1, sizeof *mesh + goal->n_folds * sizeof(sieve_fold));
  *mesh = (sieve){goal->n_folds, goal->rule.power, (float)(smaller ? direction : -direction),
                  .error = relative_error(goal, size[smaller])};
  // A sample is in two lists at most, and a list has two rows of padding at most.
  ptrdiff_t *rows = scratch(count_samples(goal) + goal->plan.n_cells, 2 * sizeof *rows);
  mesh->smaller = list_rows(goal, smaller, goal->plan.n_cells, &rows);
  for (int class = SMALLER; class <= LARGER; class ++) {
    const int positive = class == SMALLER ? smaller : !smaller;
    const int n_summed = class == SMALLER ? size[positive] : count_samples(goal);
    mesh->slack_per_square[class] = SLACK_PER_ERROR * mesh->error * (float)n_summed;
    mesh->needed[class] = (float)goal->needed[positive];
    for (int f = 0; f < goal->n_folds; f++) {
      const int cell = 2 * (f + 1) + positive, k = size[positive] - goal->plan.size[cell];
      mesh->folds[f].held_out[class] = list_rows(goal, cell, cell + 1, &rows);
      mesh->folds[f].weights[class] = weigh(mesh, class, (float)k);
    }
  }
  return mesh;
}

// The cases that get code of their own. From here on these are constants.
typedef struct {
  bool has_missing;
  bool is_usual_rule; // both directions, and the power 2
} sieve_case;

SIMD_INLINE void add_pair(const rough_tile *rough, const ptrdiff_t *row, float sign, sieve_case is,
                          const rough_moments *from, rough_moments *to) {
  const float *a = rough->values[0] + row[0], *b = rough->values[0] + row[1];
  const float *has_a = rough->present[0] + row[0], *has_b = rough->present[0] + row[1];
  FOR_LANES (l) {
    if (is.has_missing) to->count[l] = from->count[l] + sign * (has_a[l] + has_b[l]);
    to->sum[l] = from->sum[l] + sign * (a[l] + b[l]);
    to->squares[l] = from->squares[l] + sign * a[l] * a[l] + sign * b[l] * b[l];
  }
}

// Sets `to` to `from` plus the rows if `sign` is 1, or minus them if it is -1.
SIMD_INLINE void add_rows(const rough_tile *rough, row_list rows, float sign, sieve_case is,
                          const rough_moments *from, rough_moments *to) {
  add_pair(rough, rows.first, sign, is, from, to);
  for (const ptrdiff_t *row = rows.first + 2; row < rows.end; row += 2)
    add_pair(rough, row, sign, is, to, to);
}

SIMD_INLINE void sum_classes(const sieve *mesh, const rough_tile *rough, sieve_case is,
                             rough_moments *smaller, rough_moments *larger) {
  static const rough_moments NOTHING;
  add_rows(rough, mesh->smaller, 1, is, &NOTHING, smaller);
  FOR_LANES (l) {
    if (is.has_missing) larger->count[l] = rough->total.count[l] - smaller->count[l];
    larger->sum[l] = rough->total.sum[l] - smaller->sum[l];
    larger->squares[l] = rough->total.squares[l] - smaller->squares[l];
  }
}

typedef struct {
  float difference; // the smaller class's mean minus the larger one's
  float slack, least_sigma, most_square;
} rough_score;

// The sums of both classes outside a fold, and the sums of squares that their errors grow with.
typedef struct {
  const rough_moments *smaller, *larger;
  const float *smaller_squares, *all_squares;
} training_sums;

SIMD_INLINE rough_score score_lane(const sieve *mesh, const sieve_fold *fold, training_sums sums,
                                   sieve_case is, int l) {
  const rough_moments *few = sums.smaller, *many = sums.larger;
  const class_weights a =
      is.has_missing ? weigh(mesh, SMALLER, few->count[l]) : fold->weights[SMALLER];
  const class_weights b =
      is.has_missing ? weigh(mesh, LARGER, many->count[l]) : fold->weights[LARGER];
  const float mean_a = few->sum[l] * a.mean, mean_b = many->sum[l] * b.mean;
  const float difference = mean_a - mean_b;
  const float slack =
      LEAST_SLACK + a.slack * sums.smaller_squares[l] + b.slack * sums.all_squares[l];
  const float least_sigma = (few->squares[l] - few->sum[l] * mean_a) * a.variance - slack +
                            (many->squares[l] - many->sum[l] * mean_b) * b.variance;
  return (rough_score){difference, slack, least_sigma, difference * difference + slack};
}

// Flags the lanes that may score below the bound. With one direction allowed, also flags those
// whose direction is in doubt, and notes which go in the allowed one.
SIMD_INLINE void sift_fold(const sieve *mesh, sieve_fold *fold, training_sums sums, float bound,
                           sieve_case is, lane_flags passed) {
  if (is.is_usual_rule) {
    FOR_LANES (l) {
      const rough_score score = score_lane(mesh, fold, sums, is, l);
      passed[l] = score.least_sigma > bound * score.most_square ? passed[l] : 1;
    }
    return;
  }
  rough_lanes least_sigma, most_square, most_power;
  lane_flags allowed;
  const int is_any_way = mesh->sign == 0;
  FOR_LANES (l) {
    const rough_score score = score_lane(mesh, fold, sums, is, l);
    const int is_clear = score.difference * score.difference > score.slack * mesh->error;
    least_sigma[l] = score.least_sigma;
    most_power[l] = most_square[l] = score.most_square;
    allowed[l] = is_any_way | (mesh->sign * score.difference > 0);
    passed[l] |= !(is_any_way | is_clear);
  }
  for (int p = 2; p < mesh->power; p += 2)
    FOR_LANES (l) most_power[l] = most_power[l] * most_square[l] + FLT_MIN;
  FOR_LANES (l) passed[l] |= allowed[l] & !(least_sigma[l] > bound * most_power[l]);
  fold->allowed = flagged_lanes(allowed);
}

SIMD_INLINE uint32_t sparse_lanes(const sieve *mesh, const rough_moments *smaller,
                                  const rough_moments *larger) {
  lane_flags sparse;
  FOR_LANES (l)
    sparse[l] =
        (smaller->count[l] < mesh->needed[SMALLER]) | (larger->count[l] < mesh->needed[LARGER]);
  return flagged_lanes(sparse);
}

SIMD_INLINE sieve_result sift(sieve *mesh, rough_tile *rough, fold_search *folds, sieve_case is) {
  rough_moments smaller, larger;
  sum_classes(mesh, rough, is, &smaller, &larger);
  lane_flags flags;
  FOR_LANES (l) flags[l] = 0;
  for (int f = 0; f < mesh->n_folds; f++) {
    sieve_fold *fold = &mesh->folds[f];
    rough_moments few, many;
    rough_tile_step(rough);
    add_rows(rough, fold->held_out[SMALLER], -1, is, &smaller, &few);
    add_rows(rough, fold->held_out[LARGER], -1, is, &larger, &many);
    const training_sums sums = {&few, &many, smaller.squares, rough->total.squares};
    sift_fold(mesh, fold, sums, (float)folds[f].lowest->bound + FLT_MIN, is, flags);
  }
  const uint32_t sparse =
      is.has_missing ? sparse_lanes(mesh, &smaller, &larger) & rough->loaded : 0;
  const uint32_t scored = rough->loaded & ~sparse, passed = flagged_lanes(flags) & scored;
  for (int f = 0; f < mesh->n_folds; f++) {
    const uint32_t allowed = is.is_usual_rule ? scored : mesh->folds[f].allowed & scored;
    folds[f].n_allowed += __builtin_popcount(allowed & ~passed);
  }
  return (sieve_result){passed, sparse, __builtin_popcount(passed)};
}

SIMD_INLINE void sift_tile(sieve *mesh, rough_tile *rough, fold_search *folds, sieve_result *out) {
  if (rough->has_missing)
    *out = sift(mesh, rough, folds, (sieve_case){.has_missing = true});
  else if (mesh->sign == 0 && mesh->power == 2)
    *out = sift(mesh, rough, folds, (sieve_case){.is_usual_rule = true});
  else
    *out = sift(mesh, rough, folds, (sieve_case){.has_missing = false});
}

SIMD_DISPATCH(sieve_tile, sift_tile,
              (sieve * mesh, rough_tile *rough, fold_search *folds, sieve_result *out),
              (mesh, rough, folds, out))
