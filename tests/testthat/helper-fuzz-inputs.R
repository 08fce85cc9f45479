pick <- function(...) ...elt(sample.int(...length(), 1))

# Small valid inputs. Each is made when first used, under a seed of its own, so that a case does
# not depend on those that ran before it. Files go into the working directory.
fuzz_inputs <- function() {
  inputs <- new.env(parent = environment(fuzz_inputs))
  Map(function(name, code) {
    delayedAssign(name, withr::with_seed(1, quietly(eval(code, inputs))), assign.env = inputs)
  }, names(FUZZ_INPUTS), FUZZ_INPUTS)
  inputs
}

quietly <- function(code) suppressMessages(suppressWarnings(code, classes = "cimplec_warning"))

written <- function(lines, path) {
  writeLines(lines, path)
  path
}

FUZZ_INPUTS <- alist(
  types = c("B", "NK", "T"),
  ids = sprintf("cg%08d", 1:40),
  samples = sprintf("s%02d", 1:15),
  labels = rep(types, 5),
  donors = rep(letters[1:5], each = 3),
  reference = matrix(stats::rbeta(120, 0.4, 0.4), 40, dimnames = list(ids, types)),
  subtypes = matrix(stats::runif(80), 40, dimnames = list(ids, c("CD4", "CD8"))),
  pure = `colnames<-`(0.9 * reference[, labels] + stats::runif(600, 0, 0.1), samples),
  fractions = proportions(matrix(stats::rexp(45), 15, dimnames = list(samples, types)), 1),
  mixed = 0.98 * tcrossprod(reference, fractions) + stats::runif(600, 0, 0.02),
  indicators = data.frame(B = +(labels == "B"), NK = labels == "NK", row.names = samples),
  sheet = data.frame(id = samples, type = labels),
  covariates = data.frame(sex = rep_len(c("f", "m"), 15), age = stats::runif(15, 20, 80)),
  tested = data.frame(
    t(pure),
    target = ifelse(labels == "B", "positive_class", "negative_class")
  ),
  manifest = data.frame(IlmnID = ids, CHR = "1", MAPINFO = 1:40 * 5000, UCSC_RefGene_Name = "A;B"),
  long = data.frame(
    id = samples[1:4], type = rep(types, each = 4), truth = c(fractions[1:4, ]),
    a = c(fractions[5:8, ]), b = c(fractions[9:12, ])
  ),
  train = function(...) CimpleG(pure, labels, NULL, pure, labels, k_folds = 2, grid_n = 1, ...),
  fit = train(n_sigs = 2),
  brute = train(method = "brute_force"),
  trees = train(method = "decision_tree"),
  model = trees$results$B$train_res,
  prediction = predict(fit, pure, labels),
  comparison = compare_methods(pure, labels, NULL, pure, labels, c("CimpleG", "brute_force")),
  statistics = as.data.frame(compute_diffmeans_sumvar(pure, labels == "B")),
  panel = design_panel(pure, labels, 5, k_folds = 2, manifest = manifest),
  result = deconvolute(reference, mixed, level = 0.9),
  estimates = run_deconvolution(fit, pure),
  free = deconvolute_free(mixed, 3),
  choice = choose_k(mixed),
  matched = match_components(free, reference),
  table_file = written(utils::capture.output(utils::write.csv(round(mixed, 3))), "in-betas.csv"),
  calls_file = written(sprintf("chr1\t%d\t%1$d\t75\t9\t3", 1:9 * 100), "in-calls.cov"),
  manifest_file = written(manifest_lines(manifest), "in-manifest.csv"),
  panel_file = write_panel(panel, "in-panel.txt"),
  fit_file = save_object(fit, "in-fit.rds", "nocomp") %||% "in-fit.rds",
  # Known types need more CpGs than the common inputs have.
  cohort = simulate_mixtures(3, 8, n_cpgs = 400),
  calls = data.frame(
    chr = "1", pos = 1:9 * 100, a_meth = 1:9, a_depth = 12, b_meth = 0, b_depth = 0:8
  ),
  long_betas = data.frame(who = rep(samples, each = 40), what = ids, y = c(mixed)),
  panel_cpgs = rownames(panel$reference),
  primer_manifest = cbind(manifest, Strand = "F", Forward_Sequence = "GA[CG]TA"),
  standards = standards_for(panel),
  calibrated = calibrate_panel(name_assays(panel, letters[1:5]), standards),
  wells = `colnames<-`(mixed[, c(1:4, 1:4)], samples[c(1:4, 1:4)]),
  assayed = deconvolute(calibrated, wells, level = 0.9, replicates = TRUE),
  agreement = validate_deconvolution(result, result$proportions[15:1, ] / 2)
)

# Values for arguments that a recipe leaves out, where their defaults show none.
FUZZ_OPTIONS <- alist(
  cpgs_in = pick("rows", "columns"), scale = one_of(SCALES), threads = 2, groups = donors,
  include = ids[1:9], exclude = ids[1:30], keep = ids[1:3], targets = types, manifest = manifest,
  covariates = covariates, known = reference[, 1:2], init = pick("manhattan", reference),
  average = TRUE, fdr = 0.5, level = 0.5, n_cpgs = 8, n_components = 2, min_variance = 0.01,
  colours = c(B = "red", T = "blue"), color_dict = c(B = "red", T = "blue"), sort = TRUE,
  custom_colours = c(a = "red", b = "blue"), display_var = ids[1:3], subtitle = "title",
  threshold_func = function(x, a) a * x^2, func_factor = 0.3, target_vector = labels == "B"
)

# The same numbers, in one of the containers that every function takes.
contained <- function(x) {
  pick(x, x, t(x), as.data.frame(x), as.data.frame(t(x)), data.frame(id = rownames(x), x))
}
