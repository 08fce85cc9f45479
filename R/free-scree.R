MAX_AUTOMATIC_K <- 12L
# Noise can be told from components only while this fraction of the dimensions, or less, is taken.
MAX_RANK_FRACTION <- 0.6
# The largest eigenvalue of noise scatters around its expected value by less than this factor.
EDGE_MARGIN <- 1.15
# A component below this multiple of its threshold may be the donors', and stays in the residual.
CLEAR_RATIO <- 2
# If less than this fraction of the CpGs is independent, the residual holds more than assay noise.
INDEPENDENT_FRACTION <- 0.25
# Among donors, K is sought by merging drafts of these sizes. One alone can split a type by chance.
DRAFT_VERTICES <- c(6, 8, 10)
# The few donors of one type never meet, so one vertex too many lowers the separation this much.
FEW_DONORS_DROP <- 20
# With fewer samples, a rare cell type often varies too little to show.
FEW_SAMPLES <- 30

#' The leading dimensions of a cohort, and the most that noise would give each
#'
#' @param cohort A list as from [new_cohort()], so far without this.
#' @param max_k A whole number. Few samples lower it.
#' @return A list: `steps`, a data frame of `k`, the `eigenvalue` that it adds and its `threshold`,
#'   as fractions of the total variance; `k`, the last that exceeds its threshold, or 1; whether the
#'   rest `has_donors`; each sample's `noise` at each rank; and the `residual` cross-products.
#' @noRd
take_scree <- function(cohort, max_k) {
  residual <- residual_gram(cohort, rep(1, length(cohort$level)))
  df <- nrow(residual$gram) - ncol(residual$removed)
  # The spread of the cross-products if each CpG were shuffled among the samples, raised by what the
  # Marchenko-Pastur law adds where the CpGs are not far more than the samples.
  shuffled <- sqrt(sum((cohort$squares / (nrow(cohort$nuisance) - 1))^2)) *
    (1 + sqrt(df / length(cohort$level)) / 2)
  # Each sample's own noise starts at the most that it can be, so that no odd one is a component.
  own <- diag(residual$gram)
  total <- max(sum(own), LEAST_VARIANCE)
  ranks <- seq_len(max(min(max_k - 1, floor(MAX_RANK_FRACTION * df)), 1))
  eigenvalue <- threshold <- independent <- numeric()
  noise <- list()
  for (rank in ranks) {
    axes <- factor_axes(residual, rank, own)
    own <- noise[[rank]] <- axes$own
    spread <- pair_spread(axes$left, df - rank)
    eigenvalue[rank] <- max(axes$values[rank], 0)
    threshold[rank] <- 2 * sqrt(max(df - rank, 0) + 1) * max(EDGE_MARGIN * spread, shuffled)
    independent[rank] <- (max(mean(own), LEAST_VARIANCE * total) / spread)^2
  }
  last <- max(which(eigenvalue > threshold), 0L)
  last_clear <- max(which(eigenvalue > CLEAR_RATIO * threshold), 1L)
  list(
    steps = data.frame(k = ranks + 1L, cbind(eigenvalue, threshold) / total),
    k = last + 1L, residual = residual, noise = noise,
    has_donors = isTRUE(independent[last_clear] < INDEPENDENT_FRACTION * length(cohort$level))
  )
}

#' Principal axis factoring: alternate between the eigenvectors and each sample's own noise
#'
#' @param residual A list from [residual_gram()].
#' @param rank A whole number.
#' @param own A double vector along the samples, the noise to start from.
#' @return A list of eigen`values`, `vectors`, the `own` noise and the products that are `left`.
#' @noRd
factor_axes <- function(residual, rank, own) {
  # In exact data the noise shrinks without end.
  least <- LEAST_VARIANCE * max(sum(diag(residual$gram)), 1)
  for (pass in 1:100) {
    shared <- residual$gram - regress_both(diag(own), residual$removed)
    axes <- leading_eigen(shared, rank, max(own))
    left <- shared - axes$vectors %*% (axes$values * t(axes$vectors))
    freedom <- pmax(1 - rowSums(cbind(residual$removed, axes$vectors)^2), LEAST_FREEDOM)
    change <- pmax(diag(left) / freedom, -own)
    own <- own + change
    # With few samples this creeps, and what an early stop leaves would pass for donors.
    if (mean(abs(change)) <= 0.005 * max(mean(own), least)) break
  }
  c(axes, list(own = own, left = left))
}

# Scores in the dimensions that `k` components span, which are 0 for samples that were not compared.
leading_scores <- function(cohort, k) {
  noise <- cohort$scree$noise[[min(k - 1, length(cohort$scree$noise))]]
  scores <- matrix(0, nrow(cohort$nuisance), k - 1)
  scores[cohort$compared, ] <- factor_axes(cohort$scree$residual, k - 1, noise)$vectors
  scores
}

#' Choose K: the dimensions above the noise, less those that are variants of one cell type
#'
#' @param cohort A list from [new_cohort()].
#' @param max_k A whole number from 2 on.
#' @return A list of `k`, `cautions` and `scores`: the scree's steps and, among donors, the
#'   `separation` of each number of components.
#' @noRd
scree_k <- function(cohort, max_k = MAX_AUTOMATIC_K) {
  scree <- cohort$scree
  scores <- scree$steps[scree$steps$k <= max_k, ]
  k <- min(max(scree$k, 2L), max_k)
  separation <- scree_separation(cohort)[scores$k - 1]
  if (!is.null(separation)) {
    scores$separation <- separation
    k <- max(scores$k[which(separation > LEAST_SEPARATION & scores$k <= k)], 2L)
  }
  caution <- if (scree$k == 1) {
    "No component stands out from the noise, so k = 2 is a guess."
  } else if (k == max(scores$k)) {
    "k is the largest that could be tried, and there may be more components."
  } else if (!is.null(separation)) {
    "Donors or batches differ too, so k is only a rough guide. Give `k` if you know it."
  } else if (nrow(cohort$nuisance) < FEW_SAMPLES) {
    "k may be too low: with so few samples, a rare cell type can go unseen."
  }
  list(k = k, scores = scores, cautions = c(k = caution, cohort$cautions))
}

#' The least separation among 2, 3 and more components, or `NULL` if none can be a donor's
#'
#' Many donors show in the residual. A few leave none, since each has a dimension of its own.
#'
#' @inheritParams scree_k
#' @noRd
scree_separation <- function(cohort) {
  scree <- cohort$scree
  of_draft <- function(size) {
    vapply(draft_components(cohort, size)[-1], `[[`, 0, "separation")[scree$steps$k - 1]
  }
  if (scree$has_donors) {
    by_draft <- lapply(unique(pmin(DRAFT_VERTICES, max(scree$steps$k))), of_draft)
    return(rowMeans(do.call(cbind, by_draft), na.rm = TRUE))
  }
  separation <- if (scree$k > 2) of_draft(scree$k)
  is_last_type <- separation > pmax(LEAST_SEPARATION, FEW_DONORS_DROP * c(separation[-1], NA))
  if (any(is_last_type, na.rm = TRUE)) separation
}
