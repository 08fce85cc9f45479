# With another genome build, some 5% of an array's positions meet a call by chance.
MIN_FRACTION_MET <- 0.1

#' Pool sequencing calls into regions
#'
#' Sums the methylated and all calls of each region's CpGs, so that [design_panel()] can choose
#' among regions. Files are read one at a time. A CpG counts in every region that holds its
#' cytosine; where the data gives no strands, each row counts at its own position. Of data without
#' depths, the beta values are averaged.
#'
#' @param data Calls or beta values by position, in any form that [methylation_data] lists.
#' @param regions Ids such as `"chr1:1001-1500"`, from 1 and inclusive; a `GRanges`; or a data
#'   frame or BED file with the columns `chr`, `start` (from 0) and `end`, so named or else first.
#'   The starts of wgbstools' blocks count from 1, and are known by their CpG indices.
#' @inheritParams methylation_data
#' @return A list of two matrices of regions by samples, which every function takes as data:
#'   `beta`, and `depth`, the number of calls (`NULL` if the data has none). A region without a
#'   call in any sample is left out.
#' @examples
#' calls <- data.frame(chr = "chr1", pos = c(11, 15, 90), meth = c(1, 8, 0), depth = c(4, 8, 5))
#' pool_regions(calls, c("chr1:1-50", "chr1:51-100"))
#' @export
pool_regions <- function(data, regions, depth = NULL, reading = list(), cpgs_in = "auto",
                         scale = "auto", threads = NULL) {
  check_required()
  view <- as_view(
    data, cpgs_in,
    markers = region_ids(regions), scale = scale, depth = depth, reading = reading,
    threads = threads
  )
  list(beta = on_beta_scale(view, scale, copy_view)$values, depth = view_depth(view))
}

region_ids <- function(regions) {
  if (methods::is(regions, "GRanges")) {
    regions <- as.data.frame(unname(regions))
  } else if (rlang::is_string(regions) && !are_place_ids(regions)) {
    regions <- read_bed(regions)
  }
  if (is.data.frame(regions) && length(regions) >= 3) {
    is_bed <- !any(has_pattern(names(regions), FROM_ONE_NAME), has_cpg_indices(regions))
    named <- lapply(KEY_NAMES[c("chr", "start", "end")], grep, names(regions), ignore.case = TRUE)
    if (all(lengths(named) == 1)) regions <- as.list(regions)[unlist(named)]
    start <- if (is.numeric(regions[[2]])) regions[[2]] + is_bed
    regions <- paste0(regions[[1]], ":", as_text(start), "-", as_text(regions[[3]]))
  }
  places <- if (is_text(regions)) id_places(check_text(regions))
  if (length(places$start) == 0 || anyNA(places$start)) {
    abort(c(
      "{.arg regions} must be ids such as {.val chr1:1001-1500}, BED columns or a {.cls GRanges}.",
      x = if (is_text(regions)) "It has {some_of(printable(regions[is.na(places$start)]))}."
    ), "argument")
  }
  unique(place_ids(places))
}

read_bed <- function(path) {
  request <- new_request("regions", path = path)
  lines <- with_text_file(request, function(plain) readLines(plain, warn = FALSE))
  table <- parse_lines(request, lines[is_table_line(lines)])
  # Any names of the columns stand in a comment, and the fourth tells BED from wgbstools' blocks.
  header <- utils::tail(lines[has_pattern(lines, "^# ?chr(om|omosome)?\t")], 1)
  fourth <- unlist(strsplit(printable(header), "\t"))[4]
  if (length(table) >= 4 && any(has_pattern(fourth, "^(name|startcpg)$"))) names(table)[4] <- fourth
  table
}

#' Whether a table without names has the first and last CpG of each block, as wgbstools writes them
#' @noRd
has_cpg_indices <- function(regions) {
  if (length(regions) < 5 || !has_pattern(names(regions)[4], "^[VX]4$")) {
    return(FALSE)
  }
  blocks <- lapply(as.list(regions)[2:5], loose_numbers)
  names(blocks) <- c("start", "end", "first", "last")
  chr <- as.character(regions[[1]])[seq_along(blocks$start)]
  blocks <- list2DF(c(blocks, list(chr = chr)))[order(chr, blocks$start), ]
  n_cpgs <- blocks$last - blocks$first
  fits <- n_cpgs >= 0 & n_cpgs <= (blocks$end - blocks$start + 2) / 2
  # Unlike a BED file's names and scores, the indices rise along each chromosome.
  earlier <- utils::head(blocks, -1)
  later <- utils::tail(blocks, -1)
  is_apart <- later$chr == earlier$chr & later$start >= earlier$end
  rises <- (later$first >= earlier$last)[is_apart]
  is_whole(n_cpgs) && any(n_cpgs > 0, na.rm = TRUE) && all(fits, rises, na.rm = TRUE)
}

#' The places of CpGs or regions, by their ids or else by a manifest, with its `build`
#' @noRd
locate <- function(ids, manifest, genome) {
  places <- id_places(ids)
  unplaced <- which(is.na(places$start))
  if (length(unplaced) > 0 && !is.null(manifest)) {
    found <- cpg_locations(ids[unplaced], manifest, genome)
    places <- Map(replace, places, list(unplaced), new_places(found$chr, found$position))
    places$build <- stats::na.omit(c(found$build, "that of the manifest"))[1]
  }
  places
}

#' Pool a view's rows by their places: into the markers, or else into distinct sites
#'
#' @param view A view from [stored_view()].
#' @inheritParams find_layout
#' @return The view itself, if its rows are to be matched by id.
#' @noRd
pool_by_place <- function(view, request) {
  if (is.null(request$markers)) {
    return(pool_into_sites(view, request))
  }
  places <- joinable_places(view, request)
  if (is.null(places)) view else pool_into_markers(view, places, request)
}

pool_into_sites <- function(view, request) {
  if (any(is.null(view$places), is.null(view$depth), view$has_cpg_ids)) {
    return(view)
  }
  sites <- distinct_places(list(view$places))
  # An experiment may be too large to copy.
  if (!is.list(view$values) && length(sites$places$start) == n_cpgs(view)) {
    return(view)
  }
  pooled <- pool_rows(view, seq_len(n_cpgs(view)), sites$rows[[1]], request)
  pooled$places <- lapply(sites$places, `[`, pooled$groups)
  pooled
}

joinable_places <- function(view, request) {
  ids <- if (view$has_cpg_ids) view$cpg_ids
  is_placed <- are_place_ids(ids)
  has_calls <- is_placed && !is.null(view$depth)
  if (!is_placed && is.null(view$places)) {
    # An array's probes meet a reference of positions or regions.
    is_reverse <- !is.null(request$manifest) && !is.null(ids) && are_place_ids(request$markers)
    return(if (is_reverse) locate(ids, request$manifest, request$genome))
  }
  is_by_id <- !has_calls && any(find_probes(request$markers, ids)$first > 0)
  if (!is_by_id) view$places %||% id_places(ids)
}

pool_into_markers <- function(view, places, request) {
  markers <- request$places()
  chromosomes <- unique(stats::na.omit(markers$chr))
  keys <- place_keys(places$chr, places$start, chromosomes)
  by_key <- order(keys, na.last = NA)
  from <- place_keys(markers$chr, markers$start, chromosomes)
  # The base after a CpG's cytosine is its guanine, where the other strand's calls lie.
  has_calls <- !is.null(view$places) || !is.null(view$depth)
  # Pooled calls all lie at cytosines, but a marker from a coverage file may be that guanine.
  step <- if (isTRUE(view$is_pooled)) -1 else 1
  is_site <- request$pool_strands & has_calls & markers$end == markers$start
  reach <- step * (is_site & !(from + step) %in% from)
  first <- findInterval(from - 1 + pmin(reach, 0), keys[by_key])
  sizes <- findInterval(from + markers$end - markers$start + pmax(reach, 0), keys[by_key]) - first
  met <- which(sizes > 0)
  rows <- by_key[sequence(sizes[met], first[met] + 1L)]
  groups <- rep(met, sizes[met])
  # Regions that are already pooled can't be cut up.
  is_kept <- places$end[rows] == places$start[rows] |
    (places$start[rows] == markers$start[groups] & places$end[rows] == markers$end[groups])
  pooled <- pool_rows(view, rows[is_kept], groups[is_kept], request)
  pooled[c("cpg_ids", "has_cpg_ids")] <- list(unname(request$markers[pooled$groups]), TRUE)
  pooled$pooled_ids <- place_ids(lapply(places[1:3], utils::head, 3))
  pooled
}

#' Average groups of a view's rows, weighted by their depths if it has any
#'
#' @param rows,groups Integer vectors of one length: rows of the view, and the group of each.
#' @inheritParams pool_by_place
#' @return A view of beta values, with the `groups` that have a value in any sample, in ascending
#'   order.
#' @noRd
pool_rows <- function(view, rows, groups, request) {
  part <- subset_view(view, rows)
  part$cpg_ids <- seq_along(rows)
  betas <- depth <- matrix(0, 0, n_samples(view))
  if (length(rows) > 0) {
    betas <- unname(on_beta_scale(part, "auto", copy_view)$values)
    weights <- if (is.null(view$depth)) 1 * !is.na(betas) else unname(view_depth(part))
    depth <- unname(rowsum(weights, groups))
    betas <- unname(rowsum(betas * weights, groups, na.rm = TRUE)) / depth
    depth[depth < if (is.null(view$depth)) 1 else request$min_coverage] <- 0
    betas[depth == 0] <- NA
  }
  kept <- which(rowSums(depth) > 0)
  depth <- if (!is.null(view$depth)) depth[kept, , drop = FALSE]
  refill(view, betas[kept, , drop = FALSE], depth, groups = sort(unique(groups))[kept])
}

#' A view of new matrices of beta values and depths, for the samples of `view`, with the fields
#' `...`
#' @noRd
refill <- function(view, betas, depth, ...) {
  kept <- intersect(c("sample_ids", "has_sample_ids", "sample_data", "arg", "path"), names(view))
  fresh <- list(values = betas, cpgs_in = "rows", scale = "stored", cpg_ids = seq_len(nrow(betas)))
  fresh <- c(fresh, view[kept], has_cpg_ids = FALSE, stored_scale = "beta", is_converted = TRUE)
  if (!is.null(depth)) fresh$depth <- replace(fresh, "values", list(depth))
  c(fresh, list(...))
}

#' The distinct `places` of several lists, by chromosome as they appear and then by position, and
#' the `rows` that each list has among them
#' @noRd
distinct_places <- function(lists) {
  all <- data.table::rbindlist(lists)
  keys <- list(match(all$chr, unique(all$chr)), all$start, all$end)
  ranks <- data.table::frankv(keys, ties.method = "dense")
  first <- replace(integer(max(0, ranks)), ranks, seq_along(ranks))
  sizes <- vapply(lists, function(places) length(places$start), 0)
  rows <- Map(function(size, last) ranks[last - size + seq_len(size)], sizes, cumsum(sizes))
  list(places = lapply(all, `[`, first), rows = rows)
}

#' Say so if the two strands of CpGs seem to be rows of their own
#' @noRd
report_strands <- function(places, request) {
  gaps <- diff(utils::head(places$start, 10 * TOP_ROWS))
  if (request$pool_strands && sum(gaps == 1) > max(1, length(gaps) / 10)) {
    inform(c(
      "Leaving the two strands of each CpG apart, since {.arg {request$arg}} does not give them.",
      i = "To pool them, use a cytosine report, a file with merged CpGs, or {.fn pool_regions}."
    ), "strands")
  }
}

#' Stop if too few markers meet a call, and name the likely cause
#' @noRd
check_markers_met <- function(view, request) {
  markers <- request$places()
  ids <- "Needed: {some_of(request$markers, 3)}. It has: {some_of(view$pooled_ids)}."
  if (all(is.na(markers$start))) {
    abort(c(
      "{.arg {view$arg}} has positions, but the CpGs that are needed have none.", i = ids,
      i = "Give a {.arg manifest} that places their ids, and the {.arg genome} build of the calls.",
      i = "If the ids are positions, write them as {.val chr1:10497} or {.val chr1:1001-1500}."
    ), c("manifest", "no_overlap"))
  }
  fraction <- n_cpgs(view) / sum(!is.na(markers$start))
  if (fraction < 0.5) {
    is_hopeless <- fraction == 0 || (fraction < MIN_FRACTION_MET && !is.null(markers$build))
    (if (is_hopeless) abort else warn)(c(
      "{.arg {view$arg}} has calls at {n_cpgs(view)} of the {length(request$markers)} markers.",
      i = "Unless the calls are that sparse, their genome build may differ from the markers'.",
      i = if (is.null(markers$build)) ids else "Theirs is {markers$build}: set {.arg genome}."
    ), c("genome", if (is_hopeless) "no_overlap"))
  }
}
