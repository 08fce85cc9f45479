# Exchanges rarely find anything after this many passes over the panel.
MAX_EXCHANGE_SWEEPS <- 3L

N_SUBSTITUTES <- 3L

#' The candidates as `panel_search.h` sees them: the noise model, averaged over mixtures
#'
#' @param training A list from [training_model()].
#' @param targets A character vector of the types whose error counts.
#' @noRd
search_problem <- function(training, targets) {
  reference <- training$reference
  noise <- training$noise
  n_types <- ncol(reference)
  # A type's noise enters by its squared proportion, whose mean this is under a flat Dirichlet. It
  # also scales the proportions' covariance, to twice that of such mixtures, so that a small panel
  # does not give up on the types that are hard to tell.
  mean_square <- 2 / (n_types * (n_types + 1))
  centre <- rowMeans(reference)
  contrasts <- reference[, order(!colnames(reference) %in% targets), drop = FALSE] - centre
  list(
    terms = cbind(
      cbind(contrasts, noise$loadings) * sqrt(mean_square),
      READING_SD * cbind(1 - centre, centre), DRIFT_SD * rowMeans(logit_slope(reference))
    ),
    noise = rowSums(noise$variance) * mean_square + noise$floor +
      c(sampling_variance(cbind(centre), training$depth)),
    n_targets = length(targets)
  )
}

#' Add the CpG that most lowers the variance of the targets until the panel is full, then exchange
#'
#' @param problem A list from [search_problem()].
#' @param kept An integer vector of the candidates to start from, which are never exchanged.
#' @param size A whole number, at most the number of candidates.
#' @param sweeps A whole number, the most passes of exchanges. With none, every beginning of the
#'   result is the panel of that size.
#' @return An integer vector of candidates, `kept` first.
#' @noRd
grow_panel <- function(problem, kept, size, sweeps = MAX_EXCHANGE_SWEEPS) {
  stopifnot(length(kept) <= size, size <= nrow(problem$terms))
  c(kept, .Call(ffi_panel_grow, problem, kept, size, sweeps))
}

#' For each CpG of a panel, the candidates that would best make up for its loss
#'
#' @param cpgs An integer vector of candidates.
#' @inheritParams grow_panel
#' @noRd
rank_substitutes <- function(problem, cpgs) {
  ids <- rownames(problem$terms)
  best <- rank_entries(.Call(ffi_panel_substitutes, problem, cpgs, N_SUBSTITUTES))
  new_frame(
    cpg = ids[cpgs[best$list]], rank = best$rank, stand_in = ids[best$cpg], restores = best$score
  )
}
