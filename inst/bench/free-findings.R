# The findings of Decamps et al. (2020), on their design: five types, 100 samples, alpha0 = 1 and
# noise of 0.2, with one thing changed at a time. Figures are mean absolute errors.
library(cimplec)
source(system.file("bench", "common.R", package = "cimplec"))
options(cli.progress_show_after = Inf)

seeds <- 100 + seq_len(if (full_run()) 10 else 3)
methods <- c("simplex", "reffreeewas", "edec", "medecom")
usual <- list(n = 100, alpha0 = 1, noise_sd = 0.2, effects = "sex age", adjust = TRUE, k = 5)

# As in the paper: fibroblasts, two cancer lines, immune and epithelial cells, if they are at hand.
breast <- bench_shared("data", "breast_sorted.rds")$beta
draw_profiles <- function() {
  if (is.null(breast)) {
    return(5)
  }
  cancer <- sample(13:24, 2)
  profiles <- breast[, c(sample(30:33, 1), cancer[1], sample(37:39, 1), 26, cancer[2])]
  unname(profiles[rep_len(sample.int(nrow(profiles)), 23381), ])
}

errors_of <- function(seed, design) {
  set.seed(seed)
  mixed <- simulate_mixtures(
    draw_profiles(), design$n, c(10, 60, 5, 15, 10), design$alpha0, design$noise_sd,
    effects = strsplit(design$effects, " ")[[1]], n_cpgs = if (is.null(breast)) 23381
  )
  vapply(methods, function(method) {
    fit <- suppressWarnings(deconvolute_free(
      mixed$data, design$k, if (design$adjust) mixed$covariates, method,
      lambda = if (method == "medecom") 0.01, n_starts = if (method == "medecom") 3
    ))
    utils::tail(score_deconvolution(fit, mixed$proportions)$mae, 1)
  }, 0)
}

measured <- new.env()
mean_errors <- function(design) {
  key <- toString(design)
  if (is.null(measured[[key]])) measured[[key]] <- rowMeans(sapply(seeds, errors_of, design))
  measured[[key]]
}

# `values` go from the one that the paper finds worst to the best. A finding holds if each step
# lowers the error by at least 5%.
finding <- function(claim, setting, values, ...) {
  errors <- t(sapply(values, function(value) {
    mean_errors(utils::modifyList(usual, c(stats::setNames(list(value), setting), list(...))))
  }))
  report(claim, cbind(stats::setNames(data.frame(values), setting), errors))
  holds <- apply(errors, 2, function(error) all(diff(log(error)) < log(0.95)))
  cat("\nHolds for:", toString(methods[holds]), "\n")
  if (!all(holds)) cat("Does not hold for:", toString(methods[!holds]), "\n")
}

cat("Profiles:", if (is.null(breast)) "invented" else "real", "- seeds:", toString(seeds), "\n")
finding("Error falls with more samples", "n", c(20, 100, 300))
finding("Error falls with more varied proportions", "alpha0", c(100, 10, 1))
finding("Error falls with less noise", "noise_sd", c(0.2, 0.1, 0.05))
finding("Removing confounded CpGs helps", "adjust", c(FALSE, TRUE))
finding("It helps with 20 samples", "adjust", c(FALSE, TRUE), n = 20)
finding("It helps when plates scale samples", "adjust", c(FALSE, TRUE), effects = "sex age plate")
finding("Too small a k hurts", "k", c(3, 4, 5))
finding("Too large a k hurts", "k", c(7, 6, 5))
