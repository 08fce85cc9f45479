test_that("p-values are those of a linear model for each CpG", {
  withr::local_seed(1)
  covariates <- data.frame(
    batch = factor(sample(c("a", "b", "c", NA), 31, TRUE)), age = c(NA, 1e6 + stats::runif(30))
  )
  for (fraction in c(0, 0.3)) {
    betas <- with_holes(random_betas(45, 31), fraction)
    expected <- lapply(covariates, function(x) {
      if (is.numeric(x)) x <- x - 1e6
      unname(apply(betas, 1, function(y) stats::anova(stats::lm(y ~ x))[1, "Pr(>F)"]))
    })
    expect_equal(block_p_values(matrix_view(betas), covariates, 1L), expected)
  }
  view <- matrix_view(with_holes(random_betas(3000, 31), 0.001))
  expect_reproducible(function(threads) block_p_values(view, covariates, threads))
})

test_that("CpGs that cannot be tested stay, and one that copies a covariate goes", {
  betas <- withr::with_seed(2, random_betas(4, 12))
  sex <- rep(c("f", "m"), 6)
  betas[1, ] <- 0.3
  betas[2, ] <- NA
  betas[3, sex == "f"] <- NA
  betas[4, ] <- 0.1 + 0.7 * (sex == "f")
  expect_message(kept <- drop_confounded(betas, sex), "Dropped 1 of 4", class = "cimplec_message")
  expect_identical(kept, betas[1:3, ])
  expect_error(drop_confounded(betas[4, , drop = FALSE], sex), class = "cimplec_error_confounded")
  expect_error(drop_confounded(betas), class = "cimplec_error_argument")
})

test_that("the CpGs that stay are medepir's", {
  source(shared_path("simulate-tumours.R"), local = TRUE)
  tumours <- simulate_tumours(n = 40, seed = 1, M = 2000)
  kept <- suppressMessages(drop_confounded(tumours$D, tumours$covariates[c("sex", "age")]))
  expect_identical(rownames(kept), read_shared("expected", "reference-free.rds")$unconfounded)
})

test_that("an experiment keeps its container and all probes of a site", {
  skip_if_not_installed("SummarizedExperiment")
  mixed <- easy_mixtures(effects = "sex")
  kept <- rownames(suppressMessages(drop_confounded(mixed$data, mixed$covariates)))
  experiment <- SummarizedExperiment::SummarizedExperiment(
    list(beta = rbind(mixed$data, mixed$data[kept[1], , drop = FALSE])),
    colData = mixed$covariates
  )
  smaller <- suppressMessages(drop_confounded(experiment, "sex"))
  expect_identical(rownames(smaller), c(kept[1], kept))
  expect_identical(smaller$sex, mixed$covariates$sex)
  expect_error(suppressMessages(drop_confounded(experiment, c("sex", "Age"))), "named \"Age\"")
})
