// Which CpG would say most about the proportions, given those already in the panel?
//
// Candidate j reads terms[j, ] z plus noise of its own. The unknowns z are independent and standard
// normal: first the proportions that are the targets, then the others and the factors of the noise.
// Adding or removing a CpG changes their covariance by rank one.
#pragma once

#include "shortlist.h"

typedef struct {
  int n_candidates, n_terms, n_targets;
  const double *terms; // column-major, candidates by terms
  const double *noise; // each candidate's own variance
} panel_candidates;

// Starts as an empty panel.
typedef struct panel_search panel_search;
panel_search *panel_search_new(const panel_candidates *candidates);

void panel_search_add(panel_search *search, int cpg);

// A panel's free places, which panel_grow() fills.
typedef struct {
  panel_search *search;
  int *cpgs, n_places;
  int n_unchanged; // places in a row whose holder has won them back
} panel_growth;

// Call it for the steps 0, 1, 2 and so on. The first fill each place with the CpG that most lowers
// the summed variance of the targets. Later ones offer the places in turn to all candidates, until
// none changes hands.
void panel_grow(panel_growth *growth, int step);

// Offers each candidate outside the panel, by the negated fraction that it would restore of what
// the panel loses without `cpg`.
void panel_search_substitutes(panel_search *search, int cpg, shortlist *best);
