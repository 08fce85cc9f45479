#' Write a report of a deconvolution
#'
#' One HTML file that needs no network and no other file, and prints from a browser. It has each
#' sample's proportions and intervals, the quality checks, plots, the version of cimplec and the
#' date. For a panel it adds the detection limits, the assays and their calibration, and the
#' panel's checksum, which is the last line of its file from [write_panel()].
#'
#' Proportions below the limit of detection are marked. Those at or below the limit of blank are
#' marked as not detected. Predicted limits are those of the panel's own types, so a type that was
#' merged or split has none.
#'
#' @param result A [deconvolution]. Give [deconvolute()] a `level` for the report to have intervals.
#' @param path A string, the file to write. An existing one is replaced.
#' @param title A string.
#' @param limits A data frame from [detection_limits()], or `NULL`. By default, for a panel
#'   and the method `"gls"`, they are computed for the result's usual number of wells and depth, and
#'   without the assays that most of its samples lack.
#' @param agreement The result of [validate_deconvolution()], to be shown too, or `NULL`.
#' @return `path`, invisibly.
#' @examples
#' types <- c("blood_cells", "glia", "neurons")
#' purified <- train_targets$cell_type %in% types
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 9)
#' result <- deconvolute(panel, test_data[match(types, test_targets$cell_type), ], level = 0.95)
#' path <- write_report(result, tempfile(fileext = ".html"))
#' if (interactive()) browseURL(path)
#' @export
write_report <- function(result, path, title = "Cell-type proportions", limits = NULL,
                         agreement = NULL) {
  check_required()
  check_class(result, "deconvolution", "a result of deconvolute()")
  check_path(path)
  check_string(title)
  if (!is.null(agreement)) check_agreement(agreement)
  limits <- if (is.null(limits)) result_limits(result) else check_limits(limits)
  if (!is.null(attr(limits, "basis"))) limits <- limits_of_own_types(limits, result)
  panel <- result[["panel"]]
  write_lines(html_page(title, c(
    html_facts(report_facts(result)), proportions_section(result, limits), quality_section(result),
    if (!is.null(limits)) limits_section(limits), if (!is.null(panel)) assays_section(panel),
    if (!is.null(agreement)) agreement_section(agreement)
  )), path)
}

check_limits <- function(limits) {
  is_table <- is.data.frame(limits) && !is.null(limits[["cell_type"]]) && nrow(limits) > 0 &&
    is.numeric(limits[["lob"]]) && is.numeric(limits[["lod"]])
  if (!is_table) abort_argument(limits, "a table from detection_limits()", "limits")
  check_proportions(c(limits$lob, limits$lod), "limits")
  limits
}

#' Predicted limits without those of types that were merged or split, whose names may live on
#'
#' @param limits A data frame from [detection_limits()].
#' @return Some of its rows, or `NULL` for none.
#' @noRd
limits_of_own_types <- function(limits, result) {
  fitted <- result[["model"]]$proportions %||% result$proportions
  types <- intersect(colnames(fitted), colnames(result$proportions))
  if ("unknown" %in% setdiff(colnames(result$proportions), types)) {
    fitted <- fitted * (1 - result$proportions[, "unknown"])
  }
  change <- result$proportions[, types, drop = FALSE] - fitted[, types, drop = FALSE]
  is_own <- limits$cell_type %in% types[colSums(abs(change) > 1e-9, na.rm = TRUE) == 0]
  if (any(is_own)) limits[is_own, ]
}

percent <- function(x) {
  # Adding 0 turns a rounded -0 into 0.
  replace(sprintf("%.1f", round(100 * x, 1) + 0), is.na(x), NA)
}

is_flagged_status <- function(status) !status %in% c("ok", "unchecked")

report_facts <- function(result) {
  panel <- result[["panel"]]
  n_flagged <- sum(is_flagged_status(result$fit$status))
  c(
    Samples = paste0(nrow(result$fit), ", of which ", n_flagged, " flagged"),
    Method = result$method, Reference = result[["source"]]$citation,
    Panel = if (!is.null(panel)) {
      paste0(nrow(panel$reference), " CpGs, ", NROW(panel$calibration$assays), " calibrated")
    },
    "Panel checksum (MD5)" = if (!is.null(panel)) panel_checksum(panel),
    Software = paste0("cimplec ", utils::packageVersion("cimplec"), ", R ", getRversion()),
    Date = format(Sys.time(), "%Y-%m-%d %H:%M %Z")
  )
}

proportions_section <- function(result, limits) {
  types <- colnames(result$proportions)
  has_intervals <- !is.null(result[["lower"]])
  columns <- lapply(seq_along(types), function(k) {
    value <- result$proportions[, k]
    interval <- if (has_intervals) {
      text <- paste(percent(result$lower[, k]), "to", percent(result$upper[, k]))
      replace(text, is.na(result$lower[, k]), NA)
    }
    mark <- detection_marks(value, limits[match(types[k], limits$cell_type), ])
    text <- replace(paste0(mark, percent(value)), is.na(value), NA)
    html_cells(text, ifelse(nzchar(mark), "low", ""), interval)
  })
  unlimited <- toString(setdiff(types, limits$cell_type))
  c(
    html_text("h2", "Proportions"),
    html_text("p", paste0(
      "In percent",
      if (has_intervals) paste0(", with ", 100 * result$level, "% intervals.") else ".",
      if (is.null(limits)) {
        " No detection limits were applied."
      } else {
        " \u2020 Detected, but below the limit of detection. ND: not detected, at or below the limit
        of blank."
      },
      if (!is.null(limits) && nzchar(unlimited)) paste0(" No limit is known for ", unlimited, ".")
    )),
    html_table(c(
      list(Sample = html_cells(result$fit$sample, "text")), stats::setNames(columns, types),
      list(Status = html_cells(result$fit$status, "text"))
    ), is_flagged_status(result$fit$status)),
    html_plot(plot(result), "Each sample's proportions", height = 4.5)
  )
}

#' @param value A double vector of one type's proportions.
#' @param limit Its row of the detection limits, all NA if it has none, or `NULL`.
#' @noRd
detection_marks <- function(value, limit) {
  mark <- character(length(value))
  if (!is.null(limit) && !is.na(limit$lob)) {
    mark[which(value < limit$lod | is.na(limit$lod) & !is.na(value))] <- "\u2020 "
    mark[which(value <= limit$lob)] <- "ND "
  }
  mark
}

quality_section <- function(result) {
  fit <- result$fit
  wells <- result[["discordant"]]
  c(
    html_text("h2", "Quality control"),
    html_text("p", "The residual is the root mean squared difference, in percentage points, between
      a sample's methylation and the methylation that its proportions imply."),
    html_table(Filter(length, list(
      Sample = html_cells(fit$sample, "text"),
      Wells = if (!is.null(fit[["wells"]])) html_cells(fit$wells),
      "CpGs used" = html_cells(fit$markers), Residual = html_cells(percent(fit$rmse)),
      Status = html_cells(fit$status, "text")
    )), is_flagged_status(fit$status)),
    if (NROW(wells) > 0) {
      c(
        html_text("p", "These wells disagree. The readings are in percent, before any correction."),
        html_table(list(
          Sample = html_cells(wells$sample, "text"), Assay = html_cells(wells$assay, "text"),
          Lowest = html_cells(percent(wells$lowest)), Highest = html_cells(percent(wells$highest)),
          Handling = html_cells(ifelse(
            is.na(wells$left_out), "given less weight", paste(percent(wells$left_out), "left out")
          ), "text")
        ))
      )
    }
  )
}

limits_section <- function(limits) {
  c(
    html_text("h2", "Detection limits"),
    html_text("p", paste(
      "In percent. A sample without the type reads above the limit of blank only rarely, and a
      sample at the limit of detection nearly always. A sample with fewer wells or CpGs has higher
      limits.", attr(limits, "basis")
    )),
    html_table(list(
      "Cell type" = html_cells(limits$cell_type, "text"),
      "Limit of blank" = html_cells(percent(limits$lob)),
      "Limit of detection" = html_cells(ifelse(is.na(limits$lod), "none", percent(limits$lod)))
    ))
  )
}

assays_section <- function(panel) {
  cpgs <- rownames(panel$reference)
  place <- panel$locations
  assays <- panel$calibration$assays
  if (!is.null(assays)) assays <- take_rows(assays, match(cpgs, assays$cpg))
  columns <- c(
    if (NROW(panel$assays) > 0) list(Assay = html_cells(assay_names(panel), "text")),
    list(CpG = html_cells(cpgs, "text"), Marks = html_cells(summary(panel)$marks, "text")),
    if (!is.null(place)) {
      text <- replace(paste0(place$chr, ":", place$position), is.na(place$position), NA)
      heading <- paste(c("Position", unique(stats::na.omit(place$build))), collapse = " in ")
      stats::setNames(list(html_cells(text, "text")), heading)
    },
    if (!is.null(assays)) {
      list(
        "Reads 0% as" = html_cells(percent(assays$low)),
        "Reads 100% as" = html_cells(percent(assays$high)),
        "PCR bias" = html_cells(ifelse(is.na(assays$bias), NA, sprintf("%.2f", assays$bias))),
        "Error (points)" = html_cells(percent(assays$error)),
        Status = html_cells(replace(assays$status, is.na(assays$status), "no standards"), "text")
      )
    }
  )
  c(
    html_text("h2", "Assays"),
    html_table(columns, if (is.null(assays)) FALSE else !assays$status %in% "ok"),
    if (!is.null(assays)) {
      rows <- ceiling(sqrt(min(nrow(assays), MAX_CALIBRATION_FACETS) / 2))
      html_plot(plot_calibration(panel), "Each assay's calibration curve", height = 1 + 1.4 * rows)
    }
  )
}

agreement_section <- function(agreement) {
  with_margin <- function(x, margin) html_cells(percent(x), note = paste("\u00b1", percent(margin)))
  c(
    html_text("h2", "Agreement with the reference method"),
    html_text("p", paste0(
      "Estimate minus reference method, in percentage points, with ",
      100 * attr(agreement, "level"), "% limits of agreement and confidence intervals."
    )),
    html_table(list(
      "Cell type" = html_cells(agreement$cell_type, "text"), Pairs = html_cells(agreement$n),
      Bias = with_margin(agreement$bias, agreement$bias_margin),
      "Lower limit" = with_margin(agreement$lower_limit, agreement$limit_margin),
      "Upper limit" = with_margin(agreement$upper_limit, agreement$limit_margin)
    )),
    html_plot(plot(agreement), "The Bland-Altman plot", height = 2 + 1.6 * sqrt(nrow(agreement)))
  )
}
