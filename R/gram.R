# The samples' cross-products then take 3.2 GB.
MAX_GRAM_SAMPLES <- 20000L
# Up to this size, all eigenvectors take less time than loading a truncated solver.
MAX_FULL_EIGEN <- 200

check_gram_size <- function(view) {
  if (n_samples(view) > MAX_GRAM_SAMPLES) {
    abort(c(
      "{.arg {view$arg}} has {n_samples(view)} samples, and the limit is {MAX_GRAM_SAMPLES}.",
      i = "Use a subset of the samples."
    ), "limit")
  }
}

#' Cross-products of the samples, after centring each CpG
#'
#' Its eigenvectors are the samples' principal components. A missing value counts as its CpG's mean.
#'
#' @param view A view.
#' @param weights A finite, non-negative double vector along the CpGs, or `NULL` for ones.
#' @param threads A whole number.
#' @return A symmetric matrix of samples by samples, without names.
#' @noRd
sample_gram <- function(view, weights = NULL, threads = 1L) {
  weights <- as.double(weights %||% rep(1, n_cpgs(view)))
  stopifnot(length(weights) == n_cpgs(view))
  Reduce(`+`, map_blocks(view, block_gram, weights, threads))
}

block_gram <- function(block, weights, threads) {
  .Call(ffi_sample_gram, block, weights[block$offset + seq_len(n_cpgs(block))], threads)
}

#' Multiply a view by a matrix, with missing values as 0
#'
#' @param view A view.
#' @param directions A double matrix with a row for each sample, and a column or more.
#' @param threads A whole number.
#' @return A matrix of CpGs by directions, without names.
#' @noRd
project_cpgs <- function(view, directions, threads = 1L) {
  stopifnot(nrow(directions) == n_samples(view), ncol(directions) > 0)
  stack_rows(map_blocks(view, block_projection, t(directions), threads))
}

block_projection <- function(block, directions, threads) {
  .Call(ffi_project_cpgs, block, directions, threads)
}

#' Multiply the samples of a view by a matrix, with missing values as 0
#'
#' @param view A view in memory.
#' @param loadings A double matrix with a row for each CpG.
#' @param weights A double vector along the CpGs.
#' @param threads A whole number.
#' @return A list of the `products` (samples by loadings) and each sample's weighted `squares`.
#' @noRd
project_samples <- function(view, loadings, weights, threads = 1L) {
  stopifnot(nrow(loadings) == n_cpgs(view), length(weights) == n_cpgs(view))
  by_chunk <- .Call(ffi_project_samples, view, cbind(loadings, weights), threads)
  sums <- t(rowSums(by_chunk, dims = 2))[seq_len(n_samples(view)), , drop = FALSE]
  list(products = sums[, -ncol(sums), drop = FALSE], squares = sums[, ncol(sums)])
}

#' The largest eigenvalues of a symmetric matrix, and their vectors
#'
#' @param gram A symmetric double matrix.
#' @param rank A whole number, at most its size.
#' @param shift A number that no eigenvalue lies farther below 0 than.
#' @return A list of `values` and `vectors`.
#' @noRd
leading_eigen <- function(gram, rank, shift = 0) {
  if (nrow(gram) > max(MAX_FULL_EIGEN, 4 * rank)) {
    # The solver fails on a matrix of zeros, and warns on one of rounding errors.
    shift <- shift + LEAST_VARIANCE
    found <- truncated_svd(gram + diag(shift, nrow(gram)), rank)
    return(list(values = found$d - shift, vectors = found$v))
  }
  found <- eigen(gram, symmetric = TRUE)
  list(values = found$values[seq_len(rank)], vectors = found$vectors[, seq_len(rank), drop = FALSE])
}

# irlba draws its start, and more vectors at a low rank, so it gets a generator of its own. Before
# R 4.4, its version 2.4 fails on its own defaults for `scale` and `shift`.
truncated_svd <- function(values, rank) {
  reproducibly(
    irlba::irlba(values, rank, work = rank + 20, tol = 1e-7, scale = FALSE, shift = FALSE)
  )
}

#' The leading principal components of the samples, as columns of unit length
#'
#' @param betas A double matrix of CpGs by samples. A missing value counts as its CpG's mean.
#' @param rank,threads Whole numbers.
#' @noRd
principal_scores <- function(betas, rank, threads) {
  if (ncol(betas) <= max(MAX_COMPARED_SAMPLES, 4 * rank)) {
    return(leading_eigen(sample_gram(matrix_view(betas), threads = threads), rank)$vectors)
  }
  betas <- fill_with_means(betas)
  centred <- betas - rowMeans(betas)
  if (nrow(betas) > 4 * rank + 20) truncated_svd(centred, rank)$v else svd(centred, 0, rank)$v
}
