// A primal-dual interior-point method with Mehrotra's predictor and corrector.
//
// Each marker has a constraint for each side of the tube. With r = y - A x and a sign of 1 for the
// upper side and -1 for the lower, it is  slack - excess = e - sign r,  where both are positive.
// Their multipliers are `dual` and 1 - dual. At the minimum, the products slack * dual and
// excess * (1 - dual) are 0, the duals sum to nu m, and ridge x = A'(upper duals - lower duals).
// Eliminating the markers' unknowns from Newton's equations leaves weighted least squares.
#include "cholesky.h"

#include "svr.h"

#include "scratch.h"

#include <math.h>
#include <string.h>

enum { MAX_ITERATIONS = 100, N_SIDES = 2, LANES = MARKER_LANES };
// Iterations stop when the products average less than this, for a y of unit variance.
static const double TOLERANCE = 1e-11;
// A step goes at most this fraction of the way to the nearest bound.
static const double STEP_FRACTION = 0.995;
// Keeps the start inside the bounds when the guess fits exactly.
static const double MIN_START_MARGIN = 1e-4;

// One side's vectors along the markers.
typedef struct {
  double *slack, *excess, *dual;
  double *slack_step, *excess_step, *dual_step;
  double *weight;                   // how far the dual falls as slack - excess rises
  double *over_dual, *over_co_dual; // 1 / dual and 1 / (1 - dual)
} tube_side;

struct svr {
  const regressors *design;
  const svr_problem *problem;
  double n_present;
  tube_side sides[N_SIDES];
  double *sum, *difference;     // along the markers: upper side plus and minus lower side
  double *gram, *factor, *step; // the last row of the factor, and the last step, are for e
};

static tube_side tube_side_new(const regressors *design) {
  return (tube_side){marker_vector(design), marker_vector(design), marker_vector(design),
                     marker_vector(design), marker_vector(design), marker_vector(design),
                     marker_vector(design), marker_vector(design), marker_vector(design)};
}

svr *svr_new(const regressors *design) {
  const size_t size = design->width + 1;
  svr *solver = scratch(1, sizeof *solver);
  *solver = (svr){
      .design = design,
      .sides = {tube_side_new(design), tube_side_new(design)},
      .sum = marker_vector(design),
      .difference = marker_vector(design),
      .gram = scratch_doubles(size * size),
      .factor = scratch_doubles(size * size),
      .step = scratch_doubles(size),
  };
  return solver;
}

SIMD_INLINE double larger(double a, double b) { return a > b ? a : b; }

SIMD_INLINE double total(const svr *solver, const double *values) {
  return regressors_dot(solver->design, values, solver->problem->present);
}

// The start meets the markers' constraints, and every step keeps them.
SIMD_INLINE void start(svr *solver, const double *x) {
  const regressors *design = solver->design;
  const svr_problem *problem = solver->problem;
  double *residual = solver->difference, *size = solver->sum;
  regressors_combine(design, design->n_types + 1, x, residual);
  SIMD_LOOP
  for (ptrdiff_t i = 0; i < design->height; i++) {
    residual[i] = problem->y[i] - residual[i];
    size[i] = fabs(residual[i]);
  }
  solver->n_present = total(solver, problem->present);
  const double typical = total(solver, size) / solver->n_present;
  const double half_width = 2 * (1 - problem->nu) * typical;
  const double margin = larger(typical / 2, MIN_START_MARGIN);
  for (int s = 0; s < N_SIDES; s++) {
    const tube_side side = solver->sides[s];
    const double sign = 1 - 2 * s;
    SIMD_LOOP
    for (ptrdiff_t i = 0; i < design->height; i++) {
      const double room = half_width - sign * residual[i];
      side.slack[i] = larger(room, 0) + margin;
      side.excess[i] = larger(-room, 0) + margin;
      side.dual[i] = problem->nu / 2;
      side.slack_step[i] = side.excess_step[i] = side.dual_step[i] = 0;
    }
  }
}

SIMD_INLINE void factor_newton_matrix(svr *solver) {
  const regressors *design = solver->design;
  const double *present = solver->problem->present;
  const ptrdiff_t height = design->height, n = design->n_types + 1;
  for (int s = 0; s < N_SIDES; s++) {
    const tube_side side = solver->sides[s];
    SIMD_LOOP
    for (ptrdiff_t i = 0; i < height; i++) {
      const double dual = side.dual[i], over_both = 1 / (dual * (1 - dual));
      const double over_dual = over_both * (1 - dual), over_co_dual = over_both * dual;
      side.over_dual[i] = over_dual;
      side.over_co_dual[i] = over_co_dual;
      side.weight[i] = present[i] / (side.slack[i] * over_dual + side.excess[i] * over_co_dual);
    }
  }
  const double *upper = solver->sides[0].weight, *lower = solver->sides[1].weight;
  double *sum = solver->sum, *difference = solver->difference;
  SIMD_LOOP
  for (ptrdiff_t i = 0; i < height; i++) {
    sum[i] = upper[i] + lower[i];
    difference[i] = upper[i] - lower[i];
  }
  regressors_gram(design, (int)n, sum, solver->gram);
  for (ptrdiff_t j = 0; j < n; j++) {
    memcpy(solver->factor + j * (n + 1), solver->gram + j * n, n * sizeof(double));
    solver->factor[j * (n + 1) + j] += solver->problem->ridge[j];
  }
  double *last_row = solver->factor + n * (n + 1);
  regressors_project(design, (int)n, difference, last_row);
  last_row[n] = solver->gram[n * n - 1];
  cholesky_factor(solver->factor, n + 1, (int)n + 1);
}

// Sets the side's steps to those that would bring each product to `target` if the dual stood still.
// The corrector also allows for the product of the predictor's steps.
SIMD_INLINE void aim_products(const svr *solver, tube_side side, double target, bool is_corrector) {
  const double *present = solver->problem->present;
  const ptrdiff_t height = solver->design->height;
  SIMD_LOOP
  for (ptrdiff_t i = 0; i < height; i++) {
    double slack = 0, excess = 0;
    if (is_corrector) {
      slack = (target - side.slack_step[i] * side.dual_step[i]) * side.over_dual[i];
      excess = (target + side.excess_step[i] * side.dual_step[i]) * side.over_co_dual[i];
    }
    side.slack_step[i] = slack = (slack - side.slack[i]) * present[i];
    side.excess_step[i] = excess = (excess - side.excess[i]) * present[i];
    side.dual_step[i] = side.weight[i] * (slack - excess);
  }
}

// Solves for the steps of x and e, and leaves the step of A x in `difference`.
SIMD_INLINE void solve_newton(svr *solver, const double *x) {
  const regressors *design = solver->design;
  const svr_problem *problem = solver->problem;
  const tube_side upper = solver->sides[0], lower = solver->sides[1];
  const ptrdiff_t height = design->height;
  const int n = design->n_types + 1;
  double *sum = solver->sum, *difference = solver->difference, *step = solver->step;
  SIMD_LOOP
  for (ptrdiff_t i = 0; i < height; i++) {
    const double up = upper.dual[i] + upper.dual_step[i], down = lower.dual[i] + lower.dual_step[i];
    sum[i] = up + down - problem->nu;
    difference[i] = up - down;
  }
  regressors_project(design, n, difference, step);
  for (int j = 0; j < n; j++) step[j] -= problem->ridge[j] * x[j];
  step[n] = total(solver, sum);
  cholesky_solve(solver->factor, n + 1, n + 1, step);
  regressors_combine(design, n, step, difference);
}

// Completes the markers' steps, and returns the length to take, from the fastest relative fall.
SIMD_INLINE double finish_steps(const svr *solver) {
  const double *fit_step = solver->difference;
  const double width_step = solver->step[solver->design->n_types + 1];
  const ptrdiff_t height = solver->design->height;
  double fastest[LANES] = {0};
  for (int s = 0; s < N_SIDES; s++) {
    const tube_side side = solver->sides[s];
    const double sign = 1 - 2 * s;
    for (ptrdiff_t first = 0; first < height; first += LANES) {
      SIMD_LOOP
      for (int l = 0; l < LANES; l++) {
        const ptrdiff_t i = first + l;
        const double step = side.dual_step[i] - side.weight[i] * (width_step + sign * fit_step[i]);
        const double dual_fall = -step * side.over_dual[i];
        const double co_dual_fall = step * side.over_co_dual[i];
        const double slack = side.slack[i], slack_step = side.slack_step[i] + slack * dual_fall;
        const double excess = side.excess[i];
        const double excess_step = side.excess_step[i] + excess * co_dual_fall;
        side.dual_step[i] = step;
        side.slack_step[i] = slack_step;
        side.excess_step[i] = excess_step;
        const double fall = larger(-slack_step * excess, -excess_step * slack) / (slack * excess);
        fastest[l] = larger(larger(fastest[l], fall), larger(dual_fall, co_dual_fall));
      }
    }
  }
  double fall = STEP_FRACTION;
  for (int l = 0; l < LANES; l++) fall = larger(fall, fastest[l]);
  return STEP_FRACTION / fall;
}

SIMD_INLINE double find_step(svr *solver, const double *x, double target, bool is_corrector) {
  for (int s = 0; s < N_SIDES; s++) aim_products(solver, solver->sides[s], target, is_corrector);
  solve_newton(solver, x);
  return finish_steps(solver);
}

// The mean of the products after a step of that length, which is taken if `moves`.
SIMD_INLINE double mean_product(const svr *solver, double length, bool moves) {
  const ptrdiff_t height = solver->design->height;
  double *products = solver->sum, sum = 0;
  for (int s = 0; s < N_SIDES; s++) {
    const tube_side side = solver->sides[s];
    SIMD_LOOP
    for (ptrdiff_t i = 0; i < height; i++) {
      const double slack = side.slack[i] + length * side.slack_step[i];
      const double excess = side.excess[i] + length * side.excess_step[i];
      const double dual = side.dual[i] + length * side.dual_step[i];
      products[i] = slack * dual + excess * (1 - dual);
      if (moves) {
        side.slack[i] = slack;
        side.excess[i] = excess;
        side.dual[i] = dual;
      }
    }
    sum += total(solver, products);
  }
  return sum / (2 * N_SIDES * solver->n_present);
}

SIMD_INLINE void minimise(svr *solver, double *x, bool *converged) {
  start(solver, x);
  double product = mean_product(solver, 0, false);
  for (int iteration = 0; iteration < MAX_ITERATIONS && product > TOLERANCE; iteration++) {
    factor_newton_matrix(solver);
    const double ratio = mean_product(solver, find_step(solver, x, 0, false), false) / product;
    const double length = find_step(solver, x, ratio * ratio * ratio * product, true);
    product = mean_product(solver, length, true);
    for (int j = 0; j <= solver->design->n_types; j++) x[j] += length * solver->step[j];
  }
  *converged = product <= TOLERANCE;
}

static void run(svr *solver, double *x, bool *converged);
SIMD_DISPATCH(run, minimise, (svr * solver, double *x, bool *converged), (solver, x, converged))

bool svr_solve(svr *solver, const svr_problem *problem, double *x) {
  bool converged = false;
  solver->problem = problem;
  run(solver, x, &converged);
  return converged;
}
