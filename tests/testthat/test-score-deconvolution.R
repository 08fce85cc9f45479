set.seed(1)
truth <- mixtures_of(block_reference(), 20)$truth
estimate <- proportions(truth + runif(80, 0, 0.1), 1)
scores <- score_deconvolution(estimate, truth)

test_that("scores follow their definitions, per type and pooled", {
  by_hand <- function(x, y) {
    c(
      length(x), sqrt(mean((x - y)^2)), mean(abs(x - y)),
      1 - sum((x - y)^2) / sum((y - mean(y))^2), summary(lm(x ~ y))$adj.r.squared
    )
  }
  expect_identical(scores$cell_type, c("A", "B", "C", "D", "overall"))
  expect_equal(unname(unlist(scores[2, -(1:2)])), by_hand(estimate[, 2], truth[, 2]))
  expect_equal(unname(unlist(scores[5, -(1:2)])), by_hand(c(estimate), c(truth)))
})

test_that("samples and types are matched by name, in any container", {
  shuffled <- estimate[20:1, 4:1]
  with_ids <- data.frame(id = rownames(truth), truth, row.names = NULL)
  expect_equal(score_deconvolution(shuffled, with_ids), scores)
  expect_equal(score_deconvolution(long_proportions(shuffled), as.data.frame(truth)), scores)
  expect_identical(score_deconvolution(estimate[3:5, ], truth)$n[1], 3L)
  one <- score_deconvolution(estimate[1, ], truth[1, ])
  expect_equal(one$mae[1:4], unname(abs(estimate - truth)[1, ]))
})

test_that("unnamed components are paired, surplus ones dropped and missing ones zero", {
  paired <- score_deconvolution(unname(cbind(1, estimate[, c(3, 1, 4, 2)])), truth)
  expect_identical(paired$component, c(paste0("component", c(3, 5, 2, 4)), NA))
  expect_equal(paired[-2], scores[-2])
  fewer <- score_deconvolution(unname(estimate[, c(4, 1)]), truth)
  expect_equal(fewer$mae[1:4], unname(c(scores$mae[1], colMeans(truth[, 2:3]), scores$mae[4])))

  partly <- `colnames<-`(estimate, c("A", "new2", "new1", "D"))
  expect_message(paired <- score_deconvolution(partly, truth), class = "cimplec_message_pairing")
  expect_equal(paired[-2], scores[-2])
})

test_that("NAs are left out, and a constant truth has no R-squared", {
  holes <- score_deconvolution(replace(estimate, c(1, 21:40), NA), replace(truth, 41:60, 0.2))
  expect_identical(holes$n, c(19L, 0L, 20L, 20L, 59L))
  expect_identical(is.na(holes$r_squared), c(FALSE, TRUE, TRUE, FALSE, FALSE))
})

test_that("tables that cannot be compared get classed errors", {
  expect_error(score_deconvolution(estimate, 100 * truth), class = "cimplec_error_scale")
  expect_error(score_deconvolution(estimate, unname(truth[1:5, ])), class = "cimplec_error_samples")
  expect_error(score_deconvolution(estimate[, 1], truth[, 1]), "A vector is one sample")
  expect_error(score_deconvolution(estimate, t(truth)), class = "cimplec_error_samples")
  twice <- long_proportions(estimate[c(1, 1), ])
  expect_error(score_deconvolution(twice, truth), class = "cimplec_error_samples")
  for (bad in list("a", NULL, truth[0, ], data.frame(a = "x"))) {
    expect_error(score_deconvolution(bad, truth), class = "cimplec_error_argument")
  }
  expect_error(score_deconvolution(estimate), class = "cimplec_error_argument")
})

test_that("pairing cannot hide swapped types", {
  fractions <- cbind(CD4T = c(0.9, 0.2), CD8T = c(0.1, 0.8))
  swapped <- function(types) score_deconvolution(fractions, `colnames<-`(fractions, types))
  expect_gt(expect_silent(swapped(c("cd8t", "cd4t")))$rmse[1], 0.5)
  expect_message(swapped(c("CD8", "CD4")), class = "cimplec_message_pairing")
})

test_that("numeric ids in a column or as row names are ids, and no cell type", {
  ids <- 1000L + 1:20
  sheet <- data.frame(patient = ids, truth, row.names = NULL)[20:1, ]
  expect_equal(score_deconvolution(`rownames<-`(estimate, ids), sheet), scores)
  expect_equal(score_deconvolution(data.frame(id = ids, estimate, row.names = NULL), sheet), scores)
  by_row_names <- data.frame(truth, row.names = ids)[20:1, ]
  expect_equal(score_deconvolution(data.frame(estimate, row.names = ids), by_row_names), scores)
  rownames(truth) <- paste0("P", ids)
  expect_error(score_deconvolution(estimate, truth), "other samples")
})

test_that("a type is not lost to a word among its proportions, or to an odd space in its name", {
  estimate <- cbind("CD4 T" = c(a = 0.2, b = 0.4, c = 0.5), NK = c(0.8, 0.6, 0.5))
  truth <- data.frame(id = c("a", "b", "c"), B = c("0.2", "n.d.", "0.5"), NK = estimate[, 2])
  expect_error(score_deconvolution(estimate, truth), "\"B\"", class = "cimplec_error_argument")
  truth <- `colnames<-`(estimate, c("CD4\u00a0T", "NK"))
  expect_identical(expect_silent(score_deconvolution(estimate, truth))$rmse, c(0, 0, 0))
})

test_that("a truth for some of the samples scores those", {
  expect_message(scores <- score_deconvolution(estimate, truth[5:1, ]), "mix6")
  expect_equal(scores, score_deconvolution(estimate[1:5, ], truth[1:5, ]))
})

test_that("a table of counted cells serves as the truth", {
  counted <- proportions(table(rep(c("s2", "s1"), 4:5), c(rep(c("B", "T"), 4), "T")), 1)
  estimate <- rbind(s2 = c(B = 0.5, T = 0.5), s1 = c(0.4, 0.6))
  expect_equal(score_deconvolution(estimate, counted)$rmse, c(0, 0, 0))
  expect_equal(score_deconvolution(counted, estimate)$rmse, c(0, 0, 0))
})

test_that("a sample without an estimate counts for no type", {
  truth <- cbind(a = c(0.5, 0.05, 0.4, 0.3), b = c(0.45, 0.05, 0.55, 0.65))
  truth <- cbind(truth, c = 1 - rowSums(truth))
  estimate <- cbind(a = c(0.5, NA, 0.4, 0.3), b = c(0.5, NA, 0.6, 0.7))
  expected <- score_deconvolution(estimate[-2, ], truth[-2, ])
  expect_equal(score_deconvolution(estimate, truth), expected)
})

test_that("samples without a truth are named, and leftover row numbers are no partial ids", {
  truth <- cbind(a = 1:10 / 10, b = 9:0 / 10)
  estimate <- `rownames<-`(truth, sprintf("S%02d", 1:10))
  expect_message(
    score_deconvolution(estimate, `rownames<-`(truth, paste0("S", 1:10))), "S01",
    class = "cimplec_message_samples"
  )
  rownames(estimate) <- c(1:6, 8:11)
  expect_error(
    score_deconvolution(estimate, as.data.frame(truth)[-2, ]),
    class = "cimplec_error_samples"
  )
})
