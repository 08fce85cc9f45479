test_that("neighbours are the other sites within reach on the same chromosome", {
  set.seed(1)
  probes <- data.frame(chr = c("chr1", "chr2"), position = sample(5000, 200, TRUE))
  probes[1:5, ] <- NA
  pairs <- nearby_rows(probes, c(1:200, NA))
  for (i in 1:200) {
    distance <- ifelse(probes$chr == probes$chr[i], probes$position - probes$position[i], NA)
    expected <- sort(unique(distance[which(abs(distance) <= 200 & distance != 0)]))
    expect_equal(distance[pairs$neighbour[pairs$target == i]], expected)
  }
})

test_that("targets and their substitutes get sequences, and neighbours that are compared", {
  set.seed(1)
  data <- sorted_samples()
  data$betas[6, 2] <- NA
  panel <- small_panel(3, keep = "cg00000005", data = data)
  panel <- annotate_panel(panel, spaced_manifest(), data = data$betas)
  pair <- subset(panel$neighbours, cpg == "cg00000005" & distance == 150)
  expect_identical(pair$neighbour, "cg00000006")
  expect_equal(pair$correlation, cor(data$betas[5, -2], data$betas[6, -2]))
  expect_equal(pair$difference, sqrt(mean((data$betas[5, -2] - data$betas[6, -2])^2)))

  targets <- assay_targets(panel)
  expect_identical(nrow(targets), 3L + nrow(panel$stand_ins))
  expect_identical(targets$position, 150L * match(targets$cpg, rownames(data$betas)))
  expect_identical(unique(substr(targets$sequence, targets$offset, targets$offset + 1)), "CG")
  expect_false(anyNA(targets$correlation))
  expect_error(annotate_panel(panel, spaced_manifest(), scale = "M"), "only with `data`")
  expect_true(all(is.na(annotate_panel(panel, spaced_manifest())$neighbours$correlation)))
})

test_that("annotation warns of unsafe probes", {
  set.seed(1)
  manifest <- transform(spaced_manifest(), CHR = "X")
  expect_warning(
    annotate_panel(small_panel(3), manifest), "3 on a sex chromosome",
    class = "cimplec_warning_masks"
  )
})
