# The middles of the strips of true labels, below and above the bars, and their height.
STRIP_MIDDLES <- c(-0.04, 1.04)
STRIP_HEIGHT <- 0.05

#' Plot estimated proportions against the samples' true labels
#'
#' Draws a stacked bar for each sample, between two strips in the colour of its true label. A
#' purified sample that was estimated well has one colour from strip to strip. Samples are grouped
#' by label, and within a label the best estimated come first. Labels that the reference lacks get
#' colours of their own, and a missing label is grey.
#'
#' @param deconvoluted_data The table of [run_deconvolution()], or a [deconvolution].
#' @param show_x_label A flag: print the samples' ids below the bars.
#' @param base_size A number, the size of the text in points.
#' @inheritParams signature_plot
#' @return A list:
#' * `data`: a data frame of `cell_type`, `sample_id`, `proportion` and `true_label`, with the
#'   factors `ct` (the types, in the order of the stack) and `ss` (the samples, in the order of the
#'   bars; a repeated id gets a number).
#' * `plot`: a ggplot.
#' @seealso [plot.deconvolution()] for samples without labels.
#' @examples
#' types <- c("neurons", "glia", "blood_cells")
#' fit <- CimpleG(train_data, train_targets, types, train_only = TRUE, n_sigs = 5)
#' estimates <- deconvolute(fit, test_data[test_targets$cell_type %in% types, ])
#' deconvolution_barplot(estimates, test_targets, "gsm", "cell_type")$plot
#' @export
deconvolution_barplot <- function(deconvoluted_data, meta_data, sample_id_column,
                                  true_label_column, color_dict = NULL, show_x_label = FALSE,
                                  base_size = 14, ...) {
  check_required()
  check_flag(show_x_label)
  table <- proportion_table(deconvoluted_data)
  bar <- bar_numbers(table)
  ids <- id_text(table$sample_id)[!duplicated(bar)]
  samples <- named_samples(ids, "deconvoluted_data")
  types <- ordered_types(table$cell_type)
  labels <- sample_metadata(samples, meta_data, sample_id_column, true_label_column, types)$labels
  colours <- complete_colours(union(types, ordered_types(labels)), color_dict)

  table$true_label <- labels[bar]
  is_own <- which(table$cell_type == table$true_label)
  own_proportion <- table$proportion[is_own][match(seq_along(ids), bar[is_own])]
  order <- order(match(labels, names(colours)), -own_proportion)
  table$ct <- factor(table$cell_type, types)
  table$ss <- factor(bar, order, make.unique(ids)[order])

  plot <- labelled_bars(table, colours) +
    theme_with_defaults(base_size, list(...), list(panel.grid.major = ggplot2::element_blank())) +
    bar_labels(length(ids), show_x_label)
  list(data = table, plot = plot)
}

proportion_table <- function(deconvoluted_data) {
  if (inherits(deconvoluted_data, "deconvolution")) {
    deconvoluted_data <- long_proportions(deconvoluted_data$proportions)
  }
  table <- check_table(deconvoluted_data, "deconvoluted_data")
  table <- new_frame(
    cell_type = as.character(table_column(table, "cell_type", arg = "deconvoluted_data")),
    sample_id = table_column(table, "sample_id", arg = "deconvoluted_data"),
    proportion = table_column(table, "proportion", "numeric", "deconvoluted_data")
  )
  if (anyNA(table$cell_type) || anyNA(table$sample_id)) {
    abort("{.arg deconvoluted_data} has NA for a cell type or a sample.", "argument")
  }
  check_proportions(table$proportion, "deconvoluted_data")
  table
}

#' Each row's bar. Samples with the same id keep bars of their own.
#' @noRd
bar_numbers <- function(table) {
  bar <- paste(data.table::rowid(table$sample_id, table$cell_type), table$sample_id)
  match(bar, unique(bar))
}

labelled_bars <- function(table, colours) {
  bars <- new_frame(cell_type = table$ct, sample_id = table$ss, proportion = table$proportion)
  bars$proportion[is.na(bars$proportion)] <- 0
  samples <- table[!duplicated(table$ss), ]
  # Sums above one, as from some solvers, push the upper strip up.
  top <- max(1, rowsum(bars$proportion, table$ss))
  middles <- STRIP_MIDDLES + c(0, top - 1)
  strips <- new_frame(
    sample_id = rep(samples$ss, 2), cell_type = factor(rep(samples$true_label, 2), names(colours)),
    proportion = rep(middles, each = nrow(samples))
  )
  ticks <- seq(0, 1, 0.25)
  # ggplot2 announces each scale that is replaced.
  suppressMessages(
    stacked_bars(bars, colours) +
      ggplot2::geom_tile(data = strips, height = STRIP_HEIGHT) +
      ggplot2::scale_fill_manual(
        values = colours, breaks = names(colours), na.value = "grey85",
        guide = type_legend(length(colours))
      ) +
      ggplot2::scale_y_continuous(
        breaks = c(ticks, middles), labels = c(format(ticks), "Label", "Label"), expand = c(0, 0)
      )
  )
}
