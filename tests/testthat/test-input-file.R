test_that("a path works where data is expected", {
  expect_identical(view_matrix(as_view(local_lines(CLEAN_LINES))), CLEAN_BETAS)
})

test_that("tables are put side by side, or joined by site", {
  first <- local_lines(CLEAN_LINES)
  expect_identical(read_methylation(c(first, first)), cbind(CLEAN_BETAS, CLEAN_BETAS))

  second <- local_lines(c(
    "id,skin", "cg00000108_TC11,0.2", "cg00000165_BC21,0.9", "cg00000108_TC12,0.4"
  ))
  expect_message(joined <- read_methylation(c(first, second)), class = "cimplec_message_sites")
  expect_equal(joined, cbind(rbind(CLEAN_BETAS, cg00000165 = NA), skin = c(NA, 0.3, NA, 0.9)))

  other <- local_lines(c("id,skin", "cg99999999,0.2"))
  expect_warning(read_methylation(c(first, other)), class = "cimplec_warning_file")
})

test_that("one-sample tables with the same header are named by file, or by the user", {
  lines <- c("id,beta", "cg00000029,0.5")
  paths <- c(local_lines(lines, "a.1.csv"), local_lines(lines, "b.txt"))
  expect_equal(colnames(read_methylation(paths)), c("a.1", "b"))
  expect_equal(colnames(read_methylation(c(liver = paths[1], paths[2]))), c("liver", "b"))
  expect_equal(colnames(read_methylation(paths[1])), "beta")
})

test_that("bad arguments are refused", {
  path <- local_lines(CLEAN_LINES)
  expect_error(read_methylation(), class = "cimplec_error_argument")
  expect_error(read_methylation(character()), class = "cimplec_error_argument")
  expect_error(read_methylation(NA_character_), class = "cimplec_error_argument")
  expect_error(read_methylation(path, min_coverage = -1), class = "cimplec_error_argument")
  expect_error(read_methylation("{absent}.csv"), "absent", class = "cimplec_error_file")
  expect_error(read_methylation(dirname(path)), class = "cimplec_error_file")
  expect_error(read_methylation(data.frame(CLEAN_BETAS), sheet = 2), "only to files")
  calls <- local_lines("chr1\t5\t5\t50\t1\t1", "calls.cov")
  expect_error(read_methylation(c(path, calls)), "calls.cov", class = "cimplec_error_file")
})

test_that("a text that is too long for a path is refused as such", {
  text <- strrep("0.5,", 2000)
  for (call in alist(as_view(c(local_lines(CLEAN_LINES), text)), pool_regions(CLEAN_BETAS, text))) {
    expect_no_warning(expect_error(eval(call), "too long", class = "cimplec_error_file"))
  }
})

test_that("every real sample of a format is read or refused with its cause", {
  folder <- shared_path("data", "formats")
  # Rows, columns, and the first beta with its ids.
  read <- list(
    beadstudio_goldengate_profile.txt = list(100, 10, "AATK_E63_R", "1632405013_R006_C012", 0.6471),
    bedmethyl_modbam2bed.bed.gz = list(1000, 1, "chr10:3100022", "bedmethyl_modbam2bed", 4 / 11),
    bedmethyl_modkit_HG002.bed.gz = list(1000, 1, "chr21:5216644", "bedmethyl_modkit_HG002", 0.011),
    bismark.cov.gz = list(2013, 1, "chr1:910856", "bismark", 1),
    bismark_SRR096437.cov = list(140, 1, "chr6:151920772", "bismark_SRR096437", 1),
    bismark_cytosine_report.txt = list(3, 1, "chr1:910856", "bismark_cytosine_report", 1),
    genomestudio_finalreport_epic.txt = list(21, 3, "cg00000029", "200144450018_R04C01", 0.4709),
    geo_GSE111165_processed_betas.csv = list(50, 101, "cg00000029", "200607090061_R03C01", 0.6923),
    geo_GSE158089_series_matrix_head.txt = list(6, 14, "cg00000029", "GSM4790703", 0.7996),
    mouse_mm285_suffixed_ids_betas.csv = list(2000, 1, "cg33549965_BC21", "beta_value", 0.0424),
    pyro_percent_calibration.csv = list(9, 39, "CpG#1", "0", 0.0426),
    pyro_percent_samples.csv = list(9, 34, "CpG#1", "Sample#1", 0.0426)
  )
  refused <- c(
    epicv2_probe_ids.txt = "single column",
    geo_GSE72120_signal_intensities.txt = "but intensities",
    illumina_450k_manifest_excerpt.csv = "array's manifest",
    illumina_manifest_column_names.txt = "holds no beta values",
    illumina_sample_sheet_450k.csv = "a sample sheet"
  )
  expect_setequal(list.files(folder), c(names(read), names(refused)))
  for (name in names(read)) {
    betas <- suppressMessages(read_methylation(file.path(folder, name)))
    found <- list(nrow(betas), ncol(betas), rownames(betas)[1], colnames(betas)[1])
    expect_equal(found, read[[name]][1:4], info = name)
    expect_lt(abs(betas[1] - read[[name]][[5]]), 5e-4)
    expect_true(all(betas >= 0 & betas <= 1, na.rm = TRUE), info = name)
  }
  for (name in names(refused)) {
    path <- file.path(folder, name)
    expect_error(read_methylation(path), refused[[name]], class = "cimplec_error_file")
  }
})

test_that("a forked worker can read a file after its parent has", {
  skip_on_os("windows")
  path <- local_lines(tabbed("chr1", 10L * 1:2e5, 10L * 1:2e5, 75, 9, 3), "a.cov")
  read_methylation(path, threads = 2)
  job <- parallel::mcparallel(nrow(read_methylation(path, threads = 2)))
  rows <- parallel::mccollect(job, wait = FALSE, timeout = 30)
  if (is.null(rows)) tools::pskill(job$pid, tools::SIGKILL)
  expect_equal(rows[[1]], 2e5)
})
