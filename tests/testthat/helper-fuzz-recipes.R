# A valid call of each export and method, by its name. A method's object is never damaged.
FUZZ_RECIPES <- alist(
  add_manifest = list(written(manifest_lines(cbind(manifest, Rep_Num = 1)), "in-v2.csv")),
  annotate_panel = list(panel, pick(manifest, manifest_file)),
  annotate_panel = list(calibrated, primer_manifest, pick(NULL, "hg19"), contained(pure)),
  as_covariates = list(pick(result, result$proportions), pick(NULL, "B"), pick(TRUE, FALSE)),
  assay_targets = list(pick(panel, calibrated)),
  calibrate_panel = list(pick(panel, calibrated), pick(standards, as.matrix(standards))),
  cell_type_colours = list(labels),
  cell_type_effects = list(
    contained(mixed), pick(result, result$proportions), pick(covariates$sex, covariates$age),
    pick(NULL, data.frame(batch = rep(1:3, 5)))
  ),
  choose_k = list(
    contained(mixed), pick(NULL, covariates), pick("scree", "cv", "deviance", "stability"),
    max_k = 3
  ),
  choose_k = list(mixed, method = "cv", max_k = 3, repeats = 2, lambda = c(0, 0.1)),
  cimplec_cache = list(),
  CimpleG = list(
    contained(pure), pick(labels, indicators), pick(NULL, "B"), contained(pure), labels,
    method = pick("CimpleG", "CimpleG_parab", "brute_force"), k_folds = 3, n_sigs = pick(1, 2)
  ),
  cimpleg = list(
    contained(pure), labels, "B",
    split_data = TRUE, method = sample(ML_METHODS, 1), k_folds = 2, grid_n = 1
  ),
  clear_cimplec_cache = list(NULL),
  compare_methods = list(
    pure, labels, NULL, pure, labels, c("CimpleG", "brute_force"),
    rank_method = pick("ac_rank", c("a_rank", "c_rank"))
  ),
  component_markers = list(free, pick(1, 20)),
  compute_ax = list(statistics$diff_means, statistics$sum_variance, 2),
  compute_diffmeans_sumvar = list(contained(pure), labels == "B"),
  cpg = list(
    data.frame(t(pure), indicators),
    train_only = TRUE, groups = pick(NULL, donors), has_annotation = TRUE, manifest = manifest,
    save_dir = pick(NULL, "saved")
  ),
  darken = list(c("red", "#0072B2"), 0.2),
  deconv_pred_obs_plot = list(long, "truth", "a", "id", "type"),
  deconv_ranking_plot = list(long, "truth", c("a", "b"), "id", "type", pick("rmse", "AIC")),
  deconvolute = list(
    pick(reference, contained(reference), fit, trees, panel), pick(contained(mixed), table_file),
    method = pick(NULL, "nnls", "nmf", "rpc", "cbs", "cp"),
    within = pick(NULL, NULL, list(T = subtypes)), missing = pick("omit", "impute")
  ),
  deconvolute = list(pick(reference, panel), contained(mixed), level = 0.9),
  deconvolute = list(
    pick(panel, calibrated, reference), wells,
    replicates = pick(TRUE, rep(1:2, 4)), level = 0.9
  ),
  deconvolute = list(
    pick(reference, panel), mixed,
    unknown = pick(TRUE, FALSE), depth = pick(NULL, round(20 * mixed) + 1), level = 0.9
  ),
  deconvolute_free = list(contained(mixed), pick(NULL, 3), pick(NULL, covariates)),
  deconvolute_free = list(
    contained(mixed), 3, pick(NULL, covariates), pick("reffreeewas", "edec"),
    known = pick(NULL, reference[, 1, drop = FALSE]), n_starts = 2, max_rounds = 5
  ),
  deconvolute_free = list(
    mixed, 3,
    method = "medecom", init = pick("ward", reference), lambda = pick(0.01, c(0, 0.1)),
    n_starts = 1, max_rounds = 3
  ),
  deconvolute_free = list(
    cohort$data, pick(NULL, 3),
    known = pick(NULL, cohort$profiles[, 1:2]), level = 0.9
  ),
  deconvolution_barplot = list(pick(estimates, result), sheet, "id", "type"),
  design_panel = list(
    contained(pure), labels, 5, pick("joint", "joint", "ttest", "gap"),
    keep = pick(NULL, ids[1:2]), groups = pick(NULL, donors), k_folds = 2
  ),
  design_panel = list(pure, labels, 6, "idol", mixtures = mixed, truth = fractions, iterations = 3),
  design_panel = list(
    pure, labels, 4,
    k_folds = 2, manifest = primer_manifest, genome = "hg38", mask = pick(TRUE, FALSE, "sex")
  ),
  design_panel = list(
    pure, labels, 6, pick("joint", "ttest", "gap"),
    types = pick(NULL, "B", c("T", "NK")), depth = pick(NULL, round(50 * pure) + 1)
  ),
  detection_limits = list(
    pick(panel, calibrated), pick(NULL, c(B = 0.2, NK = 0.3, T = 0.5)),
    wells = 2, depth = pick(NULL, 100), n = 100
  ),
  diffmeans_sumvariance_plot = list(
    statistics,
    mean_cutoff = 0.3, var_cutoff = 0.1, feats_to_highlight = ids[1:2], plot_density = FALSE
  ),
  dmsv_plot = list(pick(pure, statistics), labels == "B", highlight_var = ids[1:2]),
  drop_confounded = list(contained(mixed), covariates),
  eval_test_data = list(tested, brute$results$B$train_res$train_results),
  get_cpg_annotation = list(ids[1:3], manifest = pick(manifest, manifest_file)),
  get_cpg_annotation = list(ids[1:3], manifest = manifest, genome = "hg19"),
  get_mask = list("450K", "no-mirror"),
  get_reference = list("blood", "no-mirror"),
  lighten = list(c("red", "#0072B2"), 0.2),
  list_references = list(pick("reference", "mask")),
  load_object = list(fit_file),
  make_color_palette = list(labels),
  make_deconv_pred_obs_data = list(long, "truth", c("a", "b"), "id", "type"),
  make_deconv_ref_matrix = list(pick(fit, trees), contained(pure), labels),
  match_components = list(free, contained(reference)),
  merge_types = list(pick(result, fractions), list(lymphoid = c("B", "T"))),
  name_assays = list(panel, pick(letters[1:5], c(a = panel_cpgs[2]))),
  plot_composition = list(result, pick(labels, covariates$age, sheet)),
  plot_cpg_overlap = list(comparison, types, type = pick("pairs", "upset")),
  plot_pca = list(contained(pure), labels, components = c(1, 2)),
  plot_qc = list(result, pick(NULL, donors, sheet)),
  pool_regions = list(
    pick(calls, calls_file, c(calls_file, calls_file)),
    pick(c("chr1:1-450", "1:300-900"), data.frame(chr = "chr1", start = 0, end = 500)),
    reading = list(min_coverage = 2, pool_strands = FALSE)
  ),
  rank_methods = list(fractions),
  read_methylation = list(
    pick(table_file, calls_file, c(a = calls_file, b = calls_file), calls),
    depth = TRUE
  ),
  read_methylation = list(long_betas, columns = list(sample = "who", id = 2, value = "y")),
  read_panel = list(panel_file),
  replace_cpgs = list(calibrated, pick("a", panel_cpgs[2:3]), contained(pure), labels),
  run_deconvolution = list(fit, contained(mixed), pick(NULL, reference), pick("NNLS", "NMF")),
  save_object = list(fit, "saved.rds", "gzip"),
  score_deconvolution = list(pick(result, free, fractions, estimates), fractions),
  select_cpgs = list(contained(mixed), pick("variance", "pca"), 10),
  select_cpgs = list(mixed, "informative", 10, reference = contained(pure), labels = labels),
  select_cpgs = list(contained(mixed), "pca", n_components = 2, p_value = 0.1),
  select_features = list(statistics$diff_means, statistics$sum_variance, 0.4),
  signature_plot = list(fit, contained(pure), sheet, "id", "type"),
  simulate_mixtures = list(3, 10, n_cpgs = 30),
  simulate_mixtures = list(reference, 10, 3:1, effects = c("sex", "age", "plate"), plate_sd = 0.1),
  theme_cimplec = list(10),
  used_cpgs = list(pick(fit, trees)),
  validate_deconvolution = list(result, result$proportions[15:1, ] / 2),
  write_panel = list(panel, "saved.txt"),
  write_panel = list(calibrated, "saved.txt"),
  write_panel_bed = list(panel, "saved.bed", pick(NULL, manifest)),
  write_panel_fasta = list(panel, "saved.fa", primer_manifest, substitutes = pick(TRUE, FALSE)),
  write_report = list(pick(result, assayed), "saved.html", agreement = pick(NULL, agreement)),
  as.data.frame.cimplec_comparison = list(comparison),
  as.data.frame.cimplec_prediction = list(prediction),
  as.data.frame.deconvolution = list(pick(result, free)),
  as.data.frame.method_ranking = list(rank_methods(fractions)),
  as.matrix.deconvolution = list(pick(result, free)),
  plot.agreement = list(agreement),
  plot.cimplec_comparison = list(comparison, "test_aupr"),
  plot.cimplec_fit = list(pick(fit, brute, trees), pick("ranking", "reference")),
  plot.component_match = list(matched),
  plot.cpg_panel = list(panel, "reference"),
  plot.cpg_panel = list(calibrated, pick("calibration", "noise")),
  plot.deconvolution = list(pick(result, free)),
  plot.deconvolution = list(result, which = pick("proportions", "intervals", "residuals")),
  plot.free_deconvolution = list(
    free,
    which = pick("proportions", "profiles", "markers")
  ),
  plot.k_choice = list(choice),
  predict.cimplec_fit = list(pick(fit, brute, trees), contained(pure), pick(labels, indicators)),
  predict.cimplec_model = list(model, contained(pure), pick("class", "prob")),
  print.cimplec_catalogue = list(list_references()),
  print.cimplec_comparison = list(comparison),
  print.cimplec_fit = list(pick(fit, brute, trees)),
  print.cimplec_model = list(model),
  print.cimplec_prediction = list(prediction),
  print.component_match = list(matched),
  print.cpg_panel = list(panel),
  print.deconvolution = list(result),
  print.free_deconvolution = list(free),
  print.k_choice = list(choice),
  print.method_ranking = list(rank_methods(fractions)),
  print.summary.deconvolution = list(summary(result)),
  residuals.deconvolution = list(result, pick("response", "standardised")),
  summary.cimplec_fit = list(pick(fit, brute, trees)),
  summary.cpg_panel = list(panel),
  summary.deconvolution = list(pick(result, free))
)
