has_distinct_names <- function(x) {
  rlang::is_named(x) && !anyDuplicated(names(x))
}

check_subtype_references <- function(within) {
  if (length(within) > 0 && !(rlang::is_bare_list(within) && has_distinct_names(within))) {
    abort_argument(within, "a list of references, named by the types that they split", "within")
  }
}

check_known_types <- function(wanted, types, arg) {
  unknown <- setdiff(wanted, types)
  if (length(unknown) > 0) {
    abort(c(
      "{.arg {arg}} names unknown types: {some_of(unknown)}.",
      i = "The types are {some_of(types, 20)}."
    ), "types")
  }
}

#' Replace a type by its subtypes, which come last
#'
#' The subtypes' reference lacks the other types by design, so its fit is judged only in samples
#' that are almost all of this type.
#'
#' @param result,parts Each a `deconvolution`: of the whole, and among the subtypes.
#' @param type A string.
#' @param arg A string, the name of the subtypes' reference.
#' @noRd
split_type <- function(result, type, parts, arg) {
  types <- colnames(result$proportions)
  others <- setdiff(types, type)
  check_types(c(others, colnames(parts$proportions)), arg)
  whole <- result$proportions[, type]
  subtypes <- whole * parts$proportions
  subtypes[which(whole == 0), ] <- 0
  kept <- result$proportions[, others, drop = FALSE]
  result$proportions <- cbind(kept, subtypes)

  if (!is.null(result$covariance)) {
    known <- function(x) replace(x, is.na(x), 0)
    parent <- match(c(others, rep(type, ncol(subtypes))), types)
    part <- c(rep(1, length(others)), seq_len(ncol(subtypes)))
    of_parent <- cbind(known(kept) * 0 + 1, split_remainder(parts$proportions))
    mean_square <- known(whole^2 + result$covariance[, type, type])
    of_part <- cbind(known(kept) * 0, known(subtypes) * 0 + sqrt(mean_square))
    # The two fits use different markers, so their errors are taken as independent.
    covariance <- spread_covariance(result$covariance, parent, of_parent) +
      spread_covariance(known(parts$covariance), part, of_part)
    result <- with_intervals(result, covariance, result$level)
  }
  findings <- subtype_findings(result$fit$status, parts$fit$status, whole > 0.9)
  result$fit$status <- restate_ambiguity(result$fit, result$proportions, findings)
  result$discordant <- unique(rbind(result$discordant, parts$discordant))
  result$source <- join_sources(result$source, parts$source)
  result
}

#' The findings among the subtypes that the samples' statuses do not hold yet
#'
#' @param status,of_parts Character vectors, the statuses of the whole and among the subtypes.
#' @param is_judged A logical vector: whether a sample's residuals among the subtypes count.
#' @noRd
subtype_findings <- function(status, of_parts, is_judged) {
  carry <- function(finding, counts = TRUE) {
    is_new <- counts & has_finding(of_parts, finding) & !has_finding(status, finding)
    ifelse(is_new, sub(paste0("^(.*; )?(", finding, "[^;]*).*"), "\\2", of_parts), NA)
  }
  c(
    lapply(c("poor fit", "outlier"), carry, is_judged),
    lapply(c("not converged", "few markers", "imputed", "wells disagree"), carry)
  )
}

#' One `source` for two published references, either of which may be `NULL`
#' @noRd
join_sources <- function(first, second) {
  if (!is.list(first) || !is.list(second)) {
    return(first %||% second)
  }
  Map(function(...) paste(unique(c(...)), collapse = "; "), first, second)
}

#' Sum fine cell types into coarse ones
#'
#' The proportions of related types are often far less certain than their sum. Where proportions sum
#' to 1 and all of a sample's ambiguous types fall into one group, that group gets what the other
#' types leave. A status that said only `"ambiguous"` then becomes `"unchecked"`.
#'
#' @param x A [deconvolution], or a matrix or data frame of proportions, samples by types.
#' @param groups A named list of character vectors: the types that make up each new one. It takes
#'   the place of its first member. Types that are not listed stay as they are.
#' @return A `deconvolution` for a `deconvolution`, and else a matrix. Intervals come from the joint
#'   covariance of the types. A result that has bounds but no covariance gets the sums of the
#'   bounds, which are too wide. A result of [deconvolute_free()] keeps its `cautions`, but not its
#'   profiles.
#' @examples
#' proportions <- rbind(a = c(CD4T = 0.2, CD8T = 0.1, B = 0.1, Neutro = 0.6))
#' merge_types(proportions, list(T = c("CD4T", "CD8T")))
#' @export
merge_types <- function(x, groups) {
  check_required()
  fine <- as_proportions(x, "x")
  coarse <- coarse_types(colnames(fine), groups)
  merge <- function(values) t(rowsum(t(values), coarse, reorder = FALSE))
  merged <- merge(fine)
  if (!inherits(x, "deconvolution")) {
    return(merged)
  }
  fit <- x$fit
  is_ambiguous <- has_finding(fit$status, "ambiguous")
  if (any(is_ambiguous)) {
    is_last <- is_ambiguous & rowSums(is.na(merged)) == 1 & !lacks_unknown(fit) &
      !identical(x[["constraint"]], "inequality")
    merged[is_last, ] <- split_remainder(merged)[is_last, ]
    fit$status[is_ambiguous] <- restate_ambiguity(fit, merged)[is_ambiguous]
  }
  bound <- function(values) if (!is.null(values)) pmin(merge(values), 1)
  result <- new_deconvolution(
    merged, fit, x$method,
    constraint = x[["constraint"]], model = x[["model"]], source = x[["source"]],
    panel = x[["panel"]], lower = bound(x[["lower"]]), upper = bound(x[["upper"]]),
    level = x[["level"]], discordant = x[["discordant"]], cautions = x[["cautions"]]
  )
  if (is.null(x[["covariance"]])) {
    return(result)
  }
  with_intervals(result, merge_covariance(x$covariance, coarse), x$level)
}

#' Sum the types that a panel does not report on their own, and put that sum after those it does
#'
#' @param result A `deconvolution`.
#' @param others A character vector of its types.
#' @noRd
merge_into_other <- function(result, others) {
  types <- colnames(result$proportions)
  order <- order(types == "unknown" & !types %in% others, types %in% others)
  for (field in intersect(c("proportions", "lower", "upper"), names(result))) {
    result[[field]] <- result[[field]][, order, drop = FALSE]
  }
  result$covariance <- result$covariance[, order, order, drop = FALSE]
  merge_types(result, list(other = others))
}

#' The name that each type has after merging
#'
#' @param types A character vector.
#' @inheritParams merge_types
#' @noRd
coarse_types <- function(types, groups) {
  if (!is.list(groups) || !has_distinct_names(groups) || any(lengths(groups) == 0)) {
    abort_argument(groups, "a named list of the types in each group", "groups")
  }
  members <- unlist(lapply(groups, check_strings, "groups"), use.names = FALSE)
  check_known_types(members, types, "groups")
  check_text(names(groups), "groups")
  repeated <- c(members[duplicated(members)], intersect(names(groups), setdiff(types, members)))
  if (length(repeated) > 0) {
    abort("{.arg groups} uses these types for two things: {some_of(repeated)}.", "types")
  }
  replace(types, match(members, types), rep(names(groups), lengths(groups)))
}

#' The samples whose `unknown` is NA for want of markers
#' @noRd
lacks_unknown <- function(fit) {
  has_finding(fit$status, "too few markers for unknown")
}

#' Statuses with more findings, which end in the types that are now ambiguous
#' @noRd
restate_ambiguity <- function(fit, proportions, findings = list()) {
  status <- sub("(^|; )ambiguous: .*$", "", fit$status)
  status[!nzchar(status)] <- "unchecked"
  proportions[lacks_unknown(fit), colnames(proportions) == "unknown"] <- 0
  status <- Reduce(add_status, c(findings, list(ambiguity_status(proportions))), status)
  replace(status, is.na(fit$rmse), fit$status[is.na(fit$rmse)])
}
