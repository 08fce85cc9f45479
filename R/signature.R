#' Find the CpGs that identify cell types
#'
#' For each target cell type, finds the few CpGs that best tell its samples from all the others,
#' tests them, and builds the reference that [deconvolute()] needs. The arguments and the results
#' are those of the CimpleG package; `cimpleg()` and `cpg()` are other names for it.
#'
#' @section The signature search:
#' With `method = "CimpleG"`, the samples are split into `k_folds` folds. Outside each fold, a CpG
#' scores `a = sigma / delta^param_p`, where `delta` is the target's mean minus that of the others
#' and `sigma` is the sum of their variances. CpGs below the `quantile_threshold` quantile of `a`
#' are active in that fold, and get the area under their precision-recall curve (AUPR) outside and
#' inside it. Those active in at least half of the folds are ranked. With `u` the mean of the two
#' AUPRs, `rank_method` is one of:
#'
#' * `"ac_rank"`: the lowest `(0.8 * a + 0.2 * (1 - u)) / fold_presence`.
#' * `"a_rank"`: the lowest `a`.
#' * `"c_rank"`: the highest `u * fold_presence`.
#'
#' Ties go by CpG id. The defaults are those of the paper, so the same seed gives CimpleG's answer.
#'
#' A CpG with missing values is scored on the samples that have it, if each class keeps 80% of its
#' samples and at least two. If fewer than `n_sigs` CpGs are ranked, the quantile doubles until
#' enough are. A CpG that is best for two targets stays with the one where it scores better.
#' Only this method scores M-values as they are. With one fold there is no validation, and the
#' training AUPR is used in its place. Two samples against two get one fold, since half of them
#' would show no variance. Against up to about twenty others, a class of two still gets better
#' signatures with `k_folds = 1`.
#'
#' @section Other methods:
#' * `"brute_force"` ranks every CpG by the number of folds in which it has its direction, and then
#'   by its mean AUPR on the held-out samples. A CpG that changes direction is listed twice.
#' * `"CimpleG_parab"` does so for the CpGs that [select_features()] admits, raising `a` in steps of
#'   0.1 until there are ten in each direction. It multiplies the AUPR by the absolute difference of
#'   means and by the number of folds, each stretched onto 0.1 to 1.
#' * The others are machine-learning models on many CpGs; see [machine_learning].
#'
#' As in CimpleG, a method ignores the settings of the others. `rank_method` and
#' `quantile_threshold` serve only `"CimpleG"`, `param_p` serves it and machine learning, `grid_n`
#' only machine learning, and `n_sigs` all but that.
#'
#' @param train_data Methylation data of purified samples; see [methylation_data].
#' @param train_targets The samples' labels: a vector of cell types, a table with a 0/1 or logical
#'   column for each type, or a string that names a column of `colData()`. `NULL` looks for them in
#'   `colData()`, or in the last columns of `train_data`.
#' @param target_columns A character vector of the types to find signatures for, or `NULL` for all.
#' @param test_data,test_targets Other samples and their labels, in the same forms, or `NULL`.
#' @param method A string; see the sections below.
#' @param pred_type A string: `"hyper"` or `"hypo"` to choose only CpGs that are more, or less,
#'   methylated in the target.
#' @param engine,run_parallel A string and a flag, accepted as in CimpleG but without effect:
#'   `method` decides the model, and `threads` the parallel work.
#' @param rank_method A string; see below.
#' @param k_folds A whole number. It drops, with a warning, to the size of the smaller class.
#' @param grid_n A whole number: how many settings a machine-learning method tries.
#' @param param_p An even whole number. Higher ones favour a large difference over a small variance.
#' @param n_sigs A whole number: how many CpGs each target gets.
#' @param quantile_threshold A number from 0 to 1: the fraction of CpGs active in a fold.
#' @param train_only A flag: do not test.
#' @param split_data A flag: without `test_data`, hold out a stratified quarter to test on.
#'   With `groups` it is made of whole groups, and a target with a single group is not tested.
#' @param deconvolution_reference A flag: keep the reference matrix.
#' @param has_annotation A flag: add [get_cpg_annotation()] of the signatures.
#' @param save_dir A string, the folder in which to save the fit, or `NULL`.
#' @param save_format A string; see [save_object()].
#' @param verbose A number. From 1 on, a line of timing is printed for each target.
#' @param targets The old name of `target_columns`.
#' @param manifest For `has_annotation`, a manifest as for [get_cpg_annotation()], or `NULL` to
#'   download one.
#' @inheritParams methylation_data
#'
#' @return A list of classes `cimplec_fit` and `CimpleG`, with methods for
#'   [summary()][summary.cimplec_fit], [predict()][predict.cimplec_fit] and `plot()`.
#'   * `signatures`: CpG ids named by target: all first ranks, then all second ranks. Absent for
#'     machine learning.
#'   * `results`: for each target `train_res`, `test_perf` (`NULL` without a test) and
#'     `elapsed_time`, an equal part of `overall_time`.
#'   * `overall_time`, `method`, and `annotation` if it was asked for.
#'   * `deconvolution_reference_matrix`: each target's mean beta value at each signature CpG.
#'   * `classifiers`: for each target, the class means and the threshold that `predict()` uses.
#'   * `settings`: the search's arguments, `n_cpgs`, `n_samples`, and each target's number of
#'     `folds`.
#'   * `format_version`.
#'
#'   For `method = "CimpleG"`, `train_res` holds:
#'   * `train_results`, best first: `id`; `fold_presence`, the number of folds where it was active;
#'     `diff_means`, `sum_variance` and `pred_type` (`TRUE` is hyper) from all samples;
#'     `mean_var_a`, `train_aupr` and `validation_aupr`, means over those folds; `cpg_score`; and
#'     `train_rank`. `test_perf` is this table with `test_aupr`; there the other two AUPRs are
#'     named `train_mean_aupr` and `validation_mean_aupr`.
#'   * `dt_dmsv` and `train_summary`: parts of it, in the order of the ids. The latter has a row
#'     for each `stat_origin`, training or validation, with its `mean_aupr`.
#'   * `fold_id`: for each sample (`Row`) and `Fold`, whether it trains or validates (`Data`).
#'
#'   For `"brute_force"` and `"CimpleG_parab"`, `train_summary` has the `mean_fold_performance` of
#'   each `predictor` and `type` over its `n` folds, for four values of `.metric`. `train_results`
#'   has its `pr_auc` rows, and `test_perf` is as from [eval_test_data()].
#'
#' @references Maié T, Schmidt M, Erz M, Wagner W, Costa IG (2023). CimpleG: finding simple CpG
#'   methylation signatures. *Genome Biology* 24, 161. \doi{10.1186/s13059-023-03000-0}
#' @seealso [design_panel()] chooses CpGs for estimating proportions, and is more accurate at that.
#' @examples
#' set.seed(1)
#' fit <- CimpleG(
#'   train_data, train_targets, c("neurons", "glia", "blood_cells"),
#'   test_data, test_targets
#' )
#' fit
#' fit$results$neurons$train_res$train_results
#'
#' # A vector of labels does as well.
#' CimpleG(train_data, train_targets$cell_type, "msc", n_sigs = 3, train_only = TRUE)
#' @export
CimpleG <- function(train_data, train_targets = NULL, target_columns = NULL,
                    test_data = NULL, test_targets = NULL,
                    method = c(
                      "CimpleG", "CimpleG_parab", "brute_force", "logistic_reg", "decision_tree",
                      "boost_tree", "mlp", "rand_forest"
                    ),
                    pred_type = c("both", "hypo", "hyper"),
                    engine = c("glmnet", "xgboost", "nnet", "ranger"),
                    rank_method = c("ac_rank", "a_rank", "c_rank"),
                    k_folds = 10, grid_n = 10, param_p = 2, n_sigs = 1, quantile_threshold = 0.005,
                    train_only = FALSE, split_data = FALSE, run_parallel = FALSE,
                    deconvolution_reference = TRUE, has_annotation = FALSE, save_dir = NULL,
                    save_format = c("lz4", "gzip", "bzip2", "xz", "nocomp"), verbose = 1,
                    targets = NULL, groups = NULL, exclude = NULL, include = NULL, threads = NULL,
                    cpgs_in = "auto", scale = "auto", manifest = NULL, BPPARAM = NULL) {
  check_required()
  settings <- cimpleg_settings(environment())
  if (!is.null(targets)) {
    warn("{.arg targets} is the old name of {.arg target_columns}.", "deprecated")
    target_columns <- target_columns %||% targets
  }
  if (!settings$method %in% SIGNATURE_METHODS) require_adapter(settings$method)
  if (!is.null(save_dir)) check_save_dir(save_dir)
  samples <- cimpleg_samples(
    list(data = train_data, labels = train_targets), list(data = test_data, labels = test_targets),
    check_target_columns(target_columns),
    list(
      groups = groups, include = include, exclude = exclude, cpgs_in = cpgs_in, scale = scale,
      workers = BPPARAM, threads = settings$threads
    ),
    settings
  )
  fit <- fit_cimpleg(samples, settings)
  if (settings$has_annotation) fit <- annotate_fit(fit, manifest)
  if (!is.null(save_dir)) save_fit(fit, save_dir, settings$save_format)
  fit
}

#' @rdname CimpleG
#' @export
cimpleg <- CimpleG

#' @rdname CimpleG
#' @export
cpg <- CimpleG

#' Check the settings of a [CimpleG()] call
#'
#' @param args An environment, the frame of that call.
#' @noRd
cimpleg_settings <- function(args) {
  choose <- function(name) check_choice(args[[name]], eval(formals(CimpleG)[[name]]), name)
  count <- function(name) check_count(args[[name]], arg = name)
  flag <- function(name) check_flag(args[[name]], name)
  each <- function(check, ...) lapply(stats::setNames(nm = c(...)), check)
  settings <- c(
    each(choose, "method", "pred_type", "rank_method", "save_format"),
    each(count, "k_folds", "grid_n", "n_sigs"),
    each(flag, "train_only", "split_data", "deconvolution_reference", "has_annotation"),
    list(
      param_p = check_count(args$param_p, 2, 100, "param_p"),
      quantile_threshold = check_number(args$quantile_threshold, 0, 1, "quantile_threshold"),
      verbose = check_number(if (is.logical(args$verbose)) +args$verbose else args$verbose,
        arg = "verbose"
      ),
      scale = check_choice(args$scale, SCALES, "scale"),
      threads = resolve_threads(args$threads)
    )
  )
  if (settings$param_p %% 2 != 0) {
    abort("{.arg param_p} must be even, or hypomethylated CpGs would score below zero.", "argument")
  }
  if (!is.null(args$manifest) && !settings$has_annotation) {
    abort(c(
      "{.arg manifest} applies only with {.code has_annotation = TRUE}.",
      i = "To leave out unsafe probes, pass {.fn get_mask} as {.arg exclude}."
    ), "argument")
  }
  settings
}

check_target_columns <- function(target_columns) {
  if (is.null(target_columns)) {
    return(NULL)
  }
  if (is.numeric(target_columns)) target_columns <- as.character(target_columns)
  if (length(target_columns) == 0) abort("{.arg target_columns} is empty.", "argument")
  unique(check_strings(target_columns, "target_columns"))
}
