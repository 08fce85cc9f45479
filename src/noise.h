// The noise model of ?noise_model, as the solvers see it, and one sample's readings.
#pragma once

#include "regressors.h"

#include <stdbool.h>

// What 0 and 1 are read as enters as two more markers, the last: one that is 0 in every type and
// reads 0, and one that is 1 and reads 1.
enum { N_ANCHORS = 2 };

// The degrees of freedom of a marker's noise. With three, Student's density needs no power.
enum { TAIL_DF = 3 };

// R/noise-model.R gives the reasons for the values.
typedef struct {
  int n_types, n_factors;
  regressors design;      // the reference and then the loadings, with a row for each anchor
  regressors variance;    // of each type's donors, without the factors
  regressors drift;       // how far each type moves if all logits shift by one standard deviation
  const int *factor_type; // from 1 on
  const double *floor;    // along the markers: the variance of the assay
  double offset;          // the variance of a call has the shape m * (1 - m) plus this
  double scale_df;        // the expected scale counts as this many markers
  double calls_df;        // and the expected calls per read as this many
  double min_calls;       // per read. Over 1, reads vary in length and have heavy tails too
} noise_model;

// Vectors along the markers, padded with zeros as regressors are.
typedef struct {
  int n_present;       // without the anchors
  double *y, *present; // both 0 where a reading is missing
  double *floor;       // the variance of the assay
  double *per_call;    // one over the depth, or 0 if that is unknown
  double *donors;      // the variance from donors and the assay, at the expected scale
  double *reads;       // the variance from sampling, if each call came from a read of its own
} noise_sample;

noise_sample noise_sample_new(const noise_model *model);

// The arguments run along the markers, without the anchors. `depth` and `floor` may be NULL, and
// the model's floor stands in for a missing one. A reading that is not finite is missing.
void noise_sample_load(noise_sample *sample, const noise_model *model, const double *y,
                       const double *depth, const double *floor);

// Sets `donors` for the squared proportions, and `reads` for the expected beta values.
void noise_sample_expect(noise_sample *sample, const noise_model *model, const double *squares,
                         const double *expected);

// The variance of one call at a beta value.
static inline double call_variance(double beta, double offset) {
  const double binomial = beta * (1 - beta);
  return (binomial > 0 ? binomial : 0) + offset;
}
