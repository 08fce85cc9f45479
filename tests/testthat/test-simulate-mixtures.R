test_that("proportions have the mean and variance of their Dirichlet distribution", {
  prop <- c(type2 = 6, type1 = 1, type3 = 3)
  fractions <- easy_mixtures(n = 20000, n_cpgs = 3, prop = prop, alpha0 = 4)$proportions
  expected <- c(type1 = 0.1, type2 = 0.6, type3 = 0.3)
  expect_equal(colMeans(fractions), expected, tolerance = 0.02)
  expect_equal(apply(fractions, 2, stats::var), expected * (1 - expected) / 5, tolerance = 0.05)
  expect_equal(unname(rowSums(easy_mixtures(alpha0 = 1e-6)$proportions)), rep(1, 30))
})

test_that("noise has its spread, and is withheld where it would leave the range", {
  profiles <- cbind(a = rep(c(0.5, 0), 500), b = rep(c(0.4, 0), 500))
  mixed <- easy_mixtures(profiles, n_cpgs = NULL, noise_sd = 0.05)
  noise <- mixed$data - tcrossprod(profiles, mixed$proportions)
  expect_equal(stats::sd(noise[c(TRUE, FALSE), ]), 0.05, tolerance = 0.03)
  expect_equal(mean(noise[c(FALSE, TRUE), ] == 0), 0.5, tolerance = 0.03)
  expect_gte(min(mixed$data), 0)
  expect_null(mixed$covariates)
})

test_that("each effect moves what it should", {
  moved <- function(effect) {
    mixed <- easy_mixtures(n_cpgs = 1000, noise_sd = 0, effects = effect)
    clean <- tcrossprod(mixed$profiles, mixed$proportions)
    c(mixed$covariates, list(shift = mixed$data - clean, gain = mixed$data / clean))
  }
  sex <- moved("sex")
  expect_equal(unname(colSums(sex$shift != 0)), 60 * (sex$sex == "female"))
  age <- moved("age")
  correlation <- stats::cor(t(age$shift[rowSums(age$shift != 0) > 0, ]), age$age)
  expect_length(correlation, 5)
  expect_gt(min(abs(correlation)), 0.8)
  plate <- moved("plate")
  gains <- apply(plate$gain, 2, max)
  expect_equal(gains, stats::ave(gains, plate$plate))
  expect_length(unique(round(gains, 8)), 4)
})

test_that("designs that make no sense are refused", {
  refused <- function(...) expect_error(simulate_mixtures(...), class = "cimplec_error")
  refused()
  refused(1)
  refused(3, prop = c(1, 1))
  refused(2, prop = c(a = 1, b = 1))
  refused(3, effects = "diet")
  refused(3, alpha0 = 0)
  refused(3, effects = "sex", plate_sd = 0.5)
  refused(easy_mixtures()$profiles, n_cpgs = 100)
  refused(cbind(a = c(0.1, 0.2)))
})

test_that("more values than the limit are refused before any is made", {
  expect_error(simulate_mixtures(3, 1e4, n_cpgs = 1e6), class = "cimplec_error_limit")
  expect_error(simulate_mixtures(diag(2)[rep(1:2, 5000), ], 1e5), class = "cimplec_error_limit")
})
