MIN_MATCH_CPGS <- 10
# In a clear match, 1 - r is under this fraction of what it is with the runner-up.
CLEAR_MARGIN <- 0.8
# How well two unrelated methylomes can correlate, for a reference with no second type to show it.
UNRELATED_CORRELATION <- 0.9

#' Name components after the known profiles that they resemble
#'
#' Correlates the profile of each component with that of each known type, over the CpGs that both
#' have. Any two methylomes correlate well, so only clear matches are named.
#'
#' A component takes a type's name only if:
#'
#' * each is the other's best match,
#' * one minus their correlation is under 80% of that with the component's runner-up, and
#' * they correlate better than that type does with the reference's other types, at their median
#'   (or above 0.9, if there are none).
#'
#' Other components keep their number, with a warning of class `cimplec_warning_unmatched` if a type
#' is left over too. See [component_markers()] for what they might be.
#'
#' @param fit A result of [deconvolute_free()].
#' @param reference Known profiles: a matrix of CpGs by types, or any reference that
#'   [deconvolute()] takes.
#' @return A `component_match`, whose [plot()][plot.component_match] is a heat map. It is a list of:
#'   * `matches`: a data frame with each `component`, its `cell_type` (or `NA`), the `nearest`
#'     type, their `correlation`, the component's highest correlation with another type
#'     (`runner_up`), and whether the two are each other's best match (`mutual`).
#'   * `correlation`: a matrix of components by types, and `n_cpgs`, the number of CpGs behind it.
#'   * `fit`: the fit, with the matched components renamed, and that warning among its `cautions`.
#' @family reference-free deconvolution
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures(3, n = 30, n_cpgs = 2000)
#' matched <- match_components(deconvolute_free(mixed$data, 3), mixed$profiles)
#' matched
#' head(matched$fit$proportions)
#' @export
match_components <- function(fit, reference) {
  check_required()
  check_class(fit, "free_deconvolution", "a result of `deconvolute_free()`")
  reference <- profiles_at(reference, rownames(fit$profiles), "reference")
  is_found <- colSums(!is.na(fit$profiles)) > 0
  is_shared <- stats::complete.cases(reference, fit$profiles[, is_found])
  if (sum(is_shared) < MIN_MATCH_CPGS) {
    abort(
      "{.arg fit} and {.arg reference} have {sum(is_shared)} CpG{?s} in common, and at least
       {MIN_MATCH_CPGS} are needed.",
      "no_overlap"
    )
  }
  correlation <- correlate_columns(
    fit$profiles[is_shared, , drop = FALSE], reference[is_shared, , drop = FALSE]
  )
  matches <- match_table(correlation, reference[is_shared, , drop = FALSE])
  is_unnamed <- is.na(matches$cell_type)
  fit$cautions <- fit$cautions[rlang::names2(fit$cautions) != "unmatched"]
  if (any(is_unnamed) && sum(!is_unnamed) < ncol(reference)) {
    fit$cautions["unmatched"] <- signal_cautions(c(unmatched = paste0(
      "No known type clearly matches ", some_of(matches$component[is_unnamed]), "."
    )))
  }
  # Matched components get first call on their names.
  turn <- order(is_unnamed)
  names <- ifelse(is_unnamed, matches$component, matches$cell_type)
  names[turn] <- make.unique(names[turn])
  structure(
    list(
      matches = matches, correlation = correlation, n_cpgs = sum(is_shared),
      fit = name_components(fit, names)
    ),
    class = "component_match"
  )
}

#' Correlations between the columns of two matrices, with 0 where there is none
#'
#' @param x,y Double matrices with the same rows, which may hold NA.
#' @noRd
correlate_columns <- function(x, y) {
  use <- if (anyNA(x) || anyNA(y)) "pairwise.complete.obs" else "everything"
  # The only warning is that of a constant column.
  correlation <- suppressWarnings(stats::cor(x, y, use = use))
  replace(correlation, is.na(correlation), 0)
}

match_table <- function(correlation, reference) {
  nearest <- max.col(correlation, "first")
  pairs <- cbind(seq_along(nearest), nearest)
  best <- correlation[pairs]
  runner_up <- unname(apply(replace(correlation, pairs, -Inf), 1, max))
  is_mutual <- max.col(t(correlation), "first")[nearest] == seq_along(nearest)
  among_types <- correlate_columns(reference, reference)
  diag(among_types) <- if (ncol(reference) > 1) NA else UNRELATED_CORRELATION
  usual <- apply(among_types, 1, stats::median, na.rm = TRUE)[nearest]
  is_clear <- is_mutual & 1 - best < CLEAR_MARGIN * (1 - runner_up) & best > usual
  types <- colnames(correlation)[nearest]
  new_frame(
    component = rownames(correlation), cell_type = replace(types, !is_clear, NA), nearest = types,
    correlation = best, runner_up = replace(runner_up, runner_up == -Inf, NA), mutual = is_mutual
  )
}

#' @export
print.component_match <- function(x, ...) {
  cat("Components matched on ", format(x$n_cpgs, big.mark = ","), " CpGs\n", sep = "")
  print(x$matches, digits = 3, row.names = FALSE)
  print_cautions(x$fit$cautions)
  invisible(x)
}
