#' What each column of a table holds, by its name and its kind
#'
#' @param columns A named list of vectors.
#' @param row_ids The table's row names if they are text, else `NULL`.
#' @inheritParams find_layout
#' @return A character vector along the columns: a role as in `LAYOUTS`, `"sample"`, or `"aside"`
#'   for what is kept as annotation.
#' @noRd
column_roles <- function(columns, row_ids, request) {
  is_cpg <- is_cpg_column(names(columns), request$markers)
  # Of a million columns of CpGs, the first ones show all that there is to see.
  judged <- which(!is_cpg | cumsum(is_cpg) <= 10 * TOP_ROWS | !is.null(request$columns))
  roles <- judged_roles(columns[judged], which(!is_cpg[judged]), row_ids, request)
  replace(rep("value", length(columns)), judged, roles)
}

judged_roles <- function(columns, odd, row_ids, request) {
  names <- names(columns)
  roles <- rep("value", length(columns))
  roles[odd] <- name_roles(columns[odd], names)
  is_value <- roles == "value"
  in_header <- (length(odd) < length(names) && names_cpgs(names[is_value])) ||
    has_markers(names[is_value], request$markers)
  if (in_header) roles[odd[has_pattern(names[odd], KEY_NAMES[["sample"]])]] <- "sample"
  stated <- stated_columns(names, request)
  roles <- key_roles(columns, roles, stated, row_ids, in_header, request)
  if (any(names(stated) %in% c("value", "methylated"))) {
    roles[roles == "value"] <- "aside"
  } else {
    odd <- setdiff(odd, stated)
    roles <- without_intensities(columns, roles, odd, row_ids, request)
    roles <- count_roles(columns, roles, odd, request)
    only <- odd[roles[odd] == "value" & has_pattern(names[odd], ONLY_VALUE_NAME)]
    if (length(only) > 0) roles[setdiff(which(roles == "value"), only)] <- "aside"
    roles[roles == "intensity"] <- "aside"
    if (in_header) roles <- without_other_numbers(columns, roles, odd, row_ids, request)
  }
  replace(roles, stated, names(stated))
}

#' The numbers of the columns that the user gave in `columns`, named by role
#' @noRd
stated_columns <- function(names, request) {
  given <- unlist(request$columns, use.names = FALSE)
  is_name <- rep(vapply(request$columns, is_text, NA), lengths(request$columns))
  found <- replace(match(given, names), !is_name, NA)
  found[is.na(found)] <- match(given[is.na(found)], seq_along(names))
  absent <- given[is.na(found)]
  if (length(absent) > 0) abort_columns(request, names, "It has no column {some_of(absent)}.")
  stats::setNames(found, rep(names(request$columns), lengths(request$columns)))
}

is_cpg_column <- function(names, markers) {
  # The quick test comes first, since there may be a million names.
  is_cpg <- nchar(names, "bytes", keepNA = FALSE) == 10 & startsWith(as.character(names), "cg")
  rest <- which(!is_cpg)
  named <- rest[has_pattern(names[rest], CPG_NAME)]
  words <- c(P_VALUE_NAME, ANNOTATION_NAME, STATISTIC_WORD, count_pattern(COUNT_WORDS))
  is_cpg[named] <- !has_pattern(names[named], paste(words, collapse = "|"))
  replace(is_cpg, rest[names[rest] %in% markers], TRUE)
}

name_roles <- function(columns, all_names) {
  names <- names(columns)
  roles <- rep("value", length(columns))
  other <- which(!.Call(ffi_is_plain_double, columns))
  roles[other[!vapply(columns[other], holds_numbers, NA)]] <- "aside"
  roles[has_pattern(names, ANNOTATION_NAME)] <- "aside"
  named <- which(has_pattern(names, STATISTIC_WORD))
  stems <- if (length(named) > 0) c("", without(paste0(VALUE_WORD, "|^(mean|avg)[._ ]"), all_names))
  roles[named[without(STATISTIC_WORD, names[named]) %in% stems]] <- "aside"
  roles[has_pattern(names, P_VALUE_NAME)] <- "unread"
  keys <- which(has_pattern(names, paste(KEY_NAMES, collapse = "|")))
  for (j in keys[roles[keys] == "aside" | vapply(columns[keys], is_whole, NA)]) {
    roles[j] <- Find(function(role) has_pattern(names[j], KEY_NAMES[[role]]), names(KEY_NAMES))
  }
  # A context may as well be "island" or "promoter".
  is_context <- vapply(columns[roles == "context"], looks_like_cpgs, NA, CELL_PATTERNS[["context"]])
  roles[roles == "context"][!is_context] <- "aside"
  spare <- which(roles == "value" & has_pattern(names, EMPTY_NAME))
  is_empty <- function(x) all(is.na(x)) || (is_text(x) && all(x %in% c(NA, "", ".", "na", "null")))
  replace(roles, spare[vapply(columns[spare], is_empty, NA)], "unread")
}

#' Leave the roles of ids and positions to those columns that identify the rows
#'
#' @param roles A character vector along the columns.
#' @param stated An integer vector from [stated_columns()]. Other keys are still found by name.
#' @param in_header A flag: the column names are CpGs, so the rows are samples.
#' @inheritParams column_roles
#' @noRd
key_roles <- function(columns, roles, stated, row_ids, in_header, request) {
  given <- intersect(names(stated), names(KEY_NAMES))
  overruled <- c(given, if ("start" %in% given) "position", if ("sample" %in% given) "id")
  roles[roles %in% overruled] <- "aside"
  roles[stated] <- ifelse(names(stated) %in% given, names(stated), "stated")
  texts <- setdiff(which(!roles %in% c("value", "unread")), stated)
  texts <- texts[vapply(columns[texts], is_text, NA)]
  keys <- if ("id" %in% given) {
    first_with(roles, "id", "sample")
  } else if (any(c("chr", "position", "start") %in% given)) {
    place_columns(roles)
  } else if (!in_header) {
    cpg_keys(columns, roles, texts, row_ids, request$markers)
  }
  if (is.null(c(keys, row_ids)) && !"sample" %in% given) {
    keys <- c(row = plate_id_column(columns, roles, texts, in_header, request))
  }
  roles[setdiff(which(roles %in% names(KEY_NAMES)), stated)] <- "aside"
  if (numbers_rows(columns[[1]], names(columns)[1])) roles[1] <- "unread"
  replace(roles, keys, names(keys))
}

# write.csv() puts row numbers first, under no name. Those of a subset have gaps.
numbers_rows <- function(column, name) {
  if (name %in% "") is_whole(column) else has_pattern(name, ID_NAME) && is_row_number(column)
}

#' The first column that has each of the roles `...`, named by role
#' @noRd
first_with <- function(roles, ...) {
  found <- stats::setNames(match(c(...), roles), c(...))
  found[!is.na(found)]
}

place_columns <- function(roles) {
  span <- if ("position" %in% roles) "position" else c("start", "end")
  first_with(roles, span, "chr", "sample", "strand", "context")
}

#' The columns, named by role, that show the rows to be CpGs, or `NULL`
#'
#' @param texts An integer vector, the columns of text.
#' @noRd
cpg_keys <- function(columns, roles, texts, row_ids, markers) {
  texts <- texts[!roles[texts] %in% c("chr", "strand", "context")]
  cpgs <- Find(function(j) names_cpgs(columns[[j]]) || any(columns[[j]] %in% markers), texts)
  if (!is.null(cpgs) && !names_cpgs(row_ids)) {
    c(id = cpgs, first_with(roles, "sample"))
  } else if (!is.null(row_ids)) {
    NULL
  } else if ("chr" %in% roles && any(c("position", "start") %in% roles)) {
    place_columns(roles)
  } else if (all(c("id", "sample") %in% roles)) {
    first_with(roles, "id", "sample")
  }
}

#' The column that names the rows, where nothing shows that they are CpGs, or nothing
#' @noRd
id_column <- function(columns, roles, texts, in_header, request) {
  names <- names(columns)
  is_unique <- function(j) j[!vapply(columns[j], anyDuplicated, 0)]
  # A number in the first column, such as a standard's methylation, may name a row as well.
  numbers <- loose_numbers(columns[[1]])
  is_first <- roles[1] == "value" && !names[1] %in% c(request$labels, request$markers) &&
    if (in_header) {
      !names_cpgs(names[1]) && !is_indicator(numbers) &&
        (is_whole(numbers) || any(numbers > BETA_LIMITS[2], has_pattern(names[1], STANDARD_NAME)))
    } else {
      has_pattern(names[1], ID_NAME) && is_whole(numbers)
    }
  named <- which(roles == "sample" | (roles == "id" & !in_header))
  named <- c(named, texts[has_pattern(names[texts], "^(ids?|names?|x|)$")])
  texts <- texts[!has_pattern(names[texts], ANNOTATION_NAME)]
  is_sample <- has_pattern(names[named], "sample")
  if (is_first && !is_row_number(columns[[1]])) texts <- c(1L, texts)
  found <- c(is_unique(named), named[is_sample], is_unique(texts), intersect(1, texts), named)
  utils::head(c(found, if (is_first) 1L), 1)
}

count_pattern <- function(words) {
  words <- paste(words, collapse = "|")
  paste0("(?<![a-z])(n|num)?[._]?(", words, ")([._ ]?(counts?|reads))?(?![a-z])")
}

#' The first of the `words` that each name has, by its role, or `NA`
#' @noRd
count_role <- function(names, words = COUNT_WORDS) {
  roles <- rep(NA_character_, length(names))
  for (role in rev(names(words))) roles[has_pattern(names, count_pattern(words[role]))] <- role
  roles
}

#' Set an array's intensities aside, or stop if they are all that it has
#'
#' @param odd An integer vector, the columns that are not known to be CpGs.
#' @inheritParams key_roles
#' @noRd
without_intensities <- function(columns, roles, odd, row_ids, request) {
  names <- names(columns)
  ids <- c(columns[roles == "id"], list(row_ids))[[1]]
  may_be_counts <- !looks_like_cpgs(ids, "^cg") || any(has_pattern(names[odd], "depth|cov|total"))
  odd <- odd[has_pattern(names[odd], paste0("signal|intensit", if (!may_be_counts) "|meth"))]
  odd <- odd[roles[odd] == "value" & vapply(columns[odd], typical_size, 0) > MAX_PERCENT]
  if (2 * length(odd) > sum(roles == "value") && !any(has_pattern(names, VALUE_WORD))) {
    abort_input(
      request, "It holds no beta values but intensities, in {some_of(names[odd], 2)}.",
      c(INTENSITY_REMEDY, "If they count reads, name them in {.arg columns}.")
    )
  }
  replace(roles, odd, "intensity")
}

#' Find counts of reads: pairs that give beta values, or the depths of the values
#'
#' @inheritParams without_intensities
#' @noRd
count_roles <- function(columns, roles, odd, request) {
  names <- names(columns)
  words <- COUNT_WORDS
  if ("chr" %in% roles) words[] <- paste0(words, "|", COUNT_LETTERS, "(?=[0-9]*$)")
  odd <- odd[roles[odd] %in% c("value", "aside") & has_pattern(names[odd], count_pattern(words))]
  odd <- odd[!has_pattern(names[odd], paste0(CONTROL_NAME, "|", VALUE_WORD))]
  odd <- odd[vapply(columns[odd], is_whole, NA)]
  found <- split(odd, factor(count_role(names[odd], words), names(words)))
  stems <- lapply(names(words), function(x) without(count_pattern(words[x]), names[found[[x]]]))
  values <- setdiff(which(roles == "value"), unlist(found))
  if (length(found$methylated) > 0 && length(c(found$depth, found$unmethylated)) > 0) {
    is_paired <- vapply(stems, identical, NA, stems[[2]]) | lengths(stems) == 0
    if (!all(is_paired, has_pattern(names[values], VALUE_WORD))) {
      abort_columns(request, names, "It has counts of reads, but not in pairs for all its samples.")
    }
    roles[values] <- "unread"
    return(replace(roles, unlist(found), rep(names(found), lengths(found))))
  }
  depths <- found$depth[has_pattern(names[found$depth], count_pattern(COUNT_WORDS[["depth"]]))]
  values <- setdiff(which(roles == "value"), depths)
  is_paired <- length(depths) == length(values) &&
    (identical(stems[[3]], "") || identical(stems[[3]], without(VALUE_WORD, names[values])))
  replace(roles, depths, if (is_paired) "depth" else "aside")
}

#' Names less a pattern, and the separators around it
#' @noRd
without <- function(pattern, names) {
  names <- sub(pattern, "", printable(names), ignore.case = TRUE, perl = TRUE)
  gsub("^[._ -]+|[._ -]+$", "", names)
}

abort_columns <- function(request, names, cause, envir = parent.frame()) {
  abort_input(request, cause, c(
    "Its columns are {some_of(printable(.names), 12)}.",
    "Say what they hold, as in {.code read_methylation(x, columns = list(id = \"probe\", sample =
     \"name\", value = \"beta\", depth = \"reads\"))}."
  ), envir = rlang::env(envir, .names = names))
}
