# Mixtures of k profiles lie in k - 1 dimensions. This file finds the samples' scores in them.

REWEIGHTINGS <- 3
# A CpG is left out if the covariates add to the scores at this level.
COVARIATE_P_VALUE <- 0.01
# A sample that the components fit almost exactly says little about its own noise.
LEAST_FREEDOM <- 0.1

#' Principal components in which each CpG is weighted by how well they explain it
#'
#' @param cohort A list from [new_cohort()].
#' @param scores A matrix of samples by dimensions to start from.
#' @return What [regress_cpgs()] and [score_noise()] return, and the `scores`: uncorrelated, with
#'   unit variance.
#' @noRd
mixing_space <- function(cohort, scores) {
  axes <- list(scores = whiten(scores)$scores)
  for (pass in seq_len(REWEIGHTINGS)) {
    # The first scores lack the mixing that goes along with a covariate, and cannot test for it.
    axes <- score_samples(cohort, regress_cpgs(cohort, axes$scores, can_test = pass > 1))
  }
  cpgs <- regress_cpgs(cohort, axes$scores)
  c(list(scores = axes$scores), cpgs, score_noise(cohort, axes))
}

whiten <- function(scores) {
  parts <- svd(scale(scores, scale = FALSE) / sqrt(nrow(scores)))
  whitening <- sweep(parts$v, 2, pmax(parts$d, LEAST_VARIANCE * parts$d[1]), "/")
  list(scores = parts$u * sqrt(nrow(scores)), whitening = whitening)
}

#' Regress every CpG on the scores and the covariates
#'
#' @inheritParams mixing_space
#' @param can_test A flag: leave out the CpGs that the covariates move.
#' @return A list of the scores' `basis` apart from the covariates, and along the CpGs their
#'   `products` with it, their `slopes` on the scores, their residual `variance`, and
#'   their `weights`, which are 0 where the covariates add to the scores.
#' @noRd
regress_cpgs <- function(cohort, scores, can_test = TRUE) {
  n <- nrow(scores)
  # Twice, since the singular vector of a score that the covariates span could point anywhere.
  basis <- regress_out(svd(regress_out(scores, cohort$nuisance))$u, cohort$nuisance)
  products <- project_cpgs(cohort$view, basis, cohort$threads)
  slopes <- products %*% crossprod(basis, scores / n) +
    cohort$explained %*% crossprod(cohort$nuisance, scores / n)
  explained <- rowSums(products^2) + rowSums(cohort$explained^2)
  df <- pmax(cohort$count - ncol(cohort$nuisance) - ncol(scores), 1)
  variance <- pmax((cohort$squares - explained) / df, LEAST_VARIANCE)
  # Constant CpGs say nothing of what is usual.
  usual <- function(values) max(stats::median(values[cohort$squares > 0]), 0, na.rm = TRUE)
  # The median keeps a CpG that is quiet by chance from outweighing the others.
  weights <- (rowSums(products^2) + df * variance) / (variance + usual(variance))^2
  covariate_df <- ncol(cohort$nuisance) - 1
  if (can_test && covariate_df > 0) {
    ratio <- (explained - n * rowSums(slopes^2)) / covariate_df / variance
    # A batch can move every CpG. The half that it moves least must then do.
    critical <- stats::qf(1 - COVARIATE_P_VALUE, covariate_df, stats::median(df))
    weights[ratio > max(critical, usual(ratio))] <- 0
  }
  list(basis = basis, products = products, slopes = slopes, variance = variance, weights = weights)
}

#' One step of principal axis factoring: multiply the basis by the samples' weighted cross-products
#'
#' A sample's own noise adds to the diagonal of those, and is taken off, or a noisy sample would
#' pass for a component.
#'
#' @param cohort A list from [new_cohort()].
#' @param cpgs A list from [regress_cpgs()].
#' @return A list of the new `scores`, the `whitening` that made them from axes of unit length,
#'   those axes' eigen`values`, each sample's `own` noise, and the CpGs' `weights`.
#' @noRd
score_samples <- function(cohort, cpgs) {
  basis <- cpgs$basis
  loadings <- cbind(cpgs$weights * cpgs$products, level_loadings(cohort$level, cpgs$weights))
  sums <- project_centred(cohort, loadings, cpgs$weights)
  lines <- sums$products[, -seq_len(ncol(basis)), drop = FALSE]
  image <- sums$products[, seq_len(ncol(basis))] - lines %*% crossprod(lines, basis)
  squares <- sums$squares - rowSums(lines^2)
  axes <- principal_axes(image, basis)
  own <- pmax(squares - drop(axes$vectors^2 %*% axes$values), 0) /
    pmax(1 - rowSums(basis^2), LEAST_FREEDOM)
  # An axis that is all noise keeps some of its eigenvalue, to be divided by.
  axes <- principal_axes(image - own * basis, basis, axes$values / 4)
  c(whiten(axes$vectors), list(values = axes$values, own = own, weights = cpgs$weights))
}

principal_axes <- function(image, basis, least = 0) {
  small <- eigen(crossprod(basis, image), symmetric = TRUE)
  values <- pmax(small$values, least, LEAST_VARIANCE * max(small$values, 1))
  list(vectors = sweep(image %*% small$vectors, 2, values, "/"), values = values)
}

#' How noisy the scores are
#'
#' Donors move many CpGs together. The residuals of two samples then correlate as strongly as if
#' there were only a few CpGs, and the scores are as noisy as that few would make them.
#'
#' @param cohort A list from [new_cohort()].
#' @param axes A list from [score_samples()].
#' @return A list of the average sample's `noise` covariance, each sample's multiple of that
#'   (`noisiness`), and the number of `independent_cpgs`.
#' @noRd
score_noise <- function(cohort, axes) {
  residual <- residual_gram(cohort, axes$weights, axes$scores)
  kept <- diag(nrow(residual$gram)) - tcrossprod(residual$removed)
  df <- nrow(kept) - ncol(residual$removed)
  own <- max(sum(diag(residual$gram)), LEAST_VARIANCE) / max(df, 1)
  independent <- if (df > 1) pair_spread(residual$gram / own - kept, df)^-2 else 1
  variances <- (own / axes$values + (own / axes$values)^2) / independent
  list(
    noise = crossprod(axes$whitening, variances * axes$whitening), independent_cpgs = independent,
    noisiness = axes$own / max(mean(axes$own), LEAST_VARIANCE)
  )
}

# The root mean square of the products of two different samples, which have `df` dimensions left.
pair_spread <- function(gram, df) sqrt(2 * sum(gram[upper.tri(gram)]^2) / max(df * (df - 1), 1))
