set.seed(1)
reference <- random_reference(50, 3)
betas <- mixtures_of(reference, 70, noise = 0.01)$betas

test_that("intervals are drawn where there are some, for few samples and for many", {
  for (n in c(2, 70)) {
    result <- deconvolute(reference, betas[, 1:n], level = 0.9)
    lines <- ggplot2::layer_data(plot(result))
    expect_equal(sort(lines$xmin), sort(result$lower))
    expect_draws(plot(result))
  }
  expect_s3_class(plot(result, sort = TRUE)$layers[[1]]$geom, "GeomCol")
  expect_error(plot(deconvolute(reference, betas), which = "intervals"), "level")
  expect_error(plot(result, which = "intervals", sort = TRUE), class = "cimplec_error_argument")
})

test_that("the heat map puts the worst marker and sample first", {
  betas[7, 33] <- 1 - round(betas[7, 33])
  plot <- plot(quiet_deconvolute(reference, betas), which = "residuals")
  expect_identical(levels(plot$data$sample)[1], "mix33")
  expect_identical(rev(levels(plot$data$marker))[1], rownames(reference)[7])
  expect_identical(nrow(plot$data), 1600L)
  expect_draws(plot)
})

test_that("a poor fit is a cross among the intervals, in each type's panel", {
  betas[, 2] <- rep_len(0:1, nrow(betas))
  result <- quiet_deconvolute(reference, betas[, 1:3], level = 0.9)
  points <- drawn(plot(result), "GeomPoint")
  expect_equal(sort(points[[1]]$x), sort(result$proportions[-2, ]))
  crosses <- points[[2]][order(points[[2]]$PANEL), ]
  expect_equal(crosses$x, unname(result$proportions[2, ]))
  expect_equal(crosses$shape, rep(4, 3))
})
