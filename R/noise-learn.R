# Simulated donors may not vary at all.
MIN_LEVEL <- 1e-4

# With one donor, this part of what sets a type apart from its nearest neighbour may be that
# donor's.
QUIRK_SD <- 0.5

# The components of fewer donors are chance, and mislead the search.
MIN_FACTOR_DONORS <- 6

# These bound the work. More donors or factors did not lower the error.
MAX_FACTOR_DONORS <- 40
MAX_FACTORS <- 12

#' Learn the reference and the noise model of ?noise_model from purified samples
#'
#' @param values A matrix of beta values, CpGs by samples. It may hold NA.
#' @param classes A factor along the samples. Those with NA are left out, and no level is unused.
#' @param assay_sd A number.
#' @param depth A matrix like `values`, or `NULL`.
#' @return A list of the `reference` and its `noise`, as [default_noise()] describes it.
#' @noRd
learn_model <- function(values, classes, assay_sd, depth = NULL) {
  moments <- class_moments(matrix_view(values), classes)
  counts <- tabulate(classes)
  reference <- if (is.null(depth)) moments$mean else depth_weighted_means(values, depth, classes)
  # Only a CpG that the user keeps can lack a type, and only in a fold.
  reference <- fill_with_means(
    reference, rowMeans(values[, !is.na(classes), drop = FALSE], na.rm = TRUE)
  )

  shape <- variance_shape(reference)
  levels <- noise_levels(moments$variance / shape, pmax(moments$count - 1, 0))
  donors <- scale_columns(shape, levels$type) * levels$cpg
  total_depth <- if (!is.null(depth)) class_sums(depth, classes)
  list(reference = reference, noise = list(
    variance = scale_columns(donors, 1 + 1 / counts) +
      unseen_variance(reference, counts, levels$mean) + sampling_variance(reference, total_depth),
    loadings = donor_factors(values, classes, reference, sqrt(donors)),
    floor = assay_sd^2, level = 2 * levels$mean
  ))
}

class_sums <- function(values, classes) {
  moments <- class_moments(matrix_view(values), classes)
  moments$mean * moments$count
}

#' Each type's mean, with every sample weighted by one over its variance from donors and reads
#'
#' @inheritParams learn_model
#' @noRd
depth_weighted_means <- function(values, depth, classes) {
  weights <- 1 / (DEFAULT_LEVEL + least_calls(values) / depth)
  class_sums(weights * values, classes) / class_sums(weights, classes)
}

#' Split variances into a level for each type and a factor for each CpG
#'
#' @param ratios A matrix of variances over their shapes, CpGs by types.
#' @param df A matrix like it, their degrees of freedom.
#' @return A list of the levels of each `type`, their `mean`, and the factor of each `cpg`.
#' @noRd
noise_levels <- function(ratios, df) {
  is_replicated <- colSums(df) > 0
  if (!any(is_replicated)) {
    return(list(type = rep(DEFAULT_LEVEL / 2, ncol(df)), mean = DEFAULT_LEVEL / 2, cpg = 1))
  }
  own <- colSums(ratios * df) / pmax(colSums(df), 1)
  mean <- max(mean(own[is_replicated]), MIN_LEVEL)
  type <- (colMeans(df) * own + SCALE_DF * mean) / (colMeans(df) + SCALE_DF)
  pooled <- drop((ratios * df) %*% (1 / type)) / pmax(rowSums(df), 1)
  list(type = type, mean = mean, cpg = squeeze_variances(pooled, rowSums(df), 1))
}

#' Moderate sample variances by empirical Bayes (Smyth 2004)
#'
#' The prior's degrees of freedom come from how far the log variances scatter beyond chance.
#'
#' @param variances A double vector.
#' @param df A vector as long, their degrees of freedom.
#' @param prior A number, the variance to shrink towards.
#' @noRd
squeeze_variances <- function(variances, df, prior = stats::weighted.mean(variances, df)) {
  half <- df[df > 0] / 2
  logs <- log(pmax(variances[df > 0], 1e-5 * prior)) - digamma(half) + log(half)
  excess <- stats::var(logs) - mean(trigamma(half))
  bounds <- c(1e-3, 1e6)
  if (!isTRUE(excess > trigamma(bounds[2]))) {
    return(rep(prior, length(variances)))
  }
  root <- stats::uniroot(function(x) trigamma(exp(x)) - excess, log(bounds), tol = 1e-10)$root
  (df * variances + 2 * exp(root) * prior) / (df + 2 * exp(root))
}

#' The variance that the donors at hand do not show: of other studies, and of their own quirks
#'
#' @param reference A matrix of CpGs by types.
#' @param counts An integer vector, the donors of each type.
#' @param level A number, the donors' mean variance over its shape.
#' @noRd
unseen_variance <- function(reference, counts, level) {
  by_size <- order(row(reference), reference)
  steps <- diff(reference[by_size])
  steps[seq_along(steps) %% ncol(reference) == 0] <- Inf
  nearest <- replace(reference, by_size, pmin(c(Inf, steps), c(steps, Inf)))
  level * variance_shape(reference) + scale_columns(nearest, QUIRK_SD / counts)^2
}

#' The strongest ways in which a type's donors differ at many CpGs at once
#'
#' @param reference,sd Matrices of CpGs by types: the donors' means and standard deviations.
#' @inheritParams learn_model
#' @return A matrix of CpGs by factors, with columns named by their types.
#' @noRd
donor_factors <- function(values, classes, reference, sd) {
  members <- split(seq_along(classes), classes)
  types <- which(lengths(members) >= MIN_FACTOR_DONORS)
  parts <- lapply(types, function(k) {
    n <- length(members[[k]])
    donors <- members[[k]][round(seq(1, n, length.out = min(n, MAX_FACTOR_DONORS)))]
    scores <- (values[, donors, drop = FALSE] - reference[, k]) / sd[, k]
    scores[!is.finite(scores)] <- 0
    scatter <- sample_gram(matrix_view(scores))
    axes <- eigen(scatter, symmetric = TRUE)
    excess <- pmax(axes$values - sum(diag(scatter)) / min(n - 1, length(donors)), 0)
    strong <- which(excess > 1e-6 * axes$values[1])
    shrinkage <- excess[strong] / axes$values[strong] * n / (n - 1) / length(donors)
    list(
      scores = scores, strength = shrinkage * axes$values[strong] * mean(sd[, k]^2),
      axes = scale_columns(axes$vectors[, strong, drop = FALSE], sqrt(shrinkage))
    )
  })
  strengths <- sort(unlist(lapply(parts, `[[`, "strength")), decreasing = TRUE)
  weakest <- min(utils::head(strengths, MAX_FACTORS), Inf)
  loadings <- Map(function(part, k) {
    factors <- part$scores %*% part$axes[, part$strength >= weakest, drop = FALSE] * sd[, k]
    # An eigenvector's sign depends on the library.
    factors <- scale_columns(factors, ifelse(colSums(factors) < 0, -1, 1))
    `colnames<-`(factors, rep(colnames(reference)[k], ncol(factors)))
  }, parts, types)
  do.call(cbind, c(list(reference[, 0, drop = FALSE]), unname(loadings)))
}
