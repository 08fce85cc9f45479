# Three points fix a hyperbola, and a fourth shows the noise.
MIN_STANDARD_LEVELS <- 3
MIN_STANDARDS <- 4
MAX_STANDARD_LEVELS <- 200

# A curve that is drawn out from a narrower range corrects worse than none.
MIN_STANDARD_SPAN <- 0.5

WELL_ID_NAME <- "^(sample|well)[._ ]?(id|name|no|number)?[.]?$|^(id|name|label)$"

# Wells without DNA have no methylation to be known.
WATER_NAME <- "^(h2o|water|ntc|blank|no[ -]template)([ _-]?control)?[ _-]?[0-9]*$"

#' @inheritParams calibrate_panel
#' @return A list of `known`, a double vector, and `readings`, a matrix of wells by named CpGs.
#' @noRd
read_standards <- function(standards, panel, scale, reading) {
  if (is.matrix(standards)) standards <- as_frame(standards, optional = TRUE)
  if (!is.data.frame(standards) && !rlang::is_string(standards)) {
    abort_argument(standards, "a table of known methylation and readings, or its path", "standards")
  }
  if (is.data.frame(standards)) rownames(standards) <- NULL
  view_by <- function(known_column) standards_view(standards, panel, scale, reading, known_column)
  view <- without_water(view_by(suppressMessages(find_known_column(view_by, assay_markers(panel)))))
  known <- known_methylation(view, assay_markers(panel))
  readings <- t(view_matrix(as_beta_view(view, scale)))
  dimnames(readings) <- list(NULL, assay_cpgs(panel$assays, view$cpg_ids, "standards"))
  readings <- readings[, colSums(!is.na(readings)) > 0, drop = FALSE]
  check_enough_standards(known, readings, panel)
  list(known = known, readings = readings)
}

#' A view less the wells whose name or known methylation says that they hold water
#' @noRd
without_water <- function(view) {
  well_names <- view$sample_data[has_pattern(names(view$sample_data), WELL_ID_NAME)]
  cells <- do.call(cbind, lapply(unname(c(list(view$sample_ids), well_names)), as_ids))
  says_water <- array(has_pattern(cells, WATER_NAME), dim(cells))
  is_water <- rowSums(says_water) > 0
  if (!any(is_water) || all(is_water)) {
    return(view)
  }
  report_set_aside(unique(cells[says_water]), "rows", view)
  subset_view(view, samples = !is_water)
}

#' The column of the known methylation: the first, unless that only numbers or names the wells
#'
#' @param view_by A function from a column's number to the [standards_view()] by that column.
#' @inheritParams known_methylation
#' @noRd
find_known_column <- function(view_by, markers) {
  view <- view_by(1)
  # write.csv() puts the rows' numbers first.
  first <- 1 + identical(view$sample_ids, as.character(seq_along(view$sample_ids)))
  if (first > 1) view <- view_by(first)
  names_wells <- all(is.na(loose_numbers(view$sample_ids))) ||
    has_pattern(names(view$sample_data)[1], WELL_ID_NAME)
  numbers <- Filter(holds_numbers, view$sample_data[-1])
  headings <- setdiff(c(names(view$values), names(numbers)), c(markers, respelled(markers)))
  known <- headings[has_pattern(headings, KNOWN_NAME)]
  if (names_wells && length(known) == 1) known else first
}

#' @inheritParams fit_calibration
#' @noRd
check_enough_standards <- function(known, readings, panel) {
  # Levels that differ by less than any pipette can are one.
  levels <- colSums(rowsum(+!is.na(readings), round(known, 6)) > 0)
  spans <- vapply(seq_along(levels), function(j) diff(range(known[!is.na(readings[, j])])), 0)
  is_short <- levels < MIN_STANDARD_LEVELS | round(spans, 6) < MIN_STANDARD_SPAN |
    colSums(!is.na(readings)) < MIN_STANDARDS
  if (any(is_short) || ncol(readings) == 0) {
    abort(c(
      "A curve takes at least {MIN_STANDARDS} readings, at {MIN_STANDARD_LEVELS} levels or more that
       span at least {100 * MIN_STANDARD_SPAN} percentage points.",
      x = if (any(is_short)) {
        "That fails for {some_of(names_of_assays(panel, colnames(readings)[is_short]))}."
      }
    ), "standards")
  }
}

#' A view of the standards' readings, whose sample ids are the known methylation
#'
#' @param known_column A whole number or a name. A `sample` in `reading$columns` overrides it.
#' @inheritParams calibrate_panel
#' @noRd
standards_view <- function(standards, panel, scale, reading, known_column) {
  columns <- check_columns(check_reading(reading)$columns)
  if (!"sample" %in% names(columns)) reading$columns <- c(list(sample = known_column), columns)
  withCallingHandlers(
    as_view(
      standards, "columns",
      markers = assay_markers(panel), scale = scale, reading = reading, arg = "standards"
    ),
    cimplec_error_no_overlap = function(error) {
      abort(
        "Name the columns of {.arg standards} by the panel's CpGs, or first tell {.fn name_assays}
         which CpG each of your assays reads.", "no_overlap", error
      )
    }
  )
}

#' The first column of the standards, from 0 to 1
#'
#' @param view A view from [standards_view()].
#' @param markers A character vector, every name of the panel's assays.
#' @noRd
known_methylation <- function(view, markers) {
  cells <- view$sample_ids
  heading <- names(view$sample_data)[1]
  levels <- unique(cells)
  known <- if (length(levels) <= MAX_STANDARD_LEVELS) loose_numbers(levels)[match(cells, levels)]
  fault <- if (any(cpg_sites(heading) %in% c(markers, respelled(markers)))) {
    "It holds the readings of {some_of(heading)}."
  } else if (is.null(known) || anyNA(known) || any(known < 0 | known > 100)) {
    "It holds {some_of(levels, 8)}."
  } else if (length(levels) > 2 && all(diff(sort(unique(known))) == 1)) {
    "It numbers the wells or the levels: {some_of(levels, 8)}."
  }
  if (!is.null(fault)) {
    abort(c(
      "The first column of {.arg standards} must be the known methylation of each well, from 0 to
       100%, at up to {MAX_STANDARD_LEVELS} levels.",
      x = fault,
      i = "If another column holds it, move that to the front or call it {.field known}."
    ), "standards")
  }
  if (any(known > 1 | grepl("%", cells, fixed = TRUE))) known / 100 else known
}
