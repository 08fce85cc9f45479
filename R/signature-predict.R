#' Classify new samples
#'
#' Scores every sample for every target of a fit, and calls it positive if the score is above the
#' target's threshold. Targets are called independently, so a sample may get no call or several.
#'
#' For signature CpGs, each beta value is rescaled so that the mean of the other training samples is
#' 0 and that of the target is 1. The score is the mean over the target's CpGs that the sample has.
#' The threshold lies midway between 0.5 and the cut with the best F1 in training, since that cut
#' alone suits only the training studies. For a machine-learning fit, the score is the model's
#' probability and the threshold is 0.5.
#'
#' @param object A fit from [CimpleG()].
#' @param new_data Methylation data; see [methylation_data]. Only the fit's CpGs are read.
#' @param class_labels The samples' true labels, in any form that [CimpleG()] takes, or `NULL`.
#' @param ... Must be empty.
#' @inheritParams methylation_data
#' @return A list of class `cimplec_prediction`. `as.data.frame()` gives a row for each sample and
#'   target, with `sample`, `target`, `score` and `call`.
#'   * `scores`: a matrix of samples by targets. NA where a sample has none of a target's CpGs.
#'   * `calls`: a logical matrix of the same shape.
#'   * `thresholds`: a number for each target.
#'   * `metrics`: with `class_labels`, a data frame of `target`, `aupr`, `auroc`, `accuracy` and
#'     `f1`, from the samples that have a score. They are NA for a target without a sample, and
#'     the two areas also if there is no other sample.
#' @inherit CimpleG references
#' @examples
#' fit <- CimpleG(train_data, train_targets, c("neurons", "glia"), train_only = TRUE)
#' prediction <- predict(fit, test_data, test_targets$cell_type)
#' prediction
#' head(as.data.frame(prediction))
#' @export
predict.cimplec_fit <- function(object, new_data, class_labels = NULL, ..., cpgs_in = "auto",
                                scale = "auto", threads = NULL) {
  check_dots_empty(...)
  check_required()
  threads <- resolve_threads(threads)
  targets <- names(object$results)
  view <- fit_view(object, new_data, cpgs_in, scale, samples = class_labels, arg = "new_data")
  if (is_model_fit(object)) {
    scores <- t(model_probability_matrix(models_of(object), view, threads))
    thresholds <- stats::setNames(rep(0.5, length(targets)), targets)
  } else {
    scores <- signature_scores(object, view)
    thresholds <- vapply(object$classifiers, `[[`, 0, "threshold")
  }
  dimnames(scores) <- list(view$sample_ids, targets)
  prediction <- list(
    scores = scores, calls = scores > rep(thresholds, each = nrow(scores)), thresholds = thresholds
  )
  if (!is.null(class_labels)) {
    truth <- as_targets(class_labels, view, targets, "class_labels", is_test = TRUE)
    metrics <- Map(curve_areas, target_columns_of(scores), target_columns_of(truth), thresholds)
    prediction$metrics <- data.frame(target = targets, do.call(rbind, unname(metrics)))
  }
  structure(prediction, class = "cimplec_prediction")
}

signature_scores <- function(fit, view) {
  if (is.null(fit$classifiers)) {
    abort(c(
      "This fit was made by CimpleG, which learns no thresholds.",
      i = "Train it again with {.fn CimpleG} to classify. It deconvolutes as it is."
    ), "argument")
  }
  warn_if_absent(fit$signatures, view, "A target is scored on its other CpGs, or else NA.")
  betas <- signature_betas(view, unname(fit$signatures))
  do.call(cbind, unname(lapply(fit$classifiers, function(classifier) {
    classifier_scores(classifier, betas[match(classifier$id, rownames(betas)), , drop = FALSE])
  })))
}

classifier_scores <- function(classifier, betas) {
  scaled <- t((betas - classifier$others) / (classifier$target - classifier$others))
  means_below(abs(scaled), Inf, list(score = scaled))$score
}

#' What [predict.cimplec_fit()] needs of one target
#'
#' @param betas A named matrix of its signature CpGs by the training samples.
#' @param positive A logical vector along the samples.
#' @noRd
learn_classifier <- function(betas, positive) {
  class_mean <- function(members) unname(rowMeans(betas[, members, drop = FALSE], na.rm = TRUE))
  classifier <- list(
    id = rownames(betas), target = class_mean(positive), others = class_mean(!positive)
  )
  best_cut <- best_f1_threshold(classifier_scores(classifier, betas), positive)
  classifier$threshold <- (best_cut + 0.5) / 2
  classifier
}

best_f1_threshold <- function(scores, positive) {
  descending <- order(scores, decreasing = TRUE, na.last = NA)
  scores <- scores[descending]
  hits <- cumsum(positive[descending])
  cuts <- which(diff(scores) < 0)
  if (length(cuts) == 0) {
    return(0.5)
  }
  best <- cuts[which.max(hits[cuts] / (cuts + max(hits)))]
  (scores[[best]] + scores[[best + 1]]) / 2
}

#' @export
print.cimplec_prediction <- function(x, ...) {
  cat(cli::pluralize("Calls for {nrow(x$scores)} sample{?s}"), "\n\n", sep = "")
  table <- data.frame(
    target = colnames(x$calls), positive = colSums(x$calls, na.rm = TRUE),
    unscored = colSums(is.na(x$calls)), threshold = x$thresholds
  )
  if (all(table$unscored == 0)) table$unscored <- NULL
  if (!is.null(x$metrics)) table <- cbind(table, x$metrics[-1])
  print(table, digits = 3, row.names = FALSE)
  invisible(x)
}

#' @export
as.data.frame.cimplec_prediction <- function(x, ...) {
  new_frame(
    sample = rep(rownames(x$scores), each = ncol(x$scores)),
    target = rep(colnames(x$scores), nrow(x$scores)),
    score = as.vector(t(x$scores)), call = as.vector(t(x$calls))
  )
}
