#' Validate proportions against a reference method
#'
#' Compares estimates with another measurement of the same samples, such as flow cytometry, as Bland
#' and Altman (1986) do. The bias is the mean difference. The limits of agreement are the bias plus
#' and minus 1.96 standard deviations (at the default `level`), and should hold 95% of the
#' differences. The methods agree if differences of that size would change no decision.
#'
#' The limits assume that each sample is from another donor, and that the differences do not depend
#' on the proportion. Check the second in the plot, and with `trend`.
#'
#' @param estimate,truth The proportions by cimplec and by the reference method, each in a form that
#'   [score_deconvolution()] takes. Samples and types are matched by name, and either may have
#'   further ones. Use [merge_types()] first if the reference method counts broader types. Pairs
#'   with an `NA` are left out, and so is a type with fewer than three pairs. A vector is one type
#'   along the samples, such as tumour purity, and goes with another vector or a single column.
#' @param level A number between 0 and 1: the coverage of the limits and of their intervals.
#' @param x An `agreement`.
#' @param ... Must be empty.
#' @return A data frame of class `agreement`, with a row for each `cell_type`:
#' * `n`: the number of pairs.
#' * `bias`, `sd`: the mean and the standard deviation of `estimate` minus `truth`.
#' * `lower_limit`, `upper_limit`: the limits of agreement.
#' * `bias_margin`, `limit_margin`: half the width of the confidence interval of the bias, and of
#'   each limit.
#' * `trend`: the slope of the differences on the means of the two methods.
#'
#' `plot()` returns the Bland-Altman plot, a ggplot.
#' @references Bland and Altman (1986) Lancet 327:307.
#' @examples
#' flow <- cbind(T = c(0.52, 0.61, 0.70, 0.44, 0.58), B = c(0.12, 0.08, 0.15, 0.21, 0.10))
#' estimate <- cbind(T = c(0.55, 0.62, 0.75, 0.45, 0.62), B = c(0.11, 0.09, 0.12, 0.20, 0.11))
#' agreement <- validate_deconvolution(estimate, flow)
#' agreement
#' plot(agreement)
#' @export
validate_deconvolution <- function(estimate, truth, level = 0.95) {
  check_required()
  level <- check_level(level)
  pairs <- method_pairs(estimate, truth)
  rows <- lapply(split(pairs, pairs$cell_type), limits_of_agreement, level)
  table <- list2DF(c(list(cell_type = names(rows)), do.call(Map, c(c, unname(rows)))))
  structure(table, pairs = pairs, level = level, class = c("agreement", "data.frame"))
}

#' @inheritParams validate_deconvolution
#' @return A data frame of each complete pair's `cell_type` (a factor), `mean` and `difference`.
#' @noRd
method_pairs <- function(estimate, truth) {
  has_vector <- is_number_vector(estimate) || is_number_vector(truth)
  as_column <- function(x) if (is_number_vector(x)) cbind(proportion = x) else x
  estimate <- as_proportions(as_column(estimate), "estimate")
  samples <- named_samples(rownames(estimate), "estimate", nrow(estimate))
  truth <- as_proportions(as_column(truth), "truth", prefix = "type", samples, partial = TRUE)
  if (has_vector && ncol(estimate) == 1 && ncol(truth) == 1) colnames(truth) <- colnames(estimate)
  column <- match_types(colnames(truth), colnames(estimate))
  if (anyNA(column)) {
    signal <- if (all(is.na(column))) abort else inform
    signal(c(
      "{.arg estimate} has no type {some_of(colnames(truth)[is.na(column)])} to compare.",
      i = "Its types are {some_of(colnames(estimate), 12)}."
    ), "types")
  }
  truth <- truth[, !is.na(column), drop = FALSE]
  estimate <- estimate[, column[!is.na(column)], drop = FALSE]
  pairs <- new_frame(
    cell_type = factor(colnames(estimate), colnames(estimate))[col(estimate)],
    mean = c(estimate + truth) / 2, difference = c(estimate - truth)
  )
  pairs <- take_rows(pairs, which(!is.na(pairs$difference)))
  scarce <- names(which(table(pairs$cell_type) < 3))
  if (length(scarce) > 0) {
    signal <- if (length(scarce) == ncol(estimate)) abort else inform
    signal("Can't compare {some_of(scarce)}: limits of agreement take three pairs.", "samples")
  }
  droplevels(take_rows(pairs, which(!pairs$cell_type %in% scarce)))
}

limits_of_agreement <- function(pairs, level) {
  n <- nrow(pairs)
  bias <- mean(pairs$difference)
  sd <- stats::sd(pairs$difference)
  z <- stats::qnorm((1 + level) / 2)
  t <- stats::qt((1 + level) / 2, n - 1)
  spread <- stats::var(pairs$mean)
  list(
    n = n, bias = bias, sd = sd, lower_limit = bias - z * sd, upper_limit = bias + z * sd,
    bias_margin = t * sd / sqrt(n), limit_margin = t * sd * sqrt(1 / n + z^2 / (2 * (n - 1))),
    trend = if (spread > 0) stats::cov(pairs$mean, pairs$difference) / spread else NA_real_
  )
}

#' @rdname validate_deconvolution
#' @export
plot.agreement <- function(x, ...) {
  check_dots_empty(...)
  check_agreement(x)
  pairs <- attr(x, "pairs")
  pairs <- pairs[pairs$cell_type %in% x$cell_type, ]
  lines <- new_frame(
    cell_type = factor(rep(x$cell_type, 3), levels(pairs$cell_type)),
    at = 100 * c(x$bias, x$lower_limit, x$upper_limit),
    margin = 100 * c(x$bias_margin, x$limit_margin, x$limit_margin),
    kind = rep(c("Bias", "Limits of agreement"), nrow(x) * 1:2)
  )
  ggplot2::ggplot(lines) +
    ggplot2::geom_rect(
      ggplot2::aes(ymin = .data$at - .data$margin, ymax = .data$at + .data$margin),
      xmin = -Inf, xmax = Inf, fill = "grey50", alpha = 0.15
    ) +
    ggplot2::geom_hline(yintercept = 0, colour = "grey70") +
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$at, linetype = .data$kind)) +
    outlined_points(
      ggplot2::aes(100 * .data$mean, 100 * .data$difference, fill = .data$cell_type), pairs,
      size = 2
    ) +
    ggplot2::facet_wrap("cell_type", scales = "free_x") +
    ggplot2::scale_fill_manual(values = cell_type_colours(levels(pairs$cell_type))) +
    ggplot2::scale_linetype_manual(NULL, values = c("solid", "dashed")) +
    ggplot2::labs(
      x = "Mean of the two methods (%)", y = "Difference (points)",
      caption = paste0(
        "Estimate minus reference method. Bands: ", 100 * attr(x, "level"), "% confidence intervals"
      )
    ) +
    theme_cimplec(legend.position = "bottom")
}

check_agreement <- function(x, arg = rlang::caller_arg(x)) {
  columns <- c(
    "cell_type", "n", "bias", "lower_limit", "upper_limit", "bias_margin", "limit_margin"
  )
  is_whole <- inherits(x, "agreement") && !is.null(attr(x, "pairs")) && all(columns %in% names(x))
  if (!is_whole || nrow(x) == 0) abort_argument(x, "a result of validate_deconvolution()", arg)
  x
}
