#' Compare methods on the same folds
#'
#' Trains several methods of [CimpleG()] on the same samples and folds, and compares their test
#' AUPR, their time and the number of CpGs that they need. Each fit is the one that `CimpleG()`
#' would give from the same seed. A signature method is judged by its one CpG for each target.
#'
#' Methods are ranked within each target by [rank_methods()]. Targets without a test sample have no
#' AUPR, and are left out of its mean and of the ranks.
#'
#' @inheritParams CimpleG
#' @param methods A character vector of methods of [CimpleG()], or `NULL` for all whose
#'   packages are installed.
#' @param ... Other arguments of [CimpleG()], by name, such as `k_folds`, `groups` or, in place of
#'   test data, `split_data = TRUE`. Not `n_sigs` or `train_only`. With several values of
#'   `rank_method`, `"CimpleG"` is compared under each, as `"CimpleG a_rank"` and so on.
#' @return A list of class `cimplec_comparison`, which [plot()][plot.cimplec_comparison] and
#'   [plot_cpg_overlap()] draw.
#'   * `results`: a data frame of `method`, `target`, `test_aupr`, `seconds` and `n_cpgs`.
#'     `as.data.frame()` gives it too.
#'   * `summary`: a data frame, best first, of each `method` with its means over the targets:
#'     `test_aupr`, `seconds`, `n_cpgs` and `mean_rank`, where 1 is best.
#'   * `ranking`: the result of [rank_methods()], or `NULL` if fewer than two targets were tested.
#'   * `fits`: the fits, by method.
#' @inherit rank_methods references
#' @examplesIf requireNamespace("rpart", quietly = TRUE)
#' set.seed(1)
#' comparison <- compare_methods(
#'   train_data, train_targets, c("neurons", "fibroblasts", "msc"), test_data, test_targets,
#'   methods = c("CimpleG", "brute_force", "decision_tree"), k_folds = 3, grid_n = 3
#' )
#' comparison
#' @export
compare_methods <- function(train_data, train_targets = NULL, target_columns = NULL,
                            test_data = NULL, test_targets = NULL, methods = NULL, ...,
                            verbose = 0) {
  check_required()
  settings <- list(...)
  check_comparison_dots(rlang::names2(settings))
  variants <- method_variants(comparable_methods(methods), settings$rank_method)
  # Arguments are evaluated now, since their own random draws would shift the first method's folds.
  list(train_data, train_targets, target_columns, test_data, test_targets)
  # Or the first method's time would include this.
  loadNamespace("data.table")
  train <- function(...) {
    CimpleG(
      train_data, train_targets, target_columns, test_data, test_targets, ...,
      verbose = verbose
    )
  }
  rewind <- random_bookmark()
  bar <- cli::cli_progress_bar("Comparing methods", total = length(variants))
  fits <- say_once(lapply(variants, function(variant) {
    on.exit(cli::cli_progress_update(id = bar))
    # CimpleG() draws its split and its folds before anything else.
    rewind()
    do.call(train, c(variant, settings[names(settings) != "rank_method"]), quote = TRUE)
  }))
  new_comparison(fits)
}

check_comparison_dots <- function(given) {
  allowed <- setdiff(names(formals(CimpleG)), c("method", "n_sigs", "train_only"))
  if (!all(given %in% allowed)) {
    abort(c(
      "Can't pass {some_of(setdiff(given, allowed))} on to {.fn CimpleG}.",
      i = "Name each argument in full. A comparison needs a test, and takes one CpG per signature."
    ), "argument")
  }
}

comparable_methods <- function(methods) {
  known <- c(SIGNATURE_METHODS, ML_METHODS)
  if (is.null(methods)) {
    is_installed <- function(method) requireNamespace(model_adapter(method)$package, quietly = TRUE)
    lacking <- Filter(Negate(is_installed), ML_METHODS)
    if (length(lacking) > 0) {
      inform("Leaving out {some_of(lacking)}, whose package is not installed.", "package")
    }
    return(setdiff(known, lacking))
  }
  methods <- unique(unname(vapply(check_strings(methods), check_choice, "", known, "methods")))
  # Loading a package now keeps that out of its time, and finds a missing one early.
  lapply(intersect(methods, ML_METHODS), require_adapter)
  methods
}

#' The `method` and any `rank_method` of each fit, in a list named by how the results call it
#'
#' @param methods A character vector.
#' @param rankings A character vector or `NULL`.
#' @noRd
method_variants <- function(methods, rankings) {
  if (!is.null(rankings)) rankings <- unique(check_strings(rankings, "rank_method"))
  if (!is.null(rankings) && !"CimpleG" %in% methods) {
    abort("{.arg rank_method} applies only if {.arg methods} has {.val CimpleG}.", "argument")
  }
  variants <- do.call(c, lapply(methods, function(method) {
    if (method != "CimpleG" || length(rankings) == 0) {
      return(stats::setNames(list(list(method = method)), method))
    }
    ranked <- lapply(rankings, function(ranking) list(method = method, rank_method = ranking))
    stats::setNames(ranked, if (length(rankings) > 1) paste(method, rankings) else method)
  }))
  if (length(variants) < 2) {
    abort("{.arg methods} must name at least two methods, or {.arg rank_method} two.", "argument")
  }
  variants
}

#' A function that puts R's generator back to where it is now
#' @noRd
random_bookmark <- function() {
  session <- globalenv()
  if (is.null(session[[".Random.seed"]])) stats::runif(1)
  state <- session[[".Random.seed"]]
  function() session[[".Random.seed"]] <- state
}

#' Evaluate `code`, an expression, without repeating any of the package's warnings and messages
#' @noRd
say_once <- function(code) {
  said <- character()
  muffle_repeat <- function(condition) {
    if (conditionMessage(condition) %in% said) rlang::cnd_muffle(condition)
    said <<- c(said, conditionMessage(condition))
  }
  withCallingHandlers(code, cimplec_warning = muffle_repeat, cimplec_message = muffle_repeat)
}

new_comparison <- function(fits) {
  results <- do.call(rbind, unname(Map(comparison_rows, fits, names(fits))))
  by_method <- function(column) {
    matrix(column, ncol = length(fits), dimnames = list(unique(results$target), names(fits)))
  }
  aupr <- by_method(results$test_aupr)
  aupr <- aupr[stats::complete.cases(aupr), , drop = FALSE]
  if (nrow(aupr) == 0) warn("No target has a test AUPR from every method.", "untested")
  ranking <- if (nrow(aupr) > 1) rank_methods(aupr, higher_is_better = TRUE)
  summary <- data.frame(
    method = names(fits), test_aupr = colMeans(aupr),
    seconds = colMeans(by_method(results$seconds)), n_cpgs = colMeans(by_method(results$n_cpgs)),
    mean_rank = if (is.null(ranking)) {
      rank(-colMeans(aupr), na.last = "keep")
    } else {
      ranking$ranks$mean_rank[match(names(fits), ranking$ranks$method)]
    }
  )
  summary <- data.frame(summary[order(summary$mean_rank, summary$n_cpgs), ], row.names = NULL)
  structure(
    list(results = results, summary = summary, ranking = ranking, fits = fits),
    class = "cimplec_comparison"
  )
}

comparison_rows <- function(fit, method) {
  tested <- summary(fit)
  data.frame(
    method = method, target = tested$target, test_aupr = tested$test_aupr,
    seconds = as.double(fit$overall_time, units = "secs") / nrow(tested),
    n_cpgs = unname(lengths(used_cpgs(fit)))
  )
}

#' @export
print.cimplec_comparison <- function(x, ...) {
  cat(cli::pluralize("Means over {length(x$fits[[1]]$results)} target{?s}"), "\n\n")
  print(x$summary, digits = 3, row.names = FALSE)
  if (!is.null(x$ranking)) {
    cat(sprintf(
      "\nMean ranks over %d tested targets differ at 95%% if they are more than %.2f apart.\n",
      x$ranking$n_cases, x$ranking$critical_distance
    ))
  }
  invisible(x)
}

#' @export
as.data.frame.cimplec_comparison <- function(x, ...) {
  x$results
}
