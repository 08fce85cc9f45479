set.seed(1)
reference <- random_reference()
mixed <- mixtures_of(reference)
betas <- mixed$betas

expect_truth <- function(data, object = reference, ...) {
  expect_equal(deconvolute(object, data, ...)$proportions, mixed$truth)
}

test_that("every container and orientation gives the truth, without a word", {
  padded <- rbind(betas, other = 77)[sample(61), ]
  with_ids <- data.frame(id = rownames(betas), betas, row.names = NULL)
  table <- data.table::as.data.table(with_ids)
  for (data in list(padded, t(padded), data.frame(betas), data.frame(t(betas)), with_ids, table)) {
    expect_silent(expect_truth(data))
  }
  expect_identical(table, data.table::as.data.table(with_ids))
  expect_truth(t(betas), cpgs_in = "columns")
  skip_if_not_installed("SummarizedExperiment")
  expect_truth(SummarizedExperiment::SummarizedExperiment(list(cn = betas + 9, Beta = betas)))
})

test_that("the data and the reference may be files, and are converted once", {
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(t(100 * betas), path)
  expect_truth(path, method = "cp", scale = "percent", cpgs_in = "columns")
  write.csv(reference, path)
  expect_truth(betas, path)
})

test_that("data on disk gives what data in memory gives", {
  skip_if_not_installed("HDF5Array")
  percent <- 100 * rbind(other = 0.5, replace(betas, 3, NA))
  on_disk <- HDF5Array::writeHDF5Array(percent, withr::local_tempfile(), with.dimnames = TRUE)
  for (missing in c("omit", "impute")) {
    expect_equal(
      quiet_deconvolute(reference, on_disk, missing = missing),
      quiet_deconvolute(reference, percent, missing = missing)
    )
  }
})

test_that("one sample works as a vector, a row or a column", {
  for (data in list(betas[, 2], betas[, 2, drop = FALSE], t(betas[, 2]))) {
    expect_equal(deconvolute(reference, data)$proportions[1, ], mixed$truth[2, ])
  }
})

test_that("samples without names are numbered, and repeated names are kept", {
  named <- function(names) deconvolute(reference, `colnames<-`(betas[, 1:3], names))
  expect_identical(named(NULL)$fit$sample, c("V1", "V2", "V3"))
  expect_equal(
    named(c("b", "a", "b"))$proportions, `rownames<-`(mixed$truth[1:3, ], c("b", "a", "b"))
  )
})

test_that("ids are arbitrary strings", {
  ids <- c("ch.2.123F", "chr1:10497", "target", "my assay {1}", paste("site", 5:60))
  expect_silent(expect_truth(t(`rownames<-`(betas, ids)), `rownames<-`(reference, ids)))
})

test_that("EPICv2 ids match by site on either side, and replicates are averaged", {
  suffixed <- function(x, suffix = "_BC11") `rownames<-`(x, paste0(rownames(x), suffix))
  replicated <- function(x) rbind(suffixed(x + 0.03), suffixed(x - 0.03, "_TC21"))
  expect_message(expect_truth(replicated(betas)), class = "cimplec_message_sites")
  expect_message(expect_truth(betas, replicated(reference)), class = "cimplec_message_sites")
  suppressMessages(expect_truth(suffixed(betas), suffixed(reference, "_TC12")))
  expect_message(expect_truth(rbind(betas + 0.03, betas - 0.03)), class = "cimplec_message_sites")
})

test_that("M-values and percent become betas, in the data and in the reference", {
  as_m <- function(x) log2(x / (1 - x))
  for (method in EXACT_METHODS) {
    expect_message(expect_truth(as_m(betas), method = method), "M-values")
    expect_message(expect_truth(100 * betas, method = method), "percent")
  }
  expect_message(expect_truth(betas, as_m(reference)), "M-values")
  expect_message(expect_truth(betas, 100 * reference), "percent")
  expect_silent(expect_truth(as_m(betas), scale = "M"))

  whole <- round(100 * betas)
  storage.mode(whole) <- "integer"
  expected <- deconvolute(reference, whole / 100)
  expect_equal(deconvolute(reference, whole, scale = "percent"), expected)
})

test_that("infinite M-values are 0 and 1, and values on no scale are an error", {
  ends <- replace(betas, 1:2, 0:1)
  as_m <- qlogis(ends) / log(2)
  expect_equal(quiet_deconvolute(reference, as_m), quiet_deconvolute(reference, ends))
  for (method in EXACT_METHODS) {
    for (data in list(1e4 * betas, replace(betas, 1, Inf), replace(betas, 1, 1e308))) {
      expect_error(deconvolute(reference, data, method, level = 0.9), class = "cimplec_error_scale")
    }
  }
})

test_that("absent markers and NAs are left out", {
  holes <- replace(betas, sample(length(betas), 40), NA)[-(1:10), ]
  for (method in EXACT_METHODS) {
    expect_message(expect_truth(holes, method = method), "lacks 10 of the 60")
  }
  expect_equal(quiet_deconvolute(reference, holes)$fit$markers, unname(colSums(!is.na(holes))))
})

test_that("no overlap is an error that shows ids from both sides", {
  expect_error(
    deconvolute(reference, `rownames<-`(betas, paste0("x", 1:60))), "cg00000001.*x1",
    class = "cimplec_error_no_overlap"
  )
})

test_that("a fit deconvolutes by its reference, with the original's proportions", {
  somatic <- read_shared("data", "somatic.rds")
  for (run in read_shared("expected", "signatures.rds")) {
    fit <- list(signatures = run$signatures, deconvolution_reference_matrix = run$reference)
    class(fit) <- "CimpleG"
    table <- suppressWarnings(run_deconvolution(fit, somatic$test_data))
    expect_equal(as.data.frame(table), run$nnls_on_test_data, tolerance = 1e-8)
  }
})

test_that("a model's mixtures are its probabilities", {
  skip_if_not_installed("rpart")
  types <- c("blood_cells", "neurons")
  fit <- suppressMessages(CimpleG(
    train_data[, 1:100], train_targets, types,
    method = "decision_tree", train_only = TRUE, k_folds = 2, grid_n = 1, verbose = 0
  ))
  data <- train_data[train_targets$cell_type %in% types, ]
  probabilities <- model_probabilities(fit, data, "auto", "auto", 1L)
  result <- quiet_deconvolute(fit, data)
  by_hand <- quiet_deconvolute(fit$deconvolution_reference_matrix, probabilities, result$method)
  expect_equal(result$proportions, by_hand$proportions)
  expect_identical(unique(result$fit$status), "unchecked")
  expect_error(deconvolute(fit, data, "gls"), "probabilities", class = "cimplec_error_argument")
  for (ignored in list(list(reading = list(sheet = 2)), list(genome = "hg38"))) {
    expect_error(do.call(deconvolute, c(list(fit, data), ignored)), names(ignored))
  }
  expect_warning(deconvolute(fit, data, level = 0.9), class = "cimplec_warning_intervals")
  swapped <- fit$deconvolution_reference_matrix
  colnames(swapped) <- rev(types)
  table <- suppressWarnings(run_deconvolution(fit, data, swapped))
  expect_equal(table$proportion, as.vector(t(result$proportions[, 2:1])))
})

test_that("bad arguments get classed errors", {
  bad <- list(
    list(method = "lasso"), list(unknown = NA), list(method = 1), list(level = 95),
    list(level = 1), list(constraint = "inequality"), list(missing = "drop"), list(treads = 2),
    list(threads = 0), list(within = reference), list(scale = "log"),
    list(unknown = TRUE, method = "nnls")
  )
  for (arguments in bad) {
    expect_error(
      do.call(deconvolute, c(list(reference, betas), arguments)),
      class = "cimplec_error_argument"
    )
  }
  expect_error(deconvolute(reference), class = "cimplec_error_argument")
  expect_error(deconvolute(reference, betas[, 0]), class = "cimplec_error_input")
  expect_error(deconvolute(NULL, betas), class = "cimplec_error_input")
})

test_that("the default sees a type that NNLS cannot", {
  reference <- cbind(dark = c(0.08, 0.04, 0.02), a = c(0.9, 0.05, 0.9), b = c(0.05, 0.9, 0.9))
  rownames(reference) <- paste0("site", 1:3)
  mixture <- reference %*% c(0.3, 0.3, 0.4) + c(-0.01, -0.01, 0.02)
  expect_silent(result <- deconvolute(reference, mixture))
  expect_equal(unname(result$proportions[1, ]), c(0.3, 0.3, 0.4), tolerance = 0.05)
  warnings <- capture_warnings(blind <- deconvolute(reference, mixture, "NNLS"))
  expect_match(warnings[1], "NNLS is then unreliable")
  expect_lt(blind$proportions[1, "dark"], 0.1)
})
