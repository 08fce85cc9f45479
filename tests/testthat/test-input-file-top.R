test_that("the ways of spreadsheets and Windows change nothing", {
  variants <- list(
    tabs = with_tabs(CLEAN_LINES),
    decimal_commas = chartr(",.", ";,", CLEAN_LINES),
    quoted = gsub("([^,]+)", "\"\\1\"", CLEAN_LINES),
    byte_order_mark = c(paste0("\ufeff", CLEAN_LINES[1]), CLEAN_LINES[-1]),
    title = c("Methylation of two tissues, 2024", "", CLEAN_LINES),
    padded_title = c("Methylation,,", ",,", "Samples,2,", CLEAN_LINES),
    full_title = c("Exported,by,lab", "Version,1.2,", CLEAN_LINES),
    comments = c("\ufeff# exported by version 2.1", "sep=,", CLEAN_LINES),
    empty_rows = c(append(CLEAN_LINES, c("", ",,", "  "), 2), ",,", ""),
    trailing_separator = paste0(CLEAN_LINES, ","),
    totals = c(CLEAN_LINES, "Total,0.625,2", "SD,0.26,0.38")
  )
  for (name in names(variants)) {
    for (sep in c("\n", "\r\n")) {
      expect_identical(read_lines_as_betas(variants[[name]], sep = sep), CLEAN_BETAS, info = name)
    }
  }
})

test_that("a series matrix is read to its end mark, and refused without it", {
  heading <- with_tabs(c(
    "!Series_title,\"Two tissues\"", "", "!Sample_title,\"a\",\"b\"", "!series_matrix_table_begin"
  ))
  lines <- c(heading, with_tabs(CLEAN_LINES))
  expect_identical(read_lines_as_betas(c(lines, SERIES_END)), CLEAN_BETAS)
  expect_identical(read_lines_as_betas(c(lines, paste0(SERIES_END, "\t\t"))), CLEAN_BETAS)
  expect_refused(lines, "truncated")
  expect_refused(c(heading, with_tabs(CLEAN_LINES[1]), SERIES_END), "supplementary")
})

test_that("a GenomeStudio report gives its AVG_Beta columns", {
  lines <- with_tabs(c(
    "[Header]", "GSGX Version,1.9.0", "Project,x", "Analysis,y", "[Sample Methylation Profile]",
    "Index,TargetID,a 1.AVG_Beta,a 1.Detection Pval,a 1.Intensity,CHR", "1,cg00000029,0.5,0.01,9,16"
  ))
  expect_identical(read_lines_as_betas(lines), matrix(0.5, dimnames = list("cg00000029", "a 1")))
})

test_that("below the header, a hash starts an id", {
  expect_equal(colnames(read_lines_as_betas(c("Sample,CpG1", "#1,10", "#2,30"))), c("#1", "#2"))
})

test_that("files without rows are refused", {
  expect_refused(character(), "no rows")
  expect_refused(CLEAN_LINES[1], "no rows")
  expect_refused(c("cg00000029", "cg00000108"), "single column")
  expect_refused(c("[Header],", "[Data],", "Sample_Name,Sentrix_ID", "a,1"), "sample sheet")
  expect_refused(c("[Heading],", "[Assay],", "IlmnID,MAPINFO", "cg00000029,1"), "manifest")
})

test_that("a row of another length is never skipped, wherever it is", {
  rows <- sprintf("cg%08d,0.5,0.25", 1:130)
  for (at in c(1:4, 60, 99:101, 130)) {
    for (faulty in c("cg99999999,0.5", "cg99999999,0.5,0.25,0.1")) {
      expect_refused(c("id,a,b", replace(rows, at, faulty)), "")
    }
  }
  expect_refused(c("id,a", "x,0.5", "note", "y,0.5", "z,0.5", "w,0.5"), "differ in length")
})

test_that("making room for a large file is only an attempt", {
  cells <- matrix("0.12345", 2, 2)
  expect_null(make_room(LARGE_FILE_BYTES + 1, cells))
  expect_silent(make_room(1e18, cells))
})
