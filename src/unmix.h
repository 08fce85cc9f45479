// Estimates the proportions of the reference's types in one sample at a time.
#pragma once

#include "active_set.h"
#include "regressors.h"
#include "svr.h"
#include "view.h"

// In the order of SOLVERS in R/deconvolute-solve.R. The last takes proportions that were found
// elsewhere, and only judges them.
typedef enum {
  SOLVER_NNLS,
  SOLVER_SIMPLEX,
  SOLVER_SUB_SIMPLEX,
  SOLVER_HUBER,
  SOLVER_KL,
  SOLVER_SVR,
  SOLVER_GIVEN
} unmix_solver;

// What all samples share.
typedef struct {
  regressors design;
  unmix_solver solver;
  int n_columns;        // the types, and for Huber and support vector regression an intercept
  const double *limits; // the largest usable variances, like `variances`
  double *gram;
  // Of a sample that has every marker, per unit variance of the beta values: the variance of each
  // proportion if they sum to 1, and last that of their sum if it is free.
  double *variances;
} unmix_model;

unmix_model unmix_model_new(regressors design, unmix_solver solver, const double *limits);

// Roughly how many arithmetic operations a sample takes.
double unmix_operations(const unmix_model *model);

// One thread's workspace, and the sample that it holds.
typedef struct {
  const unmix_model *model;
  active_set *active;
  svr *svr;

  // Along the markers. Missing ones are 0 in `y` and in `present`.
  double *y, *present, *residual, *weight, *work, *more_work;
  int n_present;
  int *listed; // markers to add to a Gram matrix, with their weights in `weight`

  const double *gram, *variances; // the model's, or `own_*` if markers are missing
  double *own_gram, *own_variances, *matrix;
  double *proportions, *rhs, *step;

  unmix_solver solver; // the model's, or the simplex if too few markers are left for that
  double rmse;         // NaN if the sample has no solution
  bool converged;      // false if the solver reached its limit on iterations
} unmixer;

unmixer *unmixer_new(const unmix_model *model);

// Takes in the values that the caller has put in `y`.
void unmix_prepare(unmixer *sample);

// Sets `proportions`, `rmse` and `converged`. For a given solution, put it in `proportions` first.
void unmix_solve(unmixer *sample);

// Whether the sample's markers determine the proportion of a type, or for n_types the sum of all.
bool unmix_resolves(const unmixer *sample, int type);

// For the solvers. `out` becomes y - A x over the first n columns, and 0 where missing.
void unmix_residuals(const unmixer *sample, int n, const double *x, double *out);
// These leave `proportions` to be clipped and rescaled.
void unmix_fit_huber(unmixer *sample);
void unmix_fit_kl(unmixer *sample);
void unmix_fit_svr(unmixer *sample);
