#include "signature_search.h"

#include "ffi_signature.h"

static target target_from_r(SEXP r_target, int n_samples) {
  SEXP rule = list_element(r_target, "rule");
  return target_new(n_samples, LOGICAL_RO(list_element(r_target, "positive")),
                    INTEGER_RO(list_element(r_target, "fold")),
                    Rf_asInteger(list_element(r_target, "n_folds")),
                    (score_rule){Rf_asInteger(list_element(rule, "power")),
                                 Rf_asLogical(list_element(rule, "hyper")),
                                 Rf_asLogical(list_element(rule, "hypo"))});
}

const target *targets_from_r(SEXP r_targets, int n_samples) {
  target *targets = scratch(Rf_length(r_targets), sizeof *targets);
  for (int t = 0; t < Rf_length(r_targets); t++)
    targets[t] = target_from_r(VECTOR_ELT(r_targets, t), n_samples);
  return targets;
}

enum { TILES_PER_TASK = 32 };

typedef struct {
  search_plan plan;
  searcher **searchers; // by thread
  int threads;
} search_job;

static void search_tiles(void *context, int task, int thread) {
  const search_job *job = context;
  const int n_cpgs = job->plan.data.n_cpgs;
  const span tiles = nth_span(task, TILES_PER_TASK, count_spans(n_cpgs, TILE_WIDTH));
  for (int i = tiles.first; i < tiles.first + tiles.count; i++)
    search_tile(job->searchers[thread], &job->plan, nth_span(i, TILE_WIDTH, n_cpgs));
}

static void finish_searcher(void *context, int task, int thread) {
  (void)thread;
  const search_job *job = context;
  search_finish(job->searchers[task], &job->plan);
}

static void merge_fold(void *context, int task, int thread) {
  (void)thread;
  const search_job *job = context;
  search_merge(job->searchers, job->threads, task);
}

static SEXP fold_to_r(const fold_search *fold) {
  const int n = fold->lowest->size;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"cpg", "a", "n_allowed", ""}));
  int *cpg = INTEGER(set_element(result, 0, Rf_allocVector(INTSXP, n)));
  double *a = REAL(set_element(result, 1, Rf_allocVector(REALSXP, n)));
  for (int i = 0; i < n; i++) {
    cpg[i] = fold->lowest->entries[i].cpg + 1;
    a[i] = fold->lowest->entries[i].score;
  }
  set_element(result, 2, Rf_ScalarInteger(fold->n_allowed));
  UNPROTECT(1);
  return result;
}

// For each fold of each target, in one list: the `keep` lowest scores below its bound.
SEXP ffi_lowest_scores(SEXP r_view, SEXP r_targets, SEXP keep, SEXP bounds, SEXP r_threads) {
  search_job job = {.plan = {view_from_r(r_view), Rf_length(r_targets), Rf_length(bounds),
                             .keep = Rf_asInteger(keep), .bounds = REAL_RO(bounds)}};
  search_plan *plan = &job.plan;
  const int n_cpgs = plan->data.n_cpgs, n_samples = plan->data.n_samples;
  const int threads = job.threads =
      threads_for(Rf_asInteger(r_threads), (double)n_cpgs * n_samples * plan->n_targets);
  plan->targets = targets_from_r(r_targets, n_samples);
  job.searchers = scratch(threads, sizeof *job.searchers);
  for (int t = 0; t < threads; t++) job.searchers[t] = searcher_new(plan);
  run_tasks(search_tiles, &job, count_spans(n_cpgs, TILES_PER_TASK * TILE_WIDTH), threads);
  const double waiting = (double)threads * plan->n_targets * TILE_WIDTH * n_samples;
  run_tasks(finish_searcher, &job, threads, threads_for(threads, waiting));
  const double kept = (double)threads * plan->n_folds * plan->keep;
  run_tasks(merge_fold, &job, plan->n_folds, threads_for(threads, 10 * kept));

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"folds", "n_sparse", "range", ""}));
  SEXP folds = set_element(result, 0, Rf_allocVector(VECSXP, plan->n_folds));
  for (int f = 0; f < plan->n_folds; f++)
    set_element(folds, f, fold_to_r(&job.searchers[0]->folds[f]));
  int *n_sparse = INTEGER(set_element(result, 1, Rf_ScalarInteger(0)));
  value_range *ranges = scratch(threads, sizeof *ranges);
  for (int t = 0; t < threads; t++) {
    *n_sparse += job.searchers[t]->n_sparse;
    ranges[t] = rough_tile_range(job.searchers[t]->rough);
  }
  set_element(result, 2, range_to_r(ranges, threads));
  UNPROTECT(1);
  return result;
}

// The CpGs that are in at least `often` of the integer vectors, in ascending order.
SEXP ffi_common_cpgs(SEXP r_lists, SEXP often) {
  const int n_lists = Rf_length(r_lists);
  cpg_list *lists = scratch(n_lists, sizeof *lists);
  for (int i = 0; i < n_lists; i++)
    lists[i] = (cpg_list){INTEGER_RO(VECTOR_ELT(r_lists, i)), Rf_length(VECTOR_ELT(r_lists, i))};
  const cpg_list common = common_cpgs_new(lists, n_lists, Rf_asInteger(often));
  SEXP result = Rf_allocVector(INTSXP, common.count);
  int *cpgs = INTEGER(result);
  for (int i = 0; i < common.count; i++) cpgs[i] = common.cpgs[i];
  return result;
}

// Storing a string reads its header, so each is fetched ahead, and stored in all its places at
// once.
SEXP ffi_repeat_strings(SEXP strings, SEXP r_positions, SEXP r_times) {
  enum { AHEAD = 16 };
  const R_xlen_t n = Rf_xlength(r_positions), times = Rf_asInteger(r_times);
  const SEXP *string = STRING_PTR_RO(strings);
  const int *positions = INTEGER_RO(r_positions);
  SEXP result = PROTECT(Rf_allocVector(STRSXP, n * times));
  for (R_xlen_t i = 0; i < n; i++) {
    if (i + AHEAD < n) __builtin_prefetch(string[positions[i + AHEAD] - 1], 1);
    for (R_xlen_t at = i; at < n * times; at += n)
      SET_STRING_ELT(result, at, string[positions[i] - 1]);
  }
  UNPROTECT(1);
  return result;
}
