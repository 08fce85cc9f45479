#include "cholesky.h"

#include "unmix.h"

#include "scratch.h"

#include <math.h>
#include <string.h>

// A vague prior on each proportion, with a standard deviation of 2 against 0.01 for a beta value.
// It gives a large, finite variance to a type that the markers do not determine, and barely changes
// the variances of the others.
static const double PRIOR_PRECISION = 2.5e-5;
// Smaller proportions are rounding errors.
static const double ZERO_PROPORTION = 1e-12;
// Slopes that add up to less hold no signal to rescale.
static const double ZERO_TOTAL = 1e-8;

// `work` holds n_types * (n_types + 2) numbers.
static void find_variances(const double *gram, ptrdiff_t stride, int n_types, double *variances,
                           double *work) {
  const ptrdiff_t n = n_types;
  double *factor = work, *with_total = work + n * n, *column = with_total + n;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) factor[i * n + j] = gram[i * stride + j];
    factor[i * n + i] += PRIOR_PRECISION;
    with_total[i] = 1;
  }
  cholesky_factor(factor, n, n_types);
  cholesky_solve(factor, n, n_types, with_total);
  double of_total = 0;
  for (int j = 0; j < n; j++) of_total += with_total[j];
  for (int j = 0; j < n; j++)
    variances[j] = cholesky_inverse_diagonal(factor, n, n_types, j, column) -
                   with_total[j] * with_total[j] / of_total;
  variances[n] = of_total;
}

unmix_model unmix_model_new(regressors design, unmix_solver solver, const double *limits) {
  const int n = design.n_types + (solver == SOLVER_HUBER || solver == SOLVER_SVR);
  unmix_model model = {.design = design, .solver = solver, .n_columns = n, .limits = limits};
  model.gram = scratch_doubles(design.width * design.width);
  model.variances = scratch_doubles(design.width);
  const double *ones = design.by_column + design.n_types * design.height;
  regressors_gram(&design, n, ones, model.gram);
  find_variances(model.gram, n, design.n_types, model.variances,
                 scratch_doubles(design.width * design.width));
  return model;
}

double unmix_operations(const unmix_model *model) {
  const double n = model->n_columns, pass = n * model->design.n_markers;
  const bool reweights = model->solver == SOLVER_HUBER || model->solver == SOLVER_KL;
  const int gram_matrices = model->solver == SOLVER_SVR ? 40 : reweights ? 2 : 0;
  return (4 + gram_matrices * n) * pass;
}

unmixer *unmixer_new(const unmix_model *model) {
  const regressors *design = &model->design;
  const ptrdiff_t width = design->width;
  unmixer *sample = scratch(1, sizeof *sample);
  *sample = (unmixer){
      .model = model,
      .active = active_set_new(design->n_types),
      .svr = model->solver == SOLVER_SVR ? svr_new(design) : NULL,
      .present = marker_vector(design),
      .residual = marker_vector(design),
      .weight = marker_vector(design),
      .work = marker_vector(design),
      .more_work = marker_vector(design),
      .listed = scratch(design->n_markers, sizeof(int)),
      .own_gram = scratch_doubles(width * width),
      .own_variances = scratch_doubles(width),
      .matrix = scratch_doubles(width * width),
      .proportions = scratch_doubles(width),
      .rhs = scratch_doubles(width),
      .step = scratch_doubles(width),
  };
  return sample;
}

SIMD_INLINE void scan(unmixer *sample) {
  enum { LANES = MARKER_LANES };
  const regressors *design = &sample->model->design;
  double *y = sample->y, *present = sample->present, count[LANES] = {0};
  for (ptrdiff_t i = design->n_markers; i < design->height; i++) y[i] = NAN;
  for (ptrdiff_t i = 0; i < design->height; i += LANES) {
    SIMD_LOOP
    for (int l = 0; l < LANES; l++) {
      const double value = y[i + l];
      const bool is_finite = fabs(value) < INFINITY;
      y[i + l] = is_finite ? value : 0;
      count[l] += present[i + l] = is_finite ? 1 : 0;
    }
  }
  sample->n_present = 0;
  for (int l = 0; l < LANES; l++) sample->n_present += (int)count[l];
}

static void scan_values(unmixer *sample);
SIMD_DISPATCH(scan_values, scan, (unmixer * sample), (sample))

// Takes the missing markers out of the model's Gram matrix, or adds up those present if fewer.
static void form_own_gram(unmixer *sample) {
  const unmix_model *model = sample->model;
  const int n = model->n_columns, n_markers = model->design.n_markers;
  const bool downdates = 2 * sample->n_present > n_markers;
  const double listed = downdates ? 0 : 1, *present = sample->present;
  int count = 0, *marker = sample->listed;
  for (int i = 0; i < n_markers; i++) {
    marker[count] = i;
    count += present[i] == listed;
  }
  for (int i = 0; i < count; i++) sample->weight[i] = downdates ? -1 : 1;
  for (int i = 0; i < n * n; i++) sample->own_gram[i] = downdates ? model->gram[i] : 0;
  const weighted_markers rows = {count, marker, sample->weight};
  regressors_add_gram(&model->design, n, &rows, sample->own_gram);
}

void unmix_prepare(unmixer *sample) {
  const unmix_model *model = sample->model;
  scan_values(sample);
  const bool is_complete = sample->n_present == model->design.n_markers;
  sample->gram = is_complete ? model->gram : sample->own_gram;
  sample->variances = is_complete ? model->variances : sample->own_variances;
  if (is_complete) return;
  form_own_gram(sample);
  find_variances(sample->gram, model->n_columns, model->design.n_types, sample->own_variances,
                 sample->matrix);
}

bool unmix_resolves(const unmixer *sample, int type) {
  return sample->variances[type] <= sample->model->limits[type];
}

// Where the markers leave a proportion or the sum of all open, rescaling would spread the doubt to
// every proportion. The sum of 1 then serves as one more equation.
static unmix_solver choose_solver(const unmixer *sample) {
  const unmix_solver wanted = sample->model->solver;
  const int n_types = sample->model->design.n_types;
  bool is_determined = sample->n_present >= n_types;
  for (int j = 0; j <= n_types; j++) is_determined &= unmix_resolves(sample, j);
  return is_determined || wanted == SOLVER_GIVEN ? wanted : SOLVER_SIMPLEX;
}

static void fit_least_squares(unmixer *sample, constraint feasible) {
  const ptrdiff_t n = sample->model->design.n_types, stride = sample->model->n_columns;
  const double *gram = sample->gram;
  if (stride > n) {
    for (int j = 0; j < n; j++)
      memcpy(sample->matrix + j * n, gram + j * stride, n * sizeof(double));
    gram = sample->matrix;
  }
  regressors_project(&sample->model->design, (int)n, sample->y, sample->rhs);
  active_set_use(sample->active, gram, (int)n, feasible);
  sample->converged = active_set_solve(sample->active, sample->rhs, sample->proportions);
}

static void fit(unmixer *sample) {
  const unmix_solver solver = sample->solver;
  if (solver == SOLVER_NNLS || solver == SOLVER_KL) fit_least_squares(sample, NON_NEGATIVE);
  if (solver == SOLVER_SIMPLEX) fit_least_squares(sample, SIMPLEX);
  if (solver == SOLVER_SUB_SIMPLEX) fit_least_squares(sample, SUB_SIMPLEX);
  if (solver == SOLVER_HUBER) unmix_fit_huber(sample);
  if (solver == SOLVER_KL) unmix_fit_kl(sample);
  if (solver == SOLVER_SVR) unmix_fit_svr(sample);
}

// False if no proportion is left.
static bool clip_and_rescale(unmixer *sample) {
  const int n = sample->model->design.n_types;
  double *proportions = sample->proportions, total = 0;
  for (int j = 0; j < n; j++) {
    proportions[j] = proportions[j] < ZERO_PROPORTION ? 0 : proportions[j];
    total += proportions[j];
  }
  if (!(total > ZERO_TOTAL)) return false;
  if (sample->solver == SOLVER_SUB_SIMPLEX && total < 1) return true;
  for (int j = 0; j < n; j++) proportions[j] /= total;
  return true;
}

SIMD_INLINE void subtract_fit(const unmixer *sample, int n, const double *x, double *out) {
  const ptrdiff_t height = sample->model->design.height;
  const double *y = sample->y, *present = sample->present;
  regressors_combine(&sample->model->design, n, x, out);
  SIMD_LOOP
  for (ptrdiff_t i = 0; i < height; i++) out[i] = (y[i] - out[i]) * present[i];
}

SIMD_DISPATCH(unmix_residuals, subtract_fit,
              (const unmixer *sample, int n, const double *x, double *out), (sample, n, x, out))

static bool is_all_zero(const double *y, int n) {
  for (int i = 0; i < n; i++)
    if (y[i] != 0) return false;
  return true;
}

void unmix_solve(unmixer *sample) {
  const regressors *design = &sample->model->design;
  sample->rmse = NAN;
  sample->converged = true;
  if (is_all_zero(sample->y, design->n_markers)) return;
  sample->solver = choose_solver(sample);
  fit(sample);
  if (!clip_and_rescale(sample)) return;
  unmix_residuals(sample, design->n_types, sample->proportions, sample->work);
  sample->rmse = sqrt(regressors_dot(design, sample->work, sample->work) / sample->n_present);
}
