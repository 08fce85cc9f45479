COMPARISON_AXES <- c(
  test_aupr = "Test AUPR", mean_rank = "Mean rank (1 is best)", seconds = "Seconds per target",
  n_cpgs = "CpGs used"
)
MAX_UPSET_BARS <- 20

#' Plot a comparison of methods
#'
#' `plot()` has a row for each method, the best at the top, and a point for each target. Each mean
#' rank has a bar as long as Nemenyi's critical distance, so methods whose bars do not overlap
#' differ at 95%.
#'
#' `plot_cpg_overlap()` counts the CpGs that two methods both use for the same target, summed over
#' the targets. The diagonal has each method's own number. A tile's shade is the fraction of the
#' row's CpGs that the column's method uses too. `type = "upset"` draws an UpSet plot instead: a bar
#' for each set of methods, with the CpGs that these use and no other does, for the 20 largest sets.
#'
#' @param x A result of [compare_methods()].
#' @param which A character vector of the panels to draw: `"test_aupr"`, `"mean_rank"`, `"seconds"`
#'   and `"n_cpgs"`.
#' @param targets A character vector of the targets to count, or `NULL` for all.
#' @param base_size A number, the size of the text in points.
#' @param type A string: `"pairs"` or `"upset"`.
#' @param ... Must be empty.
#' @return A ggplot, or for several panels a patchwork. The `data` of the plot of pairs has
#'   `method`, `other`, the number `shared`, and as `share` its fraction of the CpGs of `method`.
#' @inherit rank_methods references
#' @examples
#' set.seed(1)
#' comparison <- compare_methods(
#'   train_data, train_targets, c("neurons", "fibroblasts", "msc"), test_data, test_targets,
#'   methods = c("CimpleG", "CimpleG_parab", "brute_force")
#' )
#' plot(comparison, c("test_aupr", "mean_rank"))
#' plot_cpg_overlap(comparison)
#' plot_cpg_overlap(comparison, type = "upset")
#' @export
plot.cimplec_comparison <- function(x, which = c("test_aupr", "mean_rank", "seconds", "n_cpgs"),
                                    base_size = 12, ...) {
  check_dots_empty(...)
  which <- vapply(check_strings(which), check_choice, "", names(COMPARISON_AXES), "which")
  if (length(which) == 0) abort("{.arg which} is empty.", "argument")
  panels <- lapply(unname(which), function(measure) {
    comparison_panel(x, measure) +
      ggplot2::scale_y_discrete(limits = rev(x$summary$method)) +
      ggplot2::labs(x = COMPARISON_AXES[[measure]], y = NULL) +
      theme_cimplec(base_size)
  })
  if (length(panels) == 1) panels[[1]] else patchwork::wrap_plots(panels, ncol = 2)
}

comparison_panel <- function(comparison, measure) {
  # Targets share their time, and ranks exist only as means.
  table <- if (measure %in% c("seconds", "mean_rank")) comparison$summary else comparison$results
  panel <- ggplot2::ggplot(
    table[!is.na(table[[measure]]), ], ggplot2::aes(.data[[measure]], .data$method)
  )
  log_axis <- ggplot2::scale_x_log10(labels = function(x) sprintf("%g", x))
  mean_point <- ggplot2::geom_point(colour = OKABE_ITO[1], size = 2.5)
  panel + switch(measure,
    test_aupr = list(target_spread(), ggplot2::expand_limits(x = 1)),
    mean_rank = list(critical_bars(comparison$ranking), mean_point),
    seconds = list(mean_point, log_axis),
    n_cpgs = list(target_spread(), log_axis)
  )
}

target_spread <- function() {
  list(
    ggplot2::geom_boxplot(outlier.shape = NA, width = 0.6, orientation = "y", colour = "grey50"),
    ggplot2::geom_point(
      position = ggplot2::position_jitter(width = 0, height = 0.15, seed = 1),
      colour = OKABE_ITO[1], alpha = 0.7
    )
  )
}

critical_bars <- function(ranking) {
  if (is.null(ranking)) {
    return(NULL)
  }
  reach <- ranking$critical_distance / 2
  ggplot2::geom_linerange(
    ggplot2::aes(xmin = .data$mean_rank - !!reach, xmax = .data$mean_rank + !!reach),
    colour = "grey50"
  )
}

#' @rdname plot.cimplec_comparison
#' @export
plot_cpg_overlap <- function(x, targets = NULL, base_size = 12, type = c("pairs", "upset")) {
  check_required()
  check_class(x, "cimplec_comparison", "a result of compare_methods()")
  base_size <- check_number(base_size, min = 1)
  cpgs <- target_cpgs(x$fits, targets)
  if (check_choice(type, c("pairs", "upset")) == "upset") {
    return(plot_upset(cpgs, base_size))
  }
  methods <- names(cpgs)
  ggplot2::ggplot(cpg_overlap(cpgs), ggplot2::aes(.data$other, .data$method)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$share), colour = "white") +
    ggplot2::geom_text(ggplot2::aes(label = .data$shared), size = 0.8 * base_size / ggplot2::.pt) +
    ggplot2::scale_fill_gradient(
      low = "grey97", high = lighten(OKABE_ITO[1], 0.4), limits = 0:1,
      labels = function(x) paste0(100 * x, "%")
    ) +
    ggplot2::scale_x_discrete(limits = methods, expand = c(0, 0)) +
    ggplot2::scale_y_discrete(limits = rev(methods), expand = c(0, 0)) +
    ggplot2::labs(x = "Also used by", y = "CpGs of", fill = "Fraction\nof the row") +
    theme_cimplec(base_size, axis.text.x = ggplot2::element_text(angle = 35, hjust = 1))
}

#' For each method, its CpGs as strings that also tell the target
#'
#' @param fits A list of fits, by method.
#' @param targets A character vector or `NULL`.
#' @noRd
target_cpgs <- function(fits, targets) {
  known <- names(fits[[1]]$results)
  targets <- unique(check_strings(targets %||% known, "targets"))
  if (length(targets) == 0 || !all(targets %in% known)) {
    abort("{.arg targets} must be among {some_of(known)}.", "argument")
  }
  lapply(fits, function(fit) {
    cpgs <- used_cpgs(fit)[targets]
    paste(rep(seq_along(cpgs), lengths(cpgs)), unlist(cpgs))
  })
}

cpg_overlap <- function(cpgs) {
  count <- function(method, other) length(intersect(cpgs[[method]], cpgs[[other]]))
  pairs <- expand.grid(
    method = names(cpgs), other = names(cpgs), KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE
  )
  pairs$shared <- mapply(count, pairs$method, pairs$other, USE.NAMES = FALSE)
  pairs$share <- pairs$shared / pairs$shared[pairs$method == pairs$other]
  pairs
}

plot_upset <- function(cpgs, base_size) {
  all_cpgs <- unique(unlist(cpgs))
  if (length(all_cpgs) == 0) abort("No method uses a CpG for these targets.", "argument")
  uses <- do.call(cbind, lapply(cpgs, function(own) all_cpgs %in% own))
  set <- do.call(paste, unname(asplit(uses, 2)))
  sizes <- utils::head(sort(c(table(set)), decreasing = TRUE), MAX_UPSET_BARS)
  uses <- uses[match(names(sizes), set), , drop = FALSE]
  bars <- new_frame(set = factor(seq_along(sizes)), cpgs = unname(sizes))
  dots <- new_frame(
    set = bars$set[row(uses)], method = factor(names(cpgs)[col(uses)], rev(names(cpgs))),
    is_member = as.vector(uses)
  )
  blank <- ggplot2::element_blank()
  theme <- theme_cimplec(
    base_size,
    axis.text.x = blank, axis.ticks.x = blank, axis.title.x = blank, panel.grid.major.x = blank
  )
  top <- ggplot2::ggplot(bars, ggplot2::aes(.data$set, .data$cpgs, label = .data$cpgs)) +
    ggplot2::geom_col(fill = OKABE_ITO[1], width = 0.7) +
    ggplot2::geom_text(vjust = -0.4, size = 0.8 * base_size / ggplot2::.pt) +
    ggplot2::scale_y_continuous("CpGs", breaks = NULL, expand = ggplot2::expansion(c(0, 0.25)))
  members <- dots[dots$is_member, ]
  bottom <- ggplot2::ggplot(dots, ggplot2::aes(.data$set, .data$method, group = .data$set)) +
    ggplot2::geom_point(colour = "grey88", size = 3) +
    (if (anyDuplicated(members$set)) ggplot2::geom_line(data = members)) +
    ggplot2::geom_point(data = members, size = 3) +
    ggplot2::labs(y = NULL)
  patchwork::wrap_plots(top + theme, bottom + theme, ncol = 1, heights = c(3, 2))
}
