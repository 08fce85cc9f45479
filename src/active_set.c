#include "cholesky.h"

#include "active_set.h"

#include "scratch.h"

#include <math.h>

// A gradient below this fraction of the terms that it was summed from is rounding noise.
static const double GRADIENT_TOLERANCE = 1e-14;
// An unknown whose pivot is below this fraction of its diagonal entry depends on the others.
static const double DEPENDENT_PIVOT = 1e-10;
// Problems take about one step per unknown. The limit only ends cycling through rounding errors.
enum { MAX_STEPS_PER_UNKNOWN = 30 };

// On the simplex the first free unknown is the anchor: it takes up what the others gain or lose,
// and has no row in the factor.
struct active_set {
  const double *gram;
  int n;
  constraint feasible;
  int n_anchors;  // 1 while the sum is held at 1, else 0
  int n_free;     // free[0..n_free) are the unknowns that are not held at a bound
  int n_factored; // the factor is up to date for free[0..n_factored)
  int *free;
  double *step, *factor;
};

active_set *active_set_new(int capacity) {
  active_set *solver = scratch(1, sizeof *solver);
  solver->free = scratch(capacity, sizeof(int));
  solver->step = scratch_doubles(capacity);
  solver->factor = scratch_doubles((size_t)capacity * capacity);
  return solver;
}

void active_set_use(active_set *solver, const double *gram, int n, constraint feasible) {
  solver->gram = gram;
  solver->n = n;
  solver->feasible = feasible;
  solver->n_anchors = solver->n_free = solver->n_factored = 0;
}

// Appends to the free list, and keeps the factor for as long as the list repeats the last one.
SIMD_INLINE void add_free(active_set *solver, int unknown) {
  const int at = solver->n_free++;
  if (at < solver->n_factored && solver->free[at] != unknown) solver->n_factored = at;
  solver->free[at] = unknown;
}

SIMD_INLINE bool is_inside(double value, constraint set) {
  return value > 0 && (set != UNIT_BOX || value < 1);
}

// Moves x to the nearest bounds, and keeps free only the unknowns strictly between them.
SIMD_INLINE bool hold_at_bounds(active_set *solver, double *x, constraint set) {
  const int n_before = solver->n_free;
  solver->n_free = 0;
  for (int i = 0; i < n_before; i++) {
    const int j = solver->free[i];
    if (is_inside(x[j], set))
      add_free(solver, j);
    else
      x[j] = x[j] > 0 ? 1 : 0;
  }
  return solver->n_free < n_before;
}

SIMD_INLINE double gradient(const active_set *solver, const double *c, const double *x, int j) {
  const double *column = solver->gram + (ptrdiff_t)j * solver->n;
  double even = -c[j], odd = 0;
  int i = 0;
  for (; i + 1 < solver->n; i += 2) {
    even += column[i] * x[i];
    odd += column[i + 1] * x[i + 1];
  }
  if (i < solver->n) even += column[i] * x[i];
  return even + odd;
}

SIMD_INLINE double gradient_noise(const active_set *solver, const double *c, const double *x,
                                  int j) {
  const double *column = solver->gram + (ptrdiff_t)j * solver->n;
  double size = fabs(c[j]);
  for (int i = 0; i < solver->n; i++) size += fabs(column[i]) * x[i];
  return GRADIENT_TOLERANCE * size;
}

SIMD_INLINE void update_factor(active_set *solver, constraint set) {
  const ptrdiff_t n = solver->n;
  const int anchors = set == SIMPLEX, *free = solver->free;
  const double *anchor = solver->gram + free[0] * n;
  const int first = solver->n_factored > anchors ? solver->n_factored : anchors;
  if (first >= solver->n_free) return;
  double *scales = solver->step;
  for (int i = first; i < solver->n_free; i++) {
    const double *column = solver->gram + free[i] * n;
    double *row = solver->factor + (i - anchors) * n, scale = column[free[i]];
    if (anchors) {
      const double shift = column[free[0]] - anchor[free[0]];
      for (int m = 1; m <= i; m++) row[m - 1] = column[free[m]] - anchor[free[m]] - shift;
      scale += anchor[free[0]];
    } else {
      for (int m = 0; m <= i; m++) row[m] = column[free[m]];
    }
    scales[i - anchors] = scale;
  }
  cholesky_complete(solver->factor, n, first - anchors, solver->n_free - anchors, scales);
  solver->n_factored = solver->n_free;
}

// The move of the free unknowns to their minimum, bounds aside.
SIMD_INLINE void find_step(active_set *solver, const double *c, const double *x, constraint set) {
  const int anchors = set == SIMPLEX, n_free = solver->n_free;
  double *step = solver->step;
  if (n_free == 0) return;
  update_factor(solver, set);
  const double level = anchors ? gradient(solver, c, x, solver->free[0]) : 0;
  for (int i = anchors; i < n_free; i++) step[i] = level - gradient(solver, c, x, solver->free[i]);
  cholesky_solve(solver->factor, solver->n, n_free - anchors, step + anchors);
  if (anchors) {
    double gained = 0;
    for (int i = 1; i < n_free; i++) gained += step[i];
    step[0] = -gained;
  }
}

// Takes as much of the step as stays feasible, and returns that fraction.
SIMD_INLINE double take_step(active_set *solver, double *x, constraint set) {
  const double *step = solver->step;
  double fraction = 1;
  int blocked = -1;
  for (int i = 0; i < solver->n_free; i++) {
    const double from = x[solver->free[i]], to = from + fraction * step[i];
    if (to < 0 || (set == UNIT_BOX && to > 1)) {
      fraction = ((to > 1) - from) / step[i];
      blocked = i;
    }
  }
  for (int i = 0; i < solver->n_free; i++) x[solver->free[i]] += fraction * step[i];
  if (blocked >= 0) x[solver->free[blocked]] = step[blocked] > 0;
  hold_at_bounds(solver, x, set);
  return fraction;
}

// The unknown at a bound that pulls away from it hardest, or -1 at the minimum.
SIMD_INLINE int find_release(const active_set *solver, const double *c, const double *x,
                             constraint set) {
  if (solver->n_free == solver->n) return -1;
  const bool is_anchored = set == SIMPLEX && solver->n_free > 0;
  const double level = is_anchored ? gradient(solver, c, x, solver->free[0]) : 0;
  double hardest = 0;
  int chosen = -1;
  for (int j = 0; j < solver->n; j++) {
    if (is_inside(x[j], set)) continue;
    const double slope = gradient(solver, c, x, j) - level, pull = x[j] > 0 ? slope : -slope;
    if (pull > hardest && pull > gradient_noise(solver, c, x, j)) {
      hardest = pull;
      chosen = j;
    }
  }
  return chosen;
}

// Along a direction in which the objective is flat, noise alone can make a step of any length.
SIMD_INLINE bool is_step_noise(const active_set *solver, const double *c, const double *x) {
  double gain = 0, noise = 0;
  for (int i = 0; i < solver->n_free; i++) {
    gain -= solver->step[i] * gradient(solver, c, x, solver->free[i]);
    noise += fabs(solver->step[i]) * gradient_noise(solver, c, x, solver->free[i]);
  }
  return gain <= noise;
}

SIMD_INLINE bool descend(active_set *solver, const double *c, double *x, constraint set,
                         bool is_face_solved) {
  for (int steps = 0; steps < MAX_STEPS_PER_UNKNOWN * solver->n; steps++) {
    if (is_face_solved) {
      const int released = find_release(solver, c, x, set);
      if (released < 0) return true;
      add_free(solver, released);
    }
    find_step(solver, c, x, set);
    if (set == NON_NEGATIVE && is_face_solved && is_step_noise(solver, c, x)) return true;
    const double fraction = take_step(solver, x, set);
    // A released unknown that cannot move had only rounding noise for a gradient.
    if (is_face_solved && fraction == 0) return true;
    is_face_solved = fraction == 1;
  }
  return false;
}

SIMD_INLINE void free_all(active_set *solver) {
  solver->n_free = 0;
  for (int j = 0; j < solver->n; j++) add_free(solver, j);
}

// Drops all unknowns that overshoot at once, which mostly finds the right face in a few rounds.
// Each round starts afresh, since an overshoot can be large enough to swamp the digits of x.
SIMD_INLINE void guess_face(active_set *solver, const double *c, double *x, constraint set) {
  free_all(solver);
  do {
    const double start = set == SIMPLEX ? 1.0 / solver->n_free : 0;
    for (int i = 0; i < solver->n_free; i++) x[solver->free[i]] = start;
    find_step(solver, c, x, set);
    for (int i = 0; i < solver->n_free; i++) x[solver->free[i]] += solver->step[i];
  } while (hold_at_bounds(solver, x, set));
}

SIMD_INLINE double total(const double *x, int n) {
  double sum = 0;
  for (int j = 0; j < n; j++) sum += x[j];
  return sum;
}

// False if the guess is of no use.
SIMD_INLINE bool adopt_guess(active_set *solver, double *x, constraint set) {
  solver->n_free = 0;
  for (int j = 0; j < solver->n; j++) {
    if (is_inside(x[j], set))
      add_free(solver, j);
    else
      x[j] = x[j] > 0 ? 1 : 0;
  }
  if (set != SIMPLEX) return true;
  if (solver->n_free == 0) return false;
  const double sum = total(x, solver->n);
  for (int j = 0; j < solver->n; j++) x[j] /= sum;
  return true;
}

SIMD_INLINE bool are_free_dependent(active_set *solver) {
  if (solver->n_free > 0) update_factor(solver, NON_NEGATIVE);
  const ptrdiff_t along_diagonal = solver->n + 1;
  bool is_dependent = false;
  for (int i = 0; i < solver->n_free; i++)
    is_dependent |=
        solver->factor[i * along_diagonal] * solver->gram[solver->free[i] * along_diagonal] >
        1 / DEPENDENT_PIVOT;
  return is_dependent;
}

SIMD_INLINE bool minimise(active_set *solver, const double *c, double *x, constraint set,
                          bool is_warm) {
  if (solver->n_anchors != (set == SIMPLEX)) solver->n_factored = 0;
  solver->n_anchors = set == SIMPLEX;
  is_warm = is_warm && adopt_guess(solver, x, set);
  if (!is_warm) guess_face(solver, c, x, set);
  // Without an upper bound, rounding errors can carry dependent unknowns arbitrarily far. Freeing
  // them one at a time from zero keeps them independent.
  if (set == NON_NEGATIVE && are_free_dependent(solver)) {
    for (int j = 0; j < solver->n; j++) x[j] = 0;
    solver->n_free = 0;
    is_warm = false;
  }
  return descend(solver, c, x, set, !is_warm);
}

// Each kind of set gets its own copy of the inlined method, without the tests for the others.
static bool run(active_set *solver, const double *c, double *x, bool is_warm) {
  if (solver->feasible == UNIT_BOX) return minimise(solver, c, x, UNIT_BOX, is_warm);
  if (solver->feasible != SIMPLEX) {
    const bool converged = minimise(solver, c, x, NON_NEGATIVE, is_warm);
    // By convexity, a limit on the sum that the minimum breaks must hold with equality.
    if (solver->feasible == NON_NEGATIVE || total(x, solver->n) <= 1) return converged;
    is_warm = true;
  }
  return minimise(solver, c, x, SIMPLEX, is_warm);
}

bool active_set_solve(active_set *solver, const double *c, double *x) {
  return run(solver, c, x, false);
}

bool active_set_refine(active_set *solver, const double *c, double *x) {
  return run(solver, c, x, true);
}
