# With more samples than this, names overlap and gaps between the bars turn into stripes.
MAX_NAMED_BARS <- 60
# About a pixel each at the usual sizes. Thinner bars would be drawn at random or not at all.
MAX_BARS <- 500
MAX_NAME_LENGTH <- 40

#' Plot a deconvolution
#'
#' `"proportions"` draws stacked bars. Up to 60 samples are named. More are drawn without gaps and
#' sorted, so that the composition of the cohort shows. Beyond 500, each bar is the mean of
#' neighbouring samples. A cross marks a poor fit, and an `NA` proportion leaves a gap at the top.
#'
#' `"intervals"` draws each estimate with its interval, in a panel for each type. Beyond 60 samples,
#' they are sorted within each panel. Here too a cross marks a poor fit.
#'
#' `"residuals"` draws the standardised [residuals][residuals.deconvolution()] of the 40 markers and
#' 40 samples that fit worst, with the worst at the top left.
#'
#' @param x A [deconvolution].
#' @param sort A flag: order the bars by their largest type and its proportion. `NULL` sorts them
#'   unless they are named.
#' @param colours A character vector of colours named by type, or `NULL` for [cell_type_colours()].
#' @param base_size A number, the size of the text in points.
#' @param ... Must be empty.
#' @param which A string: `"proportions"`, `"intervals"` or `"residuals"`. By default the intervals,
#'   if `x` has them and `sort` is not given, and else the proportions.
#' @return A ggplot.
#' @examples
#' types <- c("blood_cells", "glia", "neurons")
#' fit <- CimpleG(train_data, train_targets, types, n_sigs = 3, train_only = TRUE)
#' result <- deconvolute(fit, test_data[test_targets$cell_type %in% types, ], level = 0.95)
#' plot(result)
#' plot(result, which = "proportions")
#' plot(result, which = "residuals")
#' @export
plot.deconvolution <- function(x, sort = NULL, colours = NULL, base_size = 12, ..., which = NULL) {
  check_dots_empty(...)
  which <- which %||% if (is.null(x[["lower"]]) || !is.null(sort)) "proportions" else "intervals"
  which <- check_choice(which, c("proportions", "intervals", "residuals"))
  check_applicable(list(sort = sort), which, "proportions")
  check_applicable(list(colours = colours), which, c("proportions", "intervals"))
  plot <- switch(which,
    proportions = plot_bars(x, sort, colours, base_size),
    intervals = plot_intervals(x, colours, base_size),
    residuals = plot_residuals(x, base_size)
  )
  add_cautions(plot, x[["cautions"]])
}

plot_bars <- function(x, sort, colours, base_size) {
  n <- nrow(x$proportions)
  is_named <- n <= MAX_NAMED_BARS
  sort <- check_flag(sort %||% !is_named, "sort")
  order <- if (sort) composition_order(x$proportions) else seq_len(n)
  proportions <- x$proportions[order, , drop = FALSE]
  bar <- ceiling(seq_len(n) / ceiling(n / MAX_BARS))
  bars <- rowsum(replace(proportions, is.na(proportions), 0), bar) / tabulate(bar)
  rownames(bars) <- if (is_named) axis_names(rownames(proportions)) else seq_len(nrow(bars))
  poor <- unique(bar[has_finding(x$fit$status[order], "poor fit")])

  stacked_bars(long_proportions(bars), complete_colours(colnames(bars), colours), is_named) +
    poor_fit_marks(rownames(bars)[poor], 1.025) +
    (if (length(poor) > 0) ggplot2::expand_limits(y = 1.05)) +
    ggplot2::labs(x = if (!is_named) describe_bars(n, sum(bar == 1), sort)) +
    theme_cimplec(base_size, panel.grid.major = ggplot2::element_blank()) +
    bar_labels(nrow(bars), is_named)
}

#' Stacked bars of proportions, without a theme
#'
#' @param table A data frame of `cell_type`, `sample_id` (a factor) and `proportion`.
#' @param colours A character vector named by type, in the order of the stack from the top.
#' @param has_gaps A flag: leave space between the bars.
#' @noRd
stacked_bars <- function(table, colours, has_gaps = nlevels(table$sample_id) <= MAX_NAMED_BARS) {
  table <- as.data.frame(table)
  table$cell_type <- factor(table$cell_type, names(colours))
  columns <- rlang::syms(c(x = "sample_id", y = "proportion", fill = "cell_type"))
  ggplot2::ggplot(table, ggplot2::aes(!!!columns)) +
    ggplot2::geom_col(width = if (has_gaps) 0.85 else 1, na.rm = TRUE) +
    ggplot2::scale_fill_manual(values = colours) +
    ggplot2::scale_y_continuous(limits = function(range) c(0, max(range, 1)), expand = c(0, 0)) +
    ggplot2::labs(x = NULL, y = "Proportion", fill = "Cell type")
}

composition_order <- function(proportions) {
  proportions[is.na(proportions)] <- 0
  proportions <- proportions[, order(-colMeans(proportions)), drop = FALSE]
  largest <- max.col(proportions, "first")
  order(largest, -proportions[cbind(seq_along(largest), largest)])
}

#' Crosses at `x` and `y`, if there are any; `...` holds the columns that choose their panels
#' @noRd
poor_fit_marks <- function(x, y, ...) {
  if (length(x) == 0) {
    return(NULL)
  }
  list(
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$y, shape = "Poor fit"), data.frame(x, y, ...),
      inherit.aes = FALSE, na.rm = TRUE
    ),
    ggplot2::scale_shape_manual(NULL, values = 4)
  )
}

#' Names that can be drawn, are distinct, and are short enough to leave room for the plot
#' @noRd
axis_names <- function(names) {
  names <- printable(names)
  is_long <- which(nchar(names) > MAX_NAME_LENGTH)
  long <- names[is_long]
  half <- MAX_NAME_LENGTH / 2
  ends <- paste0(substr(long, 1, half - 2), "...", substring(long, nchar(long) - half + 2))
  make.unique(replace(names, is_long, ends))
}

describe_bars <- function(n_samples, per_bar, is_sorted) {
  paste0(
    format(n_samples, big.mark = ","), " samples",
    if (is_sorted) ", sorted by their largest type",
    if (per_bar > 1) paste0(" (each bar is the mean of ", per_bar, ")")
  )
}

bar_labels <- function(n_bars, is_named) {
  if (!is_named) {
    blank <- ggplot2::element_blank()
    ggplot2::theme(axis.text.x = blank, axis.ticks.x = blank)
  } else if (n_bars > 2) {
    size <- ggplot2::rel(min(1, 35 / n_bars))
    upright <- ggplot2::element_text(size = size, angle = 90, hjust = 1, vjust = 0.5)
    ggplot2::theme(axis.text.x = upright)
  }
}
