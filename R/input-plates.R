# Beside its samples' names and its assays, a plate's table says where, when and how it was run.

RUN_NAME <-
  "^(run|plate|batch|rep(licate)?|operator)[._ ]?(id|no|name)?[.]?$|(^|[._ ])date([._ ]|$)"
# What labs call the column of their samples, besides `KEY_NAMES`.
SPECIMEN_NAME <- paste0(
  "^(sample|specimen|patient|donor|subject|participant|lab|case|tube|dna)[._ -]?",
  "(id|n[or]|number|name|code|label|#)[.]*$|^sample[.]+$"
)

#' [id_column()], which passes over a plate's leading columns about the run
#'
#' The next column may as well hold a group or a quality, so only a heading can show the samples.
#' @noRd
plate_id_column <- function(columns, roles, texts, in_header, request) {
  found <- id_column(columns, roles, texts, in_header, request)
  names <- names(columns)
  runs <- Filter(function(j) is_about_run(columns[[j]], names[j], request), union(found, texts))
  leading <- 1 + numbers_rows(columns[[1]], names[1])
  if (!any(c(leading, found) %in% runs)) {
    return(found)
  }
  named <- which(roles == "sample" | has_pattern(names, SPECIMEN_NAME))
  named <- named[named %in% texts | vapply(columns[named], is_whole, NA)]
  named <- union(named, setdiff(found, runs))
  is_sample <- has_pattern(names[named], "^(sample|specimen)")
  sizes <- lengths(lapply(columns[named], unique))
  may_name <- is_sample | (sizes > 1 & !vapply(columns[named], is_row_number, NA))
  # A patient may have several samples, and wells must not be pooled for having one date.
  ranked <- intersect(named[order(!is_sample, -sizes)], named[may_name])
  utils::head(c(ranked, runs[!vapply(columns[runs], anyDuplicated, 0)]), 1)
}

#' Whether a plate's column says where or when its wells were measured, and not what they hold
#' @noRd
is_about_run <- function(column, name, request) {
  # Among labelled samples, the next column of text may be their type.
  is_plate <- !request$has_labels && is.null(request$samples)
  is_well <- has_pattern(name, "^(well|pos)") && looks_like_cpgs(column, "^[A-P][0-9]{1,2}$")
  is_plate && (is_well || (has_pattern(name, RUN_NAME) && anyDuplicated(column) > 0))
}

#' Set aside the other numbers of a table whose columns are mostly the markers that are wanted
#'
#' Beside a lab's own names for its assays, an amount of DNA would count towards the scale.
#'
#' @inheritParams without_intensities
#' @noRd
without_other_numbers <- function(columns, roles, odd, row_ids, request) {
  markers <- request$markers
  others <- odd[roles[odd] == "value"]
  if (is.null(markers) || length(others) == 0 || request$has_labels) {
    return(roles)
  }
  others <- others[!names(columns)[others] %in% respelled(markers)]
  rows <- c(row_ids, unlist(lapply(columns[roles == "row"], as_text), use.names = FALSE))
  is_unclear <- any(roles %in% c("id", "chr", "depth"), rows %in% markers) ||
    2 * length(others) >= sum(roles == "value")
  if (is_unclear) roles else replace(roles, others, "aside")
}
