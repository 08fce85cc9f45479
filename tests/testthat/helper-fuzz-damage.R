ODD_NUMBERS <- c(0, 1, 2, 3, -1, 0.5, 14, 40, 100, 1e-300, 2^31 - 1, 1e300, NA, NaN, Inf, -Inf)

ODD_TEXT <- c(
  NA, "", " ", "NA", "1", "0.5", "target", "id", "a b", "a/b", "a\tb\nc", "{stop()}", "%s%n", "`",
  "\"", "\\", "(*[", "\u00e9\u4e2d", "cg00000001_BC11", strrep("long", c(80, 1500)),
  mapply(`Encoding<-`, c("\xc3\xa9", "a\xe9", "\xe9", "\xe9"), USE.NAMES = FALSE,
    value = c("unknown", "unknown", "latin1", "bytes")
  )
)

ODD_OBJECTS <- list(
  NULL, NA, TRUE, FALSE, c(TRUE, FALSE), numeric(), character(), 1:3, c(0.2, 0.8), letters[1:2],
  factor("a"), list(), list(1, "a"), list(a = NULL), matrix(0, 0, 0), matrix(1), matrix("a"),
  array(0.5, c(2, 2, 2)), data.frame(), data.frame(a = 1), 1i, as.raw(1), as.Date("2020-01-01"),
  identity, emptyenv(), y ~ x
)

one_of <- function(x) x[[sample.int(length(x), 1)]]

# One position, a few, most or all.
some_positions <- function(n) sample.int(n, min(n, pick(1, 1, 3, ceiling(0.8 * n), n)))

# A value to pass in place of `x`. The package's own objects are replaced, never edited.
damage <- function(x, inputs) {
  if (is.data.frame(x)) x <- as.data.frame(x)
  if (!is_plain(x) || stats::runif(1) < 0.15) {
    return(pick(
      one_of(ODD_OBJECTS), one_of(ODD_NUMBERS), one_of(ODD_TEXT),
      inputs[[one_of(setdiff(names(FUZZ_INPUTS), "train"))]]
    ))
  }
  if (length(dim(x)) == 2) {
    pick(damage_cells, damage_cells, damage_margin, damage_margin, recast_table, wrap_table)(x)
  } else if (is.list(x)) {
    pick(damage_vector(x), replace(x, 1, list(damage(x[[1]], inputs))))
  } else if (is_input_file(x)) {
    replace(x, 1, damage_file(x[1]))
  } else {
    pick(damage_values, damage_values, damage_vector)(x)
  }
}

is_plain <- function(x) {
  kinds <- c("numeric", "integer", "logical", "character", "factor", "matrix", "data.frame", "list")
  class(x)[1] %in% kinds && length(x) > 0 && NROW(x) > 0
}

damage_values <- function(x) {
  if (is.factor(x)) x <- as.character(x)
  odd <- if (is.character(x)) ODD_TEXT else if (is.logical(x)) c(NA, TRUE, FALSE) else ODD_NUMBERS
  replace(x, some_positions(length(x)), pick(one_of(odd), one_of(odd), one_of(odd), x[1], NA))
}

odd_index <- function(n) {
  pick(0, 1, seq_len(min(n, pick(2, 3, 4, 7))), -1, rep(1, n), c(1, seq_len(n)), sample.int(n))
}

damage_vector <- function(x) {
  pick(
    x[odd_index(length(x))], x[odd_index(length(x))], as.list(x), as.matrix(x), t(x), I(x),
    factor(as.character(x), c("unused", unique(as.character(x)))), as.character(x),
    seq_along(x), stats::setNames(x, damage_values(as.character(seq_along(x))))
  )
}

damage_cells <- function(x) {
  if (is.data.frame(x)) {
    columns <- some_positions(ncol(x))
    x[columns] <- lapply(x[columns], pick(damage_values, damage_values, factor, as.character))
    return(x)
  }
  if (!is.numeric(x)) {
    return(damage_values(x))
  }
  lines <- pick(row, col)(x)
  pick(
    damage_values(x), replace(x, lines %in% some_positions(max(lines)), one_of(ODD_NUMBERS)),
    replace(x, lines == 2, x[lines == 1][seq_len(sum(lines == 2))]),
    replace(x, stats::runif(length(x)) < pick(0.1, 0.5, 0.9), NA),
    x * one_of(ODD_NUMBERS), round(x), stats::qlogis(pmin(pmax(x, 0), 1))
  )
}

damage_margin <- function(x) {
  margin <- pick(1, 2)
  index <- odd_index(dim(x)[margin])
  if (stats::runif(1) < 0.5) {
    return(if (margin == 1) x[index, , drop = FALSE] else x[, index, drop = FALSE])
  }
  ids <- pick(NULL, damage_values(dimnames(x)[[margin]] %||% character(dim(x)[margin])))
  if (!is.data.frame(x)) {
    dimnames(x) <- replace(dimnames(x) %||% list(NULL, NULL), margin, list(ids))
  } else if (margin == 2) {
    names(x) <- ids
  } else {
    rownames(x) <- if (!anyNA(ids) && !anyDuplicated(ids)) ids
  }
  x
}

recast_table <- function(x) {
  pick(
    t(x), unname(as.matrix(x)), as.data.frame(x), data.table::as.data.table(x), x[, 1], x[1, ],
    as.list(as.data.frame(x)), as.table(as.matrix(x)), is.na(x), `mode<-`(as.matrix(x), "character")
  )
}

wrap_table <- function(x) {
  x <- as.matrix(pick(damage_cells, damage_margin)(x))
  if (anyNA(unlist(dimnames(x)))) dimnames(x) <- NULL
  pick(DelayedArray::DelayedArray(x), SummarizedExperiment::SummarizedExperiment(list(x)))
}

is_input_file <- function(x) is.character(x) && isTRUE(startsWith(x[1], "in-"))

# The path of a damaged copy.
damage_file <- function(path) {
  bytes <- readBin(path, "raw", file.size(path))
  at <- sample.int(length(bytes), 1)
  # R's own reader trusts the bytes of a saved object, so those are only cut off.
  if (endsWith(path, ".rds") || stats::runif(1) < 0.2) {
    writeBin(bytes[seq_len(pick(0, at))], "damaged")
    return("./damaged")
  }
  lines <- readLines(path)
  at <- sample.int(length(lines), 1)
  cells <- strsplit(lines[at], "[,\t]")[[1]]
  cells[some_positions(length(cells))] <- pick(one_of(ODD_TEXT), one_of(ODD_NUMBERS))
  edited <- replace(lines, at, paste(cells, collapse = if (grepl("\t", lines[at])) "\t" else ","))
  lines <- pick(edited, edited, lines[-at], lines[odd_index(length(lines))])
  writeLines(lines, "damaged", useBytes = TRUE)
  "./damaged"
}
