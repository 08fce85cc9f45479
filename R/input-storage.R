#' Unwrap a user's object, without copying its numbers
#'
#' @param data A matrix, data frame, vector, DelayedMatrix or Bioconductor container.
#' @inheritParams abort_input
#' @return A list: `values` (a double matrix, a list of double columns or a DelayedMatrix) with its
#'   `dim` and `dimnames`. What the container shows may follow: `cpgs_in`, `scale`, `depth` (stored
#'   like the values), the `places` of the rows, the heading of their ids as `id_name`, and data
#'   frames of `annotations` along the rows or `sample_data` along the columns.
#' @noRd
as_storage <- function(data, request) {
  arg <- request$arg
  is_a <- function(class) isS4(data) & inherits(data, class)
  if (any(!is.null(request$sheet), request$encoding != "UTF-8")) {
    abort("{.arg sheet} and {.arg encoding} apply only to files.", "argument")
  } else if (is.data.frame(data) || is_a("DataFrame")) {
    frame_storage(data, request)
  } else if (!is.null(request$columns)) {
    abort("{.arg columns} applies only to data frames and files.", "argument")
  } else if (is_a("SummarizedExperiment")) {
    check_not_bytes(colnames(data), arg)
    storage <- assay_storage(as.list(SummarizedExperiment::assays(data)), request)
    storage$sample_data <- as.data.frame(SummarizedExperiment::colData(data), optional = TRUE)
    with_ranges(storage, data, request)
  } else if (is_a("eSet")) {
    storage <- assay_storage(as.list(Biobase::assayData(data)), request)
    c(storage, list(sample_data = Biobase::pData(data)))
  } else if (is.numeric(data) && length(dim(data)) < 2) {
    c(matrix_storage(as.matrix(data), arg), cpgs_in = "rows")
  } else if (is.matrix(data) && !is.null(colnames(data))) {
    set_columns_aside(matrix_storage(data, arg), request)
  } else {
    matrix_storage(data, arg)
  }
}

is_file_paths <- function(data) is.character(data) && is.null(dim(data)) && length(data) > 0

is_on_disk <- function(values) isS4(values) && methods::is(values, "DelayedMatrix")

assay_storage <- function(assays, request) {
  find <- function(...) Find(Negate(is.null), assays[match(c(...), tolower(names(assays)))])
  betas <- if (length(assays) == 1) assays[[1]] else find("beta", "betas", "exprs")
  methylated <- find("meth", "methylated", "m")
  depth <- if (length(assays) > 1) find("cov", "coverage", "depth", "total")
  other <- depth %||% find("unmeth", "unmethylated", "u")
  top <- function(assay) as.vector(as.matrix(utils::head(assay, TOP_ROWS)))
  is_pair <- all(is.null(betas), !is.null(methylated), !is.null(other))
  # An assay named M may hold M-values.
  is_ratio <- is_pair && !any(top(methylated) < 0, na.rm = TRUE)
  if (is_ratio) {
    total <- depth %||% (methylated + other)
    betas <- methylated / total
    # An array's intensities are no counts of reads.
    some <- top(total)
    is_array <- looks_like_cpgs(rownames(total), "^cg") && typical_size(some) > 1000
    if (is_whole(some) && !is_array) depth <- total
  }
  betas <- betas %||% find("m") %||% abort_input(
    request, "It is unclear which of its assays holds methylation: {some_of(names(assays))}.",
    "Name one {.val beta} or {.val M}, or pass that assay itself."
  )
  depth <- if (!is.null(depth)) matrix_storage(depth, request$arg)$values
  known <- list(cpgs_in = "rows", depth = depth, scale = if (is_ratio) "beta")
  c(matrix_storage(betas, request$arg), known)
}

#' Add the places of an experiment's rows, from its ranges or, as methrix has them, its row data
#' @noRd
with_ranges <- function(storage, experiment, request) {
  ids <- storage$dimnames[[1]]
  is_numbered <- all(has_pattern(spread_of(ids), "^[0-9]+$"))
  if (looks_like_cpgs(ids) || (!is_numbered && is.null(request$markers))) {
    return(storage)
  }
  ranges <- SummarizedExperiment::rowRanges(experiment)
  ranges <- as.data.frame(
    if (inherits(ranges, "GRanges")) unname(ranges) else SummarizedExperiment::rowData(experiment)
  )
  names(ranges)[has_pattern(names(ranges), KEY_NAMES[["chr"]])] <- "seqnames"
  if (all(c("seqnames", "start") %in% names(ranges))) {
    start <- ranges$start
    end <- ranges[["end"]] %||% start
    is_reverse <- are_reverse(ranges[["strand"]], start, end, !is.null(storage$depth), request)
    storage$places <- new_places(as.character(ranges$seqnames), start - is_reverse, end)
    storage$is_pooled <- any(is_reverse)
    if (is_numbered) storage$dimnames <- list(NULL, storage$dimnames[[2]])
  }
  storage
}

matrix_storage <- function(data, arg) {
  if (is.data.frame(data) || (isS4(data) && methods::is(data, "Matrix"))) data <- as.matrix(data)
  is_numeric <- if (is_on_disk(data)) {
    reading_disk(DelayedArray::type(data), arg) %in% c("double", "integer")
  } else {
    is.matrix(data) && (is.numeric(data) || (is.logical(data) && all(is.na(data))))
  }
  if (!is_numeric) {
    abort(c(
      "{.arg {arg}} must hold numbers, but is {describe_value(data)} and type {typeof(data)}.",
      i = "Use a numeric matrix, a data frame, a SummarizedExperiment or a file path."
    ), "input")
  }
  if (is.matrix(data) && !is.double(data)) storage.mode(data) <- "double"
  list(values = data, dim = dim(data), dimnames = reading_disk(dimnames(data), arg))
}

frame_storage <- function(data, request) {
  if (isS4(data)) data <- as.data.frame(data, optional = TRUE)
  check_not_bytes(names(data), request$arg)
  columns <- unclass(data)
  attributes(columns) <- list(names = names(data) %||% character(length(data)))
  other <- columns[!.Call(ffi_is_plain_double, columns)]
  nested <- names(Filter(function(x) !is.atomic(x) || NCOL(x) > 1, other))
  if (length(nested) > 0) abort_input(request, "Columns are lists or tables: {some_of(nested)}.")
  if (any(dim(data) == 0)) abort_input(request, "It is empty.")
  lapply(c(other, list(attr(data, "row.names"))), check_not_bytes, request$arg)
  header <- paste(utils::head(names(columns), TOP_ROWS), collapse = " ")
  refuse_other_tables(header, request)
  if (has_pattern(header, "^(chr[0-9XYM]+|cg[0-9]+) X?[0-9][0-9.e+]*( |$)") && is_text(data[[1]])) {
    abort_input(request, "Its names are a row of data.", "Read it with {.code header = FALSE}.")
  }
  ids <- row_labels(data)
  # Repeating rows, or rbind(), turns row numbers into text such as "1.1".
  is_keyed <- any(has_pattern(utils::head(names(columns), TOP_ROWS), OWN_KEY_NAME))
  if (is_keyed && all(has_pattern(spread_of(ids), "^[0-9]+([.][0-9]+)?$"))) ids <- NULL
  storage <- table_storage(columns, request, ids)
  # read.csv(row.names = 1) makes numeric ids into such row names.
  if (is.null(c(storage$dimnames[[1]], storage$places$chr)) && .row_names_info(data) > 0) {
    storage$dimnames[[1]] <- row.names(data)
  }
  storage
}

#' Row names that somebody gave, as opposed to row numbers
#'
#' @param table A data frame or a matrix.
#' @noRd
row_labels <- function(table) {
  labels <- if (is.data.frame(table)) .row_names_info(table, 0L) else rownames(table)
  if (is.character(labels)) labels
}
