# Invented manifests with the columns that tell the arrays apart.
toy_manifest <- function(array = "450K") {
  sites <- c("cg00000001", "cg00000002", "ch.2.123F", "rs1000")
  manifest <- data.frame(
    IlmnID = sites, Name = sites, Genome_Build = c("37", "37", "37", ""),
    CHR = c("1", "X", "2", ""), MAPINFO = c(100000L, 20L, 30L, NA), Strand = "F",
    UCSC_RefGene_Name = c("A;A;B", "", "C", ""),
    UCSC_RefGene_Group = c("Body;Body;3'UTR", "", "", ""),
    UCSC_CpG_Islands_Name = c("chr1:5-900", "", "", ""),
    Relation_to_UCSC_CpG_Island = c("Island", "", "", "")
  )
  if (array == "EPIC") {
    manifest$CHR_hg38 <- c("chr1", "chrX", "chr2", "")
    manifest$Start_hg38 <- manifest$MAPINFO + 4L
    manifest$End_hg38 <- manifest$MAPINFO + 6L
  } else if (array == "EPICv2") {
    manifest$Name[3] <- "cg00000002"
    manifest$IlmnID <- paste0(manifest$Name, c("_BC11", "_TC21", "_TC22", "_BC11"))
    manifest$CHR <- c("chr1", "chrX", "chrX", "chr0")
    manifest$MAPINFO <- c(100000L, 20L, 20L, 0L)
    manifest$Genome_Build <- "GRCh38"
  }
  manifest
}

# The lines of Illumina's file for a manifest: a heading, the probes and the controls.
manifest_lines <- function(manifest) {
  probes <- utils::capture.output(
    utils::write.csv(manifest, quote = FALSE, row.names = FALSE, na = "")
  )
  c("Illumina, Inc.", "[Heading]", "Loci Count ,4", "[Assay]", probes, "[Controls]", "1,NEGATIVE")
}

# The bytes of a zip archive of `files`, a named list of lines.
zip_bytes <- function(files) {
  testthat::skip_if_not_installed("archive")
  folder <- withr::local_tempdir()
  for (name in names(files)) writeLines(files[[name]], file.path(folder, name))
  path <- withr::local_tempfile(fileext = ".zip")
  archive::archive_write_dir(path, folder)
  readBin(path, "raw", file.size(path))
}

# Serves `bodies` on 127.0.0.1, one for each request, as the mirror of an empty cache. A body with
# the attribute `announced` claims that length, and then the server dies.
local_mirror <- function(bodies, envir = parent.frame()) {
  testthat::skip_on_cran()
  skip_without_child_process()
  testthat::skip_if_not_installed("httpuv")
  server <- callr::r_bg(serve_bodies, list(bodies))
  withr::defer(server$kill(), envir)
  server$poll_io(30000)
  withr::local_envvar(
    CIMPLEC_MANIFEST_MIRROR = paste0("http://127.0.0.1:", server$read_output_lines(1)),
    R_USER_CACHE_DIR = withr::local_tempdir(.local_envir = envir), no_proxy = "127.0.0.1",
    .local_envir = envir
  )
}

serve_bodies <- function(bodies) {
  last_moment <- Inf
  respond <- function(request) {
    if (length(bodies) == 0) {
      return(list(status = 404L, headers = list(), body = ""))
    }
    body <- bodies[[1]]
    bodies <<- bodies[-1]
    announced <- attr(body, "announced")
    if (!is.null(announced)) last_moment <<- Sys.time() + 0.3
    headers <- list("Content-Length" = as.character(max(announced, length(body))))
    list(status = 200L, headers = headers, body = as.vector(body))
  }
  port <- httpuv::randomPort(host = "127.0.0.1")
  httpuv::startServer("127.0.0.1", port, list(call = respond))
  writeLines(as.character(port))
  flush(stdout())
  while (Sys.time() < last_moment) httpuv::service(50)
}

cached_files <- function() {
  list.files(tools::R_user_dir("cimplec", "cache"), all.files = TRUE, no.. = TRUE)
}
