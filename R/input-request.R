#' All that decides how data is read: the checked arguments of [as_view()] and its `reading`
#'
#' @param ... Further fields. While a file is read, `path` is its name.
#' @inheritParams as_view
#' @noRd
new_request <- function(arg, reading = list(), cpgs_in = "auto", scale = "auto", threads = NULL,
                        ..., default = "rows", has_labels = FALSE) {
  options <- formals(read_methylation)[READING_OPTIONS]
  options[names(reading)] <- check_reading(reading)
  list(
    arg = arg, ..., default = default, has_labels = has_labels, threads = resolve_threads(threads),
    cpgs_in = check_choice(cpgs_in, c("auto", "rows", "columns")),
    scale = check_choice(scale, SCALES), columns = check_columns(options$columns),
    min_coverage = check_count(options$min_coverage, min = 0, arg = "min_coverage"),
    pool_strands = check_flag(options$pool_strands, "pool_strands"),
    count_5hmc = check_flag(options$count_5hmc, "count_5hmc"),
    encoding = check_string(options$encoding, "encoding"), sheet = options$sheet
  )
}

READING_OPTIONS <- c("min_coverage", "encoding", "columns", "sheet", "pool_strands", "count_5hmc")

check_reading <- function(reading) {
  if (!rlang::is_bare_list(reading) || !all(rlang::names2(reading) %in% READING_OPTIONS)) {
    abort_argument(reading, paste("a list with any of", toString(READING_OPTIONS)), "reading")
  }
  reading
}

check_columns <- function(columns) {
  single <- names(KEY_NAMES)
  roles <- c(single, "value", names(COUNT_WORDS))
  given <- if (is.vector(columns)) rep(rlang::names2(columns), lengths(columns))
  is_valid <- is.vector(columns) && all(vapply(columns, is.atomic, NA)) && length(given) > 0 &&
    all(given %in% roles) && !anyDuplicated(given[given %in% single])
  if (!is.null(columns) && !is_valid) {
    abort_argument(columns, paste("a list of columns, named any of", toString(roles)), "columns")
  }
  columns
}

#' Stop with an error that names the file or the argument
#'
#' @param request A list from [new_request()].
#' @param cause A string, and `remedy` a character vector or `NULL`, in cli's markup.
#' @inheritParams abort
#' @noRd
abort_input <- function(request, cause, remedy = NULL, parent = NULL, envir = parent.frame()) {
  is_file <- !is.null(request$path)
  envir <- rlang::env(envir, .name = request$path %||% request$arg)
  heading <- if (is_file) "Can't read {.file {(.name)}}." else "Can't read {.arg {(.name)}}."
  abort(
    c(heading, x = cause, stats::setNames(as.character(remedy), rep("i", length(remedy)))),
    if (is_file) "file" else "input", parent, envir
  )
}
