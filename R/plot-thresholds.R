N_RANKS_NAMED <- 10

#' Plot CpGs with the thresholds that select them
#'
#' The plot of [dmsv_plot()], with cut-offs, a threshold curve and the distributions of both
#' statistics in the margins. Selected CpGs are coloured: those of `is_feature_selected_col`, or
#' else those that pass every threshold that is given.
#'
#' @param data Methylation data (see [methylation_data]) with `target_vector`, or else a data frame
#'   of statistics such as [compute_diffmeans_sumvar()] gives.
#' @param xcol,ycol,feature_id_col Strings: the columns of a table of statistics that hold the
#'   differences, the sums of variances and the ids.
#' @param is_feature_selected_col A string, the name of a logical column of that table, or `NULL`.
#' @param mean_cutoff,var_cutoff Numbers or `NULL`: the least absolute difference, and the greatest
#'   sum of variances.
#' @param threshold_func A function of the differences and `func_factor` that gives the sum of
#'   variances to stay below, or `NULL`.
#' @param func_factor A number or `NULL`. Without `threshold_func`, it is the `a` of the parabola of
#'   [select_features()].
#' @param feats_to_highlight A character vector of the ids of CpGs to name, or `NULL`.
#' @param cpg_ranking_df A data frame of CpGs, best first, such as a fit's `train_results`, or
#'   `NULL`. Its first ten are named with their ranks. Its ids are in the column `feature_id_col`,
#'   or else in its first column of text.
#' @param color_all_points A string, the colour of the CpGs that are not selected, or `NULL`.
#' @param plot_density A flag: draw the margins.
#' @param density_type A string, how to draw them. A densigram is a histogram with a density.
#' @param plot_dir A string or `NULL`: a folder in which to save two PNG files, the plot and a plain
#'   version without names and margins. It is made if need be, and no file is replaced.
#' @param id_tag,file_tag Strings or `NULL`, for the names of those files. `id_tag` is also the
#'   plot's title.
#' @param custom_mods A flag: centre the horizontal axis on zero and drop the legend, for figures
#'   that put several targets side by side.
#' @inheritParams dmsv_plot
#' @return A patchwork of the plot and its margins, or a ggplot with `plot_density = FALSE`.
#' @examples
#' statistics <- compute_diffmeans_sumvar(train_data, train_targets$blood_cells == 1)
#' diffmeans_sumvariance_plot(
#'   statistics,
#'   label_var1 = "blood cells", threshold_func = function(x, a) (a * x)^2, func_factor = 0.3
#' )
#' @export
diffmeans_sumvariance_plot <- function(data, xcol = "diff_means", ycol = "sum_variance",
                                       feature_id_col = "id", is_feature_selected_col = NULL,
                                       label_var1 = "Target", label_var2 = "Others",
                                       target_vector = NULL, mean_cutoff = NULL, var_cutoff = NULL,
                                       threshold_func = NULL, func_factor = NULL,
                                       feats_to_highlight = NULL, cpg_ranking_df = NULL,
                                       color_all_points = NULL, plot_density = TRUE,
                                       density_type = c(
                                         "density", "histogram", "boxplot", "violin", "densigram"
                                       ),
                                       plot_dir = NULL, id_tag = NULL, file_tag = NULL,
                                       custom_mods = FALSE) {
  check_required()
  density_type <- check_choice(density_type, names(MARGIN_SHAPES))
  colour <- check_colours(check_string(color_all_points %||% "grey20"), "color_all_points")
  thresholds <- check_thresholds(mean_cutoff, var_cutoff, threshold_func, func_factor)
  if (!is.null(id_tag)) check_string(id_tag)
  if (!is.null(file_tag)) check_string(file_tag)
  columns <- list(xcol = xcol, ycol = ycol, feature_id_col = feature_id_col)
  statistics <- cpg_statistics(data, target_vector, columns, "data")

  points <- statistics$points
  points$is_highlighted <- if (is.null(is_feature_selected_col)) {
    passes_thresholds(points, thresholds)
  } else {
    table_column(statistics$table, is_feature_selected_col, "logical")
  }
  limits <- scatter_limits(points, check_flag(custom_mods))
  draw <- function(labels) {
    points$label <- labels
    lines <- threshold_lines(thresholds, limits$x)
    cpg_scatter(points, colour, check_string(label_var1), check_string(label_var2), lines) +
      ggplot2::coord_cartesian(limits$x, limits$y) +
      if (custom_mods) ggplot2::theme(legend.position = "none")
  }
  plot <- draw(point_labels(statistics, feats_to_highlight, cpg_ranking_df, feature_id_col))
  plot <- if (check_flag(plot_density)) {
    with_margins(plot, limits, density_type, id_tag)
  } else {
    plot + ggplot2::labs(title = id_tag)
  }
  if (!is.null(plot_dir)) {
    save_plots(list(full = plot, plain = draw(NA_character_)), plot_dir, c(id_tag, file_tag))
  }
  plot
}

#' The thresholds as a list of `difference`, `variance` and `curve`, without those not given
#'
#' @inheritParams diffmeans_sumvariance_plot
#' @noRd
check_thresholds <- function(mean_cutoff, var_cutoff, threshold_func, func_factor) {
  if (!is.null(threshold_func)) check_class(threshold_func, "function", "a function")
  if (!is.null(func_factor)) check_number(func_factor)
  curve <- function(x) {
    heights <- strictly(
      do.call(threshold_func %||% function(x, a) (a * x)^2, c(list(quote(x)), func_factor)),
      "{.arg threshold_func} failed on the differences and {.arg func_factor}.", "argument"
    )
    if (!is.numeric(heights) || length(heights) != length(x)) {
      abort("{.arg threshold_func} must give a number for each difference.", "argument")
    }
    heights
  }
  Filter(Negate(is.null), list(
    difference = if (!is.null(mean_cutoff)) abs(check_number(mean_cutoff)),
    variance = if (!is.null(var_cutoff)) check_number(var_cutoff),
    curve = if (!is.null(threshold_func %||% func_factor)) curve
  ))
}

passes_thresholds <- function(points, thresholds) {
  curve <- if (is.null(thresholds$curve)) Inf else thresholds$curve(points$diff_means)
  passes <- length(thresholds) > 0 &
    abs(points$diff_means) >= (thresholds$difference %||% 0) &
    points$sum_variance <= (thresholds$variance %||% Inf) &
    points$sum_variance < curve
  passes & !is.na(passes)
}

threshold_lines <- function(thresholds, x_limits) {
  x <- seq(x_limits[1], x_limits[2], length.out = GRID_CELLS)
  style <- list(colour = OKABE_ITO[3], linetype = "dashed", linewidth = 0.6)
  layer <- function(geom, ...) do.call(geom, c(list(...), style))
  list(
    if (!is.null(thresholds$difference)) {
      layer(ggplot2::geom_vline, xintercept = c(-1, 1) * thresholds$difference)
    },
    if (!is.null(thresholds$variance)) layer(ggplot2::geom_hline, yintercept = thresholds$variance),
    if (!is.null(thresholds$curve)) {
      curve <- new_frame(diff_means = x, sum_variance = thresholds$curve(x))
      layer(ggplot2::geom_line, data = curve, na.rm = TRUE)
    }
  )
}

scatter_limits <- function(points, is_centred) {
  drawable <- is_drawable(points)
  x <- range(points$diff_means[drawable], 0)
  list(x = if (is_centred) range(x, -x) else x, y = range(points$sum_variance[drawable], 0))
}

point_labels <- function(statistics, feats_to_highlight, cpg_ranking_df, feature_id_col) {
  ids <- statistics$points$id
  labels <- replace(ids, !chosen_cpgs(statistics, feats_to_highlight), NA)
  if (is.null(cpg_ranking_df)) {
    return(labels)
  }
  ranking <- check_table(cpg_ranking_df)
  column <- c(intersect(feature_id_col, names(ranking)), names(Filter(is_text, ranking)), "id")[1]
  best <- utils::head(table_column(ranking, column, arg = "cpg_ranking_df"), N_RANKS_NAMED)
  ranked <- which(chosen_cpgs(statistics, as.character(best), "cpg_ranking_df"))
  ranks <- match(cpg_sites(ids[ranked]), cpg_sites(best))
  replace(labels, ranked, paste0(ranks, ". ", ids[ranked]))
}

#' Save plots as PNG files whose names hold the time
#'
#' @param plots A named list of plots.
#' @param plot_dir As the user gave it.
#' @param tags A character vector of the user's words for the files' names.
#' @noRd
save_plots <- function(plots, plot_dir, tags) {
  dir.create(check_path(plot_dir, "plot_dir"), showWarnings = FALSE, recursive = TRUE)
  words <- c("diffmeans_sumvariance", gsub("[^[:alnum:]_.-]+", "-", tags))
  stem <- paste(c(words, format(Sys.time(), "%Y%m%d-%H%M%S")), collapse = "_")
  paths_of <- function(stem) file.path(plot_dir, paste0(stem, "_", names(plots), ".png"))
  while (any(file.exists(paths_of(stem)))) stem <- paste0(stem, "+")
  Map(function(plot, path) {
    write_atomically(path, function(temporary) draw_png(plot, temporary))
  }, plots, paths_of(stem))
}

draw_png <- function(plot, path) {
  previous <- grDevices::dev.cur()
  # Devices read a file name as a format for page numbers.
  grDevices::png(gsub("%", "%%", path, fixed = TRUE), 7, 6, units = "in", res = 200)
  on.exit({
    grDevices::dev.off()
    if (previous > 1) grDevices::dev.set(previous)
  })
  print(plot)
}
