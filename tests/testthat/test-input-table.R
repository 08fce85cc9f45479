list2env(MIX, environment())

# The same table as a data frame, as a file, and as read.csv() gives that file.
expect_read_as <- function(table, expected, ...) {
  path <- local_csv(table, row.names = FALSE)
  for (data in list(table, path, utils::read.csv(path))) {
    testthat::expect_equal(read_quietly(data, ...), expected)
  }
}

expect_table_refused <- function(table, cause) {
  for (data in list(table, local_csv(table, row.names = FALSE))) {
    testthat::expect_error(read_quietly(data), cause, class = "cimplec_error")
  }
}

long <- data.frame(sample = rep(colnames(mixed), each = 60), cpg = probes, beta = c(mixed))
wide <- data.frame(id = probes, mixed, row.names = NULL)

test_that("a long table keeps its samples apart", {
  expect_read_as(long, mixed)
  expect_read_as(stats::setNames(long, c("variable", "Var1", "value")), mixed)
  expect_read_as(cbind(long, gene = "A", pval = 0.001), mixed)
  expect_read_as(rbind(long, long), cbind(mixed, mixed))
  expect_mix(profiles, long)
  expect_mix(profiles, local_csv(long, row.names = FALSE))
  assays <- transform(long, cpg = sub("cg0+", "assay ", cpg))
  expect_read_as(assays, `rownames<-`(mixed, paste("assay", 1:60)))
  expect_table_refused(long[c(1:120, 1), ], "not one value")
  expect_table_refused(data.frame(seq = "chr1", at = position, mixed, row.names = NULL), "in \"at")
  expect_table_refused(transform(long, sample = rep(1:2 / 4, each = 60)), "differ in \"sample")
  expect_table_refused(data.frame(id = probes, donor = 41:100, host = 7.5), "may number samples")
  expect_table_refused(data.frame(who = rep(1041:1042, each = 60), long[-1]), "differ in \"who")
  expect_table_refused(data.frame(long[-1], visit = long$sample)[c(1:62), ], "differ in \"visit")
})

test_that("repeats in a long table are wells of one sample, unless a column tells them apart", {
  twice <- rbind(long, transform(long, beta = beta / 2))
  both <- cbind(mixed, mixed / 2)
  half <- rep(1:2, each = 120)
  expect_read_as(cbind(twice, Well = LETTERS[half]), both)
  expect_read_as(twice[-121, ], replace(both, 121, NA))
  expect_table_refused(cbind(twice, Position = half), "differ in \"Position")
  expect_table_refused(cbind(twice, day = 7 * half), "differ in \"day")
  expect_table_refused(cbind(patient = "P1", long), "differ in \"sample")
  expect_read_as(transform(long, sample = paste0(sample, c("", " "))), mixed)
})

test_that("a long table of calls has its strands pooled, and keeps every sample", {
  calls <- data.frame(
    sample = rep(c("a", "b"), each = 4), chr = "chr1", pos = c(10, 11, 20, 21),
    strand = c("+", "-"), meth = 1:8, depth = 10
  )
  expect_betas(read_quietly(calls[-8, ]), c("chr1:10", "chr1:20"), cbind(c(3, 7), c(11, 14)) / 20)
  far <- data.frame(sample = rep(c("a", "b"), c(200, 1)), chr = 1, pos = 10 * 1:201, beta = 0.5)
  expect_identical(as_view(far, markers = "chr1:10")$sample_ids, c("a", "b"))
})

test_that("naming some columns leaves the others their meaning", {
  expect_read_as(long, mixed, columns = list(id = "cpg", value = "beta"))
  expect_read_as(stats::setNames(long, c("who", "cpg", "beta")), mixed, columns = c(sample = 1))
  expect_error(
    read_quietly(stats::setNames(long, c("who", "cpg", "y")), columns = c(id = 2, value = 3)),
    "differ in \"who", class = "cimplec_error_input"
  )
  calls <- data.frame(
    chr = 1, at = c(10, 11, 20), strand = c("+", "-", "+"), context = c("CG", "CG", "CHH"),
    m = 1:3, n = 10
  )
  columns <- c(position = "at", methylated = "m", depth = "n")
  expect_betas(read_quietly(calls, columns = columns), "chr1:10", 0.15)
  expect_error(read_quietly(calls[-1], columns = columns), "both chromosomes and positions")
  numbered <- stats::setNames(wide, c("id", "3", "2"))
  expect_betas(read_quietly(numbered, columns = list(value = 2)), probes, mixed[, 1])
  expect_betas(read_quietly(numbered, columns = list(value = "2")), probes, mixed[, 2])
  plate <- data.frame(Tube = c("a", "b"), FHL2 = c(0.1, 0.2), ELOVL2 = 0.5, row.names = c(3L, 8L))
  read <- read_quietly(local_csv(plate), columns = c(sample = "Tube"))
  expect_identical(dimnames(read), list(c("FHL2", "ELOVL2"), c("a", "b")))
})

test_that("row names that R made up do not displace a column of ids", {
  plate <- data.frame(Sample = colnames(mixed), t(mixed), row.names = NULL)
  expect_equal(read_quietly(plate[c(1, 1, 2), ]), mixed[, c(1, 1, 2)])
  unknown <- `rownames<-`(data.frame(who = long$sample, long[-1]), paste0("part.", 1:120))
  expect_error(read_quietly(unknown), "differ in \"who", class = "cimplec_error_input")
})

test_that("an unknown layout is refused with its columns, and read once they are named", {
  unknown <- stats::setNames(cbind(long, 30), c("who", "what", "much", "deep"))
  expect_table_refused(unknown, "who(.|\n)*columns = ")
  columns <- list(sample = "who", id = 2, value = "much", depth = "deep")
  expected <- list(beta = mixed, depth = 0 * mixed + 30)
  expect_read_as(unknown, expected, columns = columns, depth = TRUE)
  expect_error(read_methylation(unknown, columns = c(id = "none")), "none", class = "cimplec_error")
  expect_error(read_methylation(unknown, columns = c(ids = 1)), class = "cimplec_error_argument")
  expect_snapshot(read_methylation(unknown), error = TRUE)
})

test_that("positions are ids, in a data frame as in a file", {
  table <- data.frame(chr = "chr1", pos = position, mixed, row.names = NULL)
  expected <- `rownames<-`(mixed, sites)
  expect_read_as(table, expected)
  expect_mix(by_position, table)
  expect_read_as(data.frame(chr = 1, start = position - 1, end = position, table[3:4]), expected)
  expect_read_as(data.frame(chr = 1, start = position, end = position, table[3:4]), expected)
  expect_read_as(cbind(seqnames = 1, start = position, end = position + 1, table[3:4]), expected)
  expect_read_as(data.frame(chr = "chr1", pos = position, long[-2]), expected)
})

test_that("a strand or a context beside the values changes only what it speaks of", {
  table <- data.frame(chr = "chr1", pos = position, mixed, row.names = NULL)
  expected <- `rownames<-`(mixed, sites)
  expect_read_as(cbind(table, strand = "-"), expected)
  expect_read_as(cbind(table, context = c("CGI", "Shore", "CpG island")), expected)
  spans <- data.frame(chr = 1, start = c(9, 99), end = c(11, 200), strand = "-", meth = 3, cov = 10)
  expect_betas(read_quietly(spans), c("chr1:10", "chr1:100-200"), c(0.3, 0.3))
  expect_table_refused(transform(spans, end = 50), "damaged")
})

test_that("a word in one cell loses no sample", {
  wide$s2[3] <- "n.d."
  expect_table_refused(wide, "n.d.")
  wide$s2 <- "n.d."
  expect_table_refused(wide, "n.d.")
})

test_that("samples go by their names, be they numbers or repeated, and not by their wells", {
  table <- data.frame(Well = c("A1", "A2"), Sample = c(1041, 1e5), t(mixed), row.names = NULL)
  expect_identical(rownames(expect_mix(profiles, table)$proportions), c("1041", "100000"))
  table$Sample <- "S1"
  expect_read_as(table, `colnames<-`(mixed, c("S1", "S1")))
  table$Sample <- c(1.1, 1.2)
  expect_read_as(table, `colnames<-`(mixed, c("1.1", "1.2")))
  total <- data.frame(Well = "Total", Sample = NA, t(rowSums(mixed)))
  expect_read_as(rbind(table, total), `colnames<-`(mixed, c("1.1", "1.2")))
  table$Sample <- c("007", "08")
  expect_identical(colnames(read_quietly(local_csv(table))), table$Sample)
  path <- local_csv(`rownames<-`(t(mixed), c(20, 10)))
  for (data in list(path, utils::read.csv(path), utils::read.csv(path, row.names = 1))) {
    expect_identical(as_view(data)$sample_ids, c("20", "10"))
  }
})

test_that("numeric sample ids match a shuffled sheet, however the tables were read", {
  donors <- `rownames<-`(train_data[, 1:20], 1e4 + seq_len(nrow(train_data)))
  sheet <- data.frame(id = rownames(donors), cell_type = train_targets$cell_type)[409:1, ]
  paths <- c(local_csv(donors), local_csv(sheet, row.names = FALSE))
  for (first in list(NULL, 1)) {
    view <- as_view(utils::read.csv(paths[1], row.names = first))
    aligned <- align_samples(utils::read.csv(paths[2]), view)
    expect_identical(aligned$cell_type, as.character(train_targets$cell_type))
  }
})

test_that("assays may have the lab's names, and standards their methylation as ids", {
  assays <- c("CD4 pyro", "FOXP3-2", "3")
  values <- rbind(c(4.5, 7, 3), c(20.5, 18, 31), c(95, 99, 91))
  table <- stats::setNames(data.frame(c(0, 12.5, 100), values), c("Input DNA", assays))
  path <- local_csv(table, row.names = FALSE)
  for (data in list(table, path, utils::read.csv(path))) {
    reading <- list(columns = c(sample = 1))
    view <- suppressMessages(as_view(data, markers = assays, reading = reading))
    expected <- matrix(t(values) / 100, 3, dimnames = list(assays, c("0", "12.5", "100")))
    expect_equal(view_matrix(as_beta_view(view)), expected)
  }
  names(table)[-1] <- paste0("CpG", 1:3)
  expect_read_as(table, `rownames<-`(expected, names(table)[-1]))
})

test_that("assays that read.csv() respells are found in a plate with more wells than assays", {
  for (assays in list(paste0("CpG#", 1:3), paste("Pyro", c("A", "B", "C")))) {
    wells <- `colnames<-`(profiles[1:9, ], assays)
    plate <- data.frame(Sample = letters[1:9], wells, check.names = FALSE)
    view <- as_view(utils::read.csv(local_csv(plate, row.names = FALSE)), markers = assays)
    expect_equal(view_matrix(view), `colnames<-`(t(wells), letters[1:9]))
  }
})

test_that("samples may be called T and N, and a percentage may be 100.3", {
  whole <- `colnames<-`(round(100 * mixed), c("T", "N"))
  expect_equal(read_quietly(local_csv(whole)), whole / 100)
  expect_equal(read_quietly(local_csv(replace(100 * mixed, 2, 100.3))), replace(mixed, 2, 1.003))
})

test_that("a table in percent is never read as betas", {
  lines <- c("sample,cg00000001,cg00000002,cg00000003", "a,0.5,0.9,40", "b,0.7,0.4,55")
  expect_refused(lines, "unlike \"cg00000003\"")
  expect_equal(unname(read_lines_as_betas(lines, scale = "percent")[, "a"]), c(0.005, 0.009, 0.4))
  expect_refused(c("sample,cg00000001,cg00000002", "a,1,80%", "b,50%,20%"), "percent signs")
  headed <- c("Sample,CpG1 (%),CpG2 (%)", "a,0.9,0.4")
  expect_refused(headed, "speak of percentages")
  expect_equal(c(read_lines_as_betas(headed, scale = "percent")), c(0.009, 0.004))
  expect_equal(c(read_lines_as_betas(c("id,0%,50 %", "cg00000001,0.1,0.4"))), c(0.1, 0.4))
})

test_that("counts are never taken for percentages", {
  reads <- rep(c(18, 5, 20), 20)
  depth <- rep(c(20, 25, 40), 20)
  table <- data.frame(chr = "chr1", pos = position, reads, depth)
  pairs <- list(
    c("a_METH", "a_DEPTH"), c("methylated_count", "total_count"), c("X", "N"), c("a.M", "a.Cov"),
    c("numCs1", "coverage1"), c("n_meth", "n_reads")
  )
  for (pair in pairs) {
    names(table)[3:4] <- pair
    read <- read_quietly(local_csv(table, row.names = FALSE), depth = TRUE)
    expect_betas(read$beta, sites, reads / depth, info = pair[1])
    expect_betas(read$depth, sites, depth, info = pair[1])
  }
  expect_table_refused(stats::setNames(table, c("chr", "pos", "hits", "tries")), "may hold counts")
  expect_table_refused(stats::setNames(table, c("chr", "pos", "a_meth", "b_cov")), "not in pairs")
  expect_table_refused(stats::setNames(table, c("chr", "pos", "depth", "meth")), "do not fit")
  expect_table_refused(data.frame(id = probes, a = paste0(1:60, ",", 61:120)), "pairs of counts")
  expect_table_refused(cbind(wide, hits = reads), "hits.* may hold counts")
  crossed <- data.frame(id = probes, m1 = reads, m2 = 1, d2 = 4, d1 = depth)
  columns <- list(methylated = c("m1", "m2"), depth = c("d1", "d2"))
  expect_betas(read_quietly(crossed, columns = columns), probes, cbind(reads / depth, 0.25))
  valued <- data.frame(id = probes, s1_beta = mixed[, 1], s1_cov = depth, row.names = NULL)
  expect_betas(read_quietly(valued, depth = TRUE)$depth, probes, depth)
  beside <- data.frame(id = probes, meth = reads, total = depth, percent_meth = 100 * reads / depth)
  expect_betas(read_quietly(beside), probes, reads / depth)
  expect_betas(read_quietly(beside[-2]), probes, reads / depth)
})

test_that("statistics are set aside by name, or refused by their values", {
  three <- cbind(mixed, s3 = profiles[, 1])
  table <- data.frame(id = probes, three, row.names = NULL)
  sd <- apply(three, 1, stats::sd)
  expect_read_as(cbind(table, Mean = rowMeans(three), SD = sd, s1_sd = sd), three)
  expect_table_refused(cbind(table, centre = rowMeans(three)), "centre.* may hold statistics")
  expect_table_refused(cbind(table, spread = round(sd, 3)), "spread.* may hold statistics")
  expect_table_refused(cbind(table, trust = sd / 100), "trust.* may hold p-values")
  expect_table_refused(cbind(wide, s1_conf = sd, s2_conf = rev(sd)), "s2_conf.* may hold something")
  patients <- stats::setNames(table, c("id", "P1_SD", "P2_PD", "beta"))
  expect_read_as(patients, `colnames<-`(three, names(patients)[-1]))
})

test_that("related samples are kept, and other columns beside them are not", {
  withr::local_seed(1)
  near <- function(x) round(pmin(abs(x + stats::rnorm(60, sd = 0.03)), 1), 3)
  a <- profiles[, 1]
  b <- profiles[, 2]
  related <- cbind(CD4 = a, CD4_effector = near(a), CD8 = b, CD8_effector = near(b))
  series <- cbind(P1 = near(a), P2 = near(a), P3 = near(a))
  others <- cbind(series, pool = near(a), blank = round(stats::runif(60) / 200, 4))
  for (kept in list(related, others)) expect_read_as(data.frame(id = probes, kept), kept)
  table <- data.frame(id = probes, series, row.names = NULL)
  named <- cbind(table, sd_P1 = b / 9, AUC = b, Probe_maf = b / 2, Description = NA, deltaBeta = b)
  expect_read_as(named, series)
  expect_table_refused(cbind(table, trust = stats::runif(60)), "trust.* may hold something")
  expect_table_refused(cbind(wide, s3 = a, noise = b / 9), "noise.* may hold something")
  expect_table_refused(cbind(table, hyper = 0:1), "hyper.* may hold flags")
  expect_table_refused(data.frame(id = probes, freqC = a, freqT = 1 - a), "freqT.* may hold")
  bounds <- data.frame(id = probes, a, a_low = 0.9 * a, b, b_low = 0.9 * b)
  expect_table_refused(bounds, "a_low.* may hold")
  expect_table_refused(data.frame(id = probes, beta = a / 9, se = b / 9, p = b), "test results")
})

test_that("depths are no percentages, even if some reach 100", {
  withr::local_seed(1)
  depths <- replace(matrix(stats::rnbinom(180, 4, mu = 25), 60), 1:3 * 60, c(80, 95, 100))
  expect_table_refused(data.frame(id = probes, pmin(depths, 100)), "may hold counts")
  whole <- round(100 * profiles)
  table <- data.frame(chr = "chr1", pos = position, whole, row.names = NULL)
  expect_read_as(table, by_position)
  expect_table_refused(cbind(table, seen = pmin(depths[, 1], 100)), "seen.* may hold counts")
})

test_that("a row of units is no sample, and may give the scale", {
  table <- data.frame(Sample = colnames(mixed), t(mixed), row.names = NULL)
  expect_read_as(rbind("-", table), mixed)
  expect_read_as(rbind(c("unit", rep("[%]", 60)), table), mixed / 100)
  expect_read_as(rbind(c("s0", rep("-", 60)), table), cbind(s0 = NA, mixed))
})

test_that("a code for NA among percentages is found wherever it is", {
  percent <- matrix(rep_len(100 * mixed, 3000), dimnames = list(sprintf("cg%08d", 1:3000), "a"))
  table <- data.frame(id = rownames(percent), replace(percent, 2, -1))
  expect_error(read_quietly(table), "codes for NA", class = "cimplec_error_scale")
})

test_that("a workbook is read like a text file", {
  skip_if_not_installed("readxl")
  skip_if_not_installed("openxlsx")
  path <- withr::local_tempfile(fileext = ".xlsx")
  table <- data.frame(Sample = colnames(mixed), 100 * t(mixed))
  openxlsx::write.xlsx(table, path)
  expect_mix(profiles, path)
  sheets <- list(Notes = "Run 7", Results = table)
  book <- openxlsx::buildWorkbook(sheets, startRow = 3, startCol = 2)
  openxlsx::writeData(book, "Results", "Pyrosequencing, plate 7", startCol = 2)
  openxlsx::saveWorkbook(book, path, overwrite = TRUE)
  expect_equal(read_quietly(path, sheet = "Results"), mixed)
  expect_message(try(read_methylation(path), silent = TRUE), "only the `sheet` \"Notes\"")
  expect_error(read_methylation(path, sheet = 3), class = "cimplec_error_file")
})

test_that("added columns, reshaping and shuffling give the clean table or a classed error", {
  withr::local_seed(1)
  extras <- alist(
    count = stats::rpois(n, sample(c(8, 30, 400), 1)), text = sample(letters, n, replace = TRUE),
    p_value = stats::rbeta(n, 0.05, 60), statistic = stats::rnorm(n, sd = 4),
    spread = apply(values, 1, stats::sd), centre = rowMeans(values)
  )
  n_read <- 0
  for (case in 1:60) {
    betas <- round(random_betas(sample(25:60, 1), sample(3:6, 1)), 3)
    values <- betas * sample(c(1, 100), 1)
    shape <- sample(c("rows", "columns", "long"), 1)
    if (shape == "columns") values <- t(values)
    table <- data.frame(id = rownames(values), values, row.names = NULL)
    if (shape == "long") {
      table <- data.frame(cpg = table$id, sample = colnames(values)[col(values)], beta = c(values))
    }
    n <- nrow(table)
    # Among CpGs any name may be one, so a further fraction is harmless only beside markers.
    markers <- if (shape == "columns") rownames(betas)
    kinds <- sample(if (shape == "long") 1:4 else seq_along(extras), sample(0:2, 1))
    for (kind in kinds) table[[paste(sample(letters, 6), collapse = "")]] <- eval(extras[[kind]])
    table <- table[sample(n), ]
    path <- local_csv(table, row.names = FALSE)
    results <- lapply(list(path, utils::read.csv(path)), function(data) {
      tryCatch(
        view_matrix(suppressMessages(as_beta_view(as_view(data, markers = markers)))),
        cimplec_error = function(error) NULL
      )
    })
    info <- paste(case, shape, toString(names(extras)[kinds]))
    expect_equal(results[[1]], results[[2]], info = info)
    if (!is.null(results[[1]]) || length(kinds) == 0) {
      n_read <- n_read + 1
      expect_equal(dim(results[[1]]), dim(betas), info = info)
      expect_equal(results[[1]][rownames(betas), colnames(betas)], betas, info = info)
    }
  }
  expect_gt(n_read, 30)
})
