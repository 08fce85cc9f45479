# Installs into the first library whichever are missing or too old among the package's imports and
# the packages named on the command line.

imports <- trimws(strsplit(read.dcf("DESCRIPTION", "Imports"), ",")[[1]])
wanted <- c(imports, commandArgs(trailingOnly = TRUE))
packages <- sub("[ (].*", "", wanted)
minimum <- ifelse(grepl(">=", wanted), gsub(".*>= *|[)]", "", wanted), "0.0")

lacking <- function() {
  is_usable <- function(package, version) {
    nzchar(system.file(package = package)) && packageVersion(package) >= version
  }
  packages[!mapply(is_usable, packages, minimum)]
}

if (length(lacking()) > 0) {
  repos <- getOption("repos")
  repos <- repos[repos != "@CRAN@"]
  if (length(repos) == 0) repos <- getCRANmirrors(local.only = TRUE)$URL[1]
  cat("Installing ", toString(lacking()), "\n", sep = "")
  logs <- tempfile()
  suppressMessages(install.packages(
    lacking(),
    repos = repos, Ncpus = parallel::detectCores(), INSTALL_opts = "--no-docs", quiet = TRUE,
    keep_outputs = logs
  ))
  if (length(lacking()) > 0) {
    for (log in list.files(logs, full.names = TRUE)) writeLines(tail(readLines(log)))
    stop("Could not install: ", toString(lacking()), call. = FALSE)
  }
}
