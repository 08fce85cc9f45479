# Beside its samples' names and its assays, a plate's table says where, when and how it was run.

RUN_NAME <- "^(date|run|plate|batch|rep(licate)?|operator)[._ ]?(id|no|name)?[.]?$"

# What labs call the column of their samples, besides `KEY_NAMES`.
SPECIMEN_NAME <- paste0(
  "^((specimen|patient|donor|subject|participant|probe)|(specimen|patient|donor|subject|",
  "participant|probe|lab|case|tube)[._ -]?(id|n[or]|number|name|code)|id|name)[.]?$"
)

#' [id_column()], which on a plate passes over columns about the run
#'
#' The next column may as well hold a group or a quality, so only a heading can show the samples.
#' @noRd
plate_id_column <- function(columns, roles, texts, in_header, request) {
  found <- id_column(columns, roles, texts, in_header, request)
  names <- names(columns)
  runs <- Filter(function(j) is_about_run(columns[[j]], names[j], request), union(found, texts))
  named <- which(roles == "sample" | has_pattern(names, SPECIMEN_NAME))
  named <- named[named %in% texts | vapply(columns[named], is_whole, NA)]
  is_clear <- !found %in% c(runs, named) | has_pattern(names[found], "sample")
  if (length(runs) == 0 || any(is_clear)) {
    return(found)
  }
  # A patient may have several samples.
  finest <- named[which.max(lengths(lapply(columns[named], unique)))]
  # Wells must not be pooled for having one date.
  utils::head(c(finest, runs[!vapply(columns[runs], anyDuplicated, 0)]), 1)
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
