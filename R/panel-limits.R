# CLSI EP17's rates of false positives at the limit of blank, and of misses at that of detection.
DETECTION_ERROR_RATE <- 0.05

#' The lowest proportions that a panel can detect
#'
#' The limits follow the definitions of CLSI EP17. The *limit of blank* is the estimate that 95% of
#' samples without the type stay under. A type is detected where its estimate is above that. The
#' *limit of detection* is the lowest true proportion at which it is detected in 95% of samples.
#'
#' Both are predicted, from samples that are drawn from the panel's [noise_model] and solved by
#' `"gls"`. They allow for the differences between donors, for the assays' noise and for the error
#' of their calibration. EP17 has a lab establish its limits on measured blanks and low samples, so
#' use these to plan such a study and to read results until then. [write_report()] takes measured
#' limits too. The model allows for donors from other studies, so for donors like the panel's own
#' the limits err high. They do not hold for cells that differ in kind from the panel's: a type
#' whose pure samples read partly as another is missed, and the other is found where it is absent.
#' So verify them on pure, blank and low samples of your own material.
#'
#' The draws are the same on every call, and leave R's random numbers as they were.
#'
#' @param panel A panel from [design_panel()], calibrated or not.
#' @param background A named numeric vector: the usual proportions of the panel's types in your
#'   samples, of which the rest of each sample is made. With `NULL` they vary, as a flat Dirichlet.
#' @param wells A whole number, the replicate wells for each sample and assay.
#' @param depth A number, the droplets or reads that are counted in a well, or `NULL`.
#' @param n A whole number, how many samples to draw for each type. The default gives the limits to
#'   within about 3% of their value.
#' @inheritParams methylation_data
#' @return A data frame with a row for each `cell_type` that the panel reports on its own, and its
#'   limit of blank `lob` and limit of detection `lod`, as proportions. `lod` is NA if not even a
#'   pure sample is detected that often.
#' @references
#' CLSI (2012) EP17-A2, Evaluation of Detection Capability for Clinical Laboratory Measurement
#' Procedures. Armbruster and Pry (2008) Clinical Biochemist Reviews 29:S49.
#' @examples
#' purified <- train_targets$cell_type %in% c("blood_cells", "glia", "neurons")
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 9)
#' detection_limits(panel)
#' detection_limits(panel, background = c(blood_cells = 0.98, glia = 0.01, neurons = 0.01))
#' @export
detection_limits <- function(panel, background = NULL, wells = 1, depth = NULL, n = 2000,
                             threads = NULL) {
  check_required()
  panel <- check_panel(panel)
  types <- colnames(panel$reference)
  predicted_limits(panel, list(
    background = if (!is.null(background)) check_background(background, types),
    wells = check_count(wells), depth = if (!is.null(depth)) check_number(depth, 1),
    n = check_count(n, 100, 1e5), threads = resolve_threads(threads)
  ))
}

#' @param panel A checked panel.
#' @param plan A list of the checked arguments of [detection_limits()], and the ids of any CpGs that
#'   are `unread`.
#' @noRd
predicted_limits <- function(panel, plan) {
  estimate_at <- simulated_assay(panel, plan)
  reported <- reported_types(panel)
  limits <- vapply(cli::cli_progress_along(reported, "Simulating samples"), function(i) {
    type_limits(function(proportion) estimate_at(reported[i], proportion))
  }, numeric(2))
  structure(
    new_frame(cell_type = reported, lob = limits[1, ], lod = limits[2, ]),
    basis = cli::format_inline(
      "Predicted from the panel's noise model, by the definitions of CLSI EP17, for {plan$wells} ",
      "well{?s}", if (!is.null(plan$depth)) " at a depth of {round(plan$depth)}",
      if (length(plan$unread) > 0) ", without {some_of(names_of_assays(panel, plan$unread))}",
      ". They were not verified on measured samples."
    )
  )
}

check_background <- function(background, types) {
  is_sound <- is.numeric(background) && rlang::is_named(background) &&
    !anyDuplicated(names(background)) && all(is.finite(background) & background >= 0)
  if (!is_sound || sum(background) == 0) {
    abort_argument(background, "proportions that are named by their types", "background")
  }
  check_known_types(names(background), types, "background")
  replace(numeric(length(types)), match(names(background), types), background)
}

#' @param estimates A function from a type's true proportion to its estimates in many samples.
#' @return Two numbers, the limits of blank and of detection.
#' @noRd
type_limits <- function(estimates) {
  quantile_at <- function(proportion, p) stats::quantile(estimates(proportion), p, names = FALSE)
  blank <- quantile_at(0, 1 - DETECTION_ERROR_RATE)
  # An estimate must exceed the limit, which may be 0.
  margin <- function(proportion) quantile_at(proportion, DETECTION_ERROR_RATE) - blank - 1e-9
  lower <- 0
  upper <- min(max(2 * blank, 0.01), 1)
  while ((above <- margin(upper)) < 0) {
    if (upper == 1) {
      return(c(blank, NA))
    }
    lower <- upper
    upper <- min(1.5 * upper, 1)
  }
  c(blank, stats::uniroot(margin, c(lower, upper), f.upper = above, tol = upper / 500)$root)
}

#' Samples from a panel's model, whose random parts stay the same as their proportions change
#'
#' @inheritParams predicted_limits
#' @return A function from a type's name and its proportion to that type's estimates.
#' @noRd
simulated_assay <- function(panel, plan) {
  model <- list(reference = panel$reference, noise = panel_noise(panel))
  normals <- function(rows) matrix(stats::rnorm(rows * plan$n), rows, plan$n)
  draws <- reproducibly(list(
    mixtures = matrix(stats::rexp(ncol(panel$reference) * plan$n), ncol = plan$n),
    markers = normals(nrow(panel$reference)), factors = normals(ncol(model$noise$loadings)),
    reading = normals(3), assay = normals(nrow(panel$reference))
  ))
  function(type, proportion) {
    k <- match(type, colnames(panel$reference))
    rest <- draws$mixtures
    if (sum(plan$background[-k]) > 0) rest[] <- plan$background
    rest[k, ] <- 0
    proportions <- scale_columns(rest, (1 - proportion) / colSums(rest))
    proportions[k, ] <- proportion
    betas <- donor_betas(model, proportions, draws)
    readings <- assay_precision(panel, model$noise$floor, betas, plan)
    readings$values <- readings$values + sqrt(readings$floor) * draws$assay
    readings$values[plan$unread, ] <- NA
    estimates <- fit_gls(model, readings, plan$threads)$proportions[, k]
    replace(estimates, is.na(estimates), 0)
  }
}

#' The beta values of mixtures of new donors, before they are measured
#'
#' @param model A list of a `reference` and its `noise`.
#' @param proportions A matrix of types by samples.
#' @param draws A list of matrices of standard normal numbers, with a column for each sample.
#' @noRd
donor_betas <- function(model, proportions, draws) {
  reference <- model$reference
  noise <- model$noise
  expected <- reference %*% proportions
  of_samples <- function(row) rep(draws$reading[row, ], each = nrow(reference))
  # Leaning is drawn as the independent noise that moves the estimates as far.
  leaning <- 1 + leaning_per_marker(reference) * nrow(reference)
  weights <- proportions[match(colnames(noise$loadings), colnames(reference)), , drop = FALSE]
  expected + sqrt(leaning * noise$variance %*% proportions^2) * draws$markers +
    noise$loadings %*% (weights * draws$factors) +
    READING_SD * (expected * of_samples(1) + (1 - expected) * of_samples(2)) +
    DRIFT_SD * (logit_slope(reference) %*% proportions) * of_samples(3)
}

#' What [assay_readings()] makes of noise-free wells with these beta values, and their variance
#' @noRd
assay_precision <- function(panel, floor, betas, plan) {
  calibration <- panel$calibration
  curves <- if (!is.null(calibration)) split(calibration$curves$reading, calibration$curves$cpg)
  for (cpg in names(curves)) betas[cpg, ] <- along_line(CURVE_KNOTS, curves[[cpg]], betas[cpg, ])
  variance <- reading_variance(panel, floor, betas, plan$depth) / plan$wells
  if (is.null(calibration)) {
    return(list(values = betas, floor = variance))
  }
  corrected_readings(panel, without_flat_assays(panel, betas), variance)
}

#' The limits for a result's usual sample, or `NULL` if it is not that of a panel's own method
#' @noRd
result_limits <- function(result) {
  if (is.null(result[["panel"]]) || result$method != "gls") {
    return(NULL)
  }
  panel <- check_panel(result$panel, "result$panel")
  readings <- result$model$readings
  is_used <- result$fit$markers > 0
  is_read <- !is.na(readings$values[, is_used, drop = FALSE])
  read <- rownames(is_read)[which(rowMeans(is_read) >= 0.5)]
  if (length(read) > 0) {
    predicted_limits(panel, list(
      wells = floor(stats::median(result$fit[["wells"]][is_used] %||% 1)),
      depth = readings$well_depth %||% usual_depth(readings$depth),
      unread = setdiff(rownames(panel$reference), read), n = formals(detection_limits)$n,
      threads = resolve_threads(NULL)
    ))
  }
}
