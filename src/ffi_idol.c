#include "idol.h"

#include <string.h>

#include "ffi.h"

enum { CPGS_PER_TASK = 32 };

typedef struct {
  idol_library library;
  idol_workspace *workspaces;
  double *sums;
} idol_job;

static void leave_cpgs_out(void *context, int task, int thread) {
  const idol_job *job = context;
  const span cpgs = nth_span(task, CPGS_PER_TASK, job->library.n_cpgs);
  for (int cpg = cpgs.first; cpg < cpgs.first + cpgs.count; cpg++)
    idol_fit_without(&job->library, &job->workspaces[thread], cpg,
                     job->sums + (ptrdiff_t)cpg * job->library.n_types * IDOL_SUMS);
}

// The sums of idol.h (rows) without each CpG (columns), and in a last column with all of them.
SEXP ffi_idol_sums(SEXP reference, SEXP values, SEXP truth, SEXP r_threads) {
  const int n_types = Rf_nrows(reference), n_cpgs = Rf_ncols(reference);
  const int n_mixtures = Rf_nrows(values);
  idol_job job = {.library = {n_cpgs, n_types, n_mixtures, REAL_RO(reference), REAL_RO(values),
                              REAL_RO(truth), .gram = scratch_doubles((size_t)n_types * n_types),
                              .cross = scratch_doubles((size_t)n_types * n_mixtures),
                              .proportions = scratch_doubles((size_t)n_types * n_mixtures)}};
  const int threads =
      threads_for(Rf_asInteger(r_threads), 20.0 * n_cpgs * n_mixtures * n_types * n_types);
  job.workspaces = scratch(threads, sizeof *job.workspaces);
  for (int t = 0; t < threads; t++) {
    job.workspaces[t] = (idol_workspace){
        .solver = active_set_new(n_types),
        .gram = scratch_doubles((size_t)n_types * n_types),
        .cross = scratch_doubles(n_types),
        .proportions = scratch_doubles(n_types),
    };
  }
  SEXP sums = PROTECT(Rf_allocMatrix(REALSXP, n_types * IDOL_SUMS, n_cpgs + 1));
  job.sums = memset(REAL(sums), 0, Rf_xlength(sums) * sizeof(double));
  idol_fit_whole(&job.library, job.workspaces, job.sums + (ptrdiff_t)n_cpgs * n_types * IDOL_SUMS);
  run_tasks(leave_cpgs_out, &job, count_spans(n_cpgs, CPGS_PER_TASK), threads);
  UNPROTECT(1);
  return sums;
}
