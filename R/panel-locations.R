PRIMER_COLUMNS <- c("Strand", "Strand_FR", "Forward_Sequence")
STRAND_SIGNS <- c(F = "+", R = "-", "+" = "+", "-" = "-")

# About the length of an amplicon from bisulfite-converted DNA.
NEIGHBOUR_BASES <- 200L

#' Locate a panel's CpGs for primer design
#'
#' `annotate_panel()` adds positions, genes and flanking sequences from an array's manifest, for the
#' panel's CpGs and for those that could replace them. [design_panel()] does so itself when it is
#' given a manifest, and then also leaves unsafe probes out. `assay_targets()` lists the CpGs and
#' their substitutes for whoever designs the primers.
#'
#' An amplicon usually covers several CpGs. Where the array has others within 200 bases, the data
#' show whether they behave like the target. If they do, the marker is a region, and an assay may
#' read any part of it. If not, the assay must read the target CpG itself.
#'
#' The sequence is the manifest's: the plus strand before bisulfite conversion, 60 bases to each
#' side. It and the probe's strand are from the build on which the array was designed. They differ
#' in another build only where that inverted or corrected the region.
#'
#' @inheritSection get_cpg_annotation Genome builds
#' @param panel A panel from [design_panel()].
#' @param manifest An array's name, the path of its manifest or a data frame; see
#'   [get_cpg_annotation()].
#' @param data Samples of the panel's types, in any form that [methylation_data] lists, on which to
#'   compare neighbouring CpGs, or `NULL`.
#' @param genome A string, the genome build, such as `"hg19"` or `"GRCh38"`, or `NULL` for that of
#'   an annotated panel, and else the newest that the manifest has.
#' @inheritParams methylation_data
#' @return `annotate_panel()` returns the panel with these data frames:
#'   * `locations`: a row for each `cpg`, with its `chr`, the `position` of its C counted from 1,
#'     its `gene`, the genome `build`, the probe's `strand`, the flanking `sequence` and the
#'     `offset` of the C in that. What the manifest lacks is NA.
#'   * `neighbours`: a row for each `cpg` or substitute and each `neighbour`, with the `distance` to
#'     it in bases, the `correlation` of their beta values over the samples, and their root mean
#'     squared `difference`. The last two are NA without `data`.
#'   * `probes`: the manifest's rows for the CpGs, the spares of [replace_cpgs()] and their
#'     neighbours.
#'
#'   `assay_targets()` returns a data frame with a row for each CpG, followed by its substitutes:
#'   the `cpg`, its `assay` name, the CpG that it is a `substitute_for`, the columns of `locations`,
#'   its number of `neighbours`, and their lowest `correlation` with it.
#' @seealso [write_panel_bed()] and [write_panel_fasta()].
#' @examples
#' purified <- train_targets$cell_type %in% c("blood_cells", "neurons")
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 4)
#'
#' # The example data are simulated, and so is this manifest
#' manifest <- data.frame(
#'   IlmnID = colnames(train_data), Genome_Build = "38", CHR = "1", MAPINFO = 1:1000 * 150
#' )
#' panel <- annotate_panel(panel, manifest, data = train_data[purified, ])
#' head(assay_targets(panel))
#' head(panel$neighbours)
#' @export
annotate_panel <- function(panel, manifest, genome = NULL, data = NULL, cpgs_in = "auto",
                           scale = "auto") {
  check_required()
  panel <- check_panel(panel)
  if (is.null(data) && !(missing(cpgs_in) && missing(scale))) {
    abort("{.arg cpgs_in} and {.arg scale} apply only with {.arg data}.", "argument")
  }
  probes <- manifest_probes(manifest, genome, panel$locations, mask_of(panel))
  view <- if (!is.null(data)) as_view(data, cpgs_in, scale = scale)
  panel <- with_locations(panel, probes, view, scale)
  warn_unsafe(panel)
  panel
}

#' All probes of a manifest, in the form that a panel keeps
#'
#' @inheritParams cpg_locations
#' @param earlier A panel's `locations`, or `NULL`.
#' @inheritParams mask_reasons
#' @return A data frame of each `cpg`, its place, its `strand`, its `sequence` with the CpG in
#'   brackets, and the reason to `mask` it. The attribute `has_snps` says if SNPs were listed.
#' @noRd
manifest_probes <- function(manifest, genome = NULL, earlier = NULL, mask = NULL) {
  table <- manifest_columns(manifest, c(LOCATION_COLUMNS, PRIMER_COLUMNS, SNP_COLUMNS))
  build <- panel_build(table, genome, earlier)
  rows <- tidy_rows(table)
  strand <- text_column(rows, if ("Strand_FR" %in% names(rows)) "Strand_FR" else "Strand")
  probes <- list2DF(c(list(cpg = rows$IlmnID), locate_rows(rows, build), list(
    strand = unname(STRAND_SIGNS[strand]), sequence = text_column(rows, "Forward_Sequence"),
    mask = mask_reasons(rows, build, mask)
  )))
  structure(probes, has_snps = any(SNP_COLUMNS %in% names(rows)))
}

# A panel of format 1 has only the `locations` of its own CpGs.
probes_of <- function(panel) panel$probes %||% manifest_probes(panel$locations)

#' @param panel A panel.
#' @param probes A data frame from [manifest_probes()], or a panel's part of one.
#' @param view A view of samples, or `NULL`, and `scale` the user's argument.
#' @noRd
with_locations <- function(panel, probes, view, scale) {
  cpgs <- rownames(panel$reference)
  targets <- unique(c(cpgs, panel$stand_ins$stand_in))
  own <- probe_rows(union(targets, panel$candidates), probes$cpg)
  rows <- sort(union(own, nearby_rows(probes, own)$neighbour))
  excerpt <- take_rows(probes, rows)
  excerpt[!rows %in% own, c("gene", "sequence")] <- NA
  panel <- set_parts(
    panel,
    probes = excerpt, locations = probe_locations(excerpt, cpgs),
    neighbours = compare_neighbours(excerpt, targets, view, scale)
  )
  warn_unplaced(panel$locations)
  panel
}

probe_locations <- function(probes, cpgs) {
  rows <- take_rows(probes, probe_rows(cpgs, probes$cpg))
  bracket <- as.integer(regexpr("[", rows$sequence, fixed = TRUE))
  list2DF(c(list(cpg = cpgs), rows[c("chr", "position", "gene", "build", "strand")], list(
    sequence = toupper(gsub("[][]", "", rows$sequence)), offset = replace(bracket, bracket < 0, NA)
  )))
}

#' The probes of other sites within `NEIGHBOUR_BASES` of some probes, one for each site
#'
#' @param probes A data frame from [manifest_probes()].
#' @param rows An integer vector of its rows, which may hold NA.
#' @return A list of `target`, an index of `rows`, and `neighbour`, a row.
#' @noRd
nearby_rows <- function(probes, rows) {
  # One axis for all chromosomes, on which they lie further apart than any is long.
  axis <- match(probes$chr, unique(probes$chr)) * 2^32 + probes$position
  sorted <- order(axis, na.last = NA)
  sorted <- sorted[!duplicated(axis[sorted])]
  placed <- which(!is.na(axis[rows]))
  at <- axis[rows[placed]]
  first <- findInterval(at - NEIGHBOUR_BASES, axis[sorted], left.open = TRUE) + 1L
  count <- findInterval(at + NEIGHBOUR_BASES, axis[sorted]) - first + 1L
  neighbour <- sorted[sequence(count, first)]
  is_other <- axis[neighbour] != rep(at, count)
  list(target = rep(placed, count)[is_other], neighbour = neighbour[is_other])
}

#' @param cpgs A character vector.
#' @inheritParams with_locations
#' @noRd
compare_neighbours <- function(probes, cpgs, view, scale) {
  rows <- probe_rows(cpgs, probes$cpg)
  pairs <- nearby_rows(probes, rows)
  table <- new_frame(
    cpg = cpgs[pairs$target], neighbour = cpg_sites(probes$cpg[pairs$neighbour]),
    distance = probes$position[pairs$neighbour] - probes$position[rows[pairs$target]]
  )
  ids <- intersect(c(table$cpg, table$neighbour), view$cpg_ids)
  agreement <- if (length(ids) == 0) {
    rep(list(rep(NA_real_, nrow(table))), 2)
  } else {
    view <- in_memory(subset_view(view, match(ids, view$cpg_ids)))
    betas <- on_beta_scale(view, scale, copy_view)$values
    of <- function(cpgs) unname(betas[match(cpgs, ids), , drop = FALSE])
    row_agreement(of(table$cpg), of(table$neighbour))
  }
  table[c("correlation", "difference")] <- agreement
  table
}

#' The correlation and the root mean squared difference of each row of `a` and of `b`
#' @noRd
row_agreement <- function(a, b) {
  difference <- a - b
  centred <- function(x) {
    x[is.na(difference)] <- NA
    x - rowMeans(x, na.rm = TRUE)
  }
  a <- centred(a)
  b <- centred(b)
  mean_of <- function(x) rowMeans(x, na.rm = TRUE)
  scores <- list(mean_of(a * b) / sqrt(mean_of(a^2) * mean_of(b^2)), sqrt(mean_of(difference^2)))
  lapply(scores, function(score) replace(score, !is.finite(score), NA))
}

#' @rdname annotate_panel
#' @export
assay_targets <- function(panel) {
  check_required()
  panel <- check_panel(panel)
  cpgs <- rownames(panel$reference)
  if (is.null(panel$locations)) {
    abort(c(
      "{.arg panel} has no locations.", i = "Add them from a manifest, with {.fn annotate_panel}."
    ), "manifest")
  }
  ids <- c(cpgs, panel$stand_ins$stand_in)
  replaced <- c(rep(NA, length(cpgs)), panel$stand_ins$cpg)
  pairs <- panel$neighbours
  correlations <- split(as.double(pairs$correlation), as.character(pairs$cpg))[ids]
  lowest <- function(x) if (all(is.na(x))) NA_real_ else min(x, na.rm = TRUE)
  table <- c(
    list(cpg = ids, assay = assay_names(panel)[match(ids, cpgs)], substitute_for = replaced),
    probe_locations(probes_of(panel), ids)[-1],
    list(
      neighbours = unname(lengths(correlations)),
      correlation = vapply(correlations, lowest, 0, USE.NAMES = FALSE)
    )
  )
  take_rows(table, order(match(ifelse(is.na(replaced), ids, replaced), cpgs)))
}

warn_unplaced <- function(locations) {
  unplaced <- locations$cpg[is.na(locations$position)]
  if (length(unplaced) > 0) {
    warn("The manifest gives no position for {some_of(unplaced)}.", "manifest")
  }
}

mask_of <- function(panel) panel$settings$mask %||% names(MASK_REASONS)

warn_unsafe <- function(panel, cpgs = rownames(panel$reference)) {
  reason <- panel$probes$mask[probe_rows(cpgs, panel$probes$cpg)]
  is_unsafe <- reason %in% setdiff(mask_of(panel), "unplaced")
  if (any(is_unsafe)) {
    warn(c(
      "The panel has unsafe probes: {count_reasons(reason[is_unsafe])}
       ({some_of(cpgs[is_unsafe])}).",
      i = "They can read differently in other donors. Replace them with {.fn replace_cpgs}, or give
           the manifest to {.fn design_panel}."
    ), "masks")
  }
}
