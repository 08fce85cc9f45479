# Places are a list of `chr`, `start` and `end`, from 1 and inclusive. A CpG's place is its
# cytosine, and a region is anything wider than a CpG.

new_places <- function(chr, start, end = start) {
  seen <- unique(chr)
  is_usual <- has_pattern(seen, "^(chr)?([0-9]{1,2}|X|Y|MT?)$")
  named <- replace(seen, is_usual, paste0("chr", gsub("^CHR|T$", "", toupper(seen[is_usual]))))
  is_site <- which(end - start < 2)
  end[is_site] <- start[is_site]
  list(chr = named[match(chr, seen)], start = as.integer(start), end = as.integer(end))
}

place_ids <- function(places) {
  ids <- paste0(places$chr, ":", places$start, recycle0 = TRUE)
  regions <- which(places$end > places$start)
  replace(ids, regions, paste0(ids[regions], "-", places$end[regions]))
}

#' The places of ids such as `chr1:10497` and `chr1:100-200`, and `NA` for other ids
#' @noRd
id_places <- function(ids) do.call(new_places, .Call(ffi_id_places, as.character(ids)))

are_place_ids <- function(ids) is.character(ids) && !anyNA(id_places(spread_of(ids))$start)

#' Numbers that order places along the given chromosomes, and `NA` on others
#' @noRd
place_keys <- function(chr, position, chromosomes) {
  bare <- sub("^chr", "", chromosomes)
  bare <- c(bare, replace(bare, bare == "M", "MT"))
  spellings <- paste0(rep(c("chr", "", "Chr", "CHR"), each = length(bare)), bare)
  offsets <- rep_len(2^32 * seq_along(chromosomes), length(spellings))
  offsets[data.table::chmatch(as.character(chr), spellings)] + position
}

#' Turn a table's coordinates into its `place`, and keep only the calls that are wanted
#'
#' @param table A list by role of lists of columns.
#' @param names A character vector, the table's column names.
#' @inheritParams table_values
#' @noRd
place_rows <- function(table, names, is_layout, request) {
  role <- intersect(c("position", "start"), names(table))[1]
  if (is.na(role) || is.null(table$chr)) {
    abort_columns(request, names, "It needs both chromosomes and positions.")
  }
  if (!is.numeric(table[[role]][[1]])) table[[role]] <- as_numbers(table[[role]], NULL, request)
  table <- near_markers(table, table[[role]][[1]], request)
  table <- cpg_calls(table, request)
  chr <- as_text(table$chr[[1]])
  start <- table[[role]][[1]]
  end <- as_numbers(as.list(table$end), NULL, request)[1][[1]]
  check_coordinates(chr, start, end %||% start, request)
  # No row of a BED file is empty.
  is_stated <- (is_layout & !identical(as.double(start), end)) | "start" %in% names(request$columns)
  if (role == "start" && (is_stated || is_bed(start, end, names, request))) start <- start + 1L
  has_counts <- !is.null(table$depth %||% table$methylated)
  is_reverse <- are_reverse(table$strand[[1]], start, end %||% start, has_counts, request)
  if (any(is_reverse)) table$is_pooled <- TRUE
  table$place <- new_places(chr, start - is_reverse, end %||% start)
  table
}

#' Which rows are single cytosines of the reverse strand, to be pooled with the base before them
#'
#' @param has_counts A flag. Beside beta values alone, a strand may be that of a probe or a gene.
#' @noRd
are_reverse <- function(strand, start, end, has_counts, request) {
  is_wanted <- request$pool_strands && has_counts && !is.null(strand)
  if (is_wanted) strand %in% c("-", "R", "G") & end == start else FALSE
}

check_coordinates <- function(chr, start, end, request) {
  is_valid <- !is.na(chr) & start == floor(start) & start >= 0 & end >= start & end < 2^31 - 1
  faulty <- which(is.na(is_valid) | !is_valid)[1]
  if (!is.na(faulty)) {
    abort_input(request, "It is truncated or damaged: a row has the chromosome
      {some_of(printable(chr[faulty]))} and the position {start[faulty]}.")
  }
}

#' A table's rows at or next to any markers, and its first few, which show the ids and the scale
#' @noRd
near_markers <- function(table, position, request) {
  # In a long table, a sample may have no such row.
  is_long <- !is.null(table$sample) || any(has_pattern(names(table$aside), MELTED_NAME))
  if (is.null(request$markers) || is_long) {
    return(table)
  }
  places <- request$places()
  chromosomes <- unique(stats::na.omit(places$chr))
  from <- place_keys(places$chr, places$start, chromosomes) - 1
  by_start <- order(from, na.last = NA)
  to <- cummax((from + places$end - places$start + 3)[by_start])
  # Each span starts no earlier than the last one ends, so odd intervals are inside.
  from <- pmax(from[by_start], c(0, to)[seq_along(to)])
  intervals <- findInterval(place_keys(table$chr[[1]], position, chromosomes), rbind(from, to))
  near <- which(bitwAnd(intervals, 1L) == 1L)
  table_rows(table, union(seq_len(min(length(position), TOP_ROWS)), near))
}

#' Whether starts count from 0, as in BED, and not from 1, as in Bioconductor
#' @noRd
is_bed <- function(start, end, names, request) {
  if (any(has_pattern(names, "^(chrom.?start|begin)$"))) {
    return(TRUE)
  }
  is_bed <- !is.null(end) && !any(has_pattern(names, FROM_ONE_NAME), end == start, na.rm = TRUE)
  if (is_bed && any(end - start == 1, na.rm = TRUE)) {
    inform(c(
      "Taking the starts of {.val {request$path %||% request$arg}} to count from 0, as in BED.",
      i = "If they count from 1, call their column {.val position}."
    ), "positions")
  }
  is_bed
}

#' A table's rows about the methylation of CpGs
#' @noRd
cpg_calls <- function(table, request) {
  if (!is.null(table$packed)) {
    # Early versions of modkit put spaces between the last nine columns.
    cells <- data.table::tstrsplit(table$packed[[1]], " ", fixed = TRUE)
    table[c("depth", "methylated", "other")] <- lapply(cells[c(1, 3, 5)], function(x) list(V10 = x))
  }
  column <- c(table$code, table$context, list(NULL))[[1]]
  if (is.null(column)) {
    return(table)
  }
  rows <- rows_with(column, if (is.null(table$code)) CONTEXT_CPG else CODE_5MC)
  if (length(rows) == 0 && is.null(request$markers)) {
    abort_input(request, "It holds no calls of CpG methylation, only
      {some_of(printable(unique(column)))}.")
  }
  if (request$count_5hmc && !is.null(table$code)) table <- with_5hmc(table, request)
  table_rows(table, rows)
}

rows_with <- function(column, pattern) {
  seen <- unique(column)
  which(column %in% seen[grepl(pattern, seen, useBytes = TRUE)])
}

#' Give bedMethyl's rows the 5hmC of their site: as a `hydroxy` count, or added to their percentage
#' @noRd
with_5hmc <- function(table, request) {
  # The count of other modifications is that of 5hmC, unless the file names others of cytosine.
  if (length(rows_with(table$code[[1]], CODE_OTHER_C)) == 0) table$hydroxy <- table$other
  hydroxy <- if (!is.null(table$percent)) rows_with(table$code[[1]], CODE_5HMC)
  if (length(hydroxy) > 0) {
    site <- first_seen(c(table$chr, table$start))
    percent <- as_numbers(table$percent, NULL, request)[[1]]
    added <- percent[hydroxy][match(site, site[hydroxy])]
    table$percent[[1]] <- percent + replace(added, is.na(added), 0)
  }
  table
}
