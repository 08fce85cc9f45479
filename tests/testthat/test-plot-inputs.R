labels_of <- function(ids, keys, labels, types = character()) {
  samples <- named_samples(ids, "data")
  sample_metadata(samples, data.frame(id = keys, type = labels), "id", "type", types)$labels
}

test_that("labels follow the samples' ids, not the rows' order", {
  expect_equal(labels_of(c("b", "a", "b"), c("a", "c", "b", "a"), c(1, 3, 2, 1)), c("2", "1", "2"))
  expect_equal(labels_of(c("a", "a"), c("a", "a"), c("x", "y")), c("x", "y"))
  expect_equal(labels_of(c("V1", "V2"), c("a", "b"), c("x", "y")), c("x", "y"))
})

test_that("labels take the spelling of the plot's types", {
  ids <- c("a", "b", "c")
  labels <- labels_of(ids, ids, c("t  cells", "B", "liver"), c("T cells", "b", "B"))
  expect_identical(labels, c("T cells", "B", "liver"))
})

test_that("samples that can't be matched are named", {
  expect_message(labels <- labels_of(c("a", "z"), "a", "x"), "\"z\"")
  expect_equal(labels, c("x", NA))
  expect_error(labels_of(c("y", "z"), c("a", "b"), 1:2), class = "cimplec_error_samples")
  expect_error(labels_of("a", c("a", "a"), 1:2), class = "cimplec_error_samples")
})

test_that("tables and their columns are checked", {
  table <- data.frame(flag = c(1, 0, NA), text = "{a}")
  expect_equal(table_column(table, "flag", "logical"), c(TRUE, FALSE, FALSE))
  expect_error(table_column(table, "{b}"), "text", class = "cimplec_error_argument")
  expect_error(table_column(table, "text", "numeric"), class = "cimplec_error_argument")
  expect_error(check_table(table[0, ]), class = "cimplec_error_argument")
})
