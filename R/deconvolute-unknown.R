MIN_UNKNOWN_MARKERS <- 100

# The unknown part's beta value at a marker: like the rest of the sample, or low, middling or high.
# Without a limit on the first state's frequency, any fraction would fit a sample that has none.
UNKNOWN_PRIOR <- list(
  min_markers = MIN_UNKNOWN_MARKERS,
  most_alike = 2 / 3, mean = c(0, 0.07, 0.5, 0.92), variance = c(0, 0.07, 0.2, 0.07)^2
)

# Donors that differ from the reference by one standard deviation read as this much unknown.
UNKNOWN_PER_DONOR_SD <- 2

# How much of an unknown type shows depends on how unlike the known ones it is.
UNKNOWN_RELATIVE_SD <- 0.3

#' The fraction of each sample that none of the reference's types explains
#'
#' @param fit A list from [fit_gls()], with `unknown`.
#' @param noise The model's noise.
#' @param markers An integer vector: how many markers each sample has.
#' @return A list of the `fraction`, NA with too few markers, and its `variance`.
#' @noRd
unknown_fraction <- function(fit, noise, markers) {
  apparent <- fit$unknown[, 1]
  donors <- drop((fit$proportions * (1 - apparent))^2 %*% colMeans(donor_variance(noise)))
  chance <- UNKNOWN_PER_DONOR_SD^2 * donors
  list(
    fraction = replace(sqrt(pmax(apparent^2 - chance, 0)), markers < MIN_UNKNOWN_MARKERS, NA),
    variance = fit$unknown[, 2] + chance + (UNKNOWN_RELATIVE_SD * apparent)^2
  )
}

#' Make room in a solution for a last type, `unknown`
#'
#' @param solution A list with `proportions`, and perhaps their `covariance`.
#' @param unknown A list from [unknown_fraction()].
#' @noRd
add_unknown <- function(solution, unknown) {
  known <- solution$proportions
  rest <- 1 - replace(unknown$fraction, is.na(unknown$fraction), 0)
  solution$proportions <- cbind(known * rest, unknown = unknown$fraction)
  solution$proportions[is.na(solution$rmse), ] <- NA
  if (!is.null(solution$covariance)) {
    slopes <- cbind(-split_remainder(known), unknown = 1) * !is.na(unknown$fraction)
    factors <- array(outer(rest, c(rep(1, ncol(known)), 0)), dim(slopes), dimnames(slopes))
    solution$covariance <- outer_rows(slopes) * unknown$variance +
      spread_covariance(solution$covariance, c(seq_len(ncol(known)), 1), factors)
  }
  solution
}
