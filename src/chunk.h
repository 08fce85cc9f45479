// A run of CpGs in all samples, laid out for the two products of a matrix factorisation.
#pragma once

#include "moments.h"

#include <stdint.h>

// A chunk of a hundred samples fits the second-level cache, so both products share one read.
enum { CHUNK_TILES = 8, CHUNK_WIDTH = CHUNK_TILES * TILE_WIDTH };
typedef double chunk_row[CHUNK_WIDTH];

// The products take this many rows at a time, so their operands are padded with rows of zeros.
enum { ROW_STEP = 4 };
static inline int padded_rows(int n_rows) { return count_spans(n_rows, ROW_STEP) * ROW_STEP; }

typedef struct {
  int n_samples;
  chunk_row *values; // a row per sample; 0 where missing and beyond the last CpG
  double *squares;   // the sum of squares of each row
  uint32_t *missing; // [tile * n_samples + sample]: a bit for each lane whose value is not finite
  bool has_missing[CHUNK_TILES];
} chunk;

chunk chunk_new(int n_samples);

// Loads at most CHUNK_WIDTH CpGs.
void chunk_load(chunk *cpg_chunk, const view *data, span cpgs);

// Adds each sample's sum of squares to `totals`.
void chunk_add_squares(const chunk *cpg_chunk, double *totals);

static inline uint32_t chunk_missing(const chunk *cpg_chunk, int tile_number, int sample) {
  return cpg_chunk->missing[(ptrdiff_t)tile_number * cpg_chunk->n_samples + sample];
}

// out[c] = the sum over samples i of weights[i * k + c] times row i, for one tile or all.
void chunk_combine(const chunk *cpg_chunk, int tile_number, const double *weights, int k,
                   lanes *out);
void chunk_combine_all(const chunk *cpg_chunk, const double *weights, int k, chunk_row *out);

// out[i * k + c] = the inner product of rows[i] with others[c].
void chunk_inner_products(const double *rows, int n_rows, const double *others, int k, double *out);

// out[i * k + c] = the inner product of sample i with rows[c]. The last row is multiplied with the
// squares of the values instead, which gives weighted sums of squares.
void chunk_weigh(const chunk *cpg_chunk, const double *rows, int k, double *out);

// For each sample i: the sum of squares that is left after subtracting weights[i * k + c] times
// each of the k `rows`, and the number of values that are missing from it.
void chunk_residuals(const chunk *cpg_chunk, const double *rows, const double *weights, int k,
                     double *squares, int *missing);
