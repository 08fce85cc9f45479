#include "simd.h"

#include "gls.h"

#include "scratch.h"

#include <math.h>

enum { LANES = MARKER_LANES, USUAL_ROUNDS = 5, MAX_ROUNDS = 100 };

// The fit ends when no proportion moves this far, which is well below any interval.
static const double TOLERANCE = 2e-3;

// A mixture averages over donors that differ in their noise, so its limit falls by this power of
// the sum of its squared proportions.
static const double AVERAGING = 0.75;

// Sampling alone must exceed its expected squares by this many standard deviations.
static const double CHANCE_DEVIATIONS = 3;

gls_solver *gls_solver_new(const noise_model *model) {
  gls_solver *solver = scratch(1, sizeof *solver);
  solver->model = model;
  solver->sample = noise_sample_new(model);
  solver->fit = mixed_fit_new(model);
  solver->tails = marker_vector(&model->design);
  return solver;
}

double gls_operations(const noise_model *model) {
  return USUAL_ROUNDS * mixed_fit_operations(model);
}

SIMD_INLINE double add_up(const double *lanes) {
  double sum = 0;
  for (int l = 0; l < LANES; l++) sum += lanes[l];
  return sum;
}

// The fraction of the squared residuals that fitting leaves.
static double unfitted(const gls_solver *solver) {
  int n_free = solver->sample.n_present + 1;
  for (int k = 0; k < solver->model->n_types; k++) n_free -= solver->fit->proportions[k] > 0;
  return fmax(n_free, 0) / (solver->sample.n_present + N_ANCHORS);
}

// The calls at one CpG are binomial, and so a rare count is no outlier. Where reads span several
// CpGs, how many they span varies, and sampling has heavy tails like the rest.
SIMD_INLINE double heavy_reads(const gls_solver *solver) {
  return solver->model->min_calls > 1 ? solver->calls : 0;
}

SIMD_INLINE void weigh(gls_solver *solver) {
  const noise_sample at = solver->sample;
  const double scale = solver->scale, heavy = heavy_reads(solver), light = solver->calls - heavy;
  const double *tails = solver->tails;
  double *weight = solver->fit->weight, *weighted = solver->fit->weighted;
  SIMD_LOOP for (ptrdiff_t j = 0; j < solver->model->design.height; j++) {
    const double variance = tails[j] * (scale * at.donors[j] + heavy * at.reads[j]);
    weight[j] = at.present[j] / (variance + light * at.reads[j]);
    weighted[j] = weight[j] * at.y[j];
  }
}

// One step of variational EM for the scale, the calls per read and Student's factors.
SIMD_INLINE void learn_noise(gls_solver *solver) {
  const noise_model *model = solver->model;
  const noise_sample at = solver->sample;
  const double *weight = solver->fit->weight, *fitted = solver->fit->fitted;
  const double heavy = heavy_reads(solver), light = solver->calls - heavy, df = TAIL_DF;
  double *tails = solver->tails;
  double squares[LANES] = {0}, read_squares[LANES] = {0}, read_parts[LANES] = {0};
  for (ptrdiff_t i = 0; i < model->design.height; i += LANES) {
    SIMD_LOOP for (int l = 0; l < LANES; l++) {
      const ptrdiff_t j = i + l;
      const double residual = at.y[j] - fitted[j], square = residual * residual * weight[j];
      const double light_part = light * at.reads[j] * weight[j];
      const double read_part = light_part + tails[j] * heavy * at.reads[j] * weight[j];
      squares[l] += square;
      read_squares[l] += read_part * square;
      read_parts[l] += read_part;
      tails[j] *= (1 - light_part) * square + light_part;
    }
  }
  const double kept = unfitted(solver), before = solver->scale;
  const double of_reads = add_up(read_squares), parts = add_up(read_parts);
  solver->scale = updated_scale(before, 1, model->scale_df, add_up(squares) - of_reads,
                                kept * (at.n_present + N_ANCHORS - parts));
  solver->calls = fmax(model->min_calls, updated_scale(solver->calls, model->min_calls,
                                                       model->calls_df, of_reads, kept * parts));
  const double rescaled = (heavy > 0 ? 1 : before / solver->scale) / (df + 1),
               usual = df / (df + 1);
  SIMD_LOOP for (ptrdiff_t j = 0; j < model->design.height; j++) {
    tails[j] = usual + rescaled * tails[j];
  }
}

SIMD_INLINE void solve(gls_solver *solver) {
  mixed_fit *fit = solver->fit;
  mixed_fit_reset(fit);
  SIMD_LOOP for (ptrdiff_t j = 0; j < solver->model->design.height; j++) solver->tails[j] = 1;
  solver->scale = 1;
  solver->calls = solver->model->min_calls;
  solver->converged = false;
  for (int round = 0; round < MAX_ROUNDS && !solver->converged; round++) {
    noise_sample_expect(&solver->sample, solver->model, fit->squares, fit->fitted);
    weigh(solver);
    const bool is_solved = mixed_fit_update(fit, solver->scale);
    learn_noise(solver);
    solver->converged = round > 0 && is_solved && fit->change < TOLERANCE;
  }
}

SIMD_DISPATCH(gls_solve, solve, (gls_solver * solver), (solver))

void gls_assume(gls_solver *solver, const double *proportions, ptrdiff_t stride) {
  mixed_fit_set(solver->fit, proportions, stride);
  noise_sample_expect(&solver->sample, solver->model, solver->fit->squares, solver->fit->fitted);
  solver->scale = 1;
  solver->calls = solver->model->min_calls;
  solver->converged = true;
}

// The shift leaves no residual, but donors that stray far across the reference stray along it too.
// So it follows the plain mean square of the donors' part, in which outliers count in full. Only
// that part of the markers' own noise leans: not sampling, the anchors or the shared parts.
void gls_covariance(gls_solver *solver, double shift, double *covariance) {
  const noise_model *model = solver->model;
  const noise_sample at = solver->sample;
  const double *weight = solver->fit->weight;
  // A read gives one call at a single CpG, so scatter beyond that may well be the donors'.
  const double calls = fmax(heavy_reads(solver), 1);
  double squares = 0, parts = 0, weights = 0, donor_weights = 0;
  for (int j = 0; j < model->design.n_markers - N_ANCHORS; j++) {
    const double residual = at.y[j] - solver->fit->fitted[j], reads = calls * at.reads[j];
    const double part = at.present[j] / (1 + reads / (solver->scale * at.donors[j]));
    squares += part * part * (residual * residual - reads) / at.donors[j];
    parts += part * part;
    weights += weight[j];
    donor_weights += weight[j] * part;
  }
  // The posterior mean of a variance has two degrees of freedom less. That matters at low depth,
  // where the residuals say little of the donors.
  const double plain = updated_scale(1, 1, model->scale_df, squares, unfitted(solver) * parts - 2);
  const double of_donors = weights > 0 ? donor_weights / weights : 1;
  const double leaning = shift * at.n_present * fmax(plain / solver->scale, 1) * of_donors;
  // Student's weights, taken as known, understate a variance by this factor.
  const double tails = 1 + 2.0 / (TAIL_DF + 1) * (heavy_reads(solver) > 0 ? 1 : of_donors);
  mixed_fit_covariance(solver->fit, 1 + leaning / tails, covariance);
  for (int i = 0; i < model->n_types * model->n_types; i++) covariance[i] *= tails;
}

SIMD_INLINE void judge(const gls_solver *solver, const gls_limits *limits, gls_verdict *verdict) {
  const noise_model *model = solver->model;
  const noise_sample at = solver->sample;
  const double *fitted = solver->fit->fitted;
  double purity = 0, *standardised = solver->fit->work;
  for (int k = 0; k < model->n_types; k++) purity += solver->fit->squares[k];
  const double limit = limits->scale * pow(purity, AVERAGING),
               calls = fmin(solver->calls, limits->calls);
  const double scale = solver->scale;
  const int n_markers = model->design.n_markers - N_ANCHORS;
  double squares[LANES] = {0}, chance[LANES] = {0}, largest[LANES] = {0};
  for (int i = 0; i < model->design.height; i += LANES) {
    SIMD_LOOP for (int l = 0; l < LANES; l++) {
      const int j = i + l;
      const double residual = (at.y[j] - fitted[j]) * at.present[j], reads = calls * at.reads[j];
      const double step = calls * at.per_call[j], allowed = limit * at.donors[j] + reads;
      // One read more or less is never an outlier.
      const double expected = scale * at.donors[j] + reads + step * step;
      const double both = at.present[j] / (allowed * expected), precision = both * expected;
      squares[l] += residual * residual * precision;
      // The variance of a squared binomial residual.
      chance[l] += reads * precision * precision * (2 * reads + step * step);
      standardised[j] = residual * residual * both * allowed;
      largest[l] = standardised[j] > largest[l] ? standardised[j] : largest[l];
    }
  }
  const double reading = fmax(fabs(fitted[n_markers]), fabs(1 - fitted[n_markers + 1]));
  const double allowed = at.n_present + CHANCE_DEVIATIONS * sqrt(add_up(chance));
  *verdict = (gls_verdict){fmax(add_up(squares) / allowed, reading / limits->reading), -1};

  double worst = limits->outlier * limits->outlier;
  bool may_have_outlier = false;
  for (int l = 0; l < LANES; l++) may_have_outlier |= largest[l] > worst;
  for (int j = 0; may_have_outlier && j < n_markers; j++) {
    if (standardised[j] > worst) {
      worst = standardised[j];
      verdict->outlier = j;
    }
  }
}

static void judge_on_path(const gls_solver *solver, const gls_limits *limits, gls_verdict *verdict);
SIMD_DISPATCH(judge_on_path, judge,
              (const gls_solver *solver, const gls_limits *limits, gls_verdict *verdict),
              (solver, limits, verdict))

gls_verdict gls_judge(const gls_solver *solver, const gls_limits *limits) {
  gls_verdict verdict;
  judge_on_path(solver, limits, &verdict);
  return verdict;
}
