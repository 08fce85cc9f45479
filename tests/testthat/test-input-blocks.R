skip_if_not_installed("HDF5Array")

betas <- t(train_data[, 1:600])
betas[c(5, 7000)] <- NA
types <- c("glia", "msc", "neurons")

on_disk <- function(values, chunks, path = tempfile(fileext = ".h5")) {
  HDF5Array::writeHDF5Array(values, path, "b", chunkdim = chunks, level = 1, with.dimnames = TRUE)
}

# Blocks of 130 CpGs, so that the test data has several.
local_small_blocks <- function(envir = parent.frame()) {
  usual <- DelayedArray::getAutoBlockSize()
  suppressMessages(DelayedArray::setAutoBlockSize(8 * 409 * 130))
  withr::defer(suppressMessages(DelayedArray::setAutoBlockSize(usual)), envir)
}

layouts <- list(
  by_cpg = on_disk(betas, c(50, 409)), by_sample = on_disk(betas, c(600, 20)),
  turned = on_disk(t(betas), c(100, 250))
)

test_that("blocks cover a view in order, and stay within the block size", {
  local_small_blocks()
  for (data in layouts) {
    view <- subset_view(as_view(data), -(200:230), c(409:401, 1:400))
    blocks <- map_blocks(view, function(block) list(block$offset, view_matrix(block)))
    values <- lapply(blocks, `[[`, 2)
    expect_identical(do.call(rbind, values), betas[-(200:230), c(409:401, 1:400)])
    sizes <- vapply(values, nrow, 0L)
    expect_identical(vapply(blocks, `[[`, 0L, 1), cumsum(sizes) - sizes)
    expect_lte(max(sizes), 130)
  }
  expect_length(list.files(tempdir(), "^block"), 0)
})

test_that("data on disk gives the same fits and proportions as in memory", {
  local_small_blocks()
  for (method in c("CimpleG", "CimpleG_parab", "brute_force")) {
    train <- function(data) {
      seeded_fit(data, train_targets, types, method = method, quantile_threshold = 0.05, n_sigs = 2)
    }
    fit <- train(betas)
    for (data in layouts) expect_identical(train(data), fit)
  }
  experiment <- SummarizedExperiment::SummarizedExperiment(list(beta = layouts$by_sample))
  expect_identical(predict(fit, experiment), predict(fit, betas))
  fractions <- function(data) suppressWarnings(deconvolute(fit, data))
  expect_identical(fractions(experiment), fractions(betas))
})

test_that("replicates and scales are the same on disk", {
  local_small_blocks()
  rownames(betas) <- paste0(rownames(betas)[c(1:500, 1:100)], rep(c("_BC11", "_BC12"), c(500, 100)))
  train <- function(data) suppressMessages(seeded_fit(data, train_targets, types, n_sigs = 2))
  for (stored in list(100 * betas, stats::qlogis(0.01 + 0.98 * betas))) {
    expect_identical(train(on_disk(stored, c(50, 409))), train(stored))
    expect_identical(train(on_disk(stored, c(600, 20))), train(stored))
  }
})

test_that("only the markers are read", {
  view <- in_memory(as_view(layouts$by_cpg, markers = rownames(betas)[c(500, 3)]))
  expect_identical(dim(view$values), c(2L, 409L))
  expect_identical(view_matrix(view), betas[c(500, 3), ])
})

test_that("a truncated file gives an error and no result", {
  path <- tempfile(fileext = ".h5")
  data <- on_disk(betas, c(50, 409), path)
  writeBin(readBin(path, "raw", file.size(path) / 2), path)
  expect_error(seeded_fit(data, train_targets, types), class = "cimplec_error_disk")
})

test_that("temporary files that cannot be written, or come back short, give an error", {
  view <- c(as_view(layouts$by_sample), list(block_cells = c(usual = 5e4, most = 5e4)))
  short <- withr::local_tempfile()
  writeBin(c(0.1, 0.2), short)
  expect_error(read_values(view, short), class = "cimplec_error_temporary")
  expect_error(visit_through_files(view, list, tempfile()), class = "cimplec_error_temporary")
})

test_that("socket workers give the same fit", {
  skip_on_cran()
  skip_if_not_installed("BiocParallel")
  local_small_blocks()
  workers <- BiocParallel::bpstart(BiocParallel::SnowParam(2, manager.hostname = "127.0.0.1"))
  withr::defer(BiocParallel::bpstop(workers))
  expected <- seeded_fit(betas, train_targets, types)
  next_draw <- runif(1)
  for (data in layouts) {
    expect_identical(seeded_fit(data, train_targets, types, BPPARAM = workers), expected)
    expect_identical(runif(1), next_draw)
  }
  view <- as_view(layouts$by_cpg, workers = workers)
  expect_length(setdiff(unlist(map_blocks(view, function(block) Sys.getpid())), Sys.getpid()), 2)
  expect_error(as_view(betas, workers = 2), class = "cimplec_error_argument")
})

test_that("a worker that dies gives an error and no result", {
  skip_on_cran()
  skip_without_child_process()
  # In a process of its own, because BiocParallel cannot shut down a broken cluster.
  outcomes <- callr::r(args = list(layouts$by_cpg), function(data) {
    DelayedArray::setAutoBlockSize(8 * 409 * 130)
    die <- function(block) if (block$offset > 0) tools::pskill(Sys.getpid(), tools::SIGKILL)
    workers <- BiocParallel::SnowParam(2, manager.hostname = "127.0.0.1")
    view <- cimplec:::as_view(data, workers = workers)
    tryCatch(cimplec:::map_blocks(view, die), error = class)
  })
  expect_true("cimplec_error_workers" %in% outcomes)
})
