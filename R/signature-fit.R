SIGNATURE_METHODS <- c("CimpleG", "CimpleG_parab", "brute_force")

#' Train, test and assemble a fit
#'
#' @param samples A list from [cimpleg_samples()].
#' @param settings A list from [cimpleg_settings()].
#' @noRd
fit_cimpleg <- function(samples, settings) {
  start <- Sys.time()
  needs_variance <- !settings$method %in% c("CimpleG_parab", "brute_force")
  folds <- draw_target_folds(samples$train, settings$k_folds, needs_variance)
  fit_method <- if (settings$method %in% SIGNATURE_METHODS) fit_signatures else fit_models
  parts <- fit_method(samples, folds, settings)
  elapsed <- difftime(Sys.time(), start, units = "secs")

  # Targets share passes over the data, and so the time.
  time_each <- elapsed / length(folds)
  results <- lapply(stats::setNames(nm = names(folds)), function(target) {
    list(
      train_res = parts$train_res[[target]], test_perf = parts$test_perf[[target]],
      elapsed_time = time_each
    )
  })
  if (settings$verbose >= 1) {
    message(paste(sprintf("Trained '%s' in %.3f s.", names(folds), time_each), collapse = "\n"))
  }
  fit <- list(
    signatures = parts$signatures, results = results, overall_time = elapsed,
    method = settings$method,
    deconvolution_reference_matrix = if (settings$deconvolution_reference) {
      reference_means(parts$markers, samples$train$targets, warn)
    },
    classifiers = parts$classifiers,
    settings = c(
      settings[c("pred_type", "rank_method", "k_folds", "grid_n", "param_p", "n_sigs")],
      settings["quantile_threshold"],
      list(n_cpgs = n_cpgs(samples$train$view), n_samples = n_samples(samples$train$view)),
      list(folds = vapply(folds, max, 0L))
    ),
    format_version = FIT_FORMAT_VERSION
  )
  structure(Filter(Negate(is.null), fit), class = c("cimplec_fit", "CimpleG"))
}

fit_signatures <- function(samples, folds, settings) {
  train <- samples$train
  rule <- score_rule(settings$pred_type, if (settings$method == "CimpleG") settings$param_p else 2)
  targets <- Map(search_target, target_columns_of(train$targets), folds, list(rule))
  search <- if (settings$method == "CimpleG") search_signatures else search_by_validation
  found <- search(train$view, targets, settings)
  if (found$n_sparse > 0) {
    inform(
      "Left out {found$n_sparse} CpG{?s} with values in under 80% of a class's samples.",
      "sparse_cpgs"
    )
  }
  signatures <- signature_vector(found$picks, settings$n_sigs)
  is_held <- found$view$scale != "M" && all(signatures %in% rownames(found$leaders))
  source <- if (is_held) {
    matrix_view(found$leaders)
  } else {
    subset_view(found$view, sort(attr(found$picks, "cpg")))
  }
  betas <- view_matrix(subset_view(source, find_probes(signatures, source$cpg_ids)$first))
  list(
    signatures = signatures,
    train_res = Map(function(target, tables) {
      c(list(fold_id = fold_table(target)), tables[names(tables) != "cpg"])
    }, targets, found$train_res),
    test_perf = if (!is.null(samples$test)) test_signatures(samples$test, found, settings),
    markers = betas,
    classifiers = Map(function(ids, target) {
      learn_classifier(betas[match(ids, rownames(betas)), , drop = FALSE], target$positive)
    }, found$picks, targets)
  )
}

test_signatures <- function(test, found, settings) {
  rankings <- lapply(found$train_res, `[[`, "train_results")
  by_score <- settings$method == "CimpleG"
  ids <- unlist(if (by_score) lapply(rankings, `[[`, "id") else found$picks, use.names = FALSE)
  positions <- find_probes(ids, test$view$cpg_ids)$first
  view <- in_memory(subset_view(test$view, sort(positions[positions > 0])))
  view <- as_beta_view(view, settings$scale, settings$threads)
  warn_if_absent(unlist(found$picks), view, "Their test metrics are NA.")
  Map(function(ranking, picked, positive) {
    if (by_score) {
      return(test_ranking(ranking, view, positive, settings$threads))
    }
    hyper <- ranking$type[match(picked[1], ranking$id)] == "hyper"
    test_one_cpg(view, positive, picked[1], hyper, settings$method)
  }, rankings, found$picks, target_columns_of(test$targets))
}

fit_models <- function(samples, folds, settings) {
  for (part in names(samples)) {
    samples[[part]]$view <- as_beta_view(samples[[part]]$view, settings$scale, settings$threads)
  }
  train_res <- train_models(samples$train$view, samples$train$targets, folds, settings)
  list(
    train_res = train_res,
    test_perf = if (!is.null(samples$test)) {
      Map(function(model, positive) {
        scores <- model_scores(model, samples$test$view, settings$threads)
        test_row(curve_areas(scores, positive), model$engine)
      }, train_res, target_columns_of(samples$test$targets))
    },
    markers = model_probability_matrix(train_res, samples$train$view, settings$threads)
  )
}
