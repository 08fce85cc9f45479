// A reference of markers by types, laid out for regressing many samples on it.
#pragma once

#include <stddef.h>

// Sums over markers run in this many interleaved parts, on every vector path.
enum { MARKER_LANES = 8 };

// A column of ones follows the types, so `n` columns means with an intercept if n > n_types.
// Vectors along the markers are `height` long and those along the columns `width`, zero-padded.
typedef struct {
  int n_markers, n_types;
  ptrdiff_t height, width;
  const double *by_column, *by_marker;
  const int *all_markers; // 0, 1, 2 and so on
} regressors;

regressors regressors_new(const double *reference, int n_markers, int n_types);

// A new vector of zeros along the markers.
double *marker_vector(const regressors *design);

// out = A'y, for the first n columns A.
void regressors_project(const regressors *design, int n, const double *y, double *out);

// out = A x.
void regressors_combine(const regressors *design, int n, const double *x, double *out);

// Markers, and a weight for each of them.
typedef struct {
  int count;
  const int *marker;
  const double *weight;
} weighted_markers;

// Adds weight * a a' to a symmetric n by n matrix, for the row a of each listed marker.
void regressors_add_gram(const regressors *design, int n, const weighted_markers *rows,
                         double *gram);

// gram = A' diag(weight) A, for a weight along the markers.
void regressors_gram(const regressors *design, int n, const double *weight, double *gram);

// The inner product of two vectors along the markers.
double regressors_dot(const regressors *design, const double *a, const double *b);
