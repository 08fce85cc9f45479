#' How well each CpG of a view finds the positives
#'
#' @param view A view, small enough to read into memory.
#' @param positive A logical vector along the samples.
#' @param hyper A logical vector along the CpGs: high values speak for the positives.
#' @param cut A number. Values beyond it are called positive.
#' @param threads A whole number.
#' @return A matrix of CpGs by `aupr`, `auroc`, `accuracy` and `f1`. Without a positive sample
#'   they are all NA, and without a negative one both areas are.
#' @noRd
classifier_metrics <- function(view, positive, hyper, cut = 0.5, threads = 1L) {
  stopifnot(length(positive) == n_samples(view), !anyNA(positive), length(hyper) == n_cpgs(view))
  metrics <- .Call(ffi_classifier_metrics, in_memory(view), positive, 2 * hyper - 1, cut, threads)
  metrics[is.na(metrics) | !any(positive)] <- NA
  colnames(metrics) <- c("aupr", "auroc", "accuracy", "f1")
  # Among positives alone, any CpG would have a precision of 1.
  metrics[is.na(metrics[, "auroc"]), "aupr"] <- NA
  metrics
}

#' The same for one vector of scores, as a named vector
#'
#' @param scores A numeric vector along the samples. High scores speak for the positives.
#' @inheritParams classifier_metrics
#' @noRd
curve_areas <- function(scores, positive, cut = 0.5) {
  metrics <- classifier_metrics(matrix_view(matrix(as.double(scores), 1)), positive, TRUE, cut)[1, ]
  # Trapezoids would give a model that says the same of every sample more than a half.
  scored <- is.finite(scores)
  if (!is.na(metrics[["aupr"]]) && all(scores[scored] == scores[scored][1])) {
    metrics[["aupr"]] <- mean(positive[scored])
  }
  metrics
}

#' [classifier_metrics()] for CpGs by id, with NA for those that the view lacks
#'
#' @param ids A character vector.
#' @inheritParams classifier_metrics
#' @noRd
metrics_by_id <- function(view, ids, positive, hyper, threads) {
  positions <- match(ids, view$cpg_ids)
  found <- which(!is.na(positions))
  present <- subset_view(view, positions[found])
  metrics <- classifier_metrics(present, positive, hyper[found], threads = threads)
  metrics[match(seq_along(ids), found), , drop = FALSE]
}

#' Test the best CpG of a ranking on new samples
#'
#' A sample is called positive if its beta value is above 0.5 at a hypermethylated CpG, or below 0.5
#' at a hypomethylated one. [predict.cimplec_fit()] learns its threshold and uses all of a fit's
#' CpGs.
#'
#' @param test_data A data frame with samples in rows, CpGs in columns, and a factor column
#'   `target` with the levels `positive_class` and `negative_class`.
#' @param final_model A data frame: the `train_results` of one target of a [CimpleG()] fit with
#'   `method = "CimpleG_parab"` or `"brute_force"`.
#' @param method A string, which is copied into the result.
#' @param verbose A number, accepted as in CimpleG.
#' @return A data frame with one row:
#'   * `method`, and `predictor`, the CpG.
#'   * `accuracy`: the proportion of right calls.
#'   * `f1`: the harmonic mean of precision and recall, or NA if no sample is called positive.
#'   * `aupr`: the area under the precision-recall curve, or NA unless there are both classes.
#' @inherit CimpleG references
#' @examples
#' fit <- CimpleG(
#'   train_data, train_targets, "neurons",
#'   method = "brute_force", train_only = TRUE
#' )
#' target <- factor(test_targets$neurons, 1:0, c("positive_class", "negative_class"))
#' eval_test_data(data.frame(test_data, target), fit$results$neurons$train_res$train_results)
#' @export
eval_test_data <- function(test_data, final_model, method = "oner", verbose = 1) {
  check_required()
  check_string(method)
  if (!is.data.frame(final_model) || NROW(final_model[["type"]]) * NROW(final_model[["id"]]) == 0) {
    abort_argument(final_model, "the `train_results` of a parab or brute_force fit", "final_model")
  }
  check_not_bytes(names(test_data), "test_data")
  target <- if (is.data.frame(test_data)) test_data[["target"]]
  if (is.null(target) || !all(target %in% c("positive_class", "negative_class"))) {
    abort(
      "{.arg test_data} needs a column {.val target} of {.val positive_class} and
       {.val negative_class}.",
      "labels"
    )
  }
  best <- final_model[1, ]
  view <- as_beta_view(as_view(test_data, "columns", markers = as.character(best$id)))
  test_one_cpg(view, target == "positive_class", best$id, best$type == "hyper", method)
}

test_one_cpg <- function(view, positive, id, hyper, method) {
  test_row(metrics_by_id(view, id, positive, hyper, 1L)[1, ], method, id)
}

test_row <- function(metrics, method, predictor = NULL) {
  new_frame(
    method = method, predictor = predictor,
    accuracy = metrics[["accuracy"]], f1 = metrics[["f1"]], aupr = metrics[["aupr"]]
  )
}
