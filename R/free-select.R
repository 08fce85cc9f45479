# The paper's number of CpGs, and EDec's number of informative loci.
VARIABLE_CPGS <- 5000
INFORMATIVE_CPGS <- 500
# Beyond this many CpGs, more change neither the principal components nor the default method.
OVERVIEW_CPGS <- 50000
MAX_MISSING_FRACTION <- 0.2

#' Choose the CpGs that carry the mixing signal
#'
#' Most CpGs are alike in all cell types and add only noise and time. [deconvolute_free()] selects
#' by variance on its own; use this to select in another way, and pass it the result.
#'
#' * `"variance"` ranks the CpGs by their variance. Those missing in over half of the samples come
#'   last, since a few values can scatter widely by chance.
#' * `"pca"` ranks them by the fraction of their variance that the leading principal components
#'   explain. This passes over CpGs that vary on their own, such as those on a SNP. With a
#'   `p_value`, it keeps those whose regression on the components passes an F-test.
#' * `"informative"` uses purified samples of types like those in the mixtures, as EDec does
#'   (Onuchic et al. 2016). Each type is compared with all other samples by Welch's t-test. Among
#'   the CpGs that reach `p_value`, the types take turns to pick the largest difference in means
#'   that is left, upwards and downwards.
#'
#' @inheritParams drop_confounded
#' @param by A string: `"variance"`, `"pca"` or `"informative"`.
#' @param n A whole number or `Inf`: the most CpGs to keep. `NULL` means 5,000, as in Decamps et al.
#'   (2020), or 500 informative loci, or all that pass `min_variance` or the F-test.
#' @param min_variance A number or `NULL`: keep only CpGs whose beta values have a larger variance
#'   in `data`. The paper uses 0.02.
#' @param n_components A whole number up to 50: how many principal components to use, which for K
#'   cell types is K - 1. `NULL` takes that from [choose_k()].
#' @param reference,labels For `"informative"`: methylation of purified samples and their types, as
#'   in [methylation_data]. Every type needs two samples. Without `reference`, `data` itself holds
#'   the purified samples.
#' @param p_value A number: the largest p-value that passes. `NULL` means EDec's 1e-5 for
#'   `"informative"`, and no test for `"pca"`.
#' @inheritParams methylation_data
#' @return The data at the chosen CpGs, best first. A SummarizedExperiment or DelayedMatrix stays
#'   one; anything else becomes a matrix of beta values with CpGs in rows.
#' @references Onuchic V et al. (2016). Epigenomic deconvolution of breast tumors reveals metabolic
#'   coupling between constituent cell types. *Cell Reports* 17, 2075-2086.
#' @family reference-free deconvolution
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures(3, n = 30, n_cpgs = 2000)
#' dim(select_cpgs(mixed$data, min_variance = 0.02))
#' dim(select_cpgs(mixed$data, "pca", n = 200))
#'
#' loci <- select_cpgs(test_data, "informative", 50,
#'   reference = train_data, labels = train_targets$cell_type
#' )
#' head(rownames(loci))
#' @export
select_cpgs <- function(data, by = c("variance", "pca", "informative"), n = NULL,
                        min_variance = NULL, n_components = NULL, reference = NULL, labels = NULL,
                        p_value = NULL, exclude = NULL, include = NULL, cpgs_in = "auto",
                        scale = "auto", threads = NULL, BPPARAM = NULL) {
  check_required()
  by <- check_choice(by, c("variance", "pca", "informative"))
  check_applicable(list(n_components = n_components), by, "pca")
  check_applicable(list(reference = reference, labels = labels), by, "informative")
  check_applicable(list(p_value = p_value), by, c("pca", "informative"))
  if (!is.null(p_value)) p_value <- check_number(p_value, 0, 1)
  is_filtered <- !is.null(min_variance) || (by == "pca" && !is.null(p_value))
  usual_n <- if (by == "informative") INFORMATIVE_CPGS else VARIABLE_CPGS
  n <- check_cpg_count(n %||% if (is_filtered) Inf else usual_n, "n")
  threads <- resolve_threads(threads)
  view <- as_view(
    data, cpgs_in,
    samples = if (is.null(reference)) labels, workers = BPPARAM, scale = scale
  )
  survey <- survey_cpgs(restrict_cpgs(view, include, exclude), scale, threads)
  ranked <- switch(by,
    variance = rank_by_variance(survey),
    pca = rank_by_components(survey, n_components, p_value, threads),
    informative = rank_informative(survey$view, reference, labels, p_value %||% 1e-5, threads)
  )
  if (!is.null(min_variance)) {
    ranked <- ranked[survey$variance[ranked] > check_number(min_variance, min = 0)]
  }
  if (length(ranked) == 0) {
    abort(c(
      "No CpG of {.arg data} qualifies.",
      i = "Its largest variance is {signif(max(survey$variance), 3)}.",
      i = if (by == "informative") "With few purified samples, raise {.arg p_value}."
    ), "selection")
  }
  data_at_cpgs(data, survey$view, utils::head(ranked, n), threads)
}

check_cpg_count <- function(n, arg) {
  if (identical(n, Inf)) n else check_count(n, arg = arg)
}

#' Settle a view's scale and measure each CpG, in one pass
#'
#' @param view A view.
#' @param scale A string, as the user gave it.
#' @param threads A whole number.
#' @return A list of the `view`, which loads beta values, and each CpG's `count` and `variance`.
#' @noRd
survey_cpgs <- function(view, scale, threads) {
  survey <- on_beta_scale(view, scale, function(view) pooled_moments(view, threads))
  survey[c("view", "count", "variance")]
}

pooled_moments <- function(view, threads) {
  lapply(class_moments(view, factor(integer(n_samples(view))), threads), as.vector)
}

#' The positions of the CpGs that have at least two values, by falling score
#'
#' @param survey A list from [survey_cpgs()].
#' @param score A double vector along the CpGs.
#' @noRd
rank_measured <- function(survey, score) {
  is_sparse <- survey$count < n_samples(survey$view) / 2
  ranked <- order(is_sparse, -score, method = "radix")
  ranked[survey$count[ranked] > 1]
}

rank_by_variance <- function(survey) {
  rank_measured(survey, survey$variance)
}

# The positions of the CpGs that have few missing values, or no more than most have.
well_measured <- function(survey) {
  missing <- 1 - survey$count / n_samples(survey$view)
  which(missing <= max(MAX_MISSING_FRACTION, stats::median(missing[survey$variance > 0])))
}

#' The most variable CpGs, and an evenly spaced tenth that shows what the others are like
#'
#' @inheritParams rank_measured
#' @param n A whole number or `Inf`.
#' @return Their positions, in order.
#' @noRd
overview_cpgs <- function(survey, n = OVERVIEW_CPGS) {
  ranked <- intersect(rank_by_variance(survey), well_measured(survey))
  ranked <- ranked[survey$variance[ranked] > 0]
  if (length(ranked) <= n) {
    return(sort(ranked))
  }
  n_background <- n %/% 10
  n_top <- n - n_background
  background <- round(seq(n_top + 1, length(ranked), length.out = n_background))
  sort(ranked[c(seq_len(n_top), background)])
}

rank_by_components <- function(survey, n_components, p_value, threads) {
  check_samples_differ(survey)
  betas <- view_matrix(subset_view(survey$view, overview_cpgs(survey)), threads)
  n_components <- n_components %||% (scree_k(new_cohort(betas, NULL, threads))$k - 1)
  n_components <- check_count(n_components, max = min(ncol(betas) - 2, MAX_COMPONENTS))
  scores <- principal_scores(betas, n_components, threads)
  explained <- unlist(map_blocks(survey$view, block_explained, as.data.frame(scores), threads))
  ranked <- rank_measured(survey, explained)
  if (is.null(p_value)) {
    return(ranked)
  }
  df <- pmax(survey$count - 1 - n_components, 0)
  p_values <- stats::pbeta(explained, n_components / 2, df / 2, lower.tail = FALSE)
  intersect(ranked, which(df > 0 & p_values <= p_value))
}

# The components are uncorrelated, so their fractions of a CpG's variance add up.
block_explained <- function(block, scores, threads) {
  Reduce(function(sum, score) sum + block_association(block, score, threads)$r_squared, scores, 0)
}

#' The positions of the informative loci, as the types pick them in turn
#'
#' @param view A view of the data, which loads beta values.
#' @inheritParams select_cpgs
#' @noRd
rank_informative <- function(view, reference, labels, p_value, threads) {
  purified <- view
  if (!is.null(reference)) {
    purified <- as_view(
      reference,
      samples = labels, markers = view$cpg_ids, workers = view$workers, arg = "reference"
    )
    purified <- as_beta_view(purified, threads = threads)
  }
  types <- as_classes(labels, purified)
  if (nlevels(types) < 2 || any(table(types) < 2)) {
    abort(c(
      "The t-tests need at least two types, with two samples of each.",
      x = "{.arg labels} has {some_of(names(sort(table(types))))}, with
           {some_of(sort(tabulate(types)))} samples."
    ), "labels")
  }
  queues <- lapply(levels(types), function(type) {
    contrast <- welch_test(class_moments(purified, factor(types == type), threads))
    loci <- which(contrast$p_value <= p_value)
    loci <- loci[order(-abs(contrast$difference[loci]))]
    unname(split(loci, contrast$difference[loci] > 0))
  })
  queues <- unlist(queues, recursive = FALSE)
  picked <- unique(unlist(queues)[order(sequence(lengths(queues)))])
  match(purified$cpg_ids[picked], view$cpg_ids)
}

#' Compare the second of two classes with the first
#'
#' @param moments A list from [class_moments()].
#' @return A list of each CpG's `difference` in means and two-sided `p_value`.
#' @noRd
welch_test <- function(moments) {
  count <- replace(moments$count, moments$count < 2, NA)
  errors <- pmax(moments$variance, .Machine$double.eps) / count
  df <- rowSums(errors)^2 / rowSums(errors^2 / (count - 1))
  difference <- unname(moments$mean[, 2] - moments$mean[, 1])
  t_value <- difference / sqrt(unname(rowSums(errors)))
  list(difference = difference, p_value = 2 * stats::pt(-abs(t_value), unname(df)))
}
