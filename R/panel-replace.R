# The samples are the panel's own if its means and variances come back within this fraction, which
# allows for rounding.
SAME_SAMPLES_TOLERANCE <- 0.02

# A panel keeps this many substitutes for each CpG, and this many more CpGs than it has from the top
# of the screen.
SPARES_PER_CPG <- 10L
SCREENED_SPARES <- 30L

#' Replace CpGs whose assays failed
#'
#' Keeps the other CpGs, and fills the free places as [design_panel()] would, with the panel's own
#' settings. The new CpGs come from the spares that the design set aside: the ten best substitutes
#' for each CpG, and the best of its screen. So whatever it left out stays out: masked probes,
#' `exclude`, what is not in `include`, and CpGs that failed before.
#'
#' The other assays keep their reference, noise model, locations, names and calibration. The panel
#' also keeps its cross-validated errors, since new ones would be too low: the kept CpGs were chosen
#' on all the samples. So the samples must be those of the design. To learn from others, give
#' [design_panel()] the CpGs that work as `keep`.
#'
#' @param panel A panel from [design_panel()].
#' @param failed A character vector: the CpGs to replace, by id or by their assay's name.
#' @param data,labels The purified samples from which the panel was designed, and their types.
#' @param ... Must be empty.
#' @param with A character vector of CpGs that must be among the new ones, such as a substitute from
#'   [assay_targets()] for which primers fit, or `NULL`.
#' @param exclude A character vector of further CpGs not to choose, or `NULL`.
#' @inheritParams design_panel
#' @inheritParams methylation_data
#' @return A panel of the same size.
#' @examples
#' purified <- train_targets$cell_type %in% c("blood_cells", "glia", "neurons")
#' betas <- train_data[purified, ]
#' labels <- train_targets$cell_type[purified]
#' panel <- design_panel(betas, labels, size = 6)
#' replace_cpgs(panel, rownames(panel$reference)[1], betas, labels)
#' @export
replace_cpgs <- function(panel, failed, data, labels = NULL, ..., with = NULL, exclude = NULL,
                         mixtures = NULL, truth = NULL, iterations = 500, depth = NULL,
                         reading = list(), cpgs_in = "auto", scale = "auto", threads = NULL,
                         BPPARAM = NULL) {
  check_required()
  check_dots_empty(...)
  panel <- check_panel(panel)
  method <- check_choice(panel$settings$method, PANEL_METHODS, "panel$settings$method")
  check_applicable(
    list(iterations = if (!missing(iterations)) iterations, mixtures = mixtures, truth = truth),
    method, "idol", "panel$settings$method"
  )
  failed <- failed_cpgs(panel, failed)
  kept <- setdiff(rownames(panel$reference), failed)
  with <- if (!is.null(with)) setdiff(cpg_sites(check_strings(with)), kept)
  if (any(with %in% failed)) {
    abort("{.arg with} has CpGs that failed: {some_of(intersect(with, failed))}.", "argument")
  }
  if (length(with) > length(failed)) {
    abort("{.arg with} has {length(with)} CpGs, but only {length(failed)} failed.", "argument")
  }
  unsafe <- cpg_sites(panel$probes$cpg[panel$probes$mask %in% mask_of(panel)])
  excluded <- if (!is.null(exclude)) cpg_sites(check_strings(exclude))
  unwanted <- setdiff(c(failed, unsafe, excluded), c(kept, with))
  spares <- free_spares(panel, c(unwanted, with), length(failed) - length(with))
  plan <- list(
    method = method, size = nrow(panel$reference), types = reported_types(panel), k_folds = 1L,
    assay_sd = check_number(panel$settings$assay_sd, MIN_ASSAY_SD, 1),
    iterations = check_count(iterations), mixtures = mixtures, truth = truth, scale = scale,
    threads = resolve_threads(threads), screened = panel$screened,
    include = if (!is.null(spares)) c(kept, with, spares), mask = mask_of(panel), masked = unwanted
  )
  view <- purified_view(data, labels, NULL, cpgs_in, scale, depth, reading, threads, BPPARAM)
  check_same_types(levels(as_classes(labels, view)), panel)
  absent <- setdiff(c(kept, with), view$cpg_ids)
  if (length(absent) > 0) abort("{.arg data} lacks {some_of(absent)}.", "keep")
  plan <- panel_plan(plan, view, labels, NULL, c(kept, with))
  renewed <- build_panel(read_candidates(view, plan), plan)
  check_same_samples(renewed, panel, kept)
  if (!is.null(spares)) {
    left <- setdiff(spares, rownames(renewed$reference))
    renewed <- set_parts(renewed, candidates = left, screened = panel$screened)
  }
  if (!is.null(panel$locations)) renewed <- with_locations(renewed, probes_of(panel), view, scale)
  inherit_panel(renewed, panel, with)
}

check_same_types <- function(types, panel) {
  if (!setequal(types, panel$types$type)) {
    abort(c(
      "{.arg labels} must have the panel's types, {some_of(panel$types$type, 12)}.",
      x = "It has {some_of(types, 12)}."
    ), "labels")
  }
}

#' @param renewed,panel The new panel and the old.
#' @param kept A character vector of the CpGs that they share.
#' @noRd
check_same_samples <- function(renewed, panel, kept) {
  # A panel that does not list its screened CpGs has its noise learned on others.
  parts <- c("reference", if (!is.null(panel$screened)) "variance")
  at_kept <- function(x) {
    lapply(c(x["reference"], x$noise)[parts], function(part) part[kept, panel$types$type])
  }
  if (!isTRUE(all.equal(at_kept(panel), at_kept(renewed), tolerance = SAME_SAMPLES_TOLERANCE))) {
    abort(c(
      "{.arg data} and {.arg labels} are not those from which the panel was designed.",
      i = "Pass the same samples and labels, with all their CpGs and any {.arg depth}.",
      i = "For other samples, give {.fn design_panel} the CpGs that work as {.arg keep}."
    ), "samples")
  }
}

#' The ids of the candidates that a panel keeps for [replace_cpgs()]
#'
#' @inheritParams rank_substitutes
#' @noRd
spare_cpgs <- function(problem, cpgs) {
  substitutes <- .Call(ffi_panel_substitutes, problem, cpgs, SPARES_PER_CPG)$cpg
  screened <- setdiff(seq_len(nrow(problem$terms)), cpgs)
  spares <- union(substitutes, utils::head(screened, length(cpgs) + SCREENED_SPARES))
  rownames(problem$terms)[sort(spares)]
}

#' The spares that may still be chosen, or `NULL` for a panel that has no list of them
#'
#' @param unwanted A character vector of ids.
#' @param needed A whole number, the places to fill.
#' @noRd
free_spares <- function(panel, unwanted, needed) {
  if (is.null(panel$candidates)) {
    warn(c(
      "This panel is from an older cimplec, and does not know which CpGs were left out.",
      i = "Pass those as {.arg exclude}."
    ), "masks")
    return(NULL)
  }
  spares <- setdiff(panel$candidates, unwanted)
  if (length(spares) < needed) {
    abort(c(
      "The panel has {length(spares)} spare CpG{?s} left, and needs {needed}.",
      i = "Design a new one, with the CpGs that work as {.arg keep}."
    ), "panel_size")
  }
  spares
}

failed_cpgs <- function(panel, failed) {
  failed <- cpg_sites(check_strings(failed))
  if (length(failed) == 0) abort_argument(failed, "the ids of one CpG or more", "failed")
  found <- match(failed, cpg_sites(assay_markers(panel)))
  if (anyNA(found)) {
    abort(c(
      "The panel has no CpG or assay {some_of(failed[is.na(found)])}.",
      i = "It has {some_of(assay_names(panel), 12)}."
    ), "assays")
  }
  unique(c(rownames(panel$reference), panel$assays$cpg)[found])
}

#' Give a panel that was designed again what the old one knew
#'
#' @param renewed,panel The new panel and the old.
#' @inheritParams replace_cpgs
#' @noRd
inherit_panel <- function(renewed, panel, with) {
  types <- match(renewed$types$type, panel$types$type)
  cpgs <- rownames(renewed$reference)
  errors <- intersect(c("validated", "rmse"), names(panel$types))
  renewed$types[errors] <- take_rows(panel$types[errors], types)
  renewed["curve"] <- list(panel$curve)
  renewed$settings[c("k_folds", "grouped")] <- panel$settings[c("k_folds", "grouped")]
  renewed$settings$keep <- intersect(c(panel$settings$keep, with), cpgs)
  named <- which(panel$assays$cpg %in% cpgs)
  renewed <- set_parts(
    renewed,
    assays = if (length(named) > 0) take_rows(panel$assays, named),
    calibration = subset_calibration(panel$calibration, cpgs)
  )
  added <- setdiff(cpgs, rownames(panel$reference))
  inform(c(
    "New in the panel: {some_of(added, 12)}.",
    i = if (!is.null(panel$calibration)) "Give {.fn calibrate_panel} standards for what is new."
  ), "replaced")
  warn_unsafe(renewed, added)
  renewed
}
