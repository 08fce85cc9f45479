test_that("variances are moderated with limma's prior degrees of freedom", {
  skip_if_not_installed("limma")
  set.seed(1)
  variances <- stats::rchisq(500, 6) / 6 * 8 / stats::rchisq(500, 8)
  expected <- limma::squeezeVar(variances, 6)
  expect_equal(
    squeeze_variances(variances, rep(6, 500), expected$var.prior), expected$var.post,
    tolerance = 1e-6
  )
  expect_identical(squeeze_variances(rep(2, 9), rep(6, 9)), rep(2, 9))
})

test_that("the model recovers each type's level, and a direction in which donors differ", {
  set.seed(2)
  means <- matrix(stats::runif(2000, 0.2, 0.8), 1000)
  classes <- factor(rep(c("quiet", "noisy"), each = 30))
  sd <- sqrt(scale_columns(means * (1 - means) + 0.01, c(0.02, 0.002)))
  values <- means[, classes] + sd[, classes] * stats::rnorm(60000)
  noise <- learn_model(values, classes, 0.01)$noise
  # Each type also gets the mean level of 0.011, for other studies.
  expect_equal(colMeans(noise$variance / sd^2), c(noisy = 1.55, quiet = 6.5), tolerance = 0.1)

  direction <- stats::rnorm(1000, sd = 0.05)
  values[, 1:30] <- values[, 1:30] + outer(direction, c(scale(stats::rnorm(30))))
  loadings <- learn_model(values, classes, 0.01)$noise$loadings
  strongest <- which.max(colSums(loadings^2))
  expect_identical(names(strongest), "quiet")
  expect_equal(abs(unname(loadings[, strongest])), abs(direction), tolerance = 0.1)
  expect_lte(ncol(loadings), MAX_FACTORS)
})

test_that("what sets a type apart is trusted less, the fewer donors it has", {
  reference <- rbind(c(0.1, 0.8, 0.9), c(0.5, 0.5, 0.1))
  nearest <- rbind(c(0.7, 0.1, 0.1), c(0, 0, 0.4))
  expect_equal(unseen_variance(reference, c(1, 2, 10), 0), t(t(nearest) / c(2, 4, 20))^2)
})

test_that("deep samples count for more, and missing ones for nothing", {
  values <- rbind(cg1 = c(0.2, 1, NA, 0.5, 0.5))
  depth <- rbind(cg1 = c(1e6, 1, 0, 10, 10))
  model <- learn_model(values, factor(c("a", "a", "a", "b", "b")), 0.01, depth)
  expect_equal(model$reference[1, ], c(a = (0.2 * 26 + 1) / 27, b = 0.5), tolerance = 1e-4)
})

test_that("reads give several calls in regions, and not in ranges of one CpG", {
  calls <- function(ids) least_calls(matrix(0.5, dimnames = list(ids, NULL)))
  ids <- c("chr1:100-300", "chr1:100-101", "chr1:100", "cg00000001")
  expect_identical(unname(vapply(ids, calls, 0)), c(2, 1, 1, 1))
})
