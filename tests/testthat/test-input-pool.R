list2env(MIX, environment())

coverage_file <- function(at, modified, chr = "chr1", depth = 1000, env = parent.frame()) {
  lines <- tabbed(chr, at, at, 100 * modified / depth, modified, depth - modified)
  local_lines(lines, "a.cov", env = env)
}

test_that("both strands of a CpG count, unless that is turned off", {
  top <- rep(c(TRUE, FALSE), 30)
  report <- local_lines(c(rbind(
    tabbed("chr1", position, "+", methylated * top, (1000 - methylated) * top, "CG", "CGA"),
    tabbed("chr1", position + 1L, "-", methylated * !top, (1000 - methylated) * !top, "CG", "CGT")
  )))
  expect_equal(expect_mix(by_position, report, samples = "s1")$fit$markers, 60)
  expect_identical(rownames(read_methylation(report)), sites)
  apart <- read_methylation(report, pool_strands = FALSE)
  expect_identical(rownames(apart), paste0("chr1:", position + !top))

  path <- coverage_file(c(10, 11, 21, 30, 31), c(1, 9, 2, 1, 3), depth = c(2, 10, 8, 4, 4))
  view <- as_view(path, markers = paste0("chr1:", c(10, 20, 30, 31)))
  expect_equal(c(view_matrix(view)), c(10 / 12, 1 / 4, 1 / 4, 3 / 4))
  expect_equal(c(view_depth(view)), c(12, 8, 4, 4))
  view <- as_view(path, markers = "chr1:10", reading = list(pool_strands = FALSE))
  expect_equal(c(view_depth(view)), 2)
})

test_that("chromosome 1 is chr1, on either side", {
  expect_mix(by_position, coverage_file(position, methylated, "1"), samples = "s1")
  expect_mix(`rownames<-`(profiles, paste0("1:", position)), `rownames<-`(mixed, sites))
  named <- new_places(c("1", "Chr2", "X", "MT", "chrM", "GL000220.1", "chr1_random"), 1:7)$chr
  expect_identical(named, c("chr1", "chr2", "chrX", "chrM", "chrM", "GL000220.1", "chr1_random"))
})

test_that("ids are places only if they are whole ones", {
  ids <- c("chr1:5", "HLA:A:7-90", "chr1:", "chr1:9-5", "chr1:5x", ":5", "1:99999999999", NA, "cg1")
  expected <- list(chr = c("chr1", "HLA:A"), start = c(5L, 7L), end = c(5L, 90L))
  expect_identical(id_places(ids), lapply(expected, `[`, 1:9))
})

test_that("a region of an atlas pools the reads of its CpGs", {
  atlas <- data.frame(chr = "chr1", start = position - 1L, end = position + 32L, profiles)
  shift <- 18 * sign(profiles[, "C"] - profiles[, "A"])
  reads <- rep(methylated, each = 4) + c(1, -1 / 3, -1 / 3, -1 / 3) * rep(shift, each = 4)
  calls <- coverage_file(rep(position, each = 4) + c(0L, 10L, 20L, 30L), reads)
  by_id <- `rownames<-`(profiles, paste0(sites, "-", position + 32))
  for (reference in list(local_csv(atlas, row.names = FALSE), `rownames<-`(atlas, NULL), by_id)) {
    expect_mix(reference, calls, samples = "s1", tolerance = 0.003)
  }
})

test_that("pooling equals summing the calls in each region", {
  withr::local_seed(1)
  for (case in 1:5) {
    calls <- replicate(2, simplify = FALSE, {
      depth <- sample(9, 400, replace = TRUE)
      chr <- sample(1:3, 400, replace = TRUE)
      data.frame(chr, at = sample(5000, 400), depth, modified = stats::rbinom(400, depth, 0.4))
    })
    bed <- data.frame(chr = sample(1:2, 30, replace = TRUE), start = sample(5000, 30))
    bed$end <- bed$start + sample(3:400, 30)
    total <- function(field) {
      vapply(calls, function(x) {
        inside <- outer(bed$chr, x$chr, "==") & outer(bed$start, x$at, "<") &
          outer(bed$end, x$at, ">=")
        c(inside %*% x[[field]])
      }, numeric(30))
    }
    depth <- total("depth")
    dimnames(depth) <- list(paste0("chr", bed$chr, ":", bed$start + 1, "-", bed$end), c("a", "b"))
    expected <- list(beta = replace(total("modified") / depth, depth == 0, NA), depth = depth)
    expected <- lapply(expected, function(x) x[rowSums(depth) > 0, ])
    here <- environment()
    paths <- vapply(calls, function(x) coverage_file(x$at, x$modified, x$chr, x$depth, here), "")
    names(paths) <- c("a", "b")
    expect_equal(pool_regions(paths, bed), expected)
    expect_equal(pool_regions(read_methylation(paths, depth = TRUE), rownames(depth)), expected)
  }
  expect_equal(pool_regions(paths, local_lines(c("# tiles", do.call(tabbed, bed)))), expected)
  expect_equal(pool_regions(paths, cbind(number = 1:30, bed)), expected)
  expect_equal(view_depth(as_view(expected, markers = rownames(depth))), expected$depth)
  expect_error(pool_regions(paths, c("chr1:1-9", "FHL2")), "FHL2", class = "cimplec_error_argument")
  skip_if_not_installed("GenomicRanges")
  expect_equal(pool_regions(paths, GenomicRanges::GRanges(rownames(depth))), expected)
})

test_that("a manifest joins probe ids to positions, and a wrong build is named", {
  calls <- coverage_file(position, methylated)
  manifest <- data.frame(IlmnID = probes, CHR = "1", MAPINFO = position, Genome_Build = "37")
  join <- function(data, markers = probes) as_view(data, markers = markers, manifest = manifest)
  expect_betas(view_matrix(join(calls)), probes, methylated / 1000)
  expect_mix(profiles, calls, manifest = manifest, genome = "hg19", samples = "s1")
  expect_betas(view_matrix(join(mixed, sites)), sites, mixed)
  expect_error(deconvolute(profiles, calls), "manifest", class = "cimplec_error_manifest")
  moved <- function(n) coverage_file(position + 7 * (1:60 > n), methylated, env = parent.frame())
  expect_warning(join(moved(20)), class = "cimplec_warning_genome")
  expect_snapshot(join(moved(3)), error = TRUE)
})

test_that("a right sample at low depth is no poor fit", {
  withr::local_seed(1)
  here <- environment()
  reads <- function() stats::rbinom(60, 6, mixed[, "s1"])
  paths <- replicate(20, coverage_file(position, reads(), depth = 6, env = here))
  expect_gte(mean(suppressWarnings(deconvolute(by_position, paths))$fit$status == "ok"), 0.85)
})

test_that("depth follows its betas through orientations, orders, subsets and replicates", {
  depth <- mixed * 0 + 1:120
  betas <- replace(mixed, 2, NA)
  expected <- replace(depth, 2, 0)
  expect_identical(view_depth(as_view(betas, depth = depth[60:1, 2:1])), expected)
  expect_identical(view_depth(as_view(t(betas), depth = unname(t(depth)))), expected)
  expect_identical(view_depth(as_view(betas, depth = data.frame(id = probes, depth))), expected)
  part <- subset_view(as_view(betas, depth = depth, markers = probes[9:1]), 2:3, 2)
  expect_identical(view_depth(part), expected[8:7, 2, drop = FALSE])
  expect_null(view_depth(as_view(betas)))

  twice <- suppressMessages(as_view(c(cg00001 = 1, cg00001 = 0), depth = c(1, 3)))
  expect_equal(c(view_matrix(twice), view_depth(twice)), c(0.25, 4))
  for (wrong in list(depth[-1, ], t(depth), -depth, replace(depth, 1, NA))) {
    expect_error(view_depth(as_view(betas, depth = wrong)), class = "cimplec_error_depth")
  }
})

test_that("depth meets a table of positions by position, in whatever order it comes", {
  depth <- `rownames<-`(mixed * 0 + 101:220, sites)
  placed <- function(values) data.frame(chr = 1, pos = position, values, row.names = NULL)
  for (shuffled in list(depth[60:1, ], placed(depth)[60:1, ])) {
    expect_equal(view_depth(as_view(placed(mixed), depth = shuffled)), depth)
  }
})

test_that("a value without a call is missing", {
  depth <- replace(mixed * 0 + 9, 61, 0)
  expect_equal(view_matrix(as_view(mixed, depth = depth)), replace(mixed, 61, NA))
  table <- data.frame(id = probes[1:2], a_beta = c(0, 0.5), a_cov = c(0, 10))
  expect_betas(read_quietly(table), probes[2], 0.5)
})

test_that("experiments give their ranges as ids, and their counts as depth", {
  skip_if_not_installed("SummarizedExperiment")
  experiment <- SummarizedExperiment::SummarizedExperiment
  counts <- matrix(methylated)
  ranges <- GenomicRanges::GRanges(paste0("1:", position + 0:1, c(":+", ":-")))
  objects <- list(
    experiment(list(methylated = counts, unmethylated = 1000 - counts), rowRanges = ranges),
    # As methrix stores its calls.
    experiment(
      list(beta = counts / 1000, cov = counts * 0 + 1000),
      rowData = data.frame(chr = "chr1", start = position, strand = "*")
    )
  )
  for (data in objects) {
    expect_betas(view_matrix(as_view(data)), sites, counts / 1000)
    expect_betas(view_depth(as_view(data, markers = sites[2:1])), sites[2:1], c(1000, 1000))
  }
  expect_null(as_view(experiment(list(Meth = round(9e3 * mixed), Unmeth = mixed * 0 + 900)))$depth)
})

test_that("a BSseq object's sites are its ids", {
  skip_on_cran()
  skip_if_not_installed("bsseq")
  calls <- bsseq::BSseq(
    chr = rep("chr1", 60), pos = position, M = matrix(methylated), Cov = matrix(1000, 60),
    sampleNames = "s1"
  )
  expect_mix(by_position, calls, samples = "s1")
})

test_that("a reference from coverage files may have its markers on either strand", {
  both <- c(rbind(position, position + 1L))
  calls <- rep(methylated, each = 2)
  coverage <- local_lines(tabbed("chr1", both, both, calls / 10, calls, 1000 - calls), "s1.cov")
  expect_message(read_methylation(coverage), class = "cimplec_message_strands")
  # Each CpG is followed at once by an unmethylated one, which a guanine's marker must not meet.
  report <- local_lines(c(
    tabbed("chr1", both, c("+", "-"), calls, 1000 - calls, "CG", "CGC"),
    tabbed("chr1", position + 2L, "+", 0, 1000, "CG", "CGA")
  ))
  expect_no_message(read_methylation(report))
  at_guanines <- `rownames<-`(profiles, paste0("chr1:", position + 1L))
  for (data in c(coverage, report)) expect_mix(at_guanines, data, samples = "s1")
})

test_that("the blocks of wgbstools start at their first cytosine", {
  calls <- data.frame(chr = "chr1", pos = c(11, 15), meth = c(0, 8), depth = 8)
  blocks <- data.frame(chr = "chr1", start = 11, end = 16, startCpG = 1, endCpG = 3)
  expect_betas(pool_regions(calls, blocks)$beta, "chr1:11-16", 0.5)
})

test_that("the blocks of wgbstools count from 1, with a header or without", {
  calls <- data.frame(chr = "chr1", pos = c(101, 111, 201), meth = c(4, 0, 1), depth = 4)
  blocks <- tabbed("chr1", c(101, 201), c(113, 231), c(7, 12), c(9, 15))
  for (header in list(NULL, tabbed("#chr", "start", "end", "startCpG", "endCpG"))) {
    pooled <- pool_regions(calls, local_lines(c(header, blocks), "blocks.bed"))
    expect_betas(pooled$beta, c("chr1:101-113", "chr1:201-231"), c(0.5, 0.25))
  }
})

test_that("the names and scores of a BED file are not taken for the indices of blocks", {
  calls <- data.frame(chr = "chr1", pos = c(101, 111, 201), meth = c(4, 0, 1), depth = 4)
  regions <- function(...) tabbed("chr1", c(100, 200), c(113, 231), ...)
  files <- list(
    regions(1:2, 500), regions(1:2, c(5, 12)), regions(1:2, 1:2),
    c(tabbed("#chrom", "chromStart", "chromEnd", "name", "score"), regions(c(7, 12), c(9, 15))),
    c(tabbed("#chrom", "chromStart", "chromEnd"), regions("x", 500)),
    c(tabbed("#chr", "from", "to", "width", "start", "end"), regions(c(13, 31), 50, 400))
  )
  for (lines in files) {
    pooled <- pool_regions(calls, local_lines(lines, "scored.bed"))
    expect_betas(pooled$beta, c("chr1:101-113", "chr1:201-231"), c(0.5, 0.25))
  }
})

test_that("a bedGraph of counts starts from 0 without its track line too", {
  lines <- tabbed("chr1", c(100, 110), c(101, 111), c(75, 50), c(3, 2), 1:2)
  betas <- read_lines_as_betas(lines, name = "a_CpG.bedGraph")
  expect_betas(betas, c("chr1:101", "chr1:111"), c(0.75, 0.5))
})

test_that("depths may have samples that are called like keys, and are no file", {
  betas <- `colnames<-`(MIX$mixed, c("donor", "patient"))
  depth <- as.data.frame(betas * 0 + 30)
  expect_mix(MIX$profiles, betas, depth = depth)
  expect_error(deconvolute(MIX$profiles, betas, depth = "a.csv"), class = "cimplec_error_argument")
})

test_that("other contexts than CpG are left out however they are called", {
  for (context in list(c("CpG", "non-CpG"), c("CG", "CHG/CHH"), c("mCG", "mCH"))) {
    calls <- data.frame(chr = "chr1", pos = c(11, 15), meth = c(3, 0), cov = 4, context)
    expect_betas(read_quietly(calls), "chr1:11", 0.75)
  }
})
