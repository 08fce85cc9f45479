// From one round to the next, few CpGs change which of their levels lie at 0 or 1. So a whole tile
// is solved on its last active sets at once, in vector lanes, and checked against the conditions
// for a minimum. The CpGs that a few corrections do not settle go to the active-set solver.
#include "profiles.h"

#include "active_set.h"
#include "cholesky.h"
#include "scratch.h"

#include <math.h>
#include <string.h>

enum { MAX_CORRECTIONS = 6 };
// A pivot below this fraction of a component's sum of squares is too inexact to divide by.
static const double MIN_PIVOT = 1e-10;

// Flags are doubles, 0 or 1, so that they fill the same vectors as the numbers.
struct profile_solver {
  lanes is_open, is_singular;
  chunk_row *products;  // of each CpG's values with each component's proportions
  lanes *gram, *factor; // [row * k + column], lower triangles
  lanes *target, *x, *is_free, *step, *inverse; // by component
  double *lane_gram, *lane_target, *lane_x;     // one lane's problem
  double *least_pivots;
  active_set *exact;
};

profile_solver *profile_solver_new(int k) {
  const size_t n = k;
  profile_solver *solver = scratch(1, sizeof *solver);
  *solver = (profile_solver){
      .products = scratch(n, sizeof(chunk_row)),
      .gram = scratch(n * n, sizeof(lanes)),
      .factor = scratch(n * n, sizeof(lanes)),
      .target = scratch(n, sizeof(lanes)),
      .x = scratch(n, sizeof(lanes)),
      .is_free = scratch(n, sizeof(lanes)),
      .step = scratch(n, sizeof(lanes)),
      .inverse = scratch(n, sizeof(lanes)),
      .lane_gram = scratch_doubles(n * n),
      .lane_target = scratch_doubles(n),
      .lane_x = scratch_doubles(n),
      .least_pivots = scratch_doubles(n),
      .exact = active_set_new(k),
  };
  return solver;
}

void profile_problem_update(profile_problem *problem, int n_samples) {
  const ptrdiff_t k = problem->k;
  for (int a = 0; a < k; a++)
    for (int b = 0; b <= a; b++) {
      double sum = 0;
      for (int i = 0; i < n_samples; i++)
        sum += problem->proportions[i * k + a] * problem->proportions[i * k + b];
      problem->gram[a * k + b] = problem->gram[b * k + a] = sum;
    }
}

SIMD_INLINE void spread_gram(profile_solver *s, const profile_problem *p) {
  for (int a = 0; a < p->k; a++)
    for (int b = 0; b <= a; b++) {
      const double value = p->gram[a * p->k + b];
      FOR_LANES (l) s->gram[a * p->k + b][l] = value;
    }
}

SIMD_INLINE void leave_out_missing(profile_solver *s, const profile_problem *p, const chunk *data,
                                   int tile_number) {
  const ptrdiff_t k = p->k;
  for (int i = 0; i < data->n_samples; i++) {
    const double *proportions = p->proportions + i * k;
    for (uint32_t bits = chunk_missing(data, tile_number, i); bits; bits &= bits - 1) {
      const int l = __builtin_ctz(bits);
      for (int a = 0; a < k; a++)
        for (int b = 0; b <= a; b++) s->gram[a * k + b][l] -= proportions[a] * proportions[b];
    }
  }
}

// step = target - gram x: the direction of steepest descent.
SIMD_INLINE void find_descent(profile_solver *s, const profile_problem *p) {
  const int k = p->k;
  for (int a = p->n_known; a < k; a++) {
    FOR_LANES (l) s->step[a][l] = s->target[a][l];
    for (int b = 0; b < k; b++)
      subtract_lanes(s->step[a], s->gram[b < a ? a * k + b : b * k + a], s->x[b]);
  }
}

// Moves the free levels to their minimum, bounds aside.
SIMD_INLINE void take_newton_step(profile_solver *s, const profile_problem *p) {
  const cholesky_lanes factors = {p->n_known, p->k, s->factor, s->inverse};
  cholesky_factor_lanes(&factors, s->gram, s->is_free, s->least_pivots, s->is_singular);
  cholesky_solve_lanes(&factors, s->step);
  for (int a = p->n_known; a < p->k; a++)
    FOR_LANES (l) s->x[a][l] += s->step[a][l];
}

// Holds the levels that overshot and frees those that pull inwards. A lane with neither is settled,
// and is held from then on. Returns whether any lane is still open.
SIMD_INLINE bool correct_active_sets(profile_solver *s, const profile_problem *p) {
  lanes changes;
  FOR_LANES (l) changes[l] = s->is_singular[l];
  for (int a = p->n_known; a < p->k; a++)
    FOR_LANES (l) {
      const double x = s->x[a][l], was_free = s->is_free[a][l];
      const double above_0 = x > 0 ? x : 0, bounded = above_0 < 1 ? above_0 : 1;
      const double stays_free = bounded == x ? 1 : 0;
      const double pulls_in = (0.5 - x) * s->step[a][l] > 0 ? 1 : 0;
      const double is_free = was_free > 0 ? stays_free : pulls_in;
      changes[l] += fabs(is_free - was_free);
      s->is_free[a][l] = is_free;
      s->x[a][l] = bounded;
    }
  FOR_LANES (l) s->is_open[l] *= changes[l] > 0 ? 1 : 0;
  static const lanes none = {0};
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): flags are never NaN or -0.
  if (memcmp(s->is_open, none, sizeof none) == 0) return false;
  for (int a = p->n_known; a < p->k; a++)
    FOR_LANES (l) s->is_free[a][l] *= s->is_open[l];
  return true;
}

static void solve_lane(profile_solver *s, const profile_problem *p, int l) {
  const int k = p->k, first = p->n_known, n = k - first;
  for (int a = first; a < k; a++) {
    double target = s->target[a][l];
    for (int b = 0; b < first; b++) target -= s->gram[a * k + b][l] * s->x[b][l];
    for (int b = first; b <= a; b++) {
      const int row = a - first, column = b - first;
      s->lane_gram[row * n + column] = s->lane_gram[column * n + row] = s->gram[a * k + b][l];
    }
    s->lane_target[a - first] = target;
    s->lane_x[a - first] = s->x[a][l];
  }
  active_set_use(s->exact, s->lane_gram, n, UNIT_BOX);
  active_set_refine(s->exact, s->lane_target, s->lane_x);
  for (int a = first; a < k; a++) s->x[a][l] = s->lane_x[a - first];
}

SIMD_INLINE void solve_tile(profile_solver *s, const profile_problem *p) {
  const double penalty = p->penalty;
  FOR_LANES (l) {
    s->is_open[l] = 1;
    s->is_singular[l] = 0;
  }
  for (int a = p->n_known; a < p->k; a++)
    FOR_LANES (l) {
      const double x = s->x[a][l];
      s->target[a][l] -= penalty * (1 - 2 * x);
      s->is_free[a][l] = x * (1 - x) > 0 ? 1 : 0;
    }
  for (int correction = 0; correction < MAX_CORRECTIONS; correction++) {
    find_descent(s, p);
    take_newton_step(s, p);
    find_descent(s, p);
    if (!correct_active_sets(s, p)) return;
  }
  for (int l = 0; l < TILE_WIDTH; l++)
    if (s->is_open[l] > 0) solve_lane(s, p, l);
}

SIMD_INLINE void solve_chunk(profile_solver *s, const profile_problem *p, const chunk *data,
                             chunk_row *profiles) {
  chunk_combine_all(data, p->proportions, p->k, s->products);
  for (int a = 0; a < p->k; a++) s->least_pivots[a] = MIN_PIVOT * p->gram[a * p->k + a];
  for (int t = 0; t < CHUNK_TILES; t++) {
    const int first = t * TILE_WIDTH;
    if (t == 0 || data->has_missing[t - 1]) spread_gram(s, p);
    if (data->has_missing[t]) leave_out_missing(s, p, data, t);
    for (int a = 0; a < p->k; a++)
      FOR_LANES (l) {
        s->x[a][l] = profiles[a][first + l];
        s->target[a][l] = s->products[a][first + l];
      }
    solve_tile(s, p);
    for (int a = p->n_known; a < p->k; a++)
      FOR_LANES (l) profiles[a][first + l] = s->x[a][l];
  }
}

SIMD_DISPATCH(solve_profiles, solve_chunk,
              (profile_solver * solver, const profile_problem *problem, const chunk *cpg_chunk,
               chunk_row *profiles),
              (solver, problem, cpg_chunk, profiles))
