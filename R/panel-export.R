#' Write a panel's CpGs as BED or FASTA
#'
#' For a genome browser or a primer design tool. Both files are sorted by position, name the genome
#' build if the manifest does, and have `_` for white space in an id.
#'
#' The BED file starts with a comment such as `# genome: hg38`. Its columns are the chromosome, the
#' start, the end and the id, and then, if the manifest gives strands, a score of 0 and the probe's
#' strand. As the format requires, starts count from 0. An interval covers the C and the G.
#'
#' The FASTA file has the plus strand around each CpG, before bisulfite conversion. A heading such
#' as `>cg00000001 hg38 chr1:940-1061 C=61` gives the region, counted from 1, and the place of the
#' CpG's C in the sequence.
#'
#' @inheritParams annotate_panel
#' @param path A string, the file to write. An existing one is replaced.
#' @param manifest As for [annotate_panel()], or `NULL` if the panel is annotated.
#' @param substitutes A flag: write the CpGs' substitutes too.
#' @return `path`, invisibly. CpGs without a position or a sequence are left out, with a warning.
#' @examples
#' purified <- train_targets$cell_type %in% c("blood_cells", "neurons")
#' panel <- design_panel(train_data[purified, ], train_targets$cell_type[purified], size = 4)
#'
#' # The example data are simulated, and so is this manifest
#' manifest <- data.frame(
#'   IlmnID = colnames(train_data), Genome_Build = "38", CHR = "1", MAPINFO = 1:1000 * 5000,
#'   Strand = "F", Forward_Sequence = "GATTACA[CG]TTAGGCA"
#' )
#' readLines(write_panel_bed(panel, tempfile(fileext = ".bed"), manifest))
#' readLines(write_panel_fasta(panel, tempfile(fileext = ".fa"), manifest))
#' @export
write_panel_bed <- function(panel, path, manifest = NULL, genome = NULL, substitutes = FALSE) {
  check_required()
  check_path(path)
  targets <- exported_targets(panel, manifest, genome, substitutes, "position")
  lines <- paste(targets$chr, targets$position - 1L, targets$position + 1L, targets$cpg, sep = "\t")
  if (!all(is.na(targets$strand))) {
    lines <- paste(lines, 0, replace(targets$strand, is.na(targets$strand), "."), sep = "\t")
  }
  write_lines(c(if (!is.na(targets$build[1])) paste("# genome:", targets$build[1]), lines), path)
}

#' @rdname write_panel_bed
#' @export
write_panel_fasta <- function(panel, path, manifest = NULL, genome = NULL, substitutes = FALSE) {
  check_required()
  check_path(path)
  targets <- exported_targets(panel, manifest, genome, substitutes, "sequence")
  start <- targets$position - targets$offset + 1L
  region <- sprintf(" %s:%d-%d", targets$chr, start, start + nchar(targets$sequence) - 1L)
  known <- function(text, value) replace(text, is.na(value), "")
  headings <- paste0(
    ">", targets$cpg, known(paste0(" ", targets$build), targets$build), known(region, start),
    known(paste0(" C=", targets$offset), targets$offset)
  )
  write_lines(c(rbind(headings, targets$sequence)), path)
}

#' The rows of [assay_targets()] that go into a file, sorted by position
#'
#' @inheritParams write_panel_bed
#' @param needed A string, the column without which a CpG cannot be written.
#' @noRd
exported_targets <- function(panel, manifest, genome, substitutes, needed) {
  panel <- check_panel(panel)
  check_flag(substitutes)
  if (!is.null(manifest)) {
    panel$probes <- manifest_probes(manifest, genome, panel$locations)
    panel$locations <- probe_locations(panel$probes, rownames(panel$reference))
  }
  targets <- assay_targets(panel)
  if (!is.null(genome) && !ucsc_build(check_string(genome)) %in% targets$build) {
    abort(c(
      "{.arg panel} has no positions in {.val {genome}}.",
      i = "Pass a {.arg manifest} that has them."
    ), "genome")
  }
  targets <- targets[substitutes | is.na(targets$substitute_for), ]
  targets <- targets[!duplicated(targets$cpg), ]
  is_lacking <- is.na(targets[[needed]])
  lacking <- "The manifest gives no {needed} for {some_of(targets$cpg[is_lacking])}."
  if (all(is_lacking)) abort(lacking, "manifest")
  if (any(is_lacking)) warn(lacking, "manifest")
  targets <- targets[!is_lacking, ]
  for (name in c("cpg", "chr", "build")) {
    targets[[name]] <- without_formulas(gsub("[[:space:]]", "_", targets[[name]]))
  }
  targets[order(enc2utf8(targets$chr), targets$position, method = "radix"), ]
}
