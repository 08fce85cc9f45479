#' The training and test samples of a [CimpleG()] call
#'
#' @param train,test Lists of the user's `data` and `labels`.
#' @param target_columns A character vector or `NULL`.
#' @param selection A list of the user's `groups`, `include`, `exclude`, `cpgs_in`, `scale`,
#'   `workers` and `threads`.
#' @param settings A list from [cimpleg_settings()].
#' @return A list of `train` and `test` (`NULL` if there is none), each with a `view` and a logical
#'   matrix `targets`. `train` also has `groups`.
#' @noRd
cimpleg_samples <- function(train, test, target_columns, selection, settings) {
  has_test <- !is.null(test$data) && !settings$train_only
  if (!has_test && !settings$train_only && !settings$split_data) {
    abort(c(
      "There is no {.arg test_data}.",
      i = "Give some, or set {.code train_only = TRUE} or {.code split_data = TRUE}."
    ), "argument")
  }
  view <- labelled_view(train, target_columns, selection, "train_data")
  positive_levels <- if (is.null(train$labels) && isS4(train$data)) {
    rarest_levels(view$sample_data, target_columns)
  }
  view <- code_levels(view, positive_levels)
  samples <- list(
    targets = as_targets(train$labels, view, target_columns, "train_targets"),
    groups = as_groups(selection$groups, view),
    view = restrict_cpgs(view, selection$include, selection$exclude)
  )
  check_negatives(samples$targets)
  if (!has_test) {
    return(if (settings$train_only) list(train = samples) else split_samples(samples))
  }
  targets <- colnames(samples$targets)
  view <- labelled_view(test, targets, selection, "test_data", markers = samples$view$cpg_ids)
  view <- code_levels(view, positive_levels)
  targets <- as_targets(test$labels, view, targets, "test_targets", is_test = TRUE)
  list(train = samples, test = list(view = view, targets = targets))
}

labelled_view <- function(given, targets, selection, arg, markers = NULL) {
  labels_inside <- is.null(given$labels) || rlang::is_string(given$labels)
  named <- c(targets, Filter(rlang::is_string, selection["groups"]))
  as_view(
    given$data, selection$cpgs_in,
    default = "columns", samples = given$labels, markers = markers,
    label_columns = if (labels_inside) as.character(named), workers = selection$workers,
    scale = selection$scale, threads = selection$threads, arg = arg
  )
}

#' The positive level of each `colData()` column that is named as a target but holds text
#'
#' CimpleG takes the rarest level.
#'
#' @param sample_data A data frame or `NULL`.
#' @param target_columns A character vector or `NULL`.
#' @noRd
rarest_levels <- function(sample_data, target_columns) {
  columns <- as.list(sample_data)[intersect(target_columns, names(sample_data))]
  columns <- Filter(function(column) is_text(column) && !is_indicator(column), columns)
  rarest <- unlist(lapply(columns, function(column) names(which.min(table(factor(column))))))
  if (length(rarest) > 0) {
    inform(c(
      "The target of {some_of(names(rarest))} is its rarest level, {some_of(rarest)}.",
      i = "To make every level a target, name the column as {.arg train_targets}."
    ), "labels")
  }
  rarest
}

code_levels <- function(view, positive_levels) {
  for (column in intersect(names(positive_levels), names(view$sample_data))) {
    view$sample_data[[column]] <- view$sample_data[[column]] == positive_levels[[column]]
  }
  view
}

#' Hold out a quarter of the samples, or of the groups
#'
#' @param samples A list of `view`, `targets` and `groups`.
#' @noRd
split_samples <- function(samples) {
  # Strata come in CimpleG's order, so that a seed gives its split.
  kind <- do.call(paste, rev(unname(target_columns_of(samples$targets))))
  kind <- label_factor(kind, samples$view, "targets")
  trains <- if (is.null(samples$groups)) {
    draw_three_quarters(kind)
  } else {
    keep_trainable(draw_folds(kind, 4, samples$groups) != 4, samples)
  }
  if (all(trains)) {
    abort("There are too few samples or groups for {.code split_data = TRUE}.", "samples")
  }
  lapply(list(train = trains, test = !trains), function(rows) {
    list(
      view = subset_view(samples$view, samples = rows),
      targets = samples$targets[rows, , drop = FALSE], groups = samples$groups[rows, drop = TRUE]
    )
  })
}

#' Take back the held-out groups without which a target would lack a class to train on
#'
#' @param trains A logical vector along the samples.
#' @inheritParams split_samples
#' @noRd
keep_trainable <- function(trains, samples) {
  for (members in target_columns_of(cbind(samples$targets, !samples$targets))) {
    if (!any(trains[members])) trains <- trains | samples$groups %in% samples$groups[members]
  }
  trains
}

draw_three_quarters <- function(strata) {
  drawn <- lapply(split(seq_along(strata), strata), function(members) {
    members[sample.int(length(members), max(1, floor(0.75 * length(members))))]
  })
  seq_along(strata) %in% unlist(drawn)
}

# With one sample in each class, every CpG has no variance and gets the best score.
MIN_SCORED_SAMPLES <- 3

#' Draw each target's folds, with fewer where a class has too few samples or groups
#'
#' @param train The `train` of [cimpleg_samples()].
#' @param k_folds A whole number.
#' @param needs_variance A flag: CpGs will be ranked by their signature score.
#' @return A list by target of integer vectors along the samples.
#' @noRd
draw_target_folds <- function(train, k_folds, needs_variance = TRUE) {
  n <- nrow(train$targets)
  if (needs_variance && n < MIN_SCORED_SAMPLES) {
    abort(c(
      "Two samples are too few to train on, since they show no variance within a class.",
      i = "Add samples, or rank CpGs by the differences from {.fn compute_diffmeans_sumvar}."
    ), "samples")
  }
  units <- train$groups %||% seq_len(n)
  positives <- target_columns_of(train$targets)
  k <- vapply(positives, function(positive) {
    min(k_folds, length(unique(units[positive])), length(unique(units[!positive])))
  }, 0L)
  if (needs_variance) k[n - n %/% k < MIN_SCORED_SAMPLES] <- 1L
  fewer <- k[k < k_folds]
  if (length(fewer) > 0) warn_fewer_folds(fewer, k_folds, !is.null(train$groups))
  Map(function(positive, k) draw_folds(1L + positive, k, train$groups), positives, k)
}

# Most references get this warning, and cli would take a tenth of the search's time to format it.
warn_fewer_folds <- function(fewer, k_folds, has_groups) {
  rlang::warn(c(
    sprintf(
      "%s: too few %s for %d folds, so using %s.",
      some_of(names(fewer)), if (has_groups) "groups" else "samples", k_folds, some_of(fewer)
    ),
    i = if (any(fewer == 1)) "With one fold there is no validation."
  ), class = condition_classes("warning", "folds"))
}

target_columns_of <- function(targets) {
  stats::setNames(lapply(seq_len(ncol(targets)), function(j) targets[, j]), colnames(targets))
}

#' The original's `fold_id`: a row for each sample and fold
#'
#' @param target A result of [search_target()].
#' @noRd
fold_table <- function(target) {
  k <- target$n_folds
  n <- length(target$fold)
  held_out <- which(target$fold > 0)
  role <- rep.int("Analysis", n * k)
  role[(held_out - 1L) * k + target$fold[held_out]] <- "Assessment"
  new_frame(
    Row = rep.int(seq_len(n), rep.int(k, n)), Data = role,
    Fold = rep.int(sprintf("Fold%0*d", nchar(k), seq_len(k)), n)
  )
}
