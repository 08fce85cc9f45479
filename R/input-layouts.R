# What cimplec knows about tables. A new format is a new row here, and a test.

# Layouts whose columns stand in a fixed order. The first row that fits is taken.
# * `header` is a pattern for the column names, or "any", or "none". Without a pattern, most
#   rows of the table must fit `CELL_PATTERNS`.
# * `roles` says what the columns hold, up to any `_`. A `position` counts from 1, a `start` from 0,
#   and `either` as the ends show. `other` counts other modifications, and `check` is a percentage
#   that the counts must give. A `level` is in percent or a beta. `.` and `n` are not read, and
#   `...` stands for any further columns.
LAYOUTS <- utils::read.table(sep = "|", header = TRUE, strip.white = TRUE, text = "
name       | header | roles
methylKit  | ^chrBase.chr.base   | . chr position strand depth percent .
BSMAP      | ratio.eff_CT_count  | chr position strand context value . . depth ...
nanopolish | s_in_group.called   | chr start . . depth methylated . .
modkit     | any  | chr start n code . strand n n . depth . methylated n other n n n n
modkit     | any  | chr start n code . strand n n . packed
modbam2bed | any  | chr start n code_long . strand n n . n . unmethylated methylated n n other
modbam2bed | any  | chr start n code_long . strand n n . n . unmethylated methylated n ...
bedMethyl  | any  | chr start n code_known . strand n n . depth percent ...
ENCODE     | any  | chr start n . . strand n n . depth percent ...
PacBio     | any  | chr start n percent ._haplotype depth ...
Bismark    | any  | chr position strand methylated unmethylated context .
Bismark    | any  | chr either n check methylated unmethylated
allc       | any  | chr position strand context methylated depth n ...
CGmap      | any  | chr strand_base position context . . methylated depth
bedGraph   | none | chr start end level
TCGA       | none | id_probe value
")

WHOLE_TEXT <- "^[0-9]+([.][0-9]+e[+][0-9]+|e[+][0-9]+)?$"
CELL_PATTERNS <- c(
  start = WHOLE_TEXT, position = WHOLE_TEXT, either = WHOLE_TEXT, end = WHOLE_TEXT, n = WHOLE_TEXT,
  depth = WHOLE_TEXT, methylated = WHOLE_TEXT, unmethylated = WHOLE_TEXT, level = "^(-?[0-9]|$)",
  chr = "^(?!cg[0-9]{5}).", strand = "^[-+.]$", strand_base = "^[CG]$",
  context = "^((non.?|m)?[ACGHNPT/]+x?|U|Unknown.*)$",
  packed = "^[0-9]+ [0-9.]+( [0-9]+){7}$", id_probe = "^(cg|ch[.]|rs)[0-9X]",
  ._haplotype = "^(total|combined|hap[12])$", code_long = "^([0-9][a-z]+[ACGTU]|mod[ACGTUN]|Xao)$",
  code_known = "^([abcefghmnoTU]|[0-9]{5}|[0-9][a-z]+[ACGTU]|mod[ACGTUN]|Xao)(,|$)"
)

# The contexts of cytosines, and bedMethyl's names for modifications. Only the rows that have
# `CONTEXT_CPG` or `CODE_5MC` are read. "CGCAT" is centred on its cytosine, and so is no CpG.
CONTEXT_CPG <- "^m?(CG|CpG).?$"
CODE_5MC <- "^(m|C|5mC|modC|[.])(,CG,0)?$"
CODE_5HMC <- "^(h|5hmC)(,CG,0)?$"
CODE_OTHER_C <- "^([cf]|21839|4mC|5fC|5caC)(,|$)"

# In any other table, the names of columns give their roles. Fractions are never ids or positions.
KEY_NAMES <- c(
  chr = "^(#|x[.])?(chr|chrom|chromosome|seqnames|rname|contig)$",
  position = "^(pos|position|mapinfo|(genomic.)?coordinate)$",
  start = "^(start|chrom.?start|begin)$", end = "^(end|chrom.?end|stop)$", strand = "^strand$",
  context = "^context$", sample = "^(sample|specimen|donor|patient|subject)s?[._ ]?(ids?|names?)?$",
  id = "^(id_ref|ilmnid|composite.element.ref|(probe|cpg|site|assay|marker|target)s?.?(id|name)?)$"
)
ID_NAME <- paste(
  c("^(x|[.]{3}1|gene|ids?|names?|hybridization.ref|)$", KEY_NAMES[c("sample", "id")]),
  collapse = "|"
)
# Columns that identify the rows better than row names that are numbers.
OWN_KEY_NAME <- paste(c("^sample.?(id|name)?$", KEY_NAMES[c("chr", "id")]), collapse = "|")
# Columns of Bioconductor's ranges, methylKit and wgbstools, whose starts count from 1.
FROM_ONE_NAME <- "^(seqnames|width|numcs|startcpg)"
# Headings of the methylation that standards are known to have, and of what may be that.
KNOWN_NAME <- "calibrator|(?<!un)known|expected|nominal|true|standard[^a-z]*$"
STANDARD_NAME <- paste0(KNOWN_NAME, "|calibrat|standard|level|methylation")

# Words in the names of counts of reads. The letters count only in tables of positions.
COUNT_WORDS <- c(
  unmethylated = "(un?|non[._ -]?)meth(ylated)?|ts(?=[0-9]*$)",
  methylated = "meth(ylated)?|cs(?=[0-9]*$)", depth = "depth|cov(erage)?|total|reads"
)
COUNT_LETTERS <- c(unmethylated = "u", methylated = "[mx]", depth = "n")

# "PVALB", "Adj_P1" and "pancreas_beta" are samples.
ONLY_VALUE_NAME <- "(^|[._ ])(avg[._ ]beta|beta[._ ]value)$|^value$"
BETA_SUFFIX <- "(?<=.)[._ ](avg[._ ])?beta([._ ]?values?)?$"
VALUE_WORD <- paste0(
  "(^|[._ %])((avg[._ ])?beta([._ ]?values?)?|value|ratio|fraction|freq(uency)?|percent(age)?|",
  "pct|methylation|level|mean)[._ (%)]*$|^(percent|pct|frac(tion)?|%)[._ ]?meth(ylated)?$"
)
PERCENT_NAME <- "(^|[^0-9 ]) *%|percent|pct(meth|(?![0-9a-z]))"
# As in "mix_10pct", a sample of a titration.
DOSE_WORD <- "(?<![a-z0-9])x?[0-9]+(p[0-9]+)?(percent|pct)"
P_VALUE_NAME <- paste(
  "detection[._ -]?(p(?![a-z])|pval|score|$)", "poobah",
  "^(p[._]?adj(ust(ed)?)?(?![a-z])|adj[._]?p$)",
  "(?<![a-z])((det[._ -]?)?[pq][._ -]?val(ue)?s?(?![a-z])|det[._]?p$)",
  sep = "|"
)
ANNOTATION_NAME <- paste(
  "^(width|strand|index|age|well|plate|batch|slide|row|n[or][.]?|number|#|unnamed[:. ]+[0-9]+)$",
  "^(mean|average|median|min|max|length|startcpg|endcpg|(n|num|no)[._ ]*(cpgs?|sites|probes))$",
  "^(auc|aupr|correlation|gc.content|difference|(delta|diff)[._ ]?(beta|meth).*|genome.build)$",
  "(?<![a-z])(n?beads|stderr|coverage|depth|reads|counts?|distance|maf|score)$",
  "(^|[._ ])(ci|conf)[._ ]?(low(er)?|up(per)?|high)$",
  sep = "|"
)
# Empty columns that are no failed samples. A separator at each line's end makes a nameless one.
EMPTY_NAME <- paste0(
  "^(x([.][0-9]+)?|[.]{3}[0-9]+|id|name|description|feature|type|notes?|comments?|genes?)?$|",
  "strand$|^ucsc|^relation.to"
)
# Alone, or joined to the name of another column.
STATISTIC_WORD <- sprintf(
  "(^|[._ ])(%1$s|p|fdr|[tz][._]?stat.*)$|^(%1$s)[._ ]",
  "sd|se|sem|std|stdev|var|variance|cv|iqr|range"
)
# "Methylated control" is a sample.
CONTROL_NAME <- "control|ctrl|standard|dna|blank|water|ntc|wga|dko|sss"

# Tables of other things, by a pattern for their first lines.
OTHER_TABLES <- c(
  "^\\W*\\[assay\\]|addressa_id" = "It is an array's manifest, and holds no beta values.",
  "sample_name.*sentrix_(id|position)(?!.*cg[0-9])" =
    "It is a sample sheet, and holds no beta values.",
  "\\b(logfc|aveexpr|meth[.]diff|intercept\\W+[ft]|diff[.]se|beta\\W+se\\W+[ptz]\\w*)\\b" =
    "It holds no beta values but test results.",
  "\\b(log_lik_ratio|mod_qual|call_prob|mod_log_prob)\\b|^bismark methylation extractor" =
    "It holds the calls of single reads, which its program can sum by position.",
  "^\\w+\t[0-9]+\t[CT][CT.]+[CT]\t[0-9]+$" =
    "It is a pat file of single reads, which wgbstools can sum by position.",
  "^track.*(methylation counts|logit transformed|CH[GH] (merged )?methylation)" =
    "It is a track of depths, of logits or of other cytosines than CpGs.",
  "endcpg\\W+target\\W+name\\W+direction" =
    "It is a UXM atlas, whose values are fractions of fragments and not beta values."
)

refuse_other_tables <- function(lines, request) {
  lines <- lines[!has_pattern(lines, "^\"?[!#^]")]
  pattern <- Find(function(pattern) any(has_pattern(lines, pattern)), names(OTHER_TABLES))
  if (!is.null(pattern) && is.null(request$columns)) abort_input(request, OTHER_TABLES[[pattern]])
}

#' The row of `LAYOUTS` that a table fits
#'
#' @param cells A character matrix, the table's first rows, without `NA`.
#' @param names Its column names, or `NULL` if they are not known yet.
#' @param request A list from [new_request()].
#' @return `NULL`, or a list of the columns' `roles`, the first `row` that fits them, and any
#'   `names` above that.
#' @noRd
find_layout <- function(cells, names, request) {
  width <- max(0, which(colSums(cells != "") > 0))
  header <- paste(names, collapse = " ")
  if (has_pattern(header, "^([VX][0-9]+ ?)+$")) header <- "none"
  for (i in seq_len(nrow(LAYOUTS))) {
    roles <- strsplit(LAYOUTS$roles[i], " ")[[1]]
    fits <- fitting_rows(cells[, seq_len(width), drop = FALSE], roles, LAYOUTS$header[i], header)
    if (!any(fits)) next
    above <- names_above(cells, fits, request)
    if (contradicts(above, roles) || contradicts(names, roles)) next
    if ("either" %in% roles) roles[2] <- coverage_role(cells[fits, 2:6], request)
    if (anyNA(roles)) next
    roles <- sub("_.*", "", roles[seq_len(ncol(cells))])
    roles[roles %in% c(".", "n", "...", NA)] <- "unread"
    return(list(roles = roles, row = which.max(fits), names = above))
  }
  NULL
}

# The names are in the row above the first that fits, or in a comment.
names_above <- function(cells, fits, request) {
  comments <- grep("^#", request$lines, value = TRUE, useBytes = TRUE)
  comments <- strsplit(sub("^# *", "", printable(comments)), "\t")
  row <- which.max(fits) - 1
  if (row > 0) cells[row, ] else Find(function(x) length(x) == ncol(cells), comments)
}

# A table may have the shape of a program's, and names that show other counts. A percentage
# that checks the counts outweighs their names.
contradicts <- function(names, roles) {
  counts <- which(roles %in% names(COUNT_WORDS) & !"check" %in% roles)
  depth <- names[which(roles == "depth")]
  is_other <- has_pattern(depth, "^(?!n|dp|.*(cov|dep|read|tot|count|call)).*[a-z]{2}")
  any(count_role(names[counts]) != roles[counts], is_other, na.rm = TRUE)
}

fitting_rows <- function(cells, roles, wanted_header, header) {
  n_more <- ncol(cells) - sum(roles != "...")
  if (n_more < 0 || (n_more > 0 && !"..." %in% roles)) {
    return(FALSE)
  }
  if (!wanted_header %in% c("any", header)) {
    return(wanted_header != "none" && has_pattern(header, wanted_header))
  }
  tested <- which(roles %in% names(CELL_PATTERNS))
  fits <- lapply(tested, function(j) has_pattern(cells[, j], CELL_PATTERNS[[roles[j]]]))
  fits <- Reduce(`&`, fits)
  # Beta values of 0 and 1 look like counts, in some rows.
  below <- cumsum(fits) > 0 & nzchar(cells[, 1])
  has_fractions <- has_pattern(cells[below, which(roles == "methylated")], "^0[.,][0-9]*[1-9]")
  fits & mean(fits[below]) >= 0.5 & !any(has_fractions)
}

#' Whether the starts of a coverage file count from 1 or from 0, or `NA` if it is none
#'
#' An end one past the start is a 0-based cytosine, or a 1-based CpG with its strands merged.
#'
#' @param cells The text of the last five columns.
#' @inheritParams find_layout
#' @noRd
coverage_role <- function(cells, request) {
  numbers <- matrix(loose_numbers(cells), ncol = 5)
  widths <- numbers[, 2] - numbers[, 1]
  name <- basename(request$path %||% "")
  is_from_zero <- has_pattern(name, "[.]zero|[.]bedgraph([.]b?gz)?$")
  if (mean(widths %in% 0:2 & fits_counts(numbers[, 3], numbers[, 4], numbers[, 5])) <= 0.5) {
    NA
  } else if (all(widths == 0) || has_pattern(name, "merged_CpG") || !is.null(request$columns)) {
    "position"
  } else if (any(has_pattern(request$lines, "^track"), widths == 2, is_from_zero)) {
    "start"
  } else {
    abort_input(
      request, "Its ends are not its starts, so its positions may count from 0 or from 1.",
      "Name it as Bismark does ({.file *.zero.cov} from 0, {.file *.merged_CpG.cov} from 1), or
       give {.code columns = c(chr = 1, start = 2, methylated = 5, unmethylated = 6)} for 0."
    )
  }
}

# Some programs round percentages down to whole numbers.
fits_counts <- function(percent, methylated, unmethylated) {
  depth <- methylated + unmethylated
  depth == 0 | (!is.na(percent) & abs(percent - 100 * methylated / depth) <= 1)
}
