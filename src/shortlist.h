// The lowest scores of a stream of CpGs. Equal scores go to the earlier CpG, so the order of the
// stream does not matter and lists can be merged.
#pragma once

#include <stddef.h>

typedef struct {
  double score;
  int cpg;
} scored_cpg;

typedef struct {
  scored_cpg *entries;
  int size, keep, capacity;
  double bound; // only lower scores can still enter
} shortlist;

// `n_lists` empty lists without a bound, each for the best `keep` of at most `n_cpgs`.
shortlist *shortlists_new(int n_lists, int keep, int n_cpgs);

// Cuts the list down to its `keep` best entries, in no order, and tightens the bound.
void shortlist_trim(shortlist *list);

// A score that is NaN is ignored. A CpG is offered at most once.
static inline void shortlist_offer(shortlist *list, double score, int cpg) {
  if (!(score < list->bound)) return;
  list->entries[list->size++] = (scored_cpg){score, cpg};
  if (list->size == list->capacity) shortlist_trim(list);
}

// The same without a branch on the score, which is faster if it often enters.
static inline void shortlist_offer_likely(shortlist *list, double score, int cpg) {
  list->entries[list->size] = (scored_cpg){score, cpg};
  list->size += score < list->bound;
  if (list->size == list->capacity) shortlist_trim(list);
}

// Offers all of `other` to `list`, and trims it.
void shortlist_merge(shortlist *list, const shortlist *other);

typedef struct {
  const int *cpgs;
  int count;
} cpg_list;

// A new list of the CpGs that are in at least `often` of the lists, in ascending order.
cpg_list common_cpgs_new(const cpg_list *lists, int n_lists, int often);
