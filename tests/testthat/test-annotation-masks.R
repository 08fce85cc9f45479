masks_of <- function(...) {
  columns <- list(...)
  ids <- sprintf("cg%08d", seq_along(columns[[1]]))
  manifest_probes(do.call(data.frame, utils::modifyList(
    list(IlmnID = ids, CHR = "1", MAPINFO = 100), columns
  )))$mask
}

test_that("each SNP is judged by its own distance and frequency", {
  masks <- masks_of(
    SNP_DISTANCE = c("", "0", "1", "30", "30;1", "30;1", "0;1", "2", "3"),
    SNP_MinorAlleleFrequency = c("", "0.3", "0.001", "0.4", "0.4;0.002", "0.002;0.01", "", 0.2, 0.2)
  )
  expect_identical(masks, c(NA, "snp", NA, NA, NA, "snp", "snp", "snp", NA))
  expect_error(
    masks_of(SNP_DISTANCE = "near", SNP_MinorAlleleFrequency = "0.1"),
    class = "cimplec_error_manifest"
  )
})

test_that("the SNP columns of 450K and of Bioconductor's tables are used", {
  expect_identical(masks_of(Probe_SNPs_10 = c("", "rs1"), Probe_SNPs = "rs2"), c(NA, "snp"))
  expect_identical(
    masks_of(CpG_maf = c(NA, 0.2, 0.001, NA), SBE_maf = c(NA, NA, NA, 0.3), Probe_SNPs_10 = "rs1"),
    c(NA, "snp", NA, "snp")
  )
})

test_that("sex chromosomes, other probes than CpGs and unplaced probes are masked", {
  expect_identical(masks_of(CHR = c("X", "chrY", "2", "chr0")), c("sex", "sex", NA, "unplaced"))
  probes <- manifest_probes(toy_manifest("EPIC"), "hg38")
  expect_identical(probes$mask, c(NA, "sex", "not_cpg", "not_cpg"))
})

test_that("masking says how many CpGs went and why, and spares those that are kept", {
  probes <- manifest_probes(data.frame(
    IlmnID = c("cg00000001_BC11", "cg00000002_TC21", "cg00000003_TC21"), CHR = c("1", "X", "2"),
    MAPINFO = 100, Probe_SNPs_10 = c("rs1", "", "")
  ))
  ids <- c("cg00000001", "cg00000002", "cg00000003")
  expect_snapshot(masked_cpgs(probes, ids, NULL, check_mask(TRUE)))
  expect_snapshot(masked_cpgs(probes, ids, ids[2], check_mask("sex")))
  expect_identical(masked_cpgs(probes, ids, NULL, check_mask(FALSE)), character())
  expect_error(masked_cpgs(probes, ids[1], NULL, "snp"), class = "cimplec_error_masks")
  expect_error(check_mask("chrX"), class = "cimplec_error_argument")
})

test_that("a CpG that the manifest lacks is unplaced, and no kind of mask hides another", {
  manifest <- data.frame(
    IlmnID = c("cg1", "cg2"), CHR = c("X", "1"), MAPINFO = 100, Probe_SNPs_10 = c("rs1", "")
  )
  masked <- function(mask, table = manifest) {
    probes <- manifest_probes(table, mask = mask)
    suppressMessages(masked_cpgs(probes, c("cg1", "cg2", "cg3"), NULL, mask))
  }
  expect_identical(masked("snp"), "cg1")
  expect_identical(masked("unplaced"), "cg3")
  expect_identical(masked(c("snp", "unplaced"), manifest[c(1, 4)]), "cg1")
})
