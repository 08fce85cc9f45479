# A calibrated panel, and its wells of mixtures: `wells` for each, under the mixtures' names.
assayed_mixtures <- function(wells = 1, n = 60) {
  data <- sorted_samples()
  panel <- small_panel(data = data)
  mixtures <- mixed_samples(data$betas[rownames(panel$reference), ], data$classes, n)
  list(
    plain = panel, panel = quietly(calibrate_panel(panel, standards_for(panel, 0.3))),
    truth = mixtures$truth, betas = mixtures$betas,
    readings = biased_readings(mixtures$betas[, rep(seq_len(n), wells), drop = FALSE], 0.3)
  )
}

test_that("calibration removes the PCR's bias, and its error widens the intervals", {
  set.seed(1)
  run <- assayed_mixtures()
  solve <- function(panel, values) quietly(deconvolute(panel, values, level = 0.95))
  error <- function(result) sqrt(mean((result$proportions - run$truth)^2))
  calibrated <- solve(run$panel, run$readings)
  expect_lt(error(calibrated), 0.4 * error(solve(run$plain, run$readings)))
  expect_gt(mean(calibrated$lower <= run$truth & run$truth <= calibrated$upper), 0.9)

  unsure <- run$panel
  unsure$calibration$curves$se <- unsure$calibration$curves$se + 0.05
  width <- function(result) mean(result$upper - result$lower)
  expect_gt(width(solve(unsure, run$readings)), 1.3 * width(calibrated))
})

test_that("a file of duplicate wells under the lab's names is pooled", {
  set.seed(2)
  run <- assayed_mixtures(wells = 2, n = 4)
  panel <- name_assays(run$panel, paste("pyro", 1:9))
  run$readings[which.max(run$readings[, 2]), 2] <- 0
  path <- withr::local_tempfile(fileext = ".csv")
  table <- data.frame(colnames(run$readings), unname(t(100 * run$readings)))
  utils::write.csv(stats::setNames(table, c("Sample", assay_names(panel))), path, row.names = FALSE)
  expect_warning(
    result <- deconvolute(panel, path, replicates = TRUE, scale = "percent"),
    class = "cimplec_warning_wells"
  )
  expect_identical(result$fit$status, c("ok", "wells disagree", "ok", "ok"))
  expect_identical(result$fit$wells, rep(2L, 4))
  expect_identical(result$discordant$assay, paste("pyro", which(run$readings[, 2] == 0)))
  expect_identical(merge_types(result, list(x = c("b", "nk")))$discordant, result$discordant)
  expect_lt(max(abs(result$proportions - run$truth)), 0.08)
  by_vector <- quietly(deconvolute(run$panel, run$readings, replicates = rep(1:4, 2)))
  expect_equal(unname(by_vector$proportions), unname(result$proportions))
})

test_that("counts weigh the wells, with or without a calibration", {
  set.seed(3)
  run <- assayed_mixtures(n = 1)
  for (object in list(run$plain, run$panel, run$plain$reference)) {
    deep <- if (identical(object, run$panel)) run$readings else run$betas
    wells <- cbind(deep, round(2 * deep) / 2)
    depth <- cbind(rep(1e4, 9), 2)
    pooled <- deconvolute(object, wells, replicates = c("s", "s"), depth = depth)
    alone <- deconvolute(object, deep, depth = depth[, 1, drop = FALSE])
    expect_lt(max(abs(pooled$proportions - alone$proportions)), 0.005)
  }
})

test_that("a flat assay is not used, and one without standards counts for little", {
  set.seed(4)
  run <- assayed_mixtures(n = 3)
  standards <- standards_for(run$plain, 0.3)[-3]
  standards[[2]] <- 50
  panel <- quietly(calibrate_panel(run$plain, standards))
  readings <- quietly(deconvolute(panel, run$readings))$model$readings
  expect_true(all(is.na(readings$values[1, ])))
  expect_identical(readings$values[2, ], run$readings[2, ])
  expect_gt(min(readings$floor[2, ]), 5 * max(readings$floor[-(1:2), ]))
  expect_error(deconvolute(panel, run$readings, missing = "impute"), "calibrated")
})

test_that("names, calibration and locations survive the panel's file", {
  set.seed(5)
  panel <- quietly(small_panel(manifest = spaced_manifest(), mask = "sex", types = "nk"))
  panel <- name_assays(panel, c("=A1", letters[1:8]))
  panel <- quietly(calibrate_panel(panel, standards_for(panel)))
  expect_identical(read_panel(write_panel(panel, withr::local_tempfile())), panel)
  panel$calibration$curves <- panel$calibration$curves[-1, ]
  expect_error(check_panel(panel), class = "cimplec_error_panel")
})

test_that("a calibrated panel warns of data from an array", {
  set.seed(6)
  run <- assayed_mixtures(n = 1)
  array <- rbind(matrix(0.5, 30000, dimnames = list(paste0("cg1", 1:30000), NULL)), run$readings)
  expect_warning(deconvolute(run$panel, array), class = "cimplec_warning_calibration")
})

test_that("wells are counted for each assay, however the rows hold them", {
  set.seed(7)
  run <- assayed_mixtures(wells = 2, n = 2)
  apart <- run$readings[, rep(1:4, each = 9)]
  apart[row(apart) != (col(apart) - 1) %% 9 + 1] <- NA
  results <- lapply(list(run$readings, apart), deconvolute, object = run$panel, replicates = TRUE)
  expect_identical(results[[2]]$fit$wells, c(2L, 2L))
  expect_equal(results[[2]]$proportions, results[[1]]$proportions)
})
