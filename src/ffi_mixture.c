#include "mixture.h"

#include "ffi.h"

typedef struct {
  mixture model;
  noisy_points *classes;
  const mixture_work **work;
  mixture_gradient *gradients;
} mixture_job;

static void evaluate_class(void *context, int task, int thread) {
  const mixture_job *job = context;
  mixture_evaluate(&job->model, &job->classes[task], job->work[thread], &job->gradients[task]);
}

static noisy_points points_from_r(SEXP points) {
  return (noisy_points){
      .count = Rf_length(list_element(points, "weights")),
      .coordinates = REAL_RO(list_element(points, "coordinates")),
      .weights = REAL_RO(list_element(points, "weights")),
      .noise = Rf_asReal(list_element(points, "noise")),
  };
}

// Returns each field of mixture_gradient as a matrix with a column for each class of points.
SEXP ffi_mixture_likelihood(SEXP log_weights, SEXP means, SEXP covariances, SEXP classes,
                            SEXP r_threads) {
  const int n_classes = Rf_length(classes);
  mixture_job job = {
      .model = {Rf_nrows(means), Rf_ncols(means), REAL_RO(log_weights), REAL_RO(means),
                REAL_RO(covariances)},
      .classes = scratch(n_classes, sizeof(noisy_points)),
      .gradients = scratch(n_classes, sizeof(mixture_gradient)),
  };
  const char *names[] = {"value", "log_weights", "means", "covariances", ""};
  const int sizes[] = {1, Rf_length(log_weights), Rf_length(means), Rf_length(covariances)};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *fields[4], operations = 0;
  for (int f = 0; f < 4; f++)
    fields[f] = REAL(set_element(result, f, Rf_allocMatrix(REALSXP, sizes[f], n_classes)));
  for (ptrdiff_t c = 0; c < n_classes; c++) {
    job.classes[c] = points_from_r(VECTOR_ELT(classes, c));
    job.gradients[c] = (mixture_gradient){fields[0] + c, fields[1] + c * sizes[1],
                                          fields[2] + c * sizes[2], fields[3] + c * sizes[3]};
    operations += (double)job.classes[c].count * sizes[3];
  }

  const int threads = threads_for(Rf_asInteger(r_threads), operations);
  job.work = scratch(threads, sizeof *job.work);
  for (int t = 0; t < threads; t++) job.work[t] = mixture_work_new(&job.model);
  run_tasks(evaluate_class, &job, n_classes, threads);
  UNPROTECT(1);
  return result;
}
