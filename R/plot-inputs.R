#' Check that an argument is a table with rows, and return it as a plain data frame
#'
#' @param x Any object: the argument's value.
#' @param arg A string, the argument's name.
#' @noRd
check_table <- function(x, arg = rlang::caller_arg(x)) {
  force(arg)
  if (isS4(x) && methods::is(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  if (!is.data.frame(x) || nrow(x) == 0) abort_argument(x, "a data frame with rows", arg)
  list2DF(as.list(x))
}

#' The column of a user's table that an argument names
#'
#' @param table A data frame.
#' @param name Any object: the argument's value.
#' @param type `"any"`, `"numeric"` or `"logical"`. Zeros and ones pass as logical.
#' @param arg A string, the argument's name.
#' @noRd
table_column <- function(table, name, type = "any", arg = rlang::caller_arg(name)) {
  if (!check_string(name, arg) %in% names(table)) {
    abort(c(
      "There is no column {.val {name}}, which {.arg {arg}} asks for.",
      i = "The columns are {some_of(names(table), 20)}."
    ), "argument")
  }
  column <- table[[name]]
  fits <- switch(type,
    any = is.atomic(column),
    numeric = is.numeric(column),
    logical = is.logical(column) || is_indicator(column)
  )
  if (!fits || NCOL(column) > 1) {
    abort(
      "Column {.val {name}} must be {if (type == 'any') 'a plain vector' else type}, not
       {describe_value(column)}.",
      "argument"
    )
  }
  if (type == "logical") column %in% c(TRUE, "1") else check_text(column, name)
}

#' The rows of `meta_data` that describe some samples, with their true labels
#'
#' @param samples A view, or a list from [named_samples()]. Ids may repeat.
#' @param meta_data,sample_id_column,true_label_column As the user gave them.
#' @param types A character vector of the plot's cell types, whose spelling the labels take.
#' @return A list of `labels`, a character vector, and `rows`, a data frame. Both run along the
#'   samples and hold `NA` for those that `meta_data` lacks.
#' @noRd
sample_metadata <- function(samples, meta_data, sample_id_column, true_label_column, types) {
  meta_data <- check_table(meta_data)
  keys <- id_text(table_column(meta_data, sample_id_column))
  labels <- one_spelling(as.character(table_column(meta_data, true_label_column)), "meta_data")
  labels <- spelt_as_types(labels, unique(types))
  # Rows that give one sample the same label count as one.
  entries <- paste(match(keys, keys), match(labels, labels))
  first_rows <- stats::setNames(match(entries, entries), keys)
  rows <- align_samples(first_rows, samples, "meta_data", partial = TRUE)
  unlabelled <- samples$sample_ids[is.na(labels[rows])]
  if (length(unlabelled) == length(rows)) {
    abort("Column {.val {true_label_column}} labels none of the samples.", "samples")
  }
  if (length(unlabelled) > 0) {
    inform("{.arg meta_data} has no label for {some_of(unlabelled)}.", "samples")
  }
  list(labels = labels[rows], rows = meta_data[rows, , drop = FALSE])
}

#' Distinct types in the order in which plots list them
#'
#' @param types A character vector.
#' @noRd
ordered_types <- function(types) {
  types <- unique(types[!is.na(types)])
  if (length(types) == 0) types else types[natural_order(types)]
}

# Legends get another column beyond this many keys.
LEGEND_ROWS <- 16

type_legend <- function(n_types) {
  ggplot2::guide_legend(ncol = ceiling(n_types / LEGEND_ROWS))
}
