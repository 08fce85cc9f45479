# In a log-ratio, a smaller proportion counts as this much. Estimates do not resolve less, and the
# logarithm would turn their noise into outliers.
MIN_LOG_PROPORTION <- 0.005

#' Proportions as covariates of a linear model
#'
#' Proportions add up to 1, so a model with an intercept and all of them has no unique solution.
#' This leaves out one type, the baseline, and any type that does not vary or that follows from the
#' others, so that the rest has full rank beside an intercept.
#'
#' @param x A [deconvolution], or a matrix or data frame of proportions, samples by types.
#' @param baseline A string: the type to leave out. With `NULL`, the largest on average.
#' @param log_ratio A flag: give the natural logarithm of each type's ratio to the baseline, the
#'   additive log-ratio of Aitchison (1982). Proportions under 0.005, zeros too, count as 0.005.
#'   Beta values mix linearly, so adjust them for plain proportions, and use log-ratios where the
#'   composition is itself the outcome or the exposure.
#' @return A data frame with a row for each sample, named and ordered as in `x`, and a column for
#'   each remaining type. A sample without estimates has `NA`, with a warning.
#' @references Aitchison J (1982). The statistical analysis of compositional data. *Journal of the
#'   Royal Statistical Society B* 44, 139-177.
#' @seealso [cell_type_effects()], `vignette("blood")`
#' @examples
#' proportions <- rbind(
#'   a = c(Neutrophil = 0.6, Eosinophil = 0, B = 0.1, CD4T = 0.3),
#'   b = c(0.7, 0, 0, 0.3), c = c(0.5, 0, 0.1, 0.4), d = c(0.65, 0, 0.15, 0.2)
#' )
#' as_covariates(proportions)
#' as_covariates(proportions, baseline = "CD4T", log_ratio = TRUE)
#' @export
as_covariates <- function(x, baseline = NULL, log_ratio = FALSE) {
  check_required()
  values <- as_proportions(x, "x")
  if (ncol(values) < 2) abort("{.arg x} must have at least two types.", "types")
  is_complete <- complete_samples(values, "x")
  baseline <- baseline %||% names(which.max(colMeans(values[is_complete, , drop = FALSE])))
  check_known_types(check_string(baseline), colnames(values), "baseline")
  if (check_flag(log_ratio)) values <- log(pmax(values, MIN_LOG_PROPORTION))
  others <- values[, colnames(values) != baseline, drop = FALSE]
  # Judged before the ratio is taken, which would make a constant type vary with the baseline.
  is_kept <- apply(others[is_complete, , drop = FALSE], 2, function(type) adds_rank(cbind(type), 1))
  if (log_ratio) others <- others - values[, baseline]
  is_kept[is_kept] <- adds_rank(others[is_complete, is_kept, drop = FALSE], 1)
  if (!any(is_kept)) abort("No proportion in {.arg x} varies between samples.", "types")
  if (!all(is_kept)) {
    inform(
      "Leaving out {some_of(colnames(others)[!is_kept])}: constant, or fixed by the other types.",
      "types"
    )
  }
  lacking <- which(is.na(rowSums(values)))
  if (length(lacking) > 0) {
    warn(c(
      "{.arg x} lacks proportions for {some_of(names(lacking) %||% lacking)}.",
      i = "Leave those samples out of the model and of its data."
    ), "samples")
  }
  check_not_bytes(rownames(others), "x")
  rownames(others) <- if (!is.null(rownames(others))) make.unique(rownames(others))
  as.data.frame(others[, is_kept, drop = FALSE])
}

#' Which samples have all their proportions; none is an error
#'
#' @param proportions A matrix of samples by types.
#' @noRd
complete_samples <- function(proportions, arg) {
  is_complete <- stats::complete.cases(proportions)
  if (!any(is_complete)) {
    abort(c(
      "No sample in {.arg {arg}} has all its proportions.",
      i = "If its types can't be told apart, sum them with {.fn merge_types}."
    ), "types")
  }
  is_complete
}

#' Whether each column is independent of `base` and of the columns before it
#'
#' @param columns A matrix.
#' @param base A matrix with as many rows, 1 for an intercept, or `NULL`.
#' @noRd
adds_rank <- function(columns, base = NULL) {
  # The tolerance of qr() is relative to each column, so a column of rounding errors would pass it.
  all <- cbind(base, round(columns, 10))
  decomposition <- qr(all)
  independent <- decomposition$pivot[seq_len(decomposition$rank)]
  utils::tail(seq_len(ncol(all)), ncol(columns)) %in% independent
}
