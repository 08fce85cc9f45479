#include "active_set.h"

#include "ffi.h"

enum { PROBLEMS_PER_TASK = 64 };

typedef struct {
  active_set **solvers;
  const double *rhs;
  double *x;
  int n, n_problems;
  bool is_warm;
} constrained_job;

static void solve_problems(void *context, int task, int thread) {
  const constrained_job *job = context;
  const span problems = nth_span(task, PROBLEMS_PER_TASK, job->n_problems);
  for (ptrdiff_t i = problems.first; i < problems.first + problems.count; i++)
    (job->is_warm ? active_set_refine : active_set_solve)(
        job->solvers[thread], job->rhs + i * job->n, job->x + i * job->n);
}

SEXP ffi_solve_constrained(SEXP gram, SEXP rhs, SEXP r_constraint, SEXP start, SEXP r_threads) {
  const int n = Rf_nrows(rhs), n_problems = Rf_ncols(rhs);
  const int threads = threads_for(Rf_asInteger(r_threads), 4.0 * n * n * n * n_problems);
  const bool is_warm = !Rf_isNull(start);
  SEXP x = PROTECT(is_warm ? Rf_duplicate(start) : Rf_allocMatrix(REALSXP, n, n_problems));
  constrained_job job = {
      scratch(threads, sizeof(active_set *)), REAL_RO(rhs), REAL(x), n, n_problems, is_warm};
  for (int t = 0; t < threads; t++) {
    job.solvers[t] = active_set_new(n);
    active_set_use(job.solvers[t], REAL_RO(gram), n, (constraint)Rf_asInteger(r_constraint));
  }
  run_tasks(solve_problems, &job, count_spans(n_problems, PROBLEMS_PER_TASK), threads);
  UNPROTECT(1);
  return x;
}
