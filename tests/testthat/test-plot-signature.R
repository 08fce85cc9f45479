plot_signatures <- function(signatures, data = test_data, meta = test_targets, ...) {
  signature_plot(signatures, data, meta, "gsm", "cell_type", ...)
}
first_cpgs <- colnames(test_data)[1:3]

test_that("each CpG has a panel of its own, with its target's samples on the left", {
  fit <- two_type_fit(n_sigs = 2)
  shuffled <- test_targets[rev(seq_len(nrow(test_targets))), ]
  result <- plot_signatures(fit, meta = shuffled, as_panel = FALSE, color_dict = c(glia = "red"))
  expect_named(result, c("data", "plot"))
  expect_equal(
    names(result$data)[1:5], c("sample_id", "true_label", "signatures", "value", "sig_set")
  )
  expect_equal(result$data$value, test_data[cbind(result$data$sample_id, result$data$signatures)])
  expect_null(names(result$plot))
  expect_length(result$plot, 4)

  cpg <- used_cpgs(fit)$glia[2]
  points <- drawn(result$plot[[2]], "GeomPoint")[[1]]
  is_glia <- test_targets$cell_type == "glia"
  expect_equal(points$y, unname(test_data[, cpg]))
  expect_equal(as.vector(points$x) < 1.5, is_glia)
  expect_equal(points$fill, ifelse(is_glia, "red", "black"))
})

test_that("vectors and lists of CpGs give the same figure", {
  by_vector <- plot_signatures(stats::setNames(first_cpgs, c("neurons", "glia", "neurons")))
  by_list <- plot_signatures(list(neurons = first_cpgs[-2], glia = first_cpgs[2]), t(test_data))
  expect_equal(by_vector$data, by_list$data)
  expect_equal(unique(by_list$data$signatures), first_cpgs[c(2, 1, 3)])
  expect_s3_class(by_list$plot, "patchwork")
  expect_draws(by_list$plot)
})

test_that("a target that is no label may be a column, and is otherwise reported", {
  meta <- transform(test_targets, brain = as.integer(cell_type %in% c("glia", "neurons")))
  signature <- c(brain = first_cpgs[1])
  expect_equal(plot_signatures(signature, meta = meta)$data$is_target, meta$brain == 1)
  expect_equal(plot_signatures(c(Glia = first_cpgs[1]))$data$is_target, meta$glia == 1)
  expect_message(plot_signatures(signature), class = "cimplec_message_labels")
})

test_that("other scales are converted only for an axis of betas", {
  signature <- c(glia = first_cpgs[1])
  expect_message(betas <- plot_signatures(signature, 100 * test_data)$data$value, "percentages")
  expect_equal(betas, unname(test_data[, 1]))
  unconverted <- expect_silent(plot_signatures(signature, 100 * test_data, is_beta = FALSE))
  expect_equal(unconverted$data$value, 100 * betas)
})

test_that("the dots reach the theme, and bad signatures are reported", {
  panel <- plot_signatures(c(glia = first_cpgs[1]), as_panel = FALSE, aspect.ratio = 2)$plot[[1]]
  expect_equal(panel$theme$aspect.ratio, 2)
  expect_warning(plot_signatures(c(glia = first_cpgs[1], neurons = "absent")), "absent")
  expect_error(plot_signatures(c(glia = "absent")), class = "cimplec_error_no_overlap")
  expect_error(plot_signatures(first_cpgs), class = "cimplec_error_argument")
  expect_error(plot_signatures(list(glia = 1)), class = "cimplec_error_argument")
})
