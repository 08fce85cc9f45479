SCREENS <- c("pairs", "ttest", "gap", "spread")

# A CpG may be chosen if it has values in this fraction of every type's samples.
PANEL_MIN_PRESENT <- 0.8

# The threshold of minfi and ENmix.
TTEST_P_VALUE <- 1e-8

# The screen passes on this many CpGs, or more for a large panel.
N_CANDIDATES <- 3000
CANDIDATES_PER_PLACE <- 3

# A good CpG is among the best for several contrasts, so their lists are this many times as long.
LIST_OVERLAP <- 3

#' The best CpGs for each contrast between types, in all samples and without each fold
#'
#' @param view A view.
#' @param plan A list with the `classes` and the `folds` of the view's samples, where fold 0 is
#'   never held out, the `assay_sd` and the number of `threads`.
#' @param kind One of `SCREENS`. `panel_screen.h` lists their contrasts and scores.
#' @param depth A whole number: how many CpGs to keep for each contrast.
#' @return A list of the view's `range` and `best`, with a table from [rank_entries()] for each
#'   training set.
#' @noRd
screen_contrasts <- function(view, plan, kind, depth) {
  n_types <- nlevels(plan$classes)
  rules <- list(
    kind = match(kind, SCREENS) - 1L, n_types = n_types, n_sets = max(plan$folds) + 1L,
    cells = as.integer(plan$classes) + n_types * plan$folds, min_present = PANEL_MIN_PRESENT,
    level = DEFAULT_LEVEL / 2, offset = VARIANCE_OFFSET, floor = plan$assay_sd^2,
    significant_t = -stats::qt(TTEST_P_VALUE / 2, max(length(plan$classes) - 2, 1))
  )
  parts <- map_blocks(view, screen_block_contrasts, rules, min(depth, n_cpgs(view)), plan$threads)
  best <- rank_entries(data.table::rbindlist(lapply(parts, `[[`, "best")))
  n_lists <- if (kind == "spread") 1L else n_types * lists_per_type(kind, n_types)
  set <- (best$list - 1L) %/% n_lists
  best$list <- best$list - set * n_lists
  list(
    best = lapply(seq_len(rules$n_sets) - 1, function(i) {
      take_rows(best, set == i & best$rank <= depth)
    }),
    range = merge_ranges(lapply(parts, `[[`, "range"))
  )
}

lists_per_type <- function(kind, n_types) {
  switch(kind, pairs = n_types + 1L, ttest = 2L, 1L)
}

take_rows <- function(table, rows) {
  do.call(new_frame, lapply(table, `[`, rows))
}

screen_block_contrasts <- function(block, rules, depth, threads) {
  part <- .Call(ffi_panel_screen, block, rules, depth, threads)
  part$best$cpg <- part$best$cpg + block$offset
  part
}

#' Sort the entries of several lists, best first within each, and add their `rank`
#'
#' @param entries A list of equally long vectors `list`, `cpg` and `score`.
#' @noRd
rank_entries <- function(entries) {
  order <- order(entries$list, -entries$score, entries$cpg)
  new_frame(
    list = entries$list[order], rank = sequence(tabulate(entries$list)),
    cpg = entries$cpg[order], score = entries$score[order]
  )
}

#' Let the types take turns at their best CpGs that are still free
#'
#' @param best A table from [rank_entries()], whose lists come type by type.
#' @param lists_per_type A whole number.
#' @return Those rows of `best` in which a CpG first comes up, in that order, with their `type`.
#' @noRd
take_turns <- function(best, lists_per_type) {
  best$type <- (best$list - 1L) %/% lists_per_type + 1L
  best <- take_rows(best, order(best$type, best$rank, -best$score))
  turn <- sequence(tabulate(best$type))
  in_turn <- order(turn, best$type)
  take_rows(best, in_turn[!duplicated(best$cpg[in_turn])])
}

#' Screen the data, and copy out the CpGs that a panel is chosen from
#'
#' @param view A view of all the data.
#' @param plan A list from [panel_plan()].
#' @return A list. `values` and `depth`, which may be `NULL`, are matrices of the candidates by the
#'   samples in the plan's order. The kept CpGs come first. For all samples, and then without each
#'   fold, `sets` has a table from [take_turns()] whose `cpg` is a row of those matrices. The
#'   `extra` rows are the other CpGs of `plan$screened`, which serve only to learn the noise.
#' @noRd
read_candidates <- function(view, plan) {
  allowed <- restrict_cpgs(view, plan$include, plan$exclude)
  masked <- plan$masked[plan$masked %in% allowed$cpg_ids]
  if (length(masked) > 0) allowed <- restrict_cpgs(allowed, exclude = masked)
  wanted <- max(N_CANDIDATES, CANDIDATES_PER_PLACE * plan$size)
  # Small data pass whole, since a CpG that marks nothing may still cancel another's noise.
  kind <- switch(plan$method,
    joint = if (n_cpgs(allowed) <= wanted) "spread" else "pairs", gap = "gap", "ttest"
  )
  found <- screen_candidates(allowed, plan, kind, wanted)
  is_short <- function() nrow(found$sets[[1]]) + length(plan$keep) < plan$size
  if (kind == "pairs" && is_short()) found <- screen_candidates(allowed, plan, "spread", wanted)
  if (is_short()) abort_too_few(nrow(found$sets[[1]]) + length(plan$keep), plan$size, view$arg)

  cpgs <- sort(unique(unlist(lapply(found$sets, `[[`, "cpg"))))
  kept <- match(plan$keep, view$cpg_ids)
  rows <- c(kept, match(cpg_positions(allowed)[cpgs], cpg_positions(view)))
  extra <- setdiff(match(plan$screened, view$cpg_ids), c(rows, NA))
  view <- in_memory(subset_view(view, c(rows, extra), plan$order))
  read <- on_beta_scale(view, plan$scale, function(view) copy_view(view, plan$threads))
  pool <- list(
    values = read$values, depth = view_depth(view, plan$threads),
    extra = length(rows) + seq_along(extra)
  )
  pool$values[is.infinite(pool$values)] <- NA
  check_kept_values(pool$values[seq_along(kept), , drop = FALSE], plan$classes)
  pool$sets <- lapply(found$sets, function(set) {
    set$cpg <- length(kept) + match(set$cpg, cpgs)
    set
  })
  pool
}

#' @param wanted A whole number of candidates for each training set.
#' @inheritParams screen_contrasts
#' @noRd
screen_candidates <- function(view, plan, kind, wanted) {
  n_types <- nlevels(plan$classes)
  per_type <- lists_per_type(kind, n_types)
  depth <- ceiling(LIST_OVERLAP * wanted / (n_types * per_type))
  depth <- switch(kind, spread = wanted + length(plan$keep), pairs = depth, max(depth, plan$size))
  stored <- plan
  stored[c("classes", "folds")] <- lapply(plan[c("classes", "folds")], `[`, order(plan$order))
  found <- on_beta_scale(view, plan$scale, function(view) {
    screen_contrasts(view, stored, kind, depth)
  })
  kept <- match(plan$keep, view$cpg_ids)
  choosers <- which(plan$method == "joint" | levels(plan$classes) %in% plan$types)
  found$sets <- lapply(found$best, function(best) {
    is_chooser <- ((best$list - 1L) %/% per_type + 1L) %in% choosers
    screened <- take_turns(take_rows(best, is_chooser), per_type)
    # A kept CpG uses up its type's turn, so the types that have none go first.
    take_rows(screened, utils::head(which(!screened$cpg %in% kept), wanted))
  })
  found
}

abort_too_few <- function(n, size, arg) {
  abort(c(
    "{.arg size} is {size}, but {.arg {arg}} has only {n} CpG{?s} to choose from.",
    i = "A CpG must vary, and have values in {100 * PANEL_MIN_PRESENT}% of each type's samples."
  ), "panel_size")
}

#' @param values A matrix of the kept CpGs by samples.
#' @param classes A factor along the samples.
#' @noRd
check_kept_values <- function(values, classes) {
  if (!anyNA(values)) {
    return(invisible())
  }
  means <- class_moments(matrix_view(values), classes)$mean
  if (anyNA(means)) {
    abort(c(
      "Every type needs a value at the CpGs in {.arg keep}.",
      x = "There is none for {some_of(colnames(means)[is.na(colSums(means))])} at
           {some_of(rownames(means)[is.na(rowSums(means))])}."
    ), "keep")
  }
}
