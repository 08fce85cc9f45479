#include "gram.h"

#include "chunk.h"
#include "ffi.h"

#include <string.h>

typedef struct {
  view data;
  const double *weights;
  span cpgs; // those in the panel
  int n_groups;
  gram_group *panel;
  double **buffers;
  double *sums;
} gram_job;

static void pack_block(void *context, int task, int thread) {
  const gram_job *job = context;
  const span block = nth_span(task, GRAM_BLOCK, job->cpgs.count);
  gram_pack(&job->data, (span){job->cpgs.first + block.first, block.count}, job->weights,
            job->buffers[thread], job->panel, block.first);
}

// Later groups take longer, so they start first.
static void accumulate_group(void *context, int task, int thread) {
  (void)thread;
  const gram_job *job = context;
  gram_accumulate(job->panel, job->cpgs.count, job->n_groups - 1 - task, job->sums,
                  (ptrdiff_t)job->n_groups * GRAM_GROUP);
}

SEXP ffi_sample_gram(SEXP r_view, SEXP weights, SEXP r_threads) {
  gram_job job = {.data = view_from_r(r_view), .weights = REAL_RO(weights)};
  const int n_cpgs = job.data.n_cpgs, n = job.data.n_samples;
  const int threads = threads_for(Rf_asInteger(r_threads), 0.1 * GRAM_PANEL * n * n);
  job.n_groups = count_spans(n, GRAM_GROUP);
  const ptrdiff_t stride = (ptrdiff_t)job.n_groups * GRAM_GROUP;
  job.panel = scratch(job.n_groups, sizeof(gram_group));
  job.sums = scratch_doubles(stride * stride);
  job.buffers = scratch(threads, sizeof *job.buffers);
  for (int t = 0; t < threads; t++) job.buffers[t] = scratch(n, sizeof(double[GRAM_BLOCK]));

  for (int p = 0; p < count_spans(n_cpgs, GRAM_PANEL); p++) {
    job.cpgs = nth_span(p, GRAM_PANEL, n_cpgs);
    run_tasks(pack_block, &job, count_spans(job.cpgs.count, GRAM_BLOCK), threads);
    run_tasks(accumulate_group, &job, job.n_groups, threads);
  }

  SEXP result = Rf_allocMatrix(REALSXP, n, n);
  double *gram = REAL(result);
  for (ptrdiff_t j = 0; j < n; j++)
    for (ptrdiff_t i = 0; i <= j; i++) gram[i + j * n] = gram[j + i * n] = job.sums[i + j * stride];
  return result;
}

static chunk *new_chunks(int threads, int n_samples) {
  chunk *chunks = scratch(threads, sizeof *chunks);
  for (int t = 0; t < threads; t++) chunks[t] = chunk_new(n_samples);
  return chunks;
}

typedef struct {
  view data;
  int n_directions;
  double *directions; // by sample, padded as chunk_combine_all() wants them
  chunk *chunks;
  chunk_row **products;
  double *out;
} projection_job;

static void project_chunk(void *context, int task, int thread) {
  const projection_job *job = context;
  const span cpgs = nth_span(task, CHUNK_WIDTH, job->data.n_cpgs);
  chunk_load(&job->chunks[thread], &job->data, cpgs);
  chunk_row *products = job->products[thread];
  chunk_combine_all(&job->chunks[thread], job->directions, job->n_directions, products);
  for (ptrdiff_t d = 0; d < job->n_directions; d++)
    memcpy(job->out + d * job->data.n_cpgs + cpgs.first, products[d], cpgs.count * sizeof(double));
}

// `directions` has a column for each sample.
SEXP ffi_project_cpgs(SEXP r_view, SEXP directions, SEXP r_threads) {
  projection_job job = {.data = view_from_r(r_view), .n_directions = Rf_nrows(directions)};
  const int n_cpgs = job.data.n_cpgs, n = job.data.n_samples;
  const int threads = threads_for(Rf_asInteger(r_threads), (double)n_cpgs * n);
  job.directions = scratch(padded_rows(n), job.n_directions * sizeof(double));
  memcpy(job.directions, REAL_RO(directions), Rf_xlength(directions) * sizeof(double));
  job.chunks = new_chunks(threads, n);
  job.products = scratch(threads, sizeof *job.products);
  for (int t = 0; t < threads; t++) job.products[t] = scratch(job.n_directions, sizeof(chunk_row));
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, n_cpgs, job.n_directions));
  job.out = REAL(result);
  run_tasks(project_chunk, &job, count_spans(n_cpgs, CHUNK_WIDTH), threads);
  UNPROTECT(1);
  return result;
}

typedef struct {
  view data;
  int n_loadings;
  const double *loadings;
  chunk *chunks;
  chunk_row **rows;
  double *sums; // by chunk, then padded sample, then loading
} sample_job;

static void weigh_chunk(void *context, int task, int thread) {
  const sample_job *job = context;
  const span cpgs = nth_span(task, CHUNK_WIDTH, job->data.n_cpgs);
  chunk_load(&job->chunks[thread], &job->data, cpgs);
  for (ptrdiff_t c = 0; c < job->n_loadings; c++)
    memcpy(job->rows[thread][c], job->loadings + c * job->data.n_cpgs + cpgs.first,
           cpgs.count * sizeof(double));
  const ptrdiff_t size = (ptrdiff_t)padded_rows(job->data.n_samples) * job->n_loadings;
  chunk_weigh(&job->chunks[thread], job->rows[thread][0], job->n_loadings, job->sums + task * size);
}

// Returns what chunk_weigh() gives for each chunk, as an array of loadings by padded samples by
// chunks.
SEXP ffi_project_samples(SEXP r_view, SEXP loadings, SEXP r_threads) {
  sample_job job = {
      .data = view_from_r(r_view), .n_loadings = Rf_ncols(loadings), .loadings = REAL_RO(loadings)};
  const int n = job.data.n_samples, n_chunks = count_spans(job.data.n_cpgs, CHUNK_WIDTH);
  const int threads = threads_for(Rf_asInteger(r_threads), (double)job.data.n_cpgs * n);
  job.chunks = new_chunks(threads, n);
  job.rows = scratch(threads, sizeof *job.rows);
  for (int t = 0; t < threads; t++) job.rows[t] = scratch(job.n_loadings, sizeof(chunk_row));
  SEXP result = PROTECT(Rf_alloc3DArray(REALSXP, job.n_loadings, padded_rows(n), n_chunks));
  job.sums = REAL(result);
  run_tasks(weigh_chunk, &job, n_chunks, threads);
  UNPROTECT(1);
  return result;
}
