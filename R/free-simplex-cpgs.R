# What the CpGs say about the vertices: in a pure cell type most are low or high, and a CpG that
# tells types apart mostly splits them into two groups. So their levels and slopes follow a mixture
# with a Gaussian for each such pattern, and background Gaussians that take up the rest.

# The low, middle and high states, on a scale from the low level (0) to the high level (1).
STATE_MEANS <- c(0.02, 0.5, 1)
STATE_SDS <- c(0.06, 0.22, 0.08)
# Background CpGs lie at any level, and vary by these fractions of the average CpG's variance.
BACKGROUND_LEVELS <- seq(0.05, 1, 0.1)
BACKGROUND_SCALES <- c(0, 0.1)
# So many CpGs are drawn, and they count for no more observations than that.
SAMPLED_CPGS <- 1500
NOISE_CLASSES <- 4

#' The mixture that the CpGs' levels and slopes follow
#'
#' @param cohort A list from [new_cohort()].
#' @param space A list from [mixing_space()].
#' @return A list of the patterns' `profiles` and `variances` (k by patterns), the `background`'s
#'   Gaussians, the `log_weights` of both, `classes` of drawn CpGs, the `evidence` that they count
#'   for, and `threads`. `NULL` if there are too many patterns.
#' @noRd
profile_model <- function(cohort, space) {
  if (ncol(space$slopes) >= MAX_AUTOMATIC_K) {
    return(NULL)
  }
  cpgs <- which(space$weights > 0)
  level <- cohort$level[cpgs]
  slopes <- space$slopes[cpgs, , drop = FALSE]
  noise <- space$variance[cpgs] / cohort$count[cpgs]
  signal <- pmax(colMeans(slopes^2) - mean(noise), LEAST_VARIANCE)
  strength <- drop(slopes^2 %*% (1 / (signal + mean(noise))))
  low <- min(stats::median(level[level < 0.3]), 0.2, na.rm = TRUE)
  high <- max(stats::median(level[level > 0.7]), 0.75, na.rm = TRUE)
  states <- state_patterns(ncol(slopes) + 1)
  grid <- expand.grid(level = BACKGROUND_LEVELS, scale = BACKGROUND_SCALES)
  covariance <- function(scale) diag(c((0.6 * diff(BACKGROUND_LEVELS)[1])^2, scale * signal))
  list(
    profiles = array(low + (high - low) * STATE_MEANS[states], dim(states)),
    variances = array(((high - low) * STATE_SDS[states])^2, dim(states)),
    background = list(
      means = rbind(grid$level, matrix(0, ncol(slopes), nrow(grid))),
      covariances = vapply(grid$scale, covariance, numeric(nrow(states)^2))
    ),
    log_weights = numeric(ncol(states) + nrow(grid)),
    classes = draw_cpgs(cbind(level, slopes), noise, strength),
    evidence = min(space$independent_cpgs, SAMPLED_CPGS), threads = cohort$threads
  )
}

# A column of k states for each way to set one or two components against the others.
state_patterns <- function(k) {
  members <- diag(k) > 0
  if (k > 3) members <- cbind(members, utils::combn(k, 2, function(pair) seq_len(k) %in% pair))
  states <- which(diag(3) == 0, arr.ind = TRUE)
  patterns <- Map(function(few, many) ifelse(members, few, many), states[, 1], states[, 2])
  unique(cbind(do.call(cbind, patterns), 2), MARGIN = 2)
}

#' A systematic importance sample of the CpGs, in classes of similar noise
#'
#' @param coordinates A matrix of CpGs by k.
#' @param noise A double vector: the variance of each CpG's coordinates.
#' @param strength A double vector along the CpGs, with which the chance to be drawn grows.
#' @return A list of classes as [mixture_likelihood()] takes them. All weights sum to 1.
#' @noRd
draw_cpgs <- function(coordinates, noise, strength) {
  chance <- pmin(SAMPLED_CPGS * proportions(strength + mean(strength) / 3), 1)
  ranked <- order(strength)
  drawn <- ranked[diff(c(0, floor(cumsum(chance[ranked]) + 0.5))) > 0]
  class <- ceiling(NOISE_CLASSES * rank(noise[drawn], ties.method = "first") / length(drawn))
  lapply(unname(split(drawn, class)), function(cpgs) {
    list(
      coordinates = t(coordinates[cpgs, , drop = FALSE]),
      weights = 1 / chance[cpgs] / sum(1 / chance[drawn]), noise = mean(noise[cpgs])
    )
  })
}

# A few rounds of expectation-maximisation, in which no Gaussian's weight falls to 0.
weigh_patterns <- function(model, unmixing) {
  for (round in 1:3) {
    counts <- cpgs_likelihood(unmixing, model)$counts
    model$log_weights <- log(proportions(counts + mean(counts) / 50))
  }
  model
}

#' Log-likelihood of the CpGs, as far as they count
#'
#' @param unmixing A k by k matrix, which also turns a CpG's profile into its level and slopes.
#' @param model A list from [profile_model()].
#' @return A list of the `value`, its derivative by `unmixing`, and each Gaussian's `counts`.
#' @noRd
cpgs_likelihood <- function(unmixing, model) {
  k <- ncol(unmixing)
  repeated <- unmixing[rep(seq_len(k), k), ]
  outers <- repeated * unmixing[rep(seq_len(k), each = k), ]
  fit <- mixture_likelihood(
    model$log_weights, cbind(unmixing %*% model$profiles, model$background$means),
    cbind(outers %*% model$variances, model$background$covariances), model$classes, model$threads
  )
  patterns <- seq_len(ncol(model$profiles))
  by_outers <- tcrossprod(fit$covariances[, patterns], model$variances)
  by_unmixing <- tcrossprod(fit$means[, patterns], model$profiles) +
    2 * colSums(array(by_outers * repeated, c(k, k, k)))
  list(
    value = model$evidence * fit$value, unmixing = model$evidence * by_unmixing,
    counts = fit$log_weights
  )
}

#' Weighted log-likelihood of noisy points under a mixture of Gaussians, less its constant
#'
#' @param log_weights A double vector along the Gaussians.
#' @param means,covariances Double matrices with a column for each Gaussian.
#' @param classes A list of lists, each of `coordinates` (a column for each point), the points'
#'   `weights`, and their `noise` variance in every dimension.
#' @param threads A whole number.
#' @return A list of the `value` and its derivatives by `log_weights`, `means` and `covariances`.
#' @noRd
mixture_likelihood <- function(log_weights, means, covariances, classes, threads) {
  stopifnot(ncol(means) == length(log_weights), dim(covariances) == dim(means)^c(2, 1))
  by_class <- .Call(ffi_mixture_likelihood, log_weights, means, covariances, classes, threads)
  sums <- lapply(by_class, rowSums)
  dim(sums$means) <- dim(means)
  dim(sums$covariances) <- dim(covariances)
  sums
}
