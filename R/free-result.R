# Noise differs too much between data sets for a fixed limit, so a sample must also stand out.
POOR_FIT_RMSE <- 0.1
POOR_FIT_MEDIANS <- 2
# The matrices and the details of a fit that run along its components.
COMPONENT_MATRICES <- c("proportions", "profiles", "spread", "se", "lower", "upper")
COMPONENT_DETAILS <- "alpha"

#' Turn a fit on the chosen CpGs into the result for all CpGs and samples
#'
#' @param fit A list from [fit_components()].
#' @param mixtures A list from [read_free_input()].
#' @param known A matrix of profiles along all CpGs, or `NULL`.
#' @param sample_ids A character vector, with the samples that were not placed.
#' @param method A string.
#' @param threads A whole number.
#' @noRd
free_result <- function(fit, mixtures, known, sample_ids, method, threads) {
  fit <- order_components(fit, colnames(known))
  components <- colnames(fit$proportions)
  profiles <- fit_profiles(mixtures$view, fit$proportions, known, threads)
  if (!is.null(fit$profiles)) profiles[mixtures$cpgs, ] <- fit$profiles
  errors <- sample_errors(
    subset_view(matrix_view(mixtures$betas), fit$cpgs),
    profiles[mixtures$cpgs[fit$cpgs], , drop = FALSE], fit$proportions, threads
  )

  is_unknown <- seq_along(components) > length(colnames(known))
  is_empty <- is_unknown & colSums(fit$proportions) == 0
  profiles[mixtures$count < sum(is_unknown), is_unknown] <- NA
  profiles[, is_empty] <- NA
  dimnames(profiles) <- list(mixtures$view$cpg_ids, components)
  cautions <- c(fit$cautions, k = if (any(is_empty) && !"no_unknown" %in% names(fit$cautions)) {
    paste0("No sample holds any of ", some_of(components[is_empty]), ", so k is too large.")
  })

  placed <- match(seq_along(sample_ids), which(mixtures$is_placed))
  for_all_samples <- function(values) {
    if (!is.null(values)) `rownames<-`(values[placed, , drop = FALSE], sample_ids)
  }
  proportions <- for_all_samples(fit$proportions)
  reach <- if (!is.null(fit$level)) stats::qnorm((1 + fit$level) / 2) * for_all_samples(fit$se)
  markers <- replace(mixtures$n_values, mixtures$is_placed, errors$markers)
  table <- free_fit_table(proportions, markers, errors$rmse[placed], mixtures$is_failed)
  new_deconvolution(
    proportions, table, method,
    lower = if (!is.null(reach)) pmax(proportions - reach, 0),
    upper = if (!is.null(reach)) pmin(proportions + reach, 1), level = fit$level,
    profiles = profiles, k = length(components), cpgs = rownames(mixtures$betas)[fit$cpgs],
    scree = if (!is.null(fit$scree)) new_k_choice(fit$scree, "scree"),
    cautions = signal_cautions(cautions), spread = for_all_samples(fit$spread),
    details = fit$details, class = "free_deconvolution"
  )
}

#' Put the unknown components in order of their mean proportion, so that reruns agree
#'
#' @inheritParams free_result
#' @param known_types A character vector or `NULL`.
#' @noRd
order_components <- function(fit, known_types) {
  k <- ncol(fit$proportions)
  is_unknown <- seq_len(k) > length(known_types)
  order <- order(is_unknown, -colMeans(fit$proportions) * is_unknown)
  for (field in COMPONENT_MATRICES) {
    fit[[field]] <- fit[[field]][, order, drop = FALSE]
  }
  for (field in COMPONENT_DETAILS) fit$details[[field]] <- fit$details[[field]][order]
  name_components(fit, make.unique(c(known_types, paste0("component", seq_len(sum(is_unknown))))))
}

name_components <- function(fit, components) {
  for (field in COMPONENT_MATRICES) {
    if (!is.null(fit[[field]])) colnames(fit[[field]]) <- components
  }
  for (field in intersect(COMPONENT_DETAILS, names(fit$details))) {
    names(fit$details[[field]]) <- components
  }
  fit
}

free_fit_table <- function(proportions, markers, rmse, is_failed) {
  table <- fit_table(proportions, markers, rmse, can_check = FALSE)
  limit <- max(POOR_FIT_RMSE, POOR_FIT_MEDIANS * stats::median(rmse, na.rm = TRUE))
  table$status[which(rmse > limit)] <- "poor fit"
  poor <- table$sample[table$status == "poor fit" & !is_failed]
  if (length(poor) > 0) {
    warn(c(
      "The components fit these samples far worse than the rest: {some_of(poor)}.",
      i = "They can distort the other samples' proportions. If they failed, or are of another
           tissue, leave them out and fit again."
    ), "poor_fit")
  }
  table$status[is_failed] <- "poor fit"
  empty <- table$sample[is.na(rmse) & !is_failed]
  if (length(empty) > 0) {
    warn("Samples that are all 0 or nearly empty got NA: {some_of(empty)}.", "unsolved")
  }
  table
}

#' @export
print.free_deconvolution <- function(x, n = 6, ...) {
  print_proportions(x, n)
  cat(
    "Found without a reference on ", format(length(x$cpgs), big.mark = ","), " of ",
    format(nrow(x$profiles), big.mark = ","), " CpGs",
    if (!is.null(x$scree)) ", with k chosen from the scree", "\n",
    sep = ""
  )
  if (!is.null(x$details$uncertainty)) {
    cat(sprintf("Typical error of a proportion: %.2g\n", min(x$details$uncertainty, 1)))
  }
  print_cautions(x$cautions)
  invisible(x)
}

#' Warn of each caution, with its name as the class, and return them all
#'
#' @param cautions A named character vector, or `NULL`.
#' @noRd
signal_cautions <- function(cautions) {
  # Fits of the first release have no names.
  for (i in seq_along(cautions)) warn("{cautions[[i]]}", names(cautions)[i] %||% "undetermined")
  c(character(), cautions)
}

print_cautions <- function(cautions) {
  if (length(cautions) > 0) writeLines(strwrap(paste("Caution:", cautions), exdent = 2))
}
