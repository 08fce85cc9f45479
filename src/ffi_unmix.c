#include "unmix.h"

#include "ffi.h"

#include <math.h>

// A task's samples stay in cache between loading and solving. The limit on its operations keeps
// slow solvers interruptible, and spreads even a few samples over the threads.
enum { MAX_SAMPLES_PER_TASK = 32, MAX_VALUES_PER_TASK = 32768, MAX_OPERATIONS_PER_TASK = 5000000 };

typedef struct {
  view data;
  int samples_per_task;
  unmixer **samples;
  double **loaded;
  // Matrices are samples by types. `given` may be NULL.
  const double *given;
  double *proportions, *rmse;
  int *markers, *converged;
} unmix_job;

static void store_sample(const unmix_job *job, const unmixer *sample, ptrdiff_t i) {
  const bool is_solved = !isnan(sample->rmse);
  job->markers[i] = sample->n_present;
  job->converged[i] = sample->converged;
  job->rmse[i] = is_solved ? sample->rmse : NA_REAL;
  for (int j = 0; j < sample->model->design.n_types; j++, i += job->data.n_samples) {
    const bool is_known = is_solved && unmix_resolves(sample, j);
    job->proportions[i] = is_known ? sample->proportions[j] : NA_REAL;
  }
}

static void solve_samples(void *context, int task, int thread) {
  const unmix_job *job = context;
  unmixer *sample = job->samples[thread];
  const regressors *design = &sample->model->design;
  const ptrdiff_t n_samples = job->data.n_samples;
  const span samples = nth_span(task, job->samples_per_task, job->data.n_samples);
  view_load(&job->data, (span){0, design->n_markers}, samples, job->loaded[thread], design->height);
  for (int s = 0; s < samples.count; s++) {
    const int i = samples.first + s;
    sample->y = job->loaded[thread] + s * design->height;
    unmix_prepare(sample);
    if (job->given)
      for (int j = 0; j < design->n_types; j++)
        sample->proportions[j] = job->given[j * n_samples + i];
    unmix_solve(sample);
    store_sample(job, sample, i);
  }
}

static void allocate_workspaces(unmix_job *job, const unmix_model *model, int threads) {
  const double fitting = fmin(MAX_VALUES_PER_TASK / (double)model->design.height,
                              MAX_OPERATIONS_PER_TASK / unmix_operations(model));
  job->samples_per_task = (int)fmin(fitting + 1, MAX_SAMPLES_PER_TASK);
  if (job->samples_per_task > job->data.n_samples) job->samples_per_task = job->data.n_samples;
  job->samples = scratch(threads, sizeof(unmixer *));
  job->loaded = scratch(threads, sizeof(double *));
  for (int t = 0; t < threads; t++) {
    job->samples[t] = unmixer_new(model);
    job->loaded[t] = scratch_doubles(job->samples_per_task * model->design.height);
  }
}

static unmix_model model_from_r(SEXP reference, unmix_solver solver, const double *limits) {
  const int n_markers = Rf_nrows(reference), n_types = Rf_ncols(reference);
  const regressors design = regressors_new(REAL_RO(reference), n_markers, n_types);
  return unmix_model_new(design, solver, limits);
}

// `problem` is a list of the reference, solver, limits and given.
SEXP ffi_unmix(SEXP r_view, SEXP problem, SEXP r_threads) {
  const unmix_model model =
      model_from_r(list_element(problem, "reference"),
                   (unmix_solver)Rf_asInteger(list_element(problem, "solver")),
                   REAL_RO(list_element(problem, "limits")));
  SEXP given = list_element(problem, "given");
  unmix_job job = {.data = view_from_r(r_view), .given = Rf_isNull(given) ? NULL : REAL_RO(given)};
  const int n = job.data.n_samples, n_types = model.design.n_types;
  const int threads = threads_for(Rf_asInteger(r_threads), n * unmix_operations(&model));
  allocate_workspaces(&job, &model, threads);

  const char *names[] = {"proportions", "rmse", "markers", "converged", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  job.proportions = REAL(set_element(result, 0, Rf_allocMatrix(REALSXP, n, n_types)));
  job.rmse = REAL(set_element(result, 1, Rf_allocVector(REALSXP, n)));
  job.markers = INTEGER(set_element(result, 2, Rf_allocVector(INTSXP, n)));
  job.converged = LOGICAL(set_element(result, 3, Rf_allocVector(LGLSXP, n)));
  run_tasks(solve_samples, &job, count_spans(n, job.samples_per_task), threads);
  UNPROTECT(1);
  return result;
}

SEXP ffi_proportion_variances(SEXP reference) {
  const unmix_model model = model_from_r(reference, SOLVER_NNLS, NULL);
  SEXP result = Rf_allocVector(REALSXP, model.design.n_types + 1);
  for (int j = 0; j <= model.design.n_types; j++) REAL(result)[j] = model.variances[j];
  return result;
}
