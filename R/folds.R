#' Assign samples to folds, spreading each class evenly
#'
#' Without groups this draws exactly as CimpleG does, class by class in the order of the levels.
#'
#' @param classes A factor or an integer vector along the samples.
#' @param k The number of folds.
#' @param groups A factor along the samples, or `NULL`. A group is never split.
#' @return An integer vector along the samples.
#' @noRd
draw_folds <- function(classes, k, groups = NULL) {
  if (!is.null(groups)) {
    return(draw_group_folds(classes, k, groups))
  }
  fold <- integer(length(classes))
  for (members in split(seq_along(classes), classes)) {
    n <- length(members)
    pool <- c(rep(seq_len(k), n %/% k), if (n %% k > 0) sample.int(k, n %% k))
    fold[members] <- pool[sample.int(n)]
  }
  fold
}

#' Assign whole groups to folds
#'
#' Groups that hold a large fraction of some class go first, while there is still room to balance.
#' If that leaves a fold without a class, the groups with the most classes go first instead. Two
#' classes that each have `k` groups then always reach every fold.
#' @noRd
draw_group_folds <- function(classes, k, groups) {
  fractions <- proportions(unclass(table(factor(classes), groups)), 1)
  by_size <- order(-apply(fractions, 2, max), sample.int(ncol(fractions)))
  has_every_class <- function(fold) sum(rowsum(t(fractions), fold) > 0) == k * nrow(fractions)
  fold <- deal_groups(by_size, fractions, k)
  if (!has_every_class(fold)) {
    by_classes <- deal_groups(by_size[order(-colSums(fractions > 0)[by_size])], fractions, k)
    if (has_every_class(by_classes)) fold <- by_classes
  }
  fold[as.integer(groups)]
}

#' Give each group in turn to the fold that has least of its classes
#'
#' @param turns An integer vector: the groups, in the order of their turns.
#' @param fractions A matrix of classes by groups, whose rows sum to 1.
#' @return An integer vector along the groups.
#' @noRd
deal_groups <- function(turns, fractions, k) {
  load <- matrix(0, nrow(fractions), k)
  fold <- integer(ncol(fractions))
  for (group in turns) {
    n_lacking <- colSums(load[fractions[, group] > 0, , drop = FALSE] == 0)
    fold[group] <- order(-n_lacking, crossprod(load, fractions[, group]), colSums(load))[1]
    load[, fold[group]] <- load[, fold[group]] + fractions[, group]
  }
  fold
}
