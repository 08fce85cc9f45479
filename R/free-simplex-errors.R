N_HALVES <- 6
# What the three sources of error count for. The first two see only a part of what donors do, and
# are raised to where intervals cover the truth in mixtures of real donors.
ERROR_WEIGHTS <- c(noise = 3, halves = 2, model = 1 / 4)
# Even where all three vanish, profiles follow their model only roughly.
LEAST_SE <- 0.01
# Beyond this standard error, a 95% interval spans a third of the range.
MAX_UNCERTAINTY <- 0.08

#' The vertices that half of the samples and half of the CpGs give
#'
#' @param draw A whole number, which picks the halves.
#' @param fit A list from [place_vertices()].
#' @param space A list from [mixing_space()].
#' @noRd
refit_half <- function(draw, fit, space) {
  half <- function(n, least) scattered(n, max(n / 2, least), draw)
  space$scores <- space$scores[half(nrow(space$scores), length(fit$alpha) + 1), , drop = FALSE]
  if (!is.null(fit$model)) {
    fit$model$evidence <- fit$model$evidence / 2
    fit$model$classes <- lapply(fit$model$classes, function(class) {
      cpgs <- half(length(class$weights), 1)
      class$coordinates <- class$coordinates[, cpgs, drop = FALSE]
      class$weights <- sum(class$weights) * proportions(class$weights[cpgs])
      class
    })
  }
  climb_posterior(fit, space, min(BLURS), ITERATIONS_PER_ROUND / 2)$vertices
}

#' The variance of each proportion, as a matrix of samples by components
#'
#' Imputed values neither show noise nor average it out, so the fraction observed counts twice.
#'
#' @param simplex A list from [find_simplex()].
#' @param observed A double vector: the fraction of each sample's values that was not imputed.
#' @noRd
proportion_variance <- function(simplex, observed) {
  space <- simplex$space
  best <- nearest_proportions(simplex$vertices, space)
  squares <- function(vertices) (nearest_proportions(vertices, space) - best)^2
  halves <- lapply(seq_len(N_HALVES), function(draw) squares(refit_half(draw, simplex, space)))
  unmixing <- solve(simplex$vertices)[-1, , drop = FALSE]
  noise <- outer(space$noisiness, colSums(unmixing * (space$noise %*% unmixing)))
  of_vertices <- ERROR_WEIGHTS[["halves"]] * Reduce(`+`, halves) / N_HALVES +
    ERROR_WEIGHTS[["model"]] * rep(colMeans(squares(simplex$from_samples)), each = nrow(best))
  LEAST_SE^2 + ERROR_WEIGHTS[["noise"]] * noise / observed^2 + of_vertices / mean(observed)^2
}
