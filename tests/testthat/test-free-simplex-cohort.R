test_that("covariates enter until the budget is spent, and span nothing where they are missing", {
  covariates <- data.frame(plate = gl(4, 3), sex = factor(c(NA, rep_len(1:2, 11))), age = 1:12)
  found <- nuisance_directions(covariates, 12)
  expect_equal(crossprod(found$nuisance), diag(3))
  sex <- c(0, scale(rep_len(1:2, 11)))
  expect_lt(max(abs(regress_out(cbind(1, sex, 1:12), found$nuisance))), 1e-12)
  expect_match(found$cautions[["covariates"]], "adjust for \"plate\"")
})

test_that("scattered subsets do not follow a regular design", {
  for (period in 2:12) {
    counts <- tabulate(scattered(6000, 500) %% period + 1, period)
    expect_gt(min(counts), 0.5 * 500 / period)
  }
  expect_lt(length(intersect(scattered(100, 50, 1), scattered(100, 50, 2))), 35)
})

test_that("missing values, scattered or most of a sample, hardly change the proportions", {
  set.seed(3)
  betas <- simplex_case(30, 3)$betas
  complete <- deconvolute_free(betas, 3)$proportions
  betas[sample(length(betas), 2000)] <- NA
  betas[1:900, 1] <- NA
  betas[1, ] <- NA
  betas[2, 1:20] <- NA
  fit <- deconvolute_free(betas)
  expect_false(any(rownames(betas)[1:2] %in% fit$cpgs))
  expect_lt(max(abs(fit$proportions - matched_truth(fit, complete))), 0.04)
})

test_that("imputed values pass neither for components nor for donors", {
  set.seed(4)
  betas <- easy_mixtures(4, n = 50, n_cpgs = 1500, alpha0 = 4)$data
  two_platforms <- betas
  two_platforms[1:600, 1:10] <- NA
  for (incomplete in list(with_holes(betas, 0.3), with_holes(betas, 0.6), two_platforms)) {
    expect_identical(expect_silent(choose_k(incomplete))$k, 4L)
  }
})
