#include "moments.h"

#include "ffi.h"

enum { TILES_PER_TASK = 16 };

typedef struct {
  view data;
  cell_plan plan;
  tile **tiles;
  moments **cells;
  int *count;
  double *mean, *variance;
} moments_job;

static void summarise_tiles(void *context, int task, int thread) {
  const moments_job *job = context;
  const int n_cpgs = job->data.n_cpgs;
  const span tiles = nth_span(task, TILES_PER_TASK, count_spans(n_cpgs, TILE_WIDTH));
  for (int t = tiles.first; t < tiles.first + tiles.count; t++) {
    const span cpgs = nth_span(t, TILE_WIDTH, n_cpgs);
    tile_load(job->tiles[thread], &job->data, cpgs);
    tile_look_ahead(job->tiles[thread], &job->data, cpgs, 1);
    tile_moments(job->tiles[thread], &job->plan, job->cells[thread]);
    for (int c = 0; c < job->plan.n_cells; c++) {
      const ptrdiff_t at = (ptrdiff_t)c * n_cpgs + cpgs.first;
      moments_summarise(job->tiles[thread], &job->cells[thread][c], cpgs.count, job->count + at,
                        job->mean + at, job->variance + at);
    }
  }
}

SEXP ffi_class_moments(SEXP r_view, SEXP classes, SEXP r_n_classes, SEXP r_threads) {
  moments_job job = {.data = view_from_r(r_view)};
  const int n_cpgs = job.data.n_cpgs, n_samples = job.data.n_samples;
  const int n_classes = Rf_asInteger(r_n_classes);
  const int threads = threads_for(Rf_asInteger(r_threads), 4.0 * n_cpgs * n_samples);
  job.plan = cell_plan_new(INTEGER_RO(classes), n_samples, n_classes);
  job.tiles = scratch(threads, sizeof *job.tiles);
  job.cells = scratch(threads, sizeof *job.cells);
  for (int t = 0; t < threads; t++) {
    job.tiles[t] = tile_new(n_samples);
    job.cells[t] = scratch(n_classes, sizeof(moments));
  }

  const char *names[] = {"count", "mean", "variance", "range", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  job.count = INTEGER(set_element(result, 0, Rf_allocMatrix(INTSXP, n_cpgs, n_classes)));
  job.mean = REAL(set_element(result, 1, Rf_allocMatrix(REALSXP, n_cpgs, n_classes)));
  job.variance = REAL(set_element(result, 2, Rf_allocMatrix(REALSXP, n_cpgs, n_classes)));
  run_tasks(summarise_tiles, &job, count_spans(n_cpgs, TILES_PER_TASK * TILE_WIDTH), threads);

  value_range *ranges = scratch(threads, sizeof *ranges);
  for (int t = 0; t < threads; t++) ranges[t] = job.tiles[t]->range;
  set_element(result, 3, range_to_r(ranges, threads));
  UNPROTECT(1);
  return result;
}
