# Seeded calls with damaged arguments. A call must give a sound result or a cimplec_error.
# `fuzz_case(seed, local_fuzz_inputs())` shows the call behind a seed.

# Every recipe takes well under a second of processor time.
FUZZ_SECONDS <- 20

# These ask for work or memory in proportion, so a huge number rightly takes long.
WORK_ARGUMENTS <- c("grid_n", "iterations", "max_rounds", "n_starts", "repeats", "threads")
PATH_ARGUMENTS <- c("file_name", "path", "plot_dir", "save_dir")

# Moves into a temporary folder, which is all that calls can write to or download from.
local_fuzz_inputs <- function(envir = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = envir)
  withr::local_dir(folder, .local_envir = envir)
  withr::local_envvar(
    CIMPLEC_MIRROR = paste0("file://", folder, "/no-mirror"),
    R_USER_CACHE_DIR = file.path(folder, "cache"), .local_envir = envir
  )
  withr::local_pdf(NULL, .local_envir = envir)
  fuzz_inputs()
}

# A recipe's call, as its function's `name` and named `args`.
valid_case <- function(recipe, inputs) {
  name <- names(FUZZ_RECIPES)[recipe]
  call <- as.call(c(as.name(name), eval(FUZZ_RECIPES[[recipe]], inputs)))
  list(name = name, args = as.list(match.call(get(name, inputs), call))[-1])
}

# Functions with more arguments get more calls. Plots, which are slow, get fewer.
recipe_weights <- function() {
  names <- names(FUZZ_RECIPES)
  n_arguments <- vapply(names, function(name) length(formals(get(name))), 0)
  pmin(pmax(n_arguments - 0.5, 0), 12) /
    ifelse(grepl("plot|^print|^summary|^as[.]", names), 4, 1)
}

fuzz_case <- function(seed, inputs) {
  set.seed(seed)
  case <- valid_case(sample.int(length(FUZZ_RECIPES), 1, prob = recipe_weights()), inputs)
  defaults <- formals(get(case$name, inputs))
  if (grepl(".", case$name, fixed = TRUE)) defaults <- defaults[-1]
  names(defaults)[names(defaults) == "..."] <- "unknown"
  # Data matter most, and then the other arguments that the recipe gives.
  sizes <- lengths(case$args[names(defaults)])
  weights <- c(1, 3, 25)[1 + (sizes > 0) + (sizes > 6)]
  case$damaged <- sample(names(defaults), pick(1, 1, 1, 2, 2, 3), replace = TRUE, prob = weights)
  for (arg in case$damaged) {
    value <- case$args[[arg]]
    is_new <- is.null(value)
    if (is_new) value <- usual_value(arg, defaults, inputs)
    if (!is_new || pick(TRUE, FALSE)) {
      # R itself can't edit some values that were damaged before.
      value <- tryCatch(suppressWarnings(damage(value, inputs)), error = function(error) value)
    }
    is_dropped <- stats::runif(1) < 0.05 && !arg %in% WORK_ARGUMENTS
    case$args[arg] <- if (!is_dropped) list(confine(value, arg))
  }
  case
}

usual_value <- function(arg, defaults, inputs) {
  if (arg %in% names(FUZZ_OPTIONS)) {
    eval(FUZZ_OPTIONS[[arg]], inputs)
  } else if (is.logical(defaults[[arg]])) {
    !defaults[[arg]]
  } else if (!is.name(defaults[[arg]])) {
    # A default may depend on other arguments.
    default <- eval(defaults[[arg]], Filter(is.null, as.list(defaults)), inputs)
    if (is.character(default)) one_of(default) else default
  }
}

confine <- function(value, arg) {
  if (arg %in% WORK_ARGUMENTS && is.numeric(value)) value[value > 3 & value < 2^31] <- 3
  if (arg %in% PATH_ARGUMENTS && is.character(value)) {
    value[!is.na(value)] <- paste0(if (is_input_file(value)) "./copy-" else "./", na.omit(value))
  }
  value
}

# As users call: a method by its generic, and values by name, since messages quote expressions.
run_case <- function(case, inputs) {
  generic <- sub("^(as[.]data[.]frame|as[.]matrix|[^.]+).*", "\\1", case$name)
  eval(as.call(c(as.name(generic), sapply(names(case$args), as.name))), case$args, inputs)
}

# What is wrong with a case, as a string, or NULL.
fuzz_fault <- function(case, inputs, allowed = "cimplec_error") {
  deadline <- proc.time()[[1]] + FUZZ_SECONDS
  setTimeLimit(cpu = FUZZ_SECONDS + 1)
  on.exit(setTimeLimit())
  describe <- function(condition) {
    text <- paste(deparse(conditionCall(condition))[1], conditionMessage(condition), sep = ": ")
    encodeString(text)
  }
  run <- function() {
    result <- tryCatch(run_case(case, inputs), error = function(error) {
      if (!inherits(error, allowed)) stop(error)
      # Wording an error takes longer than most calls.
      if (stats::runif(1) < 0.2) conditionMessage(error)
    })
    check_sound(result)
    if (proc.time()[[1]] > deadline) stop("The time ran out.")
  }
  withr::local_output_sink(nullfile())
  tryCatch(
    {
      quietly(run())
      NULL
    },
    error = describe, warning = describe
  )
}

check_sound <- function(x) {
  if (inherits(x, "patchwork")) {
    for (i in seq_len(length(x$patches$plots) + 1)) check_sound(x[[i]])
  } else if (inherits(x, "ggplot")) {
    ggplot2::ggplot_build(x)
  } else if (identical(class(x), "list")) {
    lapply(x, check_sound)
  } else if (is.list(x) && !is.data.frame(x)) {
    use_methods(x)
  }
  values <- if (is.list(x)) unlist(unclass(x)[c("proportions", "proportion", "lower", "upper")])
  if (is.numeric(values) && any(is.nan(values) | values < 0 | values > 1 + 1e-9, na.rm = TRUE)) {
    stop("Proportions are NaN or outside 0 to 1.")
  }
}

use_methods <- function(x) {
  has_method <- function(generic) any(paste(generic, class(x), sep = ".") %in% names(FUZZ_RECIPES))
  print(x)
  if (has_method("summary")) print(summary(x))
  if (has_method("as.data.frame")) as.data.frame(x)
  if (has_method("plot") && stats::runif(1) < 0.05) {
    check_sound(tryCatch(plot(x), cimplec_error = function(error) NULL))
  }
}

# A line for each seed that fails.
fuzz <- function(seeds, inputs) {
  withr::local_preserve_seed()
  unlist(lapply(seeds, function(seed) {
    case <- fuzz_case(seed, inputs)
    fault <- fuzz_fault(case, inputs)
    sprintf("seed %d, %s(%s) | %s", seed, case$name, toString(case$damaged), fault)
  }))
}
