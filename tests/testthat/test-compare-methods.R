test_that("every method gets the split and the folds that it would get alone", {
  skip_if_not_installed("nnet")
  methods <- c("mlp", "CimpleG", "brute_force")
  call_with <- function(fun, ...) {
    withr::with_seed(1, fun(
      train_data[, sample(200)], train_targets, c("msc", "fibroblasts"), ...,
      split_data = TRUE, k_folds = 3, grid_n = 1, quantile_threshold = 0.05, verbose = 0
    ))
  }
  fits <- call_with(compare_methods, methods = methods)$fits
  folds <- function(fit) lapply(fit$results, function(result) result$train_res$fold_id)
  expect_identical(folds(fits$CimpleG), folds(fits$brute_force))
  for (method in methods) {
    expect_identical(summary(fits[[method]]), summary(call_with(CimpleG, method = method)))
  }
})

test_that("the summary follows from the results", {
  comparison <- quick_comparison()
  results <- as.data.frame(comparison)
  expect_identical(nrow(results), 9L)
  expect_identical(results$n_cpgs[1:6], rep(1L, 6))
  expect_identical(results$test_aupr[9], comparison$fits[[3]]$results$msc$test_perf$aupr)
  results$mean_rank <- stats::ave(-results$test_aupr, results$target, FUN = rank)
  expected <- stats::aggregate(results[-(1:2)], results["method"], mean)
  expect_equal(
    comparison$summary, expected[match(comparison$summary$method, expected$method), ],
    ignore_attr = TRUE
  )
  expect_false(is.unsorted(comparison$summary$mean_rank))
  expect_output(print(comparison), "over 3 targets.*apart")
})

test_that("untested targets are left out of the ranks, and a warning comes once", {
  sizes <- table(train_targets$cell_type)[setdiff(train_targets$cell_type, test_targets$cell_type)]
  rare <- names(which.min(sizes))
  warnings <- capture_warnings(
    comparison <- quick_comparison(c("msc", rare), k_folds = min(sizes) + 1)
  )
  expect_length(warnings, 1)
  expect_null(comparison$ranking)
  expect_identical(sum(comparison$summary$mean_rank), 6)
  expect_false(anyNA(comparison$summary))
  expect_match(capture_warnings(quick_comparison(rare)), "No target", all = FALSE)
})

test_that("the default is every method that can run", {
  methods <- suppressMessages(comparable_methods(NULL))
  expect_identical(methods[1:3], SIGNATURE_METHODS)
  expect_identical("boost_tree" %in% methods, requireNamespace("xgboost", quietly = TRUE))
})

test_that("what cannot be compared is an error", {
  expect_error(compare_methods(), class = "cimplec_error_argument")
  for (methods in list("CimpleG", c("CimpleG", "svm"), 1:2)) {
    expect_error(quick_comparison(methods = methods), class = "cimplec_error_argument")
  }
  expect_error(quick_comparison(train_only = TRUE), "train_only", class = "cimplec_error_argument")
  expect_error(
    quick_comparison(methods = c("CimpleG_parab", "brute_force"), rank_method = "a_rank"),
    "rank_method",
    class = "cimplec_error_argument"
  )
  expect_error(quick_comparison(n_sigs = 2), "n_sigs", class = "cimplec_error_argument")
})

test_that("several rankings of one method are compared like methods", {
  call_with <- function(fun, ...) {
    withr::with_seed(1, fun(
      train_data, train_targets, c("msc", "neurons"), test_data, test_targets, ...,
      k_folds = 3, quantile_threshold = 0.02, verbose = 0
    ))
  }
  comparison <- call_with(compare_methods, "CimpleG", rank_method = c("a_rank", "c_rank"))
  expect_setequal(comparison$summary$method, c("CimpleG a_rank", "CimpleG c_rank"))
  for (ranking in c("a_rank", "c_rank")) {
    alone <- call_with(CimpleG, rank_method = ranking)
    expect_identical(summary(comparison$fits[[paste("CimpleG", ranking)]]), summary(alone))
  }
})
