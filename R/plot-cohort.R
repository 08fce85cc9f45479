# A number with at most this many values codes groups.
MAX_CODED_GROUPS <- 5
# More names than this would overlap.
MAX_NAMED_FITS <- 5
PLAIN_STATUSES <- c("ok", "unchecked")

#' Plot a cohort's proportions against a phenotype, or the quality of its fits
#'
#' `plot_composition()` has a panel for each type, on its own scale. Groups get box plots, and a
#' number with more than five values gets a least-squares line.
#'
#' `plot_qc()` shows each sample's RMSE and the number of markers that it was solved on, coloured by
#' its status, and names up to five of the worst samples whose status stands out. Look for single
#' samples far from the rest, and for plates or batches that differ.
#'
#' @param x A [deconvolution]. `plot_composition()` also takes a matrix or data frame of
#'   proportions, samples by types.
#' @param phenotype Numbers, flags, text or a factor along the samples, or a table of their ids and
#'   one such column. Samples with an `NA` are left out.
#' @param groups The same for plates or batches, or `NULL` to draw the samples in their order.
#' @param colours A character vector of colours named by type, or `NULL` for [cell_type_colours()].
#' @param base_size A number, the size of the text in points.
#' @return A ggplot.
#' @seealso [plot.deconvolution()], `vignette("blood")`
#' @examples
#' set.seed(1)
#' cohort <- simulate_mixtures(3, n = 40)
#' result <- deconvolute(cohort$profiles, cohort$data)
#' plot_composition(result, rep(c("case", "control"), 20))
#' plot_qc(result, groups = rep(1:4, each = 10))
#' @export
plot_composition <- function(x, phenotype, colours = NULL, base_size = 12) {
  check_required()
  values <- as_proportions(x, "x")
  samples <- named_samples(rownames(values), "x", nrow(values))
  title <- names(align_samples(phenotype, samples, "phenotype"))
  phenotype <- as_phenotype(phenotype, samples)
  has_groups <- is.factor(phenotype) || nlevels(factor(phenotype)) <= MAX_CODED_GROUPS
  table <- stats::na.omit(new_frame(
    phenotype = rep(if (has_groups) factor(phenotype) else phenotype, ncol(values)),
    cell_type = factor(col(values), labels = colnames(values)), proportion = c(values)
  ))
  if (nrow(table) == 0) abort("No sample has both a phenotype and proportions.", "samples")
  ggplot2::ggplot(table, ggplot2::aes(.data$phenotype, .data$proportion)) +
    outlined_points(
      ggplot2::aes(fill = .data$cell_type),
      size = point_size(nrow(values)),
      position = if (has_groups) ggplot2::position_jitter(0.2, 0, seed = 1) else "identity"
    ) +
    trend_layer(has_groups) +
    ggplot2::facet_wrap("cell_type", scales = "free_y") +
    ggplot2::expand_limits(y = c(0, 0.01)) +
    ggplot2::scale_fill_manual(values = complete_colours(colnames(values), colours)) +
    ggplot2::labs(x = title, y = "Proportion") +
    theme_cimplec(base_size) +
    slanted_labels(levels(table$phenotype), 16)
}

trend_layer <- function(has_groups) {
  if (has_groups) {
    ggplot2::geom_boxplot(fill = NA, outlier.shape = NA, width = 0.6, linewidth = 0.4)
  } else {
    ggplot2::geom_smooth(method = "lm", formula = y ~ x, se = FALSE, colour = "grey15")
  }
}

#' @rdname plot_composition
#' @export
plot_qc <- function(x, groups = NULL, base_size = 12) {
  check_required()
  check_number(base_size, min = 1)
  fit <- check_class(x, "deconvolution", "a result of `deconvolute()`")$fit
  groups <- as_groups(groups, named_samples(rownames(x$proportions), "x", nrow(fit)))
  # One finding a sample, since their combinations and the ids in them would fill the legend.
  status <- ifelse(has_finding(fit$status, "poor fit"), "poor fit", sub("[:;].*", "", fit$status))
  worst <- order(-fit$rmse, na.last = NA)
  named <- utils::head(worst[!status[worst] %in% PLAIN_STATUSES], MAX_NAMED_FITS)
  table <- data.frame(
    sample = axis_names(fit$sample), status = status,
    place = if (is.null(groups)) seq_along(status) else places_in_groups(groups),
    measure = factor(rep(1:2, each = nrow(fit)), labels = c("RMSE", "Markers")),
    value = c(fit$rmse, fit$markers)
  )
  ggplot2::ggplot(table, ggplot2::aes(.data$place, .data$value)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$status),
      size = point_size(nrow(fit)), na.rm = TRUE
    ) +
    ggplot2::geom_text(
      ggplot2::aes(label = paste0("  ", .data$sample, "  ")), table[named, ],
      hjust = "inward", size = base_size / 4, check_overlap = TRUE
    ) +
    ggplot2::facet_grid(rows = "measure", scales = "free_y", switch = "y") +
    ggplot2::expand_limits(y = 0) +
    ggplot2::scale_colour_manual("Status", values = status_colours(status)) +
    (if (!is.null(groups)) group_axis(levels(groups))) +
    ggplot2::labs(x = if (is.null(groups)) "Sample", y = NULL) +
    theme_cimplec(base_size, strip.placement = "outside") +
    slanted_labels(levels(groups), 50)
}

status_colours <- function(status) {
  statuses <- union(c(PLAIN_STATUSES, "poor fit"), status)
  # Grey for the plain ones and vermilion for a poor fit.
  palette <- c("grey45", "grey70", OKABE_ITO[6], rep_len(OKABE_ITO[-6], length(statuses) - 3))
  stats::setNames(palette, statuses)
}

#' Places on an axis: each group's samples side by side, around the group's number
#' @noRd
places_in_groups <- function(groups) {
  spread <- function(numbers) numbers + 0.7 * (stats::ppoints(length(numbers)) - 0.5)
  stats::ave(as.double(groups), groups, FUN = spread)
}

group_axis <- function(groups) {
  ggplot2::scale_x_continuous(breaks = seq_along(groups), labels = groups)
}

point_size <- function(n_samples) if (n_samples > 500) 0.7 else 1.5

#' Slant the labels of the x axis if together they have more characters than `room`
#' @noRd
slanted_labels <- function(labels, room) {
  if (sum(nchar(labels) + 1) > room) {
    ggplot2::guides(x = ggplot2::guide_axis(angle = 45, check.overlap = TRUE))
  }
}
