# Real data and the peers' answers cannot be shipped. `make test` points at them if it finds them.
shared_path <- function(...) {
  folder <- Sys.getenv("CIMPLEC_SHARED")
  testthat::skip_if(!nzchar(folder), "the shared data folder is absent")
  file.path(folder, ...)
}

read_shared <- function(...) readRDS(shared_path(...))

# Checks that `compute(threads)` gives the same bits on every vector path and thread count.
expect_reproducible <- function(compute) {
  on.exit(cimplec:::select_vector_path())
  expected <- compute(1L)
  for (path in cimplec:::VECTOR_PATHS) {
    cimplec:::select_vector_path(path)
    testthat::expect_identical(compute(2L), expected, info = path)
  }
}

# Uniform betas with Illumina-style ids, CpGs in rows.
random_betas <- function(n_cpgs, n_samples) {
  ids <- list(sprintf("cg%08d", seq_len(n_cpgs)), sprintf("s%03d", seq_len(n_samples)))
  matrix(stats::runif(n_cpgs * n_samples), n_cpgs, dimnames = ids)
}

skip_without_child_process <- function() {
  testthat::skip_if_not_installed("callr")
  testthat::skip_if(nzchar(Sys.getenv("CIMPLEC_EMULATED")), "an emulated R can't start another")
}
