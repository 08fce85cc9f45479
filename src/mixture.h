// The log-likelihood of weighted points under a mixture of Gaussians, and its gradient.
#pragma once

#include "chunk.h"

// Each array runs through one component after another.
typedef struct {
  int n_dims, n_components;
  const double *log_weights, *means, *covariances;
} mixture;

// Points that were all measured with the same noise variance in every dimension.
typedef struct {
  int count;
  const double *coordinates, *weights;
  double noise;
} noisy_points;

// The log-likelihood, less its constant, and its derivatives by the arrays of the mixture.
typedef struct {
  double *value, *log_weights, *means, *covariances;
} mixture_gradient;

// A workspace for one thread.
typedef struct mixture_work mixture_work;
const mixture_work *mixture_work_new(const mixture *model);

void mixture_evaluate(const mixture *model, const noisy_points *points, const mixture_work *space,
                      const mixture_gradient *out);
