START_METHODS <- c("ward", "manhattan", "svd", "random")
# Clustering takes time and memory in proportion to the square of this.
MAX_CLUSTERED_SAMPLES <- 2000

#' The starts of a published method, as [alternate()] takes them
#'
#' @param betas A double matrix of CpGs by samples.
#' @param k A whole number.
#' @param init A list with a string of `START_METHODS` or a matrix of profiles for each start.
#' @param known A matrix of profiles along `betas`, or `NULL`.
#' @param threads A whole number.
#' @noRd
make_starts <- function(betas, k, init, known, threads) {
  if (!all(vapply(init, identical, NA, "random"))) betas <- fill_with_means(betas)
  lapply(init, function(start) {
    if (identical(start, "random")) {
      return(list(proportions = draw_dirichlet(ncol(betas), rep(1 / k, k))))
    }
    profiles <- if (is.matrix(start)) {
      fill_with_means(start, rowMeans(betas))
    } else if (start == "svd") {
      binary_components(betas, min(k, ncol(betas)), threads)
    } else {
      some <- betas[, scattered(ncol(betas), MAX_CLUSTERED_SAMPLES), drop = FALSE]
      cluster_means(some, sample_distances(some, start, threads), min(k, ncol(some)))
    }
    list(profiles = pmin(pmax(unlike_known(profiles, known, k), 0), 1))
  })
}

sample_distances <- function(betas, start, threads) {
  if (start == "manhattan") {
    return(stats::dist(t(betas), "manhattan"))
  }
  gram <- sample_gram(matrix_view(betas), threads = threads)
  stats::as.dist(sqrt(pmax(outer(diag(gram), diag(gram), `+`) - 2 * gram, 0)))
}

cluster_means <- function(betas, distances, k) {
  clusters <- stats::cutree(stats::hclust(distances, "ward.D"), k)
  unname(class_moments(matrix_view(betas), factor(clusters))$mean)
}

#' Left singular vectors of the centred beta values, cut at their medians into 0 and 1
#'
#' A singular vector has no sign of its own, so it takes the one that agrees with the CpGs' means.
#'
#' @inheritParams make_starts
#' @noRd
binary_components <- function(betas, k, threads) {
  means <- rowMeans(betas)
  vectors <- project_cpgs(matrix_view(betas - means), principal_scores(betas, k, threads), threads)
  is_reversed <- as.vector(crossprod(vectors, means - mean(means))) < 0
  vectors[, is_reversed] <- -vectors[, is_reversed]
  1 * sweep(vectors, 2, apply(vectors, 2, stats::median), `>`)
}

#' Make room for the known profiles, by dropping the candidates that they resemble most
#'
#' @param candidates A matrix of CpGs by at most `k` profiles.
#' @inheritParams make_starts
#' @noRd
unlike_known <- function(candidates, known, k) {
  n_surplus <- ncol(candidates) + (ncol(known) %||% 0) - k
  if (n_surplus == 0) {
    return(candidates)
  }
  if (n_surplus < 0) {
    abort("There are too few samples to start {k} components from, or too few in a fold.", "k")
  }
  distances <- column_distances(candidates, known)
  to_partner <- distances[cbind(seq_len(ncol(candidates)), optimal_assignment(distances))]
  candidates[, -order(to_partner)[seq_len(n_surplus)], drop = FALSE]
}

#' Squared distances between the columns of two matrices
#'
#' @param x,y Double matrices with the same rows.
#' @noRd
column_distances <- function(x, y) {
  outer(colSums(x^2), colSums(y^2), `+`) - 2 * crossprod(x, y)
}
