#' The number of calls behind each value of [view_matrix()], or `NULL` if that is not known
#'
#' @inheritParams view_matrix
#' @noRd
view_depth <- function(view, threads = 1L) {
  if (is.null(view$depth)) {
    return(NULL)
  }
  betas <- view_matrix(view, threads)
  depth <- replace(view_matrix(view$depth, threads), is.na(betas), 0)
  if (anyNA(depth) || !is_within(range(depth, 0), c(0, 2^53))) {
    abort("{.arg depth} must hold a count wherever {.arg {view$arg}} has a value.", "depth")
  }
  `dimnames<-`(depth, dimnames(betas))
}

#' The user's `depth` as a view, in the order of the data's
#' @noRd
given_depth <- function(depth, view) {
  if (is.character(depth)) abort_argument(depth, "a matrix or a data frame of counts", "depth")
  request <- new_request("depth", cpgs_in = view$cpgs_in, scale = "beta")
  storage <- if (is.data.frame(depth)) {
    is_key <- has_pattern(names(depth), paste(c(ID_NAME, KEY_NAMES), collapse = "|")) &
      !names(depth) %in% c(view$sample_ids, view$cpg_ids)
    request$columns <- list(value = which(vapply(depth, is.numeric, NA) & !is_key))
    frame_storage(depth, request)
  } else {
    is_vector <- is.numeric(depth) && length(dim(depth)) < 2
    matrix_storage(if (is_vector) as.matrix(depth) else depth, "depth")
  }
  depth <- with_place_ids(stored_view(storage, request))
  if (depth$has_cpg_ids) view <- with_place_ids(view)
  order_of <- function(field) {
    own <- depth[[field]]
    wanted <- view[[field]]
    has_ids <- depth[[paste0("has_", field)]] && view[[paste0("has_", field)]]
    if (!has_ids || identical(own, wanted)) {
      if (length(own) != length(wanted)) NA
    } else {
      match(wanted, if (!anyDuplicated(own)) own)
    }
  }
  cpgs <- order_of("cpg_ids")
  samples <- order_of("sample_ids")
  if (anyNA(c(cpgs, samples))) {
    abort(c(
      "{.arg depth} must have the CpGs and samples of {.arg {view$arg}}, and its orientation.",
      i = "It has {n_cpgs(depth)} CpG{?s} ({some_of(depth$cpg_ids, 2)}) and
           {n_samples(depth)} sample{?s} ({some_of(depth$sample_ids, 2)})."
    ), "depth")
  }
  subset_view(depth, cpgs, samples)
}
