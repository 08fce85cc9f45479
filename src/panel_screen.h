// Scores a tile of CpGs for each contrast between cell types, and keeps the best of each. One pass
// does so for all the samples, and again without each fold.
#pragma once

#include "moments.h"

#include "shortlist.h"

// In the order of SCREENS in R/panel-screen.R. With K types, the contrasts are:
typedef enum {
  SCREEN_PAIRS, // K + 1 for each type: below each other type, below all others, above all others
  SCREEN_TTEST, // 2 for each type: below the other samples, above them
  SCREEN_GAP,   // 1 for each type: its highest value below the lowest of the other samples
  SCREEN_SPREAD // 1 in all: the lowest type below the highest
} screen_kind;

// Training set 0 has all the samples, and set f lacks fold f.
typedef struct {
  screen_kind kind;
  int n_types, n_sets;
  cell_plan cells;      // type + n_types * fold, where fold 0 is never held out
  double min_present;   // the fraction of each type's values that a CpG must have
  double level, offset; // beside their own variance, donors at m have level * (m(1 - m) + offset)
  double floor;         // and the assay has this
  double significant_t; // SCREEN_TTEST scores (t / this)^2 up to 1, and then 1 + the difference
} screen_rules;

// Those of one training set.
int screen_contrasts(const screen_rules *rules);

// A workspace for one thread.
typedef struct {
  tile *cpg_tile;
  shortlist *best;   // of each set's contrasts, by negated score
  moments *of_cells; // and of each type in all the samples, and in the set at hand:
  moments *of_types, *of_set;
  lanes *cell_low, *cell_high; // for SCREEN_GAP
  lanes *low, *high; // of each type in the set: its extremes for SCREEN_GAP, and else its mean
} screen;

// Each list keeps `depth` CpGs.
screen screen_new(const screen_rules *rules, const view *data, int depth);

// CpGs that are constant, or that lack too many values, are not offered.
void screen_tile(const screen_rules *rules, screen *work, const view *data, span cpgs);
