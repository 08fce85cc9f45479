// Rules out CpGs that cannot reach a target's shortlists, by scoring them in single precision.
// Rounding is bounded and always counts in the CpG's favour, so the sieve never changes a result.
#pragma once

#include "signature.h"

#include "rough_tile.h"
#include "shortlist.h"

// What a search has seen of one target's fold.
typedef struct {
  shortlist *lowest;
  int n_allowed; // CpGs with enough values and a direction that the rule allows
} fold_search;

typedef struct sieve sieve;

sieve *sieve_new(const target *goal);

// Sets of the tile's CpGs, with a bit for each lane.
typedef struct {
  uint32_t passed; // these need an exact score
  uint32_t sparse; // these have too few values
  int n_passed;
} sieve_result;

// Sifts the tile against the bounds of the target's `folds`. CpGs that are allowed in a fold but
// do not pass are added to its `n_allowed`.
void sieve_tile(sieve *mesh, rough_tile *rough, fold_search *folds, sieve_result *out);
