# A column under such a name holds sample ids, even if they are numbers or some are repeated.
SAMPLE_ID_NAME <- "^(id|gsm|barcode|sample[._ ]?(id|name|no|number)?)s?$"
# Under such a name, distinct numbers are ids.
OTHER_ID_NAME <- "^(patient|subject|participant|donor)[._ ]?(id|no|number)?$|(^.|[._ ])id$|(?-i)ID$"
# Replicates and blanks leave at least this fraction of a column of ids distinct.
MIN_DISTINCT_IDS <- 0.8

#' Whatever in a vector or table could be the ids of its samples, the likeliest first
#'
#' @param x A vector, matrix or data frame.
#' @param ids A character vector, the ids of the samples in the data.
#' @return A list of keys. Each is a list of the ids as `given`, the same spelt as the data's `ids`,
#'   how many of those are `found`, any `column` that holds them, and the `trust` that they are ids:
#'   2 for names or a column so named, 1 for what looks like ids, 0 for what only might be.
#' @noRd
candidate_keys <- function(x, ids) {
  new_keys <- function(given, trust, column = NULL) {
    given <- id_text(given)
    spelt <- spelt_as(given, ids)
    found <- length(intersect(ids, spelt))
    # Any column has a few values in common with numbered samples.
    if (trust == 0 && found <= length(ids) / 2) found <- 0
    list(given = given, ids = spelt, found = found, column = column, trust = trust)
  }
  table <- if (NCOL(x) > 1) as_frame(x)
  trust <- unlist(Map(column_trust, table, names(table), length(unique(ids))))
  names <- if (length(dim(x)) < 2) names(x) else row_labels(x)
  keys <- c(
    lapply(which(!is.na(trust)), function(j) new_keys(table[[j]], trust[[j]], j)),
    lapply(array_positions(table), new_keys, 1, integer()),
    if (!is.null(names)) list(new_keys(names, 2)),
    if (is.null(names) && .row_names_info(x) > 0) list(new_keys(row.names(x), 0))
  )
  field <- function(name) vapply(keys, `[[`, 0, name)
  keys[order(field("trust") == 0, -field("found"), -field("trust"))]
}

sample_keys <- function(x, ids) {
  if (inherits(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  if (is_plain_table(x)) Find(function(keys) keys$found > 0, candidate_keys(x, ids))$ids
}

#' A column's `trust` for [candidate_keys()], or `NA` if it can't hold the ids of `n` samples
#' @noRd
column_trust <- function(column, name, n) {
  values <- if (NCOL(column) == 1 && could_name_samples(column)) unique(column[!is.na(column)])
  has_enough <- function(n) length(values) >= MIN_DISTINCT_IDS * n
  if (NCOL(column) == 1 && has_pattern(name, SAMPLE_ID_NAME)) {
    2
  } else if (length(values) == 0) {
    NA
  } else if (has_enough(length(column)) && look_like_ids(values, name)) {
    1
  } else if (has_enough(min(n, length(column)))) {
    0
  } else {
    NA
  }
}

# Proportions and indicators can't.
could_name_samples <- function(column) {
  is_text(column) || (is.numeric(column) && any(column >= 2, na.rm = TRUE))
}

#' Whether distinct values look like ids, and not like ages, weights or a run order
#' @noRd
look_like_ids <- function(values, name) {
  if (is_text(values) || !all(is.finite(values) & values >= 0 & values == round(values))) {
    return(is_text(values))
  }
  digits <- floor(log10(range(values))) + 1
  is_serial <- digits[1] >= 3 && length(values) > MIN_DISTINCT_IDS * (diff(range(values)) + 1)
  has_pattern(name, OTHER_ID_NAME) || is_serial || (digits[1] >= 5 && digits[1] == digits[2])
}

#' The ids that minfi and sesame give to the arrays of an Illumina sample sheet, in a list
#' @noRd
array_positions <- function(sheet) {
  pairs <- list(c("Sentrix_ID", "Sentrix_Position"), c("Slide", "Array"))
  lapply(Filter(function(pair) all(pair %in% names(sheet)), pairs), function(pair) {
    paste0(id_text(sheet[[pair[1]]]), "_", sheet[[pair[2]]])
  })
}

#' Ids as text, with 100000 where R would write 1e+05
#' @noRd
id_text <- function(ids) {
  ids <- as.character(ids)
  is_short <- grepl("^[1-9]([.][0-9]+)?e[+][0-9]{2}$", ids, useBytes = TRUE)
  replace(ids, is_short, sprintf("%.0f", as.numeric(ids[is_short])))
}

#' Keys spelt as the ids that they differ from by case, spaces, leading zeros or `make.names()`
#'
#' @param keys,ids Character vectors.
#' @noRd
spelt_as <- function(keys, ids) {
  ids <- unique(ids)
  if (all(ids %in% keys)) {
    return(keys)
  }
  # "CD4+" and "CD4-" are one name only to a side that has been through make.names().
  is_mangled <- function(text) identical(make.names(printable(text)), text)
  mangle <- if (is_mangled(ids) || is_mangled(keys)) make.names else identity
  fold <- function(text) {
    sub("^x?0*(?=[0-9]+$)", "", text_key(mangle(text_key(id_text(text)))), perl = TRUE)
  }
  folded <- fold(ids)
  found <- match(fold(keys), folded, incomparables = folded[duplicated(folded)])
  is_respelt <- !is.na(found) & !keys %in% ids & !ids[found] %in% keys
  replace(keys, is_respelt, ids[found[is_respelt]])
}

#' Text without what the eye passes over: odd spaces, Unicode form and, by default, case
#' @noRd
text_key <- function(text, map_case = TRUE) {
  text <- utf8::utf8_normalize(
    printable(text),
    map_case = map_case, map_compat = TRUE, remove_ignorable = TRUE
  )
  trimws(gsub("\\s+", " ", text, perl = TRUE))
}
