#' Labels as one column of positives per target
#'
#' @param labels A table of indicator columns or with a column of classes, a vector of classes, a
#'   logical or 0/1 vector, the name of a column of the view's sample data, or `NULL` for that data.
#' @param view A view.
#' @param targets A character vector of the columns or classes wanted, or `NULL` for all.
#' @param arg A string, the argument's name.
#' @param is_test A flag: a target may then have no positive sample.
#' @return A logical matrix of samples by targets, with column names.
#' @noRd
as_targets <- function(labels, view, targets = NULL, arg = "labels", is_test = FALSE) {
  labels <- aligned_labels(labels, view, arg)
  if (is.data.frame(labels)) labels <- label_source(labels, targets, arg, is_test)
  positives <- if (is.data.frame(labels)) {
    indicator_matrix(labels, view, arg)
  } else if (is_indicator(labels) && length(targets) <= 1 && !any(targets %in% labels)) {
    indicator_matrix(list2DF(stats::setNames(list(labels), targets %||% "target")), view, arg)
  } else {
    class_matrix(label_factor(labels, view, arg))
  }
  select_targets(positives, targets, arg, is_test)
}

#' Labels as a factor with each sample's one class
#'
#' @inheritParams as_targets
#' @noRd
as_classes <- function(labels, view, arg = "labels") {
  labels <- aligned_labels(labels, view, arg)
  if (is.data.frame(labels)) labels <- label_source(labels, NULL, arg, is_test = FALSE)
  if (!is.data.frame(labels)) {
    return(label_factor(labels, view, arg))
  }
  positives <- indicator_matrix(labels, view, arg)
  unclear <- rowSums(positives) != 1
  if (any(unclear)) {
    abort(
      "{.arg {arg}} must give each sample one type, unlike {some_of(view$sample_ids[unclear])}.",
      "labels"
    )
  }
  types <- colnames(positives)
  droplevels(factor(types[max.col(positives, "first")], unique(types)))
}

#' Studies or donors as a factor along the samples, or `NULL`
#'
#' @param groups Anything that [align_samples()] takes, with one column, or `NULL`.
#' @inheritParams align_samples
#' @noRd
as_groups <- function(groups, view, arg = "groups") {
  if (!is.null(groups)) label_factor(align_column(groups, view, arg), view, arg)
}

align_column <- function(x, view, arg) {
  x <- align_samples(x, view, arg)
  if (NCOL(x) != 1) abort_argument(x, "a vector with a value for each sample", arg)
  if (is.data.frame(x)) x[[1]] else x
}

#' A factor without unused levels, ordered the same in every locale
#'
#' @param labels A vector in the order of the samples.
#' @param view A view, or `NULL` to allow missing labels.
#' @noRd
label_factor <- function(labels, view, arg) {
  if (!(is_text(labels) || is.numeric(labels) || is.logical(labels))) {
    abort_argument(labels, "text, a factor or numbers", arg)
  }
  if (is_text(labels)) labels <- one_spelling(labels, arg)
  if (!is.null(view)) check_labelled(is.na(labels), view, arg)
  factor(labels, unique(as.character(sort(unique(labels), method = "radix"))))
}

#' Give labels that differ only by [text_key()] their commonest spelling, and blank ones `NA`
#'
#' @param labels A character vector or a factor, as is the result.
#' @noRd
one_spelling <- function(labels, arg) {
  text <- trimws(enc2utf8(as.character(check_text(labels, arg))), whitespace = "[\\h\\v]")
  spellings <- unique(text)
  spellings <- spellings[order(-tabulate(match(text, spellings)))]
  keys <- text_key(spellings)
  usual <- spellings[match(keys, keys, incomparables = "")]
  odd <- which(text_key(spellings, map_case = FALSE) != text_key(usual, map_case = FALSE))
  if (length(odd) > 0) {
    warn("Reading {some_of(spellings[odd])} in {.arg {arg}} as {some_of(usual[odd])}.", "labels")
  }
  text <- usual[match(text, spellings)]
  if (is.factor(labels)) factor(text, unique(text[order(labels)])) else text
}

#' As `match()`, but case and outer spaces count only where they tell two types apart
#'
#' @param types,among Character vectors, each without repeats.
#' @noRd
match_types <- function(types, among) {
  keys <- lapply(list(types, among), text_key)
  is_unclear <- keys[[1]] %in% unlist(lapply(keys, function(key) key[duplicated(key)]))
  ifelse(is_unclear, match(types, among), match(keys[[1]], keys[[2]]))
}

#' Labels spelt as the types that they match by [match_types()]
#'
#' @param labels A character vector, and `types` one without repeats.
#' @noRd
spelt_as_types <- function(labels, types) {
  distinct <- unique(labels)
  same <- match_types(distinct, types)[match(labels, distinct)]
  replace(labels, !is.na(same), types[same[!is.na(same)]])
}

check_labelled <- function(is_missing, view, arg) {
  if (any(is_missing)) {
    abort(c(
      "{.arg {arg}} is missing for these samples: {some_of(view$sample_ids[is_missing])}.",
      i = "Fill it in, or leave those samples out."
    ), "labels")
  }
}

aligned_labels <- function(labels, view, arg) {
  if (!is.null(labels)) {
    return(align_samples(labels, view, arg))
  }
  if (length(view$sample_data) == 0) {
    abort("{.arg {arg}} is needed, since {.arg {view$arg}} holds no labels.", "labels")
  }
  names <- filled_names(names(view$sample_data), length(view$sample_data), view$arg)
  stats::setNames(view$sample_data, names)
}

#' The part of a table that holds the labels: indicator columns, or one vector of classes
#'
#' @param table A data frame.
#' @inheritParams as_targets
#' @noRd
label_source <- function(table, targets, arg, is_test) {
  named <- intersect(targets, names(table))
  if (length(named) > 0) {
    return(table[named])
  }
  indicators <- vapply(table, is_indicator, NA)
  classes <- class_columns(table, targets)
  if (is.null(targets) && any(indicators)) {
    if (!are_types(table[indicators], table[classes])) abort_unclear_labels(table, targets, arg)
    return(table[indicators])
  }
  if (length(classes) == 1) {
    return(table[[classes]])
  }
  if (is_test && any(indicators)) {
    return(table[indicators])
  }
  abort_unclear_labels(table, targets, arg)
}

#' Whether indicator columns are the cell types, and not something like sex beside a column of them
#'
#' @param indicators,classes Data frames of 0/1 columns, and of columns that could hold classes.
#' @noRd
are_types <- function(indicators, classes) {
  classes <- Filter(function(column) length(unique(column)) > 1, classes)
  patterns <- do.call(paste, unname(indicators))
  follow <- function(class) all(patterns == patterns[match(class, class)])
  positives <- Reduce(`+`, lapply(indicators, `%in%`, c(1, "TRUE")))
  length(classes) == 0 || (length(indicators) > 1 && all(positives <= 1)) ||
    any(vapply(classes, follow, NA))
}

abort_unclear_labels <- function(table, targets, arg) {
  abort(c(
    if (is.null(targets)) {
      "Can't tell which columns of {.arg {arg}} hold the labels."
    } else {
      "No one column of {.arg {arg}} is named {some_of(targets)} or holds such labels."
    },
    i = "Its columns are {some_of(names(table), 20)}.",
    i = "To use a column of cell types, pass that column alone."
  ), "labels")
}

class_columns <- function(table, targets) {
  is_id <- vapply(table, function(column) is_text(column) && !anyDuplicated(column), NA)
  which(vapply(table, function(column) {
    if ((length(table) == 1 || (sum(!is_id) == 1 && is.numeric(column))) && !is_indicator(column)) {
      TRUE
    } else if (is.null(targets)) {
      is_text(column) && anyDuplicated(column) > 0
    } else {
      any(targets %in% column)
    }
  }, NA))
}

is_indicator <- function(column) {
  values <- if (is.atomic(column)) unique(column[!is.na(column)])
  length(values) > 0 && all(as.character(values) %in% c("0", "1", "FALSE", "TRUE"))
}

indicator_matrix <- function(table, view, arg) {
  columns <- lapply(seq_along(table), function(j) {
    column <- table[[j]]
    if (is.atomic(column)) check_labelled(is.na(column), view, paste0(arg, "$", names(table)[j]))
    if (!is_indicator(column)) {
      abort(c(
        "Column {.val {names(table)[j]}} of {.arg {arg}} must hold 0 and 1, or FALSE and TRUE.",
        x = "It holds {some_of(unique(unlist(column)))}.",
        i = "For a column of cell types, pass the column itself as {.arg {arg}}."
      ), "labels")
    }
    as.character(column) %in% c("1", "TRUE")
  })
  matrix(unlist(columns), nrow(table), dimnames = list(NULL, names(table)))
}

class_matrix <- function(classes) {
  positives <- outer(as.integer(classes), seq_len(nlevels(classes)), `==`)
  colnames(positives) <- levels(classes)
  positives
}

select_targets <- function(positives, targets, arg, is_test) {
  if (!is.null(targets)) colnames(positives) <- spelt_as_types(colnames(positives), targets)
  present <- colnames(positives)[colSums(positives) > 0]
  targets <- targets %||% unique(present)
  absent <- setdiff(targets, present)
  if (!is_test && (length(absent) > 0 || length(targets) == 0)) {
    abort(c(
      "{.arg {arg}} has no sample of {if (length(absent) > 0) some_of(absent) else 'any type'}.",
      i = if (length(present) > 0) "It has {some_of(present)}."
    ), "labels")
  }
  if (is_test && length(absent) == length(targets)) {
    warn("{.arg {arg}} has no sample of {some_of(targets)}, so the metrics are NA.", "labels")
  }
  selected <- positives[, match(targets, colnames(positives)), drop = FALSE]
  selected[is.na(selected)] <- FALSE
  colnames(selected) <- targets
  selected
}
