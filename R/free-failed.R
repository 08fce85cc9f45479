# Samples are regressed on this many others, at this many CpGs.
PREDICTING_SAMPLES <- 25
PREDICTED_CPGS <- 500
# A sample of a rare type looks for its like among this many of the worst explained.
RELATIVES <- 200
# Among fewer, a sound sample may hold much of a type that the others lack.
MIN_SCREENED_SAMPLES <- 10
# Real mixtures leave less of their variance. The only sample of a distant type may leave more.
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
  betas <- unname(view_matrix(some, threads))
  filled <- fill_with_means(betas)
  # A sample that is mostly means holds a part of each failed one, and would explain it.
  gaps <- colMeans(is.na(betas))
  fuller <- which(gaps <= max(MAX_MISSING_FRACTION, stats::median(gaps)))
  usual <- fuller[scattered(length(fuller), PREDICTING_SAMPLES)]
  left <- unexplained_fractions(residuals_on(filled, usual), betas)
  typical <- stats::median(left)
  ratio <- POOR_FIT_MEDIANS^2
  limit <- max(MAX_UNEXPLAINED, min(ratio * typical, 1 - (1 - typical) / ratio))

  # Samples of a rare type explain each other, and failed ones do not.
  relatives <- utils::head(fuller[order(-left[fuller])], RELATIVES)
  odd <- which(left > limit)
  left[odd] <- vapply(odd, function(i) {
    others <- setdiff(usual, i)
    samples <- c(i, others, setdiff(relatives, c(i, others)))
    # Means among its own values would make a sound sample look odd.
    unexplained_with_relative(filled[!is.na(betas[, i]), samples, drop = FALSE], length(others))
  }, 0)
  left > limit
}

#' The residuals of each sample's regression on other samples
#'
#' @param betas A double matrix of CpGs by samples, without gaps.
#' @param others An integer vector, the samples to regress on. Each is regressed on the rest.
#' @noRd
residuals_on <- function(betas, others) {
  centred <- scale(betas, scale = FALSE)
  predictors <- centred[, others, drop = FALSE]
  inverse <- solve(crossprod(predictors) + diag(LEAST_VARIANCE, length(others)))
  duals <- predictors %*% inverse
  residuals <- centred - duals %*% crossprod(predictors, centred)
  residuals[, others] <- duals / rep(diag(inverse), each = nrow(betas))
  residuals
}

#' The fraction of each sample's variance that its residuals leave, where it has values
#'
#' @param residuals,betas Double matrices of CpGs by samples. Only `betas` may have gaps.
#' @noRd
unexplained_fractions <- function(residuals, betas) {
  squares <- function(x) colSums(x^2, na.rm = TRUE) + LEAST_VARIANCE
  squares(residuals * !is.na(betas)) / squares(scale(betas, scale = FALSE))
}

#' The same for the first sample, given `n_others` that follow it and the best one of the rest
#' @noRd
unexplained_with_relative <- function(betas, n_others) {
  residuals <- residuals_on(betas, 1 + seq_len(n_others))
  own <- residuals[, 1, drop = FALSE]
  rest <- residuals[, -seq_len(1 + n_others), drop = FALSE]
  products <- c(crossprod(own, rest))
  slopes <- products / (colSums(rest^2) + LEAST_VARIANCE)
  best <- which.max(slopes * products)
  left <- own - rest[, best, drop = FALSE] %*% slopes[best]
  unexplained_fractions(left, betas[, 1, drop = FALSE])[[1]]
}

#' Warn of [failed_samples()]
#'
#' @param ids A character vector, those samples.
#' @param are_dropped A flag.
#' @noRd
report_failed <- function(ids, are_dropped) {
  if (length(ids) > 0) {
    warn(c(
      "Samples that are unlike any mixture of the others were
       {if (are_dropped) 'left out' else 'kept'}: {some_of(ids)}.",
      i = "Their arrays may have failed, or each may be the only sample of its type.",
      i = if (are_dropped) {
        "To keep them, set {.code drop_outliers = FALSE}. A failed array distorts all proportions."
      } else {
        "A failed array reads as a type of its own. Leave them out with {.code drop_outliers =
         TRUE}."
      }
    ), "poor_fit")
  }
}
