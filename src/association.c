#include "association.h"

#include <math.h>

association_test association_at(const association *found, int lane) {
  const int df = (int)found->df[lane], residual_df = (int)found->count[lane] - df - 1;
  const bool is_testable = found->total[lane] > 0 && df > 0 && residual_df > 0;
  const double r_squared = is_testable ? fmin(found->explained[lane] / found->total[lane], 1) : NAN;
  return (association_test){r_squared, df, residual_df};
}

SIMD_INLINE void explain_by_levels(const moments *cells, int n_cells, const moments *all,
                                   association *out) {
  FOR_LANES (l) {
    out->explained[l] = 0;
    out->df[l] = -1;
  }
  for (int c = 0; c < n_cells; c++)
    FOR_LANES (l) {
      const double count = cells[c].count[l];
      const double shift = cells[c].sum[l] / count - all->sum[l] / all->count[l];
      out->explained[l] += count > 0 ? count * shift * shift : 0;
      out->df[l] += count > 0 ? 1 : 0;
    }
}

SIMD_INLINE void explain_by_line(const tile *cpg_tile, const covariate *x, const moments *all,
                                 association *out) {
  lanes sum = {0}, squares = {0}, products = {0};
  const bool is_complete = !cpg_tile->has_missing;
  for (int member = 0; member < x->plan.size[0]; member++) {
    const int i = x->plan.samples[member];
    const double number = x->numbers[i];
    FOR_LANES (l) {
      const double present = (is_complete | (cpg_tile->present[i][l] != 0)) ? number : 0;
      sum[l] += present;
      squares[l] += present * present;
      products[l] += number * cpg_tile->values[i][l];
    }
  }
  FOR_LANES (l) {
    const double n = all->count[l], spread = scaled_deviance(n, sum[l], squares[l], squares[l]);
    const double covariation = n * products[l] - sum[l] * all->sum[l];
    out->explained[l] = spread > 0 ? covariation * covariation / (n * spread) : 0;
    out->df[l] = spread > 0 ? 1 : 0;
  }
}

SIMD_INLINE void associate(tile *cpg_tile, const covariate *x, moments *cells, association *out) {
  tile_moments(cpg_tile, &x->plan, cells);
  moments all = cells[0];
  for (int c = 1; c < x->plan.n_cells; c++) add_moments(&all, &all, 1, &cells[c]);
  if (x->numbers)
    explain_by_line(cpg_tile, x, &all, out);
  else
    explain_by_levels(cells, x->plan.n_cells, &all, out);
  FOR_LANES (l) {
    const double n = all.count[l];
    out->count[l] = n;
    out->total[l] = scaled_deviance(n, all.sum[l], all.squares[l], all.squares[l]) / n;
  }
}

SIMD_DISPATCH(tile_association, associate,
              (tile * cpg_tile, const covariate *x, moments *cells, association *out),
              (cpg_tile, x, cells, out))
