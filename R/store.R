# Raise this when a fit changes in a way that older versions of the package would misread.
FIT_FORMAT_VERSION <- 1L

SAVE_FORMATS <- c("lz4", "gzip", "bzip2", "xz", "nocomp")

# Keeps a result's file name within the 255 bytes that file systems allow.
MAX_TARGET_CHARACTERS <- 40

#' Save and load fits
#'
#' `save_object()` writes a fit, or any R object, to a file, and `load_object()` reads it back.
#' A save is atomic: if it fails or is interrupted, a file that was there stays as it was. A file
#' that is replaced keeps its permissions, and a symbolic link is followed.
#'
#' Every format is an RDS file, and [readRDS()] opens all but `"lz4"`. That one is the fastest of
#' the compressed formats, and needs the archive package. Without the package the default is
#' `"gzip"`, and a `file_name` that ends in `.lz4` is changed, with a warning, to end in `.gzip`.
#'
#' Every format has a checksum, which `load_object()` verifies first, so a file that is damaged or
#' cut off is refused. For that, `"nocomp"` is a gzip file that holds its contents uncompressed.
#' Plain RDS files also load, but have no checksum: save those again to give them one.
#'
#' `load_object()` tells the format from the file's contents. It also reads signature fits that
#' CimpleG saved, which then print and deconvolute. A fit carries a format version, and one from a
#' later cimplec that this one could misread is refused. As with any RDS file, load only what you
#' trust.
#'
#' @param object Any R object.
#' @param file_name A string, the file's path. No extension is added.
#' @param file_format A string: `"lz4"`, `"gzip"`, `"bzip2"`, `"xz"` or `"nocomp"` (uncompressed).
#' @return `save_object()` returns `NULL`, invisibly. `load_object()` returns the object.
#' @examples
#' path <- tempfile(fileext = ".rds")
#' save_object(train_targets, path, "gzip")
#' identical(load_object(path), train_targets)
#' unlink(path)
#' @export
save_object <- function(object, file_name, file_format = "lz4") {
  check_required()
  force(object)
  check_path(file_name)
  if (missing(file_format) && !has_lz4()) {
    file_format <- "gzip"
    file_name <- gzip_name(file_name)
  }
  write_object(object, file_name, check_choice(file_format, SAVE_FORMATS))
  invisible()
}

#' @rdname save_object
#' @export
load_object <- function(file_name) {
  check_required()
  path <- check_file(file_name)
  # readRDS() would build an object from damaged bytes before it reached their checksum.
  object <- with_plain_file(path, function(plain) {
    # Its warnings are of whole objects, such as text that was saved in another locale.
    tryCatch(readRDS(plain), error = function(error) {
      abort("{.file {file_name}} is damaged, or not a saved R object.", "file", parent = error)
    })
  })
  if (inherits(object, "CimpleG")) adopt_fit(object, file_name) else object
}

has_lz4 <- function() requireNamespace("archive", quietly = TRUE)

gzip_name <- function(file_name) {
  renamed <- sub("[.]lz4$", ".gzip", file_name, ignore.case = TRUE)
  if (renamed != file_name) {
    warn("Saving as {.file {renamed}}, since lz4 needs the {.pkg archive} package.", "format")
  }
  renamed
}

write_object <- function(object, path, format) {
  if (format == "lz4") require_package("archive", "to write lz4 files")
  write_atomically(path, function(temporary) {
    with_connection(save_connection(temporary, format), function(output) {
      open(output, "wb")
      saveRDS(object, output)
    })
    check_packed(temporary, if (format == "nocomp") "gzip" else format)
  })
}

save_connection <- function(path, format) {
  switch(format,
    lz4 = archive::file_write(path, "wb", filter = "lz4"),
    gzip = gzfile(path),
    bzip2 = bzfile(path),
    xz = xzfile(path),
    # A plain RDS file has no checksum. Level 0 stores the bytes as they are, and adds one.
    nocomp = gzfile(path, compression = 0)
  )
}

#' Check the version of a loaded fit, and give one of CimpleG's our class
#'
#' @param fit A list of class `CimpleG`.
#' @param file_name A string.
#' @noRd
adopt_fit <- function(fit, file_name) {
  version <- fit[["format_version"]]
  if (!is.null(version) && !is_number_within(version, 1, FIT_FORMAT_VERSION)) {
    abort(c(
      "{.file {file_name}} holds a fit of format version {some_of(version)}.",
      i = "This cimplec reads up to version {FIT_FORMAT_VERSION}. Update it to load the fit."
    ), "version")
  }
  if (is.null(version) && is.null(fit[["signatures"]])) {
    warn(c(
      "{.file {file_name}} holds tidymodels workflows, which cimplec can't use.",
      i = "Train the models again to predict or deconvolute."
    ), "version")
    return(fit)
  }
  class(fit) <- union("cimplec_fit", class(fit))
  fit
}

#' Make the folder for results and try it, before any time is spent on training
#'
#' @param save_dir A string.
#' @noRd
check_save_dir <- function(save_dir) {
  check_path(save_dir)
  dir.create(save_dir, showWarnings = FALSE, recursive = TRUE)
  probe <- tempfile(".cimplec-", path.expand(save_dir))
  on.exit(unlink(probe, expand = FALSE))
  strictly(file.create(probe), "Can't write into {.arg save_dir}, {.file {save_dir}}.", "write")
  invisible(save_dir)
}

#' Save a fit under a new name in `save_dir`, or warn
#'
#' @param fit A fit.
#' @param save_dir A string.
#' @param save_format One of `SAVE_FORMATS`.
#' @return The path, or `NULL` if nothing was saved, invisibly.
#' @noRd
save_fit <- function(fit, save_dir, save_format) {
  if (save_format == "lz4" && !has_lz4()) save_format <- "gzip"
  invisible(tryCatch(
    write_unused(fit, file.path(save_dir, result_name(fit)), save_format),
    error = function(error) {
      warn(c(
        "The fit is returned, but was not saved. Save it with {.fn save_object}.",
        x = "{conditionMessage(error)}"
      ), "write")
      NULL
    }
  ))
}

result_name <- function(fit, time = Sys.time()) {
  target <- if (length(fit$results) == 1) names(fit$results) else "multitargets"
  target <- substr(gsub("[[:cntrl:]/\\\\:*?\"<>|]", "_", target), 1, MAX_TARGET_CHARACTERS)
  paste0(
    "CimpleG_results_target-", target, "_model-", fit$method, "_t-", format(time, "%Y%m%d-%H%M%S")
  )
}

#' Write to `<stem>.rds.<format>`, or if that is taken `<stem>-2.rds.<format>` and so on
#'
#' Jobs that end in the same second want the same name. Only one of them can make its lock folder.
#'
#' @param object Any object.
#' @param stem,format Strings.
#' @noRd
write_unused <- function(object, stem, format, attempt = 1) {
  path <- paste0(stem, if (attempt > 1) paste0("-", attempt), ".rds.", format)
  lock <- path.expand(paste0(path, ".lock"))
  has_lock <- dir.create(lock, showWarnings = FALSE)
  if (has_lock) on.exit(unlink(lock, recursive = TRUE, expand = FALSE))
  if ((!has_lock && dir.exists(lock)) || file.exists(path)) {
    return(write_unused(object, stem, format, attempt + 1))
  }
  write_object(object, path, format)
}
