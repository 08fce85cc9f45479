DECONVOLUTION_FORMAT_VERSION <- 2L

#' The result of a deconvolution
#'
#' What [deconvolute()] returns, and what the result of [deconvolute_free()] extends.
#'
#' @section Fields:
#' * `proportions`: a matrix of samples by types. Rows sum to 1, or to at most 1 under
#'   `constraint = "inequality"`. Noise can give an absent type a small proportion.
#' * `fit`: a data frame with a row for each `sample`: how many `markers` it was solved on, the
#'   `rmse` between its beta values and those that its proportions give, and its `status`.
#' * `lower`, `upper`: matrices like `proportions`, their `level`, and the `covariance` behind them,
#'   an array of samples by types by types. They are there if a level was given.
#' * `discordant`, under `replicates`: a data frame of each `sample`, `cpg` and `assay` whose wells
#'   disagree, with the `lowest` and `highest` reading and any that was `left_out`. `fit` then also
#'   has each sample's usual number of `wells` for an assay.
#' * `model`: the markers' values and the noise model, for [residuals.deconvolution()].
#' * `source`, the names and citations of any published references, or the `panel` that was used.
#' * `method`, the `constraint` of `"cp"`, and `format_version`.
#'
#' @section Status:
#' * `"ok"`: the residuals are within what the [noise_model] expects. A small proportion of a type
#'   that the reference lacks, or a large one of a type close to those that it has, can still hide
#'   in them.
#' * `"poor fit"`: the proportions may be wrong, since the sample may hold a type that the reference
#'   lacks, or bad data. Its residuals have over six times the variance of a panel's donors, or 15
#'   times that assumed for a plain reference, beyond what its depth explains. Or its beta values
#'   are compressed or stretched, so that 0 or 1 is read over 0.2 off. A panel's limit is at least
#'   five times the variance assumed for a plain reference. A mixture averages over donors, so its
#'   limit is lower, by the factor `sum(proportions^2)^0.75`. A misfit that `unknown` explains is
#'   not counted.
#' * `"outlier: cg123"`: this marker or named assay lies over four standard deviations from the fit,
#'   plus one for every ten markers. `"gls"` discounts it as far as the others allow. Check it.
#' * `"wells disagree"`: under `replicates`, the wells of an assay differ by more than its noise.
#'   The odd well was left out, or the assay given less weight; see `discordant`.
#' * `"not converged"`: the solver ran out of steps. Compare its proportions with another method's.
#' * `"few markers"`: the sample has under half of the markers, and under ten for each type. Its
#'   proportions are less certain, as intervals will show.
#' * `"too few markers for unknown"`: `unknown` is `NA`, and the known types sum to 1.
#' * `"imputed"`: markers were filled in under `missing = "impute"`, which biases the proportions.
#' * `"ambiguous: A, B"`: the sample's markers do not determine these proportions, which are `NA`.
#' * `"unchecked"`: small residuals say nothing. With no more markers than types, a wrong sample can
#'   be fitted closely. The probabilities of classifiers do not mix linearly, and reference-free
#'   profiles fit their own samples whether or not they are right.
#' * `"no markers"`, `"no signal"`: all markers are missing; or all are 0, or no type gets a
#'   positive proportion. The proportions are `NA`.
#'
#' Several findings are joined by `"; "`.
#'
#' @param x,object A `deconvolution`.
#' @param n A whole number: how many samples to print.
#' @param row.names,optional,... Not used.
#' @return `as.matrix()` returns the proportions. `as.data.frame()` has a row for each sample and
#'   type, with `sample`, `cell_type`, `proportion` and any `lower` and `upper`. `summary()` is a
#'   list of data frames: `types`, the distribution of each type's proportion; `statuses`, with the
#'   number of samples and their median RMSE for each status; and, if any are missing, `markers`,
#'   with how many mark each type and how many of those a sample has `lost` on average.
#' @seealso [plot.deconvolution()], [residuals.deconvolution()]
#' @examples
#' reference <- cbind(a = c(0.9, 0.1, 0.1), b = c(0.1, 0.8, 0.3))
#' rownames(reference) <- c("site1", "site2", "site3")
#' result <- deconvolute(reference, reference %*% cbind(x = c(0.3, 0.7), y = c(1, 0)))
#' summary(result)
#' as.data.frame(result)
#' @name deconvolution
NULL

#' Make a `deconvolution`
#'
#' @param proportions A named matrix of samples by types.
#' @param fit A data frame from [fit_table()].
#' @param method A string.
#' @param ... More fields. `NULL` ones are dropped.
#' @param class A character vector of subclasses.
#' @noRd
new_deconvolution <- function(proportions, fit, method, ..., class = NULL) {
  fields <- list(
    proportions = proportions, fit = fit, ..., method = method,
    format_version = DECONVOLUTION_FORMAT_VERSION
  )
  structure(fields[!vapply(fields, is.null, NA)], class = c(class, "deconvolution"))
}

#' @rdname deconvolution
#' @export
print.deconvolution <- function(x, n = 6, ...) {
  print_proportions(x, n)
  print_cautions(x[["cautions"]])
  invisible(x)
}

print_proportions <- function(x, n) {
  n <- check_count(n, min = 0)
  cat(describe_deconvolution(x), "\n", sep = "")
  shown <- round(utils::head(x$proportions, n), 3)
  if (is.null(x[["lower"]])) print(shown) else print_intervals(shown, x)
  hidden <- nrow(x$proportions) - n
  if (hidden > 0) cat(cli::pluralize("... and {hidden} more sample{?s}"), "\n", sep = "")
  statuses <- status_counts(x$fit)
  counts <- paste0(statuses$status, " (", statuses$samples, ")")
  if (length(counts) > 5) {
    counts <- c(counts[1:4], sprintf("others (%d)", sum(statuses$samples[-(1:4)])))
  }
  cat("Status: ", toString(counts), "\n", sep = "")
  source <- x[["source"]]
  if (is.list(source)) cat("Reference: ", source$name, " (", source$citation, ")\n", sep = "")
}

print_intervals <- function(shown, x) {
  rows <- seq_len(nrow(shown))
  shown[] <- ifelse(
    is.na(shown), "NA", sprintf("%.3f [%.3f, %.3f]", shown, x$lower[rows, ], x$upper[rows, ])
  )
  print(shown, quote = FALSE)
}

describe_deconvolution <- function(x) {
  cli::pluralize(
    "Proportions of {ncol(x$proportions)} type{?s} in {nrow(x$proportions)} sample{?s}, ",
    "by {x$method}", if (!is.null(x[["lower"]])) ", with {100 * x$level}% intervals" else ""
  )
}

status_counts <- function(fit) {
  rmse <- split(fit$rmse, fit$status)
  rmse <- rmse[order(-lengths(rmse))]
  new_frame(
    status = names(rmse), samples = unname(lengths(rmse)),
    median_rmse = unname(vapply(rmse, stats::median, 0))
  )
}

#' @rdname deconvolution
#' @export
summary.deconvolution <- function(object, ...) {
  proportions <- unname(object$proportions)
  quantiles <- apply(proportions, 2, stats::quantile, c(0, 0.5, 1), na.rm = TRUE, names = FALSE)
  types <- new_frame(
    cell_type = colnames(object$proportions), mean = colMeans(proportions, na.rm = TRUE),
    sd = apply(proportions, 2, stats::sd, na.rm = TRUE),
    min = quantiles[1, ], median = quantiles[2, ], max = quantiles[3, ]
  )
  tables <- list(types = types, statuses = status_counts(object$fit))
  tables$markers <- lost_markers(object[["model"]])
  structure(
    tables,
    title = describe_deconvolution(object), class = c("summary.deconvolution", "list")
  )
}

#' @export
print.summary.deconvolution <- function(x, ...) {
  cat(attr(x, "title"), "\n", sep = "")
  for (table in x) {
    cat("\n")
    table[] <- lapply(table, function(column) if (is.double(column)) round(column, 3) else column)
    print(table, row.names = FALSE)
  }
  invisible(x)
}

#' @rdname deconvolution
#' @export
as.matrix.deconvolution <- function(x, ...) {
  x$proportions
}

#' @rdname deconvolution
#' @export
as.data.frame.deconvolution <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
  by_sample <- function(values) if (!is.null(values)) as.vector(t(values))
  new_frame(
    sample = rep(rownames(x$proportions), each = ncol(x$proportions)),
    cell_type = rep(colnames(x$proportions), nrow(x$proportions)),
    proportion = by_sample(x$proportions),
    lower = by_sample(x[["lower"]]), upper = by_sample(x[["upper"]])
  )
}
