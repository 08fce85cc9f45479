# A cohort in which the first `n_changed` CpGs differ in the NK cells of cases.
cohort <- function(n_cpgs = 20, n = 60, n_changed = 0) {
  mix <- proportions(matrix(stats::rgamma(3 * n, 2), n), 1)
  betas <- random_betas(n_cpgs, n)
  dimnames(mix) <- list(colnames(betas), c("B", "NK", "T"))
  betas[] <- tcrossprod(matrix(stats::runif(3 * n_cpgs, 0.2, 0.7), n_cpgs), mix) +
    stats::rnorm(length(betas), sd = 0.02)
  status <- factor(rep_len(c("control", "case"), n), c("control", "case"))
  betas <- betas + outer(seq_len(n_cpgs) <= n_changed, 0.2 * mix[, "NK"] * (status == "case"))
  list(betas = betas, mix = mix, status = status)
}
set.seed(1)
study <- cohort()
age <- runif(60, 20, 80)
effects <- function(betas = study$betas, mix = study$mix, phenotype = study$status, ...) {
  cell_type_effects(betas, mix, phenotype, ...)
}

test_that("estimates, errors and p-values are those of lm(), with gaps and covariates", {
  skip_if_not_installed("limma")
  betas <- replace(study$betas, sample(1200, 8), NA)
  betas[1:8, 5] <- NA
  betas[9:16, 1:15] <- NA
  others <- data.frame(sex = rep(c("f", "f", "m"), 20), plate = rep(1:4, each = 15))
  adjusted <- model.matrix(~ sex + factor(plate), others)[, -1]
  for (phenotype in list(study$status, age, rep(c("a", "b", "c", "c"), 15))) {
    found <- effects(betas, phenotype = phenotype, covariates = others)
    x <- model.matrix(~phenotype)[, -1, drop = FALSE]
    terms <- do.call(cbind, lapply(1:3, function(type) study$mix[, type] * x))
    for (cpg in rownames(betas)) {
      fit <- summary(lm(betas[cpg, ] ~ 0 + study$mix + adjusted + terms))
      expect_equal(
        as.matrix(found[found$cpg == cpg, c("estimate", "se", "p")]),
        tail(coef(fit), ncol(terms))[, -3],
        tolerance = 1e-8, ignore_attr = TRUE
      )
    }
  }
  expect_identical(as.character(found$contrast[c(1, 21)]), c("b - a", "c - a"))
})

test_that("a planted effect goes to its type, and few discoveries are false", {
  skip_if_not_installed("limma")
  false_rates <- replicate(20, {
    planted <- cohort(500, 120, n_changed = 25)
    found <- subset(effects(planted$betas, planted$mix, planted$status), p_adjusted < 0.1)
    is_true <- found$cell_type == "NK" & found$cpg %in% rownames(planted$betas)[1:25]
    expect_gt(sum(is_true), 22)
    expect_equal(mean(found$estimate[is_true]), 0.2, tolerance = 0.1)
    mean(!is_true)
  })
  expect_lt(mean(false_rates), 0.1)
})

test_that("containers, scales, orders and chunks make no difference", {
  skip_if_not_installed("limma")
  expected <- effects()
  sheet <- data.frame(sample = colnames(study$betas), status = study$status)[60:1, ]
  expect_equal(effects(t(study$betas), study$mix[sample(60), ], sheet), expected)
  expect_equal(effects(qlogis(study$betas) / log(2), scale = "M"), expected)
  many <- `rownames<-`(study$betas[rep(1:20, 150), ], sprintf("cg%08d", 1:3000))
  expect_equal(effects(many)$se, c(matrix(expected$se, 20)[rep(1:20, 150), ]))
  expect_false("cg00000003" %in% effects(exclude = "cg00000003")$cpg)
  skip_if_not_installed("SummarizedExperiment")
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(beta = DelayedArray::DelayedArray(study$betas)),
    colData = data.frame(status = study$status)
  )
  expect_equal(effects(experiment, phenotype = "status"), expected)
})

test_that("samples with missing values and types that can't be tested are left out", {
  skip_if_not_installed("limma")
  expect_message(found <- effects(phenotype = replace(study$status, 2, NA)), "s002")
  expect_equal(found, effects(study$betas[, -2], phenotype = study$status[-2]))
  mix <- cbind(study$mix, absent = 0, rare = c(0.01, numeric(59)))
  expect_snapshot(found <- effects(mix = mix))
  expect_identical(levels(found$cell_type), c("B", "NK", "T"))
})

test_that("the effect in a type that one of three groups lacks does not go to the others", {
  skip_if_not_installed("limma")
  set.seed(2)
  group <- rep(c("a", "b", "c"), 20)
  mix <- proportions(study$mix * cbind(1, group != "c", 1), 1)
  betas <- 0.4 + outer(rep(0.5, 20), mix[, "NK"] * (group == "b")) + rnorm(1200, sd = 0.01)
  dimnames(betas) <- dimnames(study$betas)
  expect_message(found <- effects(betas, mix, group), "NK")
  expect_gt(min(found$p_adjusted), 0.05)
})

test_that("a CpG that is constant or has too few values gets no p-value", {
  skip_if_not_installed("limma")
  betas <- study$betas
  betas[1, ] <- 0.3
  betas[c(2, 5), ] <- NA
  betas[c(3, 6), -(1:6)] <- NA
  betas[7:8, -1] <- NA
  betas[4, which(study$status == "case")[-(1:2)]] <- NA
  found <- expect_silent(effects(betas))
  expect_identical(is.na(found$p_adjusted), rep(1:20 <= 8, 3))
})

test_that("a model that can't be fitted names the cause", {
  skip_if_not_installed("limma")
  expect_snapshot(effects(covariates = data.frame(batch = study$status)), error = TRUE)
  expect_error(effects(mix = round(study$mix, 2), covariates = study$status), "told apart")
  expect_error(effects(mix = study$mix[, -1]), "add up", class = "cimplec_error_scale")
  expect_error(effects(phenotype = rep(1, 60)), "vary", class = "cimplec_error_labels")
  expect_error(effects(study$betas[, 1:6], phenotype = age[1:6]), "too many")
  rare <- replace(as.character(study$status), 1:2, "unsure")
  expect_error(effects(phenotype = rare), "unsure", class = "cimplec_error_design")
  expect_error(effects(phenotype = as.character(round(age))), "as numbers")
})
