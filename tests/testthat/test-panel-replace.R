test_that("a manifest keeps unsafe probes out, unless the user allows them", {
  set.seed(1)
  data <- sorted_samples()
  best <- rownames(small_panel(data = data)$reference)
  manifest <- transform(spaced_manifest(), CHR = ifelse(IlmnID %in% best[1:5], "X", "1"))
  manifest$Probe_SNPs_10 <- ifelse(manifest$IlmnID %in% best[6:9], "rs1", "")
  expect_message(safe <- small_panel(data = data, manifest = manifest), "5 on a sex.*4 with a SNP")
  expect_false(any(best %in% c(rownames(safe$reference), safe$stand_ins$stand_in)))
  unsafe <- expect_silent(small_panel(data = data, manifest = manifest, mask = FALSE))
  expect_identical(rownames(unsafe$reference), best)
  expect_no_warning(suppressMessages(
    small_panel(data = data, manifest = manifest, include = safe$candidates)
  ))
  expect_error(small_panel(data = data, genome = "hg19"), class = "cimplec_error_argument")

  rownames(data$betas) <- paste0(ifelse(manifest$CHR == "X", "chrX:", "chr1:"), manifest$MAPINFO)
  expect_message(small_panel(data = data, mask = "sex"), "5 on a sex chromosome")
})

test_that("replacements respect all that the design left out, and the panel keeps what it knew", {
  set.seed(2)
  data <- sorted_samples()
  ids <- rownames(data$betas)
  manifest <- transform(spaced_manifest(), CHR = rep(c("X", "1"), each = 150))
  for (method in c("joint", "ttest")) {
    first <- quietly(small_panel(
      6, method,
      data = data, manifest = manifest, exclude = ids[151:180], include = ids[1:280],
      assay_sd = 0.02, types = c("b", "nk")
    ))
    first <- name_assays(quietly(calibrate_panel(first, standards_for(first))), letters[1:6])
    panel <- first
    failed <- rownames(first$reference)[1]
    for (round in 1:3) {
      panel <- suppressMessages(replace_cpgs(panel, failed[round], data$betas, data$classes))
      added <- setdiff(rownames(panel$reference), rownames(first$reference))
      expect_true(added %in% setdiff(ids[181:280], failed))
      failed <- c(failed, added)
    }
    expect_identical(panel[c("settings", "curve", "types")], first[c("settings", "curve", "types")])
    expect_identical(panel$locations$position, 150L * match(rownames(panel$reference), ids))
    kept <- lapply(list(subset_model(panel, 1:5), subset_model(first, 2:6)), unlist)
    expect_equal(kept[[1]], kept[[2]])
    expect_identical(panel$assays$assay, letters[2:6])
    expect_identical(panel$calibration$assays$bias, first$calibration$assays$bias[-1])
    expect_false(anyNA(panel$neighbours$correlation))
  }
})

test_that("a chosen substitute goes in, and wrong requests are refused", {
  set.seed(3)
  data <- sorted_samples()
  panel <- name_assays(small_panel(3, data = data), c("a", "b", "c"))
  replace <- function(...) replace_cpgs(panel, ..., data = data$betas, labels = data$classes)
  third <- panel$stand_ins$stand_in[3]
  expect_message(replace("a", with = third), third)
  expect_error(replace("a", with = rownames(panel$reference)[1]), class = "cimplec_error_argument")
  expect_error(replace("a", iterations = 3), class = "cimplec_error_argument")
  expect_error(
    replace_cpgs(panel, "a", data$betas, data$classes[c(7, 2:6, 1, 8:18)]),
    class = "cimplec_error_samples"
  )
  expect_error(replace("d"), class = "cimplec_error_assays")
  expect_error(replace("a", size = 4), class = "cimplec_error_argument")
  expect_error(replace("a", with = panel$stand_ins$stand_in[1:2]), class = "cimplec_error_argument")
  expect_error(
    replace_cpgs(panel, "a", data$betas, toupper(data$classes)),
    class = "cimplec_error_labels"
  )
})

test_that("a panel keeps few spares, uses them up one by one, and says when they run out", {
  set.seed(4)
  data <- sorted_samples()
  panel <- small_panel(3, data = data, k_folds = 1, manifest = spaced_manifest(), mask = FALSE)
  spares <- panel$candidates
  expect_lte(length(spares), 3 * SPARES_PER_CPG + 3 + SCREENED_SPARES)
  expect_true(all(panel$stand_ins$stand_in %in% spares))
  replace <- function(...) {
    quietly(replace_cpgs(panel, rownames(panel$reference)[1:2], data$betas, data$classes, ...))
  }
  renewed <- replace()
  expect_setequal(renewed$candidates, setdiff(spares, rownames(renewed$reference)))
  expect_false(anyNA(assay_targets(renewed)$sequence))
  last <- replace(exclude = spares[-(1:2)])
  expect_true(all(spares[1:2] %in% rownames(last$reference)))
  expect_identical(read_panel(write_panel(last, withr::local_tempfile())), last)
  expect_error(replace(exclude = spares[-1]), "1 spare CpG left")
})

test_that("the type that loses its marker gets the new one", {
  set.seed(5)
  data <- sorted_samples()
  panel <- small_panel(3, "gap", data = data, k_folds = 1)
  for (cpg in rownames(panel$reference)) {
    renewed <- quietly(replace_cpgs(panel, cpg, data$betas, data$classes))
    expect_setequal(summary(renewed)$marks, levels(data$classes))
  }
})
