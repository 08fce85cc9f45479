# R's default of a minute is too short for a manifest.
DOWNLOAD_TIMEOUT_SECONDS <- 3600

#' List or delete downloaded files
#'
#' References, masks and manifests are downloaded on first use and kept in
#' `tools::R_user_dir("cimplec", "cache")`, which the environment variable `R_USER_CACHE_DIR` moves.
#' A file enters the cache whole and checked, or not at all, so jobs that run at once can use one
#' cache. What you delete is downloaded again when it is needed, except a manifest that came from
#' [add_manifest()].
#'
#' @section Without a network:
#' Fetch the files elsewhere, from the addresses that [list_references()] or the error gives, and
#' put them in one folder under their own names. Pass that folder, or its address on a server of
#' yours, as `mirror`, or set the environment variable `CIMPLEC_MIRROR` to it.
#'
#' @param files A character vector of names from `cimplec_cache()`, or `NULL` for all.
#' @return A data frame of each `file`, its size in `bytes`, when it was `stored` and its `path`.
#'   `clear_cimplec_cache()` returns the rows of the files that it deleted, invisibly.
#' @examples
#' cimplec_cache()
#' @export
cimplec_cache <- function() {
  paths <- list.files(cache_folder(), all.files = TRUE, full.names = TRUE, no.. = TRUE)
  new_frame(
    file = basename(paths), bytes = file.size(paths), stored = file.mtime(paths), path = paths
  )
}

#' @rdname cimplec_cache
#' @export
clear_cimplec_cache <- function(files = NULL) {
  cached <- cimplec_cache()
  files <- check_strings(files %||% cached$file, "files")
  if (!all(files %in% cached$file)) {
    abort("The cache has no file named {some_of(setdiff(files, cached$file))}.", "argument")
  }
  cached <- cached[cached$file %in% files, ]
  strictly(file.remove(cached$path), "Can't clear {.file {cache_folder()}}.", "write")
  invisible(cached)
}

cache_folder <- function() tools::R_user_dir("cimplec", "cache")

#' The path of a file in the cache, fetched if it is absent or fails its checksum
#'
#' @param url A string, the file's own address.
#' @param mirror The user's `mirror`: a folder, an address or `NULL`.
#' @param sha256 A string, or `NULL` if the file may change. Only for files stored as they come.
#' @param name A string, as for [add_to_cache()].
#' @param check A function of the fetched file's path, which aborts if the file is unsound.
#' @noRd
cached_file <- function(url, mirror = NULL, sha256 = NULL, name = basename(url), check = identity) {
  mirror <- if (is.null(mirror)) Sys.getenv("CIMPLEC_MIRROR") else check_path(mirror)
  is_sound <- function(path) {
    file.exists(path) && (is.null(sha256) || cli::hash_file_sha256(path) == sha256)
  }
  path <- find_in_cache(name)
  if (!is.null(path) && is_sound(path)) {
    return(path)
  }
  source <- if (nzchar(mirror)) file.path(sub("/$", "", mirror), basename(url)) else url
  inform("Fetching {.file {basename(url)}}, once, into {.file {cache_folder()}}.", "download")
  fetched <- temporary_path()
  on.exit(unlink(fetched))
  tryCatch(
    {
      fetch_file(source, fetched)
      if (!is_sound(fetched)) abort("It is cut off or changed: its SHA-256 is wrong.", "file")
      check(fetched)
    },
    cimplec_error = function(error) {
      if (inherits(error, "cimplec_error_temporary")) stop(error)
      abort(c(
        "Can't get {.file {source}}.",
        i = "Try again, or download {.url {url}} by hand.",
        i = "Put it in a folder, under that name, and give the folder as {.arg mirror} or in the
             environment variable {.envvar CIMPLEC_MIRROR}."
      ), "download", parent = error)
    }
  )
  add_to_cache(fetched, name)
}

fetch_file <- function(source, path) {
  rlang::local_options(timeout = max(DOWNLOAD_TIMEOUT_SECONDS, getOption("timeout")))
  if (has_pattern(source, "^(https?|ftps?|file)://")) {
    strictly(
      utils::download.file(source, path, mode = "wb", quiet = !interactive()),
      "The download failed.", "download"
    )
  } else {
    source <- check_file(source, "mirror")
    write_temporary(file.copy(source, path, copy.mode = FALSE))
  }
}

#' The path of a file in the cache, compressed or not, or `NULL`
#' @noRd
find_in_cache <- function(name) {
  Find(file.exists, file.path(cache_folder(), c(name, sub("[.]gz$", "", name))))
}

#' Copy a file into the cache, and return its path there
#'
#' @param file A string, the path of a file.
#' @param name A string, its name in the cache. If that ends in `.gz`, the file's contents are
#'   stored in gzip, however they came packed.
#' @noRd
add_to_cache <- function(file, name) {
  path <- file.path(cache_folder(), name)
  dir.create(cache_folder(), showWarnings = FALSE, recursive = TRUE)
  write <- function(temporary) {
    if (endsWith(name, ".gz")) {
      with_plain_file(file, function(plain) copy_bytes(file(plain, "rb"), gzfile(temporary, "wb")))
      check_packed(temporary, "gzip")
    } else {
      copy_bytes(file(file, "rb"), file(temporary, "wb"))
    }
  }
  withCallingHandlers(write_atomically(path, write), cimplec_error_write = function(error) {
    abort(c(
      "Can't write to the cache, {.file {cache_folder()}}.",
      i = "Set the environment variable {.envvar R_USER_CACHE_DIR} to a folder of yours."
    ), "write", parent = error)
  })
  path
}

copy_bytes <- function(input, output) {
  with_connection(input, function(input) {
    with_connection(output, function(output) {
      while (length(chunk <- readBin(input, "raw", UNPACK_CHUNK_BYTES)) > 0) writeBin(chunk, output)
    })
  })
}
