PANEL_FORMAT_VERSION <- 2L
PANEL_METHODS <- c("joint", "ttest", "gap", "idol")
OPTIONAL_PARTS <- c("assays", "calibration", "neighbours", "candidates", "probes", "screened")

# Below this the floor would no longer keep the search's rank-one updates well conditioned.
MIN_ASSAY_SD <- 0.001

#' Design a panel of CpGs for deconvolution
#'
#' Chooses `size` CpGs from purified samples, from which [deconvolute()] then estimates the
#' cell-type proportions of mixed ones. [CimpleG()] picks each type's best classifier on its own.
#' For proportions, a CpG that splits several types from the rest can say more, and CpGs whose
#' errors move together say less, so the default method chooses the panel as a whole.
#'
#' @section Methods:
#' * `"joint"` minimises the expected squared error of the proportions under the [noise_model] (an
#'   A-optimal design). One pass over the data keeps the 3,000 CpGs that best separate each pair of
#'   types and each type from all others. From those it adds, one at a time, the CpG that most
#'   lowers the variance of the proportions, and then tries exchanges.
#' * `"ttest"` takes each type's hypo- and hypermethylated CpGs with the largest mean difference
#'   among those with p < 1e-8 against the other samples, as minfi and ENmix do.
#' * `"gap"` takes each type's hypomethylated CpGs by the lowest value of the other samples minus
#'   the highest of its own (Guo and Teschendorff 2026).
#' * `"idol"` starts from 150 t-test candidates for each type and direction. In each iteration it
#'   draws a library by weight, scores it on known mixtures, and moves each drawn CpG's weight by
#'   how much leaving it out harms RMSE and \eqn{R^2}. A library replaces the best so far if it
#'   improves both (Koestler et al. 2016). It is random, so call [set.seed()] first to repeat it.
#'
#' With `"ttest"` and `"gap"` the types take turns. A type that runs out of CpGs that pass gets
#' those that come closest, and a message names it. No method chooses a CpG that is constant, or
#' that is missing in over a fifth of a type's samples. Every panel carries the [noise_model] that
#' its samples show, and does not depend on their order.
#'
#' With a `depth`, deep samples count for more in the reference, and `"joint"` favours markers that
#' were read deeply, as they will be in mixtures that are sequenced alike.
#'
#' @section Safe CpGs:
#' Given a `manifest`, these kinds of probe are left out, and a message counts them:
#' * `"sex"`: on chromosome X or Y, where methylation depends on the donor's sex. Markers that are
#'   named by position need no manifest for this.
#' * `"snp"`: with a SNP within two bases whose minor allele frequency is at least 1%. The 450K
#'   manifest gives no frequencies, so there it is any SNP within ten bases.
#' * `"not_cpg"`: the `rs`, `nv` and `ch` probes.
#' * `"unplaced"`: without a position in the genome build, or not in the manifest at all.
#'
#' CpGs in `keep` stay, with a warning. Manifests do not mark cross-reactive probes: pass
#' [get_mask()] as `exclude` for those.
#'
#' @section Cross-validation:
#' The screen, the noise model and the choice of CpGs are all repeated without each fold's samples,
#' and tested on mixtures of those samples with flat Dirichlet proportions. That gives the error of
#' every size up to `size`, and of each type. A warning names the types whose error is nearly that
#' of a guess. Pass the studies as `groups` to learn the error on a new study; without them it is
#' that on new donors of the same studies, which is lower.
#'
#' The folds make no exchanges. The error is measured at sizes about 40% apart and interpolated. A
#' type with one sample, or in one group, cannot be held out and is absent from the mixtures.
#' `"idol"` is not cross-validated.
#'
#' @param data Purified samples, in any form that [methylation_data] lists.
#' @param labels Each sample's cell type; see [methylation_data]. Every type is in the panel.
#' @param size A whole number of CpGs, at least the number of `types`.
#' @param method A string: `"joint"`, `"ttest"`, `"gap"` or `"idol"`.
#' @param ... Must be empty.
#' @param types A character vector of the types of interest, or `NULL` for all. The CpGs are spent
#'   on these. The rest are still modelled apart, and [deconvolute()] reports their sum as `other`.
#' @param keep A character vector of CpG ids that must be in the panel, such as assays that already
#'   work, or `NULL`. They count toward `size`.
#' @param k_folds A whole number, the most folds. With 1 there is no cross-validation.
#' @param assay_sd A number, the standard deviation of repeated measurements of a beta value. The
#'   default suits arrays; raise it for a noisier assay, and the design favours larger differences.
#' @param mixtures,truth For `"idol"`: mixed samples, to which `scale` applies too, and a matrix or
#'   data frame of their known proportions with a column for each type. By default the purified
#'   samples are mixed.
#' @param iterations A whole number, how many libraries `"idol"` tries.
#' @param manifest An array's name, the path of its manifest or a data frame, as for
#'   [get_cpg_annotation()], or `NULL`. It shows which probes are unsafe, and locates the CpGs as
#'   [annotate_panel()] does.
#' @param mask `TRUE` to leave out all unsafe probes, `FALSE` for none, or a character vector of the
#'   kinds to leave out. Without a `manifest`, only `"sex"` can be told, from markers' positions.
#' @param genome A string, the genome build, such as `"hg19"`, or `NULL` for the manifest's newest.
#' @inheritParams methylation_data
#' @return A list of class `cpg_panel`; see [summary.cpg_panel()] and [plot.cpg_panel()].
#' * `reference`: a matrix of mean beta values, CpGs by types.
#' * `noise`: a list. Type `k` has the covariance `diag(variance[, k])` plus the cross-product of
#'   the columns of `loadings` named `k`. `floor` is the assay's variance, and `level` a new donor's
#'   mean variance, as a multiple of \eqn{v(m)} in [noise_model].
#' * `types`: a data frame of each `type`, its number of `samples`, whether it is `reported` on its
#'   own, whether it could be `validated`, and its cross-validated `rmse`.
#' * `curve`: a data frame of each `size`, its cross-validated `rmse` and the standard error `se` of
#'   that over the folds. `NULL` without cross-validation.
#' * `stand_ins`: a data frame with up to three rows for each `cpg`: the `rank` and id of a
#'   substitute (`stand_in`), and the fraction of the lost information that it `restores`.
#' * `locations`, `neighbours`, `probes`: see [annotate_panel()]. `NULL` without a manifest.
#' * `candidates`: the ids of the spare CpGs from which [replace_cpgs()] chooses.
#' * `screened`: the ids of the CpGs on which `noise` was learned.
#' * `settings`: a list of the `method`, `assay_sd`, `k_folds` (as used), whether the
#'   folds were `grouped`, the CpGs to `keep`, and the kinds of probe to `mask`.
#' * `format_version`: a whole number.
#' @seealso [replace_cpgs()], [calibrate_panel()], [detection_limits()], [write_panel()], and
#'   `vignette("panels")` for the way from here to a report.
#' @references
#' Aryee et al. (2014) Bioinformatics 30:1363. Fedorov (1972) Theory of Optimal Experiments.
#' Guo and Teschendorff (2026) Communications Biology, \doi{10.1038/s42003-026-09745-1}.
#' Koestler et al. (2016) BMC Bioinformatics 17:120.
#' @examples
#' types <- c("blood_cells", "endothelial_cells", "fibroblasts", "neurons")
#' purified <- train_targets$cell_type %in% types
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 12)
#' panel
#'
#' # The smallest panel with an error under 0.025
#' head(subset(panel$curve, rmse < 0.025), 1)
#' @export
design_panel <- function(data, labels = NULL, size, method = c("joint", "ttest", "gap", "idol"),
                         ..., types = NULL, keep = NULL, exclude = NULL, include = NULL,
                         groups = NULL, k_folds = 5, assay_sd = 0.01, mixtures = NULL, truth = NULL,
                         iterations = 500, manifest = NULL, genome = NULL, mask = TRUE,
                         depth = NULL, reading = list(), cpgs_in = "auto", scale = "auto",
                         threads = NULL, BPPARAM = NULL) {
  check_required()
  check_dots_empty(...)
  method <- check_choice(method, PANEL_METHODS)
  check_applicable(
    list(iterations = if (!missing(iterations)) iterations, mixtures = mixtures, truth = truth),
    method, "idol"
  )
  folds <- if (!missing(k_folds) && check_count(k_folds) > 1) k_folds
  check_applicable(
    list(k_folds = folds, groups = groups, types = types), method, setdiff(PANEL_METHODS, "idol")
  )
  plan <- list(
    method = method, size = check_count(size), types = types,
    k_folds = if (method == "idol") 1L else check_count(k_folds),
    assay_sd = check_number(assay_sd, MIN_ASSAY_SD, 1), iterations = check_count(iterations),
    mixtures = mixtures, truth = truth, include = include, exclude = exclude, scale = scale,
    mask = check_mask(mask), threads = resolve_threads(threads)
  )
  if (is.null(manifest) && !is.null(genome)) {
    abort("{.arg genome} applies only with a {.arg manifest}.", "argument")
  }
  probes <- if (!is.null(manifest)) manifest_probes(manifest, genome, mask = plan$mask)
  view <- purified_view(data, labels, groups, cpgs_in, scale, depth, reading, threads, BPPARAM)
  if (is.null(manifest) && is.character(mask)) check_mask_without_manifest(mask, view$cpg_ids)
  plan <- panel_plan(plan, view, labels, groups, keep)
  plan$masked <- masked_cpgs(probes, view$cpg_ids, plan$keep, plan$mask)
  panel <- build_panel(read_candidates(view, plan), plan)
  if (is.null(probes)) panel else with_locations(panel, probes, view, scale)
}

#' @param pool A list from [read_candidates()].
#' @param plan A list from [panel_plan()].
#' @noRd
build_panel <- function(pool, plan) {
  training <- training_model(pool, plan)
  problem <- search_problem(training, plan$types)
  cpgs <- switch(plan$method,
    joint = grow_panel(problem, seq_along(plan$keep), plan$size),
    idol = pick_idol(pool, training, plan),
    pick_in_turn(pool$sets[[1]], plan)
  )
  model <- subset_model(training, cpgs)
  types <- levels(plan$classes)
  # That the proportions sum to 1 counts as one more CpG.
  if (length(plan$types) == length(types)) check_rank(rbind(model$reference, 1), "data")
  validation <- cross_validate_panel(pool, plan)
  if (is.null(validation)) plan$folds[] <- 0L
  panel <- new_panel(
    model$reference, model$noise,
    types = new_frame(
      type = types, samples = tabulate(plan$classes), reported = types %in% plan$types,
      validated = types %in% plan$classes[plan$folds > 0],
      rmse = validation$rmse %||% rep(NA_real_, length(types))
    ),
    curve = validation$curve, stand_ins = rank_substitutes(problem, cpgs), locations = NULL,
    settings = list(
      method = plan$method, assay_sd = plan$assay_sd, k_folds = max(plan$folds, 1L),
      grouped = !is.null(plan$groups), keep = plan$keep, mask = plan$mask
    )
  )
  set_parts(panel, candidates = spare_cpgs(problem, cpgs), screened = rownames(training$reference))
}

#' What one training set shows of its own candidates
#'
#' @param fold A whole number: the fold to leave out, or 0 for none.
#' @inheritParams build_panel
#' @return A list from [learn_model()], with the candidates' `rows` in the pool, the kept CpGs
#'   first, and the mean `depth` of each, or `NULL`.
#' @noRd
training_model <- function(pool, plan, fold = 0) {
  rows <- c(seq_along(plan$keep), pool$sets[[fold + 1]]$cpg)
  samples <- fold == 0 | plan$folds != fold
  learned <- c(rows, pool$extra)
  depth <- pool$depth[learned, samples, drop = FALSE]
  values <- pool$values[learned, samples, drop = FALSE]
  model <- learn_model(values, plan$classes[samples], plan$assay_sd, depth)
  own <- seq_along(rows)
  c(subset_model(model, own), list(rows = rows, depth = if (!is.null(depth)) rowMeans(depth)[own]))
}

new_panel <- function(reference, noise, types, curve, stand_ins, locations, settings,
                      format_version = PANEL_FORMAT_VERSION) {
  structure(class = "cpg_panel", list(
    reference = reference, noise = noise, types = types, curve = curve, stand_ins = stand_ins,
    locations = locations, settings = settings, format_version = format_version
  ))
}

#' Set some of a panel's `OPTIONAL_PARTS`, which always stand in that order
#'
#' A panel of format 1 becomes one of format 2, or an older cimplec would ignore them.
#'
#' @param ... The parts, by name. `NULL` removes one.
#' @noRd
set_parts <- function(panel, ...) {
  parts <- list(...)
  if (panel$format_version == 1) {
    panel$noise <- panel_noise(panel)
    panel$format_version <- PANEL_FORMAT_VERSION
  }
  for (name in names(parts)) panel[[name]] <- parts[[name]]
  structure(unclass(panel)[order(match(names(panel), OPTIONAL_PARTS, 0))], class = class(panel))
}

#' The panel of `"ttest"` and `"gap"`: the candidates as the screen ordered them
#'
#' @param screened A table from [take_turns()].
#' @inheritParams build_panel
#' @noRd
pick_in_turn <- function(screened, plan) {
  chosen <- utils::head(screened, plan$size - length(plan$keep))
  # The screen's scores for a p-value at the threshold, and for a gap of 0.
  is_weak <- chosen$score <= if (plan$method == "ttest") 1 else 0
  if (any(is_weak)) {
    inform(c(
      "Too few CpGs {if (plan$method == 'ttest') 'are significant' else 'leave a gap'} for
       {some_of(levels(plan$classes)[sort(unique(chosen$type[is_weak]))], 10)}.",
      i = "Took the {sum(is_weak)} that came closest."
    ), "weak_markers")
  }
  seq_len(plan$size)
}
