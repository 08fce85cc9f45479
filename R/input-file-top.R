# The top of a file is `TOP_ROWS` rows of its table, or fewer if they fill this many bytes.
TOP_BYTES <- 2^20

SERIES_END <- "!series_matrix_table_end"
TCGA_IDS <- "^Hybridization REF Composite Element REF$"
BLANK_LINE <- "^[ \t]*$"

# Comments, GEO's metadata, and the settings of genome browsers and of Excel.
COMMENT_LINE <- "^(\\xef\\xbb\\xbf)?\"?([#!^]|track |browser |sep=)"
SECTION_LINE <- "^(\\xef\\xbb\\xbf)?\"?\\[[a-z ]+\\]\"?[\t,;\" ]*$"

#' Find the table in a file, and interpret it
#'
#' @inheritParams abort_input
#' @return A list as from [as_storage()].
#' @noRd
file_storage <- function(request) {
  with_text_file(request, function(plain) {
    top <- read_top(plain, request)
    request$lines <- top$lines
    layout <- find_layout(top$cells, NULL, request)
    header <- if (is.null(layout)) find_header(top, request) else layout["row"]
    check_nothing_passed(top, header, request)
    roles <- if (is.null(request$columns)) layout$roles
    if (is.null(roles)) header$names <- header$names %||% layout$names
    if (is.null(layout) && is.null(header$names) && is.null(request$columns)) {
      roles <- find_layout(top$cells, "V1", request)$roles %||% abort_input(
        request, "Line {top$numbers[header$row]} holds numbers, but no column names are above it.",
        "Add a row of names, or say in {.arg columns} what each column holds. If those numbers are
         the names, call the first column {.val id}."
      )
    }
    if (isTRUE(request$is_copied)) make_room(file.size(plain), top$cells)
    columns <- read_columns(plain, top, header, which(roles == "unread"), request)
    if (is.null(roles)) columns <- with_single_quotes(columns)
    storage <- table_storage(columns, request, roles = roles[roles != "unread"])
    check_file_ids(storage, request)
    storage
  })
}

#' Grow R's heap to hold a file's columns and a copy of them
#'
#' R collects garbage whenever the heap grows, which is slow once it holds a million ids.
#' @noRd
make_room <- function(file_bytes, cells) {
  n_cells <- file_bytes / mean(nchar(cells, "bytes") + 1)
  if (file_bytes > LARGE_FILE_BYTES) try(.Call(ffi_grow_heap, 18 * n_cells), silent = TRUE)
}

#' The first rows of a file's table, as text
#'
#' @param path A string, the path of plain text.
#' @return A list: the file's first `lines`; `cells`, a character matrix of the rows that fread()
#'   takes to be the table, without `NA`; the line `numbers` of those rows; `passed`, those of the
#'   lines above them that are neither empty nor known to be metadata; and the `end` of the table,
#'   if another section follows within the lines.
#' @noRd
read_top <- function(path, request) {
  check_not_binary(path, request)
  lines <- first_lines(path)
  refuse_other_tables(substr(printable(lines), 1, 2000), request)
  # Illumina's files have sections: a heading, the data, and perhaps the controls.
  sections <- which(has_pattern(lines, SECTION_LINE) & !has_pattern(lines, "\\[head(er|ing)\\]"))
  numbers <- which(is_table_line(lines))
  numbers <- numbers[numbers > c(sections, 0)[1] & numbers < c(sections[-1], Inf)[1]]
  is_series <- any(has_pattern(lines, "^\"?!series_"))
  if (is_series && length(grepRaw(SERIES_END, file_tail(path, TOP_BYTES))) == 0) {
    abort_input(request, "It is truncated: a series matrix ends with {.val {SERIES_END}}.")
  }
  table <- if (length(numbers) > 0) {
    parse_lines(request, lines[numbers], header = FALSE, colClasses = "character")
  }
  if (length(table) == 1) abort_input(request, "It holds no beta values: it has a single column.")
  if (length(numbers) < 2 && !any(has_pattern(unlist(table[-1]), NUMBER_TEXT))) {
    abort_input(
      request, "It holds no beta values: it has no rows of data.",
      if (is_series) "This GEO series may have its beta values in supplementary files."
    )
  }
  cells <- matrix(unlist(table, use.names = FALSE), nrow(table))
  in_table <- seq_along(numbers) > length(numbers) - nrow(cells)
  list(
    lines = lines, cells = replace(cells, is.na(cells), ""), numbers = numbers[in_table],
    passed = numbers[!in_table], end = if (length(sections) > 1) sections[2] - 1
  )
}

first_lines <- function(path) {
  with_connection(file(path, "r", encoding = "native.enc"), function(input) {
    lines <- list()
    rows <- bytes <- 0
    while (rows < TOP_ROWS + 10 && (rows < 3 || bytes < TOP_BYTES)) {
      line <- readLines(input, 1, warn = FALSE, skipNul = TRUE)
      if (length(line) == 0) break
      lines[[length(lines) + 1]] <- line
      is_row <- !has_pattern(line, BLANK_LINE) & (rows > 0 | is_table_line(line))
      rows <- rows + is_row
      bytes <- bytes + is_row * nchar(line, "bytes")
    }
    as.character(lines)
  })
}

# Below the first line of a table, "#1" is a sample.
is_table_line <- function(lines) {
  is_filled <- !has_pattern(lines, BLANK_LINE) & !has_pattern(lines, SERIES_END)
  is_filled & cumsum(is_filled & !has_pattern(lines, COMMENT_LINE)) > 0
}

#' Where a table's column names are
#'
#' The table starts at the first row that fills its columns, which a title does not. If that row
#' holds data, any names are on the line before it, which is a comment or, as from write.table(),
#' has no name for the ids.
#'
#' @param top A list from [read_top()].
#' @return A list: the `names` and their `line`, if there are any; the `row` of the cells at which
#'   the table starts; and `is_row`, whether that row holds names.
#' @noRd
find_header <- function(top, request) {
  cells <- top$cells
  n_filled <- rowSums(cells[, -1, drop = FALSE] != "")
  full <- which(n_filled == max(n_filled))
  # A title may fill the columns too, but it has no heading for the ids.
  is_headed <- has_pattern(cells[full, 1], ID_NAME)
  has_words <- !has_pattern(cells[full, 2], NUMBER_TEXT) & nzchar(cells[full, 1])
  row <- if (is_headed[1]) full[1] else c(full[is_headed & has_words], full)[1]
  if (!is_data_row(cells[row, ])) {
    # TCGA's legacy files name the samples in one row, and what each column holds in the next.
    has_two <- has_pattern(paste(cells[row:min(row + 1, nrow(cells)), 1], collapse = " "), TCGA_IDS)
    names <- if (has_two) paste(cells[row, ], cells[row + 1, ], sep = ".") else cells[row, ]
    return(list(names = names, line = top$numbers[row], row = row + has_two, is_row = TRUE))
  }
  # Rows of data with gaps may come before the first full one.
  while (row > 1 && is_data_row(cells[row - 1, ])) row <- row - 1
  c(header_above(top, row, request), list(row = row))
}

is_data_row <- function(cells) {
  cells <- utils::head(cells, TOP_ROWS)
  values <- cells[-1][!has_pattern(cells[-1], MISSING_TEXT)]
  is_numeric <- length(values) == 0 || mean(has_pattern(values, NUMBER_TEXT)) > 0.5 ||
    any(has_pattern(values, "^-?[0-9]*[.,][0-9]+$"), has_pattern(cells[1], "^chr[0-9XYM]+$"))
  is_numeric && !has_pattern(cells[1], ID_NAME)
}

header_above <- function(top, row, request) {
  rows <- top$numbers[row:nrow(top$cells)]
  line <- utils::tail(which(!has_pattern(top$lines[seq_len(rows[1] - 1)], BLANK_LINE)), 1)
  # Below other rows of unknown kind, the line may as well be a row of data that lost a cell.
  if (length(line) == 0 || any(top$passed < line)) {
    return(NULL)
  }
  decimal <- if (any(has_pattern(top$cells[row:nrow(top$cells), 2], "[0-9],[0-9]"))) "," else "."
  # fread() warns when it names the ids itself.
  table <- parse_lines(request, top$lines[c(line, rows)], dec = decimal, tolerate = "")
  is_unnamed <- names(table) == paste0("V", seq_along(table))
  fits <- identical(dim(table), c(length(rows), ncol(top$cells))) && mean(is_unnamed[-1]) < 0.5
  if (fits && !looks_like_cpgs(names(table)[1])) {
    names <- sub("^# *", "", ifelse(is_unnamed, "", names(table)), useBytes = TRUE)
    list(names = names, line = line)
  }
}

#' Stop if rows of data were taken for titles, as fread() does above a row of another length
#' @noRd
check_nothing_passed <- function(top, header, request) {
  start <- header$line %||% top$numbers[header$row]
  above <- c(top$passed, top$numbers)
  above <- above[above < start]
  lines <- top$lines[above]
  has_fraction <- has_pattern(lines, "[\t,;] ?\"?-?[0-9]+[.][0-9]+\"?([\t,;]|$)|[\t;]0,")
  holds_data <- (has_fraction & above %in% top$passed) |
    has_pattern(sub("^\"", "", lines, useBytes = TRUE), CPG_ID) |
    (is.null(header$names) & has_pattern(lines, "^[^#\t,;]+[\t,;]([CG][\t,;])?[0-9]+[\t,;]"))
  if (any(holds_data)) {
    abort_input(request, "Its rows differ in length, from line {above[holds_data][1]} to {start}.")
  }
}

#' Read a file's table as a named list of columns, with those of ids as text
#'
#' @param header A list from [find_header()].
#' @param unread An integer vector of columns to leave out.
#' @noRd
read_columns <- function(path, top, header, unread, request) {
  # fread() skips empty lines, but stops at one that holds only spaces.
  parse <- if (!is.null(top$end) || any(has_pattern(top$lines, "^ +$"))) {
    lines <- readLines(path, top$end %||% -1, warn = FALSE)
    function(...) parse_lines(request, gsub("^ +$", "", lines, useBytes = TRUE), ...)
  } else {
    function(...) parse_text(request, path, ...)
  }
  kept <- setdiff(seq_len(ncol(top$cells)), unread)
  names <- header$names %||% paste0("V", kept)
  ids <- c(1L, which(has_pattern(utils::head(header$names, TOP_ROWS), ID_NAME)))
  table <- parse(
    skip = top$numbers[header$row] - 1, header = isTRUE(header$is_row),
    colClasses = list(character = unique(ids)), drop = if (length(unread) > 0) unread,
    tolerate = paste0("<<\"?(", SERIES_END, "|\\[Control Probe Profile\\])")
  )
  # It also passes silently over the rows above one of another length.
  found <- if (isTRUE(header$is_row)) names(table) else table[[1]][1]
  expected <- top$cells[header$row, seq_len(min(length(found), ncol(top$cells)))]
  if (length(table) != length(kept) || !isTRUE(all(found == expected | expected == ""))) {
    abort_input(request, "Its first rows differ in length.")
  }
  if (nrow(table) == 0) abort_input(request, "It holds no beta values: it has no rows of data.")
  stats::setNames(as.list(table), names)
}

#' Stop at ids that are missing or garbled
#' @noRd
check_file_ids <- function(storage, request) {
  ids <- storage$dimnames
  has_ids <- !is.null(c(ids[[1]][1], storage$places$chr[1], request$columns))
  if (!has_ids && !any(request$cpgs_in == "columns", is_cpg_column(ids[[2]], request$markers))) {
    abort_columns(request, ids[[2]], "It has no column of ids.")
  }
  for (margin in 1:2) {
    names <- as.character(ids[[margin]])
    unnamed <- if (!isTRUE(all(nzchar(names, keepNA = TRUE)))) which(names %in% c(NA, ""))
    if (length(unnamed) > 0) {
      abort_input(request, "{c('Row', 'Column')[margin]} {unnamed[1]} of its data has no id.")
    }
    garbled <- printable(names[!validUTF8(names)])
    if (length(garbled) > 0) {
      abort_input(request, "Some ids are not UTF-8: {some_of(garbled)}.", ENCODING_REMEDY)
    }
  }
}
