# limma copies its input several times. With this many values, the copies stay in the cache.
EFFECT_CHUNK_VALUES <- 2^17
# Below this residual standard deviation a CpG is constant, and its t statistics are rounding noise.
MIN_RESIDUAL_SD <- 1e-10

#' Test in which cell types a phenotype changes methylation
#'
#' Fits the interaction model of CellDMC and TOAST to each CpG, with limma.
#'
#' @section The model:
#' A sample's beta value is the mean of its cell types', weighted by their proportions \eqn{w_k}.
#' In type \eqn{k} it is \eqn{\mu_k} plus \eqn{\delta_k} times the phenotype \eqn{x}:
#' \deqn{\beta = \sum_k w_k (\mu_k + \delta_k x) + \gamma z + \epsilon}
#' The covariates \eqn{z} act on all types alike, as in CellDMC. Estimates, standard errors and
#' p-values are those of `lm(beta ~ 0 + w + w:x + z)`. Variances are not moderated, and unlike in
#' CellDMC an estimate is not cut off at -1 and 1. A CpG is fitted on the samples that have it.
#'
#' `p_adjusted` is the larger of two Benjamini-Hochberg adjustments: among the CpGs of one type and
#' contrast, and over the whole table. The first alone, which CellDMC and TOAST use, lets the false
#' discoveries of all types add up. The second alone lets many true discoveries in one type loosen
#' the threshold in the others.
#'
#' @section Limits:
#' Power falls with how little a type's proportion varies, and minor types of blood need hundreds of
#' samples. So a type without findings may still be affected. The model takes the proportions
#' as exact and the samples as independent, with equal variance. Errors in the proportions can move
#' an effect to a related type, so confirm findings in sorted cells.
#'
#' A CpG with missing values takes about seven times as long, unless others lack the same samples.
#'
#' @param data Methylation of mixed samples; see [methylation_data]. It is converted to beta values.
#' @param proportions A [deconvolution], or a matrix or data frame of samples by all their types.
#' @param phenotype Numbers, flags, text or a factor along the samples, or the name of a column of
#'   the data's `colData()`. Each group is compared with the first level of a factor, or with the
#'   first text in alphabetical order, capitals first. A table of the samples' ids and one such
#'   column is matched by id, and a vector without names by position.
#' @param covariates A table of other variables to adjust for, names of columns of `colData()`, or
#'   `NULL`. Samples with an `NA` here, in `phenotype` or in `proportions` are left out.
#' @param exclude A character vector of CpG ids to leave out, as from [get_mask()], or `NULL`.
#' @inheritParams methylation_data
#' @return A data frame with a row for each `cpg`, `cell_type` and `contrast` (such as
#'   `"case - control"`, or `"per unit"` of a number), in the order of the data within each type:
#'   * `estimate`, `se`: the change of the beta value in that type, and its standard error.
#'   * `p`, `p_adjusted`: the two-sided p-value, and that adjusted for the false discovery rate.
#'
#'   A type that is absent from a group is adjusted for, but not tested. A CpG with too few values
#'   has `NA`.
#' @references
#' Zheng SC, Breeze CE, Beck S, Teschendorff AE (2018). Identification of differentially methylated
#' cell types in epigenome-wide association studies. *Nature Methods* 15, 1059-1066.
#'
#' Li Z, Wu Z, Jin P, Wu H (2018). Dissecting differential signals in high-throughput data from
#' complex tissues. *bioRxiv*. \doi{10.1101/402354}
#' @seealso [as_covariates()], `vignette("blood")`
#' @examplesIf requireNamespace("limma", quietly = TRUE)
#' set.seed(1)
#' mix <- proportions(matrix(rexp(300), 100, dimnames = list(NULL, c("B", "NK", "T"))), 1)
#' smokes <- rep(c(FALSE, TRUE), 50)
#' betas <- matrix(runif(150, 0.2, 0.7), 50) %*% t(mix) + rnorm(5000, sd = 0.01)
#' rownames(betas) <- sprintf("cg%08d", 1:50)
#' betas[7, ] <- betas[7, ] + 0.2 * mix[, "NK"] * smokes
#' subset(cell_type_effects(betas, mix, smokes), p_adjusted < 0.05)
#' @export
cell_type_effects <- function(data, proportions, phenotype, covariates = NULL, exclude = NULL,
                              cpgs_in = "auto", scale = "auto") {
  check_required()
  require_package("limma", "to test cell-type-specific effects")
  view <- as_view(data, cpgs_in, samples = phenotype, scale = scale)
  model <- interaction_model(
    as_proportions(proportions, "proportions", view = view), as_phenotype(phenotype, view),
    aligned_covariates(covariates, view), view$sample_ids
  )
  view <- subset_view(restrict_cpgs(view, exclude = exclude), samples = model$samples)
  view <- as_beta_view(view, scale)
  fits <- unlist(map_blocks(view, fit_in_chunks, model), recursive = FALSE)
  field <- function(name) do.call(rbind, lapply(fits, `[[`, name))
  p <- field("p")
  new_frame(
    cpg = rep(view$cpg_ids, ncol(p)),
    cell_type = rep(model$tests$cell_type, each = nrow(p)),
    contrast = rep(model$tests$contrast, each = nrow(p)),
    estimate = c(field("estimate")), se = c(field("se")), p = c(p),
    p_adjusted = pmax(stats::p.adjust(c(p), "BH"), apply(p, 2, stats::p.adjust, "BH"))
  )
}

fit_in_chunks <- function(block, model) {
  # limma factorises the design for each chunk, which must be long enough to repay that.
  size <- max(ceiling(EFFECT_CHUNK_VALUES / n_samples(block)), 4 * ncol(model$design))
  chunks <- cut_runs(n_cpgs(block), size)
  lapply(cli::cli_progress_along(chunks, "Fitting CpGs"), function(i) {
    fit_interactions(view_matrix(subset_view(block, chunks[[i]])), model)
  })
}

#' The interaction terms of some CpGs
#'
#' @param betas A matrix of CpGs by samples.
#' @param model A list from [interaction_model()].
#' @return A list of `estimate`, `se` and `p`, each a matrix of CpGs by tests.
#' @noRd
fit_interactions <- function(betas, model) {
  tested <- utils::tail(seq_len(ncol(model$design)), nrow(model$tests))
  estimate <- se <- p <- matrix(NA_real_, nrow(betas), length(tested))
  for (rows in rows_with_same_gaps(betas)) {
    values <- if (length(rows) < nrow(betas)) betas[rows, , drop = FALSE] else betas
    is_used <- if (anyNA(values)) colSums(!is.na(values)) > 0 else TRUE
    if (!any(is_used)) next
    if (!all(is_used)) values <- values[, is_used, drop = FALSE]
    fit <- limma::lm.series(values, model$design[is_used, , drop = FALSE])
    terms <- matrix(fit$coefficients, length(rows))[, tested, drop = FALSE]
    # If one interaction is lost, the others take on its effect.
    terms[!stats::complete.cases(terms), ] <- NA
    sigma <- replace(fit$sigma, fit$sigma < MIN_RESIDUAL_SD | is.na(terms[, 1]), NA)
    estimate[rows, ] <- terms
    se[rows, ] <- fit$stdev.unscaled[, tested, drop = FALSE] * sigma
    p[rows, ] <- 2 * stats::pt(-abs(terms / se[rows, ]), pmax(fit$df.residual, 1))
  }
  list(estimate = estimate, se = se, p = p)
}

#' Groups of rows that lack the same samples, and one group of the rest
#'
#' limma fits a matrix without missing values at once, and any other row by row. The grouping thus
#' changes only the speed.
#' @noRd
rows_with_same_gaps <- function(betas) {
  if (!anyNA(betas)) {
    return(list(seq_len(nrow(betas))))
  }
  gaps <- drop(is.na(betas) %*% sqrt(seq_len(ncol(betas)) + pi))
  is_alone <- !gaps %in% gaps[duplicated(gaps)]
  split(seq_along(gaps), replace(match(gaps, gaps), is_alone, 0L))
}
