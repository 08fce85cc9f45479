#' Summarise a fit
#'
#' @param object,x A fit from [CimpleG()].
#' @param ... Ignored.
#' @return `summary()` returns a data frame with a row for each signature CpG, or for each target of
#'   a machine-learning fit. `print()` shows its first rows and returns the fit invisibly.
#'   * `target`, and `cpg` or else `n_cpgs`, the number that the model uses.
#'   * `direction`: whether the CpG is `"hyper"`- or `"hypo"`methylated in the target.
#'   * `target_beta`, `others_beta`: the means in the training data.
#'   * `validation_aupr`: for `method = "CimpleG"` and `"brute_force"`, the mean over held-out
#'     folds, printed as `cv_aupr`. It flatters a little, since those folds helped to rank.
#'   * `test_aupr`: if there was test data. It is NA unless that has the CpG, samples of the target
#'     and other samples. `"brute_force"` and `"CimpleG_parab"` test only a target's first CpG.
#' @examples
#' fit <- CimpleG(
#'   train_data, train_targets, c("neurons", "glia"), test_data, test_targets,
#'   n_sigs = 2
#' )
#' fit
#' summary(fit)$cpg
#' @export
summary.cimplec_fit <- function(object, ...) {
  summarise <- if (is_model_fit(object)) summarise_model else summarise_signatures
  do.call(rbind, lapply(names(object$results), summarise, object))
}

summarise_signatures <- function(target, fit) {
  result <- fit$results[[target]]
  ids <- unname(fit$signatures[names(fit$signatures) == target])
  ranking <- result$train_res$train_results
  ranking <- lapply(ranking, `[`, match(ids, ranking$id))
  new_frame(
    target = rep(target, length(ids)), cpg = ids,
    direction = ranking$type %||% c("hypo", "hyper")[1 + ranking$pred_type],
    target_beta = fit$classifiers[[target]]$target,
    others_beta = fit$classifiers[[target]]$others,
    validation_aupr = if (fit$method == "brute_force" && !is.null(fit$settings)) {
      replace(ranking$mean_fold_performance, !is_validated(fit, target), NA)
    } else {
      ranking$validation_aupr
    },
    test_aupr = test_auprs(result$test_perf, ids)
  )
}

test_auprs <- function(test_perf, ids) {
  auprs <- test_perf[["test_aupr"]] %||% test_perf[["aupr"]]
  auprs[match(ids, test_perf[["id"]] %||% test_perf[["predictor"]])]
}

# Fits that CimpleG saved have no settings.
is_validated <- function(fit, target) !isTRUE(fit$settings$folds[[target]] == 1)

summarise_model <- function(target, fit) {
  result <- fit$results[[target]]
  new_frame(
    target = target, n_cpgs = length(model_cpgs(result$train_res)),
    test_aupr = result$test_perf$aupr
  )
}

#' @rdname summary.cimplec_fit
#' @export
print.cimplec_fit <- function(x, ...) {
  shown <- 30
  cat(cli::pluralize("A {x$method} fit of {length(x$results)} target{?s}"))
  if (!is.null(x$settings)) {
    cat(cli::pluralize(", from {x$settings$n_samples} samples and {x$settings$n_cpgs} CpG{?s}"))
  }
  cat("\n\n")
  table <- summary(x)
  names(table) <- sub("^validation", "cv", names(table))
  print(utils::head(table, shown), digits = 2, row.names = FALSE)
  if (nrow(table) > shown) cat("... and", nrow(table) - shown, "more rows in summary()\n")
  invisible(x)
}
