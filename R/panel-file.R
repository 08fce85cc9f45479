PANEL_FILE_TITLE <- "cimplec panel, format "
CHECKSUM_LABEL <- "md5\t"
# Format 1 has `calibration`, and format 2 `level`.
NOISE_SCALARS <- c("floor", "calibration", "level")
CALIBRATION_SECTIONS <- c(
  assays = "calibrated_assays", curves = "calibration_curves", standards = "standards"
)

#' Keep a panel in a text file
#'
#' The file holds all of a panel, with its assays' names and calibration, and `read_panel()` returns
#' an object identical to the one that was written. Reading runs no code.
#'
#' The file is UTF-8 text. Its first line gives the format's version. Tab-separated tables follow,
#' each under a heading such as `[reference]`, with a line of column names and a line of column
#' types. Tabs, line breaks, `%` and `[` in ids and types are percent-encoded, and so is a first
#' character that a spreadsheet would take for a formula. The last line is the MD5 sum of the
#' others, so a file that was cut off or edited is refused. Changed line endings and blank lines at
#' the end do no harm.
#'
#' @param panel A panel from [design_panel()].
#' @param path A string, the file's path. `write_panel()` replaces a file whole or not at all.
#' @return `write_panel()` returns `path` invisibly, and `read_panel()` the panel.
#' @examples
#' purified <- train_targets$cell_type %in% c("blood_cells", "neurons")
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 4)
#' path <- write_panel(panel, tempfile(fileext = ".txt"))
#' writeLines(readLines(path, 12))
#' identical(read_panel(path), panel)
#' @export
write_panel <- function(panel, path) {
  check_required()
  lines <- panel_lines(check_panel(panel))
  check_path(path)
  write_lines(c(lines, checksum_line(lines)), path)
}

panel_lines <- function(panel) {
  c(paste0(PANEL_FILE_TITLE, panel$format_version), format_sections(panel_tables(panel)))
}

panel_checksum <- function(panel) {
  sub(CHECKSUM_LABEL, "", checksum_line(panel_lines(panel)), fixed = TRUE)
}

#' @rdname write_panel
#' @export
read_panel <- function(path) {
  check_required()
  file <- check_file(path)
  read <- function(n) readLines(file, n, warn = FALSE, encoding = "UTF-8", skipNul = TRUE)
  damaged <- "{.file {path}} is damaged: it was cut off or edited after it was written."
  version <- panel_file_version(strictly(read(1), damaged, "damaged"), path)
  lines <- without_blank_end(strictly(read(-1), damaged, "damaged"))
  body <- utils::head(lines, -1)
  if (!identical(lines[length(lines)], checksum_line(body))) abort(damaged, "damaged")
  strictly(
    check_panel(tables_panel(parse_sections(body[-1]), version), "path"), damaged, "damaged"
  )
}

#' @param title A character vector: the file's first line, or nothing if it is empty.
#' @param path A string.
#' @noRd
panel_file_version <- function(title, path) {
  pattern <- paste0("^", PANEL_FILE_TITLE, "([0-9]+)$")
  if (!isTRUE(grepl(pattern, title, useBytes = TRUE))) {
    abort("{.file {path}} is not a panel file from {.fn write_panel}.", "file")
  }
  version <- as.numeric(sub(pattern, "\\1", title))
  if (version > PANEL_FORMAT_VERSION) {
    abort(c(
      "{.file {path}} has format {version}, and this cimplec reads up to {PANEL_FORMAT_VERSION}.",
      i = "Update cimplec to read it."
    ), "version")
  }
  as.integer(version)
}

checksum_line <- function(lines) {
  copy <- temporary_path()
  on.exit(unlink(copy))
  write_temporary(write_utf8(lines, copy))
  paste0(CHECKSUM_LABEL, tools::md5sum(copy))
}

#' Write lines as their bytes, with the same line ending on every system
#' @noRd
write_utf8 <- function(lines, path) {
  with_connection(file(path, "wb"), function(output) writeLines(lines, output, useBytes = TRUE))
}

write_lines <- function(lines, path) {
  write_atomically(path, function(temporary) write_utf8(enc2utf8(lines), temporary))
}

#' A panel as a named list of data frames, and back
#' @noRd
panel_tables <- function(panel) {
  noise <- panel$noise
  settings <- panel$settings
  scalars <- noise[names(noise) %in% NOISE_SCALARS]
  calibration <- panel$calibration
  Filter(Negate(is.null), c(
    list(
      settings = list2DF(c(settings[!names(settings) %in% c("keep", "mask")], scalars)),
      reference = matrix_table(panel$reference), assays = panel$assays,
      locations = panel$locations, types = panel$types, keep = new_frame(cpg = settings$keep),
      mask = if (!is.null(settings$mask)) new_frame(kind = settings$mask),
      stand_ins = panel$stand_ins, neighbours = panel$neighbours, curve = panel$curve
    ),
    if (!is.null(calibration)) stats::setNames(calibration, CALIBRATION_SECTIONS),
    list(
      variance = matrix_table(noise$variance), loadings = matrix_table(noise$loadings),
      candidates = if (!is.null(panel$candidates)) new_frame(cpg = panel$candidates),
      probes = panel$probes,
      screened = if (!is.null(panel$screened)) new_frame(cpg = panel$screened)
    )
  ))
}

tables_panel <- function(tables, version) {
  settings <- as.list(tables$settings)
  is_noise <- names(settings) %in% NOISE_SCALARS
  panel <- new_panel(
    table_matrix(tables$reference),
    noise = c(lapply(tables[c("variance", "loadings")], table_matrix), settings[is_noise]),
    types = tables$types, curve = tables[["curve"]], stand_ins = tables$stand_ins,
    locations = tables$locations, settings = c(settings[!is_noise], list(keep = tables$keep$cpg)),
    format_version = version
  )
  if (version == 1) {
    return(panel)
  }
  panel$settings$mask <- tables$mask$kind
  is_calibrated <- any(CALIBRATION_SECTIONS %in% names(tables))
  set_parts(
    panel,
    assays = tables$assays, neighbours = tables$neighbours, candidates = tables$candidates$cpg,
    probes = tables$probes, screened = tables$screened$cpg,
    calibration = if (is_calibrated) lapply(CALIBRATION_SECTIONS, function(name) tables[[name]])
  )
}

matrix_table <- function(x) {
  columns <- stats::setNames(lapply(seq_len(ncol(x)), function(k) unname(x[, k])), colnames(x))
  list2DF(c(list(cpg = rownames(x)), columns))
}

table_matrix <- function(table) {
  columns <- as.list(table)[-1]
  values <- as.double(unlist(columns, use.names = FALSE))
  matrix(values, nrow(table), length(columns), dimnames = list(table[[1]], names(columns)))
}
