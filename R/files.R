# R's file functions cut off or refuse what passes the system's limit, which is 1,024 on macOS.
MAX_PATH_BYTES <- 1000

#' Stop unless `path` is a string that can be a path, and return it
#'
#' @param path Any object.
#' @param arg A string, the argument's name.
#' @noRd
check_path <- function(path, arg = rlang::caller_arg(path)) {
  if (nchar(check_string(path, arg), "bytes") > MAX_PATH_BYTES) {
    abort(c(
      "{.arg {arg}} is too long for a path: it has over {MAX_PATH_BYTES} bytes.",
      i = "It starts with {some_of(substr(path, 1, 40))}."
    ), "file")
  }
  path
}

#' Stop unless a path names a file that can be read, and return it in full
#'
#' @inheritParams check_path
#' @noRd
check_file <- function(path, arg = rlang::caller_arg(path)) {
  check_path(path, arg)
  unreadable <- "{.arg {arg}} is not a file that can be read: {.file {path}}."
  if (!utils::file_test("-f", path)) abort(unreadable, "file")
  # In full, so that no name can pass for a URL, "stdin" or "clipboard".
  full <- normalizePath(path)
  # Only opening it tells: the permissions that a network drive reports can be wrong.
  strictly(close(file(full, "rb")), unreadable, "file")
  full
}

#' Evaluate file operations, which report many failures as mere warnings
#'
#' @param code An expression. Its first foreign error or warning becomes a classed error.
#' @param message,class As for [abort()].
#' @param envir The environment in which to interpolate.
#' @noRd
strictly <- function(code, message, class, envir = parent.frame()) {
  # Warnings are held until `code` ends, since jumping out of one can leave a connection open.
  problem <- NULL
  note <- function(condition) if (is.null(problem)) problem <<- condition
  value <- tryCatch(
    withCallingHandlers(code, warning = function(condition) {
      if (!inherits(condition, "cimplec_warning")) {
        note(condition)
        tryInvokeRestart("muffleWarning")
      }
    }),
    error = note
  )
  if (inherits(problem, "cimplec_error")) stop(problem)
  if (!is.null(problem)) abort(message, class, parent = problem, envir = envir)
  value
}

#' Write a file whole or not at all
#'
#' A failure or an interrupt leaves whatever was at `path` as it was. A file that is replaced keeps
#' its permissions, and a symbolic link is followed.
#'
#' @param path A string.
#' @param write A function that writes to the path it is given.
#' @return `path`, invisibly.
#' @noRd
write_atomically <- function(path, write) {
  target <- link_target(path)
  # Renaming is atomic only within one file system.
  temporary <- tempfile(".cimplec-", dirname(target))
  on.exit(unlink(temporary, expand = FALSE))
  writing <- function(code) strictly(code, "Can't write {.file {path}}.", "write")
  writing(file.create(temporary))
  if (file.exists(target)) {
    # Renaming would replace even a device, a pipe or a write-protected file.
    if (!is_regular_file(target)) abort("Can't write {.file {path}}: it is not a file.", "write")
    writing(close(file(target, "ab")))
    # Before the writing, so that private contents are never open to others.
    Sys.chmod(temporary, file.mode(target), use_umask = FALSE)
  }
  writing(write(temporary))
  strictly(file.rename(temporary, target), "Can't replace {.file {path}}.", "write")
  invisible(path)
}

#' Whether a path that exists is no folder, device or pipe
#'
#' `file()` warns of all of those but the null device, and opens nothing yet.
#' @noRd
is_regular_file <- function(path) {
  warned <- FALSE
  withCallingHandlers(close(file(path)), warning = function(warning) {
    warned <<- TRUE
    tryInvokeRestart("muffleWarning")
  })
  !warned && path != nullfile()
}

# As many as Linux follows.
MAX_LINKS <- 40

#' The full path that symbolic links lead to, whether or not a file is there yet
#' @noRd
link_target <- function(path) {
  target <- path.expand(path)
  for (step in seq_len(MAX_LINKS)) {
    folder <- normalizePath(dirname(target), mustWork = FALSE)
    link <- Sys.readlink(target)
    if (link %in% c("", NA)) {
      # On Windows, only normalizePath() sees links.
      return(normalizePath(file.path(folder, basename(target)), mustWork = FALSE))
    }
    target <- if (startsWith(link, "/")) link else file.path(folder, link)
  }
  abort("Can't write {.file {path}}: its links go round in a circle.", "write")
}

#' A new path in the temporary folder, which is made again if a cleaner of old files removed it
#' @noRd
temporary_path <- function() tempfile("cimplec-", tempdir(check = TRUE))

#' Evaluate code that writes into the temporary folder, and blame that folder if it fails
#'
#' @param code An expression.
#' @noRd
write_temporary <- function(code) strictly(code, TEMPORARY_FAILURE, "temporary")

abort_temporary <- function() abort(TEMPORARY_FAILURE, "temporary")

TEMPORARY_FAILURE <- c(
  "The temporary folder {.file {tempdir()}} is full, or can't be written to.",
  i = "Free some space there, or start R with {.envvar TMPDIR} set to a larger folder."
)

has_magic <- function(path, magic) {
  identical(readBin(path, "raw", length(magic)), as.raw(magic))
}

file_tail <- function(path, n) {
  with_connection(file(path, "rb"), function(input) {
    seek(input, max(0, file.size(path) - n))
    readBin(input, "raw", n)
  })
}

with_connection <- function(connection, fun) {
  force(connection)
  on.exit(close_fully(connection))
  fun(connection)
}

# Far more than the buffers that a compressor holds back.
MAX_CLOSE_ATTEMPTS <- 1000

#' Close a connection, even if that fails
#'
#' An xz or lz4 connection that can't write its last bytes stays open, and would warn or stop at
#' some later garbage collection. Each attempt to close it discards a buffer of them.
#' @noRd
close_fully <- function(connection) {
  attempt <- function() rlang::catch_cnd(close(connection), "error")
  failure <- attempt()
  if (is.null(failure)) {
    return(invisible())
  }
  for (i in seq_len(MAX_CLOSE_ATTEMPTS)) if (is.null(attempt())) break
  stop(failure)
}
