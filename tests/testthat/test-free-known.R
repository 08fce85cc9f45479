test_that("unknown types are found beside exact profiles, even with hardly any samples", {
  mixed <- easy_mixtures(4, n = 40, n_cpgs = 3000, alpha0 = 4)
  for (n_known in 2:3) {
    known <- seq_len(n_known)
    fit <- without_cautions(deconvolute_free(mixed$data, known = mixed$profiles[, known]))
    expect_identical(fit$k, 4L)
    expect_lt(mean(abs(fit$proportions - mixed$proportions)[, known]), 0.02)
    expect_equal(unname(rowSums(fit$proportions)), rep(1, 40))
  }
  joined <- suppressWarnings(deconvolute_free(mixed$data, 3, known = mixed$profiles[, 1:2]))
  expect_lt(mean(abs(joined$proportions[, 3] - rowSums(mixed$proportions[, 3:4]))), 0.03)
  few <- without_cautions(deconvolute_free(mixed$data[, 1:3], 4, known = mixed$profiles[, 1:3]))
  expect_lt(mean(abs(few$proportions - mixed$proportions[1:3, ])), 0.05)
})

test_that("where the known types are all there is, the fit says so", {
  mixed <- easy_mixtures(n_cpgs = 2000)
  expect_warning(
    fit <- deconvolute_free(mixed$data, 5, known = mixed$profiles),
    class = "cimplec_warning_no_unknown"
  )
  expect_lt(max(fit$proportions[, 4:5]), 0.02)
})

test_that("other donors are no tumour, and a tumour is found among them", {
  breast <- read_shared("data", "breast_sorted.rds")$beta
  known <- cbind(epi = breast[, 25], stroma = breast[, 27], immune = rowMeans(breast[, 34:36]))
  donors <- list(26, 30:33, 37:39, 13:24)
  set.seed(1)
  normal <- proportions(matrix(stats::rexp(120), 40), 1)
  for (k in list(NULL, 4, 5)) {
    betas <- mix_breast(breast, donors[1:3], normal)
    fit <- without_cautions(deconvolute_free(betas, k, known = known))
    expect_lt(mean(rowSums(fit$proportions[, -(1:3), drop = FALSE])), 0.1)
  }
  tumour <- stats::runif(40)
  betas <- mix_breast(breast, donors, cbind(normal * (1 - tumour), tumour))
  fit <- without_cautions(deconvolute_free(betas, known = known, level = 0.95))
  expect_lt(mean(abs(fit$proportions[, 4] - tumour)), 0.1)
  expect_gt(mean(fit$lower[, 4] <= tumour & tumour <= fit$upper[, 4]), 0.85)
})

test_that("with markers alone, the fraction is that of deconvolute(), and in doubt", {
  mixed <- easy_mixtures(n_cpgs = 2000)
  markers <- mixed$profiles[abs(mixed$profiles[, 1] - mixed$profiles[, 2]) > 0.5, 1:2]
  warnings <- capture_warnings(deconvolute_free(mixed$data, known = markers))
  expect_match(warnings, "markers\\salone", all = FALSE)
  expected <- suppressWarnings(deconvolute(markers, mixed$data, unknown = TRUE))
  expect_equal(
    fraction_at_markers(new_cohort(mixed$data[rownames(markers), ], NULL, 1L), markers),
    unname(expected$proportions[, "unknown"])
  )
})

test_that("known profiles that cannot show an unknown type are refused", {
  mixed <- easy_mixtures()
  twice <- cbind(a = mixed$profiles[, 1], b = mixed$profiles[, 1])
  for (known in list(twice, 1e-200 * mixed$profiles[, 1:2])) {
    expect_error(deconvolute_free(mixed$data, known = known), class = "cimplec_error_collinear")
  }
  markers <- mixed$profiles[abs(mixed$profiles[, 1] - mixed$profiles[, 2]) > 0.3, 1:2]
  expect_snapshot(deconvolute_free(mixed$data, known = markers), error = TRUE)
  expect_warning(
    deconvolute_free(mixed$data, 3, method = "reffreeewas", known = markers),
    class = "cimplec_warning_known"
  )
})

test_that("an unknown type that hardly varies is not taken for the whole sample", {
  set.seed(2)
  profiles <- easy_mixtures(4, n_cpgs = 2000)$profiles
  truth <- cbind(0.35 * draw_dirichlet(30, rep(1, 3)), 0.65)
  betas <- pmin(pmax(tcrossprod(profiles, truth) + stats::rnorm(60000, sd = 0.02), 0), 1)
  fit <- without_cautions(deconvolute_free(betas, known = profiles[, 1:3]))
  expect_identical(fit$k, 4L)
  expect_lt(max(abs(fit$proportions[, 4] - 0.65)), 0.15)
})
