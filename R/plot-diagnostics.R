# More names than this would overlap along either side of the heat map.
MAX_RESIDUAL_NAMES <- 40

# Standardised residuals beyond this get the strongest colour.
RESIDUAL_RANGE <- 6

# About so many characters of panel titles fit side by side.
TITLE_ROOM <- 55

plot_intervals <- function(x, colours, base_size) {
  if (is.null(x[["lower"]])) {
    abort(c("This result has no intervals.", i = "Ask for them with {.arg level}."), "argument")
  }
  n <- nrow(x$proportions)
  is_named <- n <= MAX_NAMED_BARS
  colours <- complete_colours(colnames(x$proportions), colours)
  table <- as.data.frame(x)
  table$cell_type <- factor(table$cell_type, colnames(x$proportions))
  table$position <- if (is_named) {
    names <- axis_names(rownames(x$proportions))
    factor(rep(names, each = ncol(x$proportions)), rev(names))
  } else {
    stats::ave(table$proportion, table$cell_type, FUN = function(p) rank(p, ties.method = "first"))
  }
  is_poor <- rep(has_finding(x$fit$status, "poor fit"), each = length(colours))
  poor <- table[is_poor, ]
  is_one_row <- is_named && n > 12
  is_crowded <- is_one_row && length(colours) * max(nchar(names(colours))) > TITLE_ROOM
  ggplot2::ggplot(table, ggplot2::aes(.data$proportion, .data$position)) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower, xmax = .data$upper, colour = .data$cell_type),
      alpha = 0.6, linewidth = if (is_named) 1 else 0.3, na.rm = TRUE, orientation = "y"
    ) +
    ggplot2::geom_point(data = table[!is_poor, ], size = if (is_named) 1.2 else 0.3, na.rm = TRUE) +
    poor_fit_marks(poor$proportion, poor$position, cell_type = poor$cell_type) +
    ggplot2::facet_wrap("cell_type", nrow = if (is_one_row) 1) +
    ggplot2::scale_colour_manual(values = colours, guide = "none") +
    ggplot2::scale_x_continuous(limits = c(0, NA), n.breaks = 3, labels = as.character) +
    ggplot2::labs(
      x = paste0("Proportion, with its ", 100 * x$level, "% interval"),
      y = if (!is_named) "Samples, sorted within each type"
    ) +
    theme_cimplec(
      base_size,
      legend.position = "bottom",
      strip.text.x = if (is_crowded) ggplot2::element_text(angle = 90, hjust = 0),
      axis.text.y = ggplot2::element_text(size = ggplot2::rel(if (is_named) min(1, 30 / n) else 1))
    )
}

plot_residuals <- function(x, base_size) {
  residuals <- stats::residuals(x, "standardised")
  rownames(residuals) <- axis_names(names_of_assays(x[["panel"]], rownames(residuals)))
  colnames(residuals) <- axis_names(colnames(residuals))
  worst <- function(means) utils::head(order(-means), MAX_RESIDUAL_NAMES)
  samples <- worst(colMeans(residuals^2, na.rm = TRUE))
  markers <- worst(rowMeans(residuals[, samples, drop = FALSE]^2, na.rm = TRUE))
  shown <- residuals[markers, samples, drop = FALSE]
  cells <- new_frame(
    marker = factor(rownames(shown), rev(rownames(shown)))[row(shown)],
    sample = factor(colnames(shown), colnames(shown))[col(shown)],
    residual = pmin(pmax(c(shown), -RESIDUAL_RANGE), RESIDUAL_RANGE)
  )
  side <- function(what, n_shown, n) {
    if (n_shown < n) paste("The", n_shown, "worst of", format(n, big.mark = ","), what)
  }
  size <- ggplot2::rel(min(1, 28 / max(dim(shown))))
  ggplot2::ggplot(cells, ggplot2::aes(.data$sample, .data$marker, fill = .data$residual)) +
    ggplot2::geom_tile() +
    ggplot2::scale_fill_gradient2(
      low = OKABE_ITO[1], high = OKABE_ITO[6], na.value = "grey70",
      limits = c(-1, 1) * RESIDUAL_RANGE
    ) +
    ggplot2::coord_cartesian(expand = FALSE) +
    ggplot2::labs(
      x = side("samples", ncol(shown), ncol(residuals)), fill = "Residual\nin SDs",
      y = side("markers", nrow(shown), nrow(residuals))
    ) +
    theme_cimplec(
      base_size,
      axis.text.x = ggplot2::element_text(size = size, angle = 90, hjust = 1, vjust = 0.5),
      axis.text.y = ggplot2::element_text(size = size)
    )
}
