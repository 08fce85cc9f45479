FINGERPRINT_CPGS <- 200

#' A view of the purified samples, given the arguments of [design_panel()]
#' @noRd
purified_view <- function(data, labels, groups, cpgs_in, scale, depth, reading, threads, workers) {
  label_columns <- if (is.null(labels) || rlang::is_string(labels)) {
    as.character(Filter(rlang::is_string, list(labels, groups)))
  }
  as_view(
    data, cpgs_in,
    samples = labels, label_columns = label_columns, workers = workers, scale = scale,
    depth = depth, reading = reading, threads = threads
  )
}

#' Complete and check what [design_panel()] was asked for
#'
#' @param plan A list of its checked arguments.
#' @param view A view of the data.
#' @param labels,groups,keep As the user gave them.
#' @return `plan`, with `keep` as ids of the view and the `types` to report. `order` sorts the
#'   view's samples, and the factors `classes` and `groups` and the `folds` are in that order.
#' @noRd
panel_plan <- function(plan, view, labels, groups, keep) {
  classes <- as_classes(labels, view)
  if (nlevels(classes) < 2) {
    abort(
      "{.arg labels} must name two types or more, not just {some_of(levels(classes))}.", "labels"
    )
  }
  if (!is.null(groups) && plan$k_folds == 1) {
    abort("{.arg groups} applies only to cross-validation, not to {.code k_folds = 1}.", "argument")
  }
  groups <- as_groups(groups, view)
  plan$order <- order(classes, sample_fingerprints(view), groups %||% classes)
  plan$classes <- classes[plan$order]
  plan$groups <- groups[plan$order]
  plan$folds <- panel_folds(plan$classes, plan$groups, plan$k_folds)
  plan$keep <- kept_ids(keep, plan$exclude, view)
  plan$types <- check_types_of_interest(plan$types, levels(classes))
  if (plan$size < length(plan$types)) {
    abort(
      "{.arg size} must be at least {length(plan$types)}, the number of types, not {plan$size}.",
      "panel_size"
    )
  }
  if (plan$size < length(plan$keep)) {
    abort("{.arg keep} has {length(plan$keep)} CpGs, but {.arg size} is {plan$size}.", "panel_size")
  }
  if (is.null(plan$mixtures) != is.null(plan$truth)) {
    abort("{.arg mixtures} and {.arg truth} go together.", "argument")
  }
  plan
}

#' A number for each sample that depends on its values alone, so that a panel does not depend on the
#' order or the names of the samples
#'
#' @inheritParams panel_plan
#' @noRd
sample_fingerprints <- function(view) {
  if (!is.na(view$stored_scale)) view$scale <- view$stored_scale
  values <- view_matrix(subset_view(view, seq_len(min(n_cpgs(view), FINGERPRINT_CPGS))))
  values[!is.finite(values)] <- -1
  colSums(values * sqrt(seq_len(nrow(values))))
}

#' @param types The user's `types`.
#' @param all A character vector of the labels' types.
#' @noRd
check_types_of_interest <- function(types, all) {
  if (is.null(types)) {
    return(all)
  }
  types <- unique(check_strings(types))
  if (length(types) == 0) abort_argument(types, "the names of one type or more", "types")
  check_known_types(types, all, "types")
  if ("other" %in% types && length(types) < length(all)) {
    abort("The types outside {.arg types} are reported as {.val other}. Rename that type.", "types")
  }
  intersect(all, types)
}

#' The types that a panel reports on their own
#' @noRd
reported_types <- function(panel) {
  types <- colnames(panel$reference)
  types[panel$types[["reported"]] %||% TRUE]
}

#' @param keep,exclude Character vectors, or `NULL`.
#' @inheritParams panel_plan
#' @noRd
kept_ids <- function(keep, exclude, view) {
  if (is.null(keep)) {
    return(character())
  }
  sites <- unique(cpg_sites(check_strings(keep)))
  absent <- sites[!sites %in% view$cpg_ids]
  if (length(absent) > 0) {
    abort("{.arg {view$arg}} lacks these CpGs of {.arg keep}: {some_of(absent)}.", "keep")
  }
  both <- if (!is.null(exclude)) intersect(sites, cpg_sites(check_strings(exclude)))
  if (length(both) > 0) {
    abort("These CpGs are in both {.arg keep} and {.arg exclude}: {some_of(both)}.", "keep")
  }
  sites
}

#' Stop unless `panel` is a panel that this version can use, whose parts still belong together
#'
#' @param panel Any object.
#' @param arg A string, the argument's name.
#' @noRd
check_panel <- function(panel, arg = rlang::caller_arg(panel)) {
  check_class(panel, "cpg_panel", "a panel from design_panel()", arg)
  if (isTRUE(panel$format_version > PANEL_FORMAT_VERSION)) {
    abort("{.arg {arg}} was made by a newer version of cimplec. Update the package.", "version")
  }
  is_sound <- try(has_sound_model(panel) && has_sound_assays(panel), silent = TRUE)
  if (!isTRUE(is_sound)) abort_unsound_panel(arg)
  panel
}

abort_unsound_panel <- function(arg) {
  abort(c(
    "The parts of {.arg {arg}} do not fit together.",
    i = "To change a panel's CpGs or types, use {.fn replace_cpgs} or design it again."
  ), "panel")
}

has_sound_model <- function(panel) {
  noise <- panel$noise
  types <- colnames(panel$reference)
  is_sound <- function(x) is.matrix(x) && is.double(x) && all(is.finite(x))
  is_positive <- function(x) is_number_within(x, .Machine$double.eps, Inf)
  all(vapply(list(panel$reference, noise$variance, noise$loadings), is_sound, NA)) && all(
    is_number_within(panel$format_version, 1, Inf), lengths(dimnames(panel$reference)) > 0,
    identical(dimnames(panel$reference), dimnames(noise$variance)),
    identical(rownames(panel$reference), rownames(noise$loadings)),
    sum(colnames(noise$loadings) %in% types) == ncol(noise$loadings), noise$variance >= 0,
    identical(panel$types$type, types), panel$types$samples >= 1, length(panel$types$samples) > 0,
    length(reported_types(panel)) > 0, reported_types(panel) %in% types,
    is_positive(noise$floor), is_positive(panel_noise(panel)$level)
  )
}

has_sound_assays <- function(panel) {
  cpgs <- rownames(panel$reference)
  assays <- panel$calibration$assays
  curves <- panel$calibration$curves
  is_whole <- all(c(panel$assays$cpg, assays$cpg) %in% cpgs) &&
    identical(curves$cpg, rep(assays$cpg, each = length(CURVE_KNOTS)))
  is_whole && (is.null(panel$calibration) || all(
    diff(matrix(curves$reading, length(CURVE_KNOTS))) > 0,
    is.finite(c(curves$se, assays$sd, assays$sd_ends, assays$low, assays$high))
  ))
}
