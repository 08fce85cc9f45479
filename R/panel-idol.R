# As in Koestler et al. (2016): candidates for each type and direction.
IDOL_CANDIDATES <- 150

# How many mixtures of the purified samples take the place of real ones.
IDOL_MIXTURES <- 20

# Known proportions were pipetted or counted, so they may sum to a little over 1.
MAX_TRUTH_SUM <- 1.05

#' The library of CpGs that recovers known mixtures best, by IDOL's weighted random search
#'
#' @param pool A list from [read_candidates()].
#' @param training A list from [training_model()].
#' @param plan A list from [panel_plan()].
#' @return An integer vector of the rows of `training`, the kept ones first.
#' @noRd
pick_idol <- function(pool, training, plan) {
  kept <- seq_along(plan$keep)
  n_drawn <- plan$size - length(kept)
  ranks <- pool$sets[[1]]$rank
  n_free <- min(length(ranks), max(sum(ranks <= IDOL_CANDIDATES), 2 * n_drawn))
  free <- length(kept) + seq_len(n_free)
  values <- pool$values[training$rows, , drop = FALSE]
  known <- if (is.null(plan$mixtures)) {
    mix_purified(fill_with_means(values, training$reference, plan$classes), plan)
  } else {
    read_mixtures(rownames(values), plan)
  }
  measured <- which(is.finite(colSums(known$values)))
  free <- intersect(free, measured)
  if (length(free) < n_drawn) {
    abort(c(
      "{.arg mixtures} has values in all its samples for only {length(free)} of the candidates.",
      i = "Lower {.arg size}, or pass its CpGs as {.arg include}."
    ), "panel_size")
  }
  if (n_drawn == 0) {
    return(kept)
  }
  known$reference <- t(training$reference)
  c(kept, idol_search(known, intersect(kept, measured), free, n_drawn, plan))
}

#' @param known A list of `reference` (types by candidates), `values` (mixtures by candidates) and
#'   `truth` (types by mixtures).
#' @param kept,free Integer vectors of the candidates that are always in, and that are drawn.
#' @param n_drawn A whole number.
#' @inheritParams pick_idol
#' @noRd
idol_search <- function(known, kept, free, n_drawn, plan) {
  weights <- rep(1, length(free))
  best <- list(rmse = Inf, r2 = -Inf)
  cli::cli_progress_bar("Searching libraries", total = plan$iterations)
  for (iteration in seq_len(plan$iterations)) {
    # The first arrivals in an exponential race are a weighted draw without replacement.
    drawn <- sort(order(stats::rexp(length(free)) / weights)[seq_len(n_drawn)])
    scores <- idol_scores(known, c(free[drawn], kept), plan$threads)
    if (scores$rmse <= best$rmse && scores$r2 >= best$r2) {
      best <- c(scores, list(cpgs = free[drawn]))
    }
    weights[drawn] <- weights[drawn] * (stats::plogis(scores$harm[seq_len(n_drawn)]) + 0.5)
    weights <- weights / mean(weights)
    cli::cli_progress_update()
  }
  best$cpgs
}

#' A library's RMSE and R2, and the harm of leaving out each of its CpGs
#'
#' R2 is the mean over types of the squared correlation with the truth. The rise in RMSE and the
#' fall in R2 are each divided by their standard deviation over the library, and the harm is their
#' projection on the diagonal.
#'
#' @param cpgs An integer vector of candidates.
#' @param threads A whole number.
#' @inheritParams idol_search
#' @noRd
idol_scores <- function(known, cpgs, threads) {
  truth <- known$truth
  sums <- .Call(
    ffi_idol_sums, known$reference[, cpgs, drop = FALSE], known$values[, cpgs, drop = FALSE], truth,
    threads
  )
  of <- function(row) sums[seq(row, nrow(sums), by = 3), , drop = FALSE]
  rmse <- sqrt(pmax(colSums(of(2) - 2 * of(3)) + sum(truth^2), 0) / length(truth))
  spread <- (of(2) - of(1)^2 / ncol(truth)) * rowSums((truth - rowMeans(truth))^2)
  r2 <- colMeans(ifelse(spread > 1e-12, (of(3) - of(1) * rowMeans(truth))^2 / spread, 0))
  whole <- length(cpgs) + 1
  scaled <- function(x) if (isTRUE(stats::sd(x) > 1e-12)) x / stats::sd(x) else 0 * x
  harm <- scaled(rmse[-whole] - rmse[whole]) + scaled(r2[whole] - r2[-whole])
  list(rmse = rmse[whole], r2 = r2[whole], harm = harm / sqrt(2))
}

#' @param values A matrix of beta values without NA, candidates by samples.
#' @inheritParams pick_idol
#' @return `values` and `truth`, as [idol_search()] takes them.
#' @noRd
mix_purified <- function(values, plan) {
  recipes <- draw_recipes(plan$classes, IDOL_MIXTURES)
  mixed <- t(values %*% recipes$weights)
  noise <- stats::rnorm(length(mixed), sd = plan$assay_sd)
  list(values = mixed + noise, truth = recipes$proportions)
}

read_mixtures <- function(ids, plan) {
  view <- as_view(plan$mixtures, markers = ids, scale = plan$scale, arg = "mixtures")
  found <- view_matrix(as_beta_view(view, plan$scale, plan$threads), plan$threads)
  list(
    values = t(found[match(ids, rownames(found)), , drop = FALSE]),
    truth = known_proportions(plan$truth, view, levels(plan$classes))
  )
}

#' @param truth A matrix or data frame, mixtures by types.
#' @param view A view of the mixtures.
#' @param types A character vector.
#' @return A matrix of types by mixtures.
#' @noRd
known_proportions <- function(truth, view, types) {
  absent <- setdiff(types, colnames(truth))
  if (length(absent) > 0) {
    abort("{.arg truth} needs a column for each type, and lacks {some_of(absent)}.", "truth")
  }
  truth <- as.matrix(align_samples(truth, view, "truth")[types])
  if (!is.numeric(truth) || anyNA(truth) || any(truth < 0 | rowSums(truth) > MAX_TRUTH_SUM)) {
    abort("{.arg truth} must hold proportions that sum to at most 1 in each row.", "truth")
  }
  t(truth) + 0
}
