test_that("reffreeewas and edec reach what RefFreeEWAS and EDec reach", {
  betas <- read_shared("data", "whole_blood_3000.rds")$beta
  expected <- read_shared("expected", "reference-free.rds")
  fit <- deconvolute_free(betas, 4, method = "reffreeewas")
  order <- order(-colMeans(expected$reffreeewas$proportions))
  expect_lt(max(abs(fit$proportions - expected$reffreeewas$proportions[, order])), 1e-6)
  expect_lt(max(abs(fit$profiles - expected$reffreeewas$profiles[, order])), 1e-6)

  fit <- withr::with_seed(1, deconvolute_free(betas, 4, method = "edec"))
  expect_equal(2 * free_objective(betas, fit), min(expected$edec_rss), tolerance = 1e-3)
})

test_that("medecom lowers its objective at every round, and picks the best penalty", {
  withr::local_seed(1)
  betas <- easy_mixtures(alpha0 = 5)$data
  fit <- deconvolute_free(betas, 3, method = "medecom", lambda = c(50, 0.01), n_starts = 3)
  details <- fit$details
  expect_identical(details$validation$lambda, c(0.01, 50))
  expect_identical(details$lambda, 0.01)
  expect_equal(details$validation$error[1], 0.03^2, tolerance = 0.3)
  expect_true(all(diff(details$objective) < 0))
  expect_equal(min(details$objective), free_objective(betas, fit, 0.01))
  expect_identical(min(details$objective), min(details$start_objectives))
})

test_that("restarts are matched before they are averaged", {
  withr::local_seed(2)
  fractions <- draw_dirichlet(20, rep(1, 4))
  fits <- list(list(proportions = fractions), list(proportions = fractions[, c(1, 4, 2, 3)] + 0.02))
  pooled <- pool_starts(fits, fits[[1]], n_known = 1)
  expect_equal(pooled$mean, fractions + 0.01)
  expect_equal(pooled$sd, matrix(stats::sd(c(0, 0.02)), 20, 4))

  mixed <- easy_mixtures()
  fit <- deconvolute_free(mixed$data, 3, method = "edec", n_starts = 4, average = TRUE)
  expect_lt(proportion_error(fit, mixed$proportions), 0.02)
  expect_equal(unname(rowSums(fit$proportions)), rep(1, 30))
  expect_identical(dimnames(fit$spread), dimnames(fit$proportions))
  expect_length(fit$cautions, 0)
  expect_warning(
    deconvolute_free(mixed$data, 6, method = "edec", n_starts = 4, max_rounds = 5),
    "The starts disagree",
    class = "cimplec_warning_undetermined"
  )
})

test_that("options that a method cannot use are refused", {
  mixed <- easy_mixtures()
  refused <- function(...) {
    expect_error(deconvolute_free(mixed$data, 3, ...), class = "cimplec_error_argument")
  }
  refused(init = "ward")
  refused(method = "edec", lambda = 0.1)
  refused(method = "medecom", lambda = -1)
  refused(method = "edec", init = "best")
  refused(method = "edec", init = mixed$profiles[, 1:2])
  refused(method = "edec", init = c("ward", "svd"), n_starts = 1)
  refused(method = "edec", average = TRUE)
  refused(method = "edec", fdr = 0.05)
  refused(method = "edec", max_rounds = 0)
})
