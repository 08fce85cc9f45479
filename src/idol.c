#include "simd.h"

#include "idol.h"

#include <string.h>

// Adds sign * x y' to the n_x by n_y matrix.
static void add_product(double *matrix, double sign, const double *x, int n_x, const double *y,
                        int n_y) {
  for (ptrdiff_t j = 0; j < n_y; j++) add_multiple(matrix + j * n_x, sign * y[j], x, n_x);
}

static void add_estimates(const idol_library *library, ptrdiff_t mixture, const double *proportions,
                          double *sums) {
  const double *truth = library->truth + mixture * library->n_types;
  for (int k = 0; k < library->n_types; k++, sums += IDOL_SUMS) {
    sums[0] += proportions[k];
    sums[1] += proportions[k] * proportions[k];
    sums[2] += proportions[k] * truth[k];
  }
}

void idol_fit_whole(const idol_library *library, const idol_workspace *work, double *sums) {
  const int n_types = library->n_types, n_mixtures = library->n_mixtures;
  for (ptrdiff_t cpg = 0; cpg < library->n_cpgs; cpg++) {
    const double *means = library->reference + cpg * n_types;
    add_product(library->gram, 1, means, n_types, means, n_types);
    add_product(library->cross, 1, means, n_types, library->values + cpg * n_mixtures, n_mixtures);
  }
  active_set_use(work->solver, library->gram, n_types, NON_NEGATIVE);
  for (ptrdiff_t m = 0; m < n_mixtures; m++) {
    double *proportions = library->proportions + m * n_types;
    active_set_solve(work->solver, library->cross + m * n_types, proportions);
    add_estimates(library, m, proportions, sums);
  }
}

void idol_fit_without(const idol_library *library, const idol_workspace *work, int cpg,
                      double *sums) {
  const int n_types = library->n_types;
  const size_t row_bytes = n_types * sizeof(double);
  const double *means = library->reference + (ptrdiff_t)cpg * n_types;
  const double *values = library->values + (ptrdiff_t)cpg * library->n_mixtures;
  memcpy(work->gram, library->gram, n_types * row_bytes);
  add_product(work->gram, -1, means, n_types, means, n_types);
  active_set_use(work->solver, work->gram, n_types, NON_NEGATIVE);
  for (ptrdiff_t m = 0; m < library->n_mixtures; m++) {
    memcpy(work->cross, library->cross + m * n_types, row_bytes);
    add_product(work->cross, -1, means, n_types, values + m, 1);
    memcpy(work->proportions, library->proportions + m * n_types, row_bytes);
    active_set_refine(work->solver, work->cross, work->proportions);
    add_estimates(library, m, work->proportions, sums);
  }
}
