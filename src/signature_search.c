#include "signature_search.h"

#include "scratch.h"

// With very many samples or targets, fewer CpGs wait than fill a tile.
enum { WAITING_VALUES = 1 << 21, LEAST_WAITING = 4 };

static int most_waiting(const search_plan *plan) {
  const int fitting = WAITING_VALUES / plan->data.n_samples / plan->n_targets;
  return fitting > TILE_WIDTH ? TILE_WIDTH : fitting > LEAST_WAITING ? fitting : LEAST_WAITING;
}

static fold_search *fold_searches_new(const search_plan *plan) {
  const int n_folds = plan->n_folds;
  shortlist *lists = shortlists_new(n_folds, plan->keep, plan->data.n_cpgs);
  fold_search *folds = scratch(n_folds, sizeof *folds);
  for (int f = 0; f < n_folds; f++) {
    lists[f].bound = plan->bounds[f];
    folds[f] = (fold_search){&lists[f], 0};
  }
  return folds;
}

searcher *searcher_new(const search_plan *plan) {
  const int n_samples = plan->data.n_samples;
  searcher *own = scratch(1, sizeof *own);
  *own = (searcher){
      .folds = fold_searches_new(plan),
      .targets = scratch(plan->n_targets, sizeof(target_search)),
      .most_waiting = most_waiting(plan),
      .rough = rough_tile_new(n_samples, plan->n_folds),
      .cpg_tile = tile_new(n_samples),
      .cells = scratch(target_cells(most_folds(plan->targets, plan->n_targets)), sizeof(moments)),
  };
  fold_search *folds = own->folds;
  for (int t = 0; t < plan->n_targets; t++) {
    own->targets[t] =
        (target_search){.mesh = sieve_new(&plan->targets[t]),
                        .folds = folds,
                        .values = scratch_doubles((size_t)own->most_waiting * n_samples)};
    folds += plan->targets[t].n_folds;
  }
  return own;
}

// Scores the loaded tile exactly, and offers the `chosen` lanes under the numbers `cpgs`.
static void score_lanes(searcher *own, const target *goal, fold_search *folds, uint32_t chosen,
                        const int *cpgs) {
  target_moments(own->cpg_tile, goal, own->cells);
  for (int f = 0; f < goal->n_folds; f++) {
    lane_scores scores;
    score_fold(goal, own->cells, f + 1, &scores);
    for (uint32_t bits = chosen; bits; bits &= bits - 1) {
      const int lane = __builtin_ctz(bits);
      folds[f].n_allowed += scores.allowed[lane] > 0;
      shortlist_offer_likely(folds[f].lowest, scores.a[lane], cpgs[lane]);
    }
  }
}

static void score_waiting(searcher *own, const search_plan *plan, int t) {
  target_search *search = &own->targets[t];
  const view waiting = {.matrix = search->values,
                        .n_rows = plan->data.n_samples,
                        .n_cpgs = search->n_waiting,
                        .n_samples = plan->data.n_samples};
  tile_load(own->cpg_tile, &waiting, (span){0, waiting.n_cpgs});
  score_lanes(own, &plan->targets[t], search->folds, first_lanes(waiting.n_cpgs), search->waiting);
  search->n_waiting = 0;
}

static void let_wait(searcher *own, const search_plan *plan, int t, int cpg) {
  target_search *search = &own->targets[t];
  const span samples = {0, plan->data.n_samples};
  double *values = search->values + (ptrdiff_t)search->n_waiting * samples.count;
  view_load(&plan->data, (span){cpg, 1}, samples, values, 1);
  search->waiting[search->n_waiting++] = cpg;
  if (search->n_waiting == own->most_waiting) score_waiting(own, plan, t);
}

// If this many of a tile's CpGs pass for a target, scoring the tile is cheaper than copying them.
enum { CROWD = 4 };

static void score_crowds(searcher *own, const search_plan *plan, span cpgs) {
  int numbers[TILE_WIDTH];
  for (int l = 0; l < cpgs.count; l++) numbers[l] = cpgs.first + l;
  tile_load(own->cpg_tile, &plan->data, cpgs);
  for (int t = 0; t < plan->n_targets; t++) {
    const target_search *search = &own->targets[t];
    if (search->crowd) score_lanes(own, &plan->targets[t], search->folds, search->crowd, numbers);
  }
}

void search_tile(searcher *own, const search_plan *plan, span cpgs) {
  rough_tile_load(own->rough, &plan->data, cpgs);
  uint32_t sparse = 0, crowds = 0;
  for (int t = 0; t < plan->n_targets; t++) {
    target_search *search = &own->targets[t];
    sieve_result result;
    sieve_tile(search->mesh, own->rough, search->folds, &result);
    sparse |= result.sparse;
    search->crowd = result.n_passed >= CROWD ? result.passed : 0;
    crowds |= search->crowd;
    for (uint32_t bits = result.passed & ~search->crowd; bits; bits &= bits - 1)
      let_wait(own, plan, t, cpgs.first + __builtin_ctz(bits));
  }
  if (crowds) score_crowds(own, plan, cpgs);
  own->n_sparse += __builtin_popcount(sparse);
}

void search_finish(searcher *own, const search_plan *plan) {
  for (int t = 0; t < plan->n_targets; t++)
    if (own->targets[t].n_waiting > 0) score_waiting(own, plan, t);
}

void search_merge(searcher *const *searchers, int n, int fold) {
  fold_search *all = &searchers[0]->folds[fold];
  for (int i = 1; i < n; i++) {
    all->n_allowed += searchers[i]->folds[fold].n_allowed;
    shortlist_merge(all->lowest, searchers[i]->folds[fold].lowest);
  }
  shortlist_trim(all->lowest);
}
