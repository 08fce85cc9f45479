#' Compare estimated proportions with the truth, by method and group
#'
#' `make_deconv_pred_obs_data()` scores each method in each group, such as a cell type.
#' `deconv_pred_obs_plot()` draws the estimates against the truth, with the diagonal (dashed), the
#' fitted line and the scores.
#'
#' The scores are those of [score_deconvolution()], and pairs with an `NA` are left out.
#'
#' @param dat,deconv_df A data frame with a row for each sample and group.
#' @param true_values_col A string: the column of true proportions, from 0 to 1.
#' @param predicted_cols A character vector: the columns of estimates, one for each method.
#' @param sample_id_col,group_col Strings: the columns of the samples' ids and of the groups.
#' @param axis_lims A list of `x` and `y`, each two numbers: the part of the axes to show.
#' @return `make_deconv_pred_obs_data()`: a data frame with a row for each method and group.
#' * `method`, in alphabetical order, and the group, a factor under the name `group_col`.
#' * `n`, `rmse`, `mae`: the number of pairs and their errors.
#' * `r_squared`: agreement with the diagonal, which is negative for an estimate that is worse than
#'   the true mean.
#' * `adj.r.squared`: the adjusted R-squared of the fitted line, which forgives bias.
#' * `AIC`: Akaike's criterion for normal errors about the diagonal. Lower is better.
#' * `intercept`, `slope`: the line of the estimates on the truth.
#' * `metrics`: a data frame column of `r_squared`, `AIC` and `rmse`, as in CimpleG.
#' * `data`: a list of data frames of the samples' ids and their `true` and `predicted` values.
#' * `dfit`: a list of the [stats::lm()] fits, with `NULL` where there is no pair.
#'
#' `deconv_pred_obs_plot()`: a list of ggplots, named by method in alphabetical order.
#' @seealso [deconv_ranking_plot()]
#' @examples
#' estimates <- data.frame(
#'   sample = rep(1:4, 2), type = rep(c("glia", "neurons"), each = 4),
#'   truth = c(0.1, 0.4, 0.6, 0.9, 0.9, 0.6, 0.4, 0.1),
#'   nnls = c(0.15, 0.38, 0.66, 0.85, 0.85, 0.62, 0.34, 0.15)
#' )
#' scores <- make_deconv_pred_obs_data(estimates, "truth", "nnls", "sample", "type")
#' scores[c("method", "type", "rmse", "r_squared")]
#' deconv_pred_obs_plot(estimates, "truth", "nnls", "sample", "type")$nnls
#' @export
make_deconv_pred_obs_data <- function(dat, true_values_col, predicted_cols, sample_id_col,
                                      group_col) {
  check_required()
  accuracy_table(check_table(dat), true_values_col, predicted_cols, sample_id_col, group_col)
}

accuracy_table <- function(table, true_values_col, predicted_cols, sample_id_col, group_col) {
  truth <- proportion_column(table, true_values_col, "true_values_col")
  ids <- table_column(table, sample_id_col)
  groups <- group_factor(table_column(table, group_col))
  methods <- unique(check_strings(predicted_cols))
  if (length(methods) == 0) abort_argument(methods, "the names of columns", "predicted_cols")
  methods <- methods[alphabetical_order(methods)]

  data <- unlist(lapply(methods, function(method) {
    pairs <- new_frame(ids, truth, proportion_column(table, method, "predicted_cols"))
    columns <- c("true", "predicted")
    names(pairs) <- c(make.unique(c(columns, sample_id_col))[3], columns)
    unname(split(pairs, groups))
  }), recursive = FALSE)
  fits <- lapply(data, fit_line)
  scores <- as.data.frame(do.call(rbind, Map(pair_scores, data, fits)))
  scores$n <- as.integer(scores$n)
  result <- data.frame(
    method = rep(methods, each = nlevels(groups)), group = factor(levels(groups), levels(groups)),
    scores
  )
  result$metrics <- scores[c("r_squared", "AIC", "rmse")]
  result$data <- I(data)
  result$dfit <- I(fits)
  names(result)[2] <- utils::tail(make.unique(c(names(result)[-2], group_col)), 1)
  result
}

proportion_column <- function(table, name, arg) {
  check_proportions(table_column(table, name, "numeric", arg), name)
}

group_factor <- function(groups) {
  if (anyNA(groups)) {
    abort("{.arg group_col} has NA, in row {some_of(which(is.na(groups)))}.", "argument")
  }
  if (is.character(groups)) factor(groups, ordered_types(groups)) else factor(groups)
}

fit_line <- function(pairs) {
  if (any(stats::complete.cases(pairs$true, pairs$predicted))) {
    stats::lm(predicted ~ true, pairs, na.action = stats::na.omit)
  }
}

pair_scores <- function(pairs, fit) {
  scores <- as.list(error_scores(pairs$predicted, pairs$true))
  line <- if (is.null(fit)) c(NA, NA) else unname(stats::coef(fit))
  c(
    unlist(scores[c("n", "rmse", "mae", "r_squared")]),
    adj.r.squared = scores$adj_r_squared,
    # The variance of the errors is the one parameter.
    AIC = scores$n * (log(2 * pi * scores$rmse^2) + 1) + 2,
    intercept = line[1], slope = line[2]
  )
}

#' @rdname make_deconv_pred_obs_data
#' @export
deconv_pred_obs_plot <- function(deconv_df, true_values_col, predicted_cols, sample_id_col,
                                 group_col, axis_lims = list(x = c(0, 1), y = c(0, 1))) {
  check_required()
  check_text(names(axis_lims), "axis_lims")
  is_range <- function(axis) is.numeric(axis) && length(axis) == 2 && all(is.finite(axis))
  if (!is.list(axis_lims) || !is_range(axis_lims[["x"]]) || !is_range(axis_lims[["y"]])) {
    abort_argument(axis_lims, "a list of `x` and `y`, each two numbers", "axis_lims")
  }
  scores <- accuracy_table(
    check_table(deconv_df), true_values_col, predicted_cols, sample_id_col, group_col
  )
  names(scores)[2] <- "group"
  lapply(split(scores, factor(scores$method, unique(scores$method))), accuracy_plot, axis_lims)
}

#' One method's estimates against the truth
#'
#' @param scores The method's rows of an accuracy table, with the groups under `group`.
#' @inheritParams deconv_pred_obs_plot
#' @noRd
accuracy_plot <- function(scores, axis_lims) {
  pairs <- do.call(rbind, lapply(scores$data, `[`, c("true", "predicted")))
  pairs$group <- rep(scores$group, vapply(scores$data, nrow, 0L))
  is_crowded <- nrow(scores) > 9
  ggplot2::ggplot(pairs, ggplot2::aes(.data$true, .data$predicted)) +
    ggplot2::geom_abline(linetype = "dashed", colour = "grey60") +
    outlined_points(ggplot2::aes(fill = .data$group), size = if (is_crowded) 1.3 else 2.2) +
    ggplot2::geom_abline(
      ggplot2::aes(intercept = .data$intercept, slope = .data$slope),
      scores[c("group", "intercept", "slope")],
      colour = "grey25", linewidth = 0.4, na.rm = TRUE
    ) +
    score_labels(scores, size = if (is_crowded) 2.3 else 3.3) +
    ggplot2::facet_wrap("group") +
    ggplot2::scale_fill_manual(values = cell_type_colours(ordered_types(levels(scores$group)))) +
    ggplot2::scale_x_continuous(labels = as.character, n.breaks = if (is_crowded) 3) +
    ggplot2::scale_y_continuous(labels = as.character, n.breaks = if (is_crowded) 3) +
    ggplot2::coord_cartesian(axis_lims[["x"]], axis_lims[["y"]]) +
    ggplot2::labs(x = "True proportion", y = "Estimated proportion", title = scores$method[1]) +
    theme_cimplec(if (is_crowded) 10 else 12, aspect.ratio = 1)
}

score_labels <- function(scores, size) {
  text <- sprintf(
    " RMSE %.3f\n R\u00b2 %.2f\n line R\u00b2 %.2f",
    scores$rmse, scores$r_squared, scores$adj.r.squared
  )
  ggplot2::geom_text(
    ggplot2::aes(label = .data$text), data.frame(group = scores$group, text = text),
    x = -Inf, y = Inf, hjust = 0, vjust = 1.15, size = size, lineheight = 0.95, inherit.aes = FALSE
  )
}
