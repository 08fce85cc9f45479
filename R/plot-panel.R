# More ids than this would overlap.
MAX_LABELLED_CPGS <- 50

#' Plot a panel
#'
#' The error curve shows what each further CpG buys, with a band of one standard error. Only a
#' cross-validated panel has one. The heat map shows the reference, with CpGs sorted by
#' the types that they mark. After [calibrate_panel()], `"calibration"` draws each assay's standards
#' and curve, with a band for 95% of single wells, and `"noise"` the error that remains.
#'
#' @param x A panel from [design_panel()].
#' @param which A string: `"error"`, `"reference"`, `"calibration"` or `"noise"`. By default the
#'   error curve, if there is one.
#' @param ... Must be empty.
#' @return A ggplot.
#' @examples
#' purified <- train_targets$cell_type %in% c("blood_cells", "fibroblasts", "glia", "neurons")
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 20)
#' plot(panel)
#' plot(panel, "reference")
#' @export
plot.cpg_panel <- function(x, which = NULL, ...) {
  check_dots_empty(...)
  check_panel(x)
  which <- which %||% if (is.null(x$curve)) "reference" else "error"
  which <- check_choice(which, c("error", "reference", "calibration", "noise"))
  if (which == "reference") {
    return(plot_panel_reference(`rownames<-`(x$reference, assay_names(x))))
  }
  if (which != "error") {
    if (is.null(x$calibration)) {
      abort("This panel has no calibration. See {.fn calibrate_panel}.", "argument")
    }
    return(if (which == "calibration") plot_calibration(x) else plot_assay_noise(x))
  }
  if (is.null(x$curve)) {
    abort(c(
      "This panel has no error curve.",
      i = "That takes cross-validation, with samples that can be held out."
    ), "argument")
  }
  plot_panel_error(x)
}

plot_panel_error <- function(panel) {
  curve <- panel$curve
  along_curve <- list(
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = pmax(.data$rmse - .data$se, 0), ymax = .data$rmse + .data$se),
      fill = "#0072B2", alpha = 0.15
    ),
    ggplot2::geom_line(colour = "#0072B2", linewidth = 0.8)
  )
  ggplot2::ggplot(curve, ggplot2::aes(.data$size, .data$rmse)) +
    (if (nrow(curve) > 1) along_curve) +
    ggplot2::geom_point(data = utils::tail(curve, 1), colour = "#0072B2", size = 2.5) +
    ggplot2::scale_x_continuous(breaks = function(limits) unique(round(pretty(limits)))) +
    ggplot2::scale_y_continuous(limits = c(0, NA), expand = ggplot2::expansion(c(0, 0.08))) +
    ggplot2::labs(
      x = "CpGs in the panel", y = "RMSE of the proportions",
      subtitle = paste("Cross-validated", held_out_label(panel))
    ) +
    theme_cimplec()
}

plot_panel_reference <- function(reference) {
  splits <- widest_gaps(reference)
  order <- order(rowSums(splits$is_marked) > 1, max.col(splits$is_marked, "first"), !splits$is_hypo)
  beta_heatmap(reference[order, , drop = FALSE], "Mean\nbeta value") +
    (if (nrow(reference) > MAX_LABELLED_CPGS) ggplot2::scale_y_discrete(breaks = NULL)) +
    ggplot2::labs(y = paste(nrow(reference), "CpGs")) +
    theme_cimplec(axis.text.x = ggplot2::element_text(angle = 40, hjust = 1))
}
