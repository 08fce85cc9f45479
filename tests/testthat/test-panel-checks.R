test_that("impossible requests are classed errors", {
  set.seed(1)
  data <- sorted_samples()
  ids <- rownames(data$betas)
  design <- function(...) small_panel(..., data = data)
  expect_error(design_panel(data$betas, data$classes), "size", class = "cimplec_error_argument")
  expect_error(design(2.5), class = "cimplec_error_argument")
  expect_error(design(9, "best"), class = "cimplec_error_argument")
  expect_error(design(9, folds = 3), class = "cimplec_error_argument")
  expect_error(design(9, assay_sd = 0), class = "cimplec_error_argument")
  expect_error(design(9, mixtures = data$betas, truth = 1), class = "cimplec_error_argument")
  expect_snapshot(design(9, "idol", groups = rep(1:6, 3), k_folds = 3), error = TRUE)
  expect_error(design(9, iterations = 3), "iterations", class = "cimplec_error_argument")
  expect_error(design(9, groups = rep(1:6, 3), k_folds = 1), class = "cimplec_error_argument")
  for (mask in c("sex", "snp")) {
    expect_error(design(9, mask = mask), "needs a `manifest`", class = "cimplec_error_argument")
  }
  expect_error(design(9, types = "T"), class = "cimplec_error_types")
  expect_error(design(2), "at least 3", class = "cimplec_error_panel_size")
  expect_error(design(3, keep = ids[1:4]), class = "cimplec_error_panel_size")
  expect_error(design(1e9), "only 300", class = "cimplec_error_panel_size")
  expect_error(design(keep = "{cg}"), "{cg}", fixed = TRUE, class = "cimplec_error_keep")
  expect_error(design(keep = ids[1:2], exclude = ids[2]), ids[2], class = "cimplec_error_keep")
  expect_error(design_panel(data$betas, rep("a", 18), 5), class = "cimplec_error_labels")
  expect_error(design_panel(data$betas * NA, data$classes, 5), class = "cimplec_error_panel_size")
})

test_that("a panel whose parts were changed is refused, not solved wrongly", {
  set.seed(2)
  data <- sorted_samples()
  panel <- small_panel(data = data, k_folds = 1)
  change <- function(...) utils::modifyList(panel, list(...))
  for (changed in list(
    change(reference = panel$reference[9:1, ]), change(reference = panel$reference[-1, ]),
    change(reference = panel$reference[, 3:1]), change(noise = list(floor = 0)),
    change(noise = list(variance = NULL)), change(noise = list(level = NULL)),
    change(noise = list(loadings = unname(panel$noise$loadings))), change(types = NULL)
  )) {
    expect_error(deconvolute(changed, data$betas), class = "cimplec_error_panel")
  }
  expect_error(summary(change(format_version = 3L)), class = "cimplec_error_version")
  expect_error(write_panel(panel$reference, "x"), class = "cimplec_error_argument")
})
