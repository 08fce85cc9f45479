# Where an assay is flagged: its readings' span from 0 to 100% methylation, the factor by which its
# PCR favours one allele, and the error of one corrected reading.
MIN_ASSAY_SPAN <- 0.2
STRONG_PCR_BIAS <- 5
MAX_ASSAY_ERROR <- 0.075

#' Calibrate a panel's assays on standards of known methylation
#'
#' PCR often favours the methylated or the unmethylated allele, so an assay's reading is not the
#' beta value that the panel expects. `calibrate_panel()` fits each assay's curve and learns its
#' noise. [deconvolute()] then takes all data as readings of these assays: it corrects them, weighs
#' them by their precision, and widens its intervals by the error of the curves. For array data,
#' use a copy of the panel whose `calibration` is set to `NULL`.
#'
#' @section Standards:
#' Mix fully methylated and unmethylated DNA to at least three levels that span 50 percentage
#' points, better five or more that include 0 and 100%, and measure each in several wells, as you
#' measure samples. Assays that the table lacks keep their earlier curves, so after [replace_cpgs()]
#' only the new ones need standards.
#'
#' @section Model:
#' At the methylation \eqn{x}, an assay reads \eqn{l + (h - l) bx / (1 - x + bx) + d(x) + e}. The
#' hyperbola is that of a PCR that amplifies the methylated allele \eqn{b} times as well as the
#' other (Warnecke et al. 1997), between the readings \eqn{l} and \eqn{h} of 0 and 100% (Moskalev
#' et al. 2011). The departure \eqn{d} is a Brownian bridge, so the curve follows the standards
#' where their wells agree that the hyperbola is wrong. The noise \eqn{e} has the variance
#' \eqn{s^2 (1 - a + 4au(1 - u))}, where the mean reading lies the part \eqn{u} of the way from
#' \eqn{l} to \eqn{h}.
#'
#' Restricted likelihood chooses \eqn{a} and the size of the departures for all assays together.
#' Each assay's \eqn{s^2} is moderated toward the others'. The curve is the best linear prediction,
#' made to rise by isotonic regression. A reading is corrected by the inverse of the curve, which
#' goes on straight beyond its ends. Replicate wells reduce the noise, but not the curve's error.
#'
#' Standards without replicate wells cannot tell \eqn{e} from \eqn{d}. All their scatter around the
#' hyperbola then counts as noise, with \eqn{a = 0}.
#'
#' @param panel A panel from [design_panel()].
#' @param standards A data frame, a matrix, or the path of a table or workbook, with a row for each
#'   well. The first column is the known methylation, in percent if any value is above 1. It may
#'   follow the rows' numbers or, under a heading such as `known` or `expected`, the wells' names.
#'   The others are the readings, under the CpGs' ids or the names from [name_assays()], with NA
#'   where a well failed. Wells called `water`, `H2O`, `NTC` or `blank` are left out.
#' @param scale A string, the scale of the readings: `"auto"`, `"beta"` or `"percent"`.
#' @inheritParams methylation_data
#' @return The panel with `calibration`, a list of three data frames. Values are from 0 to 1.
#' * `assays`: a row for each `cpg`, with its readings `low` and `high` of 0 and 100%, its `bias`
#'   \eqn{b}, the noise `sd` in mid-range and `sd_ends` at both ends, the root mean squared
#'   `error` of one corrected reading, and its `status`. That is `"ok"`, or, with a warning:
#'   `"noisy"` (an error above 0.075), `"strong bias"` (over fivefold), or `"flat"` (the reading
#'   rises by under 0.2). A flat assay is not used.
#' * `curves`: each `cpg`'s mean `reading` and its `se` at 41 levels of `methylation`.
#' * `standards`: each well's `cpg`, `methylation` and `reading`.
#'
#' `plot(panel, "calibration")` draws the curves, and `plot(panel, "noise")` their errors.
#' @references
#' Warnecke et al. (1997) Nucleic Acids Research 25:4422. Moskalev et al. (2011) Nucleic Acids
#' Research 39:e77.
#' @examples
#' purified <- train_targets$cell_type %in% c("blood_cells", "neurons")
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 4)
#'
#' # Invented readings of a PCR that amplifies the methylated allele half as well
#' known <- rep(c(0, 25, 50, 75, 100), each = 3)
#' readings <- replicate(4, 3 + 92 * known / (200 - known) + rnorm(15))
#' colnames(readings) <- rownames(panel$reference)
#' panel <- calibrate_panel(panel, data.frame(known, readings), scale = "percent")
#' panel$calibration$assays
#' plot(panel, "calibration")
#' @export
calibrate_panel <- function(panel, standards, scale = "auto", reading = list()) {
  check_required()
  scale <- check_choice(scale, c("auto", "beta", "percent"))
  if (!is.list(reading)) abort_argument(reading, "a list", "reading")
  panel <- check_panel(panel)
  standards <- read_standards(standards, panel, scale, reading)
  fitted <- new_calibration(standards$known, standards$readings)
  cpgs <- rownames(panel$reference)
  earlier <- subset_calibration(panel$calibration, setdiff(cpgs, fitted$assays$cpg))
  calibration <- if (is.null(earlier)) fitted else Map(rbind, fitted, earlier)
  panel <- set_parts(panel, calibration = subset_calibration(calibration, cpgs))
  warn_uncalibrated(panel)
  warn_poor_assays(panel, fitted$assays)
  panel
}

#' @inheritParams fit_calibration
#' @noRd
new_calibration <- function(known, readings) {
  calibration <- fit_calibration(known, readings)
  assays <- calibration$assays
  assays$error <- sqrt(rowMeans(corrected_variance(calibration)))
  assays$status <- "ok"
  assays$status[assays$error > MAX_ASSAY_ERROR] <- "noisy"
  assays$status[abs(log(assays$bias)) > log(STRONG_PCR_BIAS)] <- "strong bias"
  assays$status[assays$high - assays$low < MIN_ASSAY_SPAN] <- "flat"
  wells <- which(!is.na(readings), arr.ind = TRUE)
  list(assays = assays, curves = calibration$curves, standards = new_frame(
    cpg = colnames(readings)[wells[, 2]], methylation = known[wells[, 1]], reading = readings[wells]
  ))
}

#' The calibration of some CpGs, in their order, or `NULL` if none of them has one
#' @noRd
subset_calibration <- function(calibration, cpgs) {
  if (any(cpgs %in% calibration$assays$cpg)) {
    lapply(calibration, function(part) take_rows(part, order(match(part$cpg, cpgs), na.last = NA)))
  }
}

warn_uncalibrated <- function(panel) {
  lacking <- setdiff(rownames(panel$reference), panel$calibration$assays$cpg)
  if (length(lacking) > 0) {
    warn(c(
      "No standards for {some_of(names_of_assays(panel, lacking))}.",
      i = "Their readings stay uncorrected, and are taken to be as far off as the others' were."
    ), "calibration")
  }
}

warn_poor_assays <- function(panel, assays) {
  poor <- split(names_of_assays(panel, assays$cpg), assays$status)
  if (any(assays$status != "ok")) {
    warn(c(
      "{sum(assays$status != 'ok')} of {nrow(assays)} assay{?s} calibrated poorly.",
      x = if (!is.null(poor$flat)) "Flat or falling, and not used: {some_of(poor$flat)}.",
      "!" = if (!is.null(poor$`strong bias`)) "Strong PCR bias: {some_of(poor$`strong bias`)}.",
      "!" = if (!is.null(poor$noisy)) "Noisy, and given less weight: {some_of(poor$noisy)}.",
      i = "Look for faulty wells in {.code plot(panel, \"calibration\")}."
    ), "poor_assays")
  }
}
