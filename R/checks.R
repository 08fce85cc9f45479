#' Check one argument, and return it
#'
#' @param x Any object: the argument's value.
#' @param min,max Numbers, the inclusive bounds.
#' @param choices A character vector. If `x` is all of it, as in a default, the first is chosen.
#' @param class A string, and `what` a string that describes objects of that class.
#' @param arg A string, the argument's name.
#' @name checks
#' @noRd
NULL

check_flag <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_bool(x) || is.array(x)) abort_argument(x, "TRUE or FALSE", arg)
  unname(x)
}

check_string <- function(x, arg = rlang::caller_arg(x)) {
  if (!rlang::is_string(x) || is.array(x) || !nzchar(x)) abort_argument(x, "a single string", arg)
  check_text(x, arg)
}

check_strings <- function(x, arg = rlang::caller_arg(x)) {
  if (!(is.character(x) || is.factor(x)) || anyNA(x)) {
    abort_argument(x, "a character vector without NA", arg)
  }
  check_text(as.character(x), arg)
}

#' Stop at bytes that are no text in their encoding, which R can neither sort nor draw
#'
#' Anything but a character vector or a factor passes.
#' @noRd
check_text <- function(x, arg = rlang::caller_arg(x)) {
  text <- if (is.character(x)) x else as.character(levels(x))
  invalid <- unique(text[!is_valid_text(text)])
  if (length(invalid) > 0) {
    abort(c(
      "{.arg {arg}} has text that is not valid in its encoding: {some_of(invalid)}.",
      i = "Read it with the right encoding, or convert it with {.fn iconv}."
    ), "encoding")
  }
  x
}

#' Stop at strings that are marked as bytes, which R can neither sort nor print
#'
#' Ids may be in a wrong encoding, since they are only compared.
#' @noRd
check_not_bytes <- function(x, arg) {
  text <- if (is.character(x)) x else as.character(levels(x))
  check_text(text[Encoding(text) == "bytes"], arg)
}

is_valid_text <- function(x) {
  validEnc(x) & Encoding(x) != "bytes"
}

check_number <- function(x, min = -Inf, max = Inf, arg = rlang::caller_arg(x)) {
  if (!is_number_within(x, min, max)) {
    abort_argument(x, paste0("a number", describe_bounds(min, max)), arg)
  }
  as.double(x)
}

check_count <- function(x, min = 1, max = .Machine$integer.max, arg = rlang::caller_arg(x)) {
  if (!is_number_within(x, min, max) || !rlang::is_integerish(x)) {
    abort_argument(x, paste0("a whole number", describe_bounds(min, max)), arg)
  }
  as.integer(x)
}

check_choice <- function(x, choices, arg = rlang::caller_arg(x)) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  if (!rlang::is_string(x) || !is_valid_text(x)) {
    abort_argument(x, paste("one of", some_of(choices, Inf)), arg)
  }
  # Any case and any clear abbreviation pass, as in CimpleG.
  chosen <- choices[pmatch(tolower(x), tolower(choices))]
  if (is.na(chosen)) as_argument_error(rlang::arg_match0(x, choices, arg)) else chosen
}

check_class <- function(x, class, what, arg = rlang::caller_arg(x)) {
  if (!inherits(x, class)) abort_argument(x, what, arg)
  x
}

#' Stop if the calling function lacks an argument that has no default
#' @noRd
check_required <- function() {
  caller <- parent.frame()
  defaults <- formals(sys.function(sys.parent()))
  for (arg in names(defaults)[vapply(defaults, rlang::is_missing, NA)]) {
    if (arg != "...") {
      as_argument_error(do.call(rlang::check_required, list(as.name(arg)), envir = caller))
    }
  }
}

#' Stop at options that the chosen method would ignore
#'
#' @param options A named list, in which `NULL` means not given.
#' @param choice A string, the value of the argument `arg`.
#' @param users A character vector, the choices that use the options.
#' @noRd
check_applicable <- function(options, choice, users, arg = rlang::caller_arg(choice)) {
  given <- names(Filter(Negate(is.null), options))
  if (length(given) > 0 && !choice %in% users) {
    abort(
      "{.arg {given}} appl{?ies/y} only if {.arg {arg}} is {.or {.val {users}}}.", "argument"
    )
  }
}

#' Stop if a misspelt argument fell into the dots
#' @noRd
check_dots_empty <- function(...) {
  dots <- environment()
  as_argument_error(rlang::check_dots_empty(dots))
}

#' Evaluate one of rlang's checks, and give its error our classes and the user's call
#' @noRd
as_argument_error <- function(check) {
  origin <- sys.nframe()
  withCallingHandlers(check, error = function(error) {
    class(error) <- c(condition_classes("error", "argument"), class(error))
    error$call <- rlang::error_call(user_call(origin))
    stop(error)
  })
}

is_number_within <- function(x, min, max) {
  is.numeric(x) && length(x) == 1 && all(!is.array(x), is.finite(x), x >= min, x <= max)
}

describe_bounds <- function(min, max) {
  if (max < .Machine$integer.max) {
    paste(" from", min, "to", format(max, scientific = FALSE))
  } else if (is.finite(min)) {
    paste(" of at least", min)
  }
}

abort_argument <- function(x, expected, arg) {
  abort("{.arg {arg}} must be {expected}, not {describe_value(x)}.", "argument")
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x) && !is.array(x)) {
    deparse(as.vector(x), control = NULL)[1]
  } else {
    paste0("a <", class(x)[1], "> of length ", length(x))
  }
}
