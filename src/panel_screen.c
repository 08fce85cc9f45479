#include "panel_screen.h"

#include "noise.h"
#include "scratch.h"

#include <math.h>

// The lowest and the second lowest of some values.
typedef struct {
  lanes first, second;
} two_lowest;

// A tile in one training set.
typedef struct {
  const screen_rules *rules;
  screen *work;
  span cpgs;
  int set;
  lanes penalty;          // 0 for a CpG that may be chosen, and else NaN
  moments all;            // over the samples of all types
  two_lowest lows, highs; // of the types' `low`, and of their negated `high`
} tile_scores;

int screen_contrasts(const screen_rules *rules) {
  const int n_types = rules->n_types;
  const int counts[] = {n_types * (n_types + 1), 2 * n_types, n_types, 1};
  return counts[rules->kind];
}

screen screen_new(const screen_rules *rules, const view *data, int depth) {
  const int n_cells = rules->cells.n_cells, n_types = rules->n_types;
  return (screen){
      .cpg_tile = tile_new(data->n_samples),
      .best = shortlists_new(rules->n_sets * screen_contrasts(rules), depth, data->n_cpgs),
      .of_cells = scratch(n_cells, sizeof(moments)),
      .of_types = scratch(n_types, sizeof(moments)),
      .of_set = scratch(n_types, sizeof(moments)),
      .cell_low = scratch(n_cells, sizeof(lanes)),
      .cell_high = scratch(n_cells, sizeof(lanes)),
      .low = scratch(n_types, sizeof(lanes)),
      .high = scratch(n_types, sizeof(lanes)),
  };
}

// Keeps about ten decimals. Sums differ beyond those in another order of the samples, which must
// not break a tie.
SIMD_INLINE double rounded(double x) { return (x + 0x1.8p20) - 0x1.8p20; }

SIMD_INLINE void offer(const tile_scores *scores, shortlist *list, const double *score) {
  const double bound = list->bound;
  // Hardly any tile holds a CpG that enters, so they are counted first, without branches.
  long long entering = 0;
  for (int l = 0; l < TILE_WIDTH; l++) entering += -score[l] < bound;
  for (int l = 0; entering > 0 && l < scores->cpgs.count; l++)
    shortlist_offer(list, scores->penalty[l] - rounded(score[l]), scores->cpgs.first + l);
}

SIMD_INLINE void summarise_types(tile_scores *scores) {
  const screen_rules *rules = scores->rules;
  const screen *work = scores->work;
  for (int k = 0; k < rules->n_types; k++) {
    const int held = k + scores->set * rules->n_types;
    moments *type = &work->of_set[k];
    add_moments(type, &work->of_types[k], scores->set > 0 ? -1 : 0, &work->of_cells[held]);
    add_moments(&scores->all, &scores->all, 1, type);
    int size = scores->set > 0 ? -rules->cells.size[held] : 0;
    for (int cell = k; cell < rules->cells.n_cells; cell += rules->n_types)
      size += rules->cells.size[cell];
    const double needed = rules->min_present * size;
    double *low = work->low[k], *high = work->high[k];
    FOR_LANES (l) {
      low[l] = high[l] = type->sum[l] / type->count[l];
      scores->penalty[l] += type->count[l] >= needed ? 0 : NAN;
    }
  }
  const moments *all = &scores->all;
  FOR_LANES (l) {
    const double deviance =
        scaled_deviance(all->count[l], all->sum[l], all->squares[l], all->squares[l]);
    scores->penalty[l] += deviance > 0 ? 0 : NAN;
  }
}

SIMD_INLINE void find_two_lowest(two_lowest *out, lanes *values, int n, double sign) {
  FOR_LANES (l) out->first[l] = out->second[l] = INFINITY;
  for (int k = 0; k < n; k++) {
    FOR_LANES (l) {
      const double value = sign * values[k][l], first = out->first[l];
      const double larger = value < first ? first : value;
      out->first[l] = value < first ? value : first;
      out->second[l] = larger < out->second[l] ? larger : out->second[l];
    }
  }
}

// How far `type` lies below all other types, if `sign` is 1, or above them, if it is -1.
SIMD_INLINE void margin(const tile_scores *scores, int type, double sign, double *out) {
  const two_lowest *all = sign > 0 ? &scores->lows : &scores->highs;
  const double *near = sign > 0 ? scores->work->high[type] : scores->work->low[type];
  const double *far = sign > 0 ? scores->work->low[type] : scores->work->high[type];
  FOR_LANES (l) {
    out[l] = (sign * far[l] == all->first[l] ? all->second[l] : all->first[l]) - sign * near[l];
  }
}

// One over a CpG's standard deviation within types, as the noise model adds it up.
SIMD_INLINE void weigh_cpgs(const tile_scores *scores, double *weight) {
  const screen_rules *rules = scores->rules;
  const double level = rules->level, offset = rules->offset,
               *centre = scores->work->cpg_tile->centre;
  FOR_LANES (l) weight[l] = 0;
  for (int k = 0; k < rules->n_types; k++) {
    const moments *type = &scores->work->of_set[k];
    const double *mean = scores->work->low[k];
    FOR_LANES (l) {
      const double deviance = type->squares[l] - type->sum[l] * mean[l];
      weight[l] += deviance / (type->count[l] > 1 ? type->count[l] - 1 : 1) +
                   level * call_variance(centre[l] + mean[l], offset);
    }
  }
  for (int l = 0; l < TILE_WIDTH; l++)
    weight[l] = 1 / sqrt(weight[l] / rules->n_types + rules->floor);
}

SIMD_INLINE void score_pairs(const tile_scores *scores, shortlist *lists) {
  const int n_types = scores->rules->n_types;
  lanes weight, score, *mean = scores->work->low;
  weigh_cpgs(scores, weight);
  if (scores->rules->kind == SCREEN_SPREAD) {
    FOR_LANES (l) score[l] = -(scores->highs.first[l] + scores->lows.first[l]) * weight[l];
    offer(scores, lists, score);
    return;
  }
  for (int type = 0; type < n_types; type++) {
    for (int k = 0; k <= n_types; k++) {
      if (k == type || k == n_types) {
        margin(scores, type, k == type ? 1 : -1, score);
        FOR_LANES (l) score[l] *= weight[l];
      } else {
        FOR_LANES (l) score[l] = (mean[k][l] - mean[type][l]) * weight[l];
      }
      offer(scores, lists++, score);
    }
  }
}

// Student's test with a pooled variance, of one type against all other samples.
SIMD_INLINE void score_ttest(const tile_scores *scores, int type, shortlist *lists) {
  const moments *own = &scores->work->of_set[type], *all = &scores->all;
  const double limit = scores->rules->significant_t;
  lanes difference, evidence, score;
  FOR_LANES (l) {
    const double n_own = own->count[l], n_rest = all->count[l] - n_own;
    const double own_mean = own->sum[l] / n_own, rest_mean = (all->sum[l] - own->sum[l]) / n_rest;
    const double within =
        all->squares[l] - n_own * own_mean * own_mean - n_rest * rest_mean * rest_mean;
    difference[l] = rest_mean - own_mean;
    const double between = difference[l] * difference[l] * n_own * n_rest / all->count[l];
    const double freedom = all->count[l] > 2 ? all->count[l] - 2 : 1;
    evidence[l] = between * freedom / (within > 0 ? within * limit * limit : 0);
  }
  for (int side = 0; side < 2; side++) {
    FOR_LANES (l) {
      const double signed_difference = side == 0 ? difference[l] : -difference[l];
      const double strength = evidence[l] > 1 ? 1 + signed_difference : evidence[l];
      score[l] = rounded(signed_difference) > 0 ? strength : NAN;
    }
    offer(scores, lists + side, score);
  }
}

SIMD_INLINE void find_cell_extremes(const cell_plan *cells, const screen *work, int cell) {
  const tile *cpg_tile = work->cpg_tile;
  double *low = work->cell_low[cell], *high = work->cell_high[cell];
  FOR_LANES (l) {
    low[l] = INFINITY;
    high[l] = -INFINITY;
  }
  for (int i = 0; i < cells->size[cell]; i++) {
    const int sample = cells->samples[cells->start[cell] + i];
    lanes values;
    FOR_LANES (l) values[l] = cpg_tile->values[sample][l];
    if (cpg_tile->has_missing)
      FOR_LANES (l) values[l] = cpg_tile->present[sample][l] ? values[l] : NAN;
    FOR_LANES (l) {
      low[l] = values[l] < low[l] ? values[l] : low[l];
      high[l] = values[l] > high[l] ? values[l] : high[l];
    }
  }
}

SIMD_INLINE void find_type_extremes(const tile_scores *scores) {
  const screen *work = scores->work;
  const int n_types = scores->rules->n_types;
  for (int cell = 0; cell < scores->rules->cells.n_cells; cell++) {
    if (scores->set > 0 && cell / n_types == scores->set) continue;
    double *low = work->low[cell % n_types], *high = work->high[cell % n_types];
    FOR_LANES (l) {
      low[l] = work->cell_low[cell][l] < low[l] ? work->cell_low[cell][l] : low[l];
      high[l] = work->cell_high[cell][l] > high[l] ? work->cell_high[cell][l] : high[l];
    }
  }
}

SIMD_INLINE void score_set(const screen_rules *rules, screen *work, span cpgs, int set) {
  tile_scores scores = {.rules = rules, .work = work, .cpgs = cpgs, .set = set};
  shortlist *lists = work->best + (ptrdiff_t)set * screen_contrasts(rules);
  summarise_types(&scores);
  if (rules->kind == SCREEN_TTEST) {
    for (int type = 0; type < rules->n_types; type++, lists += 2) score_ttest(&scores, type, lists);
    return;
  }
  if (rules->kind == SCREEN_GAP) find_type_extremes(&scores);
  find_two_lowest(&scores.lows, work->low, rules->n_types, 1);
  find_two_lowest(&scores.highs, work->high, rules->n_types, -1);
  if (rules->kind != SCREEN_GAP) {
    score_pairs(&scores, lists);
    return;
  }
  for (int type = 0; type < rules->n_types; type++) {
    lanes score;
    margin(&scores, type, 1, score);
    offer(&scores, lists + type, score);
  }
}

SIMD_INLINE void score_tile(const screen_rules *rules, screen *work, const view *data, span cpgs) {
  tile_load(work->cpg_tile, data, cpgs);
  tile_look_ahead(work->cpg_tile, data, cpgs, 1);
  tile_moments(work->cpg_tile, &rules->cells, work->of_cells);
  for (int cell = 0; cell < rules->cells.n_cells; cell++) {
    moments *type = &work->of_types[cell % rules->n_types];
    if (cell < rules->n_types)
      *type = work->of_cells[cell];
    else
      add_moments(type, type, 1, &work->of_cells[cell]);
    if (rules->kind == SCREEN_GAP) find_cell_extremes(&rules->cells, work, cell);
  }
  for (int set = 0; set < rules->n_sets; set++) score_set(rules, work, cpgs, set);
}

SIMD_DISPATCH(screen_tile, score_tile,
              (const screen_rules *rules, screen *work, const view *data, span cpgs),
              (rules, work, data, cpgs))
