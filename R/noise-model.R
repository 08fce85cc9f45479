#' The noise model
#'
#' One model gives the estimates of `"gls"`, the intervals and statuses of every method, and the
#' choice of CpGs in [design_panel()].
#'
#' @section The model:
#' A sample's beta values are \eqn{y = a + (b - a) R w + e}, where \eqn{R} is the reference,
#' \eqn{w} are proportions that are non-negative and sum to 1, and \eqn{a} and \eqn{b} are what 0
#' and 1 are read as. The error \eqn{e} has the covariance
#' \eqn{s^2 (\sum_k w_k^2 C_k + \sigma^2 I)}, where \eqn{C_k} is the covariance of type \eqn{k}
#' between donors, \eqn{\sigma} the assay's standard deviation and \eqn{s} the sample's own noise
#' scale. Its diagonal part has Student tails with three degrees of freedom (Lange et al. 1989), and
#' so do \eqn{a} and \eqn{b}, with the scale \eqn{0.015 s}. To that are added a shift of all the
#' reference's logits with a standard deviation of 0.1, and the variance \eqn{c v(\mu) / n} at a
#' marker with the expected beta value \eqn{\mu} and \eqn{n} calls. Here
#' \eqn{v(m) = m (1 - m) + 0.01}, and \eqn{c}, at least 1, is the sample's calls per read.
#'
#' \eqn{s} and \eqn{c} come from the sample's residuals, beside which their expected values count as
#' 4 and 20 markers. `"gls"` is the generalised least-squares fit under this covariance (Aitken
#' 1936), reweighted until no proportion moves by 0.002. It has no prior on the proportions.
#'
#' Last, a donor's cells may *lean* towards the other types: they look like a mixture with them, as
#' impure sorts do. That leaves no residual, so it enters the intervals alone, which therefore stop
#' narrowing as markers are added.
#'
#' @section Donors:
#' A plain reference or a [CimpleG()] fit shows no donors. A type with the beta value \eqn{m} then
#' has the variance \eqn{0.04 v(m)}, and \eqn{\sigma} is 0.01.
#'
#' A panel learns \eqn{C_k} from its purified samples. The variance has the same shape, times a
#' level for the type and one for the CpG. The CpGs' levels are moderated as in limma (Smyth 2004),
#' with prior degrees of freedom that are estimated from the data, and the types' levels are shrunk
#' towards their mean, which is 0.02 if no type has two donors. To that are added:
#' * the mean level once more, for what differs between studies;
#' * the error of the type's mean. With \eqn{n} donors, it includes \eqn{1 / (2 n)} of the distance
#'   to the nearest other type, since a CpG was chosen partly for its donors' own quirks;
#' * the 12 strongest principal components of the types that have six donors or more, each shrunk
#'   by its type's mean eigenvalue.
#'
#' @section Depth:
#' The depth of a region sums the calls of its CpGs, of which one read gives several. So where the
#' markers are regions, \eqn{c} is at least 2, and sampling has Student tails too. A reference with
#' a depth adds its own sampling error to \eqn{C_k}. In a panel, the scatter between purified
#' samples includes their sampling, so shallow ones give wider intervals and more lenient statuses.
#'
#' @section Intervals:
#' An interval is the estimate plus and minus a normal quantile of standard errors, cut at 0 and 1.
#' The variance is that of the last weighted fit without the bounds, with the diagonal part of the
#' noise times \eqn{1.5 + 0.5 p r} and its shared parts times 1.5. The 1.5 allows for the Student
#' weights, and the rest for leaning. \eqn{p} is the sample's markers per type, counted by their
#' leverages, and \eqn{r}, at least 1, is the posterior mean of the plain mean square of its
#' standardised residuals. So an outlier widens the intervals, although it hardly moves the
#' estimate. With a depth, the part of the variance that comes from sampling does not lean. At
#' single CpGs, that is the part for \eqn{c = 1}.
#'
#' For a method other than `"gls"`, the squared distance of its estimate from that of `"gls"` is
#' added to the variance (Hausman 1978). The allowance for leaning suits real donors, so on mixtures
#' that are simulated with independent noise, intervals are wider than they need be.
#'
#' @section An unknown type:
#' Under `unknown = TRUE`, a fraction \eqn{u} of the sample is none of the reference's types. At
#' each marker, that part is like the rest of the sample, noise included, or else low, middling or
#' high: 0.07, 0.5 or 0.92, give or take 0.07, 0.2 and 0.07. The evidence thus comes from markers
#' that leave the range of the known types. \eqn{u} is the likeliest fraction from 0 to 0.9. At each
#' in turn, four steps of EM adapt the known part and the frequencies of the states, with at most
#' two markers in three in the first. That needs 100 markers or more. Donors that merely differ from
#' the reference give a \eqn{u} of about twice their standard deviation, which is subtracted in
#' squares. That much, and 30% of \eqn{u}, are added in squares to its standard error.
#'
#' Cells that resemble the known types go unseen, so a true unknown part is underestimated. But
#' cells of a known type that differ from its reference at many markers read as unknown: those of
#' another study, tumours, or a type that the reference has from one donor. In nearly pure samples
#' that can be most of the sample, so compare with controls from the same study.
#'
#' @references
#' Aitken (1936) Proceedings of the Royal Society of Edinburgh 55:42. Hausman (1978) Econometrica
#' 46:1251. Lange, Little and Taylor (1989) Journal of the American Statistical Association 84:881.
#' Smyth (2004) Statistical Applications in Genetics and Molecular Biology 3:3.
#' @seealso `vignette("performance")` for errors and coverage on real donors.
#' @name noise_model
NULL

# Keeps the variance positive at beta values of 0 and 1.
VARIANCE_OFFSET <- 0.01

# The variance of purified samples from another study, as a multiple of variance_shape(), and the
# noise of an array.
DEFAULT_LEVEL <- 0.04
DEFAULT_ASSAY_SD <- 0.01

# Standard deviations of what 0 and 1 are read as, and of a shift of all logits.
READING_SD <- 0.015
DRIFT_SD <- 0.1

# An expected level counts as this many observations, against those of a sample or a type.
SCALE_DF <- 4

# The same for the calls per read, which matter only through many markers.
CALLS_DF <- 20
REGION_CALLS <- 2

# The part of a marker's variance that it shares with its type's other markers.
LEANING <- 0.5

logit_slope <- function(betas) {
  pmax(betas * (1 - betas), 0)
}

variance_shape <- function(betas) {
  logit_slope(betas) + VARIANCE_OFFSET
}

scale_columns <- function(x, factors) {
  x * rep.int(factors, rep.int(nrow(x), ncol(x)))
}

#' The noise of a reference whose donors are not known
#'
#' @param profiles A matrix of beta values, markers by types.
#' @param depth A matrix like it, or `NULL`.
#' @return A list. A new sample of type k has the covariance `diag(variance[, k])` plus the
#'   cross-product of the columns of `loadings` that bear its name. `floor` is the assay's variance,
#'   and `level` the mean variance over its shape, or `NULL` if that was not measured.
#' @noRd
default_noise <- function(profiles, depth = NULL) {
  list(
    variance = DEFAULT_LEVEL * variance_shape(profiles) + sampling_variance(profiles, depth),
    loadings = profiles[, 0, drop = FALSE], floor = DEFAULT_ASSAY_SD^2
  )
}

#' @param betas A matrix with markers in rows.
#' @param depth A matrix like it, or `NULL`.
#' @noRd
sampling_variance <- function(betas, depth) {
  if (is.null(depth)) 0 else least_calls(betas) * variance_shape(betas) / pmax(depth, 1)
}

#' The fewest calls that a read gives at the markers of a matrix
#' @noRd
least_calls <- function(betas) {
  places <- id_places(rownames(betas))
  if (sum(places$end > places$start, na.rm = TRUE) > nrow(betas) / 2) REGION_CALLS else 1
}

#' A panel's noise, whatever its format
#'
#' Format 1 held the donors alone, and a hundredth of their level as the square of `calibration`.
#'
#' @param panel A checked `cpg_panel`.
#' @noRd
panel_noise <- function(panel) {
  noise <- panel$noise
  if (panel$format_version > 1) {
    return(noise)
  }
  level <- max(100 * noise$calibration^2, MIN_LEVEL)
  unseen <- unseen_variance(panel$reference, panel$types$samples, level)
  list(
    variance = noise$variance + unseen, loadings = noise$loadings, floor = noise$floor,
    level = 2 * level
  )
}

#' Some markers of a model
#'
#' @param model A list with a `reference` and its `noise`, such as a panel.
#' @param markers An integer vector of rows.
#' @noRd
subset_model <- function(model, markers) {
  noise <- model$noise
  for (part in c("variance", "loadings")) noise[[part]] <- noise[[part]][markers, , drop = FALSE]
  list(reference = model$reference[markers, , drop = FALSE], noise = noise)
}

#' Each type's whole variance at each marker, with that of its factors
#' @noRd
donor_variance <- function(noise) {
  types <- colnames(noise$variance)
  noise$variance + noise$loadings^2 %*% outer(colnames(noise$loadings), types, `==`)
}

#' The variance that each marker adds by leaning, over that from independent noise
#'
#' Markers that hardly tell the types apart do not lean, so they are counted by their leverages.
#'
#' @param profiles A matrix of markers by types.
#' @noRd
leaning_per_marker <- function(profiles) {
  leverages <- stats::hat(profiles[, -1, drop = FALSE] - profiles[, 1], intercept = FALSE)
  effective <- sum(leverages)^2 / max(sum(leverages^2), .Machine$double.eps)
  LEANING * effective / ncol(profiles) / nrow(profiles)
}
