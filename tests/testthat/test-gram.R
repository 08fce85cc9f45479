slow_gram <- function(betas, weights = 1) {
  centred <- unname(betas - rowMeans(betas, na.rm = TRUE))
  centred[is.na(centred)] <- 0
  crossprod(centred * sqrt(weights))
}

test_that("the Gram matrix matches its twin at sizes around a group, a block and a panel", {
  set.seed(1)
  for (size in list(c(1, 1), c(63, 7), c(64, 8), c(1025, 9), c(2100, 21))) {
    betas <- random_betas(size[1], size[2])
    weights <- stats::rexp(size[1])
    expect_equal(sample_gram(matrix_view(betas)), slow_gram(betas))
    expect_equal(sample_gram(matrix_view(betas), weights), slow_gram(betas, weights))
  }
})

test_that("missing values count as their CpG's mean, in any part of a view", {
  set.seed(2)
  betas <- random_betas(300, 12)
  betas[sample(length(betas), 400)] <- NA
  betas[6, ] <- NA
  cpgs <- seq(2, 300, by = 2)
  view <- subset_view(as_view(t(betas)), cpgs, 11:2)
  expect_equal(sample_gram(view), slow_gram(betas[cpgs, 11:2]))
})

test_that("the Gram matrix is the same on every vector path and thread count", {
  set.seed(3)
  view <- matrix_view(random_betas(1500, 50))
  expect_reproducible(function(threads) sample_gram(view, threads = threads))
})

test_that("projections match a matrix product, with missing values as 0", {
  set.seed(4)
  for (size in list(c(1, 1), c(33, 5), c(600, 10))) {
    betas <- random_betas(size[1], size[2])
    directions <- matrix(stats::rnorm(size[2] * 3), size[2])
    expected <- unname(replace(betas, 1, 0) %*% directions)
    view <- matrix_view(replace(betas, 1, NA))
    expect_equal(project_cpgs(view, directions), expected)
  }
  expect_reproducible(function(threads) project_cpgs(view, directions, threads))
})

test_that("the samples' products and weighted squares match matrix products", {
  set.seed(5)
  for (size in list(c(1, 1), c(33, 5), c(600, 10))) {
    betas <- unname(replace(random_betas(size[1], size[2]), 1, 0))
    loadings <- matrix(stats::rnorm(size[1] * 3), size[1])
    weights <- stats::rexp(size[1])
    view <- matrix_view(replace(betas, 1, NA))
    expected <- list(products = crossprod(betas, loadings), squares = colSums(weights * betas^2))
    expect_equal(project_samples(view, loadings, weights), expected)
  }
  expect_reproducible(function(threads) project_samples(view, loadings, weights, threads))
})

test_that("the truncated solver agrees with a full decomposition, and needs no seed", {
  set.seed(6)
  betas <- easy_mixtures(4, n = 510, n_cpgs = 60)$data
  gram <- slow_gram(betas[, 1:210]) - diag(20, 210)
  expected <- svd(betas - rowMeans(betas))$v[, 1:3]
  seed <- .Random.seed
  expect_equal(leading_eigen(gram, 3, 20)$values, eigen(gram)$values[1:3])
  expect_equal(abs(principal_scores(betas, 3, 1L)), abs(expected), tolerance = 1e-6)
  expect_identical(.Random.seed, seed)
})

test_that("the truncated solver takes a matrix of low rank or of zeros, and draws no numbers", {
  set.seed(7)
  gram <- slow_gram(random_betas(50, 3)[, rep(1:3, 70)])
  seed <- .Random.seed
  for (size in c(1, 1e-15, 0)) {
    found <- expect_silent(leading_eigen(size * gram, 4))
    expect_equal(found$values, size * c(eigen(gram)$values[1:2], 0, 0))
    expect_equal(crossprod(found$vectors), diag(4))
  }
  expect_identical(.Random.seed, seed)
})
