// What all glue shares. R checks types and sizes before it calls, so glue only unpacks and packs.
#pragma once

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <R.h>
#include <Rinternals.h>

#include "routines.h"
#include "scratch.h"
#include "threads.h"
#include "view.h"

// The element of that name, or NULL.
SEXP list_element(SEXP list, const char *name);

// Stores `value` in the list, which protects it, and returns it.
SEXP set_element(SEXP list, int position, SEXP value);

// An in-memory view made by as_view().
view view_from_r(SEXP r_view);

// Runs a job's tasks on `threads` threads, a number from threads_for(). Shows progress if it takes
// long, and leaves by an R condition if the user interrupts. Keep each task under a tenth of a
// second.
void run_tasks(task_function run, void *job, int n_tasks, int threads);

// c(low, high) over the ranges that `n` threads saw.
SEXP range_to_r(const value_range *ranges, int n);
