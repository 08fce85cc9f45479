#include "unknown.h"

#include "ffi.h"

#include <math.h>

// Keeps a task short enough to interrupt, and spreads even a few samples over the threads.
enum { MAX_SAMPLES_PER_TASK = 32, MAX_OPERATIONS_PER_TASK = 5000000 };

// In the order of `names` in ffi_gls(). Each has a row for each sample.
enum { PROPORTIONS, HAS_SIGNAL, CONVERGED, MISFIT, OUTLIER, COVARIANCE, UNKNOWN, N_FIELDS };

typedef struct {
  noise_model model;
  gls_limits limits;
  unknown_prior unknown;
  double shift;
  int n_samples, samples_per_task;
  const double *values, *depth, *floor; // markers by samples; the last two may be NULL
  const double *given;                  // samples by types, or NULL
  gls_solver **solvers;
  double **work;
  double *out[N_FIELDS]; // the last two may be NULL
} gls_job;

static void scatter(const gls_job *job, int field, ptrdiff_t sample, const double *x, int n) {
  for (ptrdiff_t k = 0; k < n; k++) job->out[field][k * job->n_samples + sample] = x[k];
}

static void solve_sample(const gls_job *job, ptrdiff_t i, gls_solver *solver, double *work) {
  const int n_types = job->model.n_types;
  const ptrdiff_t first = i * (job->model.design.n_markers - N_ANCHORS);
  noise_sample_load(&solver->sample, &job->model, job->values + first,
                    job->depth ? job->depth + first : NULL, job->floor ? job->floor + first : NULL);
  gls_verdict verdict = {.misfit = NAN};
  if (job->given) {
    gls_assume(solver, job->given + i, job->n_samples);
    verdict = gls_judge(solver, &job->limits);
  }
  const bool has_passed = verdict.misfit <= 1 && verdict.outlier < 0;
  if (!has_passed || job->out[COVARIANCE]) gls_solve(solver);
  if (!has_passed) verdict = gls_judge(solver, &job->limits);
  scatter(job, PROPORTIONS, i, solver->fit->proportions, n_types);
  job->out[HAS_SIGNAL][i] = solver->fit->total > 0;
  job->out[CONVERGED][i] = solver->converged;
  job->out[MISFIT][i] = verdict.misfit;
  job->out[OUTLIER][i] = verdict.outlier + 1;
  if (job->out[COVARIANCE]) {
    gls_covariance(solver, job->shift, work);
    scatter(job, COVARIANCE, i, work, n_types * n_types);
  }
  if (job->out[UNKNOWN]) {
    const unknown_estimate estimate = unknown_solve(solver, &job->unknown, work);
    scatter(job, PROPORTIONS, i, work, n_types);
    scatter(job, UNKNOWN, i, (double[]){estimate.fraction, estimate.variance, estimate.scale}, 3);
  }
}

static void solve_samples(void *context, int task, int thread) {
  const gls_job *job = context;
  const span samples = nth_span(task, job->samples_per_task, job->n_samples);
  for (int i = samples.first; i < samples.first + samples.count; i++)
    solve_sample(job, i, job->solvers[thread], job->work[thread]);
}

static double number_in(SEXP list, const char *name) { return Rf_asReal(list_element(list, name)); }

static const double *numbers_in(SEXP list, const char *name) {
  SEXP element = list_element(list, name);
  return Rf_isNull(element) ? NULL : REAL_RO(element);
}

static regressors regressors_in(SEXP list, const char *name) {
  SEXP matrix = list_element(list, name);
  const int n_rows = Rf_nrows(matrix), n_columns = Rf_ncols(matrix);
  return regressors_new(REAL_RO(matrix), n_rows, n_columns);
}

static noise_model noise_model_from_r(SEXP model) {
  SEXP factor_type = list_element(model, "factor_type");
  return (noise_model){
      .n_types = Rf_ncols(list_element(model, "variance")),
      .n_factors = Rf_length(factor_type),
      .design = regressors_in(model, "design"),
      .variance = regressors_in(model, "variance"),
      .drift = regressors_in(model, "drift"),
      .factor_type = INTEGER_RO(factor_type),
      .floor = numbers_in(model, "floor"),
      .offset = number_in(model, "offset"),
      .scale_df = number_in(model, "scale_df"),
      .calls_df = number_in(model, "calls_df"),
      .min_calls = number_in(model, "min_calls"),
  };
}

static unknown_prior unknown_prior_from_r(SEXP r_prior) {
  unknown_prior prior = {.min_markers = (int)number_in(r_prior, "min_markers"),
                         .most_alike = number_in(r_prior, "most_alike")};
  for (int s = 0; s < N_UNKNOWN_STATES; s++) {
    prior.mean[s] = numbers_in(r_prior, "mean")[s];
    prior.variance[s] = numbers_in(r_prior, "variance")[s];
  }
  return prior;
}

// `readings` is a list of values, depth and floor. `request` may hold `given` proportions, which
// spare the fit where they pass, a `shift` to ask for covariances, and an `unknown` prior.
SEXP ffi_gls(SEXP model, SEXP readings, SEXP request, SEXP r_threads) {
  SEXP limits = list_element(request, "limits"), unknown = list_element(request, "unknown");
  gls_job job = {
      .model = noise_model_from_r(model),
      .limits = {number_in(limits, "scale"), number_in(limits, "calls"),
                 number_in(limits, "reading"), number_in(limits, "outlier")},
      .shift = number_in(request, "shift"),
      .n_samples = Rf_ncols(list_element(readings, "values")),
      .values = numbers_in(readings, "values"),
      .depth = numbers_in(readings, "depth"),
      .floor = numbers_in(readings, "floor"),
      .given = numbers_in(request, "given"),
  };
  const int n_types = job.model.n_types, has_unknown = !Rf_isNull(unknown);
  if (has_unknown) job.unknown = unknown_prior_from_r(unknown);

  const char *names[] = {"proportions", "has_signal", "converged", "misfit",
                         "outlier",     "covariance", "unknown",   ""};
  const int n_covariances = isnan(job.shift) ? 0 : n_types * n_types;
  const int widths[N_FIELDS] = {n_types, 1, 1, 1, 1, n_covariances, 3 * has_unknown};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int field = 0; field < N_FIELDS; field++) {
    if (widths[field] == 0) continue;
    SEXP values = widths[field] == 1 ? Rf_allocVector(REALSXP, job.n_samples)
                                     : Rf_allocMatrix(REALSXP, job.n_samples, widths[field]);
    job.out[field] = REAL(set_element(result, field, values));
  }

  const double operations =
      gls_operations(&job.model) + has_unknown * unknown_operations(&job.model);
  const int threads = threads_for(Rf_asInteger(r_threads), operations * job.n_samples);
  job.samples_per_task = (int)fmin(MAX_OPERATIONS_PER_TASK / operations + 1, MAX_SAMPLES_PER_TASK);
  job.solvers = scratch(threads, sizeof(gls_solver *));
  job.work = scratch(threads, sizeof(double *));
  for (int t = 0; t < threads; t++) {
    job.solvers[t] = gls_solver_new(&job.model);
    job.work[t] = scratch_doubles((size_t)n_types * n_types);
  }
  run_tasks(solve_samples, &job, count_spans(job.n_samples, job.samples_per_task), threads);
  UNPROTECT(1);
  return result;
}
