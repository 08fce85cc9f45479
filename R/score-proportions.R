# Unconstrained solvers overshoot 0 and 1 a little. Beyond this, the values are not proportions.
PROPORTION_LIMITS <- c(-0.5, 1.5)

#' Proportions as a double matrix of samples by named types
#'
#' @param x A `deconvolution`, a matrix, a data frame (wide, or long with `cell_type` and
#'   `proportion`), or one sample as a vector.
#' @param arg A string, the argument's name.
#' @param prefix A string from which unnamed columns get their names.
#' @param view,partial As for [align_samples()]. With a `NULL` view the rows stay as they are.
#' @noRd
as_proportions <- function(x, arg, prefix = "V", view = NULL, partial = FALSE) {
  table <- wide_proportions(x, arg)
  is_numeric <- if (is.data.frame(table)) any(vapply(table, is.numeric, NA)) else is.numeric(table)
  if (!is_numeric || length(dim(table)) != 2 || any(dim(table) == 0)) {
    abort_argument(x, "proportions, with samples in rows and types in columns", arg)
  }
  colnames(table) <- colnames(table) %||% paste0(prefix, seq_len(ncol(table)))
  if (anyDuplicated(colnames(table))) check_types(colnames(table), arg)
  if (is.data.frame(table)) check_no_text_proportions(table, arg)
  if (!is.null(view)) table <- align_samples(table, view, arg, partial)
  values <- check_proportions(if (is.data.frame(table)) frame_proportions(table) else table, arg)
  lacking <- if (partial) view$sample_ids[rowSums(!is.na(values)) == 0]
  if (length(lacking) > 0) {
    inform("Leaving out the samples that {.arg {arg}} lacks: {some_of(lacking)}.", "samples")
  }
  values + 0
}

check_proportions <- function(values, arg) {
  strays <- values[which(values < PROPORTION_LIMITS[1] | values > PROPORTION_LIMITS[2])]
  if (length(strays) > 0) {
    abort(c(
      "{.arg {arg}} must hold proportions from 0 to 1, unlike {some_of(strays)}.",
      i = "Divide percentages by 100."
    ), "scale")
  }
  values
}

# One "n.d." turns a column into text, and its type would be passed over like a column of notes.
check_no_text_proportions <- function(table, arg) {
  has_fractions <- function(column) any(has_pattern(column, "^ *0?[.,][0-9]+ *$"))
  columns <- names(Filter(has_fractions, Filter(is_text, table)))
  if (length(columns) > 0) {
    abort(c(
      "{.arg {arg}} has text among the proportions of {some_of(columns)}.",
      i = "Make them numbers, with NA for those that are unknown."
    ), "argument")
  }
}

is_number_vector <- function(x) rlang::is_bare_numeric(x) && length(dim(x)) < 2

wide_proportions <- function(x, arg) {
  sample <- intersect(c("sample_id", "sample"), names(x))[1]
  if (inherits(x, "deconvolution")) {
    x$proportions
  } else if (!is.data.frame(x)) {
    if (is_number_vector(x)) t(x) else x
  } else if (!is.na(sample) && all(c("cell_type", "proportion") %in% names(x))) {
    widen_proportions(id_text(x[[sample]]), x$cell_type, x$proportion, arg)
  } else {
    as.data.frame(x)
  }
}

frame_proportions <- function(table) {
  are_ids <- function(keys) keys$trust > 0 || is.null(keys$column)
  keys <- Find(are_ids, candidate_keys(table, character()))
  is_type <- vapply(table, is.numeric, NA) & !has_pattern(names(table), SAMPLE_ID_NAME)
  is_type[keys$column] <- FALSE
  `rownames<-`(as.matrix(table[is_type]), keys$given)
}

widen_proportions <- function(sample, type, proportion, arg) {
  ids <- list(unique(sample), unique(as.character(type)))
  cells <- match(sample, ids[[1]]) + (match(type, ids[[2]]) - 1) * length(ids[[1]])
  if (anyDuplicated(cells)) {
    abort(
      "{.arg {arg}} has several rows for one type of {some_of(unique(sample[duplicated(cells)]))}.",
      "samples"
    )
  }
  replace(array(NA_real_, lengths(ids), ids), cells, proportion)
}
