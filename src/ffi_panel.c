#include "panel_screen.h"

#include "ffi.h"
#include "panel_search.h"

enum { TILES_PER_TASK = 16 };

// The entries of all lists, in no order within a list, as columns `list`, `cpg` and `score`.
// Shortlists keep the lowest, so scores were offered negated and are turned back here.
static SEXP shortlists_to_r(shortlist *lists, int n_lists) {
  R_xlen_t n = 0;
  for (int i = 0; i < n_lists; i++) {
    shortlist_trim(&lists[i]);
    n += lists[i].size;
  }
  const char *names[] = {"list", "cpg", "score", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  int *list = INTEGER(set_element(result, 0, Rf_allocVector(INTSXP, n)));
  int *cpg = INTEGER(set_element(result, 1, Rf_allocVector(INTSXP, n)));
  double *score = REAL(set_element(result, 2, Rf_allocVector(REALSXP, n)));
  for (int i = 0; i < n_lists; i++) {
    for (int e = 0; e < lists[i].size; e++) {
      *list++ = i + 1;
      *cpg++ = lists[i].entries[e].cpg + 1;
      *score++ = -lists[i].entries[e].score;
    }
  }
  UNPROTECT(1);
  return result;
}

typedef struct {
  view data;
  screen_rules rules;
  screen *screens;
} screen_job;

static void screen_tiles(void *context, int task, int thread) {
  const screen_job *job = context;
  const int n_cpgs = job->data.n_cpgs;
  const span tiles = nth_span(task, TILES_PER_TASK, count_spans(n_cpgs, TILE_WIDTH));
  for (int t = tiles.first; t < tiles.first + tiles.count; t++)
    screen_tile(&job->rules, &job->screens[thread], &job->data, nth_span(t, TILE_WIDTH, n_cpgs));
}

static screen_rules screen_rules_from_r(SEXP rules) {
  SEXP cells = list_element(rules, "cells");
  const int n_samples = Rf_length(cells), n_types = Rf_asInteger(list_element(rules, "n_types"));
  const int n_sets = Rf_asInteger(list_element(rules, "n_sets")), n_cells = n_types * n_sets;
  return (screen_rules){
      .kind = (screen_kind)Rf_asInteger(list_element(rules, "kind")),
      .n_types = n_types,
      .n_sets = n_sets,
      .cells = cell_plan_new(INTEGER_RO(cells), n_samples, n_cells),
      .min_present = Rf_asReal(list_element(rules, "min_present")),
      .level = Rf_asReal(list_element(rules, "level")),
      .offset = Rf_asReal(list_element(rules, "offset")),
      .floor = Rf_asReal(list_element(rules, "floor")),
      .significant_t = Rf_asReal(list_element(rules, "significant_t")),
  };
}

SEXP ffi_panel_screen(SEXP r_view, SEXP rules, SEXP r_depth, SEXP r_threads) {
  screen_job job = {.data = view_from_r(r_view), .rules = screen_rules_from_r(rules)};
  const int n_cpgs = job.data.n_cpgs, n_contrasts = job.rules.n_sets * screen_contrasts(&job.rules);
  const int depth = Rf_asInteger(r_depth);
  const int threads =
      threads_for(Rf_asInteger(r_threads), 4.0 * n_cpgs * (job.data.n_samples + n_contrasts));
  job.screens = scratch(threads, sizeof *job.screens);
  for (int t = 0; t < threads; t++) job.screens[t] = screen_new(&job.rules, &job.data, depth);
  run_tasks(screen_tiles, &job, count_spans(n_cpgs, TILES_PER_TASK * TILE_WIDTH), threads);

  shortlist *best = job.screens[0].best;
  value_range *ranges = scratch(threads, sizeof *ranges);
  for (int t = 0; t < threads; t++) ranges[t] = job.screens[t].cpg_tile->range;
  for (int t = 1; t < threads; t++)
    for (int c = 0; c < n_contrasts; c++) shortlist_merge(&best[c], &job.screens[t].best[c]);
  const char *names[] = {"best", "range", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  set_element(result, 0, shortlists_to_r(best, n_contrasts));
  set_element(result, 1, range_to_r(ranges, threads));
  UNPROTECT(1);
  return result;
}

// A search that holds the CpGs at the 1-based positions `panel`.
static panel_search *start_search(SEXP problem, SEXP panel) {
  SEXP terms = list_element(problem, "terms");
  const panel_candidates candidates = {
      .n_candidates = Rf_nrows(terms),
      .n_terms = Rf_ncols(terms),
      .n_targets = Rf_asInteger(list_element(problem, "n_targets")),
      .terms = REAL_RO(terms),
      .noise = REAL_RO(list_element(problem, "noise")),
  };
  panel_search *search = panel_search_new(&candidates);
  for (int i = 0; i < Rf_length(panel); i++) {
    R_CheckUserInterrupt();
    panel_search_add(search, INTEGER_ELT(panel, i) - 1);
  }
  return search;
}

// Each step depends on the one before, so the tasks run on one thread.
static void take_step(void *growth, int step, int thread) {
  (void)thread;
  panel_grow(growth, step);
}

SEXP ffi_panel_grow(SEXP problem, SEXP kept, SEXP size, SEXP max_sweeps) {
  const int n_places = Rf_asInteger(size) - Rf_length(kept);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, n_places));
  panel_growth growth = {start_search(problem, kept), INTEGER(result), n_places, 0};
  run_tasks(take_step, &growth, n_places * (1 + Rf_asInteger(max_sweeps)), 1);
  for (int i = 0; i < n_places; i++) growth.cpgs[i]++;
  UNPROTECT(1);
  return result;
}

SEXP ffi_panel_substitutes(SEXP problem, SEXP panel, SEXP r_depth) {
  panel_search *search = start_search(problem, panel);
  const int n_candidates = Rf_nrows(list_element(problem, "terms"));
  const int size = Rf_length(panel), depth = Rf_asInteger(r_depth);
  shortlist *lists = shortlists_new(size, depth, n_candidates);
  for (int i = 0; i < size; i++) {
    R_CheckUserInterrupt();
    panel_search_substitutes(search, INTEGER_ELT(panel, i) - 1, &lists[i]);
  }
  return shortlists_to_r(lists, size);
}
