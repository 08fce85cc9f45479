test_that("proportions are recovered for few and many components and samples", {
  set.seed(1)
  for (size in list(c(6, 2), c(12, 3), c(60, 7), c(600, 3))) {
    case <- simplex_case(size[1], size[2])
    fit <- simplex_fit(case$betas, size[2])
    expect_lt(simplex_error(fit, case$truth), 0.03)
    expect_gte(min(fit$proportions), 0)
    expect_equal(rowSums(fit$proportions), rep(1, size[1]))
  }
})

test_that("vertices that no sample comes near are found from the CpGs", {
  set.seed(2)
  case <- simplex_case(40, 3, n_cpgs = 3000, alpha = 8)
  expect_lt(max(case$truth), 0.7)
  expect_lt(simplex_error(simplex_fit(case$betas, 3), case$truth), 0.03)
})

test_that("a clean fit chooses K, has no cautions and draws no random numbers", {
  set.seed(3)
  betas <- simplex_case(40, 4)$betas
  seed <- .Random.seed
  fit <- expect_silent(deconvolute_free(betas, level = 0.9))
  expect_identical(.Random.seed, seed)
  expect_identical(fit$k, 4L)
  expect_identical(fit$cautions, character())
})

test_that("data without noise, and profiles that differ only in level, are fitted", {
  set.seed(4)
  case <- simplex_case(30, 3, noise_sd = 0)
  expect_lt(simplex_error(simplex_fit(case$betas, 3), case$truth), 0.04)
  expect_identical(choose_k(case$betas, cpgs_in = "rows")$k, 3L)
  methylated <- seq(0, 1, 0.1)
  standards <- matrix(stats::rnorm(2200, 0.03 + 0.92 * rep(methylated, each = 200), 0.01), 200)
  expect_lt(simplex_error(simplex_fit(standards, 2), cbind(methylated, 1 - methylated)), 0.02)
})

test_that("intervals cover the truth, and widen with the noise", {
  set.seed(5)
  found <- vapply(rep(c(0.02, 0.15), 3), function(noise_sd) {
    case <- simplex_case(40, 3, noise_sd)
    fit <- deconvolute_free(case$betas, 3, level = 0.95)
    truth <- matched_truth(fit, case$truth)
    c(mean(fit$lower <= truth & truth <= fit$upper), mean(fit$upper - fit$lower))
  }, numeric(2))
  by_noise <- rowsum(t(found), rep(1:2, 3)) / 3
  expect_gt(min(by_noise[, 1]), 0.85)
  expect_lt(by_noise[1, 2], min(by_noise[2, 2], 0.1))

  fit <- deconvolute_free(easy_mixtures()$data, 3, level = 0.5)
  reach <- (fit$upper - fit$proportions)[fit$upper < 1]
  expect_equal(sqrt(mean(reach^2)) / stats::qnorm(0.75), fit$details$uncertainty, tolerance = 0.1)
  expect_identical(dimnames(fit$lower), dimnames(fit$proportions))
  expect_error(
    deconvolute_free(easy_mixtures()$data, 3, method = "edec", level = 0.9),
    class = "cimplec_error_argument"
  )
})

test_that("too large a k is a classed warning that stays with the fit and its plot", {
  set.seed(6)
  betas <- simplex_case(30, 2)$betas
  expect_warning(fit <- deconvolute_free(betas, 3), class = "cimplec_warning_undetermined")
  expect_match(fit$cautions[["undetermined"]], "Fewer than 3 components")
  expect_output(print(fit), "Caution: These data do not determine")
  expect_match(plot(fit)$labels$caption, "do not determine")
})

test_that("the doubts are worded for users", {
  reason <- "Fewer than 4 components stand out from the noise."
  doubt <- simplex_result(list(), NULL, matrix(0.04), reason)
  expect_snapshot(invisible(signal_cautions(doubt$cautions)))
})

test_that("mixtures of real donors come out better than by alternating least squares", {
  breast <- read_shared("data", "breast_sorted.rds")
  errors <- vapply(7:9, function(seed) {
    set.seed(seed)
    truth <- proportions(matrix(stats::rexp(240), 60), 1)
    betas <- mix_breast(breast$beta, split(seq_len(39), breast$samples$cell_type), truth)
    published <- suppressWarnings(deconvolute_free(betas, 4, method = "reffreeewas"))
    c(simplex_error(simplex_fit(betas, 4), truth), simplex_error(published, truth))
  }, numeric(2))
  expect_lt(sum(errors[1, ]), 0.8 * sum(errors[2, ]))
})

test_that("a noisy or mostly missing sample has wider intervals than the others", {
  set.seed(7)
  case <- simplex_case(40, 3, 0.03)
  case$betas[-(1:30), 1] <- NA
  case$betas[, 2] <- case$betas[, 2] + stats::rnorm(1000, sd = 0.09)
  fit <- expect_silent(deconvolute_free(case$betas, 3, level = 0.95, scale = "beta"))
  widths <- rowMeans(fit$upper - fit$lower)
  expect_gt(min(widths[1:2]), max(widths[-(1:2)]))
  truth <- matched_truth(fit, case$truth)
  expect_true(all((fit$lower <= truth & truth <= fit$upper)[1:2, ]))
})

test_that("constant CpGs do not change the proportions", {
  betas <- easy_mixtures()$data
  zeros <- matrix(0, 900, 30, dimnames = list(sprintf("cg9%07d", 1:900), NULL))
  expect_identical(
    deconvolute_free(rbind(betas, zeros), 3)$proportions, deconvolute_free(betas, 3)$proportions
  )
})
