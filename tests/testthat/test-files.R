test_that("a failed write leaves the old file, and nothing else", {
  folder <- withr::local_tempdir()
  path <- file.path(folder, "{result} [1].txt")
  write_atomically(path, function(temporary) writeLines("old", temporary))
  for (fail in list(stop, warning)) {
    expect_error(write_atomically(path, function(temporary) {
      writeLines("half", temporary)
      fail("disk full")
    }), "disk full", class = "cimplec_error_write")
  }
  expect_identical(readLines(path), "old")
  expect_identical(list.files(folder, all.files = TRUE, no.. = TRUE), basename(path))
})

test_that("a path that cannot be written is an error", {
  write <- function(temporary) writeLines("new", temporary)
  expect_error(write_atomically(file.path(tempfile(), "a"), write), class = "cimplec_error_write")
  expect_error(write_atomically(withr::local_tempdir(), write), class = "cimplec_error_write")
})

test_that("a replaced file keeps its permissions, also while it is written", {
  skip_on_os("windows")
  path <- local_lines("old")
  for (mode in c("600", "666")) {
    Sys.chmod(path, mode, use_umask = FALSE)
    write_atomically(path, function(temporary) writeLines(format(file.mode(temporary)), temporary))
    expect_identical(c(readLines(path), format(file.mode(path))), c(mode, mode))
  }
})

test_that("links are followed, through a chain and to a file that is not there yet", {
  skip_on_os("windows")
  withr::local_dir(withr::local_tempdir())
  dir.create("real")
  file.symlink(c("real/second", "../real/file", "circle"), c("first", "real/second", "circle"))
  for (text in c("new", "replaced")) {
    write_atomically("first", function(temporary) writeLines(text, temporary))
    expect_identical(readLines("real/file"), text)
  }
  expect_identical(Sys.readlink(c("first", "real/second")), c("real/second", "../real/file"))
  expect_error(write_atomically("circle", file.create), class = "cimplec_error_write")
})

test_that("a pipe is not replaced by a file", {
  skip_on_os("windows")
  path <- withr::local_tempfile()
  close(fifo(path, "w+"))
  expect_error(write_atomically(path, file.create), class = "cimplec_error_write")
})

test_that("permissions that forbid reading or writing are respected", {
  skip_on_os("windows")
  skip_if(Sys.info()[["effective_user"]] == "root", "root may read and write any file")
  path <- local_lines("old")
  Sys.chmod(path, "000")
  expect_error(check_file(path), class = "cimplec_error_file")
  expect_error(write_atomically(path, file.create), class = "cimplec_error_write")
})

test_that("a text that is too long for a path is refused before any file function sees it", {
  text <- strrep("cg00000029,0.5\n", 400)
  calls <- alist(
    load_object(text), save_object(1, text), check_save_dir(text), read_panel(text),
    get_cpg_annotation("cg00000029", manifest = text), add_manifest(text)
  )
  for (call in calls) {
    expect_no_warning(expect_error(eval(call), "too long for a path", class = "cimplec_error_file"))
  }
})

test_that("a connection that can't write its last bytes is still closed", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux" && file.exists("/dev/full"))
  bytes <- withr::with_seed(1, as.raw(sample(0:255, 5e4, TRUE)))
  before <- getAllConnections()
  output <- suppressWarnings(xzfile("/dev/full", "wb"))
  expect_error(with_connection(output, function(output) writeBin(bytes, output)), "fwrite")
  expect_length(setdiff(getAllConnections(), before), 0)
})
