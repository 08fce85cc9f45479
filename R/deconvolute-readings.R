# How many values are copied at a time to find the samples' means.
VALUES_PER_PIECE <- 2^20

#' Read the markers of all references from the user's data, once
#'
#' @param references A list of results of [as_reference()].
#' @param new_data As for [deconvolute()].
#' @param settings A list of its other arguments, checked.
#' @return A list of matrices, markers by samples: the beta `values` and their `depth`, or `NULL`.
#'   Under `missing = "impute"` it also has each sample's `means`. `NULL` if only classifiers read.
#' @noRd
read_markers <- function(references, new_data, settings) {
  references <- Filter(function(reference) !is_model_fit(reference$object), references)
  markers <- unique(unlist(lapply(references, function(x) rownames(x$reference))))
  if (is.null(markers)) {
    return(NULL)
  }
  panels <- lapply(references, panel_of)
  places <- lapply(panels, function(panel) panel$locations[c("cpg", "chr", "position", "build")])
  settings$manifest <- settings$manifest %||% do.call(rbind, places)
  assays <- unique(do.call(rbind, lapply(panels, `[[`, "assays")))
  wanted <- c(markers, setdiff(assays$assay, markers))
  view <- mixture_view(new_data, settings, markers = wanted, depth = settings$depth)
  warn_if_array(view, panels)
  read <- on_beta_scale(in_memory(view), settings$scale, function(view) {
    marker_matrix(view, settings$threads)
  })
  readings <- list(values = read$values, depth = view_depth(view, settings$threads))
  if (any(view$cpg_ids %in% assays$assay)) {
    cpgs <- assay_cpgs(assays, view$cpg_ids, "new_data")
    readings <- lapply(readings, function(x) if (!is.null(x)) `rownames<-`(x, cpgs))
  }
  if (settings$missing == "impute" && (n_cpgs(view) < length(markers) || anyNA(read$values))) {
    settings[c("manifest", "genome")] <- NULL
    all_cpgs <- suppressMessages(mixture_view(new_data, settings, default = view$cpgs_in))
    readings$means <- sample_means(as_beta_view(all_cpgs, settings$scale, settings$threads))
  }
  readings
}

#' As [copy_view()], but data that is already just that matrix is shared
#' @noRd
marker_matrix <- function(view, threads) {
  values <- view$values
  is_whole <- is.matrix(values) && all(
    view$cpgs_in == "rows", view$scale == "beta", identical(rownames(values), view$cpg_ids),
    identical(sample_positions(view), seq_len(ncol(values)))
  )
  if (!is_whole) {
    return(copy_view(view, threads))
  }
  attributes(values) <- list(dim = dim(values), dimnames = list(view$cpg_ids, view$sample_ids))
  no_class <- factor(rep(NA, n_samples(view)))
  list(values = values, range = class_moments(view, no_class, threads)$range)
}

mixture_view <- function(new_data, settings, ...) {
  as_view(
    new_data, settings$cpgs_in, ...,
    workers = settings$workers, scale = settings$scale, manifest = settings$manifest,
    genome = settings$genome, reading = settings$reading, threads = settings$threads
  )
}

#' The readings at one reference's markers, in its order
#'
#' @param readings A list from [read_markers()].
#' @param reference A list from [as_reference()].
#' @inheritParams read_markers
#' @return A list as for [fit_gls()]. After imputation, `measured` counts each sample's markers.
#' @noRd
reference_readings <- function(readings, reference, new_data, settings) {
  markers <- rownames(reference$reference)
  if (is_model_fit(reference$object)) {
    probabilities <- model_probabilities(
      reference$object, new_data, settings$cpgs_in, settings$scale, settings$threads
    )
    return(list(values = probabilities[markers, , drop = FALSE]))
  }
  rows <- match(markers, rownames(readings$values))
  if (all(is.na(rows))) {
    abort(
      "{.arg new_data} has none of the markers of {.arg {reference$arg}}: {some_of(markers)}.",
      "no_overlap"
    )
  }
  if (!is.null(readings$means)) {
    return(impute_markers(readings, rows, markers))
  }
  if (anyNA(rows)) report_lost_markers(reference, is.na(rows), is.null(readings$depth))
  rows <- rows[!is.na(rows)]
  if (identical(rows, seq_len(nrow(readings$values)))) {
    return(readings)
  }
  lapply(readings, function(values) values[rows, , drop = FALSE])
}

#' @param reference A list from [as_reference()].
#' @param is_lost A logical vector along the markers.
#' @param can_warn A flag. Calls that meet few markers have had a warning of their own.
#' @noRd
report_lost_markers <- function(reference, is_lost, can_warn) {
  profiles <- reference$reference
  is_marked <- widest_gaps(profiles)$is_marked
  lost <- colSums(is_marked[is_lost, , drop = FALSE])
  by_type <- paste(colnames(profiles), lost, "of", colSums(is_marked))
  by_type <- by_type[utils::head(order(-lost / colSums(is_marked)), min(sum(lost > 0), 12))]
  signal <- if (can_warn && mean(is_lost) > 0.5) warn else inform
  signal(c(
    "{.arg new_data} lacks {sum(is_lost)} of the {length(is_lost)} markers:
     {some_of(names_of_assays(panel_of(reference), rownames(profiles)[is_lost]))}.",
    i = "By the types that they mark: {toString(by_type)}."
  ), "markers")
}

#' Give each missing marker the mean of all the sample's CpGs
#'
#' @param rows An integer vector: each marker's row in the readings, or NA.
#' @param markers A character vector of their ids.
#' @inheritParams reference_readings
#' @noRd
impute_markers <- function(readings, rows, markers) {
  values <- readings$values[rows, , drop = FALSE]
  rownames(values) <- markers
  is_missing <- is.na(values)
  measured <- as.integer(colSums(!is_missing))
  values <- t(fill_with_means(t(values), replace(readings$means, measured == 0, NA)))
  depth <- readings$depth[rows, , drop = FALSE]
  list(
    values = values, depth = if (!is.null(depth)) replace(depth, is_missing, 1), measured = measured
  )
}

sample_means <- function(view) {
  totals <- Reduce(`+`, map_blocks(view, sample_totals))
  totals[, "sum"] / totals[, "count"]
}

sample_totals <- function(block) {
  size <- ceiling(VALUES_PER_PIECE / n_samples(block))
  totals <- 0
  for (cpgs in cut_runs(n_cpgs(block), size)) {
    values <- view_matrix(subset_view(block, cpgs))
    totals <- totals + cbind(sum = colSums(values, na.rm = TRUE), count = colSums(!is.na(values)))
  }
  totals
}
