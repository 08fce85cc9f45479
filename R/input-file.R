#' Read methylation from files and tables
#'
#' Reads tables of beta values, M-values or percentages, or the calls of bisulfite and long-read
#' sequencing, into one matrix. The layout is recognised from the content or else refused, by the
#' same rules for text files, workbooks and data frames. Text files may be compressed with gzip,
#' bzip2 or xz. Wherever cimplec takes data it also takes paths.
#'
#' @section Tables:
#' A wide table has a row of column names and a column of ids, with CpGs in rows or in columns. A
#' long one has a column each for the sample, the CpG and the value. GEO series matrices and
#' supplements, GenomeStudio reports and TCGA's files are read as they come.
#'
#' A sample that a long table has twice, as from duplicate wells, gets two columns. If another
#' column, such as a day, tells repeated rows apart, that is an error: make it part of the samples'
#' names, or drop it.
#'
#' A plate's table may start with wells, dates or runs. Its samples are then named by a column with
#' a heading such as `Sample`, `Patient` or `Lab no.`, or else by their wells.
#'
#' * Titles and comments above the table, a row of units, rows with neither a name nor a value, and
#'   final totals or means are skipped.
#' * Numbers may have decimal commas or percent signs. `NA`, `NaN`, `null`, `n/a` and empty cells
#'   are missing. Any other text among numbers is an error. Under headings that speak of percent,
#'   values that all lie within 0 and 1.1 need a `scale`.
#' * Detection p-values are dropped, so failed probes stay in the data. A message lists any other
#'   column that is set aside: text, labels, positions, counts, intensities and statistics such as
#'   `mean` and `sd`.
#' * Values that behave like counts, flags, detection p-values or statistics of the other columns,
#'   or quite unlike a numbered series of samples, are an error under any other name. Other numbers
#'   on the scale of the samples cannot be told from a sample: name the wanted ones in `columns`.
#' * Counts such as `liver_meth` beside `liver_depth` or `liver_unmeth` give beta values and depths.
#' * Ids lose only the spaces around them. Without an id column, the chromosome and the position
#'   give `chr1:10497`. Columns `start` and `end` count from 0, as in BED, unless they are equal or
#'   come from a `GRanges`, methylKit or wgbstools. What is wider than a CpG is a region,
#'   `chr1:1001-1500`.
#'
#' Several tables are put side by side. If their CpGs differ they are joined by site (see
#' [methylation_data]), with `NA` where a file lacks one.
#'
#' @section Sequencing calls:
#' These hold one sample each, which is named after the file: Bismark's coverage files, bedGraphs
#' and cytosine reports; the bedMethyl of modkit, modbam2bed and ENCODE; and the files of
#' MethylDackel, methylKit, pb-CpG-tools, methylpy (allc), BS-Seeker2 (CGmap), BSMAP and nanopolish.
#'
#' A CpG's id is the position of its cytosine on the forward strand, from 1, and chromosome `1` is
#' `chr1`. Other modifications than 5mC and 5hmC, and other contexts than CpG, are left out. A
#' coverage file or bedGraph does not give strands, so its two rows for a CpG are pooled only where
#' they meet a reference's markers or regions; elsewhere they stay apart, with a message. The files
#' of dnmtools, BISCUIT and wgbstools that have no column names need `columns`.
#'
#' @section Files that are refused:
#' The error, of class `cimplec_error_file`, names the file and the cause. IDAT files and tables of
#' intensities must first be normalised, by sesame or minfi. A cut-off file is refused if it is
#' compressed, is a series matrix, or lacks part of its last row's cells; a plain table that was cut
#' in the last cell of a row cannot be told from a whole one.
#'
#' @param paths A character vector of file paths, or a data frame. The names of paths, if any, name
#'   the samples of files that hold one sample.
#' @param min_coverage A whole number. A beta value from fewer calls is `NA`, and a CpG without one
#'   in any sample is dropped. Data without depths is not affected.
#' @param encoding A string, the files' encoding as [iconv()] knows it, such as `"windows-1252"` or
#'   `"UTF-16"`.
#' @param columns `NULL`, or a named list that says which columns, by name or number, hold what:
#'   * `id`, the CpGs; or `chr` with `position` (from 1) or `start` (from 0), and perhaps `end`,
#'     `strand` and `context`;
#'   * `sample`, alone if the rows are samples, or beside those in a long table;
#'   * `value`, perhaps with `depth`; or `methylated` with `depth` or `unmethylated`. These may be
#'     several columns each, in the same order of samples.
#'
#'   Ids, positions and samples that it leaves out are still recognised.
#' @param sheet The name or number of a workbook's sheet, or `NULL` for the first. Workbooks need
#'   the readxl package.
#' @param pool_strands A flag: sum the calls of a CpG's two strands.
#' @param count_5hmc A flag: count 5hmC as methylated, as arrays and bisulfite sequencing do.
#' @param depth A flag: return the depths too.
#' @inheritParams methylation_data
#' @return A numeric matrix of beta values, with CpGs in rows and samples in columns. With `depth =
#'   TRUE`, a list that every function takes as data: that matrix as `beta`, and the number of calls
#'   behind each value as `depth` (`NULL` if the files have none).
#' @seealso [pool_regions()]
#' @examples
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("Sample;cg00000029;cg00000108", "liver;12,5;80", "blood;47;"), path)
#' read_methylation(path)
#'
#' calls <- tempfile(fileext = ".cov")
#' writeLines(c("chr1\t10497\t10497\t75\t9\t3", "chr1\t10525\t10525\t50\t1\t1"), calls)
#' read_methylation(c(liver = calls), min_coverage = 5, depth = TRUE)
#'
#' long <- data.frame(who = c("a", "a", "b"), gene = c("FHL2", "ELOVL2", "FHL2"), y = 1:3 / 4)
#' read_methylation(long, columns = list(sample = "who", id = "gene", value = "y"))
#' @export
read_methylation <- function(paths, min_coverage = 1, cpgs_in = "auto", scale = "auto",
                             encoding = "UTF-8", threads = NULL, columns = NULL, sheet = NULL,
                             pool_strands = TRUE, count_5hmc = TRUE, depth = FALSE) {
  check_required()
  check_flag(depth)
  if (is.factor(paths)) paths <- stats::setNames(as.character(paths), names(paths))
  if (!is_file_paths(paths) && !is.data.frame(paths)) {
    abort_argument(paths, "file paths or a data frame", "paths")
  }
  request <- new_request("paths", mget(READING_OPTIONS), cpgs_in, scale, threads)
  request$is_copied <- length(paths) == 1
  view <- read_view(paths, NULL, request)
  if (!is.null(view$depth)) view <- with_sites(view, request)
  read <- on_beta_scale(view, scale, function(view) copy_view(view, request$threads))
  if (read$range[1] > read$range[2]) {
    abort_input(c(request, view["path"]), "It holds no beta values: all are missing.")
  }
  if (depth) list(beta = read$values, depth = view_depth(view)) else read$values
}

#' A view of one file, or of several side by side
#'
#' @param paths A character vector.
#' @param finish A function of each file's view, which is called before the next file is read.
#' @inheritParams abort_input
#' @noRd
read_files <- function(paths, request, finish) {
  given_names <- rlang::names2(paths)
  paths <- check_strings(paths, request$arg)
  views <- lapply(cli::cli_progress_along(paths, "Reading files"), function(i) {
    # Left to itself, R would hold two genomes at once.
    if (i > 1 && file.size(paths[i - 1]) > LARGE_FILE_BYTES) gc()
    request$path <- paths[i]
    view <- finish(stored_view(file_storage(request), request))
    if (n_cpgs(view) == 0 && is.null(request$markers)) abort_no_calls(request)
    view
  })
  lone <- which(vapply(views, n_samples, 0L) == 1)
  ids <- vapply(views[lone], function(view) if (view$has_sample_ids) view$sample_ids else "", "")
  if (anyDuplicated(ids) || !all(nzchar(ids))) ids <- file_stems(paths[lone])
  ids <- ifelse(nzchar(given_names[lone]), given_names[lone], ids)
  views[lone] <- Map(function(view, id) {
    replace(view, c("sample_ids", "has_sample_ids"), list(id, TRUE))
  }, views[lone], ids)
  if (length(views) == 1) views[[1]] else join_views(views, paths, request)
}

LARGE_FILE_BYTES <- 1e7

#' File names without their extensions, or whole paths where those would repeat
#' @noRd
file_stems <- function(paths) {
  extensions <- paste0(
    "([.](bismark|cov|bed|bedmethyl|bedgraph|CpG_report|CGmap|txt|[ct]sv|xlsx?|gz|bgz|bz2|xz))+$"
  )
  stems <- sub(extensions, "", basename(paths), ignore.case = TRUE)
  if (anyDuplicated(stems)) paths else stems
}

#' Put the views of files side by side, joined by position or by site
#' @noRd
join_views <- function(views, paths, request) {
  has <- function(field) lengths(lapply(views, `[[`, field)) > 0
  is_placed <- has("places") | has("pooled_ids")
  if (any(is_placed) && !all(is_placed)) {
    abort(c(
      "Can't join tables of ids with calls by position: read them apart.",
      i = "Tables: {some_of(paths[!is_placed])}.", i = "Calls: {some_of(paths[is_placed])}."
    ), "file")
  }
  if (any(has("depth")) && !all(has("depth"))) {
    inform("Using no depths, since there are none in {some_of(paths[!has('depth')])}.", "depth")
  }
  joined <- join_rows(views, request)
  sample_ids <- lapply(views, `[[`, "sample_ids")
  file <- rep(seq_along(views), lengths(sample_ids))
  betas <- matrix(NA_real_, max(vapply(joined$rows, max, 0, 0)), length(file))
  depth <- if (all(has("depth"))) array(0, dim(betas))
  for (i in seq_along(views)) {
    view <- joined$views[[i]]
    betas[joined$rows[[i]], file == i] <- on_beta_scale(view, "auto", copy_view)$values
    if (!is.null(depth)) depth[joined$rows[[i]], file == i] <- view_depth(view)
  }
  samples <- list(sample_ids = unlist(sample_ids), has_sample_ids = TRUE, arg = request$arg)
  view <- refill(samples, betas, depth, places = joined$places, pooled_ids = views[[1]]$pooled_ids)
  if (is.null(joined$places)) view[c("cpg_ids", "has_cpg_ids")] <- list(joined$ids, TRUE)
  view
}

#' The `places` or `ids` of all files, and the `rows` among them of each of the `views`
#' @noRd
join_rows <- function(views, request) {
  field <- function(name) lapply(views, `[[`, name)
  joined <- if (all(lengths(field("places")) > 0)) {
    distinct_places(field("places"))
  } else if (all(vapply(field("cpg_ids"), identical, NA, views[[1]]$cpg_ids))) {
    list(ids = views[[1]]$cpg_ids, rows = lapply(field("cpg_ids"), seq_along))
  } else {
    if (is.null(views[[1]]$pooled_ids)) {
      views <- lapply(views, with_sites, replace(request, "markers", list(NULL)))
    }
    ids <- unique(unlist(field("cpg_ids")))
    list(ids = ids, rows = lapply(field("cpg_ids"), match, ids))
  }
  is_disjoint <- length(joined$ids %||% joined$places$start) == sum(lengths(joined$rows))
  if (is_disjoint && is.null(request$markers)) {
    warn(c(
      "No two of the files have a CpG in common.",
      i = "Do they name their CpGs and chromosomes in the same way?"
    ), "file")
  }
  c(joined, list(views = views))
}
