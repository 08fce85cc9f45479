set.seed(1)
reference <- random_reference(30, 2)
result <- quiet_deconvolute(
  reference, cbind(mixtures_of(reference, 7, noise = 0.01)$betas, empty = NA),
  level = 0.9
)

test_that("a result turns into a matrix and a long table", {
  expect_identical(as.matrix(result), result$proportions)
  long <- as.data.frame(result)
  expect_named(long, c("sample", "cell_type", "proportion", "lower", "upper"))
  cells <- cbind(long$sample, long$cell_type)
  expect_identical(long$proportion, result$proportions[cells])
  expect_identical(long$upper, result$upper[cells])
  expect_named(as.data.frame(deconvolute(reference, reference)), names(long)[1:3])
})

test_that("print and summary are short and count the statuses", {
  printed <- capture.output(print(result))
  expect_identical(printed[c(1, 9, 10)], c(
    "Proportions of 2 types in 8 samples, by gls, with 90% intervals", "... and 2 more samples",
    "Status: ok (7), no markers (1)"
  ))
  expect_match(printed[3], sprintf("[%.3f, %.3f]", result$lower[1], result$upper[1]), fixed = TRUE)
  expect_output(print(deconvolute(reference, reference)), "in 2 samples, by gls\n")
  overview <- summary(result)
  expect_equal(overview$types$median, unname(apply(result$proportions[1:7, ], 2, median)))
  expect_identical(overview$statuses$samples, c(7L, 1L))
  expect_output(print(overview), "no markers +1 +NA")
})

test_that("print counts every sample, however many statuses there are", {
  result$fit$status <- c("ok", "ok", paste("outlier:", letters[1:6]))
  expect_output(print(result), "outlier: c (1), others (3)", fixed = TRUE)
})

test_that("a result names its published reference, also after merging", {
  attr(reference, "source") <- list(name = "{blood}", citation = "Reinius et al. 2012")
  merged <- merge_types(deconvolute(reference, reference), list(all = colnames(reference)))
  expect_output(print(merged), "Reference: {blood} (Reinius et al. 2012)", fixed = TRUE)
})
