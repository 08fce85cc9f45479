set.seed(1)
reference <- `colnames<-`(random_reference(40, 4), c("NK", "CD19", "b cell", "CD4"))
betas <- t(mixtures_of(reference, 3, noise = 0.02)$betas)[3:1, ]

test_that("the long table has types in natural order and samples in input order", {
  table <- run_deconvolution(new_data = betas, ref_mat = reference)
  expect_s3_class(table, "data.table")
  expect_identical(table$cell_type, rep(c("b cell", "CD4", "CD19", "NK"), 3))
  expect_identical(table$sample_id, factor(rep(rownames(betas), each = 4), rownames(betas)))
  expect_identical(run_deconvolution(reference, betas), table)
  expect_identical(run_deconvolution(reference[, 1:2], betas, reference), table)
})

test_that("CimpleG's method names reach the solvers", {
  expect_method <- function(method, ..., sum = "equality") {
    table <- run_deconvolution(reference, betas, NULL, ...)
    cells <- cbind(as.character(table$sample_id), table$cell_type)
    expected <- deconvolute(reference, betas, method, constraint = sum)
    expect_identical(table$proportion, expected$proportions[cells])
  }
  expect_method("nnls")
  expect_method("nmf", "NMF")
  expect_method("rpc", "EpiDISH", epidish_method = "RPC")
  expect_method("cp", "EpiDISH", epidish_method = "CP", sum = "inequality")
  expect_method("cp", "EpiDISH", epidish_method = "CP", constraint = "equality")
  expect_method("cbs", "EpiDISH")
})

test_that("data and a reference are both needed", {
  expect_error(run_deconvolution(new_data = betas), class = "cimplec_error_argument")
  expect_error(run_deconvolution(reference), class = "cimplec_error_argument")
})

test_that("a method of EpiDISH is refused where NNLS would run in its place", {
  expect_error(
    run_deconvolution(reference, betas, epidish_method = "RPC"), "applies only",
    class = "cimplec_error_argument"
  )
})
