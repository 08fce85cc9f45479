DECONVOLUTION_METHODS <- c("gls", "nnls", "cp", "rpc", "cbs", "nmf")

#' Estimate the cell types in mixed samples from a reference
#'
#' A mixture's beta values are modelled as the sum of the types' profiles, each times its
#' proportion. Only the reference's markers are read from `new_data`, and each sample is solved on
#' its own. Whatever the method, intervals and statuses come from the [noise_model].
#'
#' @section Methods:
#' * `"gls"`, the default: robust generalised least squares under the [noise_model], with
#'   non-negative proportions that sum to 1. It is the only method whose estimates use the `depth`
#'   and what a panel knows of its donors.
#' * `"nnls"`: non-negative least squares (Lawson and Hanson 1974), rescaled to sum to 1, as in
#'   CimpleG. With few markers it can hardly see a type that is unmethylated at all of them, and
#'   warns that the proportions are unreliable.
#' * `"cp"`: constrained projection (Houseman et al. 2012), least squares with non-negative
#'   proportions that sum to 1, or to at most 1. One minus that sum is no estimate of an unknown
#'   type: use `unknown` for that.
#' * `"rpc"`: robust partial correlations (Teschendorff et al. 2017), Huber regression with an
#'   intercept as [MASS::rlm()] runs it. Negative slopes become 0 and the rest are rescaled to sum
#'   to 1. An intercept that the types can account for is left out.
#' * `"cbs"`: linear support vector regression on standardised values (Newman et al. 2015), for `nu`
#'   of 0.25, 0.5 and 0.75 (Schoelkopf et al. 2000). Slopes are clipped and rescaled to sum to 1,
#'   and the best reconstruction wins.
#' * `"nmf"`: the least Kullback-Leibler divergence (Lee and Seung 2001) with the profiles held
#'   fixed, rescaled to sum to 1. Negative beta values count as 0.
#'
#' For a fit of a machine-learning method, the markers are the classifiers' probabilities, which
#' have no noise model. Its default is `"nnls"`, or `"cp"` where NNLS cannot see a type.
#'
#' @section Missing markers:
#' A sample is solved on the markers that it has. A type is ambiguous, and its proportion `NA`, if
#' noise of 0.01 in those beta values would move the proportion by over 0.1, and over twice as far
#' as with all markers.
#'
#' If a type is ambiguous, or the markers no longer fix the sum of the proportions, the sum of 1
#' serves as one more equation: every method but `"gls"` then solves that sample as `"cp"` does
#' under equality. So a fit with one CpG per type can usually spare one of them.
#'
#' @section Assays and replicate wells:
#' A panel's assays may go by the names from [name_assays()]. After [calibrate_panel()], the
#' readings are corrected, and the intervals include the error of the calibration.
#'
#' Under `replicates`, each assay's wells are averaged, weighted by their precision. That comes from
#' the calibration, or else the panel's `assay_sd`, and from the droplet or read counts in `depth`.
#' Wells disagree if a chi-squared test says so, at a level that flags one sound sample in 100. If
#' all but one of three or more agree, that one is left out. Otherwise the assay gets less weight,
#' by the scatter of its wells.
#'
#' @param object A reference from [get_reference()], a panel from [design_panel()], a fit from
#'   [CimpleG()], or a matrix, data frame or file of markers by up to 1,000 types. Its markers are
#'   probe ids, positions or regions, and its scale is told by its values.
#' @param new_data The mixed samples, in any form that [methylation_data] lists.
#' @param method A string, one of the methods below, or `NULL` for the default.
#' @param ... Must be empty.
#' @param constraint A string, for `"cp"`: proportions sum to 1 (`"equality"`) or to at most 1
#'   (`"inequality"`).
#' @param level A number between 0 and 1, the coverage of the intervals, or `NULL` for none.
#' @param within A named list of references, or `NULL`. Each splits the type that it is named after
#'   into subtypes, as in hierarchical EpiDISH (Zheng et al. 2018): the type's proportion is
#'   multiplied by those that this reference gives for the whole sample. The sample's other types
#'   blur the subtypes' proportions, which their intervals allow for only in part.
#' @param unknown A flag, for `"gls"`: add a column `unknown`, the fraction of each sample that is
#'   none of the reference's types. It needs 100 markers or more; [noise_model] says when it is too
#'   low or too high. It comes with intervals, at a `level` of 0.95 unless another is given.
#' @param missing A string. `"omit"` leaves missing markers out. `"impute"` gives them the mean of
#'   all the sample's CpGs, as CimpleG does; that reads all of `new_data` and biases the
#'   proportions, so `unknown` refuses it. A machine-learning fit fills in missing CpGs in its own
#'   way.
#' @param replicates `TRUE` to pool the wells that have the same sample name, a vector with the
#'   sample of each well (in their order, or named by well), or `FALSE`.
#' @param manifest An array's manifest as for [get_cpg_annotation()], or `NULL`. It joins a
#'   reference of probe ids to sequencing calls. An annotated panel needs none.
#' @param genome A string, the genome build of the calls, such as `"hg38"`, or `NULL`.
#' @inheritParams methylation_data
#' @return A [deconvolution] object.
#' @seealso [residuals.deconvolution()], [merge_types()], [score_deconvolution()], and
#'   [deconvolute_free()] for mixtures without a reference.
#' @references
#' Houseman et al. (2012) BMC Bioinformatics 13:86. Lawson and Hanson (1974) Solving Least Squares
#' Problems, Prentice Hall. Lee and Seung (2001) Advances in Neural Information Processing Systems
#' 13:556. Newman et al. (2015) Nature Methods 12:453.
#' Schoelkopf et al. (2000) Neural Computation 12:1207. Teschendorff et al. (2017) BMC
#' Bioinformatics 18:105. Zheng et al. (2018) Epigenomics 10:925.
#' @examples
#' types <- c("blood_cells", "glia", "neurons")
#' reference <- sapply(types, function(type) colMeans(train_data[train_targets[[type]] == 1, ]))
#' donors <- test_data[match(types, test_targets$cell_type), ]
#' mixtures <- rbind(a = c(0.2, 0.3, 0.5), b = c(0, 0.9, 0.1)) %*% donors
#'
#' result <- deconvolute(reference, mixtures, level = 0.95)
#' result
#' as.data.frame(result)
#' deconvolute(reference, mixtures, method = "rpc")$proportions
#' @export
deconvolute <- function(object, new_data, method = NULL, ...,
                        constraint = c("equality", "inequality"), level = NULL, within = NULL,
                        unknown = FALSE, missing = c("omit", "impute"), replicates = FALSE,
                        depth = NULL, manifest = NULL, genome = NULL, reading = list(),
                        cpgs_in = "auto", scale = "auto", threads = NULL, BPPARAM = NULL) {
  check_dots_empty(...)
  check_required()
  settings <- list(
    method = if (!is.null(method)) check_choice(method, DECONVOLUTION_METHODS),
    constraint = check_choice(constraint, c("equality", "inequality")),
    unknown = check_flag(unknown),
    level = if (!is.null(level)) check_level(level) else if (unknown) 0.95,
    missing = check_choice(missing, c("omit", "impute")), depth = depth, manifest = manifest,
    genome = genome, reading = reading, cpgs_in = cpgs_in, scale = scale,
    replicates = replicates, threads = resolve_threads(threads), workers = check_workers(BPPARAM)
  )
  check_subtype_references(within)
  if (inherits(new_data, c("cpg_panel", "CimpleG"))) abort_swapped()
  args <- c("object", paste0("within$", names(within), recycle0 = TRUE))
  references <- Map(as_reference, c(list(object), unname(within)), args)
  check_settings(settings, references[[1]])
  lapply(references, check_assay_settings, settings)

  readings <- read_markers(references, new_data, settings)
  if (!is.null(readings)) check_argument_order(references[[1]]$reference, readings$values)
  result <- deconvolute_once(references[[1]], readings, new_data, settings)
  settings$unknown <- FALSE
  for (i in seq_along(within)) {
    check_known_types(names(within)[i], colnames(result$proportions), "within")
    parts <- deconvolute_once(references[[i + 1]], readings, new_data, settings)
    result <- split_type(result, names(within)[i], parts, args[i + 1])
  }
  report_statuses(result)
  result
}

check_level <- function(level) {
  if (!is_number_within(level, 0, 1) || level %in% 0:1) {
    abort_argument(level, "a number between 0 and 1, such as 0.95", "level")
  }
  as.double(level)
}

#' Refuse arguments that do not apply to the method or the reference
#'
#' @inheritParams deconvolute_once
#' @noRd
check_settings <- function(settings, reference) {
  method <- settings$method %||% "gls"
  if (settings$constraint != "equality") check_applicable(settings["constraint"], method, "cp")
  if (settings$unknown) check_applicable(settings["unknown"], method, "gls")
  if (settings$unknown && "unknown" %in% colnames(reference$reference)) {
    abort("{.arg object} already has a type called {.val unknown}. Rename it.", "types")
  }
  if (settings$unknown && settings$missing == "impute") {
    abort("{.arg unknown} would take imputed markers for an unknown type. Omit them.", "argument")
  }
}

#' Refuse the arguments that classifiers would ignore
#'
#' @inheritParams deconvolute_once
#' @noRd
check_classifier_settings <- function(reference, settings) {
  given <- lengths(settings[c("depth", "manifest", "genome", "reading")]) > 0
  given <- names(which(c(given, unknown = settings$unknown)))
  if (is.null(reference$noise) && length(given) > 0) {
    abort_without_noise(paste0("{.arg ", given[1], "} needs a reference of"), reference$arg)
  }
}

abort_without_noise <- function(subject, arg) {
  abort(c(
    paste(subject, "beta values, but the markers of {.arg {arg}} are classifiers' probabilities."),
    i = "Use a panel from {.fn design_panel}, or a fit of {.code method = \"CimpleG\"}."
  ), "argument")
}

#' Deconvolute against one reference, without warning of the statuses
#'
#' @param reference A list from [as_reference()].
#' @param readings A list from [read_markers()].
#' @param new_data As for [deconvolute()].
#' @param settings A list of its other arguments, checked.
#' @noRd
deconvolute_once <- function(reference, readings, new_data, settings) {
  check_classifier_settings(reference, settings)
  reference <- assess_reference(reference)
  settings$method <- settle_method(reference, settings$method)
  readings <- reference_readings(readings, reference, new_data, settings)
  readings <- assay_readings(readings, reference, settings$replicates)
  whole <- reference$whole
  markers <- match(rownames(readings$values), rownames(whole))
  if (length(markers) < nrow(whole)) {
    reference[c("reference", "noise")] <- subset_model(reference, markers)
  }

  solution <- solve_readings(reference, readings, settings)
  model <- fitted_model(solution, reference, readings)
  measured <- readings$measured %||% solution$markers
  unknown <- if (settings$unknown) unknown_fraction(solution$model_fit, reference$noise, measured)
  # Profiles that were fitted to mixtures fit such mixtures, whether or not they are right.
  can_check <- !is.null(model) && !inherits(reference$object, "free_deconvolution")
  fit <- fit_table(
    solution$proportions, measured, solution$rmse, can_check,
    c(solution_findings(solution, reference, measured, unknown), well_findings(readings))
  )
  fit$wells <- readings$wells
  if (settings$unknown) solution <- add_unknown(solution, unknown)
  result <- new_deconvolution(
    solution$proportions, fit, settings$method,
    constraint = if (settings$method == "cp") settings$constraint, model = model,
    source = attr(reference$object, "source", exact = TRUE),
    panel = panel_of(reference), discordant = readings$discordant
  )
  if (!is.null(settings$level)) result <- add_intervals(result, solution$covariance, settings$level)
  others <- setdiff(colnames(whole), reference$reported)
  if (length(others) > 0) merge_into_other(result, others) else result
}

add_intervals <- function(result, covariance, level) {
  if (is.null(covariance)) {
    warn("Classifiers' probabilities have no noise model, so the intervals are NA.", "intervals")
    covariance <- outer_rows(result$proportions * NA)
  }
  with_intervals(result, covariance, level)
}

#' @param method A string, or `NULL` for the default.
#' @inheritParams deconvolute_once
#' @noRd
settle_method <- function(reference, method) {
  has_noise <- !is.null(reference$noise)
  chosen <- method %||% if (has_noise) "gls" else "nnls"
  if (chosen == "gls" && !has_noise) {
    abort_without_noise("{.code method = \"gls\"} needs", reference$arg)
  }
  if (chosen != "nnls" || reference$fixes_total) {
    return(chosen)
  }
  cause <- "The markers of {.arg {reference$arg}} hardly fix the total of the proportions, as when a
    type is unmethylated at all of them."
  if (is.null(method)) {
    inform(c(cause, i = "Using {.code method = \"cp\"}, which holds the total at 1."), "method")
    return("cp")
  }
  warn(c(cause, i = "NNLS is then unreliable: use {.fn deconvolute} with its default."), "method")
  chosen
}
