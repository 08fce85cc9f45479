set.seed(1)
scores <- round(cbind(b = rnorm(14, 1), a = rnorm(14), d = rnorm(14, 3), c = rnorm(14, 2)))

test_that("the test is Friedman's, with ties, and the distance is Nemenyi's", {
  ranking <- rank_methods(scores)
  centred <- apply(scores, 1, rank) - 2.5
  statistic <- 3 * sum(rowSums(centred)^2) / sum(centred^2)
  expect_equal(ranking$statistic, statistic)
  expect_equal(ranking$p_value, pchisq(statistic, 3, lower.tail = FALSE))
  expect_identical(ranking$ranks$method, c("a", "b", "c", "d"))
  expect_equal(ranking$ranks$mean_rank[1], mean(apply(scores, 1, rank)["a", ]))
  # 2.569 is the tabulated critical value for four methods.
  expect_equal(ranking$critical_distance, 2.569 * sqrt(4 * 5 / (6 * 14)), tolerance = 1e-3)
  expect_identical(ranking$ranks$differs_from_best[c(1, 4)], c(FALSE, TRUE))
  expect_equal(rank_methods(data.frame(case = letters[1:14], -scores), TRUE), ranking)
  expect_identical(as.data.frame(ranking), ranking$ranks)
  expect_output(print(ranking), "4 methods over 14 cases")
})

test_that("incomplete cases are left out, and all ties mean no difference", {
  expect_message(ranking <- rank_methods(replace(scores, 1, NA)), class = "cimplec_message_cases")
  expect_equal(ranking, rank_methods(scores[-1, ]))
  expect_identical(rank_methods(matrix(1, 3, 2))$p_value, 1)
})

test_that("too little to rank is an error", {
  for (bad in list(scores[1, , drop = FALSE], scores[, 1, drop = FALSE], 1:3, "a")) {
    expect_error(rank_methods(bad), class = "cimplec_error_argument")
  }
})

test_that("names that are marked as bytes are refused", {
  colnames(scores)[1] <- `Encoding<-`("m\xe9thode", "bytes")
  expect_error(rank_methods(scores), class = "cimplec_error_encoding")
})
