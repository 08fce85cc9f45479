# Beside its samples' names and its assays, a plate's table says where, when and how it was run.

RUN_NAME <- "^(date|run|plate|batch|rep(licate)?|operator)[._ ]?(id|no|name)?[.]?$"

#' [id_column()], which looks first beyond any leading columns about the run
#' @noRd
plate_id_column <- function(columns, roles, texts, in_header, request) {
  later <- if (length(columns) > 1 && is_about_run(columns[[1]], names(columns)[1], request)) {
    plate_id_column(columns[-1], roles[-1], setdiff(texts - 1L, 0L), in_header, request)
  }
  if (length(later) > 0) later + 1L else id_column(columns, roles, texts, in_header, request)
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
