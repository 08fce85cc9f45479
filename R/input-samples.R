#' Put labels, groups or covariates in the order of a view's samples
#'
#' They are matched by their ids, and by position only if they or the samples have none.
#'
#' @param x A vector, matrix or data frame along the samples, or a string that names a column of
#'   the view's sample data.
#' @param view A view, or a list from [named_samples()].
#' @param arg A string, the argument's name.
#' @param partial A flag: samples that `x` lacks get `NA`, and are no error.
#' @return A vector, or a plain data frame without its column of ids.
#' @noRd
align_samples <- function(x, view, arg = rlang::caller_arg(x), partial = FALSE) {
  force(arg)
  if (rlang::is_string(x) && x %in% names(view$sample_data)) {
    return(view$sample_data[[x]])
  }
  if (inherits(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  if (!is_plain_table(x)) {
    abort_argument(x, "a vector or a table of plain columns with a row for each sample", arg)
  }
  # As from tapply(), and from table(), which as.data.frame() would make long.
  if (length(dim(x)) == 1) x <- c(x)
  if (is.table(x)) x <- unclass(x)
  check_text(colnames(x), arg)
  keys <- matching_keys(x, view, arg)
  rows <- if (is.null(keys)) {
    rows_by_position(x, view, arg)
  } else {
    if (partial) check_partial_keys(keys, view, arg)
    rows_by_id(x, keys$ids, view$sample_ids, arg, partial)
  }
  if (length(dim(x)) != 2) {
    return(unname(x[rows]))
  }
  x <- as_frame(x)
  names(x) <- filled_names(names(x), length(x), arg)
  x[rows, setdiff(seq_along(x), keys$column), drop = FALSE]
}

# By default, a matrix's repeated row names go through make.names(), which not all text survives.
as_frame <- function(x, ...) as.data.frame(x, ..., make.names = NA)

#' Whether `x` is a vector, a matrix, or a data frame whose columns are vectors or lists
#' @noRd
is_plain_table <- function(x) {
  is_plain <- function(column) rlang::is_atomic(column) || is.list(column)
  is_flat <- rlang::is_atomic(x) && length(dim(x)) <= 2
  if (is.data.frame(x)) all(vapply(x, is_plain, NA)) else is_flat
}

#' What [align_samples()] needs of a view, for samples that are in none
#'
#' @param ids A character vector, or `NULL` for `n` samples without ids.
#' @noRd
named_samples <- function(ids, arg, n = length(ids)) {
  list(sample_ids = ids %||% paste0("V", seq_len(n)), has_sample_ids = !is.null(ids), arg = arg)
}

rows_by_position <- function(x, view, arg) {
  if (NROW(x) != n_samples(view)) {
    abort(c(
      "{.arg {arg}} describes {NROW(x)} sample{?s}, but {.arg {view$arg}} has {n_samples(view)}.",
      i = if (rlang::is_string(x)) "{.arg {view$arg}} has no sample data named {.val {x}}."
    ), "samples")
  }
  seq_len(NROW(x))
}

rows_by_id <- function(x, keys, ids, arg, partial) {
  if (identical(keys, ids)) {
    return(seq_along(ids))
  }
  if (!partial && !all(ids %in% keys)) {
    abort("{.arg {arg}} has no entry for these samples: {some_of(setdiff(ids, keys))}.", "samples")
  }
  is_copy <- duplicated(data.frame(keys, as_frame(x), row.names = NULL))
  unclear <- intersect(keys[duplicated(keys) & !is_copy], ids)
  if (length(unclear) > 0) {
    abort("Can't match {.arg {arg}} to the samples: {some_of(unclear)} stands twice.", "samples")
  }
  match(ids, keys)
}

# Row numbers that subsetting left behind would match some numbered samples by chance.
check_partial_keys <- function(keys, view, arg) {
  ids <- view$sample_ids
  if (keys$trust == 0 && !all(keys$ids %in% ids) && !all(ids %in% keys$ids)) {
    abort_keys("has no clear ids for the samples of", keys, view, arg)
  }
}

#' The keys by which `x` is matched, `NULL` to match by position, or an error
#' @noRd
matching_keys <- function(x, view, arg) {
  ids <- view$sample_ids
  candidates <- if (view$has_sample_ids) candidate_keys(x, ids)
  keys <- Find(function(keys) keys$found > 0, candidates)
  if (is.null(keys)) {
    foreign <- Find(function(keys) forbids_position(keys, ids), candidates)
    if (!is.null(foreign)) abort_keys("names other samples than", foreign, view, arg)
    return(NULL)
  }
  disagrees <- function(other) {
    other$trust == keys$trust && other$found == keys$found &&
      !identical(match(ids, other$ids), match(ids, keys$ids))
  }
  # Sorting a table leaves such numbers behind, and a run order is such numbers.
  is_counting <- keys$trust == 0 && setequal(keys$given, seq_along(keys$given))
  if (any(vapply(candidates, disagrees, NA)) || (is_counting && !identical(keys$ids, ids))) {
    abort_keys("has no clear ids for the samples of", keys, view, arg)
  }
  keys
}

#' Whether keys that match no sample are ids all the same
#' @noRd
forbids_position <- function(keys, ids) {
  are_placeholders <- function(ids) {
    all(has_pattern(ids, "^V[0-9]+$")) || identical(ids, paste0("X", seq_along(ids)))
  }
  # Such as 1041 for "P1041_blood" or "wave2_1041", in another order than the samples.
  is_reordered <- function(parts) {
    is_listed <- parts %in% keys$ids
    length(unique(parts[is_listed])) > length(unique(ids)) / 2 &&
      !identical(parts[is_listed], keys$ids[which(is_listed)])
  }
  numbers <- lapply(c("^[^1-9]*([0-9]+).*", ".*?0*([0-9]+)[^0-9]*$"), function(pattern) {
    sub(pattern, "\\1", printable(ids), perl = TRUE)
  })
  are_row_numbers <- is.null(keys$column) && all(has_pattern(keys$given, "^[0-9]+$"))
  !are_placeholders(ids) && !are_placeholders(keys$given) &&
    ((keys$trust > 0 && !are_row_numbers) || any(vapply(c(list(ids), numbers), is_reordered, NA)))
}

abort_keys <- function(problem, keys, view, arg) {
  abort(c(
    "{.arg {arg}} {problem} {.arg {view$arg}}.",
    x = "It has {some_of(keys$given, 3)}, and {.arg {view$arg}} has {some_of(view$sample_ids, 3)}.",
    i = "Put the samples' ids in its names or in a column named {.field sample}.",
    i = "To match by position, pass the values without names, row names or ids."
  ), "samples")
}
