#include "simd.h"

#include "regressors.h"

#include "scratch.h"

#include <string.h>

// Each loop keeps this many independent sums in registers, which hides the latency of an addition.
enum { CHAINS = 4, LANES = MARKER_LANES };
// The markers of a pass stay in cache while all tiles of a Gram matrix are formed from them.
enum { MARKERS_PER_PASS = 128 };

// clang keeps the sums in registers only if they have a vector type, and gcc, on processors with
// shorter vectors than that type, only if they do not. The arithmetic is the same.
#ifdef __clang__
typedef double piece __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));
enum { PIECES = 1 };
#else
typedef double piece;
enum { PIECES = LANES };
#endif
typedef union {
  piece pieces[PIECES];
  double lanes[LANES];
} lane_sums;

// Unrolled any further, the lanes would come apart before gcc made vectors of them.
#define UNROLLED _Pragma("GCC unroll 4")

SIMD_INLINE void add_products(lane_sums *sums, const double *a, const double *b) {
  UNROLLED
  for (int p = 0; p < PIECES; p++) sums->pieces[p] += ((const piece *)a)[p] * ((const piece *)b)[p];
}

SIMD_INLINE void add_scaled(lane_sums *sums, const double *a, double factor) {
  UNROLLED
  for (int p = 0; p < PIECES; p++) sums->pieces[p] += ((const piece *)a)[p] * factor;
}

SIMD_INLINE double add_lanes(const lane_sums *sums) {
  const double *s = sums->lanes;
  return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
}

static ptrdiff_t round_up(ptrdiff_t n, int step) { return (n + step - 1) / step * step; }

regressors regressors_new(const double *reference, int n_markers, int n_types) {
  const ptrdiff_t height = round_up(n_markers, CHAINS * LANES),
                  width = round_up(n_types + 1, LANES);
  double *by_column = scratch_doubles(height * width), *by_marker = scratch_doubles(height * width);
  int *all_markers = scratch(n_markers, sizeof(int));
  for (int i = 0; i < n_markers; i++) all_markers[i] = i;
  for (ptrdiff_t j = 0; j <= n_types; j++)
    for (ptrdiff_t i = 0; i < n_markers; i++)
      by_column[j * height + i] = by_marker[i * width + j] =
          j < n_types ? reference[j * n_markers + i] : 1;
  return (regressors){n_markers, n_types, height, width, by_column, by_marker, all_markers};
}

double *marker_vector(const regressors *design) { return scratch_doubles(design->height); }

SIMD_INLINE void project(const regressors *design, int n, const double *y, double *out) {
  const ptrdiff_t height = design->height;
  for (int j = 0; j < n; j += CHAINS) {
    const double *columns = design->by_column + j * height;
    lane_sums sums[CHAINS] = {0};
    for (ptrdiff_t i = 0; i < height; i += LANES) {
      UNROLLED
      for (int c = 0; c < CHAINS; c++) add_products(&sums[c], columns + c * height + i, y + i);
    }
    for (int c = 0; c < CHAINS; c++) out[j + c] = add_lanes(&sums[c]);
  }
}

SIMD_DISPATCH(regressors_project, project,
              (const regressors *design, int n, const double *y, double *out), (design, n, y, out))

SIMD_INLINE void combine(const regressors *design, int n, const double *x, double *out) {
  const ptrdiff_t height = design->height;
  for (ptrdiff_t i = 0; i < height; i += (ptrdiff_t)CHAINS * LANES) {
    lane_sums sums[CHAINS] = {0};
    for (int j = 0; j < n; j++) {
      const double *part = design->by_column + j * height + i;
      UNROLLED
      for (ptrdiff_t c = 0; c < CHAINS; c++) add_scaled(&sums[c], part + c * LANES, x[j]);
    }
    memcpy(out + i, sums, sizeof sums);
  }
}

SIMD_DISPATCH(regressors_combine, combine,
              (const regressors *design, int n, const double *x, double *out), (design, n, x, out))

// Adds to the tile of CHAINS rows from `row` and LANES columns from `column`.
SIMD_INLINE void add_tile(const regressors *design, int n, const weighted_markers *rows, int row,
                          int column, double *gram) {
  lane_sums sums[CHAINS] = {0};
  for (int i = 0; i < rows->count; i++) {
    const double *a = design->by_marker + rows->marker[i] * design->width;
    lane_sums weighted;
    UNROLLED
    for (int p = 0; p < PIECES; p++)
      weighted.pieces[p] = ((const piece *)(a + column))[p] * rows->weight[i];
    UNROLLED
    for (int c = 0; c < CHAINS; c++) add_scaled(&sums[c], weighted.lanes, a[row + c]);
  }
  for (ptrdiff_t r = row; r < row + CHAINS && r < n; r++) {
    double *out = gram + r * n + column;
    const double *lanes = sums[r - row].lanes;
    if (column + LANES <= n) {
      SIMD_LOOP
      for (int l = 0; l < LANES; l++) out[l] += lanes[l];
    } else {
      for (int l = 0; l < n - column; l++) out[l] += lanes[l];
    }
  }
}

SIMD_INLINE void add_gram(const regressors *design, int n, const weighted_markers *rows,
                          double *gram) {
  for (int first = 0; first < rows->count; first += MARKERS_PER_PASS) {
    const int left = rows->count - first;
    const weighted_markers some = {left < MARKERS_PER_PASS ? left : MARKERS_PER_PASS,
                                   rows->marker + first, rows->weight + first};
    for (int row = 0; row < n; row += CHAINS)
      for (int column = 0; column <= row; column += LANES)
        add_tile(design, n, &some, row, column, gram);
  }
  for (ptrdiff_t r = 1; r < n; r++)
    for (ptrdiff_t k = 0; k < r; k++) gram[k * n + r] = gram[r * n + k];
}

SIMD_DISPATCH(regressors_add_gram, add_gram,
              (const regressors *design, int n, const weighted_markers *rows, double *gram),
              (design, n, rows, gram))

void regressors_gram(const regressors *design, int n, const double *weight, double *gram) {
  const weighted_markers all = {design->n_markers, design->all_markers, weight};
  memset(gram, 0, (size_t)n * n * sizeof(double));
  regressors_add_gram(design, n, &all, gram);
}

SIMD_INLINE void dot(ptrdiff_t height, const double *a, const double *b, double *out) {
  lane_sums sums = {0};
  for (ptrdiff_t i = 0; i < height; i += LANES) add_products(&sums, a + i, b + i);
  *out = add_lanes(&sums);
}

static void inner_product(ptrdiff_t height, const double *a, const double *b, double *out);
SIMD_DISPATCH(inner_product, dot, (ptrdiff_t height, const double *a, const double *b, double *out),
              (height, a, b, out))

double regressors_dot(const regressors *design, const double *a, const double *b) {
  double product = 0;
  inner_product(design->height, a, b, &product);
  return product;
}
