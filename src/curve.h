// Areas under the precision-recall and ROC curves of one score, inside and outside every fold.
// Tied scores form one threshold, the PR curve starts at recall 0 and precision 1, and areas are
// by trapezoids. Scores that are not finite are left out.
#pragma once

#include "simd.h"

#include <math.h>
#include <stddef.h>

typedef struct {
  int n_samples, n_folds;
  const int *fold;     // by sample: from 1 on, or 0 for none
  const int *positive; // by sample
  // The results, by fold. An area is NaN if its samples lack a class that it needs.
  double *outside_pr, *inside_pr, *inside_roc;
  // Working memory. Rows of counts have a column for each fold from 0 on, padded to `width`.
  int width, n_negatives, *order, *columns;
  double *scores, *contenders, *ranks, *thresholds, *class_sizes, *passed, *bins;
} curves;

curves *curves_new(int n_samples, const int *positive, const int *fold, int n_folds);

// The score of sample i is sign * values[i * stride], and high scores speak for the positives.
void curves_measure(curves *areas, const double *values, ptrdiff_t stride, double sign);

enum { PR_AUC, ROC_AUC, ACCURACY, F_MEASURE, N_METRICS };

typedef struct {
  double accuracy, f1;
} call_quality;

// How well "the last measured score is above `cut`" finds the positives among all samples.
call_quality curves_judge_calls(const curves *areas, double cut);

// From the sizes of the classes and the positive calls in each. F1 is NaN if there is no positive,
// or no call of one.
SIMD_INLINE call_quality judge_calls(double positives, double negatives, double right,
                                     double wrong) {
  const double f1 = 2 * right / (positives + right + wrong);
  return (call_quality){(right + negatives - wrong) / (positives + negatives),
                        positives * (right + wrong) > 0 ? f1 : NAN};
}

// What a threshold adds to the areas, when `hits` positives and `misses` negatives tie at it. The
// PR area is scaled by twice the number of positives, and the ROC area by twice that of the pairs.
SIMD_INLINE double pr_step(double true_before, double false_before, double hits, double misses) {
  const double before = true_before + false_before, after = before + hits + misses;
  const double left = before > 0 ? true_before / before : 1;
  return hits > 0 ? hits * (left + (true_before + hits) / after) : 0;
}

SIMD_INLINE double roc_step(double negatives, double false_before, double hits, double misses) {
  return hits * (2 * (negatives - false_before) - misses);
}
