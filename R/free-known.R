# The cohort's donors are not those of the known profiles, so a poor fit is no sign of an unknown
# type. The sign is a sample that moves towards the other level where all known types agree.

# The known types agree where all lie below the first beta value, or all above the second.
AGREED_LEVELS <- c(0.25, 0.7)
MIN_AGREED_CPGS <- 200
# At this quantile of those CpGs, a sample without an unknown type has gone the first fraction of
# the way, and a pure tumour the second.
REVERSAL_QUANTILE <- 0.98
REVERSALS <- c(0.05, 0.8)
# The standard error of the unknown fraction, from a sample without any to a pure one.
UNKNOWN_SE <- c(0.05, 0.12)
# Donors depart from the known profiles at many CpGs together, as if there were only this many.
DEPARTING_CPGS <- 3

#' Proportions of known types, and of what they cannot explain
#'
#' @inheritParams fit_simplex
#' @param known A double matrix of the cohort's CpGs by types.
#' @param k A whole number that counts the known types too, or `NULL`.
#' @return As [fit_simplex()], with the known types first.
#' @noRd
fit_with_known <- function(cohort, known, k) {
  space <- mixing_space(cohort, leading_scores(cohort, max(cohort$scree$k, 2)))
  cpgs <- which(space$weights > 0)
  check_rank(known[cpgs, , drop = FALSE], "known")
  # The samples without their noise, as the product of these two.
  smooth <- list(cpgs = cbind(cohort$level, space$slopes)[cpgs, ], samples = cbind(1, space$scores))
  fraction <- reversed_fraction(smooth, known[cpgs, , drop = FALSE])
  doubt <- if (is.null(fraction)) "With markers alone, other donors can pass for an unknown type."
  fraction <- fraction %||% fraction_at_markers(cohort, known)
  known <- known[cpgs, , drop = FALSE]
  unknown <- split_unknown(fraction, cohort, if (!is.null(k)) k - ncol(known))
  rest <- solve_known(smooth, known, unknown, space$variance[cpgs])

  total <- rowSums(unknown)
  error <- (UNKNOWN_SE[1] + diff(UNKNOWN_SE) * cbind(total, unknown))^2
  variance <- cbind(rest$proportions^2 * error[, 1] + rest$variance, error[, -1])
  fit <- simplex_result(space, cbind(rest$proportions * (1 - total), unknown), variance, doubt)
  if (max(total) < 4 * UNKNOWN_SE[1]) {
    fit$cautions["no_unknown"] <- paste(
      "No sample clearly holds an unknown type: donors alone can give such small fractions.",
      "A type that resembles the known ones would be counted among them."
    )
  }
  fit
}

#' The unknown fraction of each sample, from how far it reverses the CpGs where known types agree
#'
#' @param smooth A list of two matrices, `cpgs` and `samples`, whose product is the beta values.
#' @param known A double matrix of those CpGs by types.
#' @return A double vector, or `NULL` if there are too few such CpGs.
#' @noRd
reversed_fraction <- function(smooth, known) {
  highest <- do.call(pmax, unname(as.data.frame(known)))
  lowest <- do.call(pmin, unname(as.data.frame(known)))
  is_low <- highest < AGREED_LEVELS[1]
  is_agreed <- is_low | lowest > AGREED_LEVELS[2]
  if (sum(is_agreed) < MIN_AGREED_CPGS) {
    return(NULL)
  }
  edge <- ifelse(is_low, highest, lowest)
  smooth$cpgs[, 1] <- smooth$cpgs[, 1] - edge
  steps <- (smooth$cpgs / (is_low - edge))[is_agreed, ]
  reach <- apply(smooth$samples, 1, function(scores) {
    stats::quantile(steps %*% scores, REVERSAL_QUANTILE, names = FALSE)
  })
  pmin(pmax((reach - REVERSALS[1]) / diff(REVERSALS), 0), 1)
}

#' The unknown fraction as [deconvolute()] finds it, which needs no CpGs where known types agree
#'
#' @inheritParams fit_with_known
#' @noRd
fraction_at_markers <- function(cohort, known) {
  if (ncol(known) < 2 || nrow(known) < MIN_UNKNOWN_MARKERS) {
    abort(c(
      "{.arg known} and {.arg data} have {nrow(known)} usable CpG{?s} in common, too few to tell an
       unknown type from other donors.",
      i = "Give whole profiles, or {MIN_UNKNOWN_MARKERS} markers or more of at least two types."
    ), "reference")
  }
  # The cohort's own fit reports on the samples.
  solved <- suppressWarnings(classes = "cimplec_warning", deconvolute(
    known, view_matrix(cohort$view),
    unknown = TRUE, cpgs_in = "rows", scale = "beta", threads = cohort$threads
  ))
  fraction <- unname(solved$proportions[, ncol(known) + 1])
  replace(fraction, is.na(fraction), 0)
}

#' Divide the unknown fraction among components
#'
#' Those are the cohort's vertices that hold most of it. Without donors, and if the others hold
#' little, the vertices are exact, and their own proportions are better than the `fraction`.
#'
#' @param fraction A double vector along the samples.
#' @param cohort A list from [new_cohort()].
#' @param n_unknown A whole number, or `NULL` for as many as there clearly are.
#' @return A matrix of samples by unknown components.
#' @noRd
split_unknown <- function(fraction, cohort, n_unknown) {
  scree <- cohort$scree
  columns <- matrix(0, length(fraction), n_unknown %||% 1)
  if (scree$k > 1 && (!scree$has_donors || ncol(columns) > 1)) {
    simplex <- find_simplex(cohort, scree$k)
    parts <- nearest_proportions(simplex$vertices, simplex$space)
    held <- solve_constrained(crossprod(parts), crossprod(parts, fraction), "unit_box")
    parts <- parts[, held > 0.5, drop = FALSE]
    if (ncol(parts) > 0) {
      # Vertices that all hold much of it are mixtures themselves.
      is_exact <- !scree$has_donors && all(held < 0.25 | held > 0.5) && any(held < 0.25)
      if (!is_exact) parts <- fraction * proportions(parts + LEAST_VARIANCE, 1)
      profiles <- tcrossprod(simplex$vertices[held > 0.5, -1, drop = FALSE], simplex$space$slopes)
      return(parts %*% group_profiles(profiles, n_unknown %||% max(is_exact * ncol(parts), 1)))
    }
  }
  cbind(fraction, columns[, -1, drop = FALSE], deparse.level = 0)
}

# A matrix of 0 and 1 that puts the rows of `profiles` into `n` groups, of which some may be empty.
group_profiles <- function(profiles, n) {
  group <- seq_len(nrow(profiles))
  if (length(group) > n) group <- stats::cutree(stats::hclust(stats::dist(profiles)), n)
  diag(n)[group, , drop = FALSE]
}

#' The composition of the known part of each sample, given the unknown fractions
#'
#' Alternates with the unknown profiles, and with weights that pass over the CpGs at which the
#' cohort's donors differ from the known profiles.
#'
#' @inheritParams reversed_fraction
#' @param unknown A matrix from [split_unknown()].
#' @param variance A double vector: the residual variance of each CpG.
#' @return A list of the `proportions`, which sum to 1, and the `variance` of each in the sample.
#' @noRd
solve_known <- function(smooth, known, unknown, variance) {
  rest <- pmax(1 - rowSums(unknown), LEAST_VARIANCE)
  profiles <- smooth$cpgs[, rep(1, ncol(unknown)), drop = FALSE]
  weights <- 1 / (variance + mean(variance))
  for (round in 1:10) {
    gram <- crossprod(known, weights * known)
    products <- crossprod(weights * known, cbind(smooth$cpgs, -profiles)) %*%
      t(cbind(smooth$samples, unknown) / rest)
    proportions <- t(solve_constrained(gram, products, "simplex"))
    left <- cbind(smooth$cpgs, -known)
    right <- cbind(smooth$samples, proportions * rest)
    profiles <- t(solve_constrained(
      crossprod(unknown), tcrossprod(crossprod(unknown, right), left), "unit_box"
    ))
    left <- cbind(left, -profiles)
    right <- cbind(right, unknown)
    misfit <- variance + rowSums((left %*% crossprod(right)) * left) / nrow(right)
    weights <- 1 / (misfit + mean(misfit))
  }
  squares <- pmax(rowSums((right %*% crossprod(left, weights * left)) * right), 0)
  scaled <- gram / mean(gram) + diag(LEAST_VARIANCE, ncol(known))
  inverse <- solve(rbind(cbind(scaled, 1), c(rep(1, ncol(known)), 0))) / mean(gram)
  spread <- pmax(diag(inverse)[seq_len(ncol(known))], 0) / DEPARTING_CPGS
  list(proportions = proportions, variance = outer(squares, spread))
}
