set.seed(1)
reference <- block_reference()
mixed <- mixtures_of(reference, 12)
betas <- tcrossprod(reference, mixed$truth) + rnorm(12 * nrow(reference), sd = 0.005)
betas[, 5] <- runif(nrow(betas))
betas[, 9] <- NA
result <- quietly(deconvolute(reference, pmin(pmax(betas, 0), 1)))
ids <- rownames(result$proportions)

test_that("each sample's proportions stand over its own phenotype", {
  groups <- stats::setNames(rep(c("case", "control"), 6), ids)
  plot <- plot_composition(result, rev(groups))
  expect_draws(plot)
  medians <- tapply(result$proportions[, 1], groups, median, na.rm = TRUE)
  expect_equal(drawn(plot, "GeomBoxplot")[[1]]$middle[1:2], as.vector(medians))
  plot <- plot_composition(result$proportions, c(NA, 21:31))
  expect_draws(plot)
  expect_setequal(drawn(plot, "GeomPoint")[[1]]$x, setdiff(21:31, 28))
  expect_length(drawn(plot, "GeomSmooth"), 1)
  expect_identical(plot_composition(result, data.frame(id = ids, age = 21:32))$labels$x, "age")
})

test_that("the QC plot shows every fit and names the poor one", {
  for (groups in list(NULL, rep(c("plate 1", "plate 2"), 6))) {
    plot <- plot_qc(result, groups)
    expect_draws(plot)
    expect_equal(drawn(plot, "GeomPoint")[[1]]$y, c(result$fit$rmse, result$fit$markers))
    expect_identical(trimws(drawn(plot, "GeomText")[[1]]$label), ids[5])
  }
  expect_equal(round(drawn(plot, "GeomPoint")[[1]]$x), rep(1:2, 12))
  expect_draws(plot_qc(deconvolute(reference, reference)))
})

test_that("the names of many chips are thinned, and not drawn over each other", {
  plot <- plot_qc(result, paste0("57300530", 11:22))
  expect_draws(plot)
  guides <- if (inherits(plot$guides, "Guides")) plot$guides$guides else plot$guides
  expect_true((guides$x[["params"]] %||% guides$x)$check.overlap)
})
