// Recall only moves at the scores of positives, so only those are sorted. Every sample is then
// counted into a bin at or between them, by fold, and one walk down the bins draws all curves.
#include "curve.h"

#include "scratch.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { NEGATIVES_ABOVE, NEGATIVES_AT, POSITIVES_AT, ROWS_PER_THRESHOLD };
enum { FOLD_STEP = 8, THRESHOLD_STEP = 4 };

curves *curves_new(int n_samples, const int *positive, const int *fold, int n_folds) {
  const int width = (n_folds / FOLD_STEP + 1) * FOLD_STEP;
  int n_positives = 0;
  for (int i = 0; i < n_samples; i++) n_positives += positive[i];
  curves *areas = scratch(1, sizeof *areas);
  *areas = (curves){
      .n_samples = n_samples,
      .n_folds = n_folds,
      .fold = fold,
      .positive = positive,
      .outside_pr = scratch_doubles(width),
      .inside_pr = scratch_doubles(width),
      .inside_roc = scratch_doubles(width),
      .width = width,
      .n_negatives = n_samples - n_positives,
      .order = scratch(n_samples, sizeof(int)),
      .columns = scratch(n_samples, sizeof(int)),
      .scores = scratch_doubles(n_samples),
      .contenders = scratch_doubles(n_samples),
      .ranks = scratch_doubles(n_samples),
      .thresholds = scratch_doubles(n_positives + THRESHOLD_STEP),
      .class_sizes = scratch(width, sizeof(double[2])),
      .passed = scratch(width, sizeof(double[2])),
      .bins = scratch((size_t)n_positives * width, sizeof(double[ROWS_PER_THRESHOLD])),
  };
  int next[2] = {0, areas->n_negatives};
  for (int i = 0; i < n_samples; i++) areas->order[next[positive[i]]++] = i;
  return areas;
}

SIMD_INLINE void clear_sums(curves *areas) {
  const int width = areas->width;
  SIMD_LOOP
  for (int f = 0; f < width; f++) {
    areas->outside_pr[f] = areas->inside_pr[f] = areas->inside_roc[f] = 0;
    areas->class_sizes[f] = areas->class_sizes[width + f] = 0;
    areas->passed[f] = areas->passed[width + f] = 0;
  }
}

// Copies the scores, negatives first and NaN where left out, and counts each fold's classes.
// Returns the number of thresholds, or 0 if the classes do not overlap.
SIMD_INLINE int read_scores(curves *areas, const double *values, ptrdiff_t stride, double sign) {
  double highest_negative = -INFINITY, lowest_positive = INFINITY;
  int n_thresholds = 0;
  for (int i = 0; i < areas->n_samples; i++) {
    const int sample = areas->order[i];
    const double score = sign * values[sample * stride];
    areas->scores[i] = isfinite(score) ? score : NAN;
    if (!isfinite(score)) continue;
    if (i < areas->n_negatives) {
      areas->class_sizes[areas->fold[sample]]++;
      highest_negative = score > highest_negative ? score : highest_negative;
    } else {
      areas->class_sizes[areas->width + areas->fold[sample]]++;
      lowest_positive = score < lowest_positive ? score : lowest_positive;
      areas->thresholds[n_thresholds++] = score;
    }
  }
  return lowest_positive > highest_negative ? 0 : n_thresholds;
}

// Up to this many thresholds, comparing each with every score beats sorting them.
enum { FEW_THRESHOLDS = 128 };

// These two count the thresholds above each of the `n` contenders.
SIMD_INLINE void rank_by_counting(curves *areas, int n_thresholds, int n) {
  double *thresholds = areas->thresholds, *rank = areas->ranks;
  const double *scores = areas->contenders;
  for (int t = 0; t < THRESHOLD_STEP; t++) thresholds[n_thresholds + t] = -INFINITY;
  for (int t = 0; t < n_thresholds; t += THRESHOLD_STEP) {
    const double a = thresholds[t], b = thresholds[t + 1], c = thresholds[t + 2];
    const double d = thresholds[t + 3];
    SIMD_LOOP
    for (int i = 0; i < n; i++)
      rank[i] += ((a > scores[i] ? 1. : 0) + (b > scores[i] ? 1. : 0)) +
                 ((c > scores[i] ? 1. : 0) + (d > scores[i] ? 1. : 0));
  }
  // The positives come last, and their ranks sort them. No rank points past the first of a tie.
  for (int i = n - n_thresholds; i < n; i++) thresholds[(int)rank[i]] = scores[i];
}

static int descending(const void *a, const void *b) {
  const double first = *(const double *)a, second = *(const double *)b;
  return (first < second) - (first > second);
}

static void rank_by_searching(curves *areas, int n_thresholds, int n) {
  qsort(areas->thresholds, n_thresholds, sizeof(double), descending);
  // All the binary searches advance together, since one at a time would wait on its own loads.
  for (int left = n_thresholds; left > 1; left -= left / 2) {
    const int half = left / 2;
    const double *middle = areas->thresholds + half - 1;
    for (int i = 0; i < n; i++)
      areas->ranks[i] += -(middle[(int)areas->ranks[i]] > areas->contenders[i]) & half;
  }
}

SIMD_INLINE void fill_bins(curves *areas, int n_thresholds) {
  const int width = areas->width;
  double lowest = INFINITY;
  for (int t = 0; t < n_thresholds; t++)
    lowest = areas->thresholds[t] < lowest ? areas->thresholds[t] : lowest;
  // Scores below every positive's do not shape a curve.
  int n = 0;
  for (int i = 0; i < areas->n_samples; i++) {
    areas->contenders[n] = areas->scores[i];
    areas->columns[n] = areas->fold[areas->order[i]] + (i < areas->n_negatives ? 0 : width);
    n += areas->scores[i] >= lowest;
  }
  memset(areas->ranks, 0, n * sizeof *areas->ranks);
  if (n_thresholds <= FEW_THRESHOLDS)
    rank_by_counting(areas, n_thresholds, n);
  else
    rank_by_searching(areas, n_thresholds, n);
  memset(areas->bins, 0, sizeof(double) * ROWS_PER_THRESHOLD * n_thresholds * width);
  for (int i = 0; i < n; i++) {
    const ptrdiff_t reached = (ptrdiff_t)areas->ranks[i];
    const bool is_tied = areas->contenders[i] <= areas->thresholds[reached];
    areas->bins[(ROWS_PER_THRESHOLD * reached + is_tied) * width + areas->columns[i]]++;
  }
}

// Exact in any order, since these are whole numbers.
SIMD_INLINE double total(const double *counts, int n_folds) {
  double sum = 0;
  for (int f = 0; f <= n_folds; f++) sum += counts[f];
  return sum;
}

SIMD_INLINE void walk_bins(curves *areas, int n_thresholds) {
  const ptrdiff_t width = areas->width;
  double *false_calls = areas->passed, *true_calls = areas->passed + width;
  double *outside_pr = areas->outside_pr, *inside_pr = areas->inside_pr, *roc = areas->inside_roc;
  const double *negatives = areas->class_sizes;
  double all_false = 0, all_true = 0;
  for (ptrdiff_t t = 0; t < n_thresholds; t++) {
    const double *bin = areas->bins + ROWS_PER_THRESHOLD * t * width;
    const double *above = bin + NEGATIVES_ABOVE * width, *misses = bin + NEGATIVES_AT * width;
    const double *hits = bin + POSITIVES_AT * width;
    const double all_misses = total(misses, areas->n_folds), all_hits = total(hits, areas->n_folds);
    all_false += total(above, areas->n_folds);
    SIMD_LOOP
    for (ptrdiff_t f = 0; f < width; f++) {
      const double wrong = false_calls[f] + above[f];
      inside_pr[f] += pr_step(true_calls[f], wrong, hits[f], misses[f]);
      outside_pr[f] += pr_step(all_true - true_calls[f], all_false - wrong, all_hits - hits[f],
                               all_misses - misses[f]);
      roc[f] += roc_step(negatives[f], wrong, hits[f], misses[f]);
      false_calls[f] = wrong + misses[f];
      true_calls[f] += hits[f];
    }
    all_false += all_misses;
    all_true += all_hits;
  }
}

SIMD_INLINE void measure(curves *areas, const double *values, ptrdiff_t stride, double sign) {
  clear_sums(areas);
  const int n_thresholds = read_scores(areas, values, stride, sign);
  if (n_thresholds > 0) {
    fill_bins(areas, n_thresholds);
    walk_bins(areas, n_thresholds);
  }
  const double *negatives = areas->class_sizes, *positives = negatives + areas->width;
  const double all_positives = total(positives, areas->n_folds);
  for (int f = 1; f <= areas->n_folds; f++) {
    const double most[] = {2 * (all_positives - positives[f]), 2 * positives[f],
                           2 * positives[f] * negatives[f]};
    double *area[] = {&areas->outside_pr[f], &areas->inside_pr[f], &areas->inside_roc[f]};
    for (int i = 0; i < 3; i++) *area[i] = (n_thresholds > 0 ? *area[i] : most[i]) / most[i];
  }
}

SIMD_DISPATCH(curves_measure, measure,
              (curves * areas, const double *values, ptrdiff_t stride, double sign),
              (areas, values, stride, sign))

call_quality curves_judge_calls(const curves *areas, double cut) {
  double size[2] = {0, 0}, calls[2] = {0, 0};
  for (int i = 0; i < areas->n_samples; i++) {
    size[i >= areas->n_negatives] += !isnan(areas->scores[i]);
    calls[i >= areas->n_negatives] += areas->scores[i] > cut;
  }
  return judge_calls(size[1], size[0], calls[1], calls[0]);
}
