#' Count, mean and variance of every CpG in every class of samples
#'
#' @param view A view.
#' @param classes A factor along the samples. Those with NA are in no class.
#' @param threads A whole number.
#' @return A list of `count` (values that are finite), `mean` (NaN of none) and `variance` (0 of
#'   fewer than two), each a matrix of CpGs by classes, and the `range` of the view.
#' @noRd
class_moments <- function(view, classes, threads = 1L) {
  stopifnot(length(classes) == n_samples(view))
  parts <- map_blocks(view, block_moments, classes, threads)
  moments <- lapply(c(count = "count", mean = "mean", variance = "variance"), function(field) {
    values <- stack_rows(lapply(parts, `[[`, field))
    dimnames(values) <- list(view$cpg_ids, levels(classes))
    values
  })
  c(moments, list(range = merge_ranges(lapply(parts, `[[`, "range"))))
}

block_moments <- function(block, classes, threads) {
  .Call(ffi_class_moments, block, as.integer(classes), nlevels(classes), threads)
}

stack_rows <- function(matrices) {
  if (length(matrices) == 1) matrices[[1]] else do.call(rbind, matrices)
}

merge_ranges <- function(ranges) {
  bounds <- matrix(unlist(ranges), 2)
  c(min(bounds[1, ]), max(bounds[2, ]))
}

#' Replace missing values with the mean of their CpG, among all samples or in their sample's class
#'
#' @param values A double matrix of CpGs by samples.
#' @param means A double vector along the CpGs, or a matrix of CpGs by classes. `NULL` takes the
#'   means of `values`, and 0.5 for a CpG that has no value.
#' @param classes A factor or integer vector along the samples: each one's column of `means`.
#' @noRd
fill_with_means <- function(values, means = NULL, classes = rep(1L, ncol(values))) {
  if (!anyNA(values)) {
    return(values)
  }
  if (is.null(means)) {
    means <- rowMeans(values, na.rm = TRUE)
    means[is.na(means)] <- 0.5
  }
  gaps <- which(is.na(values), arr.ind = TRUE)
  replace(values, gaps, as.matrix(means)[cbind(gaps[, 1], as.integer(classes)[gaps[, 2]])])
}
