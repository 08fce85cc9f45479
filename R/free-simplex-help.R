#' How the simplex method works
#'
#' The default method of [deconvolute_free()], and the rule behind `choose_k(method = "scree")`.
#'
#' Mixtures of K cell types lie in a simplex whose vertices are the pure types. Least squares finds
#' its K - 1 dimensions but not its vertices: every simplex that holds the samples and keeps the
#' profiles between 0 and 1 fits equally well. This method finds the dimensions first, and then
#' places the vertices by one likelihood. It needs no seed, and its time is linear in the samples.
#'
#' 1. **Residualise.** Each CpG is regressed on the covariates, fewest levels first, until these use
#'    a quarter of the degrees of freedom, or 250. A CpG that they explain beyond the components
#'    (F-test, p < 0.01) is left out, so a covariate may go along with the proportions, as tumour
#'    stage does. Each sample is freed of a line in the CpGs' mean, its background and contrast.
#' 2. **Weighted principal components.** A CpG with sum of squares `s` and residual variance `v` has
#'    the weight `s / (v + median(v))^2`, which favours markers over CpGs that vary between donors.
#'    Weights and components are updated in turn, with each sample's own noise taken off as in
#'    principal axis factoring.
#' 3. **Vertices.** They maximise the sum of two log-likelihoods. The proportions follow a Dirichlet
#'    distribution, blurred by noise, which draws the simplex around the samples; a prior favours
#'    types of similar abundance. The CpGs follow a mixture in which one or two types are low,
#'    middle or high against the rest, which finds vertices that no sample comes near. The CpGs
#'    count only as far as their residuals are independent: for a few dozen among real donors, and
#'    not at all beyond 12 components. Each sample gets the nearest point of the simplex.
#'
#' The donors of one type, such as tumours, can differ more than two types do. So step 2 starts from
#' a draft with spare vertices, three or as many as stand clear of plain noise, whose least distinct
#' pairs are merged. The *separation* of a pair is the product of how often they occur together,
#' relative to the average pair; one minus the cosine of their departures from the average sample;
#' and the root of K times their summed mean proportion. It is about 2 for unrelated types, and
#' mostly below 1 for variants of one.
#'
#' Missing values are imputed beforehand, by a factorisation that leaves them out and has only the
#' components that stand above the noise. CpGs that are missing in over a fifth of the samples, and
#' more often than most, are dropped.
#'
#' @section The number of components:
#' K is at most one more than the number of eigenvalues above the most that noise reaches, and at
#' most 12. If the components above twice that leave more than independent noise, donors differ,
#' and K is the largest at which all pairs have a separation above 1.25, on average over drafts with
#' 6, 8 and 10 vertices. Mixtures of a few donors leave only noise, since each donor has a dimension
#' of its own. There the same limit applies to a draft in those dimensions, if one further vertex
#' lowers the separation twentyfold.
#'
#' Among donors, rare types and close relatives tend to merge, so K is often too low for leukocytes:
#' give `k` if you know it. Of more than 500 samples, that many give the eigenvalues and the noise.
#'
#' @section Uncertainty:
#' The variance of a proportion adds three parts: the sample's own noise, the variation between six
#' refits of the vertices to half of the samples and CpGs, and the distance from the answer of the
#' Dirichlet likelihood alone. Their weights, 3, 2 and 1/4, were set on mixtures of real donors.
#' The first is divided by the squared fraction of the sample that is not missing, and the others by
#' that of the cohort. Then 0.01^2 is added.
#'
#' The proportions count as not determined if the median sample's standard error is above 0.08, if
#' fewer than K components stand out from the noise, or if two look like variants.
#'
#' The fit's `details` hold that error as `uncertainty`, and without `known` the Dirichlet's
#' `alpha`, the `log_posterior`, and the `cpg_evidence`, how many observations the CpGs counted for.
#'
#' @references Decamps C et al. (2020). *BMC Bioinformatics* 21, 16.
#'   \doi{10.1186/s12859-019-3307-2}
#'
#'   Nascimento JMP, Bioucas-Dias JM (2012). Hyperspectral unmixing based on mixtures of Dirichlet
#'   components. *IEEE Transactions on Geoscience and Remote Sensing* 50, 863-878.
#'
#'   Lutsik P et al. (2017). MeDeCom: discovery and quantification of latent components of
#'   heterogeneous methylomes. *Genome Biology* 18, 55. \doi{10.1186/s13059-017-1182-6}
#' @examples
#' set.seed(1)
#' mixed <- simulate_mixtures(3, n = 30, n_cpgs = 1000)
#' fit <- deconvolute_free(mixed$data, level = 0.95)
#' round(cor(fit$proportions, mixed$proportions), 2)
#' head(as.data.frame(fit), 3)
#' @name simplex_method
NULL
