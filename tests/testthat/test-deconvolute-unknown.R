# Types that share most of their low and high CpGs, as real ones do.
set.seed(1)
is_high <- xor(stats::runif(600) < 0.5, matrix(stats::runif(2400) < 0.2, 600))
types <- random_reference(600, 4)
types[] <- stats::plogis(5 * is_high - 2.5 + stats::rnorm(2400, sd = 0.3))
fraction <- c(0, 0, 0.1, 0.3, 0.6)
betas <- types %*% rbind(outer(c(0.5, 0.3, 0.2), 1 - fraction), fraction)
betas <- betas + stats::rnorm(3000, sd = 0.02)
colnames(betas) <- letters[1:5]

test_that("the unknown fraction follows the truth, within its interval, and is none without it", {
  result <- expect_silent(deconvolute(types[, 1:3], betas, unknown = TRUE))
  unknown <- unname(result$proportions[, "unknown"])
  expect_lt(max(unknown[1:2]), 0.01)
  expect_equal(unknown[4:5], fraction[4:5], tolerance = 0.15)
  expect_true(all(result$lower[, "unknown"] <= fraction & fraction <= result$upper[, "unknown"]))
  expect_equal(unname(rowSums(result$proportions)), rep(1, 5))
  expect_equal(unname(proportions(result$proportions[3, 1:3])), c(0.5, 0.3, 0.2), tolerance = 0.1)
  alone <- deconvolute(types[, 1:3], betas[, 4, drop = FALSE], unknown = TRUE)
  expect_identical(alone$upper, result$upper[4, , drop = FALSE])
})

test_that("given the known part, the apparent fraction is the likeliest one", {
  model <- list(reference = types[, 1:3], noise = default_noise(types[, 1:3]))
  # The readings of 0 and 1 and the shift of the logits are left out, as these data have none.
  log_posterior <- function(p, u, w, y) {
    states <- c(2 / 3, proportions(exp(c(0, p[1:2]))) / 3)
    slopes <- c(1, rep(1 - u, 3))
    means <- t(t(model$reference %*% w %*% slopes) + u * c(0, 0.07, 0.5, 0.92))
    noise <- exp(p[3]) * (model$noise$variance %*% w^2 %*% slopes^2 + 0.01^2)
    sd <- sqrt(t(t(noise) + (u * c(0, 0.07, 0.2, 0.07))^2))
    sum(log((stats::dt((y - means) / sd, 3) / sd) %*% states)) - 2 * (p[3] + exp(-p[3]))
  }
  fit <- fit_gls(model, list(values = betas), with_unknown = TRUE)
  for (i in 3:5) {
    misfit <- function(u) {
      negated <- function(p) -log_posterior(p, u, fit$proportions[i, ], betas[, i])
      stats::nlminb(numeric(3), negated, lower = -9, upper = 9)$objective
    }
    best <- stats::optimize(misfit, c(0, 0.9), tol = 0.005)$minimum
    expect_lt(abs(fit$unknown[i, 1] - best), 0.04)
  }
})

test_that("a quiet sample whose markers are all low or high is not taken for an unknown type", {
  set.seed(3)
  atlas <- 1 - block_reference(per_type = 40) + stats::rnorm(640, sd = 0.02)
  pure <- atlas + stats::rnorm(640, sd = 0.003)
  expect_lt(max(deconvolute(atlas, pure, unknown = TRUE)$proportions[, "unknown"]), 0.02)
})

test_that("shallow reads are not taken for an unknown type", {
  set.seed(2)
  depth <- replace(betas, TRUE, stats::rpois(3000, 8))
  reads <- replace(betas, TRUE, stats::rbinom(3000, depth, pmin(pmax(betas, 0), 1))) / depth
  unknown <- deconvolute(types[, 1:3], reads, unknown = TRUE, depth = depth)$proportions[, 4]
  expect_lt(max(unknown[1:2]), 0.02)
  expect_gt(unknown[5], 0.4)
})

test_that("with too few markers there is no number, also after merging", {
  betas[-(1:80), 1] <- NA
  expect_snapshot(result <- deconvolute(types[, 1:3], betas[, 1:2], unknown = TRUE))
  expect_identical(is.na(result$upper[, "unknown"]), c(a = TRUE, b = FALSE))
  plain <- quiet_deconvolute(types[, 1:3], betas[1:80, ], level = 0.95)
  asked <- quiet_deconvolute(types[, 1:3], betas[1:80, ], unknown = TRUE)
  expect_equal(asked$proportions[, 1:3], plain$proportions)
  expect_equal(asked$upper[, 1:3], plain$upper)
  merged <- merge_types(result, list(sum = c("type1", "type2")))
  expect_identical(merged$proportions[, "unknown"], result$proportions[, "unknown"])
  expect_identical(merged$fit, result$fit)
  for (groups in list(list(tumour = "unknown"), list(tumour = c("type1", "unknown")))) {
    merged <- merge_types(result, groups)
    expect_identical(is.na(merged$proportions[, "tumour"]), c(a = TRUE, b = FALSE))
    expect_identical(merged$fit, result$fit)
  }
})

test_that("a type may not be called unknown, and markers may not be imputed", {
  expect_error(
    deconvolute(types, betas, unknown = TRUE, missing = "impute"), "imputed",
    class = "cimplec_error_argument"
  )
  colnames(types)[1] <- "unknown"
  expect_error(deconvolute(types, betas, unknown = TRUE), class = "cimplec_error_types")
})

test_that("real tumour reads in blood are found, and little where there are almost none", {
  data <- read_shared("data", "sequencing_spikeins.rds")
  some <- c(which(data$samples$nominal == 0.001)[1:4], which(data$samples$nominal == 0.5)[4 * 1:4])
  solve <- function(types, ...) {
    quiet_deconvolute(data$reference[, types], data$beta[, some], depth = data$depth[, some], ...)
  }
  tumour <- rowSums(solve(1:13)$proportions[, 1:6])
  expect_lt(mean(tumour[1:4]), 0.035)
  unknown <- solve(7:13, unknown = TRUE)$proportions[, "unknown"]
  expect_lt(max(unknown[1:4]), 0.02)
  expect_gt(mean(unknown[5:8]), 0.25)
})
