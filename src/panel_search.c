#include "simd.h"

#include "panel_search.h"

#include "scratch.h"

#include <stdbool.h>
#include <string.h>

// Variances and covariances are all given the panel's CpGs.
struct panel_search {
  panel_candidates candidates;
  double *covariance;    // of the unknowns
  double *with_targets;  // of each candidate with each target, candidates by targets
  double *variance;      // of each candidate, without its own noise
  double *with_unknowns; // of the CpG at hand with each unknown
  double *with_cpg;      // of the CpG at hand with each candidate
  bool *is_chosen;
};

panel_search *panel_search_new(const panel_candidates *candidates) {
  const ptrdiff_t n = candidates->n_candidates, n_terms = candidates->n_terms;
  panel_search *search = scratch(1, sizeof *search);
  *search = (panel_search){
      .candidates = *candidates,
      .covariance = scratch_doubles(n_terms * n_terms),
      .with_targets = scratch_doubles(candidates->n_targets * n),
      .variance = scratch_doubles(n),
      .with_unknowns = scratch_doubles(n_terms),
      .with_cpg = scratch_doubles(n),
      .is_chosen = scratch(n, sizeof(bool)),
  };
  memcpy(search->with_targets, candidates->terms, candidates->n_targets * n * sizeof(double));
  for (ptrdiff_t t = 0; t < n_terms; t++) {
    const double *term = candidates->terms + t * n;
    search->covariance[t * n_terms + t] = 1;
    SIMD_LOOP for (ptrdiff_t j = 0; j < n; j++) search->variance[j] += term[j] * term[j];
  }
  return search;
}

// Observes the CpG with `noise`. A negative variance takes an observation back.
SIMD_INLINE void condition(panel_search *search, int cpg, double noise) {
  const ptrdiff_t n = search->candidates.n_candidates, n_terms = search->candidates.n_terms;
  const double *terms = search->candidates.terms;
  double *with_unknowns = memset(search->with_unknowns, 0, n_terms * sizeof(double));
  double *with_cpg = memset(search->with_cpg, 0, n * sizeof(double));
  for (ptrdiff_t t = 0; t < n_terms; t++)
    add_multiple(with_unknowns, terms[t * n + cpg], search->covariance + t * n_terms, n_terms);
  for (ptrdiff_t t = 0; t < n_terms; t++)
    add_multiple(with_cpg, with_unknowns[t], terms + t * n, n);

  const double precision = 1 / (with_cpg[cpg] + noise);
  for (ptrdiff_t t = 0; t < n_terms; t++) {
    const double factor = -precision * with_unknowns[t];
    add_multiple(search->covariance + t * n_terms, factor, with_unknowns, n_terms);
    if (t < search->candidates.n_targets)
      add_multiple(search->with_targets + t * n, factor, with_cpg, n);
  }
  SIMD_LOOP for (ptrdiff_t j = 0; j < n; j++) {
    search->variance[j] -= precision * with_cpg[j] * with_cpg[j];
  }
}

static void observe(panel_search *search, int cpg, double noise);
SIMD_DISPATCH(observe, condition, (panel_search * search, int cpg, double noise),
              (search, cpg, noise))

void panel_search_add(panel_search *search, int cpg) {
  observe(search, cpg, search->candidates.noise[cpg]);
  search->is_chosen[cpg] = true;
}

static void remove_cpg(panel_search *search, int cpg) {
  observe(search, cpg, -search->candidates.noise[cpg]);
  search->is_chosen[cpg] = false;
}

static double total_variance(const panel_search *search, int cpg) {
  return search->variance[cpg] + search->candidates.noise[cpg];
}

SIMD_INLINE void find_best(panel_search *search, int *best_cpg) {
  const int n = search->candidates.n_candidates;
  double *squares = memset(search->with_cpg, 0, n * sizeof(double));
  for (ptrdiff_t k = 0; k < search->candidates.n_targets; k++) {
    const double *with_target = search->with_targets + k * n;
    SIMD_LOOP for (int j = 0; j < n; j++) squares[j] += with_target[j] * with_target[j];
  }
  int best = -1;
  double best_gain = 0;
  for (int j = 0; j < n; j++) {
    const double gain = squares[j] / total_variance(search, j);
    if (!search->is_chosen[j] && (best < 0 || gain > best_gain)) {
      best = j;
      best_gain = gain;
    }
  }
  *best_cpg = best;
}

static void choose(panel_search *search, int *best_cpg);
SIMD_DISPATCH(choose, find_best, (panel_search * search, int *best_cpg), (search, best_cpg))

void panel_grow(panel_growth *growth, int step) {
  if (growth->n_unchanged == growth->n_places) return;
  int *place = growth->cpgs + step % growth->n_places;
  const int holder = step < growth->n_places ? -1 : *place;
  if (holder >= 0) remove_cpg(growth->search, holder);
  choose(growth->search, place);
  panel_search_add(growth->search, *place);
  growth->n_unchanged = *place == holder ? growth->n_unchanged + 1 : 0;
}

// Only the gain along the lost direction counts. By total gain, the best next CpG would replace
// every CpG of a large panel, whatever types it separates.
void panel_search_substitutes(panel_search *search, int cpg, shortlist *best) {
  const int n = search->candidates.n_candidates;
  remove_cpg(search, cpg);
  double *restored = memset(search->with_cpg, 0, n * sizeof(double));
  for (ptrdiff_t k = 0; k < search->candidates.n_targets; k++) {
    const double *with_target = search->with_targets + k * n;
    add_multiple(restored, with_target[cpg], with_target, n);
  }
  const double lost = restored[cpg] * restored[cpg] / total_variance(search, cpg);
  for (int j = 0; j < n; j++) {
    const double gain = restored[j] * restored[j] / total_variance(search, j);
    if (!search->is_chosen[j] && j != cpg) shortlist_offer(best, lost > 0 ? -gain / lost : 0, j);
  }
  panel_search_add(search, cpg);
}
