#include "validation_means.h"

#include "ffi_signature.h"

static validation_space *new_validation_spaces(int threads, int n_samples, int most_folds) {
  validation_space *spaces = scratch(threads, sizeof *spaces);
  for (int t = 0; t < threads; t++) spaces[t] = validation_space_new(n_samples, most_folds);
  return spaces;
}

typedef struct {
  view data;
  curves **areas; // by thread
  fold_statistics out;
} candidates;

typedef struct {
  int tiles_per_target;
  const target *targets;
  candidates *chosen;       // by target
  validation_space *spaces; // by thread
} validation_job;

static void validate_one_tile(void *context, int task, int thread) {
  const validation_job *job = context;
  const int t = task / job->tiles_per_target;
  const candidates *own = &job->chosen[t];
  const span cpgs = nth_span(task % job->tiles_per_target, TILE_WIDTH, own->data.n_cpgs);
  if (cpgs.count <= 0) return;
  validation_load(&job->spaces[thread], &own->data, cpgs);
  validate_tile(&job->spaces[thread], cpgs, own->data.n_cpgs, &job->targets[t], own->areas[thread],
                &own->out);
}

static curves **new_curves(int threads, const target *goal, int n_samples) {
  curves **areas = scratch(threads, sizeof *areas);
  for (int t = 0; t < threads; t++)
    areas[t] = curves_new(n_samples, goal->positive, goal->fold, goal->n_folds);
  return areas;
}

static SEXP new_fold_statistics(int n_cpgs, int n_folds, fold_statistics *out) {
  const char *names[] = {"diff_means", "sum_variance", "a", "train_aupr", "pr_auc", ""};
  double **fields[] = {&out->diff_means, &out->sum_variance, &out->a, &out->train_aupr,
                       &out->pr_auc};
  const int n_overall = 2;
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int i = 0; i < (int)(sizeof fields / sizeof *fields); i++) {
    SEXP field = Rf_allocMatrix(REALSXP, n_cpgs, i < n_overall ? 1 : n_folds);
    *fields[i] = REAL(set_element(result, i, field));
  }
  UNPROTECT(1);
  return result;
}

// For each target, the statistics of its own view, as matrices of CpGs by folds.
SEXP ffi_fold_statistics(SEXP r_views, SEXP r_targets, SEXP r_threads) {
  const int n_targets = Rf_length(r_targets);
  validation_job job = {.chosen = scratch(n_targets, sizeof(candidates))};
  int most_cpgs = 0, n_samples = 0;
  for (int t = 0; t < n_targets; t++) {
    const view data = job.chosen[t].data = view_from_r(VECTOR_ELT(r_views, t));
    if (data.n_cpgs > most_cpgs) most_cpgs = data.n_cpgs;
    n_samples = data.n_samples;
  }
  const int threads =
      threads_for(Rf_asInteger(r_threads), 10.0 * most_cpgs * n_samples * n_targets);
  job.tiles_per_target = count_spans(most_cpgs, TILE_WIDTH);
  job.targets = targets_from_r(r_targets, n_samples);
  job.spaces = new_validation_spaces(threads, n_samples, most_folds(job.targets, n_targets));
  SEXP result = PROTECT(Rf_allocVector(VECSXP, n_targets));
  for (int t = 0; t < n_targets; t++) {
    candidates *own = &job.chosen[t];
    own->areas = new_curves(threads, &job.targets[t], n_samples);
    set_element(result, t,
                new_fold_statistics(own->data.n_cpgs, job.targets[t].n_folds, &own->out));
  }
  run_tasks(validate_one_tile, &job, n_targets * job.tiles_per_target, threads);
  UNPROTECT(1);
  return result;
}

typedef struct {
  view data;
  int n_targets;
  const target *targets;
  validation_space *spaces; // by thread
  lanes **rows;             // by thread
  fold_means *out;          // by target
} means_job;

static void average_one_tile(void *context, int task, int thread) {
  const means_job *job = context;
  const span cpgs = nth_span(task, TILE_WIDTH, job->data.n_cpgs);
  validation_load(&job->spaces[thread], &job->data, cpgs);
  for (int t = 0; t < job->n_targets; t++)
    average_folds(&job->spaces[thread], job->rows[thread], cpgs, job->data.n_cpgs, &job->targets[t],
                  &job->out[t]);
}

static SEXP new_fold_means(SEXP steps, int n_cpgs, fold_means *out) {
  const char *names[] = {"n",      "pr_auc",           "roc_auc",    "accuracy",
                         "f_meas", "mean_parab_param", "diff_means", ""};
  *out = (fold_means){.n_means = N_METRICS, .none = NA_REAL};
  if (!Rf_isNull(steps)) *out = (fold_means){REAL_RO(steps), N_FOLD_MEANS, .none = NA_REAL};
  names[1 + out->n_means] = "";
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  out->n_folds = INTEGER(set_element(result, 0, Rf_allocMatrix(INTSXP, n_cpgs, 2)));
  for (int m = 0; m < out->n_means; m++)
    out->means[m] = REAL(set_element(result, 1 + m, Rf_allocMatrix(REALSXP, n_cpgs, 2)));
  UNPROTECT(1);
  return result;
}

// For each target, every CpG's means over the folds, as matrices of CpGs by direction.
SEXP ffi_fold_means(SEXP r_view, SEXP r_targets, SEXP r_threads) {
  means_job job = {view_from_r(r_view), .n_targets = Rf_length(r_targets)};
  const int n_cpgs = job.data.n_cpgs, n_samples = job.data.n_samples;
  const int threads =
      threads_for(Rf_asInteger(r_threads), 10.0 * n_cpgs * n_samples * job.n_targets);
  job.targets = targets_from_r(r_targets, n_samples);
  job.spaces = new_validation_spaces(threads, n_samples, most_folds(job.targets, job.n_targets));
  job.rows = scratch(threads, sizeof *job.rows);
  for (int t = 0; t < threads; t++) job.rows[t] = scratch(n_samples + 1, sizeof(lanes));
  job.out = scratch(job.n_targets, sizeof *job.out);
  SEXP result = PROTECT(Rf_allocVector(VECSXP, job.n_targets));
  for (int t = 0; t < job.n_targets; t++) {
    SEXP steps = list_element(VECTOR_ELT(r_targets, t), "steps");
    set_element(result, t, new_fold_means(steps, n_cpgs, &job.out[t]));
  }
  run_tasks(average_one_tile, &job, count_spans(n_cpgs, TILE_WIDTH), threads);
  UNPROTECT(1);
  return result;
}

// A list of each row's count of scores below the cutoffs, and then its mean of each of `values`.
SEXP ffi_means_below(SEXP scores, SEXP cutoffs, SEXP values) {
  const score_table table = {REAL_RO(scores), REAL_RO(cutoffs), Rf_nrows(scores), Rf_ncols(scores)};
  SEXP result = PROTECT(Rf_allocVector(VECSXP, 1 + Rf_length(values)));
  count_below(table, INTEGER(set_element(result, 0, Rf_allocVector(INTSXP, table.n_rows))));
  for (int i = 0; i < Rf_length(values); i++) {
    double *means = REAL(set_element(result, 1 + i, Rf_allocVector(REALSXP, table.n_rows)));
    mean_below(table, REAL_RO(VECTOR_ELT(values, i)), NA_REAL, means);
  }
  UNPROTECT(1);
  return result;
}
