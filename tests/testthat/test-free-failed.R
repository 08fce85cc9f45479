test_that("the unexplained fractions are those of regressions on other samples", {
  betas <- easy_mixtures(n = 30, n_cpgs = 200)$data
  predictors <- c(2, 5:12)
  expected <- vapply(1:30, function(i) {
    1 - summary(stats::lm(betas[, i] ~ betas[, setdiff(predictors, i)]))$r.squared
  }, 0)
  expect_equal(unexplained_fractions(betas, predictors), expected, tolerance = 1e-6)
})

test_that("failed arrays get no proportions, and change no other sample's", {
  set.seed(1)
  betas <- easy_mixtures(n = 40)$data
  betas[, 3] <- sample(betas[, 3])
  betas[, 8] <- 0.5 + 0.1 * (betas[, 8] - 0.5) + stats::rnorm(600, sd = 0.08)
  betas[, 11] <- 0.5
  failed <- c(3, 8, 11)
  expect_warning(fit <- deconvolute_free(betas), "left out", class = "cimplec_warning_poor_fit")
  expect_equal(which(fit$fit$status == "poor fit"), failed)
  expect_true(all(is.na(fit$proportions[failed, ])))
  expect_identical(fit$proportions[-failed, ], deconvolute_free(betas[, -failed])$proportions)
  expect_warning(choice <- choose_k(betas), "left out", class = "cimplec_warning_poor_fit")
  expect_identical(choice$k, 3L)
})

test_that("samples of a rare type stay, and so do all of a noisy cohort", {
  is_failed <- function(betas) failed_samples(survey_cpgs(as_view(betas), "beta", 1L), 1L)
  cohort <- easy_mixtures(4, n = 20, prop = c(1, 1, 1, 1e-9))
  expect_false(any(is_failed(cbind(cohort$data, pure = cohort$profiles[, 4]))))
  crowd <- easy_mixtures(n = 200)$data
  rare <- setdiff(1:200, scattered(200, PREDICTING_SAMPLES))[1:2]
  crowd[, rare] <- withr::with_seed(1, stats::runif(600, 0.1, 0.9) + stats::runif(1200, -0.1, 0.1))
  expect_false(any(is_failed(crowd)))
  expect_false(any(is_failed(easy_mixtures(noise_sd = 0.5)$data)))
})

test_that("a sound sample with many gaps stays", {
  set.seed(2)
  markers <- rep(c(0.05, 0.95), 200)
  fractions <- c(1, stats::runif(19))
  betas <- outer(markers, fractions) + outer(1 - markers, 1 - fractions)
  betas[sample.int(400, 300), 1] <- NA
  view <- matrix_view(betas + stats::runif(8000, -0.02, 0.02))
  expect_false(any(failed_samples(survey_cpgs(view, "beta", 1L), 1L)))
})
