quiet_view <- function(...) suppressMessages(as_view(...))

test_that("every container and orientation gives the same matrix", {
  set.seed(1)
  betas <- random_betas(37, 11)
  wide <- data.frame(sample = colnames(betas), t(betas), row.names = NULL)
  long <- data.frame(id = rownames(betas), betas, row.names = NULL)
  containers <- list(
    betas, t(betas), as.data.frame(betas), as.data.frame(t(betas)), wide, long,
    data.table::as.data.table(wide), data.table::as.data.table(long)
  )
  for (data in containers) {
    before <- data.table::copy(data)
    expect_identical(view_matrix(expect_silent(as_view(data))), betas)
    expect_identical(data, before)
  }
  skip_if_not_installed("tibble")
  expect_identical(view_matrix(as_view(tibble::as_tibble(long))), betas)
})

test_that("subsets of views equal subsets of matrices", {
  set.seed(2)
  for (case in 1:20) {
    betas <- random_betas(sample(2:300, 1), sample(2:150, 1))
    betas[sample(length(betas), 3)] <- NA
    cpgs <- sample(nrow(betas), sample(nrow(betas), 1))
    samples <- sample(ncol(betas), sample(ncol(betas), 1))
    for (data in list(betas, t(betas), as.data.frame(t(betas)))) {
      part <- subset_view(as_view(data), cpgs, samples)
      expect_identical(view_matrix(part, 2L), betas[cpgs, samples, drop = FALSE])
    }
  }
})

test_that("integer storage, one sample and missing names work", {
  percent <- matrix(1:6, 3, dimnames = list(c("cg00001", "cg00002", "cg00003"), NULL))
  expected <- matrix(as.double(1:6), 3, dimnames = list(rownames(percent), c("V1", "V2")))
  expect_identical(view_matrix(as_view(percent)), expected)
  one <- expected[, 1, drop = FALSE]
  for (data in list(one, t(one), one[, 1])) expect_identical(view_matrix(as_view(data)), one)
  colnames(percent) <- c("a", "a")
  expect_identical(as_view(percent)$sample_ids, c("a", "a"))
})

test_that("orientation follows markers, then label names, then the label count", {
  data <- matrix(0.5, 3, 4, dimnames = list(c("a", "b", "c"), c("w", "x", "y", "z")))
  expect_identical(as_view(data, markers = c("x", "y"))$cpgs_in, "columns")
  expect_identical(as_view(data, markers = c("c", "b"))$cpgs_in, "rows")
  expect_identical(as_view(data[, 1:3], samples = c(c = 1, a = 0, b = 1))$cpgs_in, "columns")
  expect_identical(as_view(data, samples = 1:4)$cpgs_in, "rows")
  expect_identical(as_view(data, cpgs_in = "columns", samples = 1:4)$cpgs_in, "columns")
  expect_message(view <- as_view(data, default = "columns"), class = "cimplec_message_orientation")
  expect_identical(view$cpgs_in, "columns")
})

test_that("probes of one site are averaged, and other ids stay whole", {
  ids <- c("cg00001_BC11", "cg00002_TC21", "cg00001_BC12", "GENE_TC11", "ch.2.123F", "GENE_TC11")
  data <- matrix(c(0.1, 0.5, 0.3, 0.2, 0.9, NA), 6, dimnames = list(ids, "s"))
  expected <- c(cg00001 = 0.2, cg00002 = 0.5, GENE_TC11 = 0.2, ch.2.123F = 0.9)
  expect_message(view <- as_view(data, "rows"), "2 sites", class = "cimplec_message_sites")
  expect_equal(view_matrix(view)[, 1], expected)
  expect_equal(view_matrix(quiet_view(t(data), "columns"))[, 1], expected)
  markers <- quiet_view(data, markers = c("absent", "cg00002_BC11", "cg00001"))
  expect_equal(view_matrix(markers)[, 1], c(cg00002_BC11 = 0.5, cg00001 = 0.2))
})

test_that("no overlap shows ids from both sides", {
  expect_error(
    as_view(random_betas(3, 2), markers = "{theirs}"), "\\{theirs\\}.*cg00000001",
    class = "cimplec_error_no_overlap"
  )
})

test_that("a SummarizedExperiment gives its betas and its sample data", {
  skip_if_not_installed("SummarizedExperiment")
  betas <- random_betas(5, 3)
  experiment <- function(...) {
    SummarizedExperiment::SummarizedExperiment(list(...), colData = data.frame(type = letters[1:3]))
  }
  same <- list(
    experiment(cn = betas * 2, Beta = betas), experiment(anything = betas),
    experiment(Meth = betas * 900, Unmeth = (1 - betas) * 900),
    experiment(M = betas * 30, Cov = betas * 0 + 30), experiment(CN = betas * 2, M = betas)
  )
  for (data in same) expect_equal(view_matrix(as_view(data)), betas)
  m_values <- experiment(M = log2(MIX$profiles / (1 - MIX$profiles)), Cov = 0 * MIX$profiles + 30)
  expect_equal(view_matrix(as_beta_view(quiet_view(m_values))), MIX$profiles)
  expect_identical(align_samples("type", as_view(same[[1]])), letters[1:3])
  expect_error(as_view(experiment(a = betas, b = betas)), class = "cimplec_error_input")
})

test_that("what is not methylation data is refused", {
  unusable <- list(
    NULL, list(1), matrix("a"), matrix(0, 0, 3), data.frame(), array(0, c(2, 2, 2)),
    data.frame(id = "a", x = I(list(1))), data.frame(id = c("a", "b"), x = c("0.5", "n.d."), y = 1),
    matrix(0.5, 2, 2, dimnames = list(c("cg000001", NA), NULL))
  )
  for (data in unusable) expect_error(as_view(data, "rows"), class = "cimplec_error_input")
  expect_error(as_view(matrix(0, 1, 1e6 + 1), "rows"), class = "cimplec_error_limit")
})

test_that("a copy has the values and their range, in pieces and on any threads", {
  values <- withr::with_seed(1, random_betas(33000, 130))
  values[c(5, 40000)] <- c(NaN, NA)
  expected <- list(values = replace(values, 5, NA), range = range(values, na.rm = TRUE))
  for (view in list(as_view(values), as_view(t(values)))) {
    for (threads in 1:2) {
      expect_true(identical(copy_view(view, threads), expected))
    }
  }
})

test_that("an ExpressionSet, as GEOquery returns it, is taken", {
  skip_if_not_installed("Biobase")
  data <- Biobase::ExpressionSet(MIX$mixed)
  data$type <- c("a", "b")
  expect_mix(MIX$profiles, data)
  expect_identical(align_samples("type", as_view(data)), c("a", "b"))
})

test_that("a repeated id is found among many unsorted ones, in any encoding", {
  withr::local_seed(1)
  ids <- sprintf("cg%08d", sample(1e5))
  n_sites <- function(ids) {
    n_cpgs(suppressMessages(as_view(stats::setNames(rep(0.5, length(ids)), ids))))
  }
  expect_equal(n_sites(ids), 1e5)
  expect_equal(n_sites(c(ids, ids[77])), 1e5)
  expect_equal(n_sites(c("b", "a", "b", "b")), 2)
  expect_equal(n_sites(c("z", "\u00e9", "a", iconv("\u00e9", "UTF-8", "latin1"))), 3)
})

test_that("ids that are marked as bytes are refused", {
  odd <- `Encoding<-`("caf\xe9", "bytes")
  betas <- `colnames<-`(random_betas(3, 2), c("a", odd))
  long <- data.frame(sample = rep(c("a", odd), each = 3), cpg = rownames(betas), beta = c(betas))
  annotated <- stats::setNames(data.frame(rownames(betas), 0.5, "x"), c("id", "a", odd))
  for (data in list(betas, long, annotated)) {
    expect_error(as_view(data), class = "cimplec_error_encoding")
  }
})
