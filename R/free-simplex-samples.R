# What the samples say about the vertices: their proportions are Dirichlet, seen through noise.

# Below this, a Dirichlet's density piles up so sharply at 0 that noise alone decides its fit.
LEAST_ALPHA <- 0.15
# The logs of the Dirichlet's parameters have a standard normal mean, and this SD about it.
ALPHA_SPREAD_SD <- 0.3

#' Log-likelihood of the samples, with the prior of the Dirichlet's parameters
#'
#' A Dirichlet density is a product of gamma densities on the plane where proportions sum to 1.
#' Each is blurred by its proportion's noise.
#'
#' @param unmixing A k by k matrix that turns points into proportions.
#' @param alpha A double vector, the Dirichlet's k parameters.
#' @param points A matrix with a 1 and the scores of each sample in a row.
#' @param noise Their k by k noise covariance.
#' @param blur A number: noise SD that is added to every proportion's.
#' @return A list of the `value` and its derivatives by `unmixing` and `alpha`.
#' @noRd
samples_likelihood <- function(unmixing, alpha, points, noise, blur) {
  n <- nrow(points)
  total <- sum(alpha)
  noise_pull <- noise %*% unmixing
  sd <- sqrt(colSums(unmixing * noise_pull) + blur^2)
  variance <- sum(sd^2)
  standard <- t(points %*% unmixing) / sd
  edge <- blurred_power(standard - total * sd, alpha)
  per_sample <- sum((alpha - 1) * log(sd) - lgamma(alpha)) + lgamma(total) +
    (total^2 * variance + log1p(total * variance)) / 2 + c(determinant(unmixing)$modulus)
  shrinkage <- 1 / (1 + total * variance)
  by_sd <- n * ((alpha - 1) / sd + sd * total * (total + shrinkage)) -
    rowSums(edge$by_position * (standard / sd + total))
  by_total <- n * (digamma(total) + variance * (total + shrinkage / 2)) - sum(edge$by_position * sd)
  prior <- alpha_prior(alpha)
  list(
    value = sum(edge$value) + n * per_sample + prior$value,
    unmixing = t((edge$by_position / sd) %*% points + t(noise_pull) * by_sd / sd) +
      n * t(solve(unmixing)),
    alpha = rowSums(edge$by_alpha) + n * (log(sd) - digamma(alpha)) + by_total + prior$alpha
  )
}

#' The log of the integral of `x^(alpha - 1) * dnorm(position - x)` over positive `x`
#'
#' Laplace's approximation in `log(x)`, with the error of Stirling's formula added where the
#' integrand is a gamma density.
#'
#' @param position A matrix with a row for each of `alpha`.
#' @param alpha A positive double vector.
#' @return A list of matrices: the `value`, and its derivatives `by_position` and `by_alpha`.
#' @noRd
blurred_power <- function(position, alpha) {
  far <- (abs(position) + sqrt(position^2 + 4 * alpha)) / 2
  mode <- ifelse(position > 0, far, alpha / far)
  curvature <- mode^2 + alpha
  stirling <- lgamma(alpha) - (alpha - 0.5) * log(alpha) + alpha - log(2 * pi) / 2
  stirling_slope <- digamma(alpha) - log(alpha) + 0.5 / alpha
  by_curvature <- -(0.5 + stirling * alpha / curvature) / curvature
  list(
    value = alpha * log(mode) - ((alpha / mode)^2 + log(curvature)) / 2 +
      stirling * alpha / curvature,
    by_position = alpha / mode + by_curvature * 2 * mode^3 / curvature,
    by_alpha = log(mode) + by_curvature * (1 + 2 * mode^2 / curvature) +
      (stirling + alpha * stirling_slope) / curvature
  )
}

alpha_prior <- function(alpha) {
  level <- mean(log(alpha))
  spread <- log(alpha) - level
  list(
    value = -(level^2 + sum(spread^2) / ALPHA_SPREAD_SD^2) / 2,
    alpha = -(level / length(alpha) + spread / ALPHA_SPREAD_SD^2) / alpha
  )
}
