// The likelihood has more than one peak, so it is profiled along a grid of fractions. Each starts
// from the fit at the one before, and takes a few steps of EM.
#include "simd.h"

#include "unknown.h"

#include <math.h>
#include <string.h>

static const double GRID[] = {0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9};
enum { N_GRID = sizeof GRID / sizeof *GRID, N_STEPS = 4, N_STATES = N_UNKNOWN_STATES };

double unknown_operations(const noise_model *model) {
  return N_GRID * N_STEPS * (mixed_fit_operations(model) + 200.0 * model->design.n_markers);
}

// Sums over the markers and their states, each by its posterior probability.
typedef struct {
  double log_likelihood, squares, read_squares, read_parts, markers[N_STATES];
} evidence;

// Sets a marker's weight and weighted reading for the next fit of the known part.
static void weigh_marker(gls_solver *solver, const unknown_prior *prior, double fraction,
                         const double *probability, int j, evidence *sums) {
  const noise_model *model = solver->model;
  const noise_sample *sample = &solver->sample;
  const double known = solver->fit->fitted[j], df = TAIL_DF;
  const double of_donors = sample->donors[j] - sample->floor[j];
  const int n_states = j < model->design.n_markers - N_ANCHORS ? N_STATES : 1;
  double total = 0, weight = 0, weighted = 0;
  evidence own = {0};
  for (int s = 0; s < n_states; s++) {
    const double slope = s ? 1 - fraction : 1, offset = (1 - slope) * prior->mean[s];
    const double mean = slope * known + offset, residual = sample->y[j] - mean;
    const double reads = solver->calls * call_variance(mean, model->offset) * sample->per_call[j];
    const double spread = fraction * fraction * prior->variance[s];
    // An unknown part that is like the rest is as noisy too, or it would explain quiet samples.
    const double own_noise = slope * slope * of_donors + sample->floor[j];
    const double precision = 1 / (solver->scale * own_noise + reads + spread);
    const double square = residual * residual * precision, tail = (df + 1) / (df + square);
    const double density = probability[s] * tail * tail * sqrt(precision);
    const double unspread = 1 - spread * precision;
    total += own.markers[s] = density;
    weight += density * tail * precision * slope * slope;
    weighted += density * tail * precision * slope * (sample->y[j] - offset);
    own.squares += density * (unspread * tail * square + 1 - unspread);
    own.read_squares += density * reads * precision * tail * square;
    own.read_parts += density * reads * precision;
  }
  const double factor = sample->present[j] / total;
  solver->fit->weight[j] = factor * weight;
  solver->fit->weighted[j] = factor * weighted;
  sums->log_likelihood += sample->present[j] * log(total);
  for (int s = 0; s < n_states; s++) sums->markers[s] += factor * own.markers[s];
  sums->squares += factor * own.squares;
  sums->read_squares += factor * own.read_squares;
  sums->read_parts += factor * own.read_parts;
}

static double log_scale_prior(double scale, double expected, double df) {
  return -df / 2 * (log(scale) + expected / scale);
}

// Each state that is unlike the rest gets one more marker, so that none dies out.
static void update_states(const unknown_prior *prior, const double *markers, double *probability) {
  double unlike = 0;
  for (int s = 1; s < N_STATES; s++) unlike += probability[s] = markers[s] + 1;
  probability[0] = fmin(markers[0] / (markers[0] + unlike), prior->most_alike);
  for (int s = 1; s < N_STATES; s++) probability[s] *= (1 - probability[0]) / unlike;
}

// Returns the log posterior from before the step.
static double take_step(gls_solver *solver, const unknown_prior *prior, double fraction,
                        double *probability) {
  const noise_model *model = solver->model;
  mixed_fit *fit = solver->fit;
  noise_sample_expect(&solver->sample, model, fit->squares, fit->fitted);
  evidence sums = {0};
  for (int j = 0; j < model->design.n_markers; j++)
    weigh_marker(solver, prior, fraction, probability, j, &sums);
  double posterior = sums.log_likelihood - fit->penalty / 2 +
                     log_scale_prior(solver->scale, 1, model->scale_df) +
                     log_scale_prior(solver->calls, model->min_calls, model->calls_df);
  for (int s = 1; s < N_STATES; s++) posterior += log(probability[s]);
  update_states(prior, sums.markers, probability);
  solver->scale = updated_scale(solver->scale, 1, model->scale_df, sums.squares - sums.read_squares,
                                solver->sample.n_present + N_ANCHORS - sums.read_parts);
  solver->calls =
      fmax(model->min_calls, updated_scale(solver->calls, model->min_calls, model->calls_df,
                                           sums.read_squares, sums.read_parts));
  mixed_fit_update(fit, solver->scale);
  return posterior;
}

// The top of the parabola through the best point and its neighbours.
static unknown_estimate interpolate(const double *posterior, int best) {
  const int middle = best < 1 ? 1 : best > N_GRID - 2 ? N_GRID - 2 : best;
  const double *x = GRID + middle - 1, *y = posterior + middle - 1;
  const double left = (y[1] - y[0]) / (x[1] - x[0]), right = (y[2] - y[1]) / (x[2] - x[1]);
  const double curvature = 2 * (left - right) / (x[2] - x[0]);
  const double flattest = 1 / pow(x[2] - x[0], 2);
  const double top = curvature > 0 ? (x[0] + x[1]) / 2 + left / curvature : GRID[best];
  return (unknown_estimate){.fraction = fmin(fmax(top, x[0]), x[2]),
                            .variance = 1 / fmax(curvature, flattest)};
}

unknown_estimate unknown_solve(gls_solver *solver, const unknown_prior *prior,
                               double *proportions) {
  const size_t bytes = solver->model->n_types * sizeof(double);
  if (solver->sample.n_present < prior->min_markers) {
    memcpy(proportions, solver->fit->proportions, bytes);
    return (unknown_estimate){.scale = solver->scale};
  }
  double posterior[N_GRID], scale = 0;
  double probability[N_STATES] = {0};
  update_states(prior, (double[N_STATES]){solver->sample.n_present}, probability);
  int best = 0;
  for (int g = 0; g < N_GRID; g++) {
    for (int step = 0; step < N_STEPS; step++)
      posterior[g] = take_step(solver, prior, GRID[g], probability);
    if (g > 0 && !(posterior[g] > posterior[best])) continue;
    best = g;
    scale = solver->scale;
    memcpy(proportions, solver->fit->proportions, bytes);
  }
  unknown_estimate estimate = interpolate(posterior, best);
  estimate.scale = scale;
  return estimate;
}
