MIN_FREE_SAMPLES <- 3
MAX_COMPONENTS <- 50
# A sample with fewer values than this among the chosen CpGs cannot be placed.
MIN_SAMPLE_VALUES <- 20
# A singular value below this fraction of the largest is rounding noise.
RANK_TOLERANCE <- 1e-9

#' Read what the reference-free functions share, and the CpGs that they will work on
#'
#' @param view A view of the user's data.
#' @param covariates,scale As the user gave them.
#' @param choose A function of a list like the one returned, which gives positions of CpGs.
#' @param threads A whole number.
#' @param drop_outliers A flag: leave out [failed_samples()].
#' @return The list of [survey_cpgs()] for the samples that can be placed, with their `covariates`,
#'   the chosen `cpgs`, the `betas` there, and along all samples `is_placed`, `is_failed` and
#'   `n_values`.
#' @noRd
read_free_input <- function(view, covariates, scale, choose, threads, drop_outliers) {
  covariates <- aligned_covariates(covariates, view)
  mixtures <- c(survey_cpgs(view, scale, threads), list(covariates = covariates))
  mixtures <- read_chosen(mixtures, choose, threads)
  betas <- mixtures$betas
  # What is left after subtracting nothing is the size of a sample's values.
  sizes <- sample_errors(
    matrix_view(betas), matrix(0, nrow(betas)), matrix(0, ncol(betas)), threads
  )
  is_placed <- sizes$markers >= min(MIN_SAMPLE_VALUES, nrow(betas) / 2) & sizes$rmse > 0
  is_failed <- is_placed & failed_samples(mixtures, threads)
  report_failed(view$sample_ids[is_failed], drop_outliers)
  is_placed <- is_placed & !(is_failed & drop_outliers)
  if (!all(is_placed)) {
    # Those samples had a say in the choice of CpGs, so it is made again.
    mixtures$view <- subset_view(mixtures$view, samples = is_placed)
    check_sample_count(mixtures$view)
    mixtures[c("count", "variance")] <-
      pooled_moments(mixtures$view, threads)[c("count", "variance")]
    mixtures["covariates"] <- list(informative_covariates(covariates[is_placed, , drop = FALSE]))
    mixtures <- read_chosen(mixtures, choose, threads)
  }
  c(mixtures, list(is_placed = is_placed, is_failed = is_failed, n_values = sizes$markers))
}

read_chosen <- function(mixtures, choose, threads) {
  check_samples_differ(mixtures)
  mixtures$cpgs <- choose(mixtures)
  mixtures$betas <- view_matrix(subset_view(mixtures$view, mixtures$cpgs), threads)
  mixtures
}

#' The most variable of the CpGs that follow no covariate, in the order of the data
#'
#' @param mixtures A list from [survey_cpgs()], with `covariates`.
#' @param n A whole number or `Inf`.
#' @param fdr A number.
#' @param threads A whole number.
#' @noRd
clean_variable_cpgs <- function(mixtures, n, fdr, threads) {
  confounded <- confounded_cpgs(mixtures$view, mixtures$covariates, fdr, threads)
  ranked <- rank_by_variance(mixtures)
  is_kept <- ranked %in% unconfounded_cpgs(confounded, n_cpgs(mixtures$view))
  sort(utils::head(ranked[is_kept], n))
}

check_sample_count <- function(view) {
  if (n_samples(view) < MIN_FREE_SAMPLES) {
    abort(c(
      "{.arg {view$arg}} has {n_samples(view)} usable sample{?s}, and at least {MIN_FREE_SAMPLES}
       are needed.",
      i = "Components are found by comparing samples. For few samples, use {.fn deconvolute}."
    ), "too_few")
  }
}

check_samples_differ <- function(survey) {
  check_sample_count(survey$view)
  if (sum(survey$variance > 0) < 2) {
    abort(
      "The samples differ at fewer than two CpGs, so no components can be told apart.", "input"
    )
  }
}

#' Stop unless the data can determine `k` components
#'
#' @param k,n_known Whole numbers.
#' @param betas A double matrix of CpGs by samples.
#' @noRd
check_supported <- function(k, n_known, betas) {
  limits <- c(ncol(betas) - 1 + n_known, nrow(betas), distinct_directions(betas, k) + n_known)
  reasons <- c(
    paste("There are only", ncol(betas), "samples."),
    paste("There are only", nrow(betas), "CpGs to fit."),
    "The samples are copies or exact mixtures of fewer profiles."
  )
  if (k > min(limits)) {
    abort(c(
      "The data cannot support {k} components, only {min(limits)} at most.",
      x = reasons[which.min(limits)]
    ), "k")
  }
}

#' The rank of a matrix if it is below `k`, and else `Inf`
#'
#' Sums of CpGs keep the rank, and leave a matrix with few rows.
#'
#' @inheritParams check_supported
#' @noRd
distinct_directions <- function(betas, k) {
  sums <- rowsum(betas, rep_len(seq_len(4 * k), nrow(betas)), reorder = FALSE, na.rm = TRUE)
  values <- svd(sums, 0, 0)$d
  rank <- sum(values > RANK_TOLERANCE * values[1])
  if (rank < k) rank else Inf
}

#' Profiles that the user gave, along the CpGs of a view
#'
#' @param profiles A reference as [deconvolute()] takes it, or a matrix or vector without ids that
#'   has a row for each CpG.
#' @param cpg_ids A character vector.
#' @param arg A string, the argument's name.
#' @return A matrix in \[0, 1\] with a row for each id, which is NA if `profiles` lacks it.
#' @noRd
profiles_at <- function(profiles, cpg_ids, arg) {
  if (is.numeric(profiles) && length(dim(profiles)) <= 2 && NROW(profiles) == length(cpg_ids)) {
    profiles <- as.matrix(profiles)
    rownames(profiles) <- rownames(profiles) %||% cpg_ids
  }
  profiles <- reference_profiles(profiles, arg)
  rows <- match(cpg_ids, rownames(profiles))
  if (all(is.na(rows))) {
    abort(c(
      "{.arg {arg}} has none of the CpGs that are needed.",
      i = "Needed: {some_of(cpg_ids)}.",
      i = "It has: {some_of(rownames(profiles))}."
    ), "no_overlap")
  }
  colnames(profiles) <- make.unique(check_text(colnames(profiles), arg))
  pmin(pmax(profiles[rows, , drop = FALSE], 0), 1)
}
