#include "chunk.h"

#include "scratch.h"

#include <math.h>
#include <string.h>

// Sums along a row are kept in this many parts on every vector path, which fixes their rounding.
enum { PARTS = 8 };

chunk chunk_new(int n_samples) {
  return (chunk){.n_samples = n_samples,
                 .values = scratch(padded_rows(n_samples), sizeof(chunk_row)),
                 .squares = scratch_doubles(n_samples),
                 .missing = scratch(n_samples, sizeof(uint32_t[CHUNK_TILES]))};
}

SIMD_INLINE double add_parts(const double *p) {
  return ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]));
}

SIMD_INLINE double sum_of_squares(const double *row) {
  double parts[PARTS] = {0};
  for (int j = 0; j < CHUNK_WIDTH; j += PARTS) {
    SIMD_LOOP
    for (int p = 0; p < PARTS; p++) parts[p] += row[j + p] * row[j + p];
  }
  return add_parts(parts);
}

static void mark_missing(chunk *cpg_chunk, int sample) {
  double *row = cpg_chunk->values[sample];
  for (int j = 0; j < CHUNK_WIDTH; j++) {
    if (isfinite(row[j])) continue;
    const ptrdiff_t tile_number = j / TILE_WIDTH;
    cpg_chunk->missing[tile_number * cpg_chunk->n_samples + sample] |= 1U << j % TILE_WIDTH;
    cpg_chunk->has_missing[tile_number] = true;
    row[j] = 0;
  }
}

SIMD_INLINE void load(chunk *cpg_chunk, const view *data, span cpgs) {
  const int n_samples = cpg_chunk->n_samples;
  view_load(data, cpgs, (span){0, n_samples}, cpg_chunk->values[0], CHUNK_WIDTH);
  memset(cpg_chunk->missing, 0, sizeof(uint32_t) * CHUNK_TILES * n_samples);
  memset(cpg_chunk->has_missing, 0, sizeof cpg_chunk->has_missing);
  for (int i = 0; i < n_samples; i++) {
    double *row = cpg_chunk->values[i];
    for (int j = cpgs.count; j < CHUNK_WIDTH; j++) row[j] = 0;
    cpg_chunk->squares[i] = sum_of_squares(row);
    if (isfinite(cpg_chunk->squares[i])) continue;
    mark_missing(cpg_chunk, i);
    cpg_chunk->squares[i] = sum_of_squares(row);
  }
}

SIMD_DISPATCH(chunk_load, load, (chunk * cpg_chunk, const view *data, span cpgs),
              (cpg_chunk, data, cpgs))

void chunk_add_squares(const chunk *cpg_chunk, double *totals) {
  for (int i = 0; i < cpg_chunk->n_samples; i++) totals[i] += cpg_chunk->squares[i];
}

SIMD_INLINE void combine(const chunk *cpg_chunk, span cpgs, const double *weights, int k,
                         double *out) {
  memset(out, 0, sizeof *out * k * cpgs.count);
  for (ptrdiff_t i = 0; i < cpg_chunk->n_samples; i += ROW_STEP) {
    const double *x0 = cpg_chunk->values[i] + cpgs.first, *x1 = x0 + CHUNK_WIDTH;
    const double *x2 = x1 + CHUNK_WIDTH, *x3 = x2 + CHUNK_WIDTH;
    for (ptrdiff_t c = 0; c < k; c++) {
      const double w0 = weights[i * k + c], w1 = weights[(i + 1) * k + c];
      const double w2 = weights[(i + 2) * k + c], w3 = weights[(i + 3) * k + c];
      double *sums = out + c * cpgs.count;
      SIMD_LOOP
      for (int j = 0; j < cpgs.count; j++)
        sums[j] += (w0 * x0[j] + w1 * x1[j]) + (w2 * x2[j] + w3 * x3[j]);
    }
  }
}

SIMD_INLINE void combine_tile(const chunk *cpg_chunk, int tile_number, const double *weights, int k,
                              lanes *out) {
  combine(cpg_chunk, (span){tile_number * TILE_WIDTH, TILE_WIDTH}, weights, k, (double *)out);
}

SIMD_DISPATCH(chunk_combine, combine_tile,
              (const chunk *cpg_chunk, int tile_number, const double *weights, int k, lanes *out),
              (cpg_chunk, tile_number, weights, k, out))

SIMD_INLINE void combine_all(const chunk *cpg_chunk, const double *weights, int k, chunk_row *out) {
  combine(cpg_chunk, (span){0, CHUNK_WIDTH}, weights, k, (double *)out);
}

SIMD_DISPATCH(chunk_combine_all, combine_all,
              (const chunk *cpg_chunk, const double *weights, int k, chunk_row *out),
              (cpg_chunk, weights, k, out))

SIMD_INLINE void four_inner_products(const double *x, const double *y, double *out,
                                     ptrdiff_t stride) {
  double parts[ROW_STEP][PARTS];
  SIMD_LOOP
  for (int p = 0; p < PARTS; p++) {
    double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    // Unrolled, the sums stay in registers while the loop over the parts is vectorised.
#pragma GCC unroll 32
    for (int step = 0; step < CHUNK_WIDTH / PARTS; step++) {
      const int j = step * PARTS + p;
      s0 += y[j] * x[j];
      s1 += y[j] * x[j + CHUNK_WIDTH];
      s2 += y[j] * x[j + 2 * CHUNK_WIDTH];
      s3 += y[j] * x[j + 3 * CHUNK_WIDTH];
    }
    parts[0][p] = s0;
    parts[1][p] = s1;
    parts[2][p] = s2;
    parts[3][p] = s3;
  }
  for (int r = 0; r < ROW_STEP; r++) out[r * stride] = add_parts(parts[r]);
}

SIMD_INLINE void inner_products(const double *rows, int n_rows, const double *others, int k,
                                double *out) {
  for (ptrdiff_t i = 0; i < n_rows; i += ROW_STEP)
    for (ptrdiff_t c = 0; c < k; c++)
      four_inner_products(rows + i * CHUNK_WIDTH, others + c * CHUNK_WIDTH, out + i * k + c, k);
}

SIMD_DISPATCH(chunk_inner_products, inner_products,
              (const double *rows, int n_rows, const double *others, int k, double *out),
              (rows, n_rows, others, k, out))

SIMD_INLINE void weigh(const chunk *cpg_chunk, const double *rows, int k, double *out) {
  for (ptrdiff_t i = 0; i < cpg_chunk->n_samples; i += ROW_STEP) {
    const double *values = (const double *)(cpg_chunk->values + i);
    double squares[ROW_STEP * CHUNK_WIDTH];
    SIMD_LOOP
    for (int j = 0; j < ROW_STEP * CHUNK_WIDTH; j++) squares[j] = values[j] * values[j];
    for (ptrdiff_t c = 0; c < k; c++)
      four_inner_products(c < k - 1 ? values : squares, rows + c * CHUNK_WIDTH, out + i * k + c, k);
  }
}

SIMD_DISPATCH(chunk_weigh, weigh, (const chunk *cpg_chunk, const double *rows, int k, double *out),
              (cpg_chunk, rows, k, out))

SIMD_INLINE void residuals(const chunk *cpg_chunk, const double *rows, const double *weights, int k,
                           double *squares, int *missing) {
  for (int i = 0; i < cpg_chunk->n_samples; i++) {
    chunk_row left;
    memcpy(left, cpg_chunk->values[i], sizeof left);
    for (ptrdiff_t c = 0; c < k; c++) {
      const double weight = weights[(ptrdiff_t)i * k + c];
      SIMD_LOOP
      for (int j = 0; j < CHUNK_WIDTH; j++) left[j] -= weight * rows[c * CHUNK_WIDTH + j];
    }
    missing[i] = 0;
    for (int t = 0; t < CHUNK_TILES; t++)
      for (uint32_t bits = chunk_missing(cpg_chunk, t, i); bits; bits &= bits - 1) {
        left[t * TILE_WIDTH + __builtin_ctz(bits)] = 0;
        missing[i]++;
      }
    squares[i] = sum_of_squares(left);
  }
}

SIMD_DISPATCH(chunk_residuals, residuals,
              (const chunk *cpg_chunk, const double *rows, const double *weights, int k,
               double *squares, int *missing),
              (cpg_chunk, rows, weights, k, squares, missing))
