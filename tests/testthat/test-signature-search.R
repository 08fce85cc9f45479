test_that("the search agrees with its twin, with ties, NAs, tiny classes and odd sizes", {
  set.seed(1)
  for (case in 1:30) {
    n <- sample(8:40, 1)
    positive <- sample(seq_len(n) <= sample(c(1, 2, 3, n %/% 2), 1))
    betas <- random_betas(sample(33:100, 1), n)
    betas <- betas / 2 + outer(runif(nrow(betas), -0.25, 0.25), positive) + 0.25
    # Ties within each CpG, on a grid of its own so that scores of different CpGs do not tie.
    if (case %% 2 == 0) betas <- round(betas * 20) / 20 + runif(nrow(betas), 0, 1e-3) %o% positive
    if (case %% 3 == 0) betas[runif(length(betas)) < 0.05] <- NA
    betas[1, ] <- 0.3
    pred_type <- sample(c("both", "hyper", "hypo"), 1)
    power <- sample(c(2, 4), 1)
    quantile <- runif(1, 0.2, 0.6)
    fit <- suppressWarnings(suppressMessages(seeded_fit(
      betas, positive,
      k_folds = sample(2:9, 1), pred_type = pred_type, param_p = power,
      quantile_threshold = quantile, seed = case
    )))
    twin <- twin_search(betas, positive, fitted_folds(fit), pred_type, power, quantile)
    ranking <- ranking_of(fit)
    expect_false(is.unsorted(ranking$cpg_score))
    expect_equal(ranking[order(ranking$id), names(twin)], twin, ignore_attr = TRUE, info = case)
  }
})

test_that("results do not depend on threads, vector path or orientation", {
  betas <- t(train_data[, rep(1:1000, 3)])
  rownames(betas) <- sprintf("cg%08d", seq_len(nrow(betas)))
  betas[seq(1, 5e4, 97)] <- NA
  for (method in c("CimpleG", "CimpleG_parab", "brute_force")) {
    train <- function(threads, data = betas) {
      seeded_fit(data, train_targets, c("msc", "glia"), method = method, threads = threads)
    }
    expect_reproducible(train)
    expect_identical(train(2, as.data.frame(t(betas))), train(1))
  }
})

test_that("a forked child gets the same result after its parent has used threads", {
  skip_on_os("windows")
  skip_without_child_process()
  rankings <- callr::r(timeout = 120, function() {
    train <- function(...) {
      set.seed(1)
      fit <- cimplec::CimpleG(
        cimplec::train_data, cimplec::train_targets, c("msc", "glia"),
        train_only = TRUE, verbose = 0, threads = 2
      )
      as.data.frame(fit$results$msc$train_res$train_results)
    }
    data.table::setDTthreads(2)
    data.table::fsort(stats::runif(1e6))
    loaded_in_child <- parallel::mclapply(1:2, train, mc.cores = 2)
    c(loaded_in_child, list(train()), parallel::mclapply(1:2, train, mc.cores = 2))
  })
  expect_identical(rankings, rep(list(ranking_of(seeded_fit(train_data, train_targets, "msc"))), 5))
})

test_that("an interrupt stops a long search, and R carries on", {
  skip_on_cran()
  skip_on_os("windows")
  skip_without_child_process()
  session <- callr::r_bg(function() {
    betas <- matrix(stats::runif(2e7), 1000)
    labels <- matrix(stats::runif(1e6) < 0.5, 1000, dimnames = list(NULL, 1:1000))
    search <- function(...) cimplec::CimpleG(betas, labels, ..., train_only = TRUE, verbose = 0)
    search("1")
    cat("searching\n")
    outcome <- tryCatch(search(k_folds = 100), interrupt = function(condition) "interrupted")
    list(outcome, names(search("2")$signatures))
  })
  on.exit(session$kill())
  session$poll_io(60000)
  Sys.sleep(0.7)
  session$interrupt()
  session$wait(60000)
  expect_identical(session$get_result(), list("interrupted", "2"))
})

test_that("perfect CpGs have an AUPR of exactly 1, and tie by id", {
  positive <- rep(c(TRUE, FALSE), c(7, 14))
  betas <- random_betas(40, 21)
  betas[1:3, ] <- rbind(0.1 + 0.7 * positive, 0.3 - 0.1 * positive, 0.9 - 0.6 * positive)
  rownames(betas)[1:3] <- c("b", "a", "B")
  ranking <- ranking_of(seeded_fit(betas, positive, k_folds = 3, quantile_threshold = 0.2))[1:3, ]
  expect_identical(ranking$id, c("B", "a", "b"))
  expect_identical(c(ranking$train_aupr, ranking$validation_aupr), rep(1, 6))
  expect_identical(ranking$cpg_score, rep(0, 3))
})

test_that("a CpG that is constant outside a fold is not active there", {
  set.seed(2)
  positive <- rep(c(TRUE, FALSE), 10)
  betas <- random_betas(20, 20)
  betas[1, ] <- c(0.7, rep(0.1, 19))
  ranking <- ranking_of(seeded_fit(betas, positive, k_folds = 5, quantile_threshold = 1))
  expect_false(5 %in% ranking$fold_presence[ranking$id == rownames(betas)[1]])
  expect_gt(min(ranking$mean_var_a), 0.1)
  expect_error(seeded_fit(betas * 0, positive), class = "cimplec_error_too_few_cpgs")
})

test_that("the quantile widens until there are enough CpGs", {
  expect_message(
    fit <- seeded_fit(train_data, train_targets, "glia", n_sigs = 30),
    class = "cimplec_message_widened"
  )
  expect_length(unique(fit$signatures), 30)
  one <- suppressMessages(seeded_fit(train_data[, 1, drop = FALSE], train_targets, "glia"))
  expect_identical(one$signatures, c(glia = colnames(train_data)[1]))
})

test_that("no CpG serves two targets, and the rankings stay", {
  labels <- ifelse(train_targets$glia == 1, "glia", "other")
  expect_message(fit <- seeded_fit(train_data, labels), class = "cimplec_message_shared_cpg")
  best <- rbind(ranking_of(fit, 1)[1, ], ranking_of(fit, 2)[1, ])
  winner <- which.min(best$cpg_score)
  expect_identical(best$id[1], best$id[2])
  expect_identical(fit$signatures[[winner]], best$id[1])
  expect_identical(fit$signatures[[3 - winner]], ranking_of(fit, 3 - winner)$id[2])
})

test_that("a target that loses a CpG may displace another", {
  rankings <- list(
    a = list(id = c("x", "y"), merit = c(5, 4)), b = list(id = c("x", "z"), merit = c(9, 1)),
    c = list(id = c("y", "w"), merit = c(3, 2))
  )
  expected <- structure(list(a = "y", b = "x", c = "w"), shared = c("x", "y"))
  expect_identical(pick_signatures(rankings, 1), expected)
})

test_that("CpGs with too few values are left out and counted", {
  best <- seeded_fit(train_data, train_targets, "glia")$signatures
  holed <- train_data
  holed[which(train_targets$glia == 1)[1:4], best] <- NA
  expect_identical(expect_silent(seeded_fit(holed, train_targets, "glia"))$signatures, best)
  holed[which(train_targets$glia == 1)[5], best] <- NA
  expect_message(fit <- seeded_fit(holed, train_targets, "glia"), "1 CpG ")
  expect_false(best %in% ranking_of(fit)$id)
})

test_that("screening returns each fold's best CpGs, and those of all samples", {
  positive <- train_targets$msc == 1
  fold <- rep_len(1:3, length(positive))
  settings <- list(pred_type = "both", param_p = 2, threads = 2L)
  expected <- lapply(1:4, function(f) {
    order(apply(train_data[fold != f, 1:200], 2, twin_score, positive[fold != f], 2)["a", ])[1:7]
  })
  expect_identical(screen_cpgs(as_view(train_data[, 1:200]), positive, fold, 7, settings), expected)
  tied <- matrix_view(t(train_data[, rep(1, 3000)]))
  expect_identical(screen_cpgs(tied, positive, fold, 7, settings), rep(list(1:7), 4))
})
