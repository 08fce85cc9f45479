test_that("the limits are the quantiles that define them", {
  noise <- qnorm(ppoints(2000), sd = 0.01)
  z <- qnorm(0.95)
  expect_equal(type_limits(function(w) pmax(w + noise, 0)), 0.01 * c(z, 2 * z), tolerance = 0.01)
  expect_equal(type_limits(function(w) w / 2 + noise)[2], 0.04 * z, tolerance = 0.01)
  censored <- type_limits(function(w) pmax(w - 0.05 + noise, 0))
  expect_equal(censored, c(0, 0.05 + 0.01 * z), tolerance = 0.02)
  expect_identical(type_limits(function(w) noise)[2], NA_real_)
})

test_that("new donors are detected at the limit, and rarely when absent", {
  set.seed(1)
  data <- sorted_samples(c(b = 30, mono = 30, nk = 30))
  is_known <- rep(1:30 <= 10, 3)
  panel <- design_panel(data$betas[, is_known], data$classes[is_known], 9, k_folds = 1)
  limits <- detection_limits(panel, n = 500)
  donors <- lapply(split(which(!is_known), data$classes[!is_known]), function(samples) {
    data$betas[, sample(samples, 300, TRUE)]
  })
  detected <- function(b) {
    mixed <- b * donors$b + (1 - b) * (donors$mono + donors$nk) / 2 + rnorm(300^2, sd = 0.01)
    mean(quietly(deconvolute(panel, mixed))$proportions[, "b"] > limits$lob[1])
  }
  expect_lt(detected(0), 0.1)
  expect_gt(detected(limits$lod[1]), 0.9)
  expect_lt(detected(limits$lod[1] / 3), 0.5)
})

test_that("limits follow the assay, and leave the random numbers alone", {
  set.seed(2)
  panel <- small_panel(types = c("b", "nk"))
  noisy <- quietly(calibrate_panel(panel, standards_for(panel, sd = 0.05), "percent"))
  lod <- function(...) detection_limits(..., n = 300)$lod
  seed <- .Random.seed
  expect_identical(detection_limits(panel, n = 100)$cell_type, c("b", "nk"))
  expect_identical(.Random.seed, seed)
  expect_true(all(lod(panel) < lod(noisy, wells = 4) & lod(noisy, wells = 4) < lod(noisy)))
  expect_true(all(lod(panel) < lod(panel, depth = 30)))
  expect_false(anyNA(lod(panel, c(b = 1))))
  expect_error(lod(panel, c(x = 1)), class = "cimplec_error_types")
  expect_error(lod(panel, 1:3), class = "cimplec_error_argument")
})

test_that("a result's limits allow for the assays that its samples lack", {
  set.seed(3)
  panel <- small_panel(6, types = "b", k_folds = 1)
  limits <- function(values) result_limits(quietly(deconvolute(panel, values)))
  whole <- limits(panel$reference)
  expect_identical(whole, detection_limits(panel))
  fewer <- limits(replace(panel$reference[-1, ], 1:2, NA))
  expect_gt(fewer$lod, 1.05 * whole$lod)
  expect_match(attr(fewer, "basis"), paste0("without \"", rownames(panel$reference)[1], "\"."))
  expect_null(limits(panel$reference * NA))
})
