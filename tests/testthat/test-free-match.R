mixed <- easy_mixtures(4)
fit <- deconvolute_free(mixed$data, 4)

test_that("components take the names of their types", {
  matched <- match_components(fit, mixed$profiles[400:1, ])
  expect_equal(matched$correlation, stats::cor(fit$profiles[1:400, ], mixed$profiles[1:400, ]))
  expect_true(all(matched$matches$mutual))
  expect_true(all(matched$matches$correlation > matched$matches$runner_up))
  expect_lt(mean(abs(matched$fit$proportions[, paste0("type", 1:4)] - mixed$proportions)), 0.02)
  expect_identical(colnames(matched$fit$profiles), matched$matches$cell_type)
  expect_output(print(matched), "matched on 400 CpGs")
})

test_that("surplus components keep their numbers", {
  matched <- expect_silent(match_components(fit, mixed$profiles[, "type2", drop = FALSE]))
  expect_identical(sum(is.na(matched$matches$cell_type)), 3L)
  expect_identical(sum(startsWith(colnames(matched$fit$proportions), "component")), 3L)
})

test_that("a component without a clear match gets no name, and the fit keeps the doubt", {
  blend <- rowMeans(mixed$profiles[, 1:3])
  twin <- replace(mixed$profiles[, 1], 1, 0.99 * mixed$profiles[1, 1])
  reference <- cbind(mixed$profiles[, 1:3], blend, twin)
  expect_warning(matched <- match_components(fit, reference), class = "cimplec_warning_unmatched")
  expect_setequal(stats::na.omit(matched$matches$cell_type), c("type2", "type3"))
  expect_output(print(matched$fit), "No known type clearly matches")
  expect_match(plot(matched$fit)$labels$caption, "No known type")
  expect_length(match_components(matched$fit, mixed$profiles)$fit$cautions, 0)
})

test_that("cancer lines are not named after normal types", {
  breast <- read_shared("data", "breast_sorted.rds")$beta
  cancers <- list(profiles = breast[, 1:24], proportions = breast[1:2, 1:24], k = 24)
  reference <- cbind(epithelium = breast[, 25], stroma = breast[, 27], immune = breast[, 34])
  expect_warning(
    matched <- match_components(structure(cancers, class = class(fit)), reference),
    class = "cimplec_warning_unmatched"
  )
  expect_true(all(is.na(matched$matches$cell_type)))
})

test_that("a match needs a reference-free fit and shared CpGs", {
  expect_error(match_components(fit$profiles, mixed$profiles), class = "cimplec_error_argument")
  expect_error(match_components(fit, mixed$profiles[1:5, ]), class = "cimplec_error_no_overlap")
})
