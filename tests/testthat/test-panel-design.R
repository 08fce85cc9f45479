test_that("every method gives `size` CpGs with the types' means, and obeys the lists of CpGs", {
  set.seed(1)
  data <- sorted_samples()
  ids <- rownames(data$betas)
  for (method in PANEL_METHODS) {
    design <- function(...) {
      suppressMessages(small_panel(10, method, ..., data = data))
    }
    free <- rownames(design()$reference)
    keep <- ids[299:300]
    panel <- design(keep = keep, exclude = setdiff(free, keep), include = ids[1:250])
    cpgs <- rownames(panel$reference)
    expect_length(unique(cpgs), 10)
    expect_identical(cpgs[1:2], keep)
    expect_true(all(c(cpgs[-(1:2)], panel$stand_ins$stand_in) %in% setdiff(ids[1:250], free)))
    expect_equal(panel$reference, type_means(data$betas, data$classes)[cpgs, ])
    expect_lt(proportion_rmse(panel, mixed_samples(data$betas, data$classes)), 0.05)
  }
})

test_that("the form and order of the data, the seed and the threads change nothing", {
  set.seed(2)
  data <- sorted_samples()
  design <- function(betas, labels = data$classes, ...) {
    suppressMessages(design_panel(betas, labels, 6, ..., keep = "cg00000007"))
  }
  expected <- design(data$betas)
  expect_identical(design(t(data$betas)), expected)
  shuffled <- sample(18)
  expect_identical(design(data$betas[, shuffled], data$classes[shuffled]), expected)
  expect_identical(design(data.frame(t(data$betas), type = data$classes), "type"), expected)
  for (scaled in list(100 * data$betas, log2(data$betas / (1 - data$betas)))) {
    expect_equal(design(scaled)[c("reference", "curve")], expected[c("reference", "curve")])
  }
  expect_reproducible(function(threads) design(data$betas, threads = threads))

  skip_if_not_installed("HDF5Array")
  on_disk <- HDF5Array::writeHDF5Array(data$betas, chunkdim = c(10, 18), with.dimnames = TRUE)
  usual <- DelayedArray::getAutoBlockSize()
  withr::defer(suppressMessages(DelayedArray::setAutoBlockSize(usual)))
  suppressMessages(DelayedArray::setAutoBlockSize(70 * 18 * 8))
  expect_identical(design(on_disk), expected)
})

test_that("ttest and gap give each type its best markers, and name a type that has too few", {
  set.seed(3)
  classes <- factor(rep(c("a", "b", "c"), each = 8))
  betas <- 0.8 + random_betas(40, 24) / 100
  marks <- function(type, depth) betas[1, ] - depth * (classes == type)
  betas[2:6, ] <- t(mapply(marks, c("a", "a", "b", "c", "c"), c(0.3, 0.6, 0.5, 0.7, -0.15)))
  ids <- rownames(betas)
  for (method in c("ttest", "gap")) {
    expect_no_message(panel <- design_panel(betas, classes, 3, method))
    expect_identical(rownames(panel$reference), ids[3:5])
  }
  expect_no_message(panel <- design_panel(betas, classes, 5, "ttest"))
  expect_setequal(rownames(panel$reference), ids[2:6])
  weak <- "cimplec_message_weak_markers"
  expect_message(design_panel(betas, classes, 6, "ttest"), "significant", class = weak)
  expect_message(design_panel(betas, classes, 5, "gap"), "gap\\s+for\\s+\"b\"[.]", class = weak)
})

test_that("types with one sample get a panel from every method", {
  set.seed(4)
  for (sizes in list(c(a = 1, b = 5, c = 5), c(a = 1, b = 1))) {
    data <- sorted_samples(sizes, donor_sd = 0.1)
    for (method in PANEL_METHODS) {
      panel <- suppressMessages(small_panel(12, method, data = data))
      expect_gt(deconvolute(panel, data$betas[, 1])$proportions[, "a"], 0.95)
    }
  }
})

test_that("types that do not differ are an error that names them", {
  set.seed(5)
  data <- sorted_samples()
  data$betas[, 13:18] <- data$betas[, 7:12]
  expect_error(small_panel(data = data), "\"mono\",\\s+\"nk\"", class = "cimplec_error_collinear")
})

test_that("on other studies' samples, a joint panel beats CimpleG and its rivals", {
  data <- read_shared("data", "somatic.rds")
  labels <- data$train_targets$cell_type
  types <- names(which(table(labels) >= 10))
  train <- data$train_data[labels %in% types, ]
  labels <- labels[labels %in% types]
  classes <- factor(data$test_targets$cell_type, types)
  set.seed(6)
  mixtures <- mixed_samples(t(data$test_data[!is.na(classes), ]), classes[!is.na(classes)], 400)
  error <- function(object, ...) proportion_rmse(quietly(object), mixtures, ...)
  joint <- error(design_panel(train, labels, 30))
  expect_lt(joint, error(
    CimpleG(train, labels, n_sigs = 3, train_only = TRUE, has_annotation = FALSE), "nnls"
  ))
  for (method in PANEL_METHODS[-1]) expect_lt(joint, error(design_panel(train, labels, 30, method)))
})

test_that("files are read on the scale that is given", {
  set.seed(11)
  data <- sorted_samples()
  mixtures <- mixed_samples(data$betas, data$classes, 6)
  as_file <- function(values) {
    path <- tempfile(fileext = ".csv")
    utils::write.csv(values, path)
    path
  }
  design <- function(values, mixed) {
    design_panel(
      as_file(values), data$classes, 6, "idol",
      mixtures = as_file(mixed), truth = mixtures$truth, iterations = 2, scale = "percent"
    )
  }
  percent <- pmin(pmax(100 * mixtures$betas, 0), 100)
  reference <- design(100 * data$betas, percent)$reference
  expect_equal(reference, type_means(data$betas, data$classes)[rownames(reference), ])
  expect_error(design(data$betas, percent), class = "cimplec_error_file")
  expect_error(design(100 * data$betas, percent / 100), class = "cimplec_error_file")
})

test_that("workers give the same panel", {
  skip_if_not_installed("BiocParallel")
  design <- function(...) {
    set.seed(12)
    small_panel(...)
  }
  expect_identical(design(BPPARAM = BiocParallel::SerialParam()), design())
})

test_that("a panel for some types spends its CpGs on them, and sums the rest", {
  set.seed(13)
  data <- sorted_samples(c(a = 8, b = 8, c = 8, d = 8, e = 8), donor_sd = 0.5)
  mixtures <- mixed_samples(data$betas, data$classes)
  panel <- small_panel(6, types = c("d", "b"), data = data)
  result <- quiet_deconvolute(panel, mixtures$betas, level = 0.95)
  expect_identical(colnames(result$upper), c("b", "d", "other"))
  expect_equal(unname(rowSums(result$proportions)), rep(1, 100))
  error <- function(result) mean((result$proportions[, c("b", "d")] - mixtures$truth[, c(2, 4)])^2)
  for_all <- quiet_deconvolute(small_panel(6, data = data), mixtures$betas)
  expect_lt(error(result), 0.8 * error(for_all))
  expect_equal(mean(panel$types$rmse[c(2, 4)]^2), utils::tail(panel$curve$rmse, 1)^2)
  expect_identical(read_panel(write_panel(panel, withr::local_tempfile())), panel)

  few <- small_panel(2, "gap", types = "b", data = data)
  expect_identical(summary(few)$marks, c("b", "b"))
  estimates <- quiet_deconvolute(few, mixtures$betas)$proportions
  expect_lt(sd(estimates[, "b"] - mixtures$truth[, "b"]), 0.1)
})

test_that("with a depth, the design favours markers that were read deeply", {
  set.seed(14)
  data <- sorted_samples(donor_sd = 0.1)
  depth <- 0 * data$betas + c(8, 400)
  betas <- replace(depth, TRUE, stats::rbinom(length(depth), depth, data$betas)) / depth
  panel <- design_panel(betas, data$classes, 12, depth = depth)
  expect_true(all(depth[rownames(panel$reference), 1] == 400))
})
