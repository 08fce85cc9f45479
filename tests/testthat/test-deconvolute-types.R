test_that("within multiplies a type's proportion by those of its subtypes", {
  set.seed(1)
  coarse <- block_reference(c("Epi", "IC", "Fib"))
  fine <- block_reference(c("B", "T"))
  first <- mixtures_of(coarse, 300, noise = 0.02)
  second <- mixtures_of(fine, 300, noise = 0.02)
  betas <- rbind(first$betas, second$betas)
  result <- deconvolute(coarse, betas, within = list(IC = fine), level = 0.95)
  top <- deconvolute(coarse, betas)$proportions
  expect_equal(
    result$proportions, cbind(top[, -2], top[, 2] * deconvolute(fine, betas)$proportions)
  )
  truth <- first$truth[, 2] * second$truth
  coverage <- mean(result$lower[, 3:4] <= truth & truth <= result$upper[, 3:4])
  expect_gt(coverage, 0.95)
  expect_equal(
    merge_types(result, list(IC = c("B", "T")))$upper[, colnames(coarse)],
    deconvolute(coarse, betas, level = 0.95)$upper
  )

  lost <- cbind(betas[, 1], c(coarse[, "Epi"], fine[, 1]))
  lost[rownames(fine), ] <- NA
  result <- quiet_deconvolute(coarse, lost, within = list(IC = fine))
  expect_identical(result$fit$status, c("ambiguous: B, T", "ok"))
  expect_identical(result$proportions[2, ], c(Epi = 1, Fib = 0, B = 0, T = 0))

  expect_error(deconvolute(coarse, betas, within = list(X = fine)), class = "cimplec_error_types")
  expect_error(deconvolute(coarse, betas, within = list(IC = coarse)), "Epi")
})

test_that("subtypes without markers keep their sum's interval, and imputed ones say so", {
  set.seed(4)
  coarse <- block_reference(c("Epi", "IC", "Fib"))
  fine <- block_reference(c("B", "T"))
  betas <- rbind(mixtures_of(coarse, 3, 0.02)$betas, mixtures_of(fine, 3, 0.05)$betas)
  betas[rownames(fine), 1] <- NA
  betas["B1", 2] <- NA
  betas[, 3] <- c(coarse[, "Epi"], fine[, "B"] + c(0.1, -0.1, 0))
  solve <- function(...) quiet_deconvolute(coarse, betas, level = 0.95, ...)
  result <- solve(within = list(IC = fine))
  expect_equal(merge_types(result, list(IC = c("B", "T")))$upper[, colnames(coarse)], solve()$upper)
  # Neither the type nor this subtype is found, and neither is certain.
  expect_gt(result$upper[3, "T"], 1e-4)
  expect_match(solve(within = list(IC = fine), missing = "impute")$fit$status[2], "imputed")
})

test_that("the subtypes' outliers, discordant wells and citation reach the result", {
  coarse <- block_reference(c("Epi", "IC"))
  fine <- block_reference(c("B", "T"), 6)
  attr(coarse, "source") <- list(name = "coarse", citation = "First paper", licence = "MIT")
  attr(fine, "source") <- list(name = "fine", citation = "Second paper", licence = "MIT")
  right <- c(coarse[, "IC"], rowMeans(fine))
  betas <- cbind(right, wrong = replace(right, "B2", 0))
  result <- quiet_deconvolute(coarse, betas, within = list(IC = fine))
  expect_identical(result$fit$status, c("ok", "poor fit; outlier: B2"))
  expect_output(print(result), "coarse; fine (First paper; Second paper)", fixed = TRUE)

  wells <- betas[, c(1, 1, 2)]
  result <- quiet_deconvolute(coarse, wells, within = list(IC = fine), replicates = rep("a", 3))
  expect_identical(result$fit$status, "wells disagree")
  expect_identical(result$discordant$cpg, "B2")
})

test_that("two sums that add up to 1 have the same variance, with ambiguous types too", {
  set.seed(5)
  reference <- block_reference()
  betas <- mixtures_of(reference, 4, noise = 0.03)$betas[-(1:6), ]
  result <- quiet_deconvolute(reference, betas, "nnls", level = 0.9)
  merged <- merge_types(result, list(AB = c("A", "B"), CD = c("C", "D")))
  expect_equal(merged$covariance[, 1, 1], merged$covariance[, 2, 2])
})

test_that("merge_types sums proportions in place, with intervals from the joint covariance", {
  set.seed(2)
  reference <- block_reference()
  result <- deconvolute(reference, mixtures_of(reference, noise = 0.01)$betas, level = 0.9)
  merged <- merge_types(result, list(X = c("D", "B"), A = "A"))
  by_hand <- function(x) cbind(A = x[, "A"], X = x[, "B"] + x[, "D"], C = x[, "C"])
  expect_equal(merged$proportions, by_hand(result$proportions))
  variance <- apply(result$covariance[, c("B", "D"), c("B", "D")], 1, sum)
  lower <- merged$proportions[, "X"] - qnorm(0.95) * sqrt(variance)
  expect_equal(merged$lower[, "X"], pmax(lower, 0))
  expect_equal(merged$upper[, "C"], result$upper[, "C"])
  result$covariance <- NULL
  expect_equal(merge_types(result, list(X = c("D", "B")))$lower, by_hand(result$lower))
  expect_identical(merged$fit, result$fit)
  expect_identical(merge_types(result$proportions, list(X = c("B", "D"))), merged$proportions)
})

test_that("merging ambiguous types recovers their sum", {
  set.seed(3)
  reference <- block_reference()
  mixed <- mixtures_of(reference, 2)
  result <- quiet_deconvolute(reference, cbind(mixed$betas[-(1:6), ], empty = NA), level = 0.9)
  merged <- merge_types(result, list(AB = c("A", "B")))
  expect_equal(merged$proportions[, "AB"], c(rowSums(mixed$truth[, 1:2]), empty = NA))
  expect_lt(max((merged$upper - merged$lower)[1:2, "AB"]), 0.2)
  expect_identical(merged$fit$status, c("unchecked", "unchecked", "no markers"))
  expect_identical(merge_types(result, list(AC = c("A", "C")))$fit$status[1], "ambiguous: AC, B")
})

test_that("unclear groups are errors", {
  estimates <- c(A = 0.2, B = 0.3, C = 0.5)
  for (groups in list(list(X = "Z"), list(X = "A", Y = "A"), list(C = c("A", "B")))) {
    expect_error(merge_types(estimates, groups), class = "cimplec_error_types")
  }
  for (groups in list("A", list("A"), list(X = 1), list(X = NULL))) {
    expect_error(merge_types(estimates, groups), class = "cimplec_error_argument")
  }
})

test_that("merged components keep their cautions, in print and under the plot", {
  fit <- suppressWarnings(deconvolute_free(easy_mixtures(2)$data, 3))
  merged <- merge_types(fit, list(stroma = c("component2", "component3")))
  expect_identical(merged$cautions, fit$cautions)
  expect_output(print(merged), "Caution: These data do not determine")
  expect_match(plot(merged)$labels$caption, "^Caution: These data do not determine")
  expect_identical(plot(merged)$labels$caption, plot(fit)$labels$caption)
})
