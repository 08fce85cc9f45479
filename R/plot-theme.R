#' The theme of cimplec's plots
#'
#' A light ggplot2 theme: framed panels, a faint grid and plain facet titles.
#'
#' @param base_size A number, the size of the text in points.
#' @param ... Theme elements for [ggplot2::theme()], such as `legend.position = "bottom"`, or
#'   `base_family`, `base_line_size` and `base_rect_size` for [ggplot2::theme_bw()].
#' @return A complete ggplot2 theme.
#' @seealso [cell_type_colours()]
#' @examples
#' ggplot2::ggplot(train_targets, ggplot2::aes(y = cell_type)) +
#'   ggplot2::geom_bar() +
#'   theme_cimplec(base_size = 10)
#' @export
theme_cimplec <- function(base_size = 12, ...) {
  base_size <- check_number(base_size, min = 1)
  settings <- list(...)
  is_base <- startsWith(rlang::names2(settings), "base_")
  if (!all(nzchar(rlang::names2(settings)))) abort("Theme elements must be named.", "argument")
  known <- c(names(formals(ggplot2::theme_bw)), names(formals(ggplot2::theme)))
  unknown <- setdiff(names(settings), c(known, names(ggplot2::get_element_tree())))
  if (length(unknown) > 0) {
    abort("Neither an argument nor a theme element: {.arg {unknown}}.", "argument")
  }
  do.call(ggplot2::theme_bw, c(base_size = base_size, settings[is_base])) +
    ggplot2::theme(
      panel.border = ggplot2::element_rect(colour = "grey70", fill = NA),
      panel.grid.major = ggplot2::element_line(colour = "grey94"),
      panel.grid.minor = ggplot2::element_blank(),
      axis.ticks = ggplot2::element_line(colour = "grey70"),
      strip.background = ggplot2::element_blank(),
      strip.text = ggplot2::element_text(face = "bold"),
      strip.clip = "off",
      legend.key.size = grid::unit(1.3 * base_size, "pt")
    ) +
    do.call(ggplot2::theme, settings[!is_base])
}

#' The theme with a plot's own elements, over which the user's win
#'
#' @param base_size A number.
#' @param given,defaults Lists of theme elements.
#' @noRd
theme_with_defaults <- function(base_size, given, defaults) {
  do.call(theme_cimplec, c(list(base_size), given, defaults[!names(defaults) %in% names(given)]))
}

#' Points that take their colour from `fill`, with an outline that keeps pale ones visible
#'
#' @param ... Passed to [ggplot2::geom_point()].
#' @noRd
outlined_points <- function(...) {
  ggplot2::geom_point(
    ...,
    shape = 21, colour = "grey20", stroke = 0.15, alpha = 0.8, na.rm = TRUE, show.legend = FALSE
  )
}

#' A heat map of a matrix as it stands, on the one colour scale for beta values, without a theme
#'
#' @param values A matrix with row and column names.
#' @param legend A string, the title of the legend.
#' @noRd
beta_heatmap <- function(values, legend) {
  rows <- axis_names(rownames(values))
  columns <- axis_names(colnames(values))
  cells <- new_frame(
    row = factor(rows, rev(rows))[row(values)], column = factor(columns, columns)[col(values)],
    value = as.vector(values)
  )
  ggplot2::ggplot(cells, ggplot2::aes(.data$column, .data$row, fill = .data$value)) +
    ggplot2::geom_tile() +
    ggplot2::scale_fill_viridis_c(option = "cividis", limits = range(values, 0, 1, na.rm = TRUE)) +
    ggplot2::coord_cartesian(expand = FALSE) +
    ggplot2::labs(x = NULL, y = NULL, fill = legend)
}
