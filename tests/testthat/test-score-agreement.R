agreement_example <- function() {
  truth <- matrix(runif(60, 0.1, 0.3), 20, dimnames = list(letters[1:20], c("B", "NK", "T")))
  list(truth = truth, estimate = 1.1 * truth + rnorm(60, sd = 0.01))
}

test_that("bias, limits and trend are those of the textbook", {
  set.seed(1)
  data <- agreement_example()
  data$truth[2, "NK"] <- NA
  flow <- data.frame(sample = letters[20:1], nk = data$truth[20:1, "NK"], row.names = NULL)
  expect_message(agreement <- validate_deconvolution(data$estimate, flow, level = 0.9), "\"b\"")
  difference <- (data$estimate - data$truth)[-2, "NK"]
  mean <- (data$estimate + data$truth)[-2, "NK"] / 2
  expect_identical(agreement[c("cell_type", "n")], structure(
    data.frame(cell_type = "NK", n = 19L), class = class(agreement)
  ))
  expect_equal(
    agreement$bias + c(-1, 1) * agreement$bias_margin,
    c(t.test(difference, conf.level = 0.9)$conf.int)
  )
  limits <- qnorm(c(0.05, 0.95), mean(difference), sd(difference))
  expect_equal(c(agreement$lower_limit, agreement$upper_limit), limits)
  expect_equal(agreement$trend, coef(lm(difference ~ mean))[[2]])
})

test_that("the interval of a limit holds the true limit", {
  set.seed(1)
  holds <- replicate(500, {
    limits <- limits_of_agreement(data.frame(mean = 1:30, difference = rnorm(30)), 0.95)
    abs(limits$upper_limit - qnorm(0.975)) < limits$limit_margin
  })
  expect_lt(abs(mean(holds) - 0.95), 0.03)
})

test_that("types are never paired by guessing, and too few pairs are refused", {
  set.seed(1)
  data <- agreement_example()
  colnames(data$truth)[3] <- "CD3"
  expect_message(agreement <- validate_deconvolution(data$estimate, data$truth), "CD3")
  expect_identical(agreement$cell_type, c("B", "NK"))
  expect_error(
    validate_deconvolution(data$estimate, data$truth[, 3, drop = FALSE]),
    class = "cimplec_error_types"
  )
  expect_error(validate_deconvolution(data$truth[1:2, ], data$truth[1:2, ]), "three pairs")
})

test_that("type names match as in score_deconvolution(), by case only where it tells them apart", {
  set.seed(1)
  data <- agreement_example()
  colnames(data$truth) <- c("b", "nk\u00a0", "T")
  colnames(data$estimate) <- c("B", "NK", "T")
  expect_identical(do.call(validate_deconvolution, data)$cell_type, c("B", "NK", "T"))
})

test_that("the plot shows each pair, and the three lines of each type", {
  set.seed(1)
  agreement <- do.call(validate_deconvolution, agreement_example())
  expect_draws(plot(agreement))
  expect_identical(nrow(drawn(plot(agreement), "GeomPoint")[[1]]), 60L)
  expect_setequal(
    drawn(plot(agreement), "GeomHline")[[2]]$yintercept,
    100 * unlist(agreement[c("bias", "lower_limit", "upper_limit")], use.names = FALSE)
  )
})

test_that("a vector is one type along the samples", {
  set.seed(1)
  data <- agreement_example()
  bias <- do.call(validate_deconvolution, data)$bias[1]
  purity <- data$truth[, 1]
  expect_equal(validate_deconvolution(data$estimate[, 1], rev(purity))$bias, bias)
  expect_equal(validate_deconvolution(data$estimate[, 1, drop = FALSE], unname(purity))$bias, bias)
  sheet <- data.frame(sample = names(purity), purity, row.names = NULL)[20:1, ]
  expect_equal(validate_deconvolution(data$estimate[, 1], sheet)$bias, bias)
  expect_error(validate_deconvolution(data$estimate, purity), class = "cimplec_error_types")
})

test_that("a type that was hardly measured does not hold up the others", {
  set.seed(1)
  data <- agreement_example()
  data$truth[-(1:2), "NK"] <- NA
  expect_message(agreement <- do.call(validate_deconvolution, data), "NK")
  expect_equal(agreement, validate_deconvolution(data$estimate, data$truth[, -2]))
})
