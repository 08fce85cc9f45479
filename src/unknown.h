// The fraction of a sample that is none of the reference's types. At each marker, that part is
// like the rest of the sample, or else low, middling or high. ?noise_model states the model.
#pragma once

#include "gls.h"

// The first state is to be like the rest, and has no mean or variance of its own.
enum { N_UNKNOWN_STATES = 4 };

typedef struct {
  int min_markers;   // a sample with fewer keeps its plain fit
  double most_alike; // the states' probabilities are fitted, with this limit on the first
  double mean[N_UNKNOWN_STATES], variance[N_UNKNOWN_STATES];
} unknown_prior;

typedef struct {
  double fraction, variance; // the likeliest, and one over the log-likelihood's curvature there
  double scale;              // of the noise that remains
} unknown_estimate;

// Continues from gls_solve(), and overwrites its fit. Writes the proportions within the known part.
unknown_estimate unknown_solve(gls_solver *solver, const unknown_prior *prior, double *proportions);

double unknown_operations(const noise_model *model);
