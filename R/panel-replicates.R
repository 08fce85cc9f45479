# The chance that noise alone makes the wells of one sample disagree, at any of its assays.
DISCORDANCE_LEVEL <- 0.01

#' Which sample each well belongs to
#'
#' @param replicates As the user gave it: a flag, or a vector along the wells.
#' @param wells A character vector, the wells' names.
#' @return A factor along the wells, with the samples in order of appearance, or `NULL` for `FALSE`.
#' @noRd
well_samples <- function(replicates, wells) {
  if (isFALSE(replicates)) {
    return(NULL)
  }
  if (isTRUE(replicates)) {
    return(samples_by_name(wells))
  }
  is_ids <- is.character(replicates) || is.factor(replicates) || is.numeric(replicates)
  if (!is_ids || length(replicates) != length(wells) || anyNA(replicates)) {
    expected <- paste("TRUE, FALSE or the sample of each of", length(wells), "wells")
    abort_argument(replicates, expected, "replicates")
  }
  samples <- align_samples(c(drop(replicates)), named_samples(wells, "new_data"), "replicates")
  samples <- check_text(id_text(samples), "replicates")
  factor(samples, unique(samples))
}

samples_by_name <- function(wells) {
  if (anyNA(wells)) {
    abort("These wells have no sample name: {some_of(which(is.na(wells)))}.", "samples")
  }
  if (!anyDuplicated(wells)) {
    warn(c(
      "No two rows of {.arg new_data} have the same sample name, so none were pooled.",
      i = "Give {.arg replicates} the sample of each of {some_of(wells)}."
    ), "replicates")
  }
  factor(wells, unique(wells))
}

#' Pool each sample's wells, weighted by their precision
#'
#' Wells disagree if their scatter is beyond what their variances allow. If all but one of three or
#' more agree, that one is left out. Otherwise the pooled variance grows to that of the scatter.
#'
#' @param readings A matrix of CpGs by wells, with NA for failures.
#' @param samples A factor along the wells.
#' @param variance_at A function from such a matrix of mean readings to the wells' variances.
#' @return A list. `values`, `variance` and `wells` (how many were used) are matrices of CpGs by
#'   samples. `discordant` is a data frame of each `sample` and `cpg` whose wells disagree, with the
#'   `lowest` and `highest` reading and the one that was `left_out`, if any.
#' @noRd
pool_wells <- function(readings, samples, variance_at) {
  pooled <- weighted_wells(readings, samples, variance_at)
  is_discordant <- function(pool) {
    tail <- stats::pchisq(pool$scatter, pmax(pool$wells - 1, 1), lower.tail = FALSE)
    pool$wells > 1 & tail < DISCORDANCE_LEVEL / nrow(readings)
  }
  cells <- which(is_discordant(pooled), arr.ind = TRUE)
  members <- split(seq_along(samples), samples)[cells[, 2]]
  sets <- Map(function(cpg, wells) readings[cpg, wells], cells[, 1], members)
  furthest <- cbind(cells[, 1], as.integer(unlist(Map(function(set, wells) {
    wells[which.max(abs(set - stats::median(set, na.rm = TRUE)))]
  }, sets, members))))
  rest <- weighted_wells(replace(readings, furthest, NA), samples, variance_at)
  has_outlier <- rest$wells[cells] > 1 & !is_discordant(rest)[cells]

  pooled$variance[cells] <- (pooled$variance * pooled$scatter / (pooled$wells - 1))[cells]
  mended <- cells[has_outlier, , drop = FALSE]
  for (part in names(pooled)) pooled[[part]][mended] <- rest[[part]][mended]
  c(pooled[c("values", "variance", "wells")], list(discordant = new_frame(
    sample = levels(samples)[cells[, 2]], cpg = rownames(readings)[cells[, 1]],
    lowest = vapply(sets, min, 0, na.rm = TRUE, USE.NAMES = FALSE),
    highest = vapply(sets, max, 0, na.rm = TRUE, USE.NAMES = FALSE),
    left_out = replace(readings[furthest], !has_outlier, NA)
  )))
}

#' @inheritParams pool_wells
#' @return As there, with `scatter`, the chi-squared statistic of each sample's wells.
#' @noRd
weighted_wells <- function(readings, samples, variance_at) {
  total <- function(x) well_sums(x, samples)
  of_wells <- function(x) x[, as.integer(samples), drop = FALSE]
  is_read <- !is.na(readings)
  wells <- total(+is_read)
  # Weights from a well's own reading would favour the wells that are near 0 or 1 by chance.
  weights <- is_read / variance_at(of_wells(total(readings) / wells))
  precision <- replace(total(weights), wells == 0, NA)
  values <- total(weights * readings) / precision
  list(
    values = values, variance = 1 / precision, wells = wells,
    scatter = total(weights * (readings - of_wells(values))^2)
  )
}

well_sums <- function(x, samples) {
  sums <- t(rowsum(t(x), as.integer(samples), na.rm = TRUE))
  `colnames<-`(sums, levels(samples))
}
