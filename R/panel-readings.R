# More CpGs than targeted assays measure.
MAX_TARGETED_CPGS <- 20000

#' Turn the wells of a panel's assays into one corrected reading for each CpG and sample
#'
#' @param readings A list of matrices, markers by wells: the `values` and their `depth` or `NULL`.
#' @param reference A list from [as_reference()], for a panel or any other reference.
#' @param replicates As the user gave it.
#' @return A list as for [fit_gls()]. It may also have the median `well_depth`, each sample's usual
#'   number of `wells` for an assay, and the table of `discordant` ones.
#' @noRd
assay_readings <- function(readings, reference, replicates) {
  panel <- panel_of(reference)
  samples <- well_samples(replicates, colnames(readings$values))
  if (is.null(samples) && is.null(panel$calibration)) {
    return(readings)
  }
  values <- without_flat_assays(panel, readings$values)
  depth <- readings$depth
  variance_at <- function(means) reading_variance(panel, reference$noise$floor, means, depth)
  well_depth <- usual_depth(depth)
  if (is.null(samples)) {
    return(c(corrected_readings(panel, values, variance_at(values)), well_depth = well_depth))
  }
  pooled <- pool_wells(values, samples, variance_at)
  readings <- if (!is.null(panel$calibration)) {
    corrected_readings(panel, pooled$values, pooled$variance)
  } else {
    # The model adds the sampling of the calls itself, from the fitted beta values.
    calls <- if (!is.null(depth)) well_sums(replace(depth, is.na(values), 0), samples)
    excess <- pooled$variance - sampling_variance(pooled$values, calls)
    floor <- pmax(excess, reference$noise$floor / pmax(pooled$wells, 1))
    list(values = pooled$values, depth = calls, floor = floor)
  }
  discordant <- pooled$discordant
  assay <- names_of_assays(panel, discordant$cpg)
  # A row may hold one assay or all of them, so wells are counted for each assay that has any.
  wells <- colSums(pooled$wells) / pmax(colSums(pooled$wells > 0), 1)
  c(readings, list(
    wells = as.integer(round(wells)), well_depth = well_depth,
    discordant = list2DF(append(discordant, list(assay = assay), after = 2))
  ))
}

usual_depth <- function(depth) if (any(depth > 0)) max(stats::median(depth[depth > 0]), 1)

panel_of <- function(reference) if (inherits(reference$object, "cpg_panel")) reference$object

#' Refuse what cannot be combined with replicates or a calibration
#'
#' @inheritParams deconvolute_once
#' @noRd
check_assay_settings <- function(reference, settings) {
  is_pooled <- !isFALSE(settings$replicates)
  if (is_pooled && is.null(reference$noise)) {
    abort_without_noise("{.arg replicates} needs", reference$arg)
  }
  if (settings$missing == "impute" && (is_pooled || !is.null(panel_of(reference)$calibration))) {
    abort(
      "{.code missing = \"impute\"} applies to neither replicates nor a calibrated panel.",
      "argument"
    )
  }
}

#' @param view A view of the markers in the user's data.
#' @param panels A list of panels and `NULL`s.
#' @noRd
warn_if_array <- function(view, panels) {
  is_calibrated <- !all(vapply(panels, function(panel) is.null(panel$calibration), NA))
  if (is_calibrated && max(cpg_positions(view)) > MAX_TARGETED_CPGS) {
    warn(c(
      "{.arg new_data} has as many CpGs as an array, but is corrected for the bias of the panel's
       calibrated assays.",
      i = "Unless it comes from those assays, first set {.code panel$calibration <- NULL}."
    ), "calibration")
  }
}

#' The findings of [assay_readings()], for [fit_table()]
#' @noRd
well_findings <- function(readings) {
  if (NROW(readings$discordant) > 0) {
    list(ifelse(colnames(readings$values) %in% readings$discordant$sample, "wells disagree", NA))
  }
}

without_flat_assays <- function(panel, values) {
  assays <- panel$calibration$assays
  values[rownames(values) %in% assays$cpg[assays$status == "flat"], ] <- NA
  values
}

#' The variance of single wells around their mean readings
#'
#' @param panel A panel or `NULL`.
#' @param floor A number, the variance of an assay that has no calibration.
#' @param means,depth Matrices of named CpGs by wells. `depth` may be `NULL`.
#' @noRd
reading_variance <- function(panel, floor, means, depth) {
  assays <- panel$calibration$assays
  variance <- array(floor, dim(means))
  rows <- match(rownames(means), assays$cpg)
  known <- which(!is.na(rows))
  if (length(known) > 0) {
    variance[known, ] <- well_variance(take_rows(assays, rows[known]), means[known, , drop = FALSE])
  }
  variance + sampling_variance(means, depth)
}

#' @param panel A calibrated panel.
#' @param values,variance Matrices of named CpGs by samples.
#' @return A list as for [fit_gls()].
#' @noRd
corrected_readings <- function(panel, values, variance) {
  calibration <- panel$calibration
  known <- rownames(values) %in% calibration$assays$cpg
  corrected <- correct_readings(
    calibration, values[known, , drop = FALSE], variance[known, , drop = FALSE]
  )
  values[known, ] <- corrected$values
  variance[known, ] <- corrected$variance
  # An assay without standards is taken to be as far off as the others were before correction.
  wells <- calibration$standards
  variance[!known, ] <- variance[!known, ] + mean((wells$reading - wells$methylation)^2)
  list(values = values, floor = pmax(variance, MIN_ASSAY_SD^2))
}
