// Minimises x'Gx / 2 - c'x over a simple set, by a primal active-set method. For least squares of
// y on A, G is the Gram matrix A'A and c is A'y. G may be singular; x is then one of the minima.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// In the order of CONSTRAINTS in R/active-set.R.
typedef enum {
  NON_NEGATIVE, // x >= 0
  SIMPLEX,      // x >= 0 and sum(x) = 1
  SUB_SIMPLEX,  // x >= 0 and sum(x) <= 1
  UNIT_BOX      // 0 <= x <= 1
} constraint;

// A workspace for one thread, for problems of up to `capacity` unknowns.
typedef struct active_set active_set;
active_set *active_set_new(int capacity);

// Sets the problem: `gram` is a full symmetric n by n matrix, which is not copied. Factors are kept
// between solves, so call this again whenever the contents of `gram` change.
void active_set_use(active_set *solver, const double *gram, int n, constraint feasible);

// Writes the minimiser to x, with exact zeros and ones at the bounds. The result never depends on
// earlier solves. False if the steps ran out, which leaves x feasible but perhaps not optimal.
bool active_set_solve(active_set *solver, const double *c, double *x);

// The same from a warm start: x is any finite guess. Fastest if its zeros and ones are right.
bool active_set_refine(active_set *solver, const double *c, double *x);
