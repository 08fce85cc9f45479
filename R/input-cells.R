NUMBER_TEXT <- "^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)? ?%?$"
MISSING_TEXT <- "^(|na|nan|null|none|#?n/a|#(div/0|value|num)!|[-.])$"
# These may mean 0 or missing, so they are errors; but they stand among numbers.
FAILED_TEXT <- "^(n[.]?d[.]?|fail(ed)?|[<>].*|undetermined)$"

# A table's first rows show its layout and what its columns hold.
TOP_ROWS <- 100

is_text <- function(column) is.character(column) || is.factor(column)

#' Case-blind matching that is safe on any bytes
#' @noRd
has_pattern <- function(text, pattern) {
  grepl(pattern, text, ignore.case = TRUE, perl = TRUE, useBytes = TRUE)
}

printable <- function(text) iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte")

as_text <- function(column) if (is.numeric(column)) id_text(column) else as.character(column)

#' Ids less the spaces around them, which fread() removes and read.csv() does not
#' @noRd
as_ids <- function(column) {
  ids <- as_text(column)
  padded <- which(startsWith(ids, " ") | endsWith(ids, " "))
  if (length(padded) > 0) ids[padded] <- trimws(printable(ids[padded]))
  ids
}

#' The numbers in a column's first cells, and `NA` for anything else
#' @noRd
loose_numbers <- function(column) {
  cells <- column[seq_len(min(length(column), 10 * TOP_ROWS))]
  if (!is.numeric(cells)) cells <- chartr(",%", ". ", printable(cells))
  suppressWarnings(as.double(cells))
}

is_whole <- function(column) {
  numbers <- stats::na.omit(loose_numbers(column))
  length(numbers) > 0 && all(numbers == round(numbers))
}

is_row_number <- function(column) {
  numbers <- loose_numbers(column)
  isTRUE(numbers[1] %in% 0:1 && all(diff(numbers) == 1))
}

#' The median size of a column's first numbers, which a stray value does not move
#' @noRd
typical_size <- function(column) {
  max(0, stats::median(abs(loose_numbers(column)), na.rm = TRUE), na.rm = TRUE)
}

#' Whether a column holds numbers, be it with faulty cells, as opposed to words, flags or dates
#' @noRd
holds_numbers <- function(column) {
  if (!is_text(column)) {
    return(is.numeric(column) || all(is.na(column)))
  }
  cells <- utils::head(if (anyNA(column)) column[!is.na(column)] else column, 10 * TOP_ROWS)
  cells <- cells[!has_pattern(cells, MISSING_TEXT)]
  length(cells) == 0 || mean(has_pattern(cells, paste0(NUMBER_TEXT, "|", FAILED_TEXT))) >= 0.25
}

#' Columns as doubles, less any percent signs
#'
#' @param columns A named list of vectors.
#' @param ids A vector along them, for the error.
#' @inheritParams find_layout
#' @noRd
as_numbers <- function(columns, ids, request) {
  other <- which(!.Call(ffi_is_plain_double, columns))
  if (length(other) == 0) {
    return(columns)
  }
  columns[other] <- Map(function(column, name) {
    if (!is_text(column)) {
      return(as.double(column))
    }
    # Equal cells are the rule in tables with few decimals.
    cells <- unique(column)
    text <- trimws(gsub("\u2212", "-", gsub("\u00a0", " ", printable(cells))))
    is_number <- has_pattern(text, paste0(NUMBER_TEXT, "|^[-+]?inf$"))
    faulty <- which(!is_number & !is.na(text) & !has_pattern(text, MISSING_TEXT))[1]
    if (!is.na(faulty)) {
      abort_input(
        request, "Column {some_of(printable(name))} has {some_of(text[faulty])} in row
          {some_of(printable((ids %||% seq_along(column))[match(cells[faulty], column)]))}.",
        "Correct the cell, or empty it."
      )
    }
    if (are_count_pairs(text[is_number])) {
      abort_input(request, "Column {some_of(printable(name))} holds pairs of counts.", "Split it.")
    }
    as.double(chartr(",%", ". ", replace(text, !is_number, NA)))[match(column, cells)]
  }, columns[other], names(columns)[other])
  columns
}

# "9,12" may be nine of twelve reads. Many percentages would not all be below their decimals.
are_count_pairs <- function(text) {
  if (length(text) < 50 || !all(has_pattern(text, "^[0-9]+,(0|[1-9][0-9]{0,2})$"))) {
    return(FALSE)
  }
  first <- as.double(sub(",.*", "", text))
  any(first > 1) && all(first <= as.double(sub(".*,", "", text)))
}

#' Whether the numbers carry percent signs: all but zeros must, if any does
#'
#' @inheritParams as_numbers
#' @noRd
has_percent_signs <- function(columns, request) {
  texts <- Filter(is_text, columns[!.Call(ffi_is_plain_double, columns)])
  if (!any(vapply(texts, function(text) any(has_pattern(unique(text), "%")), NA))) {
    return(FALSE)
  }
  cells <- unique(unlist(lapply(columns, function(column) as.character(unique(column)))))
  bare <- cells[has_pattern(cells, "^[^%]*[1-9][^%]*$")]
  if (length(bare) > 0) {
    abort_input(request, "Some numbers have percent signs, unlike {some_of(printable(bare))}.")
  }
  TRUE
}
