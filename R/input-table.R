FOOTER_NAME <- "^(totals?|sum|mean|average|median|sd|stdev|!series_matrix_table_end)$"

#' Interpret a table, from a file, a workbook or a data frame
#'
#' @param roles A character vector along the columns, or `NULL` to find them.
#' @inheritParams column_roles
#' @return A list as from [as_storage()].
#' @noRd
table_storage <- function(columns, request, row_ids = NULL, roles = NULL) {
  columns <- with_trimmed_markers(columns, request$markers)
  names <- names(columns)
  if (is.null(c(roles, row_ids, request$columns))) roles <- layout_roles(columns, request)
  is_layout <- !is.null(roles)
  table <- split_by_role(columns, roles %||% column_roles(columns, row_ids, request), request)
  if (!is.null(row_ids) && is.null(c(table$id, table$chr, table$row))) table$row <- list(row_ids)
  table <- without_stray_rows(without_units(table), request)
  is_placed <- any(c("chr", "position", "start") %in% names(table))
  if (is_placed) table <- place_rows(table, names, is_layout, request)
  table <- with_sample_column(table, names, request)
  storage <- table_values(table, is_layout, request)
  if (!is.null(table$sample)) {
    spread_samples(storage, table, names, request)
  } else if (any(is_layout, !is.null(table$methylated), "value" %in% names(request$columns))) {
    storage
  } else {
    check_sample_columns(set_columns_aside(storage, request), names, request)
  }
}

# Other headings keep their spaces, since arguments may name them.
with_trimmed_markers <- function(columns, markers) {
  trimmed <- if (!is.null(markers)) as_ids(names(columns))
  padded <- which(trimmed != names(columns))
  padded <- padded[trimmed[padded] %in% markers]
  if (length(padded) > 0) names(columns)[padded] <- trimmed[padded]
  columns
}

layout_roles <- function(columns, request) {
  if (length(columns) <= 20) {
    cells <- do.call(cbind, lapply(unname(columns), function(x) as_text(utils::head(x, TOP_ROWS))))
    find_layout(replace(cells, is.na(cells), ""), names(columns), request)$roles
  }
}

#' A table as a list by role of lists of columns. Its `row` holds ids that may be of either kind.
#' @noRd
split_by_role <- function(columns, roles, request) {
  if (!is.null(request$columns)) {
    # Counts pair up in the order in which the user gave them.
    order <- union(stated_columns(names(columns), request), seq_along(roles))
    columns <- columns[order]
    roles <- roles[order]
  }
  is_value <- roles == "value"
  others <- roles[!is_value]
  if (!any(is_value, c("level", "percent", "methylated", "packed") %in% others)) {
    abort_columns(request, names(columns), "It holds no beta values, nor numbers that could be.")
  }
  if (!any(c("id", "chr") %in% others)) others[others == "sample"] <- "row"
  table <- split(columns[!is_value], others)
  table$unread <- NULL
  table$value <- if (all(is_value)) columns else if (any(is_value)) columns[is_value]
  table
}

#' Some rows of a table that is split by role
#' @noRd
table_rows <- function(table, rows) lapply(table, lapply, `[`, rows)

row_keys <- function(table) c(table$id, table$row, table$chr, list(NULL))[[1]]

#' A table less a first row of units, which may say that its values are percentages
#' @noRd
without_units <- function(table) {
  id <- row_keys(table)[1]
  pattern <- paste0("^[[(]?(-|units?)[])]?$|", ID_NAME)
  if (is.null(table$value) || length(id) == 0 || !(is.na(id) || has_pattern(id, pattern))) {
    return(table)
  }
  units <- vapply(table$value, function(column) as.character(column[1]), "")
  is_percent <- all(has_pattern(units, "^[^0-9]*(%|percent)[^0-9]*$"))
  is_unit <- is.na(units) | has_pattern(units, "^[[(]?(|-|beta|fraction)[])]?$")
  if (is_percent) table$percent <- table$value
  if (is_percent || all(is_unit)) table_rows(table, -1) else table
}

#' A table less its empty rows and any totals below it
#' @noRd
without_stray_rows <- function(table, request) {
  ids <- row_keys(table)
  empty <- empty_rows(table, ids)
  last <- length(ids)
  labels <- function(rows) {
    cells <- c(as.character(ids[rows]), as.character(table$aside[[1]][rows]))
    cells[has_pattern(cells, FOOTER_NAME)]
  }
  while (last > 1 && (last %in% empty || length(labels(last)) > 0)) last <- last - 1
  footer <- setdiff(seq_len(length(ids) - last) + last, empty)
  report_set_aside(setdiff(labels(footer), SERIES_END), "rows", request)
  if (length(c(empty, footer)) > 0) table_rows(table, -c(empty, footer)) else table
}

# A plate's export lists the unused wells too, with their position and perhaps their assay.
empty_rows <- function(table, ids) {
  is_blank <- function(cells) is.na(cells) | cells == ""
  ids <- table$sample[[1]] %||% ids
  # Searching a genome's chromosomes for "" would take a while, and fread() makes it NA.
  are_chromosomes <- !is.null(table$chr) && is.null(table$sample)
  if (anyNA(ids) || (!are_chromosomes && any(ids == ""))) {
    rows <- which(is_blank(ids))
    measured <- table_rows(table[!names(table) %in% c("aside", "id")], rows)
    rows[Reduce(`&`, lapply(unlist(measured, FALSE), is_blank))]
  }
}

#' The storage of a table's rows, with a column for each of its columns of values or counts
#'
#' @param table A list from [split_by_role()].
#' @param is_layout A flag: the table is one of `LAYOUTS`.
#' @noRd
table_values <- function(table, is_layout, request) {
  id <- c(table$id, table$row)
  ids <- if (length(id) > 0) as_ids(id[[1]])
  values <- table$value %||% table$level %||% table$percent
  scale <- if (!is.null(table$percent) || has_percent_signs(values, request)) "percent"
  values <- as_numbers(values, ids, request)
  counts <- table_counts(table, length(values), ids, is_layout, request)
  if (!is.null(table$methylated)) {
    values <- Map(`/`, counts$methylated, counts$depth)
    scale <- "beta"
  } else if (is_layout) {
    scale <- layout_scale(table, values[[1]], counts$depth[[1]], request) %||% scale
  } else if (is.null(scale) && request$scale == "auto") {
    check_percent_names(values, request)
  }
  n <- length(values[[1]])
  has_cpg_rows <- !is.null(table$id %||% table$chr)
  list(
    values = values, depth = counts$depth, scale = scale, places = table$place,
    is_pooled = table$is_pooled, id_name = names(id),
    dim = c(n, length(values)), dimnames = list(ids, if (!is_layout) value_ids(table)),
    cpgs_in = if (has_cpg_rows) "rows" else if (states_samples(request)) "columns",
    annotations = list2DF(c(lapply(id[nzchar(names(id))], as_text), table$aside), n)
  )
}

layout_scale <- function(table, values, depth, request) {
  if (!is.null(table$percent)) {
    # Some programs write fractions there, which as percentages would be under half a call.
    is_impossible <- any(values > 0 & values * depth < 50, na.rm = TRUE)
    if (is_impossible && !any(values > 1, na.rm = TRUE)) "beta"
  } else if (!is.null(table$level) && request$scale == "auto") {
    track_scale(values, request)
  }
}

# Under such headings, a spreadsheet may store 0.8 for 0.8% or for 80%.
check_percent_names <- function(values, request) {
  values <- utils::head(values, TOP_ROWS)
  headings <- names(values)
  is_headed <- all(has_pattern(headings, PERCENT_NAME), !has_pattern(headings, DOSE_WORD))
  if (is_headed && max(vapply(values, max, 0, 0, na.rm = TRUE)) <= USUAL_BETAS[2]) {
    abort_input(
      request, "Its headings speak of percentages, but its values could be beta values.",
      "Set {.arg scale} to {.val percent} or {.val beta}."
    )
  }
}

# A bedGraph may as well hold depths, differences or -1 for NA.
track_scale <- function(levels, request) {
  is_depth <- are_counts(cbind(spread_of(levels, 10 * TOP_ROWS)), FALSE)
  if (is_depth || any(levels < USUAL_BETAS[1], na.rm = TRUE)) {
    abort_input(
      request, "Its values are {if (is_depth) 'like depths' else 'partly negative'}.",
      "If they are methylation, empty any codes for NA and set {.arg scale}."
    )
  }
  if (any(levels > BETA_LIMITS[2], na.rm = TRUE)) "percent" else "beta"
}

#' The names of the columns of values, less the words for what they hold, or `NULL` if that is all
#' @noRd
value_ids <- function(table) {
  names <- names(table$methylated %||% table$value)
  if (!is.null(table$methylated)) {
    words <- paste0(count_pattern(COUNT_WORDS[["methylated"]]), "|(?<![a-z])[mx](?=[0-9]*$)")
    names <- without(words, names)
  } else if (has_pattern(names[1], BETA_SUFFIX) && all(has_pattern(names, BETA_SUFFIX))) {
    names <- without(BETA_SUFFIX, names)
  }
  if (!identical(names, "")) names
}

#' A table's `methylated` and `depth`, as lists of columns, if it has counts
#' @noRd
table_counts <- function(table, n_values, ids, is_layout, request) {
  roles <- intersect(c(names(COUNT_WORDS), "other", "hydroxy", "check"), names(table))
  counts <- lapply(table[roles], as_numbers, ids, request)
  add <- function(...) Reduce(function(...) Map(`+`, ...), counts[intersect(c(...), roles)])
  n_samples <- if (is.null(counts$methylated)) n_values else length(counts$methylated)
  if (any(lengths(counts) != n_samples, identical(roles, "methylated"))) {
    names <- unlist(lapply(counts, names), use.names = FALSE)
    abort_columns(request, names, "Its counts of reads do not make a pair for each sample.")
  }
  if (!is.null(counts$methylated)) {
    counts$depth <- counts$depth %||% add("methylated", "unmethylated", "other")
  }
  for (j in seq_along(counts$depth)) {
    is_valid <- are_valid_counts(lapply(counts, `[[`, j))
    # Only a table of several samples has reason for gaps.
    faulty <- which(!is_valid | (is_layout & is.na(is_valid)))[1]
    if (!is.na(faulty)) {
      abort_input(request, "It is truncated or damaged: the counts and percentage of
        {some_of(ids[faulty] %||% place_ids(lapply(table$place, `[`, faulty)))} do not fit.")
    }
  }
  list(methylated = add("methylated", "hydroxy"), depth = counts$depth)
}

are_valid_counts <- function(counts) {
  methylated <- counts$methylated %||% 0
  is_valid <- methylated >= 0 & methylated + (counts$hydroxy %||% 0) <= counts$depth
  fits <- if (!is.null(counts$check)) fits_counts(counts$check, methylated, counts$unmethylated)
  is_valid & (fits %||% TRUE)
}

report_set_aside <- function(names, what, request) {
  if (length(names) > 0) {
    where <- if (is.null(request$path)) "{.arg {request$arg}}" else "{.file {request$path}}"
    inform(
      paste0("Set aside {what} of ", where, ": {some_of(printable(names))}."),
      c("columns", if (!is.null(request$path)) "file")
    )
  }
}
