# Samples are regressed on this many others, at this many CpGs.
PREDICTING_SAMPLES <- 25
PREDICTED_CPGS <- 500
# Among fewer, a sound sample may hold much of a type that the others lack.
MIN_SCREENED_SAMPLES <- 10
# Nearly all real samples, even of a type that no other holds, leave less of their variance.
MAX_UNEXPLAINED <- 0.5

#' Which samples are unlike any combination of the others, as a failed array is
#'
#' The fit cannot show this, since such a sample gets a component of its own.
#'
#' @param survey A list from [survey_cpgs()].
#' @param threads A whole number.
#' @return A logical vector along the samples.
#' @noRd
failed_samples <- function(survey, threads) {
  cpgs <- well_measured(survey)
  if (n_samples(survey$view) < MIN_SCREENED_SAMPLES || length(cpgs) < PREDICTED_CPGS / 2) {
    return(logical(n_samples(survey$view)))
  }
  some <- subset_view(survey$view, cpgs[scattered(length(cpgs), PREDICTED_CPGS)])
  betas <- view_matrix(some, threads)
  # Many means among its own values would make a sound sample look odd.
  is_judged <- unname(colMeans(is.na(betas))) <= MAX_MISSING_FRACTION
  betas <- fill_with_means(betas)
  usual <- scattered(ncol(betas), PREDICTING_SAMPLES)
  left <- unexplained_fractions(betas, usual)
  limit <- max(MAX_UNEXPLAINED, POOR_FIT_MEDIANS^2 * stats::median(left))
  odd <- which(is_judged & left > limit)
  if (length(odd) > 1) {
    # Samples of a rare type explain each other, and failed ones do not.
    left <- unexplained_fractions(betas, union(usual, odd[scattered(length(odd), length(usual))]))
  }
  is_judged & left > limit
}

#' The fraction of each sample's variance that a regression on other samples leaves
#'
#' @param betas A double matrix of CpGs by samples, without gaps.
#' @param others An integer vector, the samples to regress on.
#' @noRd
unexplained_fractions <- function(betas, others) {
  centred <- unname(betas) - rep(colMeans(betas), each = nrow(betas))
  products <- crossprod(centred[, others], centred)
  inverse <- solve(products[, others] + diag(LEAST_VARIANCE, length(others)))
  totals <- colSums(centred^2) + LEAST_VARIANCE
  left <- totals - colSums(products * (inverse %*% products))
  # Each of the predictors is regressed on the rest of them.
  replace(left, others, 1 / diag(inverse)) / totals
}
