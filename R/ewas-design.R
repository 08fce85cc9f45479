# Solvers without a constraint on the sum miss 1 by a few percent. More means that a type is absent.
MAX_SUM_ERROR <- 0.1

#' A phenotype as finite numbers or a factor along a view's samples, with `NA` where it is unknown
#'
#' @param phenotype Anything that [align_samples()] takes, with one column.
#' @inheritParams align_samples
#' @noRd
as_phenotype <- function(phenotype, view, arg = "phenotype") {
  values <- align_column(phenotype, view, arg)
  if (all(is.na(values))) abort("{.arg {arg}} is missing for every sample.", "labels")
  if (!is.numeric(values)) {
    return(label_factor(values, NULL, arg))
  }
  if (any(is.infinite(values))) abort("{.arg {arg}} must hold finite numbers.", "labels")
  as.double(values)
}

#' The design of the model in which a phenotype acts on each cell type apart
#'
#' @param proportions A matrix of samples by types.
#' @param phenotype A vector from [as_phenotype()].
#' @param covariates A data frame of factors and numbers, or `NULL`.
#' @param ids A character vector, the samples' ids.
#' @return A list: the `samples` used, their `design` of full rank, and `tests`, a data frame of the
#'   `cell_type` and `contrast` of each of its last columns.
#' @noRd
interaction_model <- function(proportions, phenotype, covariates, ids) {
  is_used <- complete_samples(proportions, "proportions") &
    stats::complete.cases(phenotype, covariates)
  if (!all(is_used)) {
    inform("Leaving out samples with missing values: {some_of(ids[!is_used])}.", "samples")
  }
  if (length(unique(phenotype[is_used])) < 2) {
    abort("{.arg phenotype} must vary between the samples that can be used.", "labels")
  }
  proportions <- check_whole_composition(proportions[is_used, , drop = FALSE])
  contrasts <- term_columns(phenotype[is_used])
  adjusted <- lapply(covariates, function(covariate) term_columns(covariate[is_used]))
  adjusted <- do.call(cbind, unname(adjusted))
  # Against an intercept, since rounded proportions would hide a covariate that is the phenotype.
  is_separable <- all(adds_rank(contrasts, cbind(rep(1, sum(is_used)), adjusted)))

  types <- testable_types(proportions, contrasts)
  if (is.factor(phenotype)) check_group_sizes(phenotype[is_used], length(types))
  interactions_of <- function(types) {
    do.call(cbind, lapply(types, function(type) proportions[, type] * contrasts))
  }
  interactions <- interactions_of(types)
  # An untested type may differ between the groups that have it, which the others would take on.
  base <- cbind(proportions, adjusted, interactions_of(setdiff(colnames(proportions), types)))
  base <- base[, adds_rank(base), drop = FALSE]
  design <- unname(cbind(base, interactions))
  check_estimable(design, is_separable && all(adds_rank(interactions, base)))
  tests <- expand.grid(contrast = colnames(contrasts), cell_type = types)
  list(samples = which(is_used), design = design, tests = tests)
}

check_whole_composition <- function(proportions) {
  total <- stats::median(rowSums(proportions))
  if (abs(total - 1) > MAX_SUM_ERROR) {
    abort(c(
      "{.arg proportions} must add up to 1 in each sample, not to about {signif(total, 2)}.",
      i = "Pass all the types, as {.fn deconvolute} gives them, and not {.fn as_covariates}."
    ), "scale")
  }
  proportions
}

#' A variable's columns in a design: a number itself, or each level against the first
#' @noRd
term_columns <- function(values) {
  if (is.numeric(values)) {
    return(cbind("per unit" = values))
  }
  columns <- class_matrix(droplevels(values))
  colnames(columns) <- paste(colnames(columns), "-", colnames(columns)[1])
  columns[, -1, drop = FALSE] + 0
}

#' The types that are present under enough values of the phenotype to show an effect
#' @noRd
testable_types <- function(proportions, contrasts) {
  is_testable <- apply(proportions, 2, function(type) all(adds_rank(type * cbind(1, contrasts))))
  if (!any(is_testable)) abort("No type is present in every group of {.arg phenotype}.", "design")
  if (!all(is_testable)) {
    inform(
      "Not testing {some_of(names(which(!is_testable)))}: absent from one or all groups.",
      "types"
    )
  }
  names(which(is_testable))
}

# Each group has its own level in each type.
check_group_sizes <- function(groups, n_types) {
  small <- names(which(table(droplevels(groups)) < n_types))
  if (length(small) > 0) {
    abort(c(
      "These groups of {.arg phenotype} have fewer samples than the {n_types} types to test:
       {some_of(small)}.",
      i = "Set them to NA, join them to other groups, or sum types with {.fn merge_types}.",
      i = "Text counts as groups, so give an amount such as age as numbers."
    ), "design")
  }
}

check_estimable <- function(design, has_full_rank) {
  if (nrow(design) <= ncol(design)) {
    abort(c(
      "The model has at least {ncol(design)} terms, too many for {nrow(design)} samples.",
      i = "Use fewer groups or covariates, or sum types with {.fn merge_types}."
    ), "design")
  }
  if (!has_full_rank) {
    abort(c(
      "The effects of {.arg phenotype} in the types can't be told apart.",
      i = "Leave out any covariate that determines the phenotype.",
      i = "Sum types that are rare, or always in one ratio, with {.fn merge_types}."
    ), "design")
  }
}
