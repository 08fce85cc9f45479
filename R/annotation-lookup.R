GENE_COLUMNS <- c(
  "UCSC_RefGene_Name", "UCSC_RefGene_Group", "UCSC_CpG_Islands_Name", "Relation_to_UCSC_CpG_Island"
)
SHORT_ANNOTATION <- list(
  "450K" = c("IlmnID", "CHR", setdiff(GENE_COLUMNS, "UCSC_RefGene_Group")),
  EPIC = c("IlmnID", "CHR_hg38", "Start_hg38", "End_hg38", GENE_COLUMNS),
  EPICv2 = c("IlmnID", "Name", "CHR", "MAPINFO", "Genome_Build", GENE_COLUMNS)
)

#' Look up the genes and positions of CpGs
#'
#' Finds CpGs in Illumina's manifest of the 450K, EPIC or EPICv2 array. A probe is found by its id,
#' and failing that by its site: `cg25324105` and `cg25324105_BC11` find each other. Of an EPICv2
#' site's replicate probes, the first is given.
#'
#' @section Genome builds:
#' The 450K manifest has positions in hg19. EPIC (from version B5) and EPICv2 (from version A2) have
#' both hg19 and hg38. `genome` chooses among them. Without it, a panel that has positions keeps
#' its build, and everything else is in the manifest's newest. A warning says if a panel's build
#' changes, or is not that of the manifest's column `MAPINFO`, as with EPIC.
#'
#' Positions are never converted. The names of CpG islands look like positions, but stay as Illumina
#' wrote them: in hg19 for 450K and EPIC.
#'
#' @section The download:
#' Illumina's file (450K version 1.2, or EPIC version 1.0 B5) is downloaded when it is first needed,
#' and kept compressed in the cache; see [cimplec_cache()]. A broken transfer leaves nothing
#' behind. To download from elsewhere, set the environment variable `CIMPLEC_MIRROR`, or for the
#' manifests alone `CIMPLEC_MANIFEST_MIRROR`, to a folder or an address that holds the files under
#' Illumina's names. For EPICv2, download the file yourself and give it to [add_manifest()].
#'
#' @param cpg_id A character vector of CpG ids.
#' @param is_epic A flag: download the EPIC manifest, and not the 450K one. It has no effect if
#'   `manifest` is given.
#' @param short_annotation A flag: return only the columns listed below.
#' @param silence_warnings A flag: do not warn of ids that the manifest lacks.
#' @param manifest The name of an array (`"450K"`, `"EPIC"` or `"EPICv2"`), the path of Illumina's
#'   CSV file (plain, gzipped or zipped), or a data frame with its columns or those of
#'   `minfi::getAnnotation()`. With `NULL`, `is_epic` names the array.
#' @param genome A string, the genome build, such as `"hg19"` or `"GRCh38"`, or `NULL` for the
#'   positions in the manifest's own columns.
#' @return A data frame with a row for each CpG, in the order asked for, without unknown and
#'   repeated ids. Empty fields are NA. The short annotation has those of these columns that the
#'   manifest has:
#'   * `IlmnID`: the probe.
#'   * For EPIC, `CHR_hg38`, `Start_hg38` and `End_hg38`. For EPICv2, `Name` (the site), `CHR`,
#'     `MAPINFO` (the position) and `Genome_Build`. For 450K, `CHR`. `Start_hg38` counts from 0,
#'     and `MAPINFO` from 1.
#'   * With `genome`, in place of those positions: `chr`, the `position` of the C counted from 1,
#'     and the `build`. The long annotation gains these too.
#'   * `UCSC_RefGene_Name`: the genes, one for each transcript.
#'   * `UCSC_RefGene_Group`: the part of each transcript. Not for 450K.
#'   * `UCSC_CpG_Islands_Name` and `Relation_to_UCSC_CpG_Island`: the island nearby, and whether
#'     the CpG lies in it, on its shore or on its shelf.
#' @examples
#' # An invented manifest.
#' manifest <- data.frame(
#'   IlmnID = c("cg00000001", "cg00000002"), CHR = c("1", "X"), UCSC_RefGene_Name = c("GENE1", "")
#' )
#' get_cpg_annotation(c("cg00000002", "cg00000001"), manifest = manifest)
#' @export
get_cpg_annotation <- function(cpg_id, is_epic = TRUE, short_annotation = TRUE,
                               silence_warnings = TRUE, manifest = NULL, genome = NULL) {
  check_required()
  ids <- unique(check_strings(cpg_id))
  check_flag(is_epic)
  check_flag(short_annotation)
  check_flag(silence_warnings)
  if (!is.null(genome)) check_string(genome)

  table <- manifest_columns(
    manifest %||% if (is_epic) "EPIC" else "450K",
    if (short_annotation) c(unlist(SHORT_ANNOTATION), LOCATION_COLUMNS, "Rep_Num")
  )
  found <- probe_rows(ids, table$IlmnID)
  if (!silence_warnings && anyNA(found)) {
    warn("The manifest lacks {some_of(ids[is.na(found)])}.", "annotation")
  }
  rows <- tidy_rows(table, unique(found[!is.na(found)]))
  shown <- names(rows)
  if (short_annotation) shown <- intersect(SHORT_ANNOTATION[[array_of(rows)]], shown)
  if (is.null(genome)) {
    return(rows[shown])
  }
  if (short_annotation) shown <- setdiff(shown, unlist(COORDINATE_COLUMNS))
  place <- locate_rows(rows, choose_build(table, genome))[c("chr", "position", "build")]
  list2DF(append(as.list(rows[shown]), place, after = 1))
}

array_of <- function(rows) {
  ids <- rows$IlmnID
  if ("CHR_hg38" %in% names(rows)) {
    "EPIC"
  } else if ("Rep_Num" %in% names(rows) || any(cpg_sites(ids) != ids)) {
    "EPICv2"
  } else {
    "450K"
  }
}

#' Add the annotation of a fit's CpGs, or warn and return the fit as it is
#'
#' @param fit A fit.
#' @inheritParams get_cpg_annotation
#' @noRd
annotate_fit <- function(fit, manifest = NULL) {
  tryCatch(
    {
      ids <- unlist(used_cpgs(fit), use.names = FALSE)
      fit$annotation <- get_cpg_annotation(ids, silence_warnings = FALSE, manifest = manifest)
      fit
    },
    error = function(error) unannotated(fit, conditionMessage(error)),
    interrupt = function(interrupt) unannotated(fit, "It was interrupted.")
  )
}

unannotated <- function(fit, reason) {
  warn(c(
    "The fit is returned without annotation. Get it later with {.fn get_cpg_annotation}.",
    x = "{reason}"
  ), "annotation")
  fit
}
