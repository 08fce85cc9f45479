SNP_COLUMNS <- c("SNP_DISTANCE", "SNP_MinorAlleleFrequency", "CpG_maf", "SBE_maf", "Probe_SNPs_10")

COMMON_ALLELE_FREQUENCY <- 0.01

# The C, the G and the base by which the probe is extended.
MAX_SNP_DISTANCE <- 2

MASK_REASONS <- c(
  sex = "on a sex chromosome", snp = "with a SNP at the CpG", not_cpg = "that measure no CpG",
  unplaced = "without a position"
)

#' Why each probe of a manifest is unsafe for an assay
#'
#' @param rows A data frame from [tidy_rows()].
#' @param build A list from [choose_build()].
#' @param mask A character vector of the names of `MASK_REASONS` that the user chose, or `NULL`.
#' @return A character vector along the rows: the first reason that holds, or NA. Those in `mask`
#'   come first, so that no other hides them.
#' @noRd
mask_reasons <- function(rows, build, mask) {
  chromosomes <- lapply(COORDINATE_COLUMNS, function(pair) text_column(rows, pair[1]))
  is_placed <- !is.na(coordinates(rows, build)$position)
  holds <- list(
    sex = Reduce(`|`, lapply(chromosomes, is_sex_chromosome)), snp = has_snp(rows),
    not_cpg = grepl("^(rs[0-9]|ch[.]|nv-)", rows$IlmnID, perl = TRUE, useBytes = TRUE),
    unplaced = !is_placed & any(is_placed)
  )
  reasons <- rep(NA_character_, nrow(rows))
  for (reason in rev(union(mask, names(holds)))) reasons[holds[[reason]]] <- reason
  reasons
}

is_sex_chromosome <- function(chr) ucsc_chromosome(chr) %in% c("chrX", "chrY", "chrx", "chry")

#' Whether each probe has a common SNP at its CpG, by the most exact columns that there are
#'
#' @inheritParams mask_reasons
#' @noRd
has_snp <- function(rows) {
  if (all(c("SNP_DISTANCE", "SNP_MinorAlleleFrequency") %in% names(rows))) {
    return(has_listed_snp(
      text_column(rows, "SNP_DISTANCE"), text_column(rows, "SNP_MinorAlleleFrequency")
    ))
  }
  if ("CpG_maf" %in% names(rows)) {
    is_common <- function(name) snp_numbers(text_column(rows, name)) >= COMMON_ALLELE_FREQUENCY
    return((is_common("CpG_maf") | is_common("SBE_maf")) %in% TRUE)
  }
  # The 450K manifest gives no frequency, and no closer distance than ten bases.
  !is.na(text_column(rows, "Probe_SNPs_10"))
}

#' @param distances,frequencies Character vectors with each probe's SNPs, joined by `;`.
#' @noRd
has_listed_snp <- function(distances, frequencies) {
  listed <- which(!is.na(distances))
  distance <- strsplit(distances[listed], ";", fixed = TRUE)
  frequency <- strsplit(frequencies[listed], ";", fixed = TRUE)
  # A SNP whose frequency is not given may be common.
  is_uneven <- lengths(frequency) != lengths(distance)
  frequency[is_uneven] <- lapply(lengths(distance)[is_uneven], rep, x = NA)
  is_rare <- snp_numbers(unlist(frequency)) < COMMON_ALLELE_FREQUENCY
  is_close <- abs(snp_numbers(unlist(distance))) <= MAX_SNP_DISTANCE
  probes <- rep(listed, lengths(distance))[which(is_close & !is_rare %in% TRUE)]
  replace(logical(length(distances)), probes, TRUE)
}

snp_numbers <- function(text) {
  strictly(
    as.numeric(replace(text, text %in% "NA", NA)),
    "The manifest's SNP distances and frequencies must be numbers, joined by semicolons.",
    "manifest"
  )
}

#' The CpGs of the data that a panel leaves out, with a message that counts them
#'
#' @param probes A data frame from [manifest_probes()], or `NULL` without a manifest.
#' @param ids A character vector, the sites that the panel could choose.
#' @param keep A character vector of sites that the user insists on.
#' @param reasons A character vector of names of `MASK_REASONS`.
#' @noRd
masked_cpgs <- function(probes, ids, keep, reasons) {
  reason <- if (is.null(probes)) sex_by_position(ids) else listed_reasons(probes, ids, reasons)
  reason[!reason %in% reasons] <- NA
  is_kept <- !is.na(reason) & ids %in% keep
  if (any(is_kept)) {
    warn("{.arg keep} holds unsafe probes: {count_reasons(reason[is_kept])}
      ({some_of(ids[is_kept])}).", "masks")
  }
  is_masked <- !is.na(reason) & !is_kept
  if (all(is_masked)) {
    abort(c(
      "Every CpG of {.arg data} is unsafe: {count_reasons(reason)}.",
      i = "Set {.code mask = FALSE} to use them all the same."
    ), "masks")
  }
  if (any(is_masked)) {
    inform(c(
      "Left out {sum(is_masked)} of {length(ids)} CpGs: {count_reasons(reason[is_masked])}.",
      i = "Set {.code mask = FALSE} to allow them."
    ), "masks")
  }
  if ("snp" %in% reasons && isFALSE(attr(probes, "has_snps"))) {
    inform("The manifest lists no SNPs. To leave such probes out, see {.fn get_mask}.", "masks")
  }
  ids[is_masked]
}

#' For each site, one of `reasons` that holds for any of its probes, or NA
#'
#' A site that the manifest lacks could be anywhere, on a sex chromosome too.
#'
#' @inheritParams masked_cpgs
#' @noRd
listed_reasons <- function(probes, ids, reasons) {
  sites <- cpg_sites(probes$cpg)
  unsafe <- which(probes$mask %in% reasons)
  reason <- probes$mask[unsafe][match(ids, sites[unsafe])]
  if (all(is.na(probes$position))) reason else replace(reason, !ids %in% sites, "unplaced")
}

sex_by_position <- function(ids) {
  is_sex <- Reduce(`|`, lapply(c("chrX:", "chrY:", "X:", "Y:"), startsWith, x = as.character(ids)))
  c(NA, "sex")[1 + is_sex]
}

#' @param mask A character vector of names of `MASK_REASONS`.
#' @param ids A character vector, the data's markers.
#' @noRd
check_mask_without_manifest <- function(mask, ids) {
  is_placed <- any(grepl(":", ids, fixed = TRUE, useBytes = TRUE))
  untold <- setdiff(mask, if (is_placed) "sex")
  if (length(untold) > 0) {
    abort("{.arg mask} needs a {.arg manifest} to tell {some_of(untold)}.", "argument")
  }
}

count_reasons <- function(reason) {
  counts <- table(factor(reason, names(MASK_REASONS)))
  toString(paste(counts, MASK_REASONS)[counts > 0])
}

#' @param mask A flag, or a character vector of names of `MASK_REASONS`.
#' @return Those names.
#' @noRd
check_mask <- function(mask) {
  if (rlang::is_bool(mask)) {
    return(names(MASK_REASONS)[mask])
  }
  if (!is.character(mask) || !all(mask %in% names(MASK_REASONS))) {
    abort_argument(mask, paste("TRUE, FALSE or some of", some_of(names(MASK_REASONS))), "mask")
  }
  intersect(names(MASK_REASONS), mask)
}
