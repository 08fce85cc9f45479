# A sample that lacks more than this fraction of a model's importance gets no probability.
MAX_MISSING_IMPORTANCE <- 0.5

#' One target's probability for each sample of a view
#'
#' @param train_res A model from [train_models()].
#' @param view A view that loads beta values, of any CpGs.
#' @param threads A whole number.
#' @return A numeric vector, NA where too much is missing.
#' @noRd
model_scores <- function(train_res, view, threads = 1L) {
  adapter <- require_adapter(train_res$method)
  inputs <- train_res$inputs
  is_used <- inputs$importance > 0
  positions <- find_probes(inputs$id, view$cpg_ids)$first * is_used
  betas <- matrix(NA_real_, n_samples(view), nrow(inputs))
  if (any(positions > 0)) {
    betas[, positions > 0] <- t(view_matrix(subset_view(view, positions[positions > 0]), threads))
  }
  scores <- as.double(adapter$predict(train_res$model, model_input(betas, inputs)))

  lacking <- drop((!is.finite(betas)) %*% inputs$importance)
  is_unscored <- lacking > MAX_MISSING_IMPORTANCE * sum(inputs$importance)
  report_lacking(inputs$id[is_used & positions == 0], view$sample_ids[is_unscored], view$arg)
  replace(scores, is_unscored, NA)
}

report_lacking <- function(absent, unscored, arg) {
  if (length(absent) + length(unscored) == 0) {
    return(invisible())
  }
  warn(c(
    "{.arg {arg}} lacks values that a model uses.",
    i = if (length(absent) > 0) "These CpGs are absent: {some_of(absent)}.",
    i = if (length(unscored) > 0) {
      "These samples lack too much, and get NA: {some_of(unscored)}."
    } else {
      "They are estimated from each sample's other CpGs."
    }
  ), "absent_cpgs")
}

#' The probabilities of all of a fit's models for a user's data
#'
#' @param fit A machine-learning fit.
#' @param new_data,cpgs_in,scale As the user gave them.
#' @param threads A whole number.
#' @return A matrix of `classifier_<target>` by samples.
#' @noRd
model_probabilities <- function(fit, new_data, cpgs_in = "auto", scale = "auto", threads = 1L) {
  view <- fit_view(fit, new_data, cpgs_in, scale, arg = "new_data")
  model_probability_matrix(models_of(fit), view, threads)
}

#' Predict from one target's machine-learning model
#'
#' This takes the `train_res` of a target and answers as a tidymodels workflow does.
#' [predict.cimplec_fit()] takes the whole fit.
#'
#' @param object,x The `train_res` of a target of a fit; see [machine_learning].
#' @param new_data Methylation data; see [methylation_data].
#' @param type A string: `"class"` for calls at a probability of 0.5, or `"prob"`.
#' @param ... Must be empty.
#' @inheritParams methylation_data
#' @return A data frame with a row for each sample, in their order. For `"class"` it has the factor
#'   `.pred_class`, with the levels `positive_class` and `negative_class`. For `"prob"` it has
#'   `.pred_positive_class` and `.pred_negative_class`.
#' @inherit machine_learning references
#' @examplesIf requireNamespace("rpart", quietly = TRUE)
#' fit <- CimpleG(
#'   train_data, train_targets, "neurons",
#'   method = "decision_tree", k_folds = 3, train_only = TRUE
#' )
#' model <- fit$results$neurons$train_res
#' model
#' head(predict(model, test_data, type = "prob"))
#' @export
predict.cimplec_model <- function(object, new_data, type = c("class", "prob"), ...,
                                  cpgs_in = "auto", scale = "auto") {
  check_dots_empty(...)
  check_required()
  type <- check_choice(type, c("class", "prob"))
  fit <- structure(list(results = list(target = list(train_res = object))), class = "CimpleG")
  positive <- as.vector(model_probabilities(fit, new_data, cpgs_in, scale))
  if (type == "prob") {
    return(new_frame(.pred_positive_class = positive, .pred_negative_class = 1 - positive))
  }
  classes <- c("positive_class", "negative_class")
  new_frame(.pred_class = factor(positive > 0.5, c(TRUE, FALSE), classes))
}

#' @rdname predict.cimplec_model
#' @export
print.cimplec_model <- function(x, ...) {
  cpgs <- model_cpgs(x)
  params <- x$best_params[names(x$best_params) != ".config"]
  writeLines(c(
    sprintf("A %s model, by %s", x$method, x$engine),
    paste("CpGs:", some_of(cpgs, 3)),
    paste("Tuned:", toString(paste(names(params), "=", signif(unlist(params), 3))))
  ))
  invisible(x)
}
