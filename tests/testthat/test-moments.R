test_that("class moments agree with mean() and var()", {
  set.seed(1)
  for (case in 1:15) {
    betas <- random_betas(sample(70, 1), sample(3:30, 1))
    betas[runif(length(betas)) < sample(c(0, 0.3), 1)] <- NA
    classes <- factor(sample(c("a", "b", NA), ncol(betas), TRUE), c("a", "b"))
    twin <- function(statistic) {
      cbind(
        a = apply(betas, 1, function(x) statistic(stats::na.omit(x[classes %in% "a"]))),
        b = apply(betas, 1, function(x) statistic(stats::na.omit(x[classes %in% "b"])))
      )
    }
    moments <- class_moments(as_view(betas, "rows"), classes)
    expect_equal(moments$count, twin(length))
    expect_equal(moments$mean, twin(mean))
    expect_equal(moments$variance, twin(function(x) if (length(x) > 1) var(x) else 0))
    expect_identical(moments$range, range(betas, na.rm = TRUE))
  }
})

test_that("moments do not depend on threads, vector path or orientation", {
  set.seed(2)
  betas <- replace(random_betas(3001, 41), 500, NA)
  classes <- factor(rep_len(1:3, 41))
  expect_reproducible(function(threads) class_moments(as_view(betas), classes, threads))
  turned <- class_moments(as_view(t(betas)), classes)
  expect_identical(turned, class_moments(as_view(betas), classes))
})

test_that("gaps take the mean of their CpG, or the given mean of their sample's class", {
  values <- rbind(c(0.1, NA, 0.3), c(NA, 0.8, NA), NA)
  expect_equal(fill_with_means(values), rbind(c(0.1, 0.2, 0.3), 0.8, 0.5))
  expect_equal(fill_with_means(values, c(1, 0, NA)), rbind(c(0.1, 1, 0.3), c(0, 0.8, 0), NA))
  expect_equal(
    fill_with_means(values, cbind(a = 1:3, b = 4:6), factor(c("b", "a", "a"))),
    rbind(c(0.1, 1, 0.3), c(5, 0.8, 2), c(6, 3, 3))
  )
})
