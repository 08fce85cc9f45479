#include "simd.h"

#include "noise.h"

#include <math.h>

noise_sample noise_sample_new(const noise_model *model) {
  const regressors *design = &model->design;
  const noise_sample sample = {.y = marker_vector(design),
                               .present = marker_vector(design),
                               .floor = marker_vector(design),
                               .per_call = marker_vector(design),
                               .donors = marker_vector(design),
                               .reads = marker_vector(design)};
  const int n_rows = design->n_markers;
  // A floor of 1 in the padding keeps every variance positive.
  for (int j = 0; j < design->height; j++) sample.floor[j] = j < n_rows ? model->floor[j] : 1;
  sample.present[n_rows - 2] = sample.present[n_rows - 1] = sample.y[n_rows - 1] = 1;
  return sample;
}

SIMD_INLINE void load(noise_sample *sample, const noise_model *model, const double *y,
                      const double *depth, const double *floor) {
  const int n = model->design.n_markers - N_ANCHORS;
  double *present = sample->present;
  SIMD_LOOP for (int j = 0; j < n; j++) present[j] = fabs(y[j]) < INFINITY ? 1 : 0;
  for (int j = 0; depth && j < n; j++) {
    present[j] = depth[j] > 0 ? present[j] : 0;
    sample->per_call[j] = depth[j] > 0 ? 1 / depth[j] : 0;
  }
  for (int j = 0; floor && j < n; j++) sample->floor[j] = floor[j] > 0 ? floor[j] : model->floor[j];
  SIMD_LOOP for (int j = 0; j < n; j++) sample->y[j] = present[j] > 0 ? y[j] : 0;
  sample->n_present = (int)regressors_dot(&model->design, present, present) - N_ANCHORS;
}

SIMD_DISPATCH(noise_sample_load, load,
              (noise_sample * sample, const noise_model *model, const double *y,
               const double *depth, const double *floor),
              (sample, model, y, depth, floor))

SIMD_INLINE void expect(noise_sample *sample, const noise_model *model, const double *squares,
                        const double *expected) {
  const noise_sample at = *sample;
  const ptrdiff_t height = model->design.height;
  const double offset = model->offset;
  regressors_combine(&model->variance, model->n_types, squares, at.donors);
  SIMD_LOOP for (ptrdiff_t j = 0; j < height; j++) {
    at.donors[j] += at.floor[j];
    at.reads[j] = call_variance(expected[j], offset) * at.per_call[j];
  }
}

SIMD_DISPATCH(noise_sample_expect, expect,
              (noise_sample * sample, const noise_model *model, const double *squares,
               const double *expected),
              (sample, model, squares, expected))
