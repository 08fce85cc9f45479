// The lowest signature scores in every fold of every target, in one pass over the data. The few
// CpGs that pass the sieve are scored exactly: in place, or once they fill a tile of their own.
#pragma once

#include "signature_sieve.h"

typedef struct {
  view data;
  int n_targets, n_folds; // the folds of all targets
  const target *targets;
  int keep;             // how many scores each fold keeps
  const double *bounds; // by fold: only lower scores are kept
} search_plan;

typedef struct {
  sieve *mesh;
  fold_search *folds;
  int n_waiting, waiting[TILE_WIDTH]; // CpGs that passed the sieve
  double *values;                     // theirs, copied while they were in cache
  uint32_t crowd;                     // lanes of the current tile that are scored in place
} target_search;

// One thread's findings and working memory.
typedef struct {
  fold_search *folds; // of all targets
  target_search *targets;
  int most_waiting;
  int n_sparse; // CpGs with too few values for some target
  rough_tile *rough;
  tile *cpg_tile;
  moments *cells;
} searcher;

searcher *searcher_new(const search_plan *plan);

// `cpgs` is one of the view's tiles.
void search_tile(searcher *own, const search_plan *plan, span cpgs);

// Scores the CpGs that still wait.
void search_finish(searcher *own, const search_plan *plan);

// Pours what `n` finished searchers found in a fold into the first, and cuts its list to size.
void search_merge(searcher *const *searchers, int n, int fold);
