#include "ffi.h"

#include "sites.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { PIECE_VALUES = 1 << 15, TURNED_SIDE = 128 };

typedef struct {
  view data;
  double *out;
  value_range *ranges;
  int cpgs_per_task, samples_per_task, cpg_spans;
} gather_job;

static void gather_piece(void *context, int task, int thread) {
  const gather_job *job = context;
  const view *data = &job->data;
  const span cpgs = nth_span(task % job->cpg_spans, job->cpgs_per_task, data->n_cpgs);
  const span samples = nth_span(task / job->cpg_spans, job->samples_per_task, data->n_samples);
  double *out = job->out + (ptrdiff_t)samples.first * data->n_cpgs + cpgs.first;
  view_load(data, cpgs, samples, out, data->n_cpgs);
  for (int i = 0; i < samples.count; i++, out += data->n_cpgs)
    job->ranges[thread] = widen_range(job->ranges[thread], out, cpgs.count, NA_REAL);
}

// A view as a matrix with NA for NaN, and the range of its values. Each piece is checked while it
// is in cache: further passes would add a fifth to the time of parsing a file.
SEXP ffi_view_matrix(SEXP r_view, SEXP r_threads) {
  gather_job job = {.data = view_from_r(r_view)};
  const int n_cpgs = job.data.n_cpgs, n_samples = job.data.n_samples;
  const int threads = threads_for(Rf_asInteger(r_threads), (double)n_cpgs * n_samples);
  job.cpgs_per_task = job.data.cpgs_in_rows ? PIECE_VALUES : TURNED_SIDE;
  job.samples_per_task = job.data.cpgs_in_rows ? PIECE_VALUES / (n_cpgs + 1) + 1 : TURNED_SIDE;
  job.cpg_spans = count_spans(n_cpgs, job.cpgs_per_task);
  job.ranges = scratch(threads, sizeof *job.ranges);
  for (int t = 0; t < threads; t++) job.ranges[t] = (value_range){INFINITY, -INFINITY};

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"values", "range", ""}));
  job.out = REAL(set_element(result, 0, Rf_allocMatrix(REALSXP, n_cpgs, n_samples)));
  run_tasks(gather_piece, &job, job.cpg_spans * count_spans(n_samples, job.samples_per_task),
            threads);
  set_element(result, 1, range_to_r(job.ranges, threads));
  UNPROTECT(1);
  return result;
}

// Makes R grow its heap by asking for memory that is never touched, and is let go at once.
SEXP ffi_grow_heap(SEXP bytes) {
  (void)R_alloc((size_t)Rf_asReal(bytes), 1);
  return R_NilValue;
}

// Which of a data frame's columns are plain doubles. vapply() is slow on a million columns.
SEXP ffi_is_plain_double(SEXP columns) {
  const int n = Rf_length(columns);
  SEXP result = PROTECT(Rf_allocVector(LGLSXP, n));
  int *is_plain = LOGICAL(result);
  for (int j = 0; j < n; j++) {
    SEXP column = VECTOR_ELT(columns, j);
    is_plain[j] = TYPEOF(column) == REALSXP && !Rf_isObject(column) && !Rf_isArray(column);
  }
  UNPROTECT(1);
  return result;
}

static site site_of(SEXP id) {
  const char *text = Rf_getCharCE(id) == CE_BYTES ? CHAR(id) : Rf_translateCharUTF8(id);
  return (site){text, site_length(text, strlen(text))};
}

static bool has_suffix(const char *id) {
  return strchr(id, '_') && site_length(id, strlen(id)) < strlen(id);
}

// R's strings lie scattered, each behind a header.
enum { IDS_AHEAD = 16, TEXT_OFFSET = 48 };

// R stores equal strings of one encoding once. So only those whose addresses share a bit of a small
// table, which stays in cache, can be repeats.
static bool has_repeats(SEXP ids) {
  enum { BYTES_PER_BIT = 32, BITS_PER_ID = 8 };
  const size_t n = Rf_length(ids), n_bits = BITS_PER_ID * site_table_slots((int)n);
  const SEXP *id = STRING_PTR_RO(ids);
  uint8_t *once = scratch(n_bits / 8, 1), *twice = scratch(n_bits / 8, 1);
  size_t n_collisions = 0;
  for (size_t i = 0; i < n; i++) {
    const size_t bit = (uintptr_t)id[i] / BYTES_PER_BIT & (n_bits - 1);
    const uint8_t mask = 1 << bit % 8, again = once[bit / 8] & mask;
    once[bit / 8] |= mask;
    if (again) twice[bit / 8] |= mask;
    n_collisions += again != 0;
  }
  if (n_collisions == 0) return false;
  SEXP suspects = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)(2 * n_collisions)));
  R_xlen_t count = 0;
  for (size_t i = 0; i < n; i++) {
    const size_t bit = (uintptr_t)id[i] / BYTES_PER_BIT & (n_bits - 1);
    if (twice[bit / 8] >> bit % 8 & 1) SET_STRING_ELT(suspects, count++, id[i]);
  }
  const bool is_repeated = Rf_any_duplicated(PROTECT(Rf_xlengthgets(suspects, count)), FALSE) > 0;
  UNPROTECT(2);
  return is_repeated;
}

// Whether no id is NA, has a suffix or is repeated. This usual case should cost one quick pass.
SEXP ffi_are_plain_ids(SEXP ids) {
  const int n = Rf_length(ids);
  const SEXP *id = STRING_PTR_RO(ids);
  const char *previous = "";
  bool ascending = true, is_native = true;
  for (int i = 0; i < n; i++) {
    if (i + IDS_AHEAD < n) __builtin_prefetch((const char *)id[i + IDS_AHEAD] + TEXT_OFFSET);
    const char *text = CHAR(id[i]);
    if (id[i] == NA_STRING || has_suffix(text)) return Rf_ScalarLogical(FALSE);
    ascending = ascending && strcmp(previous, text) < 0;
    is_native = is_native && Rf_getCharCE(id[i]) == CE_NATIVE;
    previous = text;
  }
  // The same text has other bytes in another encoding.
  if (!is_native) return Rf_ScalarLogical(Rf_any_duplicated(ids, FALSE) == 0);
  return Rf_ScalarLogical(ascending || !has_repeats(ids));
}

// `ids` without design suffixes: the same vector if none has one.
SEXP ffi_cpg_sites(SEXP ids) {
  const int n = Rf_length(ids);
  const SEXP *id = STRING_PTR_RO(ids);
  SEXP result = ids;
  for (int i = 0; i < n; i++) {
    const int length = (int)site_length(CHAR(id[i]), LENGTH(id[i]));
    if (length == LENGTH(id[i])) continue;
    if (result == ids) result = PROTECT(Rf_duplicate(ids));
    SET_STRING_ELT(result, i, Rf_mkCharLenCE(CHAR(id[i]), length, Rf_getCharCE(id[i])));
  }
  if (result != ids) UNPROTECT(1);
  return result;
}

// Finds the probes of each wanted site among `ids`, without making a string for each id. Returns
// each site's first probe or 0, and the chain of further probes, or NULL if there are none.
SEXP ffi_find_probes(SEXP wanted, SEXP ids) {
  const int n_wanted = Rf_length(wanted), n_ids = Rf_length(ids);
  const SEXP *wanted_id = STRING_PTR_RO(wanted), *id = STRING_PTR_RO(ids);
  site *sites = scratch(n_wanted, sizeof *sites);
  const size_t n_slots = site_table_slots(n_wanted);
  const site_table table = {sites, scratch(n_slots, sizeof(int)), n_slots};
  for (int i = n_wanted - 1; i >= 0; i--) {
    sites[i] = site_of(wanted_id[i]);
    *site_table_find(&table, sites[i]) = i + 1;
  }

  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"first", "next_replicate", ""}));
  int *first = INTEGER(set_element(result, 0, Rf_allocVector(INTSXP, n_wanted))), *next = NULL;
  for (int i = 0; i < n_wanted; i++) first[i] = 0;
  for (int i = n_ids - 1; i >= 0; i--) {
    const int position = *site_table_find(&table, site_of(id[i]));
    if (position == 0) continue;
    if (first[position - 1] > 0) {
      if (!next) {
        next = INTEGER(set_element(result, 1, Rf_allocVector(INTSXP, n_ids)));
        memset(next, 0, n_ids * sizeof *next);
      }
      next[i] = first[position - 1];
    }
    first[position - 1] = i + 1;
  }
  UNPROTECT(1);
  return result;
}

// The chromosome, start and end of ids such as chr1:10497 and chr1:100-200, and NA for other ids.
SEXP ffi_id_places(SEXP ids) {
  const int n = Rf_length(ids);
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"chr", "start", "end", ""}));
  SEXP chromosomes = set_element(result, 0, Rf_allocVector(STRSXP, n));
  int *start = INTEGER(set_element(result, 1, Rf_allocVector(INTSXP, n)));
  int *end = INTEGER(set_element(result, 2, Rf_allocVector(INTSXP, n)));
  for (int i = 0; i < n; i++) {
    SEXP id = STRING_ELT(ids, i);
    const int length = parse_place(CHAR(id), &start[i], &end[i]);
    if (length == 0) start[i] = end[i] = NA_INTEGER;
    SET_STRING_ELT(chromosomes, i,
                   length == 0 ? NA_STRING : Rf_mkCharLenCE(CHAR(id), length, Rf_getCharCE(id)));
  }
  UNPROTECT(1);
  return result;
}
