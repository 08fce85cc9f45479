# Profiles are collinear if their smallest singular value is under this fraction of the largest, or
# of 1. The solvers work with its square, of which no digit would be left.
COLLINEAR <- 1e-8

# Variances are per unit variance of the beta values. At this one, noise of 0.01 moves a proportion
# by 0.1.
MAX_PROPORTION_VARIANCE <- (0.1 / 0.01)^2
# However weak the full reference is, missing markers may double a proportion's standard error.
MAX_VARIANCE_INFLATION <- 2^2
# Beyond this variance of the proportions' sum, NNLS was clearly worse than "cp" on real mixtures.
MAX_TOTAL_VARIANCE <- 2^2

# Several times the largest atlas.
MAX_TYPES <- 1000

ORDER_HINT <- "The reference comes first and the samples second, unlike in EpiDISH."

#' Read a reference with its noise model
#'
#' @inheritParams reference_profiles
#' @return A list: the `reference`, a matrix of beta values with unique sites in rows and types in
#'   columns; its `noise`, or `NULL` if the markers are classifiers' probabilities; the `whole`
#'   matrix again, which is never cut; the types that are `reported` on their own; and the `object`
#'   and `arg`.
#' @noRd
as_reference <- function(object, arg) {
  read <- read_reference(object, arg)
  types <- colnames(read$profiles)
  check_types(types, arg)
  if (inherits(object, "free_deconvolution")) signal_cautions(object$cautions)
  is_panel <- inherits(object, "cpg_panel")
  noise <- if (is_panel) panel_noise(object) else default_noise(read$profiles, read$depth)
  if (nrow(noise$variance) != nrow(read$profiles)) abort_unsound_panel(arg)
  list(
    reference = read$profiles, noise = if (!is_model_fit(object)) noise,
    whole = read$profiles, reported = if (is_panel) reported_types(object) else types,
    object = object, arg = arg
  )
}

#' Check how well a reference can tell its types apart
#'
#' @param reference A list from [as_reference()].
#' @return `reference` with `limits`, the variances up to which each proportion, and last their sum,
#'   count as determined; and `fixes_total`, a flag: the sum is certain enough for NNLS, which
#'   leaves it free.
#' @noRd
assess_reference <- function(reference) {
  profiles <- reference$reference
  arg <- reference$arg
  if (!inherits(reference$object, "cpg_panel")) check_rank(profiles, arg, ORDER_HINT)
  variances <- .Call(ffi_proportion_variances, profiles)
  weak <- colnames(profiles)[variances[seq_len(ncol(profiles))] > MAX_PROPORTION_VARIANCE]
  weak <- intersect(weak, reference$reported)
  if (length(weak) > 0) {
    warn(c(
      "{.arg {arg}} barely tells {some_of(weak)} from other types, so those proportions are
       unreliable.",
      i = "Add markers for them, or sum them with {.fn merge_types}."
    ), "reference")
  }
  # With fewer markers than types, every solver holds the total at 1.
  fixes_total <- variances[length(variances)] <= MAX_TOTAL_VARIANCE ||
    nrow(profiles) < ncol(profiles)
  c(reference, list(
    limits = pmax(MAX_PROPORTION_VARIANCE, MAX_VARIANCE_INFLATION * variances),
    fixes_total = isTRUE(fixes_total)
  ))
}

check_types <- function(types, arg) {
  if (length(types) < 2) {
    abort(c(
      "{.arg {arg}} has one type, {some_of(types)}, whose proportion would always be 1.",
      i = "A reference needs every type that the samples may hold."
    ), "reference")
  }
  if (length(types) > MAX_TYPES) {
    abort(
      c("{.arg {arg}} has {length(types)} types, and the limit is {MAX_TYPES}.", i = ORDER_HINT),
      "limit"
    )
  }
  check_text(types, arg)
  unclear <- types[duplicated(types) | is.na(types) | !nzchar(types)]
  if (length(unclear) > 0) {
    abort("Each type of {.arg {arg}} needs its own name, unlike {some_of(unclear)}.", "reference")
  }
}

check_rank <- function(profiles, arg, hint = NULL) {
  n_types <- ncol(profiles)
  if (nrow(profiles) < n_types - 1) {
    abort(c(
      "{.arg {arg}} has {nrow(profiles)} marker{?s}, too few for its {n_types} types.", i = hint
    ), "reference")
  }
  # That the proportions sum to 1 makes up for one marker.
  parts <- La.svd(if (nrow(profiles) < n_types) rbind(profiles, 1) else profiles, nu = 0)
  null_space <- parts$vt[parts$d <= COLLINEAR * max(parts$d[1], 1), , drop = FALSE]
  if (nrow(null_space) > 0) {
    abort(c(
      "These types of {.arg {arg}} have identical or collinear profiles:
       {some_of(colnames(profiles)[colSums(null_space^2) > COLLINEAR], 20)}.",
      i = "Drop or merge one of them, or add markers that tell them apart."
    ), "collinear")
  }
}

#' Stop if the samples were given as the reference, and the reference as the samples
#'
#' Mixtures differ less than their types, and the types explain them far better than the reverse.
#'
#' @param profiles,values Matrices with markers in rows: the reference, and the samples' values.
#' @noRd
check_argument_order <- function(profiles, values) {
  if (ncol(values) < 2 || ncol(values) > MAX_TYPES) {
    return(invisible())
  }
  shared <- utils::head(intersect(rownames(profiles), rownames(values)), 1000)
  sides <- lapply(list(profiles, values), function(x) {
    x[shared, seq_len(min(ncol(x), 20)), drop = FALSE]
  })
  is_complete <- stats::complete.cases(sides[[2]])
  sides <- lapply(sides, function(x) x[is_complete, , drop = FALSE])
  spread <- vapply(sides, function(x) sum((x - rowMeans(x))^2) / (ncol(x) - 1), 0)
  # A few reads also give values that vary widely, but mostly 0 and 1.
  is_shallow <- mean(sides[[2]] %in% 0:1) > 0.25
  if (sum(is_complete) <= ncol(sides[[2]]) || spread[2] <= 2 * spread[1] || is_shallow) {
    return(invisible())
  }
  misfit <- function(types, samples) {
    reference <- list(reference = types, limits = rep(Inf, ncol(types) + 1))
    mean(unmix(matrix_view(samples), reference, "equality", 1L)$rmse)
  }
  as_given <- misfit(sides[[1]], sides[[2]])
  if (isTRUE(as_given > max(0.1, 2 * misfit(sides[[2]], sides[[1]])))) abort_swapped()
}

abort_swapped <- function() {
  abort(c(
    "{.arg object} and {.arg new_data} seem to be swapped: {.arg new_data} holds a reference.",
    i = ORDER_HINT
  ), "swapped")
}
