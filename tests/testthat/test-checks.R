test_that("check_required() names the first argument that has neither value nor default", {
  f <- function(a, b, missing = 1, ...) check_required()
  expect_error(f(1), "`b` is absent", class = "cimplec_error_argument")
  expect_error((function(x) f(x, 2))(), "`a` is absent", class = "cimplec_error_argument")
  expect_null(f(stop("evaluated"), NULL))
})

test_that("text must be valid in its encoding", {
  latin1 <- `Encoding<-`("caf\xe9", "latin1")
  expect_identical(check_strings(c("a", latin1)), c("a", latin1))
  for (encoding in c("UTF-8", "bytes")) {
    text <- `Encoding<-`("caf\xe9", encoding)
    expect_error(check_string(text), class = "cimplec_error_encoding")
    expect_error(check_text(factor(1, labels = text)), class = "cimplec_error_encoding")
    expect_error(check_choice(text, "cafe"), class = "cimplec_error_argument")
  }
})

test_that("a matrix is no string, flag or number, since it would index and recycle as one", {
  expect_error(check_flag(matrix(TRUE)), "<matrix>", class = "cimplec_error_argument")
  expect_error(check_number(matrix(2)), "<matrix>", class = "cimplec_error_argument")
  expect_error(check_string(matrix("a")), "<matrix>", class = "cimplec_error_argument")
})

test_that("names of types and regions must be valid text", {
  refused <- function(call) expect_error(call, class = "cimplec_error_encoding")
  betas <- withr::with_seed(1, random_betas(20, 3))
  for (text in lapply(c("UTF-8", "bytes"), `Encoding<-`, x = "caf\xe9")) {
    named <- `colnames<-`(betas, c("a", "b", text))
    refused(deconvolute(named, betas))
    refused(score_deconvolution(betas / 3, named / 3))
    refused(merge_types(named[, 1:2], stats::setNames(list("a"), text)))
    refused(signature_plot(stats::setNames("cg1", text), betas, data.frame(), "id", "type"))
    refused(pool_regions(betas, paste0(text, ":1-100")))
  }
})

test_that("a matrix may have repeated row names that are marked as bytes", {
  with_bytes <- function(x) `rownames<-`(x, rep(`Encoding<-`("caf\xe9", "bytes"), nrow(x)))
  truth <- cbind(a = 1:6 / 10, b = 9:4 / 10)
  expect_equal(score_deconvolution(truth, with_bytes(truth))$rmse, c(0, 0, 0))
  named <- `rownames<-`(truth, letters[1:6])
  expect_error(score_deconvolution(named, with_bytes(truth)), class = "cimplec_error_samples")
  expect_error(as_covariates(with_bytes(truth)), class = "cimplec_error_encoding")
  set.seed(1)
  panel <- small_panel(3)
  standards <- as.matrix(standards_for(panel))
  expect_equal(
    calibrate_panel(panel, with_bytes(standards), "percent"),
    calibrate_panel(panel, standards, "percent")
  )
})

test_that("accents in the native encoding, as read.csv() gives them, work in labels and ids", {
  skip_if_not(l10n_info()[["UTF-8"]])
  native <- function(x) `Encoding<-`(x, "unknown")
  betas <- withr::with_seed(1, random_betas(20, 8))
  rownames(betas) <- native(paste0("\u00e9", 1:20))
  labels <- native(rep(c("\u03b2 cells", "\u03b1 cells"), 4))
  for (method in c("CimpleG", "brute_force")) {
    fit <- suppressMessages(CimpleG(betas, labels, method = method, k_folds = 2, train_only = TRUE))
    expect_named(fit$results, labels[2:1])
  }
})

test_that("rlang's checks blame the user's call, in our class", {
  mistakes <- list(
    "`file_name` is absent" = quote(save_object(1)),
    'Did you mean "gzip"' = quote(save_object(1, "path", "gzp")),
    "sise = 3" = quote(plot(structure(list(), class = "cimplec_fit"), sise = 3))
  )
  for (cause in names(mistakes)) {
    error <- expect_error(eval(mistakes[[cause]]), cause, class = "cimplec_error_argument")
    expect_identical(as.list(error$call)[-1], as.list(mistakes[[cause]])[-1])
  }
  expect_identical(check_choice("GZ", SAVE_FORMATS), "gzip")
})
