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
  expect_plate(plate(Date = "01.02.2024", Replicate = 1:2, Probe = samples))
  sequenced <- plate(Run = paste0("SRR", 1:4), tissue = samples)
  expect_identical(colnames(read_quietly(sequenced, cpgs_in = "columns")), sequenced$Run)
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
  expect_plate(data.frame(Duplicate = c("a", "b"), long[-1]))
})

test_that("replicates that are named by well are matched by name", {
  by_well <- `rownames<-`(readings, wells)
  named <- stats::setNames(samples, wells)
  result <- expect_mix(reference, by_well, replicates = rev(named))
  expect_identical(rownames(result$proportions), c("s1", "s2"))
  lower <- stats::setNames(samples, tolower(wells))[c(1, 3, 2, 4)]
  expect_equal(expect_mix(reference, by_well, replicates = lower), result)
  for (others in list(replace(wells, 4, "B1"), paste0("well_", wells))) {
    expect_error(
      deconvolute(reference, by_well, replicates = `names<-`(named, others), scale = "percent"),
      class = "cimplec_error_samples"
    )
  }
})

test_that("samples of a titration are no headings of percentages", {
  for (names in list(c("mix_10pct", "mix_25percent"), c("PCT1", "PCT2"))) {
    betas <- `colnames<-`(MIX$mixed, names)
    expect_equal(read_quietly(local_csv(betas)), betas)
  }
})
