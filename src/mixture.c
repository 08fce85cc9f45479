#include "mixture.h"

#include "cholesky.h"
#include "scratch.h"

#include <math.h>
#include <string.h>

// A Gaussian's log density is linear in a point's features: 1, x_i, and x_i x_j for j <= i. So both
// heavy steps are matrix products, in which features play the part of a chunk's samples.
static int count_features(int n_dims) { return 1 + n_dims + n_dims * (n_dims + 1) / 2; }

static size_t table_size(const mixture *model) {
  return (size_t)padded_rows(count_features(model->n_dims)) * model->n_components;
}

struct mixture_work {
  chunk_row *memberships; // by component: its probability at each point
  lanes *densities;       // by component, for a tile of points
  chunk features;
  double *coefficients, *moments, *new_moments; // by feature, then component
  double *precisions;                           // by component
  double *square, *sum, *row;                   // for one component
};

const mixture_work *mixture_work_new(const mixture *model) {
  const size_t n = model->n_dims;
  mixture_work *space = scratch(1, sizeof *space);
  *space = (mixture_work){
      .memberships = scratch(model->n_components, sizeof(chunk_row)),
      .densities = scratch(model->n_components, sizeof(lanes)),
      .features = chunk_new(count_features(model->n_dims)),
      .coefficients = scratch_doubles(table_size(model)),
      .moments = scratch_doubles(table_size(model)),
      .new_moments = scratch_doubles(table_size(model)),
      .precisions = scratch_doubles(model->n_components * n * n),
      .square = scratch_doubles(n * n),
      .sum = scratch_doubles(n),
      .row = scratch_doubles(n),
  };
  return space;
}

static double dot_product(const double *a, const double *b, ptrdiff_t n) {
  double sum = 0;
  for (ptrdiff_t i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// Returns the log determinant of the precision.
static double invert_covariance(const double *covariance, double noise, int n, double *factor,
                                double *precision) {
  memcpy(factor, covariance, sizeof(double) * n * n);
  for (ptrdiff_t i = 0; i < n; i++) factor[i * n + i] += noise;
  cholesky_factor(factor, n, n);
  double log_determinant = 0;
  memset(precision, 0, sizeof(double) * n * n);
  for (ptrdiff_t i = 0; i < n; i++) {
    log_determinant += log(factor[i * n + i]);
    precision[i * n + i] = 1;
    cholesky_solve(factor, n, n, precision + i * n);
  }
  return log_determinant;
}

static void set_coefficients(const mixture *model, ptrdiff_t g, double noise,
                             const mixture_work *space) {
  const ptrdiff_t n = model->n_dims, stride = model->n_components;
  const double *mean = model->means + g * n;
  double *precision = space->precisions + g * n * n, *coefficient = space->coefficients + g;
  double twice_constant = invert_covariance(model->covariances + g * n * n, noise, model->n_dims,
                                            space->square, precision);
  for (ptrdiff_t i = 0, product = 1 + n; i < n; i++) {
    const double pull = dot_product(precision + i * n, mean, n);
    coefficient[(1 + i) * stride] = pull;
    twice_constant -= pull * mean[i];
    for (ptrdiff_t j = 0; j <= i; j++)
      coefficient[product++ * stride] = (i == j ? -0.5 : -1) * precision[i * n + j];
  }
  coefficient[0] = model->log_weights[g] + twice_constant / 2;
}

static void set_features(int n_dims, const noisy_points *points, span part, chunk_row *features) {
  for (ptrdiff_t p = 0; p < part.count; p++) {
    const double *point = points->coordinates + (part.first + p) * n_dims;
    features[0][p] = 1;
    for (int i = 0, product = 1 + n_dims; i < n_dims; i++) {
      features[1 + i][p] = point[i];
      for (int j = 0; j <= i; j++) features[product++][p] = point[i] * point[j];
    }
  }
}

// exp(x) for x <= 0, within 1e-8, as the 64th power of a Taylor polynomial. Unlike the library's,
// it fills vector lanes. It stops at exp(-64), well before products with it turn subnormal.
SIMD_INLINE double decay(double x) {
  const double y = (x > -64 ? x : -64) / 64;
  double power = 1 + y * (1 + y * (1.0 / 2 + y * (1.0 / 6 + y * (1.0 / 24 + y * (1.0 / 120)))));
  power *= power;
  power *= power;
  power *= power;
  power *= power;
  power *= power;
  return power * power;
}

// Divides a tile's points among the components, and returns their weighted log density.
SIMD_INLINE double divide_tile(int n_components, const double *weights, span tile_points,
                               const mixture_work *space) {
  lanes *densities = space->densities, best, total = {0}, scale = {0};
  FOR_LANES (l) best[l] = -INFINITY;
  for (int g = 0; g < n_components; g++)
    FOR_LANES (l) best[l] = densities[g][l] > best[l] ? densities[g][l] : best[l];
  for (int g = 0; g < n_components; g++) {
    FOR_LANES (l) {
      densities[g][l] = decay(densities[g][l] - best[l]);
      total[l] += densities[g][l];
    }
  }
  double value = 0;
  for (int l = 0; l < tile_points.count; l++) {
    scale[l] = weights[tile_points.first + l] / total[l];
    value += weights[tile_points.first + l] * (best[l] + log(total[l]));
  }
  for (int g = 0; g < n_components; g++) {
    double *memberships = space->memberships[g] + tile_points.first;
    FOR_LANES (l) memberships[l] = densities[g][l] * scale[l];
  }
  return value;
}

// Adds a chunk's points to the moments, and returns their weighted log density.
SIMD_INLINE double add_points(const mixture *model, const noisy_points *points, span part,
                              const mixture_work *space) {
  const chunk *features = &space->features;
  set_features(model->n_dims, points, part, features->values);
  double value = 0;
  for (int t = 0; t < CHUNK_TILES; t++) {
    chunk_combine(features, t, space->coefficients, model->n_components, space->densities);
    value += divide_tile(model->n_components, points->weights + part.first,
                         nth_span(t, TILE_WIDTH, part.count), space);
  }
  chunk_inner_products(features->values[0], features->n_samples, space->memberships[0],
                       model->n_components, space->new_moments);
  for (size_t i = 0; i < table_size(model); i++) space->moments[i] += space->new_moments[i];
  return value;
}

// With precision P, and the component's N points having sum d and scatter S about its mean, the
// derivatives are N by the log weight, P d by the mean and (P S P - N P) / 2 by the covariance.
static void set_gradient(const mixture *model, ptrdiff_t g, const mixture_work *space,
                         const mixture_gradient *out) {
  const ptrdiff_t n = model->n_dims, stride = model->n_components;
  const double *mean = model->means + g * n, *precision = space->precisions + g * n * n;
  const double *totals = space->moments + g, count = totals[0];
  double *scatter = space->square, *sum = space->sum, *half_way = space->row;
  for (ptrdiff_t i = 0, product = 1 + n; i < n; i++) {
    sum[i] = totals[(1 + i) * stride] - count * mean[i];
    for (ptrdiff_t j = 0; j <= i; j++)
      scatter[i * n + j] = scatter[j * n + i] =
          totals[product++ * stride] - mean[i] * sum[j] - mean[j] * (sum[i] + count * mean[i]);
  }
  out->log_weights[g] = count;
  for (ptrdiff_t i = 0; i < n; i++) {
    const double *row = precision + i * n;
    double *by_covariance = out->covariances + g * n * n;
    out->means[g * n + i] = dot_product(row, sum, n);
    for (ptrdiff_t j = 0; j < n; j++) half_way[j] = dot_product(row, scatter + j * n, n);
    for (ptrdiff_t j = 0; j <= i; j++)
      by_covariance[i * n + j] = by_covariance[j * n + i] =
          (dot_product(half_way, precision + j * n, n) - count * row[j]) / 2;
  }
}

SIMD_INLINE void evaluate(const mixture *model, const noisy_points *points,
                          const mixture_work *space, const mixture_gradient *out) {
  for (int g = 0; g < model->n_components; g++) set_coefficients(model, g, points->noise, space);
  memset(space->moments, 0, table_size(model) * sizeof(double));
  *out->value = 0;
  for (int c = 0; c < count_spans(points->count, CHUNK_WIDTH); c++)
    *out->value += add_points(model, points, nth_span(c, CHUNK_WIDTH, points->count), space);
  for (int g = 0; g < model->n_components; g++) set_gradient(model, g, space, out);
}

SIMD_DISPATCH(mixture_evaluate, evaluate,
              (const mixture *model, const noisy_points *points, const mixture_work *space,
               const mixture_gradient *out),
              (model, points, space, out))
