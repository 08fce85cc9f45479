MAX_COVARIATE_MISSING <- 0.8

#' Covariates as a data frame of factors and finite numbers, in the order of a view's samples
#'
#' @param covariates A table, a vector, names of columns of the view's sample data, or `NULL`.
#' @param view A view.
#' @return A data frame of the covariates that can explain something, or `NULL` if there is none.
#' @noRd
aligned_covariates <- function(covariates, view) {
  if (is.null(covariates)) {
    return(NULL)
  }
  table <- covariate_table(covariates, view)
  names(table) <- make.unique(names(table))
  informative_covariates(list2DF(Map(covariate_column, table, names(table)), nrow(table)))
}

covariate_table <- function(covariates, view) {
  is_text_vector <- is.character(covariates) && is.null(dim(covariates))
  is_column <- if (is_text_vector) covariates %in% names(view$sample_data)
  if (any(is_column) && all(is_column)) {
    return(view$sample_data[covariates])
  }
  if (any(is_column) && length(covariates) != n_samples(view)) {
    abort(c(
      "{.arg {view$arg}} has no sample data named {some_of(covariates[!is_column])}.",
      i = "It has {some_of(names(view$sample_data), 20)}."
    ), "samples")
  }
  aligned <- align_samples(covariates, view, "covariates")
  if (is.data.frame(aligned)) aligned else new_frame(covariate = aligned)
}

# Under these names, whole numbers are labels and not amounts.
BATCH_NAME <- "^(sample[._ ]?)?(plate|batch|chip|slide|sentrix|array|run|study)([._ ]?(id|no))?$"

is_categorical <- function(column, name) {
  is_batch <- rlang::is_integerish(column) && has_pattern(name, BATCH_NAME)
  is_text(column) || is.logical(column) || is_batch
}

covariate_column <- function(column, name) {
  if (NCOL(column) == 1 && is_categorical(column, name)) {
    text <- one_spelling(as.character(column), name)
    return(factor(text, unique(text)))
  }
  if (NCOL(column) > 1 || !is.numeric(unclass(column)) || any(is.infinite(column))) {
    abort("Covariate {.val {name}} must hold finite numbers, dates, text or flags.", "argument")
  }
  as.double(column)
}

#' Leave out covariates that are constant, mostly missing or a label for each sample
#'
#' @param covariates A data frame of factors and numbers, or `NULL`.
#' @noRd
informative_covariates <- function(covariates) {
  is_informative <- vapply(covariates, function(column) {
    values <- column[!is.na(column)]
    n_distinct <- length(unique(values))
    mean(is.na(column)) <= MAX_COVARIATE_MISSING && n_distinct > 1 &&
      !(is.factor(values) && n_distinct == length(values))
  }, NA)
  if (!all(is_informative)) {
    inform(
      "Skipping covariates that are constant, unique to each sample or mostly missing:
       {some_of(names(covariates)[!is_informative])}.",
      "covariates"
    )
  }
  if (any(is_informative)) droplevels(covariates[is_informative])
}
