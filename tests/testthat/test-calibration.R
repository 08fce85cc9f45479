test_that("standards give the same curves however they are saved", {
  set.seed(1)
  panel <- name_assays(small_panel(3), c("CD4 pyro", "B#2", "NK"))
  standards <- round(standards_for(panel), 2)
  standards[2, 3] <- NA
  expected <- calibrate_panel(panel, standards, "percent")$calibration
  named <- stats::setNames(standards, c("Calibrator DNA (% methylation)", assay_names(panel)))
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv2(named, path, row.names = FALSE)
  numbered <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv(named, numbered)
  with_signs <- replace(named, 1, paste0(named[[1]], "%"))
  forms <- list(
    path, utils::read.csv2(path), as.matrix(named), named[c(1, 4:2)], standards / 100, with_signs,
    numbered, cbind(Well = 1:15, named), `rownames<-`(named, letters[1:15]),
    cbind(Well = paste0("A", 1:15), Sample = paste("Std", named[[1]]), named),
    local_csv(cbind(Well = paste0("A", 1:15), named)), cbind(Sample = 15:1, named),
    rbind(cbind(Sample = paste("Std", named[[1]]), named), list("NTC", 0, 41, 55, 0)),
    local_csv(cbind(Methylation = named[[1]], `Standard DNA (ng)` = c(10, 20, 80), named[-1])),
    cbind(named, Diluent = c("TE", "TE", "water")),
    rbind(with_signs, list("H2O", NA, NA, NA), list("NTC 2", 3, 0, NA))
  )
  for (form in forms) {
    calibration <- suppressMessages(calibrate_panel(panel, form))$calibration
    expect_equal(calibration, expected, tolerance = 1e-5)
  }
  for (reading in list(data.frame(), "UTF-16", list(columns = sum))) {
    expect_error(calibrate_panel(panel, named, reading = reading), class = "cimplec_error_argument")
  }
})

test_that("tables that are no standards are refused", {
  set.seed(1)
  panel <- small_panel(3)
  standards <- standards_for(panel)
  wrong <- list(
    standards[-1], standards[1:6, ], replace(standards, 1, letters[1:15]),
    replace(standards, 1, 2 * standards[[1]]), cbind(Level = rep(1:5, each = 3), standards),
    replace(standards, 1, standards[[1]] / 4), cbind(Well = 13:27, standards[-1]),
    cbind(Well = paste0("A", 1:15), standards[-1], `Mean methylation` = rowMeans(standards[-1])),
    pmax(standards[c(2:4, 1)] - 6, 0)
  )
  for (table in wrong) {
    expect_error(
      suppressMessages(calibrate_panel(panel, table, "percent")),
      class = "cimplec_error_standards"
    )
  }
  standards[1, 1] <- NA
  expect_error(calibrate_panel(panel, standards, "percent"), class = "cimplec_error")
  expect_error(calibrate_panel(panel, 1:3), class = "cimplec_error_argument")
})

test_that("assays can be calibrated apart, and poor ones are named", {
  set.seed(1)
  panel <- name_assays(small_panel(3), c("a", "b", "c"))
  standards <- standards_for(panel) / 100
  expect_snapshot(part <- calibrate_panel(panel, standards[-2]))
  whole <- expect_silent(calibrate_panel(part, standards[1:2]))
  expect_identical(whole$calibration$assays$cpg, rownames(panel$reference))
  expect_identical(whole$calibration$assays$bias[-1], part$calibration$assays$bias)
  standards[[3]] <- rev(standards[[3]])
  expect_snapshot(panel <- calibrate_panel(panel, standards))
  expect_draws(plot(panel, "calibration"))
  expect_draws(plot(panel, "noise"))
})

test_that("standards under names that the panel does not know point to name_assays()", {
  set.seed(1)
  panel <- small_panel(3, k_folds = 1)
  standards <- stats::setNames(standards_for(panel), c("known", paste0("CpG#", 1:3)))
  expect_error(
    calibrate_panel(panel, standards, "percent"), "name_assays",
    class = "cimplec_error_no_overlap"
  )
})
