#' Deconvolute into a long table, as CimpleG does
#'
#' [deconvolute()] with CimpleG's argument names and its default method, NNLS. Prefer
#' `deconvolute()`: its default has less error on real donors, and it gives each sample a status.
#'
#' @param cpg_obj A fit from [CimpleG()], anything else that [deconvolute()] takes as its `object`,
#'   or `NULL` if `ref_mat` is given.
#' @param new_data The mixed samples, in any form that [methylation_data] lists.
#' @param ref_mat A matrix of CpGs by types that replaces the reference of `cpg_obj`, or `NULL`.
#' @param deconvolution_method A string: `"NNLS"`, `"EpiDISH"` or `"NMF"`.
#' @param ... Passed to [deconvolute()].
#' @param epidish_method A string, for `"EpiDISH"`: `"CBS"`, `"RPC"` or `"CP"`. As in EpiDISH, the
#'   proportions of `"CP"` sum to at most 1, unless `constraint = "equality"` is passed.
#' @return A data.table with a row for each sample and type: `cell_type` (in natural order, varying
#'   fastest), `sample_id` (a factor, in the order of `new_data`) and `proportion`.
#' @inherit deconvolute references
#' @examples
#' types <- c("blood_cells", "glia", "neurons")
#' fit <- CimpleG(train_data, train_targets, types, n_sigs = 3, train_only = TRUE)
#' brain <- test_data[test_targets$neurons == 1, ]
#' head(run_deconvolution(fit, brain))
#' @export
run_deconvolution <- function(cpg_obj = NULL, new_data = NULL, ref_mat = NULL,
                              deconvolution_method = c("NNLS", "EpiDISH", "NMF"), ...,
                              epidish_method = c("CBS", "RPC", "CP")) {
  method <- check_choice(deconvolution_method, c("NNLS", "EpiDISH", "NMF"))
  if (!missing(epidish_method)) {
    check_applicable(
      list(epidish_method = epidish_method), method, "EpiDISH", "deconvolution_method"
    )
  }
  if (method == "EpiDISH") method <- check_choice(epidish_method, c("CBS", "RPC", "CP"))
  if (is.null(new_data) || is.null(cpg_obj %||% ref_mat)) {
    abort("{.arg new_data} is needed, and either {.arg cpg_obj} or {.arg ref_mat}.", "argument")
  }
  object <- ref_mat %||% cpg_obj
  if (is_model_fit(cpg_obj) && !is.null(ref_mat)) {
    object <- cpg_obj
    object$deconvolution_reference_matrix <- reference_table(ref_mat, "ref_mat")
  }
  solve <- function(..., constraint = if (method == "CP") "inequality" else "equality") {
    deconvolute(object, new_data, method, ..., constraint = constraint)
  }
  proportions <- solve(...)$proportions
  long_proportions(proportions[, natural_order(colnames(proportions)), drop = FALSE])
}

#' Proportions as a data.table of `cell_type`, `sample_id` and `proportion`
#'
#' @param proportions A named matrix of samples by types.
#' @noRd
long_proportions <- function(proportions) {
  samples <- factor(rownames(proportions), unique(rownames(proportions)))
  new_data_table(
    cell_type = rep(colnames(proportions), nrow(proportions)),
    sample_id = rep(samples, each = ncol(proportions)),
    proportion = as.vector(t(proportions))
  )
}

#' Alphabetical order, but with runs of digits by their value: CD4 before CD19
#'
#' @param x A character vector.
#' @noRd
natural_order <- function(x) {
  runs <- gregexpr("[0-9]+", x)
  width <- max(nchar(x))
  regmatches(x, runs) <- lapply(regmatches(x, runs), function(digits) {
    paste0(strrep("0", width - nchar(digits)), digits)
  })
  alphabetical_order(x)
}
