test_that("a ranking shows the candidates' AUPRs and marks the signature", {
  fit <- two_type_fit()
  plot <- plot(fit, n_cpgs = 3)
  glia <- plot$data[plot$data$target == "glia", ]
  expected <- fit$results$glia$test_perf[1:3, ]
  expect_equal(glia$id, rep(expected$id, 2))
  expect_equal(glia$score, c(expected$validation_mean_aupr, expected$test_aupr))
  expect_equal(unique(glia$id[glia$is_chosen]), fit$signatures[["glia"]])
  expect_draws(plot)
})

test_that("a search by validation has a test AUPR only for its choice", {
  fit <- two_type_fit(method = "brute_force")
  scores <- with(plot(fit, n_cpgs = 2)$data, score[target == "neurons"])
  result <- fit$results$neurons
  expect_equal(
    scores, c(result$train_res$train_results$mean_fold_performance[1:2], result$test_perf$aupr, NA)
  )
})

test_that("a single fold is drawn by its training AUPR, under that name", {
  columns <- c(CimpleG = "train_aupr", brute_force = "mean_fold_performance")
  for (method in names(columns)) {
    fit <- seeded_fit(train_data, train_targets, "msc", method = method, k_folds = 1)
    table <- plot(fit, n_cpgs = 2)$data
    expect_identical(table$measure, rep("Training", 2))
    expect_identical(table$score, ranking_of(fit)[[columns[[method]]]][1:2])
    expect_identical(summary(fit)$validation_aupr, NA_real_)
  }
})

test_that("a model is drawn by its most important CpGs", {
  skip_if_not_installed("rpart")
  fit <- two_type_fit(method = "decision_tree", grid_n = 2)
  table <- plot(fit)$data
  best <- c(used_cpgs(fit)$glia[1], used_cpgs(fit)$neurons[1])
  expect_equal(table$id[table$rank == 1], best)
  expect_equal(table$score[table$rank == 1], c(1, 1))
  expect_draws(plot(fit, "reference"))
  panels <- signature_plot(fit, test_data, test_targets, "gsm", "cell_type")
  expect_equal(unique(panels$data$signatures), best)
})

test_that("the heat map holds the reference", {
  fit <- two_type_fit(n_sigs = 2)
  table <- plot(fit, "reference")$data
  cells <- as.matrix(table[c("row", "column")])
  expect_equal(table$value, fit$deconvolution_reference_matrix[cells])
  expect_equal(rev(levels(table$row)), unlist(used_cpgs(fit)[2:1], use.names = FALSE))
  expect_error(plot(fit, "reference", n_cpgs = 1), class = "cimplec_error_argument")
  fit$deconvolution_reference_matrix <- NULL
  expect_error(plot(fit, "reference"), class = "cimplec_error_argument")
  expect_error(plot(fit, main = "x"), class = "cimplec_error_argument")
})

test_that("a fit that CimpleG saved is drawn", {
  fit <- load_object(Sys.glob(shared_path("expected", "saved_by_cimpleg*gzip"))[1])
  expect_setequal(with(plot(fit)$data, id[is_chosen]), fit$signatures)
})
