// Linear nu-support vector regression (Schoelkopf et al. 2000) at a cost of 1, in its primal form.
// Over the coefficients x, which end with the intercept, and the half-width e of a tube, minimise
//
//   sum_j ridge_j x_j^2 / 2 + nu m e + sum_i max(|y_i - a_i'x| - e, 0)
//
// for m markers. There are only as many unknowns as types, plus two, so an iteration's cost is
// linear in m. It takes about 13 iterations for 600 markers, and two more for each tenfold.
#pragma once

#include "regressors.h"

#include <stdbool.h>

typedef struct {
  const double *y, *present; // along the markers; both are 0 where a marker is missing
  const double *ridge;       // along the columns; positive, and 0 for the intercept
  double nu;                 // between 0 and 1
} svr_problem;

// A workspace for one thread.
typedef struct svr svr;
svr *svr_new(const regressors *design);

// Moves x from any finite guess to the minimum. False if the iterations ran out.
bool svr_solve(svr *solver, const svr_problem *problem, double *x);
