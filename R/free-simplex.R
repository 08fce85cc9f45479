#' Reference-free proportions by the simplex method
#'
#' @param cohort A list from [new_cohort()].
#' @param k A whole number from 2 on.
#' @return A list of `proportions` (samples by k), their standard errors `se`, the `cpgs` (rows)
#'   that were used, `details` and `cautions` (sentences, named by their class).
#' @noRd
fit_simplex <- function(cohort, k) {
  simplex <- find_simplex(cohort, k)
  proportions <- nearest_proportions(simplex$vertices, simplex$space)
  variance <- proportion_variance(simplex, cohort$observed)
  is_blurred <- (cohort$scree$has_donors || cohort$scree$k > k) && LEAST_SEPARATION >
    min(separations(proportions, departure_products(simplex$vertices, simplex$space)))
  caution <- if (cohort$scree$k < k) {
    paste("Fewer than", k, "components stand out from the noise.")
  } else if (is_blurred) {
    "Some components look like variants of one cell type."
  }
  details <- list(
    alpha = simplex$alpha, log_posterior = simplex$value,
    cpg_evidence = simplex$model$evidence %||% 0
  )
  simplex_result(simplex$space, proportions, variance, caution, details)
}

#' Find the dimensions of a cohort's mixing, and the vertices in them
#'
#' @inheritParams fit_simplex
#' @return A fit as from [place_vertices()], with its `space` and the vertices
#'   `from_samples` alone.
#' @noRd
find_simplex <- function(cohort, k) {
  scree <- cohort$scree
  n_vertices <- if (scree$has_donors) min(k + SPARE_VERTICES, max(scree$steps$k)) else scree$k
  start <- if (n_vertices > k) {
    draft_components(cohort, n_vertices)[[k]]$proportions[, -1, drop = FALSE]
  } else {
    leading_scores(cohort, k)
  }
  space <- mixing_space(cohort, start)
  enclosing <- enclose_samples(space)
  fit <- place_vertices(enclosing, space, profile_model(cohort, space))
  c(fit, list(space = space, from_samples = enclosing$vertices))
}

#' What [fit_simplex()] returns
#'
#' @param space A list from [mixing_space()].
#' @param proportions,variance Matrices of samples by components.
#' @param doubt A sentence that says why the proportions are not determined, or `NULL`.
#' @param details A list of further details.
#' @noRd
simplex_result <- function(space, proportions, variance, doubt = NULL, details = NULL) {
  uncertainty <- sqrt(stats::median(rowMeans(variance)))
  if (uncertainty > MAX_UNCERTAINTY) {
    doubt <- c(doubt, sprintf("A proportion may well be off by %.2f.", min(uncertainty, 1)))
  }
  list(
    proportions = proportions, se = sqrt(variance), cpgs = which(space$weights > 0),
    details = c(details, list(uncertainty = uncertainty)),
    cautions = if (length(doubt) > 0) {
      c(undetermined = paste(
        "These data do not determine the proportions.", paste(doubt, collapse = " "),
        "Trust how they vary between samples more than their levels."
      ))
    }
  )
}
