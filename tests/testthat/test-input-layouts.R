list2env(MIX, environment())
betas <- methylated / 1000
unmethylated <- 1000 - methylated
start <- position - 1L

bed <- function(name, ..., strand = "+", at = position) {
  tabbed("chr1", at - 1L, at, name, 1000, strand, at - 1L, at, "255,0,0", ...)
}
modkit <- function(code, modified, other = 0, depth = 1000, ...) {
  percent <- 100 * modified / depth
  bed(code, depth, percent, modified, depth - modified - other, other, 0, 0, 0, 0, ...)
}

test_that("every layout of calls gives a CpG the same id, value and depth", {
  pacbio <- tabbed("chr1", start, position, 100 * betas, "Total", 1000, methylated, unmethylated, 5)
  files <- list(
    bedgraph = c("track type=bedGraph", tabbed("chr1", start, position, 100 * betas)),
    fractions = tabbed("1", start, position + 1, betas),
    from_one = tabbed("chr1", position, position, betas),
    wgbstools = c(
      tabbed("chr", "start", "end", "startCpG", "endCpG", "a"),
      tabbed("chr1", position, position + 1, 1:60, 2:61, betas)
    ),
    bed_table = c("#chrom\tchromStart\tchromEnd\ta", tabbed(1, start, position, betas)),
    methylkit = c(
      tabbed("chrBase", "chr", "base", "strand", "coverage", "freqC", "freqT"),
      tabbed("chr1.1", "chr1", position + 0:1, c("F", "R"), 1000, 100 * betas, 100 - 100 * betas)
    ),
    methylkit_data = c(
      tabbed("chr", "start", "end", "strand", "coverage1", "numCs1", "numTs1"),
      tabbed("chr1", position, position, "+", 1000, methylated, unmethylated)
    ),
    pacbio = c("##pileup-mode=model", "#chrom\tbegin\tend\tmod_score\ttype\tcov\ta\tb\tc", pacbio),
    old_pacbio = pacbio,
    encode = bed("s", 1000, 100 * betas),
    encode4 = bed("s", 1000, 100 * betas, "CG", "CG", 12),
    modkit = modkit("m,CG,0", methylated, strand = c("+", "-"), at = position + 0:1),
    cut_modkit = bed("m", 1000, 100 * betas, methylated, unmethylated, 0),
    modbam2bed = bed("5mC", 1020, 100 * betas, unmethylated, methylated, 15, 5, 0),
    allc = tabbed(1, position + 0:1, c("+", "-"), "CGT", methylated, 1000, 1),
    cgmap = tabbed("chr1", c("C", "G"), position + 0:1, "CG", "CG", betas, methylated, 1000),
    bsmap = c(
      "chr\tpos\tstrand\tcontext\tratio\teff_CT_count\tC_count\tCT_count\tCI_lower",
      tabbed("chr1", position, "+", "CG", betas, 999.5, methylated, 1000, 0.1)
    ),
    nanopolish = c(
      "chromosome\tstart\tend\tnum_motifs_in_group\tcalled_sites\tcalled_sites_methylated\tf\tseq",
      tabbed("chr1", start, start, 1, 1000, methylated, betas, "split-group")
    ),
    f5c = c(
      "chromosome\tstart\tend\tnum_cpgs_in_group\tcalled_sites\tcalled_sites_methylated\tf\tseq",
      tabbed("chr1", start, start, 1, 1000, methylated, betas, "ACGT")
    ),
    like_a_report = c(
      tabbed("chr", "pos", "strand", "meth", "total", "context", "bases"),
      tabbed("chr1", position, "+", methylated, 1000, "CG", "CGA")
    ),
    headed_report = c(
      tabbed("chr", "pos", "strand", "count methylated", "count non-methylated", "context", "tri"),
      tabbed("chr1", position, "+", methylated, unmethylated, "CG", "CGA")
    ),
    dss = c(tabbed("chr", "pos", "N", "X"), tabbed("chr1", position, 1000, methylated))
  )
  for (name in names(files)) {
    path <- local_lines(files[[name]], "a.bed")
    has_header <- !startsWith(files[[name]][1], "chr1") && !startsWith(files[[name]][1], "1")
    has_comments <- name %in% c("bedgraph", "pacbio")
    frame <- if (!has_comments) list(utils::read.delim(path, header = has_header))
    for (data in c(list(path), frame)) {
      read <- read_quietly(data, depth = TRUE)
      expect_betas(read$beta, sites, betas, info = name)
      expect_equal(unique(c(read$depth)), if (match(name, names(files)) > 5) 1000, info = name)
    }
  }
})

test_that("layouts that hold something else, or can't be told, are refused", {
  refused <- list(
    "single reads" = c("chromosome,strand,start,end,read_name,log_lik_ratio", "1,+,5,5,r,2.1"),
    "single reads" = c("Bismark methylation extractor version v0.24", "r1\t+\tchr1\t50\tZ"),
    "track of depths" = c("track description=\"a CpG methylation counts\"", "1\t4\t5\t30"),
    "other cytosines" = c("track description=\"a CHH methylation levels\"", "1\t4\t5\t50\t1\t1"),
    "UXM" = c("chr,start,end,startCpG,endCpG,target,name,direction,B", "1,5,90,1,5,B,x,U,0.8"),
    "test results" = c("chr,start,end,strand,pvalue,qvalue,meth.diff", "chr1,5,5,+,0.01,0.02,25.5"),
    # BISCUIT, wgbstools and dnmtools write no names, and their numbers could be anything.
    "no column names" = tabbed("chr1", start, position, betas, 30),
    "no column names" = tabbed("chr1", start, position + 1, 12, 30),
    "no column names" = tabbed("chr1", start, "+", "CpG", betas, 30),
    "like depths" = tabbed("chr1", start, position, c(80, 10:68 %/% 2 + 15 * (1:59 > 55))),
    "partly negative" = tabbed("chr1", start, position, c(-1, 100 * betas[-1])),
    "may hold counts" = c(
      "#chr\tstart\tend\tname\tbeta_est\tstrand\tunmod\tmod\tno_snp\tsnp\tcoverage",
      tabbed("chr1", start, position, ".", betas, "+", unmethylated %/% 20, 9, 0, 2, 30)
    )
  )
  for (i in seq_along(refused)) expect_refused(refused[[i]], names(refused)[i])
  columns <- c(chr = 1, start = 2, strand = 3, value = 5, depth = 6)
  expect_betas(read_lines_as_betas(refused[[9]], columns = columns), sites, betas)
  eaten <- utils::read.delim(local_lines(tabbed("chr1", position, position, 50, 1, 1)))
  expect_error(read_methylation(eaten), "header = FALSE", class = "cimplec_error_input")
})

test_that("beta values of 0 and 1 do not make a table one of counts", {
  table <- data.frame(
    chr = "chr1", pos = position[1:3], strand = "+", context = "CG", ratio = c(1, 0, 0.8),
    eff_CT_count = 10, C_count = c(10, 0, 8), CT_count = 10
  )
  other <- stats::setNames(table[1:7], c(names(table)[1:4], "beta", "coverage", "nreads"))
  for (data in list(table, local_csv(table, row.names = FALSE))) {
    expect_betas(read_quietly(data), sites[1:3], table$ratio)
  }
  expect_betas(read_quietly(other, columns = c(value = 5)), sites[1:3], table$ratio)
  expect_null(layout_roles(other, new_request("data")))
  unnamed <- data.frame(V1 = probes[1:2], V2 = c(10, 20), V3 = c(11, 50), V4 = c(80, 3))
  expect_betas(read_quietly(unnamed), probes[1:2], unnamed[-1] / 100)
  # Early versions of BSMAP give two bases on either side.
  table$context <- c("AACGT", "CGCAT", "CGCGA")
  expect_error(read_quietly(table), "no calls of CpG", class = "cimplec_error_input")
})

test_that("`columns` finds the names above a known layout, and no names in a row of calls", {
  rows <- tabbed("chr1", position, position, 100 * betas, methylated, unmethylated)
  columns <- c(chr = "seq", position = "from", methylated = "yes", unmethylated = "no")
  for (first in c("seq", "#seq")) {
    lines <- c(tabbed(first, "from", "to", "pct", "yes", "no"), rows)
    expect_betas(read_lines_as_betas(lines, columns = columns), sites, betas)
  }
  wordy <- tabbed("chr1", position, "top", "CG", "pass", methylated, 1000)
  columns <- c(chr = 1, position = 2, methylated = 6, depth = 7)
  expect_betas(read_lines_as_betas(wordy, columns = columns), sites, betas)
})

test_that("fractions in the place of bedMethyl's percentages are known by the depth", {
  expect_betas(read_lines_as_betas(bed("s", 30, betas)), sites, betas)
  expect_betas(read_lines_as_betas(bed("s", 1000, methylated / 1000)), sites, betas / 100)
})

test_that("a first position written as 1e+05 loses no row", {
  lines <- c("chr1\t1e+05\t1e+05\t75\t9\t3", "chr1\t100010\t100010\t50\t1\t1")
  expect_betas(read_lines_as_betas(lines), c("chr1:100000", "chr1:100010"), c(0.75, 0.5))
})

test_that("a bedGraph's NA and modbam2bed's nan are missing values", {
  lines <- tabbed("chr1", start[1:3], position[1:3], c(0.5, NA, NA))
  expect_betas(read_lines_as_betas(lines), sites[1:3], c(0.5, NA, NA))
  lines <- bed("5mC", c(10, 1), c("50.00", "nan"), at = c(101, 201))
  expect_betas(read_lines_as_betas(lines), "chr1:101", 0.5)
})

test_that("only the codes of CpG methylation are read from bedMethyl", {
  lines <- modkit(c("m", "m,CHH,0", "T", "16450"), c(5, 1, 1, 1), depth = 10, at = 1:4 * 10L)
  expect_betas(read_lines_as_betas(lines), "chr1:10", 0.5)
  hemi <- modkit(c("-,-,C", "m,m,C", "-,-,C"), c(20, 19, 1), depth = 20, at = c(100L, 200L, 200L))
  expect_refused(hemi, "no calls of CpG methylation")
})

test_that("5hmC counts as methylated unless that is turned off", {
  hydroxy <- round(methylated / 4)
  five <- methylated - hydroxy
  files <- list(
    c(rbind(modkit("h", hydroxy, five), modkit("m", five, hydroxy))), modkit("m", five, hydroxy),
    c(bed("5mC", 1000, five / 10), bed("5hmC", 1000, hydroxy / 10)),
    bed("5mC", 1000, five / 10, unmethylated, five, 0, 0, hydroxy)
  )
  for (lines in files) {
    expect_betas(read_lines_as_betas(lines), sites, betas)
    expect_betas(read_lines_as_betas(lines, count_5hmc = FALSE), sites, five / 1000)
  }
  expect_mix(by_position, local_lines(files[[1]]), samples = "s1")
  with_4mc <- c(modkit("21839", hydroxy, five), modkit("m", five, hydroxy))
  expect_betas(read_lines_as_betas(with_4mc), sites, five / 1000)
})

test_that("TCGA's files are read", {
  paths <- c(
    local_lines(tabbed(probes, mixed[, 1]), "s1.txt"),
    local_lines(tabbed(probes, mixed[, 2]), "s2.txt")
  )
  expect_equal(read_quietly(paths), mixed)
  kinds <- c("Beta_value", "Gene_Symbol", "Chromosome", "Genomic_Coordinate")
  barcodes <- c("TCGA-00-0001-01A", "TCGA-00-0002-01A")
  legacy <- read_lines_as_betas(c(
    paste(c("Hybridization REF", rep(barcodes, each = 4)), collapse = "\t"),
    paste(c("Composite Element REF", kinds, kinds), collapse = "\t"),
    tabbed(probes, mixed[, 1], "GENE", 16, position, mixed[, 2], "GENE", 16, position)
  ))
  expect_equal(legacy, `colnames<-`(mixed, barcodes))
  expect_betas(read_lines_as_betas(c(
    tabbed("Composite Element REF", "Beta_value", "Chromosome", "Start", "End", "Position_to_TSS"),
    tabbed(probes, betas, "chr16", position, position + 1, c("-12", "."))
  )), probes, betas)
})

test_that("betas are found beside intensities, and above another section", {
  expect_betas(read_lines_as_betas(c(
    tabbed("ID_REF", "VALUE", "Unmethylated signal", "Methylated signal", "Detection Pval"),
    tabbed(probes, betas, 9000 * (1 - betas), 9000 * betas, 0)
  )), probes, betas)
  for (n in c(3, 200)) {
    ids <- sprintf("cg%08d", seq_len(n))
    expect_betas(read_lines_as_betas(c(
      "[Header]", "GSGX Version\t1.9.0", "[Sample Methylation Profile]",
      tabbed("TargetID", "A.AVG_Beta", "A.Detection Pval"), tabbed(ids, 0.25, 0),
      "[Control Probe Profile]", tabbed("Index", "TargetID", "ProbeID", "A.Signal_Grn"),
      tabbed(1:9, "STAINING", 123, 400)
    )), ids, rep(0.25, n))
  }
})
