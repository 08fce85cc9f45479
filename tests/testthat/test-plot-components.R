kinds <- c("proportions", "profiles", "markers")

test_that("the plots of a fit show its profiles and its markers", {
  withr::local_pdf(NULL)
  fit <- deconvolute_free(easy_mixtures()$data, 3, level = 0.9)
  bars <- plot(fit, which = "profiles")$data
  low <- with(bars[bars$beta < 0.5, ], tapply(cpgs, component, sum))
  expect_equal(c(low), colSums(fit$profiles < 0.5))
  cells <- plot(fit, which = "markers")$data
  expect_setequal(cells$column, component_markers(fit, PLOTTED_MARKERS)$cpg)
  expect_equal(cells$value, fit$profiles[as.matrix(cells[c("column", "row")])])
  for (which in c(kinds, "intervals")) expect_silent(print(plot(fit, which = which)))
  expect_identical(plot(fit, which = "proportions")$labels$fill, "Component")
  expect_error(plot(fit, sort = TRUE, which = "markers"), class = "cimplec_error_argument")
})

test_that("a stored fit of format 1 prints, plots, matches and serves as a reference", {
  withr::local_pdf(NULL)
  fit <- readRDS(test_path("stored", "1", "free.rds"))
  expect_output(print(fit), "Found without a reference")
  for (which in kinds) expect_silent(print(plot(fit, which = which)))
  reference <- `colnames<-`(fit$profiles, c("a", "b", "c"))
  expect_identical(match_components(fit, reference)$matches$cell_type, c("a", "b", "c"))
  solved <- suppressWarnings(deconvolute(fit, tcrossprod(fit$profiles, fit$proportions)))
  expect_equal(solved$proportions, fit$proportions, tolerance = 0.02)
})
