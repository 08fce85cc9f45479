#include "cholesky.h"

#include "mixed_fit.h"

#include "scratch.h"

#include <math.h>
#include <string.h>

// Keeps the precision of an absent type's factors finite.
static const double MIN_FACTOR_VARIANCE = 1e-10;

// Keeps the covariance finite, and vast, where no type has a slope.
static const double MIN_TOTAL = 1e-6;

// A proportion that the markers say nothing about has this variance, the most that one can have.
static const double MAX_VARIANCE = 0.25;

// How far, relative to a marker's weight, the one in the Gram matrix may lag behind.
static const double WEIGHT_SLACK = 0.3;

// The drift follows the proportions through this many updates, and then hardly moves.
enum { DRIFT_UPDATES = 2 };

// The unknowns are the slopes and then the shared parts: the factors, the intercept and the drift.
static int count_shared(const noise_model *model) { return model->n_factors + 2; }

static size_t in_lanes(size_t n) { return (n / MARKER_LANES + 1) * MARKER_LANES; }

mixed_fit *mixed_fit_new(const noise_model *model) {
  const regressors *design = &model->design;
  const size_t n = in_lanes(model->n_types + count_shared(model));
  mixed_fit *fit = scratch(1, sizeof *fit);
  *fit = (mixed_fit){
      .model = model,
      .weight = marker_vector(design),
      .weighted = marker_vector(design),
      .proportions = scratch_doubles(n),
      .squares = scratch_doubles(n),
      .fitted = marker_vector(design),
      .precision = scratch_doubles(n * n),
      .active = active_set_new(model->n_types),
      .moved = scratch(design->n_markers, sizeof(int)),
      .held = marker_vector(design),
      .first_held = marker_vector(design),
      .first_gram = scratch_doubles(n * n),
      .drift = marker_vector(design),
      .work = marker_vector(design),
      .gram = scratch_doubles(n * n),
      .anchored_gram = scratch_doubles(n * n),
      .cross = scratch_doubles(n),
      .rhs = scratch_doubles(n),
      .prior = scratch_doubles(n),
      .shared = scratch_doubles(n * n),
      .eliminated = scratch_doubles(n * n),
      .coefficients = scratch_doubles(n),
      .row = scratch_doubles(n),
  };
  return fit;
}

double mixed_fit_operations(const noise_model *model) {
  const double n = model->n_types + count_shared(model);
  return (model->design.n_markers + 4 * n) * n * (n + 10);
}

void mixed_fit_reset(mixed_fit *fit) {
  const int n_types = fit->model->n_types;
  fit->n_updates = 0;
  for (int k = 0; k < n_types; k++) {
    fit->coefficients[k] = fit->proportions[k] = 1.0 / n_types;
    fit->squares[k] = 2.0 / n_types / (n_types + 1);
  }
  regressors_combine(&fit->model->design, n_types, fit->proportions, fit->fitted);
}

void mixed_fit_set(mixed_fit *fit, const double *proportions, ptrdiff_t stride) {
  const int n_types = fit->model->n_types;
  fit->total = 1;
  for (int k = 0; k < n_types; k++) {
    fit->coefficients[k] = fit->proportions[k] = proportions[k * stride];
    fit->squares[k] = fit->proportions[k] * fit->proportions[k];
  }
  regressors_combine(&fit->model->design, n_types, fit->proportions, fit->fitted);
}

// Samples with the same markers start from the same weights.
SIMD_INLINE void start_gram(mixed_fit *fit) {
  const regressors *design = &fit->model->design;
  const size_t n = design->n_types + 1, bytes = design->height * sizeof(double);
  bool is_same = true;
  for (ptrdiff_t j = 0; j < design->height; j++) is_same &= fit->first_held[j] == fit->weight[j];
  if (!is_same) regressors_gram(design, (int)n, fit->weight, fit->first_gram);
  memcpy(fit->first_held, fit->weight, bytes);
  memcpy(fit->held, fit->weight, bytes);
  memcpy(fit->gram, fit->first_gram, n * n * sizeof(double));
}

// Only markers whose weight has moved far are added again. For the others, the difference from the
// held weight goes to the right-hand side, which leaves the point of convergence where it is.
SIMD_INLINE void revise_gram(mixed_fit *fit) {
  const regressors *design = &fit->model->design;
  const int n = design->n_types + 1;
  const double *weight = fit->weight, *fitted = fit->fitted,
               *ones = design->by_column + (n - 1) * design->height;
  double *held = fit->held, *step = fit->work, *weighted = fit->weighted;
  const double common = regressors_dot(design, weight, ones) / regressors_dot(design, held, ones);
  SIMD_LOOP for (int i = 0; i < n * n; i++) fit->gram[i] *= common;
  SIMD_LOOP for (ptrdiff_t j = 0; j < design->height; j++) {
    const double before = common * held[j], difference = weight[j] - before;
    step[j] = fabs(difference) > WEIGHT_SLACK * weight[j] ? difference : 0;
    held[j] = before + step[j];
    weighted[j] += (held[j] - weight[j]) * fitted[j];
  }
  int count = 0;
  for (int j = 0; j < design->n_markers; j++) {
    const double change = step[j];
    fit->moved[count] = j;
    step[count] = change;
    count += change != 0;
  }
  regressors_add_gram(design, n, &(weighted_markers){count, fit->moved, step}, fit->gram);

  SIMD_LOOP for (int i = 0; i <= n; i++) fit->cross[i] *= common;
  for (int i = 0; i < count && fit->n_updates >= DRIFT_UPDATES; i++) {
    const double drift = fit->drift[fit->moved[i]];
    add_multiple(fit->cross, step[i] * drift, design->by_marker + fit->moved[i] * design->width, n);
    fit->cross[n] += step[i] * drift * drift;
  }
}

// The drift differs between samples, so its column is not in the design. `gram` lacks it, and
// `cross` holds its products with all columns.
SIMD_INLINE void form_products(mixed_fit *fit) {
  const noise_model *model = fit->model;
  const regressors *design = &model->design;
  const int n = design->n_types + 1;
  if (fit->n_updates == 0)
    start_gram(fit);
  else
    revise_gram(fit);
  if (fit->n_updates++ < DRIFT_UPDATES) {
    double *work = fit->work;
    const double *held = fit->held, *drift = fit->drift;
    regressors_combine(&model->drift, model->n_types, fit->proportions, fit->drift);
    SIMD_LOOP for (ptrdiff_t j = 0; j < design->height; j++) work[j] = held[j] * drift[j];
    regressors_project(design, n, work, fit->cross);
    fit->cross[n] = regressors_dot(design, work, drift);
  }
  regressors_project(design, n, fit->weighted, fit->rhs);
  fit->rhs[n] = regressors_dot(design, fit->weighted, fit->drift);
}

SIMD_INLINE void set_priors(mixed_fit *fit, double scale) {
  const noise_model *model = fit->model;
  const int n_shared = count_shared(model);
  for (int f = 0; f < model->n_factors; f++)
    fit->prior[f] = 1 / fmax(scale * fit->squares[model->factor_type[f] - 1], MIN_FACTOR_VARIANCE);
  fit->prior[n_shared - 2] = 0;
  fit->prior[n_shared - 1] = 1;
}

// Leaves the normal equations of the slopes in `precision` and `rhs`, and the shared parts' factor
// in `shared`. Row f of `eliminated` is what is left of shared part f's products with the types
// and, last, with the readings.
SIMD_INLINE void eliminate_shared(mixed_fit *fit, const double *gram) {
  const noise_model *model = fit->model;
  const ptrdiff_t n_types = model->n_types, n_shared = count_shared(model);
  const ptrdiff_t n = n_types + n_shared - 1, width = (ptrdiff_t)in_lanes(n_types);
  for (ptrdiff_t f = 0; f < n_shared; f++) {
    const double *products = f < n_shared - 1 ? gram + (n_types + f) * n : fit->cross;
    memcpy(fit->eliminated + f * width, products, n_types * sizeof(double));
    fit->eliminated[f * width + n_types] = fit->rhs[n_types + f];
    memcpy(fit->shared + f * n_shared, products + n_types, (f + 1) * sizeof(double));
    fit->shared[f * n_shared + f] += fit->prior[f];
  }
  cholesky_factor(fit->shared, n_shared, (int)n_shared);
  for (ptrdiff_t f = 1; f < n_shared; f++)
    for (ptrdiff_t g = 0; g < f; g++)
      add_multiple(fit->eliminated + f * width, -fit->shared[f * n_shared + g],
                   fit->eliminated + g * width, width);

  for (ptrdiff_t k = 0; k < n_types; k++) {
    double *row = memcpy(fit->row, gram + k * n, n_types * sizeof(double));
    for (ptrdiff_t l = n_types; l < width; l++) row[l] = l == n_types ? fit->rhs[k] : 0;
    for (ptrdiff_t f = 0; f < n_shared; f++) {
      const double *left = fit->eliminated + f * width;
      add_multiple(row, -left[k] * fit->shared[f * n_shared + f], left, width);
    }
    fit->rhs[k] = row[n_types];
    for (ptrdiff_t l = 0; l <= k; l++)
      fit->precision[k * n_types + l] = fit->precision[l * n_types + k] = row[l];
  }
}

SIMD_INLINE void complete_fit(mixed_fit *fit) {
  const regressors *design = &fit->model->design;
  const ptrdiff_t n_types = fit->model->n_types, n_shared = count_shared(fit->model);
  const double *slopes = fit->coefficients;
  double *shared = fit->coefficients + n_types;
  fit->penalty = fit->total = fit->change = 0;
  for (ptrdiff_t f = n_shared - 1; f >= 0; f--) {
    const double *left = fit->eliminated + f * in_lanes(n_types);
    double value = left[n_types];
    for (int k = 0; k < n_types; k++) value -= left[k] * slopes[k];
    value *= fit->shared[f * n_shared + f];
    for (ptrdiff_t g = f + 1; g < n_shared; g++) value -= fit->shared[g * n_shared + f] * shared[g];
    shared[f] = value;
    fit->penalty += fit->prior[f] * value * value;
  }
  regressors_combine(design, design->n_types + 1, fit->coefficients, fit->fitted);
  add_multiple(fit->fitted, shared[n_shared - 1], fit->drift, design->height);

  for (int k = 0; k < n_types; k++) fit->total += slopes[k];
  for (int k = 0; k < n_types && fit->total > 0; k++) {
    const double proportion = slopes[k] / fit->total;
    fit->change = fmax(fit->change, fabs(proportion - fit->proportions[k]));
    fit->proportions[k] = proportion;
    fit->squares[k] = proportion * proportion;
  }
}

SIMD_INLINE void update(mixed_fit *fit, double scale, bool *is_solved) {
  form_products(fit);
  set_priors(fit, scale);
  eliminate_shared(fit, fit->gram);
  active_set_use(fit->active, fit->precision, fit->model->n_types, NON_NEGATIVE);
  *is_solved = active_set_refine(fit->active, fit->rhs, fit->coefficients);
  complete_fit(fit);
}

static void update_on_path(mixed_fit *fit, double scale, bool *is_solved);
SIMD_DISPATCH(update_on_path, update, (mixed_fit * fit, double scale, bool *is_solved),
              (fit, scale, is_solved))

bool mixed_fit_update(mixed_fit *fit, double scale) {
  bool is_solved = false;
  update_on_path(fit, scale, &is_solved);
  return is_solved;
}

// Leaves in `precision` that of the slopes if the markers' weights were `inflation` times lower.
// Up to that factor, this is the same as anchors and priors that weigh as much more.
static void discount_markers(mixed_fit *fit, double inflation) {
  const regressors *design = &fit->model->design;
  const int n = design->n_types + 1, first = design->n_markers - N_ANCHORS;
  double added[N_ANCHORS];
  for (int i = 0; i < N_ANCHORS; i++) added[i] = (inflation - 1) * fit->held[first + i];
  const weighted_markers anchors = {N_ANCHORS, design->all_markers + first, added};
  memcpy(fit->anchored_gram, fit->gram, (size_t)n * n * sizeof(double));
  regressors_add_gram(design, n, &anchors, fit->anchored_gram);
  for (int f = 0; f < count_shared(fit->model); f++) fit->prior[f] *= inflation;
  eliminate_shared(fit, fit->anchored_gram);
  for (int i = 0; i < fit->model->n_types * fit->model->n_types; i++)
    fit->precision[i] /= inflation;
}

// By the delta method: the proportions are the slopes over their sum.
void mixed_fit_covariance(mixed_fit *fit, double inflation, double *covariance) {
  discount_markers(fit, inflation);
  const int n = fit->model->n_types;
  const double *proportions = fit->proportions, total = fmax(fit->total, MIN_TOTAL);
  double *factor = memcpy(fit->shared, fit->precision, (size_t)n * n * sizeof(double));
  for (ptrdiff_t k = 0; k < n; k++) factor[k * n + k] += 1 / MAX_VARIANCE;
  cholesky_factor(factor, n, n);
  for (ptrdiff_t l = 0; l < n; l++)
    for (int k = 0; k < n; k++) covariance[l * n + k] = ((l == k) - proportions[k]) / total;
  cholesky_solve_many(factor, n, n, covariance, n);
  for (int k = 0; k < n; k++) {
    double *column = covariance + k, sum = 0;
    for (ptrdiff_t l = 0; l < n; l++) sum += column[l * n];
    for (ptrdiff_t l = 0; l < n; l++)
      column[l * n] = (column[l * n] - proportions[l] * sum) / total;
  }
}
