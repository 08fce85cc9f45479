# Points are merged on a grid of this many cells a side, which is finer than the points themselves.
GRID_CELLS <- 400
POINT_OPACITY <- 0.35

# Each name takes this fraction of the plot's height.
LABEL_HEIGHT <- 0.055
MAX_LABELS_A_SIDE <- 15

#' Plot the difference in means against the sum of variances
#'
#' Draws every CpG by how far its mean in the target lies from that in the other samples, and by how
#' much it varies within the two. Good signatures lie low and far to the left (hypomethylated in the
#' target) or to the right (hypermethylated).
#'
#' Points that fall on one spot of a fine grid are drawn as one, as dark as they would be together,
#' so a whole array draws quickly and gives a small PDF. Highlighted CpGs lie on top,
#' and the plot's `data` holds every CpG. The 15 named CpGs with the largest differences on each
#' side get their names, at the top left and right.
#'
#' @param dat Methylation data (see [methylation_data]) with `target_vector`, or else a data frame
#'   of statistics such as [compute_diffmeans_sumvar()] gives.
#' @param target_vector A logical vector, `TRUE` for the target's samples, or `NULL`.
#' @param x_var,y_var,id_var Strings: the columns of a table of statistics that hold the
#'   differences, the sums of variances and the ids.
#' @param highlight_var,display_var The CpGs to colour, and to name. Each is a character vector of
#'   ids, the name of a logical column of the table, or `NULL`.
#' @param label_var1,label_var2 Strings, what to call the target and the other samples.
#' @param point_color A string, the colour of the CpGs that are not highlighted.
#' @param subtitle A string or `NULL`.
#' @return A ggplot.
#' @seealso [diffmeans_sumvariance_plot()] adds thresholds and the margins' distributions.
#' @examples
#' fit <- CimpleG(train_data, train_targets, "neurons", train_only = TRUE)
#' dmsv_plot(
#'   train_data, train_targets$neurons == 1,
#'   highlight_var = fit$results$neurons$train_res$train_results$id,
#'   display_var = fit$signatures, label_var1 = "neurons"
#' )
#' @export
dmsv_plot <- function(dat, target_vector = NULL, x_var = "diff_means", y_var = "sum_variance",
                      id_var = "id", highlight_var = NULL, display_var = NULL,
                      label_var1 = "Target", label_var2 = "Others", point_color = "black",
                      subtitle = NULL) {
  check_required()
  columns <- list(x_var = x_var, y_var = y_var, id_var = id_var)
  statistics <- cpg_statistics(dat, target_vector, columns, "dat")
  points <- statistics$points
  points$is_highlighted <- chosen_cpgs(statistics, highlight_var)
  points$label <- replace(points$id, !chosen_cpgs(statistics, display_var), NA)
  colour <- check_colours(check_string(point_color), "point_color")
  if (!is.null(subtitle)) check_string(subtitle)
  cpg_scatter(points, colour, check_string(label_var1), check_string(label_var2)) +
    ggplot2::labs(subtitle = subtitle)
}

#' The statistics to draw, from a table of them or from methylation data
#'
#' @param data,target_vector As the user gave them.
#' @param columns A list of the names of the x, y and id columns, named by their arguments.
#' @param arg A string, the name of the argument `data`.
#' @return A list of two data frames along the CpGs: `points` (`id`, `diff_means`, `sum_variance`)
#'   and the whole `table`.
#' @noRd
cpg_statistics <- function(data, target_vector, columns, arg) {
  axes <- unlist(columns[1:2], use.names = FALSE)
  is_statistics <- is.data.frame(data) && any(axes %in% names(data))
  if (!is_statistics && !is.null(target_vector)) {
    data <- compute_diffmeans_sumvar(data, target_vector)
    columns[] <- c("diff_means", "sum_variance", "id")
  } else if (!is.data.frame(data)) {
    abort("{.arg target_vector} is needed, unless {.arg {arg}} holds statistics.", "argument")
  }
  table <- check_table(data, arg)
  column <- function(i, type) table_column(table, columns[[i]], type, names(columns)[i])
  has_default_ids <- identical(columns[[3]], "id") && !"id" %in% names(table)
  points <- new_frame(
    id = as.character(if (has_default_ids) rownames(data) else column(3, "any")),
    diff_means = column(1, "numeric"), sum_variance = column(2, "numeric")
  )
  if (!any(is_drawable(points))) abort("{.arg {arg}} has no CpG with both statistics.", "input")
  list(points = points, table = table)
}

is_drawable <- function(points) is.finite(points$diff_means) & is.finite(points$sum_variance)

#' Which CpGs an argument chooses, by their ids or by a logical column
#'
#' @param statistics A list from [cpg_statistics()].
#' @param choice A character vector or `NULL`.
#' @param arg A string, the argument's name.
#' @noRd
chosen_cpgs <- function(statistics, choice, arg = rlang::caller_arg(choice)) {
  force(arg)
  ids <- statistics$points$id
  if (is.null(choice)) {
    return(logical(length(ids)))
  }
  if (rlang::is_string(choice) && choice %in% names(statistics$table)) {
    return(table_column(statistics$table, choice, "logical", arg))
  }
  choice <- check_strings(choice, arg)
  is_chosen <- ids %in% c(choice, cpg_sites(choice))
  unknown <- choice[!choice %in% ids[is_chosen] & !cpg_sites(choice) %in% ids[is_chosen]]
  if (length(unknown) > 0) {
    warn("Ignoring {some_of(unknown)} in {.arg {arg}}: no such CpG or column.", "absent_cpgs")
  }
  is_chosen
}

#' The scatter plot of all CpGs
#'
#' @param points A data frame of `diff_means`, `sum_variance`, `is_highlighted` and `label`, which
#'   is `NA` for most.
#' @param colour,target,others Strings: the plain points' colour, and the two groups' names.
#' @param lines A list of layers to draw below the names, or `NULL`.
#' @noRd
cpg_scatter <- function(points, colour, target, others, lines = NULL) {
  drawable <- is_drawable(points)
  highlighted <- points[drawable & points$is_highlighted, ]
  directions <- paste(c("Hypomethylated in", "Hypermethylated in"), target)
  highlighted$direction <- directions[1 + (highlighted$diff_means >= 0)]
  ggplot2::ggplot(points, ggplot2::aes(.data$diff_means, .data$sum_variance)) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey70") +
    ggplot2::geom_point(
      ggplot2::aes(alpha = .data$opacity), merge_points(points, drawable & !points$is_highlighted),
      colour = colour, size = 1, shape = 16
    ) +
    lines +
    highlighted_points(highlighted, directions) +
    cpg_labels(points, drawable) +
    ggplot2::scale_alpha_identity() +
    ggplot2::labs(
      x = paste0("Difference in means (", target, " minus ", others, ")"), y = "Sum of variances"
    ) +
    theme_cimplec(legend.position = "bottom")
}

#' One point for each occupied cell of the grid, with the `count` and `opacity` of all in it
#'
#' @param points A data frame with `diff_means` and `sum_variance`.
#' @param wanted A logical vector along it, `TRUE` only for finite points.
#' @noRd
merge_points <- function(points, wanted) {
  cell_of <- function(values) {
    if (length(values) == 0 || min(values) == max(values)) {
      return(numeric(length(values)))
    }
    round((values - min(values)) / (max(values) - min(values)) * (GRID_CELLS - 1))
  }
  rows <- which(wanted)
  cell <- 1L + as.integer(
    cell_of(points$diff_means[rows]) + GRID_CELLS * cell_of(points$sum_variance[rows])
  )
  is_first <- !duplicated(cell)
  merged <- points[rows[is_first], , drop = FALSE]
  merged$count <- tabulate(cell, GRID_CELLS^2)[cell[is_first]]
  merged$opacity <- 1 - (1 - POINT_OPACITY)^merged$count
  merged
}

highlighted_points <- function(points, directions) {
  if (nrow(points) == 0) {
    return(NULL)
  }
  colours <- stats::setNames(OKABE_ITO[c(1, 6)], directions)
  list(
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$direction), merge_points(points, rep(TRUE, nrow(points))),
      size = 1.8, shape = 16
    ),
    ggplot2::scale_colour_manual(NULL, values = colours, breaks = directions)
  )
}

#' Layers that ring the named CpGs, and join them to names stacked at the top
#'
#' Signatures crowd the bottom left and right, where names beside the points would cover each other.
#'
#' @inheritParams cpg_scatter
#' @param drawable A logical vector along the points.
#' @noRd
cpg_labels <- function(points, drawable) {
  named <- points[drawable & !is.na(points$label), ]
  if (nrow(named) == 0) {
    return(NULL)
  }
  shown <- named[order(-abs(named$diff_means)), ]
  place <- data.table::rowid(shown$diff_means >= 0)
  shown$y <- max(points$sum_variance[drawable]) * (1 - LABEL_HEIGHT * (place - 1))
  shown <- shown[place <= MAX_LABELS_A_SIDE, ]
  list(
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$diff_means, yend = .data$y), shown,
      colour = "grey55", linewidth = 0.25
    ),
    ggplot2::geom_point(data = merge_points(named, rep(TRUE, nrow(named))), shape = 1, size = 2.8),
    ggplot2::geom_label(
      ggplot2::aes(y = .data$y, label = .data$label, hjust = 1 * (.data$diff_means >= 0)), shown,
      size = 3, label.padding = grid::unit(1.5, "pt"), label.r = grid::unit(0, "pt")
    )
  )
}
