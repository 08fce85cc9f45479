#' Score estimated proportions against the truth
#'
#' Samples are matched by their ids (see [methylation_data]), or by position if one side has none.
#' Types are matched by name. Components that bear no type's name, as from [deconvolute_free()],
#' are paired with the remaining types so that the absolute error is least. Surplus components are
#' then dropped, and a type without a component counts as estimated at zero.
#'
#' @param estimate,truth Each a [deconvolution], a matrix or data frame of samples by types, or the
#'   long table of [run_deconvolution()]. A vector is one sample. Proportions lie between 0 and 1.
#'   Pairs with an `NA` are left out, as are samples that only one side has.
#' @return A data frame with a row for each type of `truth`, and a last one for all of them pooled:
#' * `cell_type`: the type, or `"overall"`.
#' * `component`: the column of `estimate` that was compared with it, or `NA`.
#' * `n`: the number of pairs.
#' * `rmse`, `mae`: the root mean squared error and the mean absolute error.
#' * `r_squared`: one minus the squared error over the truth's sum of squares. It measures agreement
#'   with the diagonal, and is negative for an estimate worse than the true mean.
#' * `adj_r_squared`: the adjusted R-squared of the fitted line, which forgives bias.
#'
#' An R-squared is `NA` where the truth does not vary.
#' @seealso [rank_methods()]
#' @examples
#' truth <- cbind(a = c(0.1, 0.5, 0.8, 0.3), b = c(0.9, 0.5, 0.2, 0.7))
#' estimate <- cbind(c(0.85, 0.5, 0.25, 0.6), c(0.15, 0.5, 0.75, 0.4))
#' score_deconvolution(estimate, truth)
#' @export
score_deconvolution <- function(estimate, truth) {
  check_required()
  estimate <- as_proportions(estimate, "estimate", prefix = "component")
  samples <- named_samples(rownames(estimate), "estimate", nrow(estimate))
  truth <- as_proportions(truth, "truth", prefix = "type", samples, partial = TRUE)
  if (any(rowSums(truth, na.rm = TRUE) > PROPORTION_LIMITS[2])) {
    abort(c(
      "The proportions in {.arg truth} add up to far more than 1.",
      i = "Keep only the cell types among its columns, {some_of(colnames(truth))}.",
      i = if (nrow(truth) == 1) "A vector is one sample. Give one type as {.code cbind(type = x)}."
    ), "scale")
  }
  component <- pair_components(estimate, truth)
  paired <- estimate[, component, drop = FALSE]
  paired[rowSums(!is.na(estimate)) > 0, is.na(component)] <- 0

  by_type <- lapply(seq_len(ncol(truth)), function(j) error_scores(paired[, j], truth[, j]))
  scores <- as.data.frame(do.call(rbind, c(by_type, list(error_scores(paired, truth)))))
  scores$n <- as.integer(scores$n)
  labels <- new_frame(
    cell_type = c(colnames(truth), "overall"), component = c(colnames(estimate)[component], NA)
  )
  cbind(labels, scores)
}

#' Errors of estimates against true values
#'
#' @param estimate,truth Numeric vectors of one length.
#' @return A named vector of `n`, `rmse`, `mae`, `r_squared` and `adj_r_squared`.
#' @noRd
error_scores <- function(estimate, truth) {
  known <- !is.na(estimate) & !is.na(truth)
  estimate <- estimate[known]
  truth <- truth[known]
  n <- length(truth)
  error <- estimate - truth
  varies <- any(truth != truth[1])
  explained <- if (varies && any(estimate != estimate[1])) stats::cor(estimate, truth)^2 else 0
  scores <- c(
    n = n, rmse = sqrt(mean(error^2)), mae = mean(abs(error)),
    r_squared = if (varies) 1 - sum(error^2) / sum((truth - mean(truth))^2) else NA,
    adj_r_squared = if (varies && n > 2) 1 - (1 - explained) * (n - 1) / (n - 2) else NA
  )
  replace(scores, is.nan(scores), NA)
}

#' For each type of `truth`, its column in `estimate`, or NA
#'
#' @param estimate,truth Matrices from [as_proportions()].
#' @noRd
pair_components <- function(estimate, truth) {
  component <- match_types(colnames(truth), colnames(estimate))
  types <- which(is.na(component))
  spare <- setdiff(seq_len(ncol(estimate)), component)
  if (length(types) == 0 || length(spare) == 0) {
    return(component)
  }
  is_numbered <- function(names) all(has_pattern(names, "^(component|type)[ _]?[0-9]+$"))
  if (!is_numbered(colnames(estimate)[spare]) && !is_numbered(colnames(truth)[types])) {
    inform(c(
      "Pairing {some_of(colnames(truth)[types])} with {some_of(colnames(estimate)[spare])} by fit.",
      i = "If those are different types, give {.arg estimate} and {.arg truth} the same columns."
    ), "pairing")
  }
  # A type left without a component has its true values as its errors, so pairing saves those.
  wanted <- truth[, types, drop = FALSE]
  cost <- vapply(spare, function(j) {
    colSums(abs(wanted - estimate[, j]) - wanted, na.rm = TRUE)
  }, numeric(length(types)))
  replace(component, types, spare[optimal_assignment(matrix(cost, length(types)))])
}
