# What the choice of K and the fit both start from: complete beta values, and the covariates.

# Steps that compare every sample with every other take this many at most.
MAX_COMPARED_SAMPLES <- 500
# Covariates may use up this fraction of the samples' degrees of freedom.
COVARIATE_BUDGET <- 0.25
# Samples differ in background and contrast, which moves all CpGs of one level together. This much
# of that variance is removed. The rest keeps profiles apart that differ in nothing else.
LEVEL_REMOVAL <- 0.98
# No assay is more exact than this variance. It keeps error-free data from dividing by zero.
LEAST_VARIANCE <- 1e-8

#' Complete the beta values, and regress them on the covariates
#'
#' @param betas A double matrix of CpGs by samples, which may hold NA.
#' @param covariates A data frame of numbers and factors along the samples, or `NULL`.
#' @param threads A whole number.
#' @param k A whole number or `NULL`: the most components that will be asked for.
#' @return A list: a `view` of the values, each CpG's `level`, sum of `squares` and `count` of
#'   values, the fraction of each sample that was `observed`, the `nuisance` directions among the
#'   samples, their products with each CpG (`explained`), the `compared` samples, their `scree`,
#'   `cautions` and `threads`.
#' @noRd
new_cohort <- function(betas, covariates, threads, k = NULL) {
  gaps <- arrayInd(if (anyNA(betas)) which(is.na(betas)) else integer(), dim(betas))
  if (nrow(gaps) > 0) betas[gaps] <- fitted_cells(imputing_fit(betas, k, threads), gaps)
  moments <- pooled_moments(matrix_view(betas), threads)
  cohort <- c(nuisance_directions(covariates, ncol(betas)), list(
    view = matrix_view(betas), level = moments$mean,
    squares = moments$variance * (ncol(betas) - 1),
    count = ncol(betas) - tabulate(gaps[, 1], nrow(betas)),
    observed = 1 - tabulate(gaps[, 2], ncol(betas)) / nrow(betas),
    compared = scattered(ncol(betas), MAX_COMPARED_SAMPLES), threads = threads
  ))
  cohort$explained <- project_cpgs(cohort$view, cohort$nuisance, threads)
  # The values are not centred, which would take a copy. All other directions sum to 0.
  cohort$explained[, 1] <- 0
  cohort$scree <- take_scree(cohort, max(k + SPARE_VERTICES, MAX_AUTOMATIC_K))
  cohort
}

#' A factorisation that leaves the missing values out, and so predicts them
#'
#' A spare component would fit noise and copy it into the gaps, where it would pass for a cell type
#' or for donors. So there are only as many as stand out while the gaps hold means.
#'
#' @inheritParams new_cohort
#' @noRd
imputing_fit <- function(betas, k, threads) {
  some <- fill_with_means(betas[, scattered(ncol(betas), MAX_COMPARED_SAMPLES)])
  start <- make_starts(some, new_cohort(some, NULL, threads, k)$scree$k, "ward", NULL, threads)
  alternate(matrix_view(betas), start, max_rounds = SETTLING_ROUNDS, threads = threads)[[1]]
}

#' At most `size` of the numbers up to `n`, as if drawn at random but without the generator
#'
#' @param n,size Numbers.
#' @param draw A whole number. Each gives another subset.
#' @noRd
scattered <- function(n, size, draw = 1) sort(utils::head(order(sin(draw * seq_len(n)^2)), size))

#' The directions among the samples that must not be taken for components
#'
#' Covariates enter while the budget lasts, those with the fewest levels first.
#'
#' @param covariates A data frame or `NULL`.
#' @param n A whole number of samples.
#' @return A list of the orthonormal `nuisance`, whose first column is constant, and `cautions`.
#' @noRd
nuisance_directions <- function(covariates, n) {
  df <- sort(vapply(covariates, function(covariate) max(nlevels(covariate) - 1, 1), 0))
  fits <- cumsum(df) <= min(COVARIATE_BUDGET * n, MAX_COMPARED_SAMPLES / 2)
  columns <- lapply(covariates[names(df)[fits]], function(values) {
    if (is.factor(values)) values <- outer(values, levels(values), "==")
    centred <- scale(values, scale = FALSE)
    replace(centred, is.na(centred), 0)
  })
  list(
    nuisance = orthonormal(do.call(cbind, c(list(rep(1, n)), columns))),
    cautions = if (!all(fits)) {
      c(covariates = paste0(
        "There are too few samples for each level to adjust for ", some_of(names(df)[!fits]),
        ", whose effects may pass for a component."
      ))
    }
  )
}

orthonormal <- function(columns) {
  decomposition <- qr(columns)
  qr.Q(decomposition)[, seq_len(decomposition$rank), drop = FALSE]
}

# Each sample's products with these are what a line in the CpGs' level explains of it.
level_loadings <- function(level, weights) {
  sqrt(LEVEL_REMOVAL * weights) * orthonormal(sqrt(weights) * cbind(1, level))
}

#' What [project_samples()] would give for the cohort's centred values
#'
#' @param cohort A list from [new_cohort()].
#' @inheritParams project_samples
#' @noRd
project_centred <- function(cohort, loadings, weights) {
  loadings <- cbind(weights * cohort$level, loadings)
  sums <- project_samples(cohort$view, loadings, weights, cohort$threads)
  of_level <- drop(cohort$level %*% loadings)
  products <- sweep(sums$products, 2, of_level)
  list(products = products[, -1], squares = sums$squares - 2 * products[, 1] - of_level[1])
}

#' The weighted cross-products of the compared samples, after regression on some directions
#'
#' @param cohort A list from [new_cohort()].
#' @param weights A non-negative vector along the CpGs.
#' @param scores A matrix of samples by directions to remove beside the nuisance, or `NULL`.
#' @return A list of the `gram` matrix and the orthonormal directions that were `removed`.
#' @noRd
residual_gram <- function(cohort, weights, scores = NULL) {
  view <- subset_view(cohort$view, samples = cohort$compared)
  lines <- project_samples(view, level_loadings(cohort$level, weights), weights, cohort$threads)
  gram <- sample_gram(view, weights, cohort$threads) - tcrossprod(lines$products)
  removed <- orthonormal(cbind(cohort$nuisance, scores)[cohort$compared, , drop = FALSE])
  list(gram = regress_both(gram, removed), removed = removed)
}

regress_both <- function(gram, directions) regress_out(t(regress_out(gram, directions)), directions)

regress_out <- function(columns, directions) columns - directions %*% crossprod(directions, columns)
