#' Deconvolute mixed samples without a reference
#'
#' Finds both the methylation profiles of `k` components and their proportions in each sample, for
#' tumours and other tissue that has no purified reference. One call runs the pipeline of Decamps
#' et al. (2020): it deals with the covariates, selects CpGs, chooses `k` unless it is given, fits,
#' and then estimates the profiles at every CpG.
#'
#' The model is `data = profiles %*% t(proportions)` plus noise, with profiles between 0 and 1.
#' Only what varies between samples can be found: types that always come in the same ratio merge
#' into one component, and a batch or a group of donors can pass for a component. Find out what the
#' components are with [match_components()] and [component_markers()].
#'
#' @section Methods:
#' Many pairs of profiles and proportions fit equally well. The default, `"simplex"`, chooses among
#' them by what is known of proportions and of methylation; see [simplex_method]. It adjusts for the
#' covariates within its model.
#'
#' The published methods, in this package's own implementation, first apply [drop_confounded()], and
#' then alternate between least squares for the proportions and for the profiles, leaving missing
#' values out:
#'
#' | `method` | Proportions sum to | Start | Stops |
#' |---|---|---|---|
#' | `"reffreeewas"` | at most 1 | `"ward"` | after 9 rounds |
#' | `"edec"` | 1 | `"random"` | at a gain in RSS under 1e-10, or 2,000 rounds |
#' | `"medecom"` | 1 | best of 10 `"random"` | at an RMS change under 1e-8, or 300 rounds |
#'
#' `"medecom"` minimises `RSS / 2 + lambda * sum(profiles * (1 - profiles))`, which pushes the
#' profiles towards 0 and 1. It and `"edec"` extrapolate between rounds, and also stop once the
#' objective no longer falls in double precision. For the same result from random starts and folds,
#' call [set.seed()].
#'
#' @section Known types:
#' Your samples' donors differ from those of the `known` profiles, so the default method does not
#' take a poor fit for an unknown type. It looks at the CpGs where all known types are low, or all
#' high, and at how far each sample, freed of noise by the cohort's principal components, has moved
#' towards the other level. The 98th percentile of that is 5% of the way for other donors and 80%
#' for a pure tumour, and the unknown fraction is read from the line between. If the cohort has no
#' variation but its mixing, the components that hold most of that fraction replace it. The rest of
#' each sample is divided among the known types by weighted least squares.
#'
#' This needs whole profiles, and data that were not selected by variance. It finds a type that
#' differs from the known ones as widely as a tumour does. One that resembles them, as a further
#' leukocyte would, is counted among them. If the known types agree at fewer than 200 CpGs, as in a
#' reference of markers, the fraction is that of `deconvolute(unknown = TRUE)`, with a warning.
#'
#' The published methods take `known` as exact, and give an unknown component whatever differs.
#'
#' @section Failed arrays:
#' A failed array would become a component. So each sample is regressed, at up to 500 CpGs, on 25
#' others and on the one that is most like what they leave. It is an outlier if that leaves over
#' half of its variance, and also leaves four times as much or explains a quarter as much as is
#' usual in the cohort. The check needs 10 samples and 250 CpGs.
#'
#' An outlier gets the status `"poor fit"` and a warning, and by default `NA` proportions. On CpGs
#' that were selected to vary, the only sample of a distant type can be one too, such as a pure
#' tumour among blood samples. That is what `known` looks for, so outliers are then kept.
#'
#' @section Cautions:
#' Each caution is signalled as a warning, kept in `cautions`, printed, and written under the plot.
#' Its class is `cimplec_warning_` and one of:
#'
#' | Name | Meaning |
#' |---|---|
#' | `undetermined` | The proportions may be far off, and their intervals too narrow |
#' | `k` | `k` may be wrong, so types may be merged or split |
#' | `covariates` | A covariate could not be adjusted for, and may pass for a component |
#' | `no_unknown` | The unknown fraction may be no more than differences between donors |
#' | `known` | A published method may have taken donors for an unknown type |
#' | `unmatched` | [match_components()] could not name some components |
#'
#' @inheritParams drop_confounded
#' @param k A whole number from 2 to 50: the number of components, known ones included. `NULL`
#'   chooses it as [choose_k()] does; with `known`, the default method then adds one component, or
#'   as many as stand out clearly. Fewer components must be unknown than there are samples.
#' @param method A string: `"simplex"`, `"reffreeewas"`, `"edec"` or `"medecom"`.
#' @param known Profiles of some of the types, such as the normal cells in a tumour: a matrix of
#'   CpGs by types, or any reference that [deconvolute()] takes. Only the CpGs that it has are used.
#' @param n_cpgs A whole number: how many CpGs to fit, or `Inf` for all. `NULL` means the 5,000 most
#'   variable for the published methods, as in the paper, and 50,000 for `"simplex"`, which weighs
#'   them itself and takes a tenth of them from among the less variable.
#' @param init For the published methods, where to start: a matrix of profiles for the unknown
#'   components, or one or more of these strings.
#'   * `"ward"`, `"manhattan"`: the means of clusters of samples, by `hclust()`'s `"ward.D"` on
#'     Euclidean or Manhattan distances. Of more than 2,000 samples, that many are clustered.
#'   * `"svd"`: left singular vectors of the centred data, cut at their medians into 0 and 1.
#'   * `"random"`: proportions from a Dirichlet distribution with all parameters `1 / k`.
#' @param n_starts A whole number. Starts beyond those in `init` are random.
#' @param average `TRUE` to match the components of all starts and average their proportions.
#'   Otherwise the start with the lowest objective wins.
#' @param lambda For `"medecom"`, a numeric vector of penalties. Of several, 10-fold
#'   cross-validation over the samples picks one, with all starts in each fold but stopping at an
#'   RMS change of 1e-5. `NULL` tries 0 and the powers of ten from 1e-5 to 0.1.
#' @param max_rounds A whole number in place of the published method's limit, or `NULL`.
#' @param fdr For the published methods with `covariates`, a number for [drop_confounded()]. `NULL`
#'   means 0.15.
#' @param level For `"simplex"`, a number between 0 and 1, the coverage of the intervals, or `NULL`
#'   for none. They take `k` as right.
#' @param drop_outliers `TRUE` to leave out samples that are unlike any mixture of the others, or
#'   `FALSE` to keep them. See the section on failed arrays in [deconvolute_free()].
#' @inheritParams methylation_data
#' @return A [deconvolution] of class `free_deconvolution`, which prints, plots and scores like any
#'   other. Known types come first, and the other components follow by falling mean proportion.
#'   * `proportions`: a matrix of samples by components. A sample that is all 0 or has under 20
#'     values gets `NA`, with a warning, and does not affect the others.
#'   * `lower`, `upper`: matrices like `proportions`, and their `level`, if one was given.
#'   * `profiles`: a matrix of CpGs by components, `NA` where there are too few values to tell.
#'   * `k`, and if it was chosen from the `scree`, that object as from [choose_k()].
#'   * `cpgs`: the ids of the CpGs that the proportions were fitted on.
#'   * `fit`: each sample's number of `markers`, its `rmse` there and its `status`. That is
#'     `"poor fit"` for an RMSE above both 0.1 and twice the median, and else `"unchecked"`: small
#'     residuals do not show that the proportions are right. Such a sample still shapes the
#'     components, unless its proportions are `NA`: see the section on failed arrays.
#'   * `cautions`: sentences that say what is uncertain, named as in the section on cautions.
#'   * `spread`: with several starts, the standard deviation of each proportion between them.
#'   * `method` and `format_version`.
#'   * `details`: for `"simplex"`, see [simplex_method]. For the others, the best start's
#'     `objective` after each round that was kept, its `rounds`, whether it `converged` before the
#'     limit, all `start_objectives`, `lambda`, and the `validation` error of each penalty.
#' @references Decamps C et al. (2020). *BMC Bioinformatics* 21, 16.
#'   \doi{10.1186/s12859-019-3307-2}
#'
#'   RefFreeEWAS: Houseman EA et al. (2016). *BMC Bioinformatics* 17, 259.
#'   \doi{10.1186/s12859-016-1140-4}
#'
#'   EDec: Onuchic V et al. (2016). *Cell Reports* 17, 2075-2086.
#'
#'   MeDeCom: Lutsik P et al. (2017). *Genome Biology* 18, 55. \doi{10.1186/s13059-017-1182-6}
#' @family reference-free deconvolution
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures(3, n = 40, n_cpgs = 2000, effects = c("sex", "age"))
#' fit <- deconvolute_free(mixed$data, covariates = mixed$covariates, level = 0.95)
#' fit
#' score_deconvolution(fit, mixed$proportions)
#'
#' # Two of the three types are known.
#' deconvolute_free(mixed$data, 3, mixed$covariates, known = mixed$profiles[, 1:2])
#' @export
deconvolute_free <- function(data, k = NULL, covariates = NULL,
                             method = c("simplex", "reffreeewas", "edec", "medecom"), known = NULL,
                             n_cpgs = NULL, init = NULL, n_starts = NULL, average = NULL,
                             lambda = NULL, max_rounds = NULL, fdr = NULL, exclude = NULL,
                             include = NULL, cpgs_in = "auto", scale = "auto", threads = NULL,
                             BPPARAM = NULL, level = NULL, drop_outliers = is.null(known)) {
  check_required()
  drop_outliers <- check_flag(drop_outliers)
  method <- check_choice(method, c("simplex", names(PUBLISHED_METHODS)))
  options <- list(
    init = init, n_starts = n_starts, average = average, lambda = lambda, max_rounds = max_rounds,
    fdr = fdr
  )
  check_applicable(list(lambda = lambda), method, "medecom")
  check_applicable(options, method, names(PUBLISHED_METHODS))
  check_applicable(list(level = level), method, "simplex")
  if (is.null(covariates) && !is.null(fdr)) {
    abort("{.arg fdr} applies only with {.arg covariates}.", "argument")
  }
  if (!is.null(level)) level <- check_level(level)
  threads <- resolve_threads(threads)
  view <- as_view(data, cpgs_in, samples = covariates, workers = BPPARAM, scale = scale)
  settings <- if (method != "simplex") published_settings(method, options, view$cpg_ids)
  if (!is.null(known)) {
    known <- profiles_at(known, view$cpg_ids, "known")
    view <- subset_view(view, !is.na(known[, 1]))
  }
  view <- restrict_cpgs(view, include, exclude)
  known <- known[view$cpg_ids, , drop = FALSE]
  if (inherits(k, "k_choice")) k <- k$k
  if (!is.null(k)) k <- check_count(k, max(2, ncol(known) + 1), MAX_COMPONENTS)

  rule <- if (method != "simplex") "variable" else if (is.null(known)) "overview" else "any"
  choose <- cpg_chooser(rule, n_cpgs, fdr, threads)
  mixtures <- read_free_input(view, covariates, scale, choose, threads, drop_outliers)
  fit <- fit_components(mixtures, k, settings, known[mixtures$cpgs, , drop = FALSE], threads)
  free_result(c(fit, level = level), mixtures, known, view$sample_ids, method, threads)
}

#' The function by which [read_free_input()] chooses CpGs
#'
#' @param rule A string: the most `"variable"` that follow no covariate; an `"overview"`, for a
#'   method that weighs CpGs itself; or `"any"`, where what counts is the fraction of CpGs that
#'   behave in some way.
#' @param n_cpgs,fdr As the user gave them.
#' @param threads A whole number.
#' @noRd
cpg_chooser <- function(rule, n_cpgs, fdr, threads) {
  usual_n <- if (rule == "variable") VARIABLE_CPGS else OVERVIEW_CPGS
  n <- check_cpg_count(n_cpgs %||% usual_n, "n_cpgs")
  fdr <- check_number(fdr %||% formals(drop_confounded)$fdr, 0, 1, "fdr")
  switch(rule,
    variable = function(mixtures) clean_variable_cpgs(mixtures, n, fdr, threads),
    overview = function(mixtures) overview_cpgs(mixtures, n),
    any = function(mixtures) {
      measured <- well_measured(mixtures)
      measured[scattered(length(measured), n)]
    }
  )
}

#' Choose `k` if need be, and fit
#'
#' @param mixtures A list from [read_free_input()].
#' @param k A whole number or `NULL`.
#' @param settings A list from [published_settings()], or `NULL` for the simplex method.
#' @param known A matrix of profiles along the chosen CpGs, or `NULL`.
#' @param threads A whole number.
#' @return A list as from [fit_simplex()], and the `scree` if that chose `k`.
#' @noRd
fit_components <- function(mixtures, k, settings, known, threads) {
  n_known <- ncol(known) %||% 0
  check_supported(k %||% max(2, n_known + 1), n_known, mixtures$betas)
  cohort <- if (is.null(settings)) {
    new_cohort(mixtures$betas, mixtures$covariates, threads, k)
  } else if (is.null(k)) {
    overview <- view_matrix(subset_view(mixtures$view, overview_cpgs(mixtures)), threads)
    new_cohort(overview, mixtures$covariates, threads)
  }
  scree <- if (is.null(k) && !(is.null(settings) && n_known > 0)) scree_k(cohort)
  fit <- if (!is.null(settings)) {
    fit_published(mixtures$betas, k %||% max(scree$k, n_known + 1), settings, known, threads)
  } else if (n_known > 0) {
    fit_with_known(cohort, known, k)
  } else {
    fit_simplex(cohort, k %||% scree$k)
  }
  fit$cautions <- c(scree$cautions %||% cohort$cautions, fit$cautions)
  c(fit, list(scree = scree))
}
