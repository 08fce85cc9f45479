# A long table has a row for each sample and CpG.

# What melt(), pivot_longer() and as.data.frame() call the column of samples.
MELTED_NAME <- "^(variable|var[12]|name)$"
# Columns in which the replicates of one sample may differ, unlike in "prep" or "template".
WELL_NAME <- "well|(?<!p)rep|dup|run|(?<!tem)plate|(?<!p)lane"
REPLICATE_NAME <- paste0(WELL_NAME, "|batch|index|qual|note|comment|^(x|n[or][.]?)$")

#' Find the column of samples in a long table, and stop if other rows would pass for replicates
#' @noRd
with_sample_column <- function(table, names, request) {
  keys <- c(table$place, table$strand, table$id, table$row)
  if (is.null(table$sample)) {
    apart <- if (!has_sample_rows(table, request)) telling_apart(table, keys)
  } else {
    check_long(table$sample, keys, names, request)
    apart <- telling_apart(table, keys)
    apart <- apart[!has_pattern(names(apart), REPLICATE_NAME)]
  }
  if (length(apart) == 0) {
    return(table)
  }
  is_melted <- has_pattern(names(apart), MELTED_NAME)
  if (sum(is_melted) != 1 || !is.null(c(table$sample, table$row))) {
    abort_columns(request, names, "Its ids repeat, in rows that differ in {some_of(names(apart))}.")
  }
  with_sample_column(replace(table, "sample", list(apart[is_melted])), names, request)
}

# A sample of whole percentages may be called "donor".
check_long <- function(sample, keys, names, request) {
  is_guess <- !states_samples(request) && is_whole(sample[[1]])
  if (is_guess && n_distinct(sample) > 1 && n_distinct(keys) == length(keys[[1]])) {
    abort_columns(request, names, "{some_of(names(sample))} may number samples, or be one.")
  }
}

states_samples <- function(request) "sample" %in% names(request$columns)

n_distinct <- function(...) data.table::uniqueN(list2DF(unname(c(...))))

# Rows that are samples may repeat, as duplicate wells do.
has_sample_rows <- function(table, request) {
  names <- names(table$value)
  is_headed <- length(names) > 1 & has_pattern(names(table$row), "sample|donor|patient")
  is_known <- any(request$cpgs_in == "columns", request$has_labels, names_cpgs(names), is_headed)
  !is.null(table$row) && any(is_known, states_samples(request), has_markers(names, request$markers))
}

#' The other columns that tell apart rows of one CpG and sample that have different values
#'
#' @param cpgs A list of the vectors that identify the rows' CpGs.
#' @noRd
telling_apart <- function(table, cpgs) {
  numbered <- if (length(table$value) > 1) utils::head(table$value, 9)
  numbered <- numbered[vapply(numbered, is_whole, NA) | has_pattern(names(numbered), ID_NAME)]
  if (length(cpgs) == 0 || length(c(table$aside, numbered)) == 0) {
    return(NULL)
  }
  keys <- c(cpgs, table$sample)
  n_keys <- n_distinct(keys)
  if (n_keys < length(keys[[1]]) && n_distinct(keys, table$value, table$methylated) > n_keys) {
    # Numbers that stand for samples are about as many as the rows of one CpG.
    most <- 2 * length(keys[[1]]) / n_distinct(cpgs)
    are_few <- function(x) n_distinct(table$sample, list(x)) <= most
    aside <- Filter(function(x) !is.double(x) || is_whole(x) || are_few(x), table$aside)
    tells_apart <- function(x) n_distinct(keys, list(x)) > n_keys && !looks_like_cpgs(x)
    Filter(tells_apart, c(aside, Filter(are_few, numbered)))
  }
}

#' Turn a long table's one column of values into a column for each sample
#'
#' A sample that has most of its CpGs twice, as from duplicate wells, gets two columns. So does one
#' of which a few were measured again, in other wells. The strands of a CpG stay two rows, to be
#' pooled.
#'
#' @param storage A list from [table_values()], made from `table`.
#' @noRd
spread_samples <- function(storage, table, names, request) {
  samples <- as_ids(table$sample[[1]])
  kept <- seq_along(storage$values)
  if (length(kept) > 1) kept <- which(has_pattern(names(storage$values), VALUE_WORD))
  keys <- storage$places %||% storage$dimnames[1]
  row <- first_seen(c(keys, table$strand))
  column <- first_seen(list(samples, data.table::rowid(row, samples)))
  sample_ids <- samples[!duplicated(column)]
  sizes <- tabulate(column)
  wells <- table$aside[has_pattern(names(table$aside), WELL_NAME)]
  has_own_wells <- length(wells) > 0 && n_distinct(list(row, samples), wells) == length(row)
  is_stray <- !has_own_wells & 2 * sizes < sizes[match(sample_ids, sample_ids)]
  if (any(length(kept) != 1, anyNA(samples), is_stray)) {
    abort_columns(request, names, "It has a column of samples, but not one value for each sample
      and CpG{if (any(is_stray)) paste(': see', some_of(unique(sample_ids[is_stray]))) else ''}.")
  }
  spread <- function(columns) {
    replace(matrix(NA_real_, max(row), max(column)), cbind(row, column), columns[[kept]])
  }
  keys <- lapply(keys, `[`, !duplicated(row))
  is_placed <- !is.null(storage$places)
  list(
    values = spread(storage$values), depth = if (!is.null(storage$depth)) spread(storage$depth),
    scale = storage$scale, places = if (is_placed) keys, is_pooled = storage$is_pooled,
    cpgs_in = "rows", is_long = TRUE,
    dim = c(max(row), max(column)), dimnames = list(if (!is_placed) keys[[1]], sample_ids)
  )
}

#' Number the distinct rows of a list of vectors, in order of appearance
#' @noRd
first_seen <- function(keys) {
  ranks <- data.table::frankv(unname(keys), ties.method = "dense")
  match(ranks, unique(ranks))
}
