# The fractions of CpGs that sex and age move in the simulations of Decamps et al. (2020).
SEX_CPG_FRACTION <- 0.06
AGE_CPG_FRACTION <- 0.005
# An inactive X chromosome pulls a CpG up to this far towards half methylation.
MAX_SEX_PULL <- 0.6
AGE_RANGE <- c(40, 85)
AGE_SLOPE_SD <- 0.003
SAMPLES_PER_PLATE <- 8
# In invented profiles, the chance that a type departs from the level that the others share.
OWN_LEVEL_CHANCE <- 0.15
# So many take 2 GB, and several times that to make.
MAX_SIMULATED_VALUES <- 2.5e8

#' Simulate mixtures with known proportions
#'
#' Mixes profiles in random proportions, adds the effects of covariates and noise, and returns the
#' truth with the data. Use it to see what a study of your size and noise can recover. The design is
#' that of Decamps et al. (2020).
#'
#' The proportions follow a Dirichlet distribution with parameters `alpha0 * prop`. The
#' `effects` are:
#' * `"sex"`: in women, 6% of the CpGs move part of the way to 0.5, as on the X chromosome.
#' * `"age"`: 0.5% of the CpGs drift with age, by a slope with a standard deviation of 0.003 a year.
#' * `"plate"`: each plate of eight samples scales all their values by a log-normal gain.
#'
#' Beta values are then clipped to \[0, 1\]. Gaussian noise comes last, and is withheld from a value
#' that it would take outside that range.
#'
#' @param profiles Beta values, CpGs by types, or any reference that [deconvolute()] takes.
#'   A whole number invents that many profiles, which are mostly low or high and mostly alike.
#' @param n A whole number of samples. Times the CpGs, it may be 250 million at most.
#' @param prop A vector of positive numbers, the types' mean proportions up to a factor, or `NULL`
#'   for equal ones. Names are matched to the types.
#' @param alpha0 A positive number. The smaller it is, the more the proportions vary.
#' @param noise_sd A number, the standard deviation of the noise. The default is like that of
#'   arrays; the paper uses 0.2.
#' @param effects A character vector with any of `"sex"`, `"age"` and `"plate"`, or `NULL`.
#' @param plate_sd For the plate effect, a number: the standard deviation of the logarithm of the
#'   gains. `NULL` means 0.2.
#' @param n_cpgs For invented profiles, a whole number: how many CpGs they have. `NULL` means 5,000.
#' @return A list of `data` (CpGs by samples), the true `proportions` (samples by types) and
#'   `profiles` (CpGs by types), and `covariates`: a data frame with a column for each of the
#'   `effects`, or `NULL`.
#' @references Decamps C et al. (2020). *BMC Bioinformatics* 21, 16.
#'   \doi{10.1186/s12859-019-3307-2}
#' @family reference-free deconvolution
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures(3, n = 20, prop = c(0.6, 0.3, 0.1), effects = "sex", n_cpgs = 500)
#' str(mixed)
#' @export
simulate_mixtures <- function(profiles, n = 100, prop = NULL, alpha0 = 1, noise_sd = 0.03,
                              effects = NULL, plate_sd = NULL, n_cpgs = NULL) {
  check_required()
  n <- check_count(n, max = MAX_SAMPLES)
  alpha0 <- check_number(alpha0, min = 1e-6)
  noise_sd <- check_number(noise_sd, min = 0)
  effects <- vapply(effects, check_choice, "", c("sex", "age", "plate"), "effects")
  if (!is.null(plate_sd) && !"plate" %in% effects) {
    abort("{.arg plate_sd} applies only if {.arg effects} has {.val plate}.", "argument")
  }
  plate_sd <- check_number(plate_sd %||% 0.2, 0, 10, "plate_sd")
  profiles <- profiles_to_mix(profiles, n_cpgs, n)
  check_simulated_size(nrow(profiles), n)
  proportions <- draw_dirichlet(n, alpha0 * mean_proportions(prop, colnames(profiles)))
  dimnames(proportions) <- list(sprintf("sample%0*d", nchar(n), seq_len(n)), colnames(profiles))

  covariates <- if (length(effects) > 0) draw_covariates(rownames(proportions))[unique(effects)]
  betas <- add_effects(tcrossprod(profiles, proportions), covariates, plate_sd)
  noise <- stats::rnorm(length(betas), sd = noise_sd)
  noise[betas + noise < 0 | betas + noise > 1] <- 0
  betas <- betas + noise
  list(data = betas, proportions = proportions, profiles = profiles, covariates = covariates)
}

profiles_to_mix <- function(profiles, n_cpgs, n) {
  if (is.numeric(profiles) && length(profiles) == 1) {
    k <- check_count(profiles, 2, MAX_COMPONENTS)
    n_cpgs <- check_count(n_cpgs %||% 5000, max = MAX_CPGS, arg = "n_cpgs")
    check_simulated_size(n_cpgs, max(n, k))
    return(invent_profiles(k, n_cpgs))
  }
  if (!is.null(n_cpgs)) {
    abort("{.arg n_cpgs} applies only to invented profiles. Subset {.arg profiles}.", "argument")
  }
  if (is.matrix(profiles) && is.null(rownames(profiles)) && !looks_like_cpgs(colnames(profiles))) {
    rownames(profiles) <- invented_cpg_ids(nrow(profiles))
  }
  profiles <- reference_profiles(profiles, "profiles")
  check_types(colnames(profiles), "profiles")
  profiles
}

check_simulated_size <- function(n_cpgs, n) {
  if (as.double(n_cpgs) * n > MAX_SIMULATED_VALUES) {
    abort(c(
      "{n_cpgs} CpGs by {n} columns are more than the limit of 250 million values.",
      i = "Lower {.arg n}, or use fewer CpGs."
    ), "limit")
  }
}

invent_profiles <- function(k, n_cpgs) {
  draw_levels <- function(n) 0.02 + 0.94 * stats::rbeta(n, 0.25, 0.3)
  profiles <- matrix(draw_levels(n_cpgs), n_cpgs, k)
  is_own <- stats::runif(n_cpgs * k) < OWN_LEVEL_CHANCE
  profiles[is_own] <- draw_levels(sum(is_own))
  dimnames(profiles) <- list(invented_cpg_ids(n_cpgs), paste0("type", seq_len(k)))
  profiles
}

invented_cpg_ids <- function(n) sprintf("cg%08d", seq_len(n))

mean_proportions <- function(prop, types) {
  prop <- prop %||% rep(1, length(types))
  if (!is.numeric(prop) || length(prop) != length(types) || !all(is.finite(prop) & prop > 0)) {
    abort_argument(prop, paste(length(types), "positive numbers, one for each type"), "prop")
  }
  if (!is.null(names(prop))) {
    if (!setequal(names(prop), types)) {
      abort("{.arg prop} names {some_of(names(prop))}, not {some_of(types)}.", "argument")
    }
    prop <- prop[types]
  }
  as.vector(prop / sum(prop))
}

#' Draw from a Dirichlet distribution
#'
#' Gamma draws of a small shape underflow to 0, so they are made as logarithms.
#'
#' @param n A whole number of draws, which become the rows.
#' @param alpha A vector of positive numbers.
#' @noRd
draw_dirichlet <- function(n, alpha) {
  shape <- rep(alpha, each = n)
  logs <- log(stats::rgamma(length(shape), shape + 1)) - stats::rexp(length(shape), shape)
  dim(logs) <- c(n, length(alpha))
  proportions(exp(logs - logs[cbind(seq_len(n), max.col(logs, "first"))]), 1)
}

draw_covariates <- function(sample_ids) {
  n <- length(sample_ids)
  data.frame(
    sex = factor(rep_len(c("female", "male"), n)[sample.int(n)]),
    age = round(stats::runif(n, AGE_RANGE[1], AGE_RANGE[2])),
    plate = factor(ceiling(sample.int(n) / SAMPLES_PER_PLATE)),
    row.names = sample_ids
  )
}

add_effects <- function(betas, covariates, plate_sd) {
  some_cpgs <- function(fraction) sample.int(nrow(betas), ceiling(fraction * nrow(betas)))
  if (!is.null(covariates$sex)) {
    cpgs <- some_cpgs(SEX_CPG_FRACTION)
    pull <- outer(stats::runif(length(cpgs), 0, MAX_SEX_PULL), covariates$sex == "female")
    betas[cpgs, ] <- betas[cpgs, ] + pull * (0.5 - betas[cpgs, ])
  }
  if (!is.null(covariates$age)) {
    cpgs <- some_cpgs(AGE_CPG_FRACTION)
    slopes <- stats::rnorm(length(cpgs), sd = AGE_SLOPE_SD)
    betas[cpgs, ] <- betas[cpgs, ] + outer(slopes, covariates$age - mean(AGE_RANGE))
  }
  if (!is.null(covariates$plate)) {
    gains <- stats::rlnorm(nlevels(covariates$plate), sdlog = plate_sd)
    betas <- betas * rep(gains[covariates$plate], each = nrow(betas))
  }
  pmin(pmax(betas, 0), 1)
}
