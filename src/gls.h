// One sample's proportions under the noise model. The noise depends on the proportions and on the
// sample's own scale, so the three are fitted in turn.
#pragma once

#include "mixed_fit.h"

// One thread's workspace, and the sample that it holds.
typedef struct {
  const noise_model *model;
  noise_sample sample;
  mixed_fit *fit;
  double *tails;  // along the markers: Student's factor on each variance
  double scale;   // the sample's variance from donors and the assay, over the expected one
  double calls;   // per read
  bool converged; // false if the rounds ran out
} gls_solver;

gls_solver *gls_solver_new(const noise_model *model);

// Fits the sample that was loaded.
void gls_solve(gls_solver *solver);

// Takes proportions from elsewhere, which lie `stride` apart, in place of a fit.
void gls_assume(gls_solver *solver, const double *proportions, ptrdiff_t stride);

// The types by types covariance of a fit's proportions. `shift` is the variance that each marker
// adds by leaning along the reference, in units of the variance from independent noise.
void gls_covariance(gls_solver *solver, double shift, double *covariance);

// How far a right sample may stray.
typedef struct {
  double scale;   // of a pure sample. A mixture averages over donors, and is allowed less
  double calls;   // per read
  double reading; // of what 0 and 1 are read as
  double outlier; // of one marker, in standard deviations
} gls_limits;

typedef struct {
  double misfit; // the squared residuals over their limit: above 1 is a poor fit
  int outlier;   // the marker that is furthest beyond its limit, or -1
} gls_verdict;

gls_verdict gls_judge(const gls_solver *solver, const gls_limits *limits);

// A scale from the sums over markers of a variance's part times the squared standardised residual,
// and of that part alone. The expected scale counts as `df` markers.
static inline double updated_scale(double scale, double expected, double df, double squares,
                                   double parts) {
  return (df * expected + scale * squares) / (df + parts);
}

// About how many arithmetic operations a fit takes.
double gls_operations(const noise_model *model);
