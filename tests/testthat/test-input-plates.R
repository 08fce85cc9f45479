# Two samples in duplicate wells, under a lab's own names for eight assays.
assays <- paste("Pyro", LETTERS[1:8])
reference <- `rownames<-`(MIX$profiles[1:8, ], assays)
samples <- rep(c("s1", "s2"), each = 2)
wells <- paste0("A", 1:4)
readings <- `dimnames<-`(100 * t(MIX$mixed[1:8, samples]), list(NULL, assays))

plate <- function(...) data.frame(..., readings, check.names = FALSE)

expect_plate <- function(table) {
  path <- local_csv(table, row.names = FALSE, na = "")
  for (data in list(table, path, utils::read.csv(path))) {
    result <- expect_mix(reference, data, replicates = TRUE)
    testthat::expect_identical(rownames(result$proportions), c("s1", "s2"))
  }
}

test_that("samples are not named by their well, run or date", {
  expect_plate(plate(Well = wells, `Lab no.` = samples))
  expect_plate(plate(Position = wells, Patient = samples))
  expect_plate(plate(Date = "01.02.2024", Replicate = 1:2, Specimen = samples))
  expect_plate(plate(`Run date` = "01.02.2024", `Lab no.` = samples))
  expect_plate(plate(Well = wells, Patient = "p1", `Sample #` = samples, Name = "study"))
  expect_plate(plate(Donor = samples, Batch = "b1", `Tube no.` = 5:8))
  expect_plate(plate(Well = wells, Tissue = "blood", Patient = "p1", `Lab no.` = samples))
  sequenced <- plate(Run = paste0("SRR", 1:4), tissue = samples)
  expect_identical(colnames(read_quietly(sequenced, cpgs_in = "columns")), sequenced$Run)
})

test_that("a separator at the end of each line names no samples", {
  lines <- readLines(local_csv(plate(Well = wells, `Lab no.` = samples), row.names = FALSE))
  expect_mix(reference, local_lines(paste0(lines, ","), "plate.csv"), replicates = TRUE)
})

test_that("wells are not pooled by a column that may hold anything", {
  others <- list(Group = samples, Quality = "Passed", `DNA (ng)` = c(20, 25, 20, 31))
  for (name in names(others)) {
    result <- suppressMessages(deconvolute(reference, plate(Well = wells, others[name])))
    expect_identical(rownames(result$proportions), wells)
  }
  dated <- plate(Date = "01.02.2024", Group = samples)
  expect_warning(
    suppressMessages(deconvolute(reference, dated, replicates = TRUE)), "none were pooled"
  )
})

test_that("spaces around an assay's heading do not count", {
  table <- plate(Sample = samples)
  names(table)[3] <- " Pyro B "
  for (data in list(table, local_csv(table, row.names = FALSE))) {
    expect_equal(suppressMessages(deconvolute(reference, data))$fit$markers, rep(8, 4))
  }
})

test_that("other numbers beside the assays have no say in the scale", {
  expect_plate(plate(Sample = samples, `DNA (ng)` = 210.5 + 1:4, Conversion = "99.5%"))
  expect_plate(data.frame(Sample = samples, Replicate = 1:2, readings / 100, check.names = FALSE))
})

test_that("unused wells are skipped, but not a reading without a name", {
  table <- plate(Well = wells, Sample = samples)
  table[5, "Well"] <- "A5"
  expect_plate(table)
  table[5, "Pyro A"] <- 50
  path <- local_csv(table, row.names = FALSE)
  expect_error(read_quietly(path, cpgs_in = "columns"), "no id", class = "cimplec_error_file")
})

test_that("a long table may have unused wells, and an assay that was measured again", {
  long <- data.frame(Well = wells, Sample = samples, Assay = rep(assays, each = 4), y = c(readings))
  again <- transform(long[1, ], Well = "H1")
  expect_plate(rbind(long, again, list("H2", NA, "Pyro A", NA)))
  long$y[1] <- long$y[1] + 1e-6
  for (name in c("Duplicate", "TechnicalReplicate", "PCRrun")) {
    expect_plate(data.frame(stats::setNames(list(c("a", "b")), name), long[-1]))
  }
  for (name in c("Prep", "Plane", "Template")) {
    treated <- data.frame(stats::setNames(list(c("BS", "oxBS")), name), long[-1])
    expect_error(read_quietly(treated), name, class = "cimplec_error_input")
  }
})

test_that("replicates that are named by well are matched by name", {
  by_well <- `rownames<-`(readings, wells)
  named <- stats::setNames(samples, wells)
  result <- expect_mix(reference, by_well, replicates = rev(named))
  expect_identical(rownames(result$proportions), c("s1", "s2"))
  expect_equal(expect_mix(reference, by_well, replicates = as.matrix(rev(named))), result)
  lower <- stats::setNames(samples, tolower(wells))[c(1, 3, 2, 4)]
  expect_equal(expect_mix(reference, by_well, replicates = lower), result)
  expect_equal(expect_mix(reference, plate(Well = wells), replicates = rev(named)), result)
  for (others in list(replace(wells, 4, "B1"), paste0("well_", wells))) {
    expect_error(
      deconvolute(reference, by_well, replicates = `names<-`(named, others), scale = "percent"),
      class = "cimplec_error_samples"
    )
  }
})

test_that("samples of a titration are no headings of percentages", {
  doses <- list(c("mix_10pct", "mix_25percent"), c("A_10pct_B_90pct", "A_0p5pct"))
  for (names in c(doses, list(c("PCT1", "PCT2"), c("PCTL_1", "PCTL_2")))) {
    betas <- `colnames<-`(MIX$mixed, names)
    expect_equal(read_quietly(local_csv(betas)), betas)
  }
  for (names in list(c("pctMeth_a", "pctMeth_b"), c("a1pct", "a2percent"))) {
    path <- local_csv(`colnames<-`(MIX$mixed, names))
    expect_error(read_quietly(path), "speak of percentages", class = "cimplec_error_file")
  }
})

test_that("an empty row of a long table of positions is skipped after read.csv() too", {
  path <- local_lines(c("Sample,chr,pos,Value", "a,chr1,1,0.1", "b,chr1,1,0.2", ",,,"), "long.csv")
  expect_equal(read_quietly(utils::read.csv(path)), read_quietly(path))
})
