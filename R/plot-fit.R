#' Plot a fit
#'
#' `which = "ranking"` shows how far each target's chosen CpGs, in colour, stand out from the next
#' best. A signature search is drawn by each candidate's AUPR in cross-validation, or with one fold
#' in training, and where the fit has it, in the test data. `"CimpleG_parab"` weights the first of
#' these. A machine-learning model is drawn by its CpGs' importance, relative to the greatest.
#'
#' `which = "reference"` is a heat map of the reference for deconvolution. Each target should stand
#' apart from all others in its own rows.
#'
#' @param x A fit from [CimpleG()].
#' @param which A string: `"ranking"` or `"reference"`.
#' @param n_cpgs A whole number, the CpGs to show for each target in a ranking. `NULL` shows ten,
#'   or five with more than six targets.
#' @param base_size A number, the size of the text in points.
#' @param ... Must be empty.
#' @return A ggplot.
#' @seealso [signature_plot()] shows the chosen CpGs in your samples.
#' @examples
#' fit <- CimpleG(train_data, train_targets, c("neurons", "glia"), test_data, test_targets)
#' plot(fit)
#' plot(fit, "reference")
#' @export
plot.cimplec_fit <- function(x, which = c("ranking", "reference"), n_cpgs = NULL, base_size = 12,
                             ...) {
  check_dots_empty(...)
  which <- check_choice(which, c("ranking", "reference"))
  check_applicable(list(n_cpgs = n_cpgs), which, "ranking")
  if (which == "reference") {
    return(reference_heatmap(x) + theme_cimplec(base_size) + bar_labels(length(x$results), TRUE))
  }
  is_crowded <- length(x$results) > 6
  ids <- ggplot2::element_text(size = ggplot2::rel(if (is_crowded) 0.7 else 1))
  candidate_plot(x, check_count(n_cpgs %||% if (is_crowded) 5 else 10, arg = "n_cpgs")) +
    theme_cimplec(base_size, legend.position = "bottom", axis.text.y = ids)
}

candidate_plot <- function(fit, n_cpgs) {
  targets <- ordered_types(names(fit$results))
  chosen <- used_cpgs(fit)
  table <- do.call(rbind, lapply(targets, function(target) {
    scores <- candidate_scores(fit, target, chosen[[target]], n_cpgs)
    scores$target <- factor(rep(target, nrow(scores)), targets)
    scores$is_chosen <- scores$id %in% chosen[[target]]
    scores
  }))
  if (nrow(table) == 0) abort("The fit uses no CpG, so there is nothing to draw.", "argument")
  # A CpG may be a candidate of several targets, so the axis runs over pairs of target and rank.
  rows <- paste(as.integer(table$target), table$rank)
  table$row <- factor(rows, rev(unique(rows)))
  table$colour <- ifelse(table$is_chosen, cell_type_colours(targets)[table$target], "grey55")
  is_model <- is_model_fit(fit)
  axis <- if (fit$method == "CimpleG_parab") "AUPR, weighted except in the test" else "AUPR"
  ggplot2::ggplot(table, ggplot2::aes(.data$score, .data$row)) +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$colour, shape = .data$measure),
      size = 2.5, stroke = 0.8, na.rm = TRUE
    ) +
    ggplot2::facet_wrap("target", scales = "free_y") +
    ggplot2::scale_colour_identity() +
    ggplot2::scale_shape_manual(
      NULL,
      values = c(Importance = 16, `Cross-validation` = 16, Training = 1, Test = 4),
      guide = if (is_model) "none" else "legend"
    ) +
    ggplot2::scale_x_continuous(breaks = c(0, 0.5, 1), labels = as.character, limits = c(0, NA)) +
    ggplot2::expand_limits(x = 1.02) +
    ggplot2::scale_y_discrete(labels = stats::setNames(printable(table$id), rows)) +
    ggplot2::labs(x = if (is_model) "Relative importance" else axis, y = NULL)
}

#' A target's best CpGs: a data frame of `id`, `rank`, `measure` and `score`
#'
#' @param fit A fit, and `target` a string.
#' @param chosen A character vector of the CpGs that the target uses.
#' @param n_cpgs A whole number.
#' @noRd
candidate_scores <- function(fit, target, chosen, n_cpgs) {
  result <- fit$results[[target]]
  ranking <- result$train_res[["train_results"]]
  if (is.null(ranking)) {
    ids <- chosen
    inputs <- result$train_res$inputs
    scores <- list(Importance = inputs$importance[match(ids, inputs$id)] / max(inputs$importance))
  } else {
    ids <- ranking$id
    folded <- is_validated(fit, target)
    column <- if (folded) "validation_aupr" else "train_aupr"
    scores <- list(ranking[[column]] %||% ranking[["mean_fold_performance"]])
    names(scores) <- if (folded) "Cross-validation" else "Training"
    scores$Test <- test_auprs(result$test_perf, ids)
  }
  shown <- seq_len(min(n_cpgs, length(ids)))
  new_frame(
    id = rep(ids[shown], length(scores)), rank = rep(shown, length(scores)),
    measure = rep(names(scores), each = length(shown)),
    score = unlist(lapply(scores, `[`, shown), use.names = FALSE)
  )
}

reference_heatmap <- function(fit) {
  reference <- fit$deconvolution_reference_matrix
  if (is.null(reference)) {
    abort("The fit has no reference: set {.code deconvolution_reference = TRUE}.", "argument")
  }
  # Rows in the order of their targets make a diagonal.
  owners <- names(fit[["signatures"]])[match(rownames(reference), fit[["signatures"]])] %||%
    sub("^classifier_", "", rownames(reference))
  rows <- unique(rownames(reference)[order(match(owners, colnames(reference)))])
  legend <- if (is_model_fit(fit)) "Mean\nprobability" else "Mean\nbeta value"
  beta_heatmap(reference[rows, , drop = FALSE], legend)
}
