#' The data that cimplec takes
#'
#' Every function reads methylation data, labels and ids by the rules on this page. Your objects
#' are never changed.
#'
#' @section Containers:
#' * A numeric matrix, or a named vector for one sample.
#' * A data frame, tibble or data.table, or the paths of text files or workbooks. All are read as
#'   [read_methylation()] describes: wide or long, by ids or by positions, as values or as counts.
#' * A SummarizedExperiment, such as those of minfi, bsseq and methrix, or an ExpressionSet: the
#'   assay named `beta` (in any case), or the only one, or beta values from counts or intensities
#'   (`Meth` or `M`, with `Unmeth` or `Cov`), or the assay named `M`. Rows without names take their
#'   ids from their ranges.
#' * A DelayedMatrix, such as an HDF5Array, alone or as that assay. It is read in blocks.
#' * A list of `beta` and `depth`, as from [pool_regions()].
#'
#' The limits are 30 million CpGs and a million samples, or 20,000 samples for [plot_pca()], which
#' compares every sample with every other.
#'
#' @section Orientation:
#' CpGs may be in rows or in columns. The first of these that tells them from the samples decides:
#' the ids of the CpGs that are needed, the names of the labels, ids such as `cg00000029` or
#' `chr1:10497`, a heading such as `ID_REF`, and the number of labels. Failing all, a column headed
#' `Sample` holds the samples; or else the functions that come from CimpleG take CpGs to be in
#' columns and the others in rows, with a message.
#'
#' @section Ids:
#' Ids are arbitrary strings. EPICv2 and mouse probes (`cg25324105_BC11`) are known by their site
#' (`cg25324105`). Probes of one site, or with the same id, are averaged. Samples without names
#' become `V1`, `V2` and so on; repeated names are kept.
#'
#' @section Sequencing:
#' Depth, the number of calls behind each beta value, comes from files of calls, from counts in a
#' table or an experiment, or from `depth`. Rows that are pooled are weighted by it.
#'
#' Calls are matched to markers by position. A marker `chr1:10497` gets the calls of that cytosine
#' and of the other strand's. A region, `chr1:1001-1500` from 1 and inclusive, gets those of all its
#' CpGs. Probe ids need a manifest in the calls' genome build; it is an error if under a tenth of
#' them lie at a call. Of each file, only the markers' rows are kept.
#'
#' @section Scale:
#' With `scale = "auto"`, the scale is read from up to 200 CpGs of every sample, markers or not.
#' They are beta values if under a fifth lie outside -0.1 to 1.1, since batch correction overshoots
#' a little. Otherwise a minimum below -0.5 with finite values within 40 of zero means M-values, and
#' a maximum from 15 to 110 means percent. Anything else is an error, as is a sample on another
#' scale than the rest, or a beta value beyond -0.5 to 1.5. If your data has only a few CpGs, state
#' its scale. Mixing is linear in beta values, so references and mixtures are always converted to
#' them.
#'
#' @section Labels:
#' Labels are a vector of cell types, a table with a 0/1 or logical column per type, or the name
#' of a column of `colData()` or of the data frame. Labels, groups, covariates and true proportions
#' are matched to the samples by their names, their row names, a column of sample ids, or a sample
#' sheet's Sentrix columns. Case, leading zeros and the changes of [make.names()] do not count.
#' Position is used only if one side has no ids: ids that do not match are an error.
#'
#' Labels that differ only in spaces, Unicode form or (with a warning) case are one label, and a
#' missing label is an error. Covariates named `plate`, `batch`, `chip` and the like are categories
#' even if they hold numbers.
#'
#' @param cpgs_in A string: whether CpGs are in `"rows"` or `"columns"`. By default it is worked
#'   out; see [methylation_data].
#' @param scale A string: `"beta"`, `"M"`, `"percent"`, or `"auto"` to tell by the values.
#' @param depth A numeric matrix like the data, with the number of calls behind each value, or
#'   `NULL` for any that the data carries.
#' @param reading A named list of arguments of [read_methylation()], for files, tables and calls:
#'   any of `min_coverage`, `pool_strands`, `count_5hmc`, `columns`, `sheet` and `encoding`.
#' @param groups A vector with each sample's study or donor, or `NULL`. A group is never split
#'   between training and validation.
#' @param exclude A character vector of CpG ids never to choose, such as probes on SNPs, or `NULL`.
#' @param include A character vector of the only CpG ids to choose from, or `NULL` for all.
#' @param threads A whole number, or `NULL` for `getOption("cimplec.threads")` and else all cores.
#'   Results do not depend on it.
#' @param BPPARAM A BiocParallel parameter object whose workers share the blocks of data on disk,
#'   or `NULL` to read them in this process.
#' @examples
#' glia <- train_targets$glia == 1
#' statistics <- compute_diffmeans_sumvar(train_data, glia)
#' all.equal(compute_diffmeans_sumvar(as.data.frame(t(100 * train_data)), glia), statistics)
#' @usage NULL
#' @name methylation_data
NULL
