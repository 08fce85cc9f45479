test_that("compressed files are read by their content, whatever their name", {
  for (open in list(gzfile, bzfile, xzfile)) {
    expect_identical(read_methylation(local_lines(CLEAN_LINES, open = open)), CLEAN_BETAS)
  }
  expect_identical(read_lines_as_betas(CLEAN_LINES, name = "unpacked.csv.gz"), CLEAN_BETAS)
})

test_that("a gzipped file is refused wherever it was cut", {
  path <- local_lines(CLEAN_LINES, "betas.csv.gz", open = gzfile)
  bytes <- readBin(path, "raw", 1000)
  for (n in seq(3, length(bytes) - 1, by = 4)) {
    writeBin(bytes[seq_len(n)], path)
    expect_error(read_methylation(path), class = "cimplec_error_file")
  }
})

test_that("files that are not text are named for what they are", {
  expect_refused("IDAT\001\002", "sesame", name = "a_Grn.idat")
  expect_error(read_methylation(local_lines("IDAT\001", open = gzfile)), "IDAT")
  path <- withr::local_tempfile()
  saveRDS(CLEAN_BETAS, path)
  expect_error(read_methylation(path), "readRDS", class = "cimplec_error_file")
  save(CLEAN_BETAS, file = path)
  expect_error(read_methylation(path), "load", class = "cimplec_error_file")
  skip_if_not_installed("readxl")
  expect_refused("PK\003\004", "workbook", name = "betas.xlsx")
})

test_that("other encodings are asked for, and then read", {
  text <- paste0(sub("liver", "M\u00fcller", CLEAN_LINES), "\r\n", collapse = "")
  path <- withr::local_tempfile()
  for (encoding in c("windows-1252", "UTF-16")) {
    writeBin(iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]], path)
    expect_error(read_methylation(path), "encoding", class = "cimplec_error_file")
    expect_equal(colnames(read_methylation(path, encoding = encoding)), c("M\u00fcller", "blood"))
  }
  expect_error(read_methylation(path, encoding = "none"), class = "cimplec_error_file")
})

test_that("a doubled quote in a quoted name is one quote", {
  betas <- CLEAN_BETAS
  dimnames(betas) <- list(c("a\"", "\"\u00e9\"\"", "c"), c("5\" punch", "the \"blood\""))
  lines <- c(
    "ID_REF,\"5\"\" punch\",\"the \"\"blood\"\"\"", "\"a\"\"\",0.125,0.75",
    "\"\"\"\u00e9\"\"\"\"\",0.5,1", "c,0,0.25"
  )
  expect_equal(read_lines_as_betas(lines), betas)
})

test_that("a panel and the other files of wgbstools are refused for what they are", {
  expect_refused(c("cimplec panel, format 2", "[settings]"), "read_panel")
  expect_refused(tabbed("chr1", 1:3, c("C", "CCT", "T.TC"), 1), "pat file", name = "a.pat")
  path <- withr::local_tempfile(fileext = ".beta")
  writeBin(as.raw(c(0, 0, 3, 5)), path)
  expect_error(read_methylation(path), "beta2bed", class = "cimplec_error_file")
})
