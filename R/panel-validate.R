# Mixtures of held-out samples, over all folds. More would only repeat the same few donors.
N_VALIDATION_MIXTURES <- 200

# The error is measured at sizes that grow by about this factor, and interpolated between them.
CURVE_STEP <- 1.4

# A type is not told apart if its error is this fraction of the error of guessing its mean.
MAX_RELATIVE_ERROR <- 0.8

#' Evaluate `code` with the same random numbers every time, and leave the user's generator alone
#' @noRd
reproducibly <- function(code) {
  withr::with_seed(
    1, code,
    .rng_kind = "Mersenne-Twister", .rng_normal_kind = "Inversion", .rng_sample_kind = "Rejection"
  )
}

#' Each sample's fold, or 0 if it is never held out
#'
#' A group that holds all of a type is never held out. A fold is of use only if it holds two types
#' to mix and leaves every type a sample to learn from. There are two such folds or more, or none.
#'
#' @param classes,groups Factors along the samples. `groups` may be `NULL`.
#' @param k_folds A whole number.
#' @noRd
panel_folds <- function(classes, groups, k_folds) {
  folds <- integer(length(classes))
  units <- as.integer(groups %||% seq_along(classes))
  units_of_type <- lapply(split(units, classes), unique)
  free <- which(!units %in% unlist(units_of_type[lengths(units_of_type) == 1]))
  # As many folds as lets every type into each, unless a rare type would halve all the others.
  fewest <- min(lengths(units_of_type)[classes[free]], Inf)
  k <- min(k_folds, max(fewest, 3), max(lengths(units_of_type)))
  if (k < 2 || length(free) == 0) {
    return(folds)
  }
  folds[free] <- reproducibly(
    draw_folds(droplevels(classes[free]), k, if (!is.null(groups)) droplevels(groups[free]))
  )
  useful <- Filter(function(fold) {
    length(unique(classes[folds == fold])) > 1 && all(levels(classes) %in% classes[folds != fold])
  }, seq_len(k))
  match(folds, if (length(useful) > 1) useful, nomatch = 0L)
}

#' Design the panel again without each fold, and measure its error on mixtures of that fold
#'
#' @param pool A list from [read_candidates()].
#' @param plan A list from [panel_plan()].
#' @return A list of the `curve` and each type's `rmse` at the full size, or `NULL` without folds.
#' @noRd
cross_validate_panel <- function(pool, plan) {
  n_folds <- max(plan$folds)
  if (n_folds == 0 || length(plan$keep) + min(vapply(pool$sets, nrow, 0L)) < plan$size) {
    return(NULL)
  }
  every_size <- seq(max(length(plan$types), length(plan$keep)), plan$size)
  n_steps <- ceiling(log(plan$size / every_size[1], CURVE_STEP))
  sizes <- unique(round(exp(seq(log(every_size[1]), log(plan$size), length.out = n_steps + 1))))
  folds <- reproducibly(lapply(cli::cli_progress_along(1:n_folds, "Cross-validating"), function(i) {
    fold_errors(pool, plan, i, sizes)
  }))
  is_target <- levels(plan$classes) %in% plan$types
  squares <- vapply(folds, function(fold) {
    vapply(fold$errors, function(errors) mean(errors[, is_target]^2), 0)
  }, numeric(length(sizes)))

  errors <- do.call(rbind, lapply(folds, function(fold) fold$errors[[length(sizes)]]))
  truth <- do.call(rbind, lapply(folds, `[[`, "truth"))
  rmse <- replace(unname(sqrt(colMeans(errors^2))), colSums(truth) == 0, NA)
  warn_if_confused(errors, is_target & rmse > MAX_RELATIVE_ERROR * apply(truth, 2, stats::sd))
  list(curve = error_curve(matrix(squares, length(sizes)), sizes, every_size), rmse = rmse)
}

#' @param fold A whole number.
#' @param sizes An ascending vector of panel sizes.
#' @inheritParams cross_validate_panel
#' @return A list of the `truth`, mixtures by types, and for each size a matrix of `errors`.
#' @noRd
fold_errors <- function(pool, plan, fold, sizes) {
  training <- training_model(pool, plan, fold)
  cpgs <- if (plan$method == "joint") {
    grow_panel(search_problem(training, plan$types), seq_along(plan$keep), plan$size, sweeps = 0L)
  } else {
    seq_len(plan$size)
  }
  model <- subset_model(training, cpgs)
  classes <- plan$classes[plan$folds == fold]
  donors <- pool$values[training$rows[cpgs], plan$folds == fold, drop = FALSE]
  recipes <- draw_recipes(classes, ceiling(N_VALIDATION_MIXTURES / max(plan$folds)))
  mixed <- fill_with_means(donors, model$reference, classes) %*% recipes$weights
  mixed <- mixed + stats::rnorm(length(mixed), sd = plan$assay_sd)
  truth <- t(recipes$proportions)
  errors <- lapply(lapply(sizes, seq_len), function(first) {
    readings <- list(values = mixed[first, , drop = FALSE])
    fit_gls(subset_model(model, first), readings, plan$threads)$proportions - truth
  })
  list(truth = truth, errors = errors)
}

#' Flat Dirichlet mixtures of one random donor of each type that has any
#'
#' @param classes A factor along the donors.
#' @param n A whole number of mixtures.
#' @return A list of `proportions` (types by mixtures) and `weights` (donors by mixtures).
#' @noRd
draw_recipes <- function(classes, n) {
  has_donors <- tabulate(classes, nlevels(classes)) > 0
  drawn <- proportions(matrix(stats::rexp(nlevels(classes) * n), ncol = n) * has_donors, 2)
  weights <- matrix(0, length(classes), n)
  for (k in which(has_donors)) {
    donors <- which(as.integer(classes) == k)
    weights[cbind(donors[sample.int(length(donors), n, TRUE)], seq_len(n))] <- drawn[k, ]
  }
  list(proportions = drawn, weights = weights)
}

#' @param errors A matrix of mixtures by types.
#' @param is_confused A logical vector along the types, NA for those that were not held out.
#' @noRd
warn_if_confused <- function(errors, is_confused) {
  confused <- which(is_confused)
  if (length(confused) == 0) {
    return(invisible())
  }
  types <- colnames(errors)
  partners <- types[max.col(-crossprod(errors[, confused, drop = FALSE], errors), "first")]
  pairs <- paste(types[confused], "with", partners)
  pairs <- utils::head(pairs, 5)
  warn(c(
    "On held-out samples, this panel hardly tells {some_of(types[confused], 10)} from other types.",
    i = "It confuses {toString(pairs)}.",
    i = "Raise {.arg size}, or sum such types with {.fn merge_types}."
  ), "confused")
}

#' @param squares A matrix of mean squared errors, sizes by folds.
#' @param sizes,every_size Vectors of the sizes that were measured, and of those to report.
#' @return A data frame of `size`, `rmse` and its standard error `se`, from the spread of the folds.
#' @noRd
error_curve <- function(squares, sizes, every_size) {
  interpolate <- function(y) {
    if (length(y) == 1) y else stats::approx(log(sizes), y, log(every_size))$y
  }
  new_frame(
    size = every_size, rmse = interpolate(sqrt(rowMeans(squares))),
    se = interpolate(apply(sqrt(squares), 1, stats::sd) / sqrt(ncol(squares)))
  )
}
