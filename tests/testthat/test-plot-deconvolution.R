set.seed(1)
reference <- block_reference()
result_of <- function(n) deconvolute(reference, mixtures_of(reference, n)$betas)

test_that("few samples get a bar each, in order, even with one name", {
  result <- result_of(3)
  rownames(result$proportions) <- c("b", "a", "b")
  bars <- ggplot2::layer_data(plot(result, colours = c(A = "red")))
  heights <- tapply(bars$ymax - bars$ymin, list(bars$x, bars$fill), sum)
  expect_equal(unname(heights[, "red"]), unname(result$proportions[, "A"]))
  expect_identical(nrow(ggplot2::layer_data(plot(result_of(1)))), 4L)
})

test_that("a cohort is sorted and averaged into bars that keep its means", {
  result <- result_of(2000)
  plot <- plot(result)
  expect_identical(nlevels(plot$data$sample_id), 500L)
  means <- tapply(plot$data$proportion, plot$data$cell_type, mean)
  expect_equal(c(means), colMeans(result$proportions))
  expect_gt(max(plot$data$proportion[1:4]), 0.8)
  expect_match(plot$labels$x, "2,000 samples.*mean of 4")
})

test_that("poor fits are marked, and unsolved samples drawn empty", {
  plot <- plot(quiet_deconvolute(reference, cbind(reference, empty = NA, odd = c(0, 1))))
  expect_equal(as.numeric(ggplot2::layer_data(plot, 2)$x), 6)
  expect_identical(sum(plot$data$proportion[plot$data$sample_id == "empty"]), 0)
  expect_error(plot(result_of(2), sort = "yes"), class = "cimplec_error_argument")
})

test_that("long names keep both ends, and stay distinct", {
  names <- axis_names(c("short", paste0("start", strrep("x", 90), c("a", "b", "b"))))
  expect_identical(names[1], "short")
  expect_match(names[-1], "^startx+[.]{3}x+(a|b|b[.]1)$")
  expect_identical(nchar(names[2]), 40L)
})

test_that("ids in a wrong encoding are drawn with their bytes spelt out", {
  skip_if_not(l10n_info()$`UTF-8`)
  names <- c("caf\xe9", strrep("\xe9", 50))
  expect_identical(axis_names(names)[1], "caf<e9>")
  expect_identical(nchar(axis_names(names)[2]), 40L)
  rownames(reference)[1] <- names[1]
  betas <- `colnames<-`(cbind(rep_len(0:1, nrow(reference)), reference[, 1]), names)
  rownames(betas) <- rownames(reference)
  result <- quiet_deconvolute(reference, betas, level = 0.9)
  for (which in c("proportions", "intervals", "residuals")) {
    expect_draws(plot(result, which = which))
  }
  expect_identical(trimws(drawn(plot_qc(result), "GeomText")[[1]]$label), "caf<e9>")
})
