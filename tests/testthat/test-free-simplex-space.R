test_that("the regression of the CpGs is that of lm()", {
  set.seed(1)
  betas <- simplex_case(20, 3, n_cpgs = 50)$betas
  age <- stats::runif(20)
  scores <- whiten(matrix(stats::rnorm(40), 20) + age)$scores
  found <- regress_cpgs(new_cohort(betas, data.frame(age), 1L), scores)
  expect_equal(found$slopes, t(stats::coef(stats::lm(t(betas) ~ scores))[-1, ]), ignore_attr = TRUE)
  expect_equal(unname(found$variance), unname(stats::sigma(stats::lm(t(betas) ~ scores + age))^2))
})

test_that("CpGs that a covariate moves are dropped, but not those of types that go with it", {
  set.seed(2)
  case <- simplex_case(40, 3)
  group <- factor(case$truth[, 1] + stats::rnorm(40, sd = 0.15) > 1 / 3)
  case$betas[1:100, group == "TRUE"] <- (case$betas[1:100, group == "TRUE"] + 0.5) / 2
  fit <- simplex_fit(case$betas, 3, data.frame(group))
  expect_lt(sum(fit$cpgs <= 100), 15)
  expect_gt(sum(fit$cpgs > 100), 800)
  expect_lt(simplex_error(fit, case$truth), 0.025)
})

test_that("a batch that moves every CpG leaves half of them", {
  set.seed(5)
  case <- simplex_case(40, 3)
  batch <- gl(2, 1, 40)
  betas <- case$betas + outer(sample(c(-0.05, 0.05), 1000, replace = TRUE), batch == "1")
  fit <- simplex_fit(betas, 3, data.frame(batch))
  expect_length(fit$cpgs, 500)
  expect_lt(simplex_error(fit, case$truth), 0.04)
})

test_that("plates that scale their samples, and one noisy sample, do little harm", {
  set.seed(1)
  case <- simplex_case(60, 3, n_cpgs = 2000)
  plate <- gl(6, 1, 60)
  scaled <- pmin(case$betas * rep(c(0.7, 0.85, 1, 1, 1.15, 1.3)[plate], each = 2000), 1)
  expect_lt(simplex_error(simplex_fit(scaled, 3, data.frame(plate)), case$truth), 0.05)
  case$betas[, 1] <- case$betas[, 1] + stats::rnorm(2000, sd = 0.4)
  expect_lt(simplex_error(simplex_fit(case$betas, 3), case$truth), 0.02)
})

test_that("CpGs count as independent only where donors do not move them together", {
  set.seed(3)
  betas <- simplex_case(40, 3)$betas
  count <- function(betas) {
    cohort <- new_cohort(betas, NULL, 1L)
    mixing_space(cohort, leading_scores(cohort, 3))$independent_cpgs
  }
  expect_gt(count(betas), 100)
  expect_lt(count(with_donors(betas)), 50)
})

test_that("exact data are fitted where most CpGs are constant, or a covariate explains the rest", {
  mixed <- easy_mixtures(noise_sd = 0, effects = c("sex", "plate"))
  mixed$data[1:400, ] <- 0
  by_sex <- rbind(a = 0.7 + 0.2 * rep(0:1, 4), b = 0.85, c = 0.1 + 0.3 * rep(0:1, 4))
  fits <- suppressWarnings(classes = "cimplec_warning", list(
    deconvolute_free(mixed$data, NULL, mixed$covariates, known = mixed$profiles[, 1:2]),
    deconvolute_free(by_sex, 2, gl(2, 1, 8), cpgs_in = "rows")
  ))
  for (fit in fits) expect_equal(range(rowSums(fit$proportions)), c(1, 1))
  expect_match(fits[[2]]$cautions[["undetermined"]], "Fewer than 2")
})
