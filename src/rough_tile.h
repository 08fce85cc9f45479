// A tile of CpGs in single precision, for estimates that allow for their own rounding.
#pragma once

#include "moments.h"

#include <stdint.h>

typedef float rough_lanes[TILE_WIDTH];
typedef int lane_flags[TILE_WIDTH];

typedef struct {
  rough_lanes count, sum, squares; // `count` is only set if values are missing
} rough_moments;

// Samples are converted in pieces that stay in the fastest cache.
enum { ROUGH_PIECE = 32 };

typedef struct {
  lanes piece[ROUGH_PIECE], low, high;
  rough_moments total;  // over all samples
  rough_lanes *values;  // a row per sample and one of zeros; centred, and 0 where missing
  rough_lanes *present; // the same rows: 1 or 0. Only if has_missing
  bool has_missing;
  uint32_t loaded; // a bit for each lane that holds a CpG
  prefetcher ahead;
  int stretches_per_step;
} rough_tile;

// The caller fetches part of the next tile in each of `n_steps` calls of rough_tile_step().
rough_tile *rough_tile_new(int n_samples, int n_steps);

// `cpgs` is one of the view's tiles. Spare lanes repeat its first CpG.
void rough_tile_load(rough_tile *rough, const view *data, span cpgs);

SIMD_INLINE void rough_tile_step(rough_tile *rough) {
  prefetch_stretches(&rough->ahead, rough->stretches_per_step);
}

// The most additions that a value goes through on its way into `total`.
static inline int rough_tile_additions(int n_samples) {
  return ROUGH_PIECE + count_spans(n_samples, ROUGH_PIECE);
}

// Of all that was ever loaded.
value_range rough_tile_range(const rough_tile *rough);

// Sets of lanes have a bit for each.
static inline uint32_t first_lanes(int count) { return (uint32_t)(((uint64_t)1 << count) - 1); }

SIMD_INLINE uint32_t flagged_lanes(const lane_flags flags) {
  uint32_t bits = 0;
  for (uint32_t l = 0; l < TILE_WIDTH; l++) bits |= (uint32_t)flags[l] << l;
  return bits;
}
