types <- c("neurons", "glia")
baseline <- seeded_fit(train_data, train_targets, types)

test_that("a fit has the original's shape", {
  expect_message(
    fit <- cpg(train_data, train_targets, types, test_data, test_targets, n_sigs = 2),
    "neurons.*\n.*glia"
  )
  expect_s3_class(fit, c("cimplec_fit", "CimpleG"), exact = TRUE)
  expect_named(fit$signatures, rep(types, 2))
  expect_named(fit$results$glia, c("train_res", "test_perf", "elapsed_time"))
  tables <- c("fold_id", "train_summary", "dt_dmsv", "train_results")
  expect_named(fit$results$glia$train_res, tables)
  expect_s3_class(fit$results$glia$test_perf, "data.table")
  reference <- fit$deconvolution_reference_matrix
  expect_identical(dimnames(reference), list(unname(fit$signatures), sort(types)))
  expect_null(baseline$results$glia$test_perf)
  expect_identical(summary(fit)$cpg, unname(fit$signatures[c(1, 3, 2, 4)]))
  expect_output(print(fit), "2 targets, from 409 samples and 1000 CpGs")
})

test_that("every form of data and labels gives the same fit", {
  shuffled <- train_targets[rev(seq_len(409)), ]
  expect_identical(seeded_fit(t(train_data), train_targets$cell_type, types), baseline)
  expect_identical(seeded_fit(train_data, shuffled, types), baseline)
  expect_identical(seeded_fit(data.frame(train_data, train_targets[3:16]), NULL, types), baseline)
  expect_identical(seeded_fit(data.frame(train_data, train_targets[2]), NULL, types), baseline)
  expect_warning(old <- seeded_fit(train_data, train_targets, targets = types), "old name")
  expect_identical(old, baseline)
  expect_message(percent <- seeded_fit(100 * train_data, train_targets, types), "percent")
  expect_equal(percent, baseline)
})

test_that("a SummarizedExperiment brings its labels", {
  skip_if_not_installed("SummarizedExperiment")
  sheet <- cbind(train_targets, sorted = ifelse(train_targets$neurons == 1, "NeuN+", "NeuN-"))
  data <- SummarizedExperiment::SummarizedExperiment(list(Beta = t(train_data)), colData = sheet)
  expect_identical(seeded_fit(data, NULL, types), baseline)
  expect_identical(seeded_fit(data, "cell_type", types), baseline)
  expect_message(fit <- seeded_fit(data, NULL, "sorted", data, train_only = FALSE), "NeuN\\+")
  expect_identical(ranking_of(fit), ranking_of(baseline))
  expect_gt(fit$results$sorted$test_perf$test_aupr[1], 0.9)
})

test_that("M-values are scored as they are, and the reference is in betas", {
  betas <- pmin(pmax(train_data, 0.001), 0.999)
  m_values <- log2(betas / (1 - betas))
  expect_message(fit <- seeded_fit(m_values, train_targets, "glia"), "M-values")
  glia <- train_targets$glia == 1
  best <- fit$signatures[[1]]
  expect_equal(ranking_of(fit)$diff_means[1], twin_score(m_values[, best], glia, 2)[["delta"]])
  expect_equal(fit$deconvolution_reference_matrix[[1]], mean(betas[glia, best]))
})

test_that("include and exclude equal subsetting the data", {
  out <- c(baseline$signatures, colnames(train_data)[1:50])
  kept <- setdiff(colnames(train_data), out)
  expected <- seeded_fit(train_data[, kept], train_targets, types)
  expect_identical(seeded_fit(train_data, train_targets, types, exclude = out), expected)
  expect_identical(seeded_fit(t(train_data), train_targets, types, include = rev(kept)), expected)
  expect_error(seeded_fit(train_data, train_targets, include = "x"), "leave no CpG")
})

test_that("groups are never split, and every fold has both classes", {
  set.seed(3)
  groups <- paste(train_targets$cell_type, sample(4, 409, TRUE))
  expect_warning(fit <- seeded_fit(train_data, train_targets, "glia", groups = groups), "using 4")
  fold <- fitted_folds(fit)
  expect_true(all(tapply(fold, groups, function(f) length(unique(f))) == 1))
  expect_true(all(table(fold, train_targets$glia) > 0))
})

test_that("every fold has both classes when some studies have only one", {
  set.seed(4)
  is_whole <- replicate(200, {
    sizes <- rbind(sample(12, 6, TRUE), sample(40, 6, TRUE)) * cbind(0:1, 1:0, 1, 1, 0:1, 1:0)
    sizes <- sizes[, seq_len(sample(3:6, 1))]
    positive <- rep(row(sizes) == 1, sizes)
    k <- min(rowSums(sizes > 0))
    fold <- draw_folds(1L + positive, k, factor(rep(col(sizes), sizes)))
    all(table(factor(fold, seq_len(k)), positive) > 0)
  })
  expect_true(all(is_whole))
})

test_that("split_data trains on a target's only group", {
  targets <- c(types, "msc", "fibroblasts")
  expect_warning(class = "cimplec_warning_folds", fit <- seeded_fit(
    train_data, train_targets, targets,
    groups = train_targets$cell_type, split_data = TRUE, train_only = FALSE
  ))
  expect_named(fit$signatures, targets)
  expect_identical(summary(fit)$test_aupr, rep(NA_real_, 4))
  expect_error(
    seeded_fit(
      train_data, train_targets,
      groups = train_targets$cell_type, split_data = TRUE, train_only = FALSE
    ),
    "too few", class = "cimplec_error_samples"
  )
})

test_that("two samples against two find the marker, and one against one is refused", {
  set.seed(1)
  betas <- 0.4 + 0.2 * random_betas(300, 4)
  betas[150, ] <- c(0.9, 0.91, 0.1, 0.11)
  labels <- c("a", "a", "b", "b")
  expect_warning(fit <- seeded_fit(betas, labels, "a"), "no validation")
  expect_identical(fit$signatures, c(a = rownames(betas)[150]))
  expect_error(seeded_fit(betas[, 2:3], labels[2:3]), class = "cimplec_error_samples")

  # The parabola admits CpGs without variance, and ranks them by their differences.
  parab <- function(...) quietly(seeded_fit(..., "a", method = "CimpleG_parab"))
  expect_identical(parab(betas, labels)$settings$folds, c(a = 2L))
  expect_identical(parab(betas[, 2:3], labels[2:3])$signatures, fit$signatures)
})

test_that("the main messages say what happened", {
  holed <- train_data
  holed[1:200, 1] <- NA
  glia <- ifelse(train_targets$glia == 1, "glia", "other")
  expect_snapshot({
    fit <- seeded_fit(holed, glia, k_folds = 30, n_sigs = 10)
  })
  expect_snapshot(CimpleG(train_data, train_targets, "glia"), error = TRUE)
})

test_that("the warning about folds quotes the targets' names as they are", {
  train <- list(targets = cbind(`{1 + 1} %s` = 1:9 == 1, b = 1:9 > 6))
  warning <- expect_warning(draw_target_folds(train, 4L), class = "cimplec_warning_folds")
  expect_match(
    conditionMessage(warning), '"{1 + 1} %s", "b": too few samples for 4 folds, so using 1, 3.',
    fixed = TRUE
  )
})

test_that("a class of one has no validation", {
  labels <- seq_len(409) == 5
  expect_warning(fit <- seeded_fit(train_data, labels), "no validation")
  expect_true(all(is.na(ranking_of(fit)$validation_aupr)))
  expect_false(anyNA(ranking_of(fit)$cpg_score))
})

test_that("split_data tests on a quarter, with every target on both sides", {
  fit <- seeded_fit(train_data, train_targets, types, split_data = TRUE, train_only = FALSE)
  expect_identical(fit$settings$n_samples, 18L + 18L + 270L)
  for (seed in 1:10) {
    set.seed(seed)
    rare <- cbind(a = 1:409 > 200, b = 1:409 <= 2)
    parts <- split_samples(list(view = as_view(train_data), targets = rare))
    expect_identical(sum(parts$test$targets[, "b"]), 1L)
  }
  expect_gt(fit$results$glia$test_perf$test_aupr[1], 0.9)
  samples <- list(view = as_view(train_data), targets = as.matrix(train_targets[types]) == 1)
  samples$groups <- factor(rep_len(1:12, 409))
  parts <- split_samples(samples)
  expect_length(intersect(parts$train$groups, parts$test$groups), 0)
  expect_setequal(c(parts$train$view$sample_ids, parts$test$view$sample_ids), rownames(train_data))
})

test_that("a class or a CpG that the test set lacks gives NA", {
  expect_warning(class = "cimplec_warning_absent_cpgs", fit <- seeded_fit(
    train_data, train_targets, c("neurons", "epidermal_cells"),
    test_data[, colnames(test_data) != baseline$signatures[[1]]], test_targets$cell_type,
    k_folds = 8, train_only = FALSE
  ))
  expect_true(all(is.na(fit$results$epidermal_cells$test_perf$test_aupr)))
  tested <- fit$results$neurons$test_perf
  expect_identical(is.na(tested$test_aupr), tested$id == baseline$signatures[[1]])
})

test_that("bad arguments blame the user's call", {
  error <- expect_error(CimpleG(train_data, train_targets, types), class = "cimplec_error_argument")
  expect_identical(error$call[[1]], quote(CimpleG))
  bad <- list(
    param_p = 3, k_folds = 0, n_sigs = 1.5, quantile_threshold = 2, method = "svm", threads = -1,
    pred_type = NA, scale = "logit", split_data = "yes", target_columns = character(),
    manifest = "EPIC"
  )
  for (name in names(bad)) {
    call <- c(list(train_data, train_targets), bad[name])
    expect_error(do.call(seeded_fit, call), name, class = "cimplec_error_argument")
  }
  expect_error(seeded_fit(train_data, rep("a", 409)), class = "cimplec_error_labels")
})

test_that("ids and labels stay text", {
  data <- train_data
  odd <- c("ch.2.123F", "{stop('run')}")
  colnames(data)[match(baseline$signatures, colnames(data))] <- odd
  labels <- sub("glia", "CD4+ {T} `cells`", train_targets$cell_type)
  fit <- seeded_fit(data, labels, c("neurons", "CD4+ {T} `cells`"))
  expect_identical(rownames(fit$deconvolution_reference_matrix), odd)
  expect_output(print(fit), "CD4+ {T} `cells`", fixed = TRUE)
})

test_that("a reference can be rebuilt from other samples", {
  rebuilt <- make_deconv_ref_matrix(baseline, train_data, train_targets$cell_type)
  expect_identical(rebuilt, unclass(baseline)["deconvolution_reference_matrix"])
  lacking <- test_data[, colnames(test_data) != baseline$signatures[[1]]]
  expect_error(
    make_deconv_ref_matrix(baseline, lacking, test_targets$cell_type), baseline$signatures[[1]],
    class = "cimplec_error_reference"
  )
})
