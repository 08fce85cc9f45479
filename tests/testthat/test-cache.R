URL <- "https://origin.invalid/data/file.txt"
BYTES <- charToRaw(strrep("methylation\n", 5000))
SHA256 <- cli::hash_raw_sha256(BYTES)

fetch <- function(mirror) suppressMessages(cached_file(URL, mirror, SHA256))
bytes_of <- function(path) readBin(path, "raw", file.size(path))

# An empty cache, and a folder that holds `bytes` as the file.
local_folder <- function(bytes = BYTES, envir = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = envir)
  withr::local_envvar(R_USER_CACHE_DIR = file.path(folder, "cache"), .local_envir = envir)
  writeBin(bytes, file.path(folder, "file.txt"))
  folder
}

test_that("a file is fetched once, from a folder or an address, and can be listed and cleared", {
  folder <- local_folder()
  expect_identical(nrow(cimplec_cache()), 0L)
  for (mirror in c(folder, paste0("file://", folder, "/"))) {
    expect_message(cached_file(URL, mirror, SHA256), class = "cimplec_message_download")
    expect_identical(bytes_of(expect_silent(cached_file(URL, "absent", SHA256))), BYTES)
    expect_equal(cimplec_cache()[1:2], data.frame(file = "file.txt", bytes = length(BYTES)))
    expect_identical(clear_cimplec_cache()$file, "file.txt")
  }
  withr::local_envvar(CIMPLEC_MIRROR = folder)
  expect_identical(bytes_of(fetch(NULL)), BYTES)
  expect_error(clear_cimplec_cache("../file.txt"), class = "cimplec_error_argument")
})

test_that("a changed byte never enters the cache, and one in the cache is repaired", {
  changed <- replace(BYTES, 77, as.raw(0))
  folder <- local_folder(changed)
  error <- expect_error(fetch(folder), "SHA-256", class = "cimplec_error_download")
  expect_match(conditionMessage(error), URL, fixed = TRUE)
  expect_identical(nrow(cimplec_cache()), 0L)
  writeBin(BYTES, file.path(folder, "file.txt"))
  writeBin(changed, fetch(folder))
  expect_identical(bytes_of(fetch(folder)), BYTES)
})

test_that("a cut download leaves nothing, and the next one works", {
  local_mirror(list(BYTES[1:999], BYTES))
  mirror <- Sys.getenv("CIMPLEC_MANIFEST_MIRROR")
  expect_error(fetch(mirror), "cut off", class = "cimplec_error_download")
  expect_identical(nrow(cimplec_cache()), 0L)
  expect_identical(bytes_of(fetch(mirror)), BYTES)
})

test_that("processes that fetch at once all get the whole file", {
  skip_on_cran()
  skip_on_os("windows")
  folder <- local_folder()
  for (round in 1:5) {
    clear_cimplec_cache()
    read <- parallel::mclapply(1:2, function(job) bytes_of(fetch(folder)), mc.cores = 2)
    expect_identical(read, list(BYTES, BYTES))
    expect_identical(cimplec_cache()$file, "file.txt")
  }
})

test_that("a mirror without the file, or with a folder of its name, says what to fetch", {
  folder <- local_folder()
  dir.create(file.path(folder, "nested", "file.txt"), recursive = TRUE)
  for (mirror in file.path(folder, c("absent", "nested"))) {
    expect_error(fetch(mirror), "by hand", class = "cimplec_error_download")
  }
})

test_that("a cache that can't be written says how to move it", {
  folder <- local_folder()
  withr::local_envvar(R_USER_CACHE_DIR = file.path(folder, "file.txt"))
  expect_error(fetch(folder), "R_USER_CACHE_DIR", class = "cimplec_error_write")
})
