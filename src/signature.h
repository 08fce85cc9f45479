// The signature score a = sigma / delta^p of a tile of CpGs, for one target and each of its folds.
#pragma once

#include "moments.h"

typedef struct {
  int power; // even
  bool allow_hyper, allow_hypo;
} score_rule;

typedef struct {
  int n_folds;
  const int *fold;     // by sample: the fold that holds it out, from 1 on, or 0 for none
  const int *positive; // by sample
  score_rule rule;
  cell_plan plan;    // cell 2 * fold + positive
  int class_size[2]; // negatives and positives
  int needed[2];     // how many values a CpG must have among them
} target;

static inline int target_cells(int n_folds) { return 2 * (n_folds + 1); }

int most_folds(const target *targets, int n_targets);

target target_new(int n_samples, const int *positive, const int *fold, int n_folds,
                  score_rule rule);

typedef struct {
  lanes delta, sigma;
  lanes a;       // infinite unless the CpG is allowed and its classes differ
  lanes allowed; // 1 if it has enough values and a direction that the rule allows, else 0
} lane_scores;

// Fills the target's cells, the first two with each class's totals over all folds.
void target_moments(tile *cpg_tile, const target *goal, moments *cells);

// Scores the samples outside `fold`, or all samples for fold 0.
void score_fold(const target *goal, const moments *cells, int fold, lane_scores *out);
