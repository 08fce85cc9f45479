# The model of ?noise_model with its whole covariance matrix. The anchors are two more markers.
slow_gls <- function(model, y, depth = Inf) {
  reference <- rbind(model$reference, 0, 1)
  loadings <- rbind(model$noise$loadings, 0, 0)
  factor_type <- match(colnames(loadings), colnames(reference))
  floor <- c(rep(model$noise$floor, length(y)), READING_SD^2, READING_SD^2)
  depth <- c(rep_len(depth, length(y)), Inf, Inf)
  y <- c(y, 0, 1)
  n <- ncol(reference)
  w <- rep(1 / n, n)
  fitted <- drop(reference %*% w)
  scale <- tails <- calls <- 1
  for (round in 1:60) {
    donors <- drop(rbind(model$noise$variance, 0, 0) %*% w^2) + floor
    reads <- calls * (pmax(fitted * (1 - fitted), 0) + 0.01) / depth
    own <- scale * donors * tails + reads
    covariance <- diag(own) + scale * loadings %*% (w[factor_type]^2 * t(loadings)) +
      tcrossprod(0.1 * (reference * (1 - reference)) %*% w)
    design <- cbind(reference, 1)
    whitened <- solve(covariance, design)
    information <- crossprod(whitened, design)
    slopes <- quadprog::solve.QP(
      information / max(information), crossprod(whitened, y) / max(information), diag(n + 1)[, 1:n]
    )$solution
    w <- proportions(pmax(slopes[1:n], 0))
    residual <- drop(own * solve(covariance, y - design %*% slopes))
    fitted <- y - residual
    square <- residual^2 / own
    part <- 1 - reads / own
    kept <- (length(y) - 1 - sum(w > 1e-9)) / length(y)
    new_scale <- (4 + scale * sum(part * square)) / (4 + kept * sum(part))
    calls <- max(1, (20 + calls * sum((1 - part) * square)) / (20 + kept * sum(1 - part)))
    tails <- (3 + tails * scale / new_scale * (part * square + 1 - part)) / 4
    scale <- new_scale
  }
  jacobian <- cbind(diag(n) - w, 0) / sum(slopes[1:n])
  leverages <- diag(tcrossprod(svd(model$reference - rowMeans(model$reference), n - 1)$u))
  per_type <- sum(leverages)^2 / sum(leverages^2) / n
  reads <- (pmax(fitted * (1 - fitted), 0) + 0.01) / depth
  is_marker <- seq_along(y) <= nrow(model$reference)
  part <- is_marker * scale * donors / (scale * donors + reads)
  plain <- (4 + sum(part^2 * (residual^2 - reads) / donors)) / (2 + kept * sum(part^2))
  of_donors <- weighted.mean(part, is_marker / own)
  leaning <- 0.5 * per_type * max(plain / scale, 1) * of_donors * own * is_marker
  information <- crossprod(design, solve((1 + of_donors / 2) * covariance + diag(leaning), design))
  list(proportions = w, covariance = jacobian %*% solve(information, t(jacobian)))
}

test_that("the fit and its covariance agree with whole matrices, with and without a depth", {
  skip_if_not_installed("quadprog")
  set.seed(1)
  data <- sorted_samples(c(a = 8, b = 8, c = 8), donor_sd = 0.5)
  panel <- small_panel(30, k_folds = 1, data = data)
  expect_gt(ncol(panel$noise$loadings), 3)
  values <- mixed_samples(data$betas[rownames(panel$reference), ], data$classes, 5)$betas
  values[3, 2] <- 1 - round(values[3, 2])
  values[, 3] <- 0.03 + 0.9 * values[, 3]
  for (depth in list(NULL, 0 * values + sample(c(20, 200), 150, TRUE))) {
    fit <- fit_gls(panel, list(values = values, depth = depth), with_covariance = TRUE)
    for (i in 1:5) {
      expected <- slow_gls(panel, values[, i], depth[, i] %||% Inf)
      expect_lt(max(abs(fit$proportions[i, ] - expected$proportions)), 0.004)
      difference <- sum(abs(fit$covariance[i, , ] - expected$covariance))
      # The kernel stops once the proportions settle, before an outlier's weight does.
      expect_lt(difference / sum(abs(expected$covariance)), if (i == 2) 0.3 else 0.2)
    }
  }
})

test_that("a sample's result depends on nothing else, and NA is a marker that is absent", {
  set.seed(2)
  data <- sorted_samples()
  panel <- small_panel(120, k_folds = 1, data = data)
  values <- mixed_samples(data$betas[rownames(panel$reference), ], data$classes, 40)$betas
  values[c(2, 11), 5:9] <- NA
  fit <- function(threads, samples = 1:40) {
    fit_gls(panel, list(values = values[, samples]), threads, NULL, TRUE, TRUE)
  }
  expect_reproducible(fit)
  expect_identical(fit(1L, c(12, 7))$covariance, fit(2L)$covariance[c(12, 7), , ])
  expect_equal(
    quiet_deconvolute(panel, values[-c(2, 11), 7], level = 0.9)$upper,
    deconvolute(panel, values[, 7], level = 0.9)$upper
  )
})

test_that("minor types come back exactly from a panel's own reference", {
  set.seed(3)
  panel <- small_panel(6, data = sorted_samples(donor_sd = 1))
  truth <- rbind(c(0.95, 0.05, 0), c(0.01, 0.04, 0.95), c(0, 1, 0))
  result <- deconvolute(panel, tcrossprod(panel$reference, truth))
  expect_equal(result$proportions, truth, ignore_attr = TRUE)
})

test_that("failed assays, or another platform's 0 and 1, harm gls far less than least squares", {
  set.seed(4)
  data <- sorted_samples()
  panel <- small_panel(90, k_folds = 1, data = data)
  failed <- squeezed <- mixed_samples(data$betas[rownames(panel$reference), ], data$classes)
  failed$betas[1:4, ] <- 1 - round(failed$betas[1:4, ])
  expect_lt(proportion_rmse(panel, failed), proportion_rmse(panel, failed, "nnls") / 2)
  squeezed$betas <- 0.1 + 0.8 * squeezed$betas
  expect_lt(proportion_rmse(panel, squeezed), proportion_rmse(panel, squeezed, "nnls") / 2)
})

test_that("intervals stop narrowing as markers are added, so that they hold for impure donors", {
  set.seed(5)
  for (n_markers in c(30, 1000)) {
    reference <- random_reference(n_markers, 3)
    donors <- reference %*% (0.94 * diag(3) + 0.02) + stats::rnorm(3 * n_markers, sd = 0.04)
    mixed <- mixtures_of(donors, 100, noise = 0.01)
    result <- deconvolute(reference, mixed$betas, level = 0.95)
    expect_gt(mean(result$lower <= mixed$truth & mixed$truth <= result$upper), 0.9)
    expect_lt(mean(result$upper - result$lower), 0.2)
  }
})

test_that("more markers do not widen the intervals, even if all are low in their types", {
  set.seed(8)
  widths <- vapply(c(40, 2000), function(per_type) {
    atlas <- 1 - block_reference(c("A", "B", "C"), per_type) + stats::rnorm(9 * per_type, sd = 0.02)
    result <- deconvolute(atlas, mixtures_of(atlas, 10, noise = 0.02)$betas, level = 0.95)
    mean(result$upper - result$lower)
  }, 0)
  expect_lt(widths[2], widths[1])
})

test_that("depth weights the markers, and explains the noise of shallow samples", {
  set.seed(6)
  reference <- replace(random_reference(200, 4), TRUE, stats::rbeta(800, 0.4, 0.4))
  mixed <- mixtures_of(reference, 100)
  reads <- replace(mixed$betas, TRUE, stats::rnbinom(20000, size = 1.5, mu = 5))
  mixed$betas[] <- stats::rbinom(20000, reads, mixed$betas) / reads
  # Copies of a read scatter as unlike donors would, and widen the intervals as those do.
  for (copies in c(1, 3)) {
    result <- quiet_deconvolute(reference, mixed$betas, depth = copies * reads, level = 0.95)
    error <- sqrt(mean((result$proportions - mixed$truth)^2))
    expect_lt(error, 0.85 * proportion_rmse(reference, mixed, "nnls"))
    expect_gt(mean(result$lower <= mixed$truth & mixed$truth <= result$upper), 0.92)
    expect_lt(mean(result$upper - result$lower), (1 + 0.7 * copies) * 3.92 * error)
    expect_gt(mean(result$fit$status == "ok"), 0.95)
  }
})

test_that("samples far from any mixture, or without values, get finite answers", {
  set.seed(7)
  panel <- small_panel(60, k_folds = 1, assay_sd = 0.001, data = sorted_samples(donor_sd = 0))
  # Twice over, to have enough markers for an unknown fraction.
  panel <- subset_model(panel, rep(1:60, 2))
  values <- cbind(1 - panel$reference, 0, 1, NA, stats::runif(120))
  fit <- fit_gls(panel, list(values = values), with_unknown = TRUE)
  expect_true(all(fit$proportions >= 0 & is.finite(fit$unknown[, 1])))
  expect_equal(unname(rowSums(fit$proportions)), rep(1, 7))
  expect_true(all(fit$misfit[-6] > 1))
})
