view <- as_view(random_betas(3, 6))
types <- c("b", "a", "b", "c", "a", "b")
expected <- cbind(a = types == "a", b = types == "b", c = types == "c")

test_that("every form of labels gives the same targets and classes", {
  forms <- list(
    types, factor(types), expected, 1L * expected, as.data.frame(expected), data.frame(types),
    data.frame(id = view$sample_ids, type = types), data.table::as.data.table(1 * expected)
  )
  for (labels in forms) {
    expect_identical(as_targets(labels, view), expected)
    expect_identical(as_targets(labels, view, c("c", "a")), expected[, c("c", "a")])
    expect_identical(as_classes(labels, view), factor(types))
  }
  expect_identical(colnames(as_targets(c(2L, 1L, 2L, 10L, 1L, 2L), view)), c("1", "2", "10"))
  expect_identical(as_targets(1 * expected[, "a"], view, "a"), expected[, "a", drop = FALSE])
  expect_identical(colnames(as_targets(expected[, "a"], view)), "target")
})

test_that("labels with sample ids are matched by them", {
  shuffle <- c(6, 2, 1, 5, 3, 4)
  named <- stats::setNames(types, view$sample_ids)
  forms <- list(
    c(named[shuffle], other = "z"), data.frame(expected, row.names = view$sample_ids)[shuffle, ],
    data.frame(gsm = view$sample_ids, expected)[shuffle, ]
  )
  for (labels in forms) expect_identical(as_targets(labels, view), expected)
  expect_error(as_targets(named[-2], view), "s002", class = "cimplec_error_samples")
  expect_error(as_targets(c(named, s001 = "a"), view), "twice", class = "cimplec_error_samples")
  expect_error(as_targets(types[-1], view), "5 samples", class = "cimplec_error_samples")
})

test_that("labels from tapply() are a named vector", {
  labels <- tapply(types, view$sample_ids, identity)[6:1]
  expect_identical(as_classes(labels, as_view(view$values, samples = labels)), factor(types))
  expect_error(as_classes(array(types, c(6, 1, 2)), view), class = "cimplec_error_argument")
})

test_that("unclear labels name their cause", {
  refuse <- function(labels, pattern, ...) {
    expect_error(as_targets(labels, view, ...), pattern, class = "cimplec_error_labels")
  }
  refuse(data.frame(glia = expected[, 1] + 1), "glia", "glia")
  refuse(replace(types, 4, NA), "s004")
  refuse(replace(expected, 4, NA), "s004")
  refuse(types, "neurons", "neurons")
  refuse(expected, "neurons", "neurons")
  refuse(NULL, "needed")
  expect_error(as_classes(expected[, 1:2], view), "s004", class = "cimplec_error_labels")
})

test_that("a target may be absent from test labels", {
  for (labels in list(types, expected)) {
    targets <- as_targets(labels, view, c("z", "a"), is_test = TRUE)
    expect_identical(targets, cbind(z = FALSE, a = types == "a"))
  }
})

test_that("labels inside the data are not CpGs", {
  betas <- t(view_matrix(view))
  tables <- list(cbind(betas, expected), data.frame(betas, expected), data.frame(betas, types))
  for (data in tables) {
    inside <- as_view(data, label_columns = "a")
    expect_identical(view_matrix(inside), t(betas))
    expect_identical(as_targets(NULL, inside, "a"), expected[, "a", drop = FALSE])
  }
})

test_that("spaces around labels do not count, and sex is not taken for the cell type", {
  expect_identical(as_targets(paste0(types, c("", " ")), view), expected)
  expect_error(as_targets(data.frame(types, male = 0:1), view), class = "cimplec_error_labels")
  expect_identical(as_targets(data.frame(types, 1 * expected), view), expected)
  expect_warning(as_targets(types, view, "z", is_test = TRUE), class = "cimplec_warning_labels")
})

test_that("labels that differ in spaces, Unicode form or case are one label", {
  clean <- c("T cell", "na\u00efve", "T cell", "na\u00efve", "T cell", "na\u00efve")
  odd <- replace(clean, 1:2, c("T\u00a0cell\u200b", "nai\u0308ve\u00a0"))
  expect_identical(expect_silent(as_classes(odd, view)), as_classes(clean, view))
  expect_identical(levels(as_classes(factor(odd, unique(odd[6:1])), view)), clean[2:1])
  expect_snapshot(classes <- as_classes(replace(clean, 1, "t Cell"), view))
  expect_identical(classes, as_classes(clean, view))
  expect_identical(as_targets(toupper(types), view, "a"), expected[, "a", drop = FALSE])
  expect_error(as_classes(replace(clean, 2, "\u00a0"), view), class = "cimplec_error_labels")
  expect_identical(nlevels(as_classes(rep(c("CD4+", "CD4-"), 3), view)), 2L)
})

test_that("case counts only where it tells two types apart", {
  known <- c("NK", "TM", "Tm")
  expect_identical(match_types(c("Tm", "TM", "nk", "tm"), known), c(3L, 2L, 1L, NA))
  expect_identical(
    spelt_as_types(c("nk ", NA, "tm", "Tm", "nk "), c(known, "na")), c("NK", NA, "tm", "Tm", "NK")
  )
})
