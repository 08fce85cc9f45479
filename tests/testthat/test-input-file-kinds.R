with_column <- function(name, cells) paste(CLEAN_LINES, c(name, cells), sep = ",")

test_that("p-values are dropped, and other columns are set aside with a message", {
  for (name in c("blood Detection Pval", "padj", "p.adjust_BH", "adj.P.Val")) {
    p_values <- local_lines(with_column(name, c(0, 0.01, 0)))
    expect_identical(expect_silent(read_methylation(p_values)), CLEAN_BETAS)
  }
  others <- list(
    Gene = c("RBL2", NA, "FHL2"), MAPINFO = c(1, 1, 0), Batch = c(7, 8, 9),
    Passed = c(TRUE, FALSE, TRUE), `blood Methylated signal` = c(928.5, 5432, 300)
  )
  for (name in names(others)) {
    path <- local_lines(with_column(name, others[[name]]))
    expect_message(betas <- read_methylation(path), name, class = "cimplec_message_file")
    expect_identical(betas, CLEAN_BETAS)
  }
})

test_that("samples are kept whatever their name, and when they failed", {
  names <- c("PVALB", "Adj_P1", "P_adjacent", "pancreas_beta", "Methylated control", "{stop()}")
  for (name in names) {
    expect_equal(colnames(read_lines_as_betas(with_column(name, c(1, 1, 0))))[3], name)
  }
  expect_equal(unname(read_lines_as_betas(with_column("skin", rep("", 3)))[, 3]), rep(NA_real_, 3))
  expect_equal(colnames(read_lines_as_betas(c("id,a_Beta,b_Beta", "cg00000029,0,1"))), c("a", "b"))
})

test_that("a label among the CpGs is set aside", {
  lines <- c("Sample,cg00000029,cg00000108,cg00000109,glia", "a,0.1,0.2,0,1", "b,0.3,0.4,1,0")
  expect_equal(rownames(read_lines_as_betas(lines)), rownames(CLEAN_BETAS))
})

test_that("tables of other things are refused", {
  expect_refused(c("id,gene", "cg00000029,RBL2"), "no beta values")
  expect_refused(c("id,a Methylated,a Unmethylated", "cg00000029,928,5432"), "intensities")
  expect_refused(c("chr,pos,a,b", "chr1,100,12,3"), "may hold counts")
  expect_refused(c("id,logFC,t,P.Value,B", "cg00000029,-0.8,5.2,0.001,3.2"), "test results")
})
