mixed <- easy_mixtures(prop = c(2, 5, 3), effects = c("sex", "age"))

fit_by <- function(method, data = mixed$data, k = 3, ...) {
  options <- if (method == "medecom") list(lambda = 0.001)
  withr::local_seed(1)
  without_cautions(rlang::exec(deconvolute_free, data, k, method = method, ..., !!!options))
}
methods <- c("simplex", names(PUBLISHED_METHODS))

test_that("every method finds the proportions and the profiles at every CpG", {
  for (method in methods) {
    fit <- fit_by(method, covariates = mixed$covariates, n_cpgs = 400)
    expect_s3_class(fit, "deconvolution")
    expect_lt(proportion_error(fit, mixed$proportions), 0.06)
    expect_false(is.unsorted(-colMeans(fit$proportions)))
    expect_lte(length(fit$cpgs), 400)
    expect_identical(dimnames(fit$profiles), list(rownames(mixed$data), paste0("component", 1:3)))
    residuals <- (mixed$data - tcrossprod(fit$profiles, fit$proportions))[fit$cpgs, ]
    expect_equal(fit$fit$rmse, unname(sqrt(colMeans(residuals^2))))
    expect_gt(min(apply(stats::cor(fit$profiles, mixed$profiles), 2, max)), 0.98)
  }
  expect_output(print(fit), "400 of 600 CpGs")
})

test_that("without k, it is the one that choose_k() finds", {
  choice <- choose_k(mixed$data, mixed$covariates)
  for (method in c("simplex", "edec")) {
    fit <- fit_by(method, k = NULL, covariates = mixed$covariates)
    expect_identical(fit$scree, choice)
    expect_identical(fit$k, choice$k)
    expect_output(print(fit), "k chosen")
  }
})

test_that("the published methods fit what drop_confounded() and select_cpgs() leave", {
  kept <- select_cpgs(suppressMessages(drop_confounded(mixed$data, mixed$covariates)), n = 200)
  fit <- fit_by("reffreeewas", covariates = mixed$covariates, n_cpgs = 200)
  expect_setequal(fit$cpgs, rownames(kept))
  expect_equal(fit$proportions, fit_by("reffreeewas", kept)$proportions)
  expect_identical(fit_by("edec", n_cpgs = Inf)$cpgs, rownames(mixed$data))
})

test_that("known profiles stay as given, and keep their names and places", {
  known <- mixed$profiles[500:1, c("type3", "type1")]
  for (method in methods) {
    fit <- fit_by(method, covariates = mixed$covariates, known = known)
    expect_identical(fit$profiles[, 1:2], known[500:1, ])
    expect_identical(colnames(fit$proportions), c("type3", "type1", "component1"))
    expect_lt(mean(abs(fit$proportions - mixed$proportions[, c(3, 1, 2)])), 0.06)
  }
  expect_identical(fit_by("edec", known = mixed$profiles[, 1])$k, 3L)
  expect_error(fit_by("edec", known = mixed$profiles), class = "cimplec_error_argument")
  rownames(known) <- paste0("other", 1:500)
  expect_error(fit_by("edec", known = known), class = "cimplec_error_no_overlap")
})

test_that("the form of the data, the threads and the vector path do not change the result", {
  for (method in c("simplex", "edec")) {
    expected <- fit_by(method)
    expect_identical(fit_by(method, as.data.frame(t(mixed$data))), expected)
    expect_reproducible(function(threads) fit_by(method, threads = threads))
  }
  expect_message(m_values <- fit_by("reffreeewas", log2(mixed$data / (1 - mixed$data))), "M-values")
  expect_equal(m_values, fit_by("reffreeewas"))
})

test_that("data on disk gives the result of data in memory", {
  skip_if_not_installed("HDF5Array")
  path <- withr::local_tempfile(fileext = ".h5")
  on_disk <- HDF5Array::writeHDF5Array(mixed$data, path, chunkdim = c(50, 30), with.dimnames = TRUE)
  size <- DelayedArray::getAutoBlockSize()
  withr::defer(suppressMessages(DelayedArray::setAutoBlockSize(size)))
  suppressMessages(DelayedArray::setAutoBlockSize(8 * 30 * 110))
  fit <- function(method, data, ...) {
    fit_by(method, data, 3, mixed$covariates, known = mixed$profiles[, 1], n_cpgs = 400, ...)
  }
  expect_identical(fit("simplex", on_disk), fit("simplex", mixed$data))
  expect_identical(fit("edec", on_disk), fit("edec", mixed$data))
  skip_if_not_installed("BiocParallel")
  skip_on_os("windows")
  workers <- BiocParallel::MulticoreParam(2, manager.hostname = "localhost")
  expect_identical(fit("edec", on_disk, BPPARAM = workers), fit("edec", mixed$data))
  selected <- select_cpgs(t(on_disk), "pca", 50)
  expect_s4_class(selected, "DelayedMatrix")
  expect_identical(t(as.matrix(selected)), select_cpgs(mixed$data, "pca", 50))
})

test_that("empty samples get NA and leave the others as they were", {
  betas <- cbind(blank = NA, mixed$data, zero = 0, sparse = c(0.5, 0.5, rep(NA, 598)))
  age <- mixed$covariates$age
  for (method in c("simplex", "reffreeewas")) {
    expect_warning(
      fit <- fit_by(method, betas, covariates = c(50, age, 60, 70)),
      class = "cimplec_warning_unsolved"
    )
    expect_identical(fit$proportions[2:31, ], fit_by(method, covariates = age)$proportions)
    expect_true(all(is.na(fit$proportions[-(2:31), ])))
    expect_identical(fit$fit$status[c(1, 32)], c("no markers", "no signal"))
  }
})

test_that("a CpG with too few values has no profile", {
  betas <- mixed$data
  betas[1, ] <- NA
  betas[2, -(1:2)] <- NA
  for (method in methods) {
    expect_identical(unname(which(is.na(rowSums(fit_by(method, betas)$profiles)))), 1:2)
  }
})

test_that("a sample of another kind is marked", {
  betas <- easy_mixtures(n = 100)$data
  betas[, 7] <- withr::with_seed(1, stats::runif(600))
  # Too few CpGs for the check of failed arrays.
  betas <- betas[1:200, ]
  expect_warning(fit <- fit_by("edec", betas), "fit again", class = "cimplec_warning_poor_fit")
  expect_identical(which(fit$fit$status == "poor fit"), 7L)
})

test_that("data that cannot support k is refused", {
  refused <- function(class, data, k = 3) {
    expect_error(deconvolute_free(data, k), class = paste0("cimplec_error_", class))
  }
  refused("k", mixed$data[, 1:4], 4)
  refused("k", mixed$data[1:2, ])
  refused("k", mixed$data[, rep(1:2, 5)])
  refused("k", easy_mixtures(noise_sd = 0)$data, 4)
  refused("argument", mixed$data, 1)
  refused("argument", mixed$data, 2.5)
  refused("too_few", mixed$data[, 1:2], NULL)
  refused("input", mixed$data[, rep(1, 5)])
  refused("input", mixed$data * NA)
  refused("input", mixed$data[1, , drop = FALSE])
})
