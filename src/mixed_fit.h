// One weighted regression of a sample on the reference, with the noise's shared parts as unknowns.
//
// The covariance of the noise is low rank plus a diagonal, and is never formed. The donors'
// factors, the intercept and the drift are fitted under their priors, and eliminated. The slopes on
// the types are non-negative but their sum is free: the anchors hold it near 1.
#pragma once

#include "active_set.h"
#include "noise.h"

typedef struct {
  const noise_model *model;
  // Inputs along the markers: each one's weight, and its weight times its reading.
  double *weight, *weighted;
  // Along the types. The proportions and their squares are inputs too, for the priors.
  double *proportions, *squares;
  double *fitted;    // along the markers
  double total;      // the sum of the slopes
  double penalty;    // minus twice the log prior of the shared parts
  double change;     // the largest move of a proportion
  double *precision; // of the slopes, types by types

  active_set *active;
  int n_updates, *moved;
  double *held, *first_held, *first_gram; // the weights in `gram`, and both as they were at first
  double *drift, *work, *gram, *anchored_gram, *cross, *rhs, *prior, *shared, *eliminated,
      *coefficients, *row;
} mixed_fit;

mixed_fit *mixed_fit_new(const noise_model *model);

// Starts from what a flat Dirichlet distribution expects.
void mixed_fit_reset(mixed_fit *fit);

// Starts from the given proportions, which lie `stride` apart, with no shared part.
void mixed_fit_set(mixed_fit *fit, const double *proportions, ptrdiff_t stride);

// Fits once. `scale` multiplies the variance of the donors' factors. False if the solver gave up.
bool mixed_fit_update(mixed_fit *fit, double scale);

// Writes the types by types covariance of the proportions, taking the weights as known.
// `inflation` multiplies each marker's own variance, and not the anchors' or the shared parts'.
// Call it once after an update.
void mixed_fit_covariance(mixed_fit *fit, double inflation, double *covariance);

// About how many arithmetic operations an update takes.
double mixed_fit_operations(const noise_model *model);
