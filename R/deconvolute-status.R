# A pure sample fits poorly if its noise level is this many times that of a panel's donors.
POOR_FIT_RATIO <- 6

# The donors of one study can be very alike, so the limit for a panel is never under the first of
# these levels. The second is for a reference whose donors are not known.
POOR_FIT_LEVEL <- c(panel = 0.2, plain = 0.6)

# A change of platform moves the readings of 0 and 1 by less than this. More is a poor fit.
MAX_READING_ERROR <- 0.2

# Duplicate reads at single CpGs do not explain more noise than this many calls per read would.
MAX_CPG_CALLS <- 4

#' How far a right sample may stray, as `gls_limits` in `gls.h`
#'
#' @param model A list of a `reference` and its `noise`.
#' @param calls A number, the fewest calls per read.
#' @noRd
status_limits <- function(model, calls = 1) {
  level <- model$noise[["level"]]
  list(
    scale = if (is.null(level)) {
      POOR_FIT_LEVEL[["plain"]] / DEFAULT_LEVEL
    } else {
      max(POOR_FIT_RATIO, POOR_FIT_LEVEL[["panel"]] / level)
    },
    calls = if (calls > 1) Inf else MAX_CPG_CALLS, reading = MAX_READING_ERROR,
    # Among more markers, one is further out by chance, and matters less.
    outlier = 4 + nrow(model$whole %||% model$reference) / 10
  )
}

#' What is wrong with each sample of a solution
#'
#' @param solution A list from [solve_readings()].
#' @param reference A list from [as_reference()], cut to the markers that were read.
#' @param measured An integer vector: each sample's markers, without imputed ones.
#' @param unknown A list from [unknown_fraction()], or `NULL`.
#' @return A list of character vectors along the samples, for [add_status()].
#' @noRd
solution_findings <- function(solution, reference, measured, unknown = NULL) {
  finding <- function(holds, text) if (any(holds, na.rm = TRUE)) ifelse(holds, text, NA)
  fit <- solution$model_fit
  is_poor <- fit$misfit > 1
  if (!is.null(unknown)) {
    is_explained <- unknown$fraction > 0 & fit$unknown[, 3] <= status_limits(reference)$scale
    is_poor <- is_poor & !is_explained %in% TRUE
  }
  markers <- names_of_assays(panel_of(reference), rownames(reference$reference))
  ample <- AMPLE_MARKERS * ncol(reference$reference)
  list(
    finding(is_poor, "poor fit"),
    finding(fit$outlier > 0, paste("outlier:", printable(markers[pmax(fit$outlier, 1)]))),
    finding(!solution$converged, "not converged"),
    finding(measured < min(nrow(reference$whole) / 2, ample), "few markers"),
    if (!is.null(unknown)) finding(is.na(unknown$fraction), "too few markers for unknown"),
    finding(measured < solution$markers, "imputed")
  )
}

#' The `fit` table of a deconvolution
#'
#' @param proportions A named matrix of samples by types, NA where a proportion is not determined.
#' @param markers An integer vector: how many CpGs each sample was solved on.
#' @param rmse A double vector, NA for a sample without a solution.
#' @param can_check A flag: small residuals are evidence of a right answer.
#' @param findings A list of character vectors along the samples, NA where there is none.
#' @noRd
fit_table <- function(proportions, markers, rmse, can_check = TRUE, findings = list()) {
  status <- c("unchecked", "ok")[1 + (can_check & markers > ncol(proportions))]
  if (anyNA(proportions)) findings <- c(findings, list(ambiguity_status(proportions)))
  status <- Reduce(add_status, findings, status)
  status[is.na(rmse)] <- "no signal"
  status[markers == 0] <- "no markers"
  new_frame(
    sample = rownames(proportions), markers = as.integer(markers), rmse = unname(rmse),
    status = status
  )
}

#' For each sample, a status that names the types whose proportion is NA, or NA if none is
#'
#' @inheritParams fit_table
#' @noRd
ambiguity_status <- function(proportions) {
  status <- rep(NA_character_, nrow(proportions))
  for (type in colnames(proportions)) {
    lost <- is.na(proportions[, type])
    earlier <- ifelse(is.na(status[lost]), "ambiguous: ", paste0(status[lost], ", "))
    status[lost] <- paste0(earlier, type)
  }
  status
}

#' Add findings to statuses, in place of those that report nothing
#'
#' @param status A character vector.
#' @param finding A character vector as long, NA where there is none, or `NULL`.
#' @noRd
add_status <- function(status, finding) {
  found <- which(!is.na(finding))
  earlier <- ifelse(status[found] %in% c("ok", "unchecked"), "", paste0(status[found], "; "))
  replace(status, found, paste0(earlier, finding[found]))
}

has_finding <- function(status, finding) {
  startsWith(status, finding) | grepl(paste0("; ", finding), status, fixed = TRUE)
}

# For each finding: the class of its warning, what it says of the samples, and what that means.
STATUS_WARNINGS <- list(
  "poor fit" = c(
    "poor_fit", "fit the reference poorly",
    "They may hold a type that the reference lacks, or bad data, and their proportions may be wrong.
     See {.code plot(result, which = \"residuals\")}."
  ),
  "outlier" = c(
    "outlier", "had a marker far from the fit",
    "The status names it. Check that value, or set it to NA."
  ),
  "wells disagree" = c(
    "wells", "had wells that disagree",
    "Those readings were left out or given less weight. They are listed in {.field discordant}."
  ),
  "not converged" = c(
    "convergence", "did not converge",
    "Their proportions are those of the solver's last step. Compare them with another method's."
  ),
  "few markers" = c(
    "few_markers", "kept under half of the markers",
    "Their proportions are less certain than the reference allows. Ask for intervals with
     {.arg level}."
  ),
  "too few markers for unknown" = c(
    "unknown", "had too few markers to tell an unknown fraction",
    "That takes {MIN_UNKNOWN_MARKERS}. It is NA, and the known types sum to 1."
  ),
  "ambiguous" = c(
    "unsolved", "got NA for some proportions",
    "Their markers do not tell those types apart. {.fn merge_types} may recover their sum."
  ),
  "no " = c("unsolved", "got no proportions", "Their markers are all missing, or hold no signal.")
)

#' Warn once for each kind of trouble in a result
#'
#' @param result A `deconvolution`.
#' @noRd
report_statuses <- function(result) {
  fit <- result$fit
  troubled <- which(fit$status != "ok" & fit$status != "unchecked")
  for (finding in if (length(troubled) > 0) names(STATUS_WARNINGS)) {
    samples <- fit$sample[troubled][has_finding(fit$status[troubled], finding)]
    text <- STATUS_WARNINGS[[finding]]
    if (length(samples) > 0) {
      warn(c(
        "{length(samples)} of {nrow(fit)} sample{?s} {text[2]}: {some_of(samples)}.", i = text[3]
      ), text[1])
    }
  }
}
