#' Ids without the design suffix of EPICv2 and mouse probes
#'
#' @param ids A character vector.
#' @noRd
cpg_sites <- function(ids) {
  .Call(ffi_cpg_sites, as.character(ids))
}

find_probes <- function(wanted, ids) {
  .Call(ffi_find_probes, as.character(wanted), as.character(ids))
}

#' [find_probes()], which also finds markers in a table's header as read.csv() respells them
#' @noRd
find_markers <- function(markers, ids, is_header) {
  probes <- find_probes(markers, ids)
  lost <- if (is_header) which(probes$first == 0 & !startsWith(markers, "cg"))
  if (length(lost) == 0) {
    return(probes)
  }
  find_probes(replace(markers, lost, make.names(printable(markers[lost]))), ids)
}

#' Whether any column is named after a marker, be it with the dots that read.csv() puts in
#' @noRd
has_markers <- function(names, markers) {
  dotted <- grep(".", names, fixed = TRUE, value = TRUE, useBytes = TRUE)
  any(names %in% markers) || (length(dotted) > 0 && any(dotted %in% respelled(markers)))
}

# Probe ids stay as they are, and there may be a million.
respelled <- function(markers) make.names(printable(markers[!has_pattern(markers, "^cg[0-9]+$")]))

#' A view by site: of the markers, or of all CpGs
#'
#' @param view A view from [read_view()].
#' @inheritParams abort_input
#' @noRd
with_sites <- function(view, request) {
  probe_ids <- if (view$has_cpg_ids) view$cpg_ids
  sites <- if (!is.null(request$markers)) {
    marker_sites(probe_ids, request$markers, view)
  } else if (view$has_cpg_ids) {
    all_sites(probe_ids, view$arg)
  } else {
    list(cpg_ids = paste0("cpg", view$cpg_ids))
  }
  is_pooled <- !is.null(sites$cpg_index) || request$min_coverage > 1
  if (is.null(view$depth) || !(is_pooled || has_uncalled_values(view))) {
    return(replace(view, names(sites), sites))
  }
  groups <- match(cpg_sites(view$cpg_ids), cpg_sites(sites$cpg_ids))
  groups[sites$cpg_index %||% TRUE] <- seq_along(sites$cpg_ids)
  view <- pool_rows(view, which(groups > 0), groups[!is.na(groups)], request)
  if (n_cpgs(view) == 0) abort_no_calls(request)
  replace(view, c("cpg_ids", "has_cpg_ids"), list(sites$cpg_ids[view$groups], !is.null(probe_ids)))
}

# Some programs write 0 where they have no calls.
has_uncalled_values <- function(view) {
  has_any <- function(j) {
    one <- subset_view(view, samples = j)
    !all(is.na(view_matrix(one)[which(view_matrix(one$depth) == 0)]))
  }
  !is_on_disk(view$values) && !is.na(Position(has_any, seq_len(n_samples(view))))
}

abort_no_calls <- function(request) {
  abort_input(request, "It has no CpG with {max(1, request$min_coverage)} or more calls.")
}

all_sites <- function(probe_ids, arg) {
  if (.Call(ffi_are_plain_ids, as.character(probe_ids))) {
    return(list(cpg_ids = probe_ids))
  }
  if (anyNA(probe_ids)) {
    abort("{.arg {arg}} has NA for a CpG id, at {some_of(which(is.na(probe_ids)))}.", "input")
  }
  sites <- cpg_sites(probe_ids)
  probes <- find_probes(sites, sites)
  first <- probes$first[probes$first > 0]
  report_sites(TRUE, sum(probes$next_replicate[first] > 0), arg)
  list(cpg_ids = sites[first], cpg_index = first, next_replicate = probes$next_replicate)
}

marker_sites <- function(probe_ids, markers, view) {
  arg <- view$arg
  probes <- find_markers(markers, probe_ids, view$cpgs_in == "columns" && is.list(view$values))
  found <- probes$first > 0
  if (!any(found)) {
    abort(c(
      "{.arg {arg}} has none of the CpGs that are needed.",
      i = "Needed: {some_of(markers)}.",
      i = if (is.null(probe_ids)) "It has no CpG ids." else "It has: {some_of(probe_ids)}."
    ), "no_overlap")
  }
  first <- probes$first[found]
  is_differing <- probe_ids[first] != markers[found]
  differing <- c(probe_ids[first][is_differing], markers[found][is_differing])
  has_suffixes <- any(cpg_sites(differing) != differing)
  report_sites(has_suffixes, sum(probes$next_replicate[first] > 0), arg)
  list(cpg_ids = unname(markers[found]), cpg_index = first, next_replicate = probes$next_replicate)
}

report_sites <- function(has_suffixes, n_replicated, arg) {
  if (n_replicated > 0) {
    inform(
      "Matched {.arg {arg}} by CpG site, and averaged the replicates of {n_replicated} site{?s}.",
      "sites"
    )
  } else if (has_suffixes) {
    inform("Matched {.arg {arg}} by CpG site, without the probes' suffixes.", "sites")
  }
}

#' Apply `include` and `exclude`
#'
#' @param view A view.
#' @param include,exclude Character vectors of CpG ids, or `NULL`.
#' @noRd
restrict_cpgs <- function(view, include = NULL, exclude = NULL) {
  if (is.null(include) && is.null(exclude)) {
    return(view)
  }
  keep <- rep(is.null(include), n_cpgs(view))
  if (!is.null(include)) keep[find_probes(check_strings(include), view$cpg_ids)$first] <- TRUE
  if (length(exclude) > 0) {
    excluded <- find_probes(check_strings(exclude), view$cpg_ids)$first
    if (all(excluded == 0)) {
      warn("{.arg {view$arg}} has no CpG of {.arg exclude}: {some_of(exclude)}.", "absent_cpgs")
    }
    keep[excluded] <- FALSE
  }
  if (!any(keep)) {
    abort(c(
      "{.arg include} and {.arg exclude} leave no CpG of {.arg {view$arg}}.",
      i = "Its ids are {some_of(view$cpg_ids)}."
    ), "no_overlap")
  }
  subset_view(view, keep)
}
