#' Plot the methylation of signature CpGs
#'
#' Draws a plot for each CpG of each target, with a point for each sample: the target's samples on
#' the left and all others on the right. A good signature leaves a gap between the two.
#'
#' A sample belongs to a target if its true label is the target's name, in any case. Where no sample
#' has that label, a 0/1 column of `meta_data` with the target's name decides. Samples without a
#' label are left out, with a message.
#'
#' @param cpg_obj A fit from [CimpleG()], a panel from [design_panel()], a character vector of CpG
#'   ids named by target, or a list of such ids named by target. A machine-learning fit shows each
#'   target's most important CpG, and a panel shows each CpG under the types that it marks.
#' @param data Methylation data; see [methylation_data]. CpGs that it lacks are left out, with a
#'   warning.
#' @param meta_data A data frame with a row for each sample, in any order.
#' @param sample_id_column,true_label_column Strings: the columns of `meta_data` that hold the
#'   samples' ids and their cell types.
#' @param color_dict A character vector of colours named by cell type, or `NULL`. Types that it
#'   lacks get colours from [cell_type_colours()].
#' @param color_others A string, the colour of the samples that are not the target.
#' @param as_panel A flag: combine the plots into one figure.
#' @param is_beta A flag: draw beta values on an axis from 0 to 1, converting M-values and
#'   percentages. `FALSE` draws the values as they are.
#' @param base_size A number, the size of the text in points. A figure of more than nine signature
#'   plots uses 70% of it.
#' @param ... Theme elements, for [theme_cimplec()].
#' @inheritParams methylation_data
#' @return A list:
#' * `data`: a data frame with a row for each plot and sample, of `sample_id`, `true_label`,
#'   `signatures` (the CpG), `value`, `sig_set` (the target) and `is_target`.
#' * `plot`: a patchwork of the plots, in alphabetical order of the targets; or, with
#'   `as_panel = FALSE`, an unnamed list of ggplots.
#' @examples
#' fit <- CimpleG(train_data, train_targets, c("neurons", "glia"), train_only = TRUE)
#' signature_plot(fit, test_data, test_targets, "gsm", "cell_type")$plot
#' @export
signature_plot <- function(cpg_obj, data, meta_data, sample_id_column, true_label_column,
                           color_dict = NULL, color_others = "black", as_panel = TRUE,
                           is_beta = TRUE, base_size = 14, ..., cpgs_in = "auto", scale = "auto") {
  check_required()
  signatures <- signature_table(cpg_obj)
  check_flag(as_panel)
  color_others <- check_colours(check_string(color_others), "color_others")
  colours <- complete_colours(ordered_types(signatures$target), color_dict)
  is_crowded <- as_panel && nrow(signatures) > 9
  theme <- panel_theme(check_number(base_size, min = 2) * if (is_crowded) 0.7 else 1, ...)

  # Values that are drawn as they are need no guess at their scale.
  if (!check_flag(is_beta) && identical(scale, "auto")) scale <- "beta"
  view <- as_view(data, cpgs_in, "columns", markers = unique(signatures$cpg), scale = scale)
  view <- if (is_beta) as_beta_view(in_memory(view), scale) else in_memory(view)
  warn_if_absent(signatures$cpg, view)
  signatures <- signatures[signatures$cpg %in% view$cpg_ids, ]
  samples <- sample_metadata(view, meta_data, sample_id_column, true_label_column, names(colours))
  tables <- signature_values(signatures, view, samples)

  panels <- lapply(tables, function(table) {
    signature_panel(table, c(colours[[table$sig_set[1]]], color_others), is_beta) + theme
  })
  list(data = do.call(rbind, tables), plot = if (as_panel) arrange_panels(panels) else panels)
}

#' Signatures as a data frame of `target` and `cpg`, in alphabetical order of the targets
#'
#' @inheritParams signature_plot
#' @noRd
signature_table <- function(cpg_obj) {
  sets <- if (inherits(cpg_obj, "cpg_panel")) {
    panel_markers(check_panel(cpg_obj))
  } else if (inherits(cpg_obj, "CimpleG")) {
    lapply(used_cpgs(cpg_obj), utils::head, if (is_model_fit(cpg_obj)) 1 else Inf)
  } else if (is.character(cpg_obj) || is.list(cpg_obj)) {
    as.list(cpg_obj)
  }
  cpgs <- unlist(sets, use.names = FALSE)
  if (!all(rlang::is_named(sets), vapply(sets, is.character, NA), length(cpgs) > 0, !anyNA(cpgs))) {
    abort_argument(cpg_obj, "a fit, a panel, or CpG ids named by their targets", "cpg_obj")
  }
  targets <- check_text(names(sets), "cpg_obj")
  table <- unique(new_frame(target = rep(targets, lengths(sets)), cpg = cpg_sites(cpgs)))
  table[alphabetical_order(table$target), ]
}

#' A data frame for each panel
#'
#' @param signatures A data frame from [signature_table()].
#' @param view A view of its CpGs.
#' @param samples A list from [sample_metadata()].
#' @noRd
signature_values <- function(signatures, view, samples) {
  labelled <- which(!is.na(samples$labels))
  values <- view_matrix(view)
  is_target <- lapply(stats::setNames(nm = unique(signatures$target)), target_samples, samples)
  absent <- names(is_target)[!vapply(is_target, any, NA)]
  if (length(absent) > 0) inform("No sample is labelled {some_of(absent)}.", "labels")
  unname(Map(function(target, cpg) {
    data.frame(
      sample_id = view$sample_ids[labelled], true_label = samples$labels[labelled],
      signatures = cpg, value = unname(values[match(cpg, view$cpg_ids), labelled]),
      sig_set = target, is_target = is_target[[target]][labelled]
    )
  }, signatures$target, signatures$cpg))
}

target_samples <- function(target, samples) {
  if (!target %in% samples$labels && is_indicator(samples$rows[[target]])) {
    table_column(samples$rows, target, "logical")
  } else {
    samples$labels %in% target
  }
}

#' One CpG's panel, without a theme
#'
#' @param table A data frame from [signature_values()].
#' @param colours Two strings, for the target and for the others.
#' @param is_beta A flag.
#' @noRd
signature_panel <- function(table, colours, is_beta) {
  groups <- c("Target", "Others")
  table$group <- factor(table$is_target, c(TRUE, FALSE), groups)
  ggplot2::ggplot(table, ggplot2::aes(.data$group, .data$value, fill = .data$group)) +
    outlined_points(position = ggplot2::position_jitter(width = 0.3, height = 0, seed = 1)) +
    ggplot2::scale_fill_manual(values = stats::setNames(colours, groups)) +
    ggplot2::scale_x_discrete(drop = FALSE) +
    (if (is_beta) beta_axis()) +
    ggplot2::labs(
      x = NULL, y = if (is_beta) "Beta value" else "Value",
      title = table$sig_set[1], subtitle = printable(table$signatures[1])
    )
}

# Values outside 0 to 1 widen the axis.
beta_axis <- function() {
  ggplot2::scale_y_continuous(limits = function(seen) range(seen, 0, 1), breaks = c(0, 0.5, 1))
}

panel_theme <- function(base_size, ...) {
  theme_with_defaults(base_size, list(...), list(
    plot.title = ggplot2::element_text(size = ggplot2::rel(0.9), margin = ggplot2::margin(b = 2)),
    plot.subtitle = ggplot2::element_text(size = ggplot2::rel(0.75), colour = "grey30")
  ))
}

arrange_panels <- function(panels) {
  n <- length(panels)
  n_columns <- if (n <= 4) n else ceiling(sqrt(1.5 * n))
  panels <- lapply(seq_len(n), function(i) {
    panels[[i]] + if ((i - 1) %% n_columns > 0) ggplot2::labs(y = NULL)
  })
  patchwork::wrap_plots(panels, ncol = n_columns)
}
