#include "curve.h"

#include "ffi.h"

enum { CPGS_PER_TASK = 32 };

typedef struct {
  view data;
  const double *signs;
  double cut;
  curves **areas;  // by thread
  double **values; // by thread
  double *out;
} metrics_job;

static void judge_cpgs(void *context, int task, int thread) {
  const metrics_job *job = context;
  const ptrdiff_t n_cpgs = job->data.n_cpgs;
  const span cpgs = nth_span(task, CPGS_PER_TASK, job->data.n_cpgs);
  curves *areas = job->areas[thread];
  view_load(&job->data, cpgs, (span){0, job->data.n_samples}, job->values[thread], cpgs.count);
  for (int j = 0; j < cpgs.count; j++) {
    const double sign = job->signs[cpgs.first + j];
    curves_measure(areas, job->values[thread] + j, cpgs.count, sign);
    const call_quality calls = curves_judge_calls(areas, sign * job->cut);
    double *row = job->out + cpgs.first + j;
    row[PR_AUC * n_cpgs] = areas->inside_pr[1];
    row[ROC_AUC * n_cpgs] = areas->inside_roc[1];
    row[ACCURACY * n_cpgs] = calls.accuracy;
    row[F_MEASURE * n_cpgs] = calls.f1;
  }
}

// A matrix of the view's CpGs by metrics, over all samples as one fold.
SEXP ffi_classifier_metrics(SEXP r_view, SEXP r_positive, SEXP signs, SEXP cut, SEXP r_threads) {
  metrics_job job = {view_from_r(r_view), REAL_RO(signs), .cut = Rf_asReal(cut)};
  const int n_cpgs = job.data.n_cpgs, n_samples = job.data.n_samples;
  const int threads = threads_for(Rf_asInteger(r_threads), 10.0 * n_cpgs * n_samples);
  const int *positive = LOGICAL_RO(r_positive);
  int *fold = scratch(n_samples, sizeof *fold);
  for (int i = 0; i < n_samples; i++) fold[i] = 1;
  job.areas = scratch(threads, sizeof *job.areas);
  job.values = scratch(threads, sizeof *job.values);
  for (int t = 0; t < threads; t++) {
    job.areas[t] = curves_new(n_samples, positive, fold, 1);
    job.values[t] = scratch(n_samples, sizeof(double[CPGS_PER_TASK]));
  }
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, n_cpgs, N_METRICS));
  job.out = REAL(result);
  run_tasks(judge_cpgs, &job, count_spans(n_cpgs, CPGS_PER_TASK), threads);
  UNPROTECT(1);
  return result;
}
