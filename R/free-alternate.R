# Enough for the fitted values to settle, which they do long before the profiles.
SETTLING_ROUNDS <- 30L

#' Factorise beta values into profiles and proportions by alternating least squares
#'
#' Minimises `RSS / 2 + lambda * sum(t * (1 - t))` over the values that are not missing, with
#' profiles `t` in \[0, 1\]. A round solves the profiles and then the proportions; the first round
#' from given profiles solves only the proportions.
#'
#' @param view A view in memory, such as `matrix_view(betas)`. It is copied once.
#' @param starts A list of starts. Each is a list with `proportions` (samples by components, the
#'   known ones first) or `profiles` (CpGs by the components that are not known).
#' @param known A matrix of the view's CpGs by the components whose profiles are given, or `NULL`.
#' @param constraint One of `CONSTRAINTS`, for each sample's proportions.
#' @param max_rounds A whole number.
#' @param lambda A number, the weight of the penalty.
#' @param extrapolate A flag: speed up by momentum. Rounds that overshoot are discarded.
#' @param min_gain,min_change Numbers: stop when a round lowers the RSS by less than the first, or
#'   changes both factors by less than the second in root mean square.
#' @param threads A whole number.
#' @return For each start, a list of `profiles`, `proportions`, `rss` (by sample), `objective`
#'   (after each round that was kept), `rounds` and `converged`.
#' @noRd
alternate <- function(view, starts, known = NULL, constraint = "simplex", max_rounds = 100L,
                      lambda = 0, extrapolate = TRUE, min_gain = 0, min_change = 0, threads = 1L) {
  known <- known %||% matrix(0, n_cpgs(view), 0)
  starts <- lapply(starts, complete_start, known, n_samples(view))
  settings <- list(
    k = nrow(starts[[1]]$proportions), n_known = ncol(known),
    constraint = match(constraint, CONSTRAINTS) - 1L, max_rounds = max_rounds, lambda = lambda,
    extrapolate = extrapolate, min_gain = min_gain, min_change = min_change
  )
  stopifnot(nrow(known) == n_cpgs(view), !is.na(settings$constraint), max_rounds >= 1)
  lapply(.Call(ffi_alternate, view, starts, settings, threads), function(fit) {
    c(list(proportions = t(fit$proportions)), fit[names(fit) != "proportions"])
  })
}

complete_start <- function(start, known, n_samples) {
  profiles <- cbind(known, start$profiles)
  proportions <- start$proportions %||% matrix(1 / ncol(profiles), n_samples, ncol(profiles))
  stopifnot(nrow(proportions) == n_samples, ncol(profiles) <= ncol(proportions))
  list(profiles = profiles, proportions = t(proportions))
}

#' The profiles in \[0, 1\] that fit every CpG best, given the proportions
#'
#' @param view A view, in memory or on disk.
#' @param proportions A double matrix of samples by components, without NA.
#' @inheritParams alternate
#' @return A matrix of CpGs by components, without names.
#' @noRd
fit_profiles <- function(view, proportions, known = NULL, threads = 1L) {
  known <- known %||% matrix(0, n_cpgs(view), 0)
  stopifnot(nrow(proportions) == n_samples(view), nrow(known) == n_cpgs(view))
  stack_rows(map_blocks(view, block_profiles, t(proportions), known, threads))
}

block_profiles <- function(block, proportions, known, threads) {
  known <- known[block$offset + seq_len(n_cpgs(block)), , drop = FALSE]
  .Call(ffi_fit_profiles, block, proportions, known, threads)
}

#' Each sample's number of values (`markers`), and its `rmse` about a factorisation
#'
#' @param view A view in memory.
#' @param profiles A double matrix of its CpGs by components, without NA.
#' @inheritParams fit_profiles
#' @noRd
sample_errors <- function(view, profiles, proportions, threads = 1L) {
  stopifnot(c(dim(profiles), n_samples(view)) == c(n_cpgs(view), rev(dim(proportions))))
  by_chunk <- .Call(ffi_sample_residuals, view, t(proportions), profiles, threads)
  markers <- n_cpgs(view) - rowSums(by_chunk$missing)
  list(markers = markers, rmse = sqrt(rowSums(by_chunk$squares) / markers))
}

#' The values that a factorisation gives for some cells
#'
#' @param fit An element of the result of [alternate()].
#' @param cells A matrix with the CpG and the sample of each cell in a row.
#' @noRd
fitted_cells <- function(fit, cells) {
  term <- function(sum, k) sum + fit$profiles[cells[, 1], k] * fit$proportions[cells[, 2], k]
  Reduce(term, seq_len(ncol(fit$profiles)), 0)
}
