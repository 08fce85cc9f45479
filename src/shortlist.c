#include "shortlist.h"

#include "scratch.h"

#include <math.h>
#include <stdbool.h>

// Trimming only when the list has grown by a part of its length makes an offer take constant time.
// Short lists double, and long ones save memory.
static int capacity_for(int keep, int n_cpgs) {
  enum { SHORT = 512 };
  const int room = keep < SHORT ? keep : SHORT + (keep - SHORT) / 4;
  return keep < n_cpgs - room ? keep + room : n_cpgs + 1;
}

shortlist *shortlists_new(int n_lists, int keep, int n_cpgs) {
  const int capacity = capacity_for(keep, n_cpgs);
  shortlist *lists = scratch(n_lists, sizeof *lists);
  scored_cpg *entries = scratch((size_t)n_lists * capacity, sizeof *entries);
  for (int i = 0; i < n_lists; i++, entries += capacity)
    lists[i] = (shortlist){entries, 0, keep, capacity, INFINITY};
  return lists;
}

static inline bool precedes(scored_cpg a, scored_cpg b) {
  return (a.score < b.score) | ((a.score == b.score) & (a.cpg < b.cpg));
}

static inline void swap(scored_cpg *a, scored_cpg *b) {
  const scored_cpg first = *a;
  *a = *b;
  *b = first;
}

// Puts a middling entry in its sorted place, with all better ones before it, and returns that
// place. The loop has no branch, since half of them would be mispredicted.
static int partition(scored_cpg *entries, int n) {
  scored_cpg *low = &entries[n / 4], *middle = &entries[n / 2], *last = &entries[n - 1];
  if (precedes(*middle, *low)) swap(middle, low);
  if (precedes(*last, *low)) swap(last, low);
  if (precedes(*middle, *last)) swap(middle, last);
  const scored_cpg pivot = *last;
  int place = 0;
  for (int i = 0; i < n - 1; i++) {
    const bool is_better = precedes(entries[i], pivot);
    swap(&entries[i], &entries[place]);
    place += is_better;
  }
  swap(last, &entries[place]);
  return place;
}

void shortlist_trim(shortlist *list) {
  if (list->size <= list->keep) return;
  const int worst = list->keep - 1;
  for (int first = 0, end = list->size; end - first > 1;) {
    const int place = first + partition(list->entries + first, end - first);
    if (place >= worst) end = place;
    if (place <= worst) first = place + 1;
  }
  list->size = list->keep;
  list->bound = nextafter(list->entries[worst].score, INFINITY);
}

void shortlist_merge(shortlist *list, const shortlist *other) {
  for (int i = 0; i < other->size; i++)
    shortlist_offer(list, other->entries[i].score, other->entries[i].cpg);
  shortlist_trim(list);
}

// A radix sort of numbers that are not negative. The result is in the array that it returns.
static int *sort_cpgs(int *cpgs, int *spare, size_t n) {
  enum { BITS = 10, DIGITS = 1 << BITS };
  int highest = 0;
  for (size_t i = 0; i < n; i++) highest |= cpgs[i];
  for (int shift = 0; highest > 0; shift += BITS, highest >>= BITS) {
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < n; i++) next[(cpgs[i] >> shift & (DIGITS - 1)) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++) next[digit] += next[digit - 1];
    for (size_t i = 0; i < n; i++) spare[next[cpgs[i] >> shift & (DIGITS - 1)]++] = cpgs[i];
    int *sorted = spare;
    spare = cpgs;
    cpgs = sorted;
  }
  return cpgs;
}

cpg_list common_cpgs_new(const cpg_list *lists, int n_lists, int often) {
  size_t n = 0;
  for (int i = 0; i < n_lists; i++) n += lists[i].count;
  int *all = scratch(n, sizeof *all), *next = all;
  for (int i = 0; i < n_lists; i++)
    for (int j = 0; j < lists[i].count; j++) *next++ = lists[i].cpgs[j];
  all = sort_cpgs(all, scratch(n, sizeof *all), n);
  int count = 0;
  for (size_t i = 0, run = 0, previous = 0; i < n; i++) {
    const int cpg = all[i];
    run = (size_t)cpg == previous ? run + 1 : 1;
    previous = cpg;
    all[count] = cpg;
    count += run == (size_t)often;
  }
  return (cpg_list){all, count};
}
