# The published methods are the one loop of alternate(), with these settings.
PUBLISHED_METHODS <- list(
  reffreeewas = list(
    init = "ward", n_starts = 1, lambda = 0,
    loop = list(constraint = "sub_simplex", max_rounds = 9, extrapolate = FALSE)
  ),
  edec = list(
    init = "random", n_starts = 1, lambda = 0,
    loop = list(constraint = "simplex", max_rounds = 2000, min_gain = 1e-10)
  ),
  medecom = list(
    init = "random", n_starts = 10, lambda = c(0, 10^(-5:-1)),
    loop = list(constraint = "simplex", max_rounds = 300, min_change = 1e-8)
  )
)
PENALTY_FOLDS <- 10
# The fits in the folds only rank penalties, and their held-out error is settled by this change.
FOLD_MIN_CHANGE <- 1e-5
MAX_ROUNDS <- 1e6
MAX_STARTS <- 1000
# Starts that disagree by this standard deviation, on average, found different answers.
MAX_START_SPREAD <- 0.05

#' A published method's settings, after the user's changes
#'
#' @param method A name in `PUBLISHED_METHODS`.
#' @param options A list of the user's `init`, `n_starts`, `average`, `lambda` and `max_rounds`.
#' @param cpg_ids A character vector, the CpGs of the data.
#' @return An element of `PUBLISHED_METHODS` with `average`, and an `init` for each start.
#' @noRd
published_settings <- function(method, options, cpg_ids) {
  settings <- PUBLISHED_METHODS[[method]]
  settings$lambda <- check_penalties(options$lambda %||% settings$lambda)
  settings$loop$max_rounds <- check_count(
    options$max_rounds %||% settings$loop$max_rounds,
    max = MAX_ROUNDS, arg = "max_rounds"
  )
  init <- options$init %||% settings$init
  init <- if (is.character(init) && length(init) > 0) {
    lapply(unname(init), check_choice, START_METHODS, "init")
  } else {
    list(profiles_at(init, cpg_ids, "init"))
  }
  usual_starts <- max(length(init), if (identical(init, list("random"))) settings$n_starts)
  n_starts <- check_count(options$n_starts %||% usual_starts, length(init), MAX_STARTS, "n_starts")
  settings$init <- c(init, rep(list("random"), n_starts - length(init)))
  settings$average <- check_flag(options$average %||% FALSE, "average")
  if (settings$average && n_starts == 1) {
    abort("{.code average = TRUE} needs several starts: set {.arg n_starts}.", "argument")
  }
  settings
}

check_penalties <- function(lambda) {
  if (!is.numeric(lambda) || length(lambda) == 0 || !all(is.finite(lambda) & lambda >= 0)) {
    abort_argument(lambda, "numbers of at least 0", "lambda")
  }
  sort(unique(as.double(lambda)))
}

#' Fit one of the published methods
#'
#' @param betas A double matrix of CpGs by samples, with row names.
#' @param k A whole number.
#' @param settings A list from [published_settings()].
#' @param known A matrix of profiles along `betas`, or `NULL`.
#' @param threads A whole number.
#' @return A list like that of [fit_simplex()], with `spread` if there were several starts, and the
#'   `profiles` if they were penalised.
#' @noRd
fit_published <- function(betas, k, settings, known, threads) {
  settings$init <- lapply(settings$init, start_at_cpgs, rownames(betas), k - (ncol(known) %||% 0))
  validation <- if (length(settings$lambda) > 1) {
    validate_penalties(betas, k, settings, known, threads)
  }
  lambda <- settings$lambda[which.min(validation$error %||% 0)]
  starts <- make_starts(betas, k, settings$init, known, threads)
  fits <- run_starts(betas, starts, settings, lambda, known, threads)
  best <- fits[[which.min(final_objectives(fits))]]
  pooled <- if (length(fits) > 1) pool_starts(fits, best, ncol(known) %||% 0)
  list(
    proportions = if (settings$average) pooled$mean else best$proportions,
    profiles = if (lambda > 0 && !settings$average) best$profiles,
    spread = pooled$sd, cpgs = seq_len(nrow(betas)),
    details = c(
      best[c("objective", "rounds", "converged")],
      list(start_objectives = final_objectives(fits), lambda = lambda, validation = validation)
    ),
    cautions = c(
      undetermined = if (length(fits) > 1 && mean(pooled$sd) > MAX_START_SPREAD) {
        sprintf("The starts disagree: a proportion varies between them by %.2f.", mean(pooled$sd))
      },
      known = if (!is.null(known)) {
        "This method takes the known profiles as exact, so other donors count as an unknown type."
      }
    )
  )
}

start_at_cpgs <- function(start, cpg_ids, n_unknown) {
  if (!is.matrix(start)) {
    return(start)
  }
  if (ncol(start) != n_unknown) {
    abort("{.arg init} has {ncol(start)} profile{?s}, but {n_unknown} are to be found.", "argument")
  }
  start <- start[match(cpg_ids, rownames(start)), , drop = FALSE]
  if (all(is.na(start))) abort("{.arg init} has none of the CpGs that were chosen.", "no_overlap")
  start
}

run_starts <- function(betas, starts, settings, lambda, known, threads) {
  rlang::exec(
    alternate, matrix_view(betas), starts, known, !!!settings$loop,
    lambda = lambda, threads = threads
  )
}

final_objectives <- function(fits) {
  vapply(fits, function(fit) min(fit$objective), 0)
}

#' How well the profiles from each penalty fit samples that they were not learnt from
#'
#' @inheritParams fit_published
#' @return A data frame of each `lambda` and its mean squared `error`.
#' @noRd
validate_penalties <- function(betas, k, settings, known, threads) {
  n_folds <- min(PENALTY_FOLDS, ncol(betas))
  fold <- draw_folds(factor(integer(ncol(betas))), n_folds)
  settings$loop$min_change <- FOLD_MIN_CHANGE
  rss <- numeric(length(settings$lambda))
  cli::cli_progress_bar("Cross-validating the penalty", total = n_folds * length(rss))
  for (held_out in seq_len(n_folds)) {
    training <- betas[, fold != held_out, drop = FALSE]
    test <- subset_view(matrix_view(betas), samples = fold == held_out)
    starts <- make_starts(training, k, settings$init, known, threads)
    for (i in seq_along(rss)) {
      fits <- run_starts(training, starts, settings, settings$lambda[i], known, threads)
      profiles <- fits[[which.min(final_objectives(fits))]]$profiles
      rss[i] <- rss[i] + sum(fit_proportions(test, profiles, threads)$rss)
      cli::cli_progress_update()
    }
  }
  new_frame(lambda = settings$lambda, error = rss / sum(!is.na(betas)))
}

#' The `proportions` on the simplex that fit given profiles best, and each sample's `rss`
#'
#' @param view A view in memory.
#' @param profiles A matrix of its CpGs by components.
#' @param threads A whole number.
#' @noRd
fit_proportions <- function(view, profiles, threads) {
  alternate(view, list(list(profiles = profiles)), max_rounds = 1L, threads = threads)[[1]]
}

#' The `mean` and `sd` of each proportion over the starts, after matching their components
#'
#' @param fits A list from [alternate()].
#' @param best One of them, whose order of components is kept.
#' @param n_known A whole number: the first components, which need no matching.
#' @noRd
pool_starts <- function(fits, best, n_known) {
  unknown <- seq(n_known + 1, ncol(best$proportions))
  matched <- lapply(fits, function(fit) {
    distances <- column_distances(best$proportions, fit$proportions)[unknown, unknown, drop = FALSE]
    fit$proportions[, c(seq_len(n_known), unknown[optimal_assignment(distances)])]
  })
  centre <- Reduce(`+`, matched) / length(fits)
  squares <- Reduce(`+`, lapply(matched, function(values) (values - centre)^2))
  list(mean = centre, sd = sqrt(squares / (length(fits) - 1)))
}
