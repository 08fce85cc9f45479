#include "alternate.h"

#include "ffi.h"

#include <string.h>

// The guess at a level of which nothing is known. The penalty is flat there.
static const double NEUTRAL_LEVEL = 0.5;

// Copies a span of the CpGs in the columns of an R matrix to rows, and gives the other rows a
// guess.
static void unpack_profiles(const double *matrix, int n_cpgs, int n_given, int k, span cpgs,
                            chunk_row *rows) {
  for (ptrdiff_t c = 0; c < k; c++)
    for (int j = 0; j < CHUNK_WIDTH; j++) {
      if (j >= cpgs.count)
        rows[c][j] = 0;
      else
        rows[c][j] = c < n_given ? matrix[c * n_cpgs + cpgs.first + j] : NEUTRAL_LEVEL;
    }
}

static void pack_profiles(chunk_row *rows, int k, span cpgs, double *matrix, int n_cpgs) {
  for (ptrdiff_t c = 0; c < k; c++)
    memcpy(matrix + c * n_cpgs + cpgs.first, rows[c], cpgs.count * sizeof(double));
}

// `proportions` is a matrix of components by samples.
static profile_problem new_problem(SEXP proportions, int n_known, double penalty) {
  const int k = Rf_nrows(proportions), n_samples = Rf_ncols(proportions);
  profile_problem problem = {k, n_known, scratch(padded_rows(n_samples), k * sizeof(double)),
                             scratch(k, k * sizeof(double)), penalty};
  memcpy(problem.proportions, REAL_RO(proportions), sizeof(double) * k * n_samples);
  profile_problem_update(&problem, n_samples);
  return problem;
}

// All starts advance together, so that a chunk is read from memory once per round for all of them.
typedef struct {
  view data;
  chunk *chunks;
  alternation task;
  factor_fit **running;
  int n_running, threads;
  alternation_scratch *work;
} alternation_job;

static void load_chunk(void *context, int task, int thread) {
  (void)thread;
  const alternation_job *job = context;
  chunk_load(&job->chunks[task], &job->data, nth_span(task, CHUNK_WIDTH, job->data.n_cpgs));
}

static void profiles_task(void *context, int task, int thread) {
  const alternation_job *job = context;
  for (int f = 0; f < job->n_running; f++)
    advance_profiles(&job->task, job->running[f], task, &job->work[thread]);
}

static void proportions_task(void *context, int task, int thread) {
  const alternation_job *job = context;
  advance_proportions(&job->task, job->running[task], &job->work[thread]);
}

// Runs on the main thread alone, as a task only for the sake of the progress bar.
static void run_round(void *context, int round, int thread) {
  (void)round, (void)thread;
  alternation_job *job = context;
  if (job->n_running == 0) return;
  run_tasks(profiles_task, job, job->task.n_chunks, job->threads);
  run_tasks(proportions_task, job, job->n_running, job->threads);
  for (int f = job->n_running - 1; f >= 0; f--)
    if (job->running[f]->has_converged) job->running[f] = job->running[--job->n_running];
}

static void load_data(alternation_job *job) {
  const int n_chunks = job->task.n_chunks, n_samples = job->data.n_samples;
  job->task.chunks = job->chunks = scratch(n_chunks, sizeof(chunk));
  for (int c = 0; c < n_chunks; c++) job->chunks[c] = chunk_new(n_samples);
  run_tasks(load_chunk, job, n_chunks, job->threads);
  double *squares = scratch_doubles(n_samples);
  for (int c = 0; c < n_chunks; c++) chunk_add_squares(&job->chunks[c], squares);
  job->task.squares = squares;
}

static factors new_factors(const alternation *task) {
  return (factors){scratch(task->n_chunks, padded_rows(task->k) * sizeof(chunk_row)),
                   scratch(task->n_samples, task->k * sizeof(double)),
                   scratch_doubles(task->n_samples)};
}

static factor_fit new_fit(const alternation *task, SEXP start, int max_rounds) {
  SEXP profiles = list_element(start, "profiles");
  factor_fit fit = {
      .best = new_factors(task),
      .trial = new_factors(task),
      .problem = new_problem(list_element(start, "proportions"), task->n_known, task->penalty),
      .sums = scratch(task->n_chunks, chunk_sums_length(task) * sizeof(double)),
      .objective = scratch_doubles(max_rounds),
      .holds_profiles = Rf_ncols(profiles) == task->k,
  };
  memcpy(fit.best.proportions, fit.problem.proportions, sizeof(double) * task->k * task->n_samples);
  for (int c = 0; c < task->n_chunks; c++)
    unpack_profiles(REAL_RO(profiles), task->n_cpgs, Rf_ncols(profiles), task->k,
                    nth_span(c, CHUNK_WIDTH, task->n_cpgs),
                    fit.best.profiles + (ptrdiff_t)c * padded_rows(task->k));
  return fit;
}

static void fill_element(SEXP list, int position, SEXP vector, const double *values) {
  memcpy(REAL(set_element(list, position, vector)), values, Rf_xlength(vector) * sizeof(double));
}

static SEXP fit_to_r(const alternation *task, const factor_fit *fit) {
  const char *names[] = {"profiles", "proportions", "rss", "objective", "rounds", "converged", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *profiles = REAL(set_element(result, 0, Rf_allocMatrix(REALSXP, task->n_cpgs, task->k)));
  for (int c = 0; c < task->n_chunks; c++)
    pack_profiles(fit->best.profiles + (ptrdiff_t)c * padded_rows(task->k), task->k,
                  nth_span(c, CHUNK_WIDTH, task->n_cpgs), profiles, task->n_cpgs);
  fill_element(result, 1, Rf_allocMatrix(REALSXP, task->k, task->n_samples), fit->best.proportions);
  fill_element(result, 2, Rf_allocVector(REALSXP, task->n_samples), fit->best.rss);
  fill_element(result, 3, Rf_allocVector(REALSXP, fit->n_lowered), fit->objective);
  set_element(result, 4, Rf_ScalarInteger(fit->n_rounds));
  set_element(result, 5, Rf_ScalarLogical(fit->has_converged));
  UNPROTECT(1);
  return result;
}

static alternation task_from_r(const view *data, SEXP settings) {
  return (alternation){
      .n_chunks = count_spans(data->n_cpgs, CHUNK_WIDTH),
      .n_cpgs = data->n_cpgs,
      .n_samples = data->n_samples,
      .k = Rf_asInteger(list_element(settings, "k")),
      .n_known = Rf_asInteger(list_element(settings, "n_known")),
      .feasible = (constraint)Rf_asInteger(list_element(settings, "constraint")),
      .penalty = Rf_asReal(list_element(settings, "lambda")),
      .extrapolate = Rf_asLogical(list_element(settings, "extrapolate")),
      .min_gain = Rf_asReal(list_element(settings, "min_gain")),
      .min_change = Rf_asReal(list_element(settings, "min_change")),
  };
}

SEXP ffi_alternate(SEXP r_view, SEXP starts, SEXP settings, SEXP r_threads) {
  alternation_job job = {.data = view_from_r(r_view), .n_running = Rf_length(starts)};
  job.task = task_from_r(&job.data, settings);
  const int k = job.task.k, n_starts = job.n_running;
  const int max_rounds = Rf_asInteger(list_element(settings, "max_rounds"));
  job.threads = threads_for(Rf_asInteger(r_threads),
                            0.5 * job.data.n_cpgs * job.data.n_samples * k * n_starts);
  job.work = scratch(job.threads, sizeof *job.work);
  for (int t = 0; t < job.threads; t++)
    job.work[t] = (alternation_scratch){profile_solver_new(k), active_set_new(k),
                                        scratch(k, k * sizeof(double))};
  load_data(&job);

  factor_fit *fits = scratch(n_starts, sizeof *fits);
  job.running = scratch(n_starts, sizeof *job.running);
  for (int f = 0; f < n_starts; f++) {
    fits[f] = new_fit(&job.task, VECTOR_ELT(starts, f), max_rounds);
    job.running[f] = &fits[f];
  }
  run_tasks(run_round, &job, max_rounds, 1);

  SEXP result = PROTECT(Rf_allocVector(VECSXP, n_starts));
  for (int f = 0; f < n_starts; f++) set_element(result, f, fit_to_r(&job.task, &fits[f]));
  UNPROTECT(1);
  return result;
}

typedef struct {
  chunk data;
  chunk_row *profiles;
  profile_solver *solver;
} refit_scratch;

static refit_scratch *new_refit_scratch(int threads, int n_samples, int k) {
  refit_scratch *work = scratch(threads, sizeof *work);
  for (int t = 0; t < threads; t++)
    work[t] =
        (refit_scratch){chunk_new(n_samples), scratch(k, sizeof(chunk_row)), profile_solver_new(k)};
  return work;
}

typedef struct {
  view data;
  profile_problem problem;
  const double *known;
  double *profiles;
  refit_scratch *work;
} refit_job;

static void refit_chunk(void *context, int task, int thread) {
  const refit_job *job = context;
  refit_scratch *work = &job->work[thread];
  const int n_cpgs = job->data.n_cpgs, k = job->problem.k;
  const span cpgs = nth_span(task, CHUNK_WIDTH, n_cpgs);
  chunk_load(&work->data, &job->data, cpgs);
  unpack_profiles(job->known, n_cpgs, job->problem.n_known, k, cpgs, work->profiles);
  solve_profiles(work->solver, &job->problem, &work->data, work->profiles);
  pack_profiles(work->profiles, k, cpgs, job->profiles, n_cpgs);
}

SEXP ffi_fit_profiles(SEXP r_view, SEXP proportions, SEXP known, SEXP r_threads) {
  refit_job job = {.data = view_from_r(r_view),
                   .problem = new_problem(proportions, Rf_ncols(known), 0),
                   .known = REAL_RO(known)};
  const int n_cpgs = job.data.n_cpgs, n_samples = job.data.n_samples, k = job.problem.k;
  const int threads = threads_for(Rf_asInteger(r_threads), 1.0 * n_cpgs * n_samples * k);
  job.work = new_refit_scratch(threads, n_samples, k);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, n_cpgs, k));
  job.profiles = REAL(result);
  run_tasks(refit_chunk, &job, count_spans(n_cpgs, CHUNK_WIDTH), threads);
  UNPROTECT(1);
  return result;
}

typedef struct {
  view data;
  profile_problem problem;
  const double *profiles;
  double *squares; // [chunk * n_samples + sample]
  int *missing;
  refit_scratch *work;
} residual_job;

static void residual_chunk(void *context, int task, int thread) {
  const residual_job *job = context;
  refit_scratch *work = &job->work[thread];
  const int k = job->problem.k;
  const span cpgs = nth_span(task, CHUNK_WIDTH, job->data.n_cpgs);
  const ptrdiff_t at = (ptrdiff_t)task * job->data.n_samples;
  chunk_load(&work->data, &job->data, cpgs);
  unpack_profiles(job->profiles, job->data.n_cpgs, k, k, cpgs, work->profiles);
  chunk_residuals(&work->data, work->profiles[0], job->problem.proportions, k, job->squares + at,
                  job->missing + at);
}

SEXP ffi_sample_residuals(SEXP r_view, SEXP proportions, SEXP profiles, SEXP r_threads) {
  residual_job job = {.data = view_from_r(r_view),
                      .problem = new_problem(proportions, 0, 0),
                      .profiles = REAL_RO(profiles)};
  const int n_cpgs = job.data.n_cpgs, n_samples = job.data.n_samples, k = job.problem.k;
  const int n_chunks = count_spans(n_cpgs, CHUNK_WIDTH);
  const int threads = threads_for(Rf_asInteger(r_threads), 1.0 * n_cpgs * n_samples * k);
  job.work = new_refit_scratch(threads, n_samples, k);
  const char *names[] = {"squares", "missing", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  job.squares = REAL(set_element(result, 0, Rf_allocMatrix(REALSXP, n_samples, n_chunks)));
  job.missing = INTEGER(set_element(result, 1, Rf_allocMatrix(INTSXP, n_samples, n_chunks)));
  run_tasks(residual_chunk, &job, n_chunks, threads);
  UNPROTECT(1);
  return result;
}
