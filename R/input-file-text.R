INTENSITY_REMEDY <- "Turn those into beta values with the {.pkg sesame} or {.pkg minfi} package."
ENCODING_REMEDY <- "If it is text but not UTF-8, give {.fn read_methylation} its {.arg encoding},
  such as {.val windows-1252} or {.val UTF-16}. Other functions take that in {.arg reading}."
MISSING_SPELLINGS <- c("NA", "", "null", "NULL", "N/A", "n/a", "na")
XLS_MAGIC <- c(0xd0, 0xcf, 0x11, 0xe0)

# The first bytes of files that users bring and that are not text.
OTHER_FILES <- list(
  list(charToRaw("IDAT"), "It is an IDAT file, which holds raw intensities.", INTENSITY_REMEDY),
  list(c(0x58, 0x0a, 0, 0), "It is a saved R object.", "Read it with {.fn readRDS}."),
  list(charToRaw("RDX3\n"), "It holds saved R objects.", "Read it with {.fn load}."),
  list(charToRaw("cimplec panel,"), "It is a panel.", "Read it with {.fn read_panel}."),
  list(c(0x89, charToRaw("HDF")), "It is an HDF5 file.", "Open it with {.pkg HDF5Array}."),
  list(c(charToRaw("BAM"), 1), "It is a BAM file of reads.", "Call methylation from it first."),
  list(c(0x26, 0xfc, 0x8f, 0x88), "It is a bigWig file.", "Convert it to a bedGraph.")
)

#' Call a function on a file's content as uncompressed UTF-8 text
#'
#' @inheritParams abort_input
#' @param fun A function of the path of that content, which may be gone when it returns.
#' @noRd
with_text_file <- function(request, fun) {
  path <- check_file(request$path, request$arg)
  copy <- temporary_path()
  on.exit(unlink(copy))
  if (has_magic(path, XLS_MAGIC) || has_magic(path, COMPRESSION_MAGIC$zip)) {
    return(fun(write_sheet(path, copy, request)))
  }
  if (!is.null(request$sheet)) abort_input(request, "It is no workbook, so it has no {.arg sheet}.")
  with_plain_file(path, function(plain) {
    other <- Find(function(kind) has_magic(plain, kind[[1]]), OTHER_FILES)
    if (!is.null(other)) abort_input(request, other[[2]], other[[3]])
    if (request$encoding != "UTF-8") {
      recode(plain, copy, request)
    } else if (has_pattern(plain, "[.](b?gz|bz2|zip|tar)$")) {
      # Browsers unpack downloads and keep the name, by which fread() would go.
      write_temporary(file.copy(plain, copy))
    }
    fun(if (file.exists(copy)) copy else plain)
  })
}

#' Write a workbook's sheet as text to `copy`, and return that path
#' @noRd
write_sheet <- function(path, copy, request) {
  require_package("readxl", "to read workbooks")
  cells <- strictly(
    readxl::read_excel(path, request$sheet, NULL, FALSE, "text", .name_repair = "minimal"),
    "Can't read {.file {request$path}} as a workbook. If it is a zip archive, unpack it.", "file"
  )
  sheets <- if (is.null(request$sheet)) readxl::excel_sheets(path)
  if (length(sheets) > 1) {
    inform("Reading only the {.arg sheet} {some_of(sheets[1])} of {.file {request$path}}.", "file")
  }
  cells <- lapply(unname(as.list(cells)), function(column) gsub("[\r\n\t]+", " ", column))
  if (length(cells) == 0) abort_input(request, "It holds no beta values: its sheet is empty.")
  write_temporary(data.table::fwrite(cells, copy, sep = "\t", col.names = FALSE, nThread = 1))
  copy
}

recode <- function(from, to, request) {
  bytes <- list(readBin(from, "raw", file.size(from)))
  text <- strictly(
    iconv(bytes, request$encoding, "UTF-8", sub = "byte", toRaw = TRUE)[[1]],
    "Can't read {.file {request$path}} as {.val {request$encoding}}.", "file"
  )
  write_temporary(writeBin(text, to))
}

check_not_binary <- function(path, request) {
  if (any(readBin(path, "raw", 100) == 0)) {
    # These have no first bytes to be known by.
    if (has_pattern(request$path, "[.]l?beta$")) {
      abort_input(request, "It is not text.", "Convert it with {.code wgbstools beta2bed}.")
    }
    abort_input(request, "It is not UTF-8.", ENCODING_REMEDY)
  }
}

#' A file's columns with one quote for each doubled one, which fread() leaves in names and cells
#' @noRd
with_single_quotes <- function(columns) {
  undouble <- function(text) {
    at <- if (is.character(text)) grep("\"\"", text, fixed = TRUE, useBytes = TRUE)
    if (length(at) == 0) {
      return(text)
    }
    single <- gsub("\"\"", "\"", text[at], fixed = TRUE, useBytes = TRUE)
    replace(text, at, `Encoding<-`(single, "UTF-8"))
  }
  other <- which(!.Call(ffi_is_plain_double, columns))
  columns[other] <- lapply(columns[other], undouble)
  stats::setNames(columns, undouble(names(columns)))
}

parse_lines <- function(request, lines, ...) {
  path <- temporary_path()
  on.exit(unlink(path))
  write_temporary(writeLines(lines, path, useBytes = TRUE))
  parse_text(request, path, ...)
}

#' Call fread(), and stop where it would warn and return part of the table
#'
#' @inheritParams abort_input
#' @param path A string, and `...` further arguments of [data.table::fread()].
#' @param tolerate `NULL`, or a pattern for the warnings that are harmless.
#' @return A data frame.
#' @noRd
parse_text <- function(request, path, ..., tolerate = NULL) {
  problem <- NULL
  # Leaving fread() at a warning would skip its clean-up.
  note <- function(warning) {
    text <- conditionMessage(warning)
    if (is.null(tolerate) || !has_pattern(text, tolerate)) problem <<- problem %||% text
    invokeRestart("muffleWarning")
  }
  table <- tryCatch(
    withCallingHandlers(
      data.table::fread(
        file = path, ..., na.strings = MISSING_SPELLINGS, blank.lines.skip = TRUE,
        integer64 = "double", logical01 = FALSE, encoding = "UTF-8", data.table = FALSE,
        showProgress = rlang::is_interactive(), nThread = request$threads
      ),
      warning = note
    ),
    error = function(error) abort_input(request, NULL, ENCODING_REMEDY, error)
  )
  if (!is.null(problem)) {
    abort_input(
      request, "It is truncated, or its rows differ in length.",
      "{.fn fread} says: {strtrim(printable(problem), 300)}"
    )
  }
  table
}
