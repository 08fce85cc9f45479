MAX_SAMPLES <- 1e6
MAX_CPGS <- 3e7

#' See a user's data as CpGs by samples
#'
#' The one way in for methylation data. A view points at the user's numbers and never copies or
#' changes them. Read it with [view_matrix()], or in C with `view_load()` inside [map_blocks()].
#'
#' @param data File paths, or anything that [as_storage()] takes.
#' @param cpgs_in `"auto"`, `"rows"` or `"columns"`, as the user gave it.
#' @param default `"rows"`, `"columns"` or `"longer"`: where the CpGs are if nothing shows it.
#' @param samples The user's labels or covariates, or `NULL`: a hint at the orientation.
#' @param markers A character vector of CpG ids, or `NULL`. If given, the view holds just those
#'   that the data has, by site or by position, and in this order; none is an error.
#' @param label_columns `NULL`, or a character vector, possibly empty: the labels are inside the
#'   data, in these columns or its last ones.
#' @param workers A BiocParallel parameter object for [map_blocks()], or `NULL`.
#' @param scale,depth,reading,threads The user's arguments; see [methylation_data].
#' @param manifest,genome As for [cpg_locations()]: they place probe ids among positions.
#' @param arg A string, the argument's name.
#' @return A list. For callers: `cpg_ids` (unique sites), `sample_ids`, `has_cpg_ids`,
#'   `has_sample_ids`, `sample_data` (a data frame or `NULL`), `depth` (a view or `NULL`) and `arg`.
#'   The rest mirrors `view` in `view.h`.
#' @noRd
as_view <- function(data, cpgs_in = "auto", default = "rows", samples = NULL, markers = NULL,
                    label_columns = NULL, workers = NULL, scale = "auto", depth = NULL,
                    manifest = NULL, genome = NULL, reading = list(), threads = NULL,
                    arg = rlang::caller_arg(data)) {
  force(arg)
  if (missing(data)) abort("{.arg {arg}} is missing.", "argument")
  # A manifest takes seconds to read, so it is read once, and only if it is needed.
  delayedAssign("places", locate(markers, manifest, genome))
  request <- new_request(
    arg, reading, cpgs_in, scale, threads,
    default = default, samples = samples, markers = markers, has_labels = !is.null(label_columns),
    labels = c(label_columns, label_names(samples)),
    manifest = manifest, genome = genome, places = function() places
  )
  view <- with_sites(read_view(data, depth, request), request)
  view$workers <- check_workers(workers)
  view
}

# The columns of the data that the labels name, or that a table of them repeats.
label_names <- function(labels) {
  if (rlang::is_string(labels)) labels else if (length(dim(labels)) == 2) colnames(labels)
}

#' A view of the user's data with its ids as they are written, or pooled by position
#'
#' @inheritParams as_view
#' @inheritParams abort_input
#' @noRd
read_view <- function(data, depth, request) {
  if (is.vector(data, "list") && all(c("beta", "depth") %in% names(data))) {
    return(read_view(data[["beta"]], depth %||% data[["depth"]], request))
  }
  # Calls are pooled file by file, unless their depths come apart from them.
  pool <- function(view) pool_by_place(view, request)
  finish <- if (is.null(depth)) pool else identity
  view <- if (is_file_paths(data)) {
    read_files(data, request, finish)
  } else {
    finish(stored_view(as_storage(data, request), request))
  }
  if (!is.null(depth)) view <- pool(replace(view, "depth", list(given_depth(depth, view))))
  if (!is.null(view$pooled_ids)) check_markers_met(view, request)
  check_size(c(n_cpgs(view), n_samples(view)), request)
  if (!view$has_cpg_ids) report_strands(view$places, request)
  with_place_ids(view)
}

#' A view without its `places`, which become its ids if it has none
#' @noRd
with_place_ids <- function(view) {
  if (!view$has_cpg_ids && !is.null(view$places)) {
    view[c("cpg_ids", "has_cpg_ids")] <- list(place_ids(view$places), TRUE)
  }
  view$places <- NULL
  view
}

#' A view of all that is stored, with its orientation and its scale settled
#'
#' @param storage A list from [as_storage()].
#' @inheritParams abort_input
#' @noRd
stored_view <- function(storage, request) {
  if (any(storage$dim == 0) && is.null(storage$places)) {
    abort_input(request, "It holds no numbers: it is {storage$dim[1]} by {storage$dim[2]}.")
  }
  cpgs_in <- if (request$cpgs_in == "auto" || !is.null(storage$places %||% storage$is_long)) {
    storage$cpgs_in %||% infer_orientation(storage, request)
  } else {
    request$cpgs_in
  }
  margins <- if (cpgs_in == "rows") 1:2 else 2:1
  ids <- lapply(margins, function(margin) storage$dimnames[[margin]])
  check_not_bytes(ids[[2]], request$arg)
  size <- storage$dim[margins]
  if (is.null(storage$places)) check_size(size, request)
  view <- list(
    values = storage$values, cpgs_in = cpgs_in, scale = "stored",
    cpg_ids = ids[[1]] %||% seq_len(size[1]), has_cpg_ids = !is.null(ids[[1]]),
    sample_ids = ids[[2]] %||% paste0("V", seq_len(size[2])), has_sample_ids = !is.null(ids[[2]]),
    arg = request$arg, path = request$path
  )
  if (!is.null(storage$depth)) view$depth <- replace(view, "values", list(storage$depth))
  view$sample_data <- if (cpgs_in == "columns") storage$annotations else storage$sample_data
  view$places <- storage$places
  view$is_pooled <- storage$is_pooled
  if (is.null(storage$scale) && size[1] > 0) {
    return(settle_scale(view, request$scale))
  }
  c(view, stored_scale = storage$scale %||% "beta", is_converted = TRUE)
}

check_size <- function(size, request) {
  if (size[1] > MAX_CPGS || size[2] > MAX_SAMPLES) {
    abort(c(
      "{.arg {request$arg}} has {size[1]} CpGs and {size[2]} samples.",
      i = "The limits are 30 million CpGs and a million samples. Is {.arg cpgs_in} right?"
    ), "limit")
  }
}

n_cpgs <- function(view) length(view$cpg_ids)

n_samples <- function(view) length(view$sample_ids)

cpg_positions <- function(view) view$cpg_index %||% seq_len(n_cpgs(view))

sample_positions <- function(view) view$sample_index %||% seq_len(n_samples(view))

#' Part of a view, without a copy of the data
#'
#' @param view A view.
#' @param cpgs,samples Integer or logical indices, or `NULL` for all.
#' @noRd
subset_view <- function(view, cpgs = NULL, samples = NULL) {
  if (!is.null(cpgs)) {
    view$cpg_index <- cpg_positions(view)[cpgs]
    view$cpg_ids <- view$cpg_ids[cpgs]
  }
  if (!is.null(samples)) {
    view$sample_index <- sample_positions(view)[samples]
    view$sample_ids <- view$sample_ids[samples]
    view$sample_data <- view$sample_data[samples, , drop = FALSE]
  }
  if (!is.null(view$depth)) view$depth <- subset_view(view$depth, cpgs, samples)
  stopifnot(!anyNA(view$cpg_index), !anyNA(view$sample_index))
  view
}

#' Copy a view into a named matrix of CpGs by samples
#'
#' @param view A view, in memory or on disk, small enough to copy.
#' @param threads A whole number.
#' @noRd
view_matrix <- function(view, threads = 1L) {
  copy_view(view, threads)$values
}

#' The same as a list of `values` and their `range`, for [on_beta_scale()]
#' @noRd
copy_view <- function(view, threads = 1L) {
  copy <- .Call(ffi_view_matrix, in_memory(view), threads)
  dimnames(copy$values) <- list(view$cpg_ids, view$sample_ids)
  copy
}

#' A view of a matrix that the package made itself
#'
#' @param values A double matrix of CpGs by samples.
#' @noRd
matrix_view <- function(values) {
  list(
    values = values, cpgs_in = "rows", scale = "stored",
    cpg_ids = rownames(values) %||% as.character(seq_len(nrow(values))),
    sample_ids = colnames(values) %||% as.character(seq_len(ncol(values))),
    has_sample_ids = !is.null(colnames(values)), arg = "data"
  )
}
