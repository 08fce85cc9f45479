#include "association.h"

#include "ffi.h"

#include <math.h>

enum { TILES_PER_TASK = 16 };

typedef struct {
  view data;
  covariate x;
  tile **tiles;
  moments **cells;
  double *r_squared;
  int *df, *residual_df;
} association_job;

static void associate_tiles(void *context, int task, int thread) {
  const association_job *job = context;
  const span tiles = nth_span(task, TILES_PER_TASK, count_spans(job->data.n_cpgs, TILE_WIDTH));
  for (int t = tiles.first; t < tiles.first + tiles.count; t++) {
    const span cpgs = nth_span(t, TILE_WIDTH, job->data.n_cpgs);
    association found;
    tile_load(job->tiles[thread], &job->data, cpgs);
    tile_look_ahead(job->tiles[thread], &job->data, cpgs, 1);
    tile_association(job->tiles[thread], &job->x, job->cells[thread], &found);
    for (int l = 0; l < cpgs.count; l++) {
      const int j = cpgs.first + l;
      const association_test test = association_at(&found, l);
      job->df[j] = test.df;
      job->residual_df[j] = test.residual_df;
      job->r_squared[j] = isnan(test.r_squared) ? NA_REAL : test.r_squared;
    }
  }
}

SEXP ffi_association(SEXP r_view, SEXP cells, SEXP r_n_cells, SEXP numbers, SEXP r_threads) {
  association_job job = {.data = view_from_r(r_view)};
  const int n_cpgs = job.data.n_cpgs, n_samples = job.data.n_samples;
  const int n_cells = Rf_asInteger(r_n_cells);
  const int threads = threads_for(Rf_asInteger(r_threads), 4.0 * n_cpgs * n_samples);
  job.x.plan = cell_plan_new(INTEGER_RO(cells), n_samples, n_cells);
  job.x.numbers = Rf_isNull(numbers) ? NULL : REAL_RO(numbers);
  job.tiles = scratch(threads, sizeof *job.tiles);
  job.cells = scratch(threads, sizeof *job.cells);
  for (int t = 0; t < threads; t++) {
    job.tiles[t] = tile_new(n_samples);
    job.cells[t] = scratch(n_cells, sizeof(moments));
  }

  const char *names[] = {"r_squared", "df", "residual_df", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  job.r_squared = REAL(set_element(result, 0, Rf_allocVector(REALSXP, n_cpgs)));
  job.df = INTEGER(set_element(result, 1, Rf_allocVector(INTSXP, n_cpgs)));
  job.residual_df = INTEGER(set_element(result, 2, Rf_allocVector(INTSXP, n_cpgs)));
  run_tasks(associate_tiles, &job, count_spans(n_cpgs, TILES_PER_TASK * TILE_WIDTH), threads);
  UNPROTECT(1);
  return result;
}
