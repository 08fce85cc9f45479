// How well each CpG of a tile tells a target from the rest, inside and outside each fold.
#pragma once

#include "signature.h"

#include "curve.h"

typedef struct {
  lanes *raw; // the tile before centring, which could merge close values into ties
  tile *cpg_tile;
  moments *cells;
  lanes *deltas; // by fold, from the samples outside it
} validation_space;

validation_space validation_space_new(int n_samples, int most_folds);

// Loads at most TILE_WIDTH CpGs, for any number of targets.
void validation_load(const validation_space *space, const view *data, span cpgs);

// Column-major matrices of the view's CpGs by folds.
typedef struct {
  double *diff_means, *sum_variance; // one column, from all samples
  double *a, *train_aupr;            // from the samples outside the fold
  double *pr_auc;                    // inside it, in the direction of its delta
} fold_statistics;

void validate_tile(const validation_space *space, span cpgs, int n_cpgs, const target *goal,
                   curves *areas, const fold_statistics *out);

// Scores in a column-major matrix, such as CpGs by folds, and a cutoff for each column.
typedef struct {
  const double *scores, *cutoffs;
  int n_rows, n_columns;
} score_table;

// For each row, the number of its scores below their cutoffs, and the mean of the `values` in those
// cells that are not NaN, or `none`.
void count_below(score_table table, int *counts);
void mean_below(score_table table, const double *values, double none, double *means);
