test_that("plot() draws the error curve if there is one, and else the reference", {
  set.seed(1)
  panel <- small_panel()
  line <- ggplot2::layer_data(plot(panel), 2)
  expect_equal(line[c("x", "y")], panel$curve[c("size", "rmse")], ignore_attr = TRUE)
  expect_no_message(ggplot2::ggplot_build(plot(small_panel(3))))

  gap <- small_panel(6, "gap", k_folds = 1)
  cells <- plot(gap)$data
  expect_identical(cells$value, gap$reference[as.matrix(cells[c("row", "column")])])
  expect_identical(nrow(ggplot2::layer_data(plot(panel, "reference"))), 27L)
  expect_error(plot(gap, "error"), "no error curve", class = "cimplec_error_argument")
})
