HELD_OUT_FRACTION <- 0.05
STABILITY_SUBSET <- 0.8
# Components of two subsets are the same if their proportions correlate this well.
MIN_AGREEMENT <- 0.9
K_SEARCH_SAMPLES <- 300

#' Choose the number of components
#'
#' Too few components merge cell types, and too many split them. In real data donors and batches
#' add dimensions of their own, so take the result as advice, look at its plot, and try the values
#' on either side.
#'
#' * `"scree"` is Cattell's rule made automatic. K components span K - 1 dimensions, so K is one
#'   more than the number of eigenvalues that stand above the noise. Where donors add dimensions of
#'   their own, components that are variants of one type are merged; see [simplex_method]. It is by
#'   far the fastest, and the one that [deconvolute_free()] uses.
#' * `"cv"` hides 5% of the values, and takes the K that predicts them best. Given several
#'   `lambda`, it tries MeDeCom's penalties with each K.
#' * `"deviance"` fits bootstrap draws of the samples, and takes the K with the lowest Gaussian
#'   deviance in the samples left out, as RefFreeEWAS does.
#' * `"stability"` fits subsets of 80% of the samples, as EDec does. The agreement of two subsets is
#'   the lowest correlation between the proportions of their matched components. It takes the
#'   largest K with a mean agreement of at least 0.9.
#'
#' The last three drop the confounded CpGs, fit by alternating least squares on the simplex, and
#' draw random numbers. Of more than 300 samples, each repeat draws that many. `"cv"` and
#' `"deviance"` ask whether a component helps to predict, so they count donors' differences too, and
#' in noisy data they pass over a rare type that the scree still finds.
#'
#' @inheritParams drop_confounded
#' @param method A string: `"scree"`, `"cv"`, `"deviance"` or `"stability"`.
#' @param max_k A whole number, the largest K to try. It is lowered to what the samples allow.
#' @param n_cpgs A whole number or `Inf`: how many CpGs to use. `NULL` means 50,000 for the scree
#'   and else the 5,000 most variable.
#' @param repeats A whole number, from 2: how many times to hide values or draw samples. Not for
#'   `"scree"`.
#' @param lambda For `"cv"`, a numeric vector of penalties as in [deconvolute_free()], or `NULL`.
#' @inheritParams methylation_data
#' @inheritParams deconvolute_free
#' @return A `k_choice`, which has a [plot()][plot.k_choice] method. It is a list of:
#'   * `k`: the number chosen, at least 2, the best of any `lambda`, and the `method`.
#'   * `scores`: a data frame with a row for each `k`. For the scree it has the `eigenvalue` that
#'     this component adds and its `threshold`, and among donors the `separation` of the least
#'     distinct pair. Otherwise it has the mean `score` (squared error, deviance per value or
#'     agreement) and its standard error `se`, for each `lambda` if that was given.
#'   * `cautions`: sentences that say why the choice is uncertain, if it is. Each is also a warning.
#' @inherit deconvolute_free references
#' @family reference-free deconvolution
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures(4, n = 40, n_cpgs = 2000)
#' choice <- choose_k(mixed$data)
#' choice
#' plot(choice)
#' choose_k(mixed$data, method = "cv", max_k = 6)$k
#' @export
choose_k <- function(data, covariates = NULL, method = c("scree", "cv", "deviance", "stability"),
                     max_k = 12, n_cpgs = NULL, repeats = 5, exclude = NULL, include = NULL,
                     cpgs_in = "auto", scale = "auto", threads = NULL, BPPARAM = NULL,
                     lambda = NULL, drop_outliers = TRUE) {
  check_required()
  drop_outliers <- check_flag(drop_outliers)
  method <- check_choice(method, c("scree", "cv", "deviance", "stability"))
  check_applicable(list(lambda = lambda), method, "cv")
  if (!missing(repeats)) {
    check_applicable(list(repeats = repeats), method, c("cv", "deviance", "stability"))
  }
  if (!is.null(lambda)) lambda <- check_penalties(lambda)
  max_k <- check_count(max_k, 2, MAX_COMPONENTS)
  repeats <- check_count(repeats, 2, MAX_STARTS)
  threads <- resolve_threads(threads)
  view <- as_view(data, cpgs_in, samples = covariates, workers = BPPARAM, scale = scale)
  choose <- cpg_chooser(if (method == "scree") "overview" else "variable", n_cpgs, NULL, threads)
  view <- restrict_cpgs(view, include, exclude)
  mixtures <- read_free_input(view, covariates, scale, choose, threads, drop_outliers)
  check_supported(2, 0, mixtures$betas)
  choice <- if (method == "scree") {
    scree_k(new_cohort(mixtures$betas, mixtures$covariates, threads, max_k - SPARE_VERTICES), max_k)
  } else {
    betas <- without_masked_confounding(mixtures, threads)
    resample_k(betas, method, max_k, repeats, lambda, threads)
  }
  signal_cautions(choice$cautions)
  new_k_choice(choice, method)
}

#' The data without the CpGs that follow a covariate once the mixing is allowed for
#'
#' Where the mixing varies most, it hides a covariate from the test of [drop_confounded()]. That
#' does little harm to a fit, but is enough to count as one more component.
#'
#' @param mixtures A list from [read_free_input()].
#' @param threads A whole number.
#' @noRd
without_masked_confounding <- function(mixtures, threads) {
  if (is.null(mixtures$covariates)) {
    return(mixtures$betas)
  }
  cohort <- new_cohort(mixtures$betas, mixtures$covariates, threads)
  space <- mixing_space(cohort, leading_scores(cohort, max(cohort$scree$k, 2)))
  mixtures$betas[space$weights > 0, , drop = FALSE]
}

new_k_choice <- function(choice, method) {
  fields <- list(
    k = as.integer(choice$k), method = method, scores = choice$scores,
    cautions = c(character(), choice$cautions)
  )
  fields$lambda <- choice$lambda
  structure(fields, class = "k_choice")
}

#' @export
print.k_choice <- function(x, ...) {
  cat(
    "k = ", x$k, if (!is.null(x$lambda)) paste(" and lambda =", x$lambda), ", by ", x$method, "\n",
    sep = ""
  )
  print(x$scores, digits = 4, row.names = FALSE)
  print_cautions(x$cautions)
  invisible(x)
}

#' Choose K by refitting parts of the data
#'
#' @param betas A double matrix of CpGs by samples.
#' @inheritParams choose_k
#' @return A list of `k`, `scores` and `cautions`.
#' @noRd
resample_k <- function(betas, method, max_k, repeats, lambda, threads) {
  if (min(dim(betas)) < 6) {
    abort("{.code method = \"{method}\"} needs at least 6 samples and 6 CpGs.", "too_few")
  }
  # A bootstrap draw holds little more than half of the samples.
  ks <- seq(2L, min(max_k, min(dim(betas)) %/% 2 - 1, distinct_directions(betas, max_k)))
  run <- switch(method,
    cv = function(...) hidden_errors(..., lambda = lambda %||% 0),
    deviance = out_of_bag_deviances,
    stability = subset_proportions
  )
  runs <- vector("list", repeats)
  for (i in cli::cli_progress_along(runs, "Choosing k")) {
    # Subsets are compared on the samples that they have in common, so all come from one draw.
    if (i == 1 || method != "stability") drawn <- draw_samples(ncol(betas))
    runs[[i]] <- run(betas[, drawn], ks, threads)
  }
  if (method == "stability") runs <- utils::combn(runs, 2, agreements, simplify = FALSE)
  values <- matrix(unlist(runs), ncol = length(runs))
  scores <- new_frame(
    k = rep_len(ks, nrow(values)), lambda = rep(lambda, each = length(ks)),
    score = rowMeans(values), se = apply(values, 1, stats::sd) / sqrt(repeats)
  )
  is_stable <- scores$score >= MIN_AGREEMENT
  best <- which.min(scores$score)
  k <- if (method == "stability") max(ks[is_stable], 2L) else scores$k[best]
  cautions <- c(
    k = if (method == "stability" && !any(is_stable)) "No k gives stable components.",
    k = if (k == max(ks)) "The largest k that was tried is the best, so there may be more."
  )
  list(k = k, lambda = lambda[(best - 1) %/% length(ks) + 1], scores = scores, cautions = cautions)
}

draw_samples <- function(n) {
  if (n > K_SEARCH_SAMPLES) sample.int(n, K_SEARCH_SAMPLES) else seq_len(n)
}

#' Fit each number of components, from clusters of the samples
#'
#' @param betas A double matrix of CpGs by samples.
#' @param ks An integer vector.
#' @param threads A whole number.
#' @param lambda A numeric vector of penalties.
#' @return A list of fits, with `ks` varying fastest.
#' @noRd
fit_each_k <- function(betas, ks, threads, lambda = 0) {
  filled <- fill_with_means(betas)
  distances <- sample_distances(filled, "ward", threads)
  Map(function(k, lambda) {
    starts <- list(list(profiles = pmin(pmax(cluster_means(filled, distances, k), 0), 1)))
    alternate(
      matrix_view(betas), starts,
      max_rounds = SETTLING_ROUNDS, lambda = lambda, threads = threads
    )[[1]]
  }, ks, rep(lambda, each = length(ks)))
}

hidden_errors <- function(betas, ks, threads, lambda) {
  observed <- which(!is.na(betas))
  hidden <- observed[sample.int(length(observed), ceiling(HELD_OUT_FRACTION * length(observed)))]
  cells <- arrayInd(hidden, dim(betas))
  vapply(fit_each_k(replace(betas, hidden, NA), ks, threads, lambda), function(fit) {
    mean((betas[hidden] - fitted_cells(fit, cells))^2)
  }, 0)
}

out_of_bag_deviances <- function(betas, ks, threads) {
  # One sample is set aside first, so that the bag never holds them all.
  pool <- sample.int(ncol(betas))[-1]
  drawn <- sample(pool, ncol(betas), replace = TRUE)
  bag <- betas[, drawn]
  rest <- betas[, -drawn, drop = FALSE]
  vapply(fit_each_k(bag, ks, threads), function(fit) {
    variance <- rowMeans((bag - tcrossprod(fit$profiles, fit$proportions))^2, na.rm = TRUE)
    variance <- pmax(variance, LEAST_VARIANCE)
    proportions <- fit_proportions(matrix_view(rest), fit$profiles, threads)$proportions
    squares <- (rest - tcrossprod(fit$profiles, proportions))^2
    mean(log(2 * pi * variance) + squares / variance, na.rm = TRUE)
  }, 0)
}

#' For each K, the proportions from a random subset, with NA for the other samples
#'
#' @inheritParams fit_each_k
#' @noRd
subset_proportions <- function(betas, ks, threads) {
  drawn <- sample.int(ncol(betas), round(STABILITY_SUBSET * ncol(betas)))
  lapply(fit_each_k(betas[, drawn], ks, threads), function(fit) {
    fit$proportions[match(seq_len(ncol(betas)), drawn), ]
  })
}

#' For each K, the lowest correlation between the matched components of two subsets
#'
#' @param pair A list of two results of [subset_proportions()].
#' @noRd
agreements <- function(pair) {
  unlist(Map(function(one, other) {
    correlation <- correlate_columns(one, other)
    min(correlation[cbind(seq_len(ncol(one)), optimal_assignment(-correlation))])
  }, pair[[1]], pair[[2]]))
}
