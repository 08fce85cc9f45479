# So many markers of each component keep a heat map's rows readable.
PLOTTED_MARKERS <- 8

#' Plot a reference-free fit
#'
#' The fit's cautions stand under each plot.
#'
#' * `"proportions"`, `"intervals"`: as by [plot.deconvolution()].
#' * `"profiles"`: the distribution of each component's beta values. A pure cell type has most CpGs
#'   low or high. Many in the middle suggest a mixture of types, or of different tumours.
#' * `"markers"`: the profiles at the best of each component's [component_markers()].
#'
#' @param x A result of [deconvolute_free()].
#' @param ... The other arguments of [plot.deconvolution()]. Profiles and markers take only
#'   `base_size`.
#' @param which A string: `"proportions"`, `"intervals"`, `"profiles"` or `"markers"`. `NULL` means
#'   the intervals if the fit has any, and else the proportions.
#' @return A ggplot.
#' @examples
#' set.seed(1)
#' fit <- deconvolute_free(simulate_mixtures(3, n = 30, n_cpgs = 2000)$data, 3)
#' plot(fit, which = "profiles")
#' plot(fit, which = "markers")
#' @export
plot.free_deconvolution <- function(x, ..., which = NULL) {
  if (!is.null(which)) {
    which <- check_choice(which, c("proportions", "intervals", "profiles", "markers"))
  }
  plot <- switch(which %||% "proportions",
    profiles = add_cautions(plot_profiles(x, ...), x$cautions),
    markers = add_cautions(plot_markers(x, ...), x$cautions),
    plot.deconvolution(x, ..., which = which)
  )
  if (identical(plot$labels$fill, "Cell type")) plot + ggplot2::labs(fill = "Component") else plot
}

add_cautions <- function(plot, cautions) {
  if (length(cautions) == 0) {
    return(plot)
  }
  lines <- c(plot$labels$caption, strwrap(paste("Caution:", cautions), 85))
  plot + ggplot2::labs(caption = paste(lines, collapse = "\n")) +
    ggplot2::theme(plot.caption = ggplot2::element_text(hjust = 0), plot.caption.position = "plot")
}

plot_profiles <- function(fit, base_size = 12, ...) {
  check_dots_empty(...)
  components <- colnames(fit$profiles)
  breaks <- seq(0, 1, 0.025)
  counts <- apply(fit$profiles, 2, function(betas) {
    tabulate(findInterval(betas, breaks, all.inside = TRUE), length(breaks) - 1)
  })
  bars <- new_frame(
    component = factor(components[col(counts)], components),
    beta = breaks[row(counts)] + breaks[2] / 2, cpgs = as.vector(counts)
  )
  ggplot2::ggplot(bars, ggplot2::aes(.data$beta, .data$cpgs, fill = .data$component)) +
    ggplot2::geom_col(width = breaks[2], show.legend = FALSE) +
    ggplot2::facet_wrap("component") +
    ggplot2::scale_fill_manual(values = cell_type_colours(components)) +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1), labels = as.character) +
    ggplot2::labs(x = "Beta value", y = "CpGs") +
    theme_cimplec(base_size)
}

plot_markers <- function(fit, base_size = 12, ...) {
  check_dots_empty(...)
  cpgs <- unique(component_markers(fit, PLOTTED_MARKERS)$cpg)
  upright <- ggplot2::element_text(size = ggplot2::rel(0.7), angle = 90, hjust = 1, vjust = 0.5)
  beta_heatmap(t(fit$profiles[cpgs, , drop = FALSE]), "Beta value") +
    theme_cimplec(base_size, axis.text.x = upright)
}
