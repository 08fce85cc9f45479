test_that("curve areas agree with their definitions", {
  set.seed(1)
  for (case in 1:200) {
    n <- sample(if (case %% 10 == 0) 300:500 else 2:60, 1)
    positive <- sample(seq_len(n) <= sample(n - 1, 1))
    scores <- round(runif(n) + runif(1, -0.5, 1) * positive, sample(c(0, 1, 8), 1))
    pairs <- sign(outer(scores[positive], scores[!positive], `-`))
    called <- scores > 0.5
    expect_equal(curve_areas(scores, positive), c(
      aupr = if (var(scores) > 0) twin_aupr(scores, positive) else mean(positive),
      auroc = mean(pairs + 1) / 2,
      accuracy = mean(called == positive),
      f1 = if (any(called)) 2 * sum(called & positive) / sum(called, positive) else NA
    ))
  }
})

test_that("missing scores are left out, and no positive gives NA", {
  expect_identical(curve_areas(c(NA, 0.9, 0.1, NA), c(TRUE, TRUE, FALSE, FALSE))[["aupr"]], 1)
  expect_true(all(is.na(curve_areas(c(0.2, 0.9), c(FALSE, FALSE)))))
})

test_that("positives alone give no AUPR, which would be 1 for any CpG", {
  expected <- c(aupr = NA, auroc = NA, accuracy = 0.5, f1 = 2 / 3)
  expect_equal(curve_areas(c(0.2, 0.9), c(TRUE, TRUE)), expected)
  expect_equal(curve_areas(c(0.2, 0.9, NA), c(TRUE, TRUE, FALSE)), expected)
})

test_that("brute force averages each metric over the folds of a direction", {
  betas <- train_data[, 1:30]
  positive <- train_targets$msc == 1
  fit <- seeded_fit(betas, positive, method = "brute_force", k_folds = 4)
  fold <- fitted_folds(fit)
  table <- fit$results$target$train_res$train_summary
  names <- c(pr_auc = "aupr", roc_auc = "auroc", accuracy = "accuracy", f_meas = "f1")
  expected <- mapply(function(id, type, metric) {
    mean(na.rm = TRUE, vapply(1:4, function(f) {
      hyper <- twin_score(betas[fold != f, id], positive[fold != f], 2)[["delta"]] >= 0
      scores <- if (hyper) betas[fold == f, id] else 1 - betas[fold == f, id]
      if (hyper == (type == "hyper")) curve_areas(scores, positive[fold == f])[[metric]] else NA
    }, 0))
  }, table$predictor, table$type, names[table$.metric], USE.NAMES = FALSE)
  expect_equal(table$mean_fold_performance, expected)
  expect_true(all(tapply(table$n, table[c("predictor", ".metric")], sum) == 4))
})

test_that("held-out metrics agree with their definitions, with ties, NAs and large folds", {
  set.seed(2)
  for (case in 1:12) {
    n <- c(12, 60, 400)[1 + case %% 3]
    positive <- sample(seq_len(n) <= n * runif(1, 0.3, 0.7))
    betas <- round(random_betas(5, n) + 0.2 * rep(positive, each = 5), sample(c(1, 8), 1))
    if (n > 12 && case %% 2 == 0) betas[runif(length(betas)) < 0.04] <- NA
    target <- search_target(positive, draw_folds(positive, sample(3, 1)), score_rule("both", 2))
    twin <- function(values, hyper) {
      by_fold <- vapply(seq_len(target$n_folds), function(f) {
        trains <- target$fold != f
        if ((twin_score(values[trains], positive[trains], 2)[["delta"]] >= 0) != hyper) {
          return(rep(NA_real_, 3))
        }
        tested <- !is.na(values) & (!trains | target$n_folds == 1)
        scores <- (values[tested] - 0.5) * if (hyper) 1 else -1
        truth <- positive[tested]
        pairs <- sign(outer(scores[truth], scores[!truth], `-`))
        others <- c(mean(pairs + 1) / 2, mean((scores > 0) == truth))
        c(twin_aupr(scores, truth), if (target$n_folds > 1) others else c(NA, NA))
      }, numeric(3))
      rowMeans(by_fold, na.rm = TRUE)
    }
    expected <- t(cbind(apply(betas, 1, twin, TRUE), apply(betas, 1, twin, FALSE)))
    means <- fold_means(matrix_view(betas), list(target), 1L)[[1]]
    found <- cbind(c(means$pr_auc), c(means$roc_auc), c(means$accuracy))
    expect_equal(found, unname(expected), info = case)
  }
})

test_that("eval_test_data() repeats a fit's test", {
  fit <- seeded_fit(
    train_data, train_targets, "glia", test_data, test_targets,
    method = "CimpleG_parab", train_only = FALSE
  )
  target <- factor(test_targets$glia, 1:0, c("positive_class", "negative_class"))
  tested <- eval_test_data(data.frame(test_data, target), ranking_of(fit), "CimpleG_parab")
  expect_identical(tested, fit$results$glia$test_perf)
  expect_error(eval_test_data(test_data, ranking_of(fit)), class = "cimplec_error_labels")
  expect_error(eval_test_data(test_data, fit), class = "cimplec_error_argument")
})

test_that("the parabola finds all its candidates, or says that there are too few", {
  target <- search_target(train_targets$glia == 1, rep_len(1:3, 409), score_rule("both", 2))
  below <- function(keep) {
    validate_under_parabolas(as_view(train_data), list(target), 1L, keep)$means
  }
  expect_identical(below(10), below(1000))
  expect_error(
    seeded_fit(train_data[, 1:12], train_targets, "glia", method = "CimpleG_parab"),
    class = "cimplec_error_too_few_cpgs"
  )
})

test_that("the helpers compute the score's parts", {
  positive <- train_targets$glia == 1
  table <- compute_diffmeans_sumvar(train_data, positive)
  twin <- unname(apply(train_data, 2, twin_score, positive, 2))
  expect_s3_class(table, "data.table")
  expect_equal(table$diff_means, twin[1, ])
  expect_equal(compute_ax(table$diff_means, table$sum_variance, 2), twin[3, ])
  expect_identical(select_features(c(1, 1, -1), c(0.25, 0.2, 0.2), 0.5), c(FALSE, TRUE, TRUE))
  expect_error(compute_ax(1:2, 1, 2), "dm", class = "cimplec_error_argument")
  expect_error(compute_diffmeans_sumvar(train_data, positive + 1), class = "cimplec_error_argument")
})
