// The profiles' half of a factorisation: for each CpG of a chunk, the levels in [0, 1] of k
// components that fit its values best, given the samples' proportions.
#pragma once

#include "chunk.h"

typedef struct {
  int k, n_known;      // the first n_known profiles are given
  double *proportions; // [sample * k + component], padded with rows of zeros
  double *gram;        // the proportions' k by k cross-products
  double penalty;      // lambda of the penalty lambda t (1 - t), which is linearised at the guess
} profile_problem;

// Brings `gram` up to date with `proportions`.
void profile_problem_update(profile_problem *problem, int n_samples);

// A workspace for one thread.
typedef struct profile_solver profile_solver;
profile_solver *profile_solver_new(int k);

// `profiles` has a row per component. It comes in with the known profiles and a guess in [0, 1] at
// the others. Each CpG's result depends on nothing but its own values and guess.
void solve_profiles(profile_solver *solver, const profile_problem *problem, const chunk *cpg_chunk,
                    chunk_row *profiles);
