#' Apply a function to a view, one in-memory block of CpGs at a time
#'
#' Data in memory is a single block. Blocks hold all samples, and `block$offset` is the number of
#' the view's CpGs that come before. `fun` may run on a worker: it must not draw random numbers,
#' and should return something small.
#'
#' @param view A view.
#' @param fun A function of a block and `...`.
#' @param ... Passed to `fun`.
#' @return A list with what `fun` returned for each block, in the order of the CpGs.
#' @noRd
map_blocks <- function(view, fun, ...) {
  # Every block's result is kept, so the blocks are as few as possible.
  reduce_blocks(view, append_block, join_results, list(fun = fun, args = list(...)), Inf)
}

append_block <- function(results, block, call) {
  c(results, list(do.call(call$fun, c(list(block), call$args), quote = TRUE)))
}

join_results <- function(earlier, later, call) c(earlier, later)

# Blocks under 32 MB reuse the memory of the one before, and seldom make R collect all its garbage,
# which takes a second with Bioconductor loaded.
QUICK_BLOCK_CELLS <- 3.5e6

#' The same with a running result, for work that is cheaper when it knows the earlier blocks
#'
#' @param view A view.
#' @param step A function of the result so far (at first `NULL`), a block and `plan`.
#' @param merge A function of two workers' results, in the order of their CpGs, and `plan`.
#' @param plan Any object.
#' @param cells A number: how many values a block should have, where the file's chunks allow.
#' @noRd
reduce_blocks <- function(view, step, merge, plan, cells = QUICK_BLOCK_CELLS) {
  view$offset <- 0L
  if (!is_on_disk(view$values)) {
    return(step(NULL, view, plan))
  }
  most <- DelayedArray::getAutoBlockSize() / 8
  view$block_cells <- c(usual = min(cells, most), most = most)
  slabs <- plan_slabs(view)
  if (is.null(view$workers)) {
    return(reduce_slabs(view, slabs, step, plan))
  }
  Reduce(function(...) merge(..., plan), reduce_on_workers(view, slabs, step, plan))
}

#' Cut a view on disk into runs of CpGs that share no chunk of the file
#'
#' @param view A view on disk, with the `block_cells` of [reduce_blocks()].
#' @return A list of integer vectors, positions in the view. A slab fits in the usual block size,
#'   unless the samples of one chunk's CpGs do not.
#' @noRd
plan_slabs <- function(view) {
  chunk_cpgs <- chunk_shape(view)[["cpgs"]]
  slab_cpgs <- whole_chunks(view$block_cells[["usual"]] / n_samples(view), chunk_cpgs)
  positions <- cpg_positions(view)
  if (n_values(view) <= view$block_cells[["usual"]] || is.unsorted(positions)) {
    return(cut_runs(n_cpgs(view), slab_cpgs))
  }
  runs_by_chunk(positions, slab_cpgs)
}

whole_chunks <- function(length, chunk) max(1, length %/% chunk) * chunk

n_values <- function(view) as.double(n_cpgs(view)) * n_samples(view)

chunk_shape <- function(view) {
  shape <- DelayedArray::chunkdim(view$values) %||% c(1, 1)
  stats::setNames(shape, if (view$cpgs_in == "rows") c("cpgs", "samples") else c("samples", "cpgs"))
}

cut_runs <- function(n, size) runs_by_chunk(seq_len(n), size)

#' Runs of the indices along `positions`, cut where those cross a multiple of `size`
#'
#' @param positions An ascending integer vector.
#' @param size A whole number.
#' @noRd
runs_by_chunk <- function(positions, size) {
  last <- positions[length(positions)]
  ends <- setdiff(findInterval(size * seq_len(ceiling(last / size)), positions), 0)
  Map(seq.int, c(1L, ends[-length(ends)] + 1L), ends)
}

reduce_slabs <- function(view, slabs, step, plan) {
  result <- NULL
  visit <- function(block, before) {
    block$offset <- view$offset + before
    result <<- step(result, block, plan)
  }
  for (i in cli::cli_progress_along(slabs, "Reading blocks")) {
    slab <- subset_view(view, slabs[[i]])
    before <- slabs[[i]][1] - 1L
    if (n_cpgs(slab) == 1 || n_values(slab) <= view$block_cells[["most"]]) {
      visit(in_memory(slab), before)
      release_block(slab)
    } else {
      visit_through_files(slab, function(block, skipped) visit(block, before + skipped))
    }
  }
  result
}

#' Free a block's memory now, while a quick collection can still do so
#'
#' @param view A view of the block's size.
#' @noRd
release_block <- function(view) {
  if (n_values(view) >= QUICK_BLOCK_CELLS / 4) gc(full = FALSE)
}

# The pieces of the temporary files should be long enough for a disk to write quickly.
PIECE_CELLS <- 8192

#' Visit a slab that is too large for memory, reading each of its chunks only once
#'
#' Its chunks are long along the CpGs, so every block needs a part of each. They are read a few
#' samples at a time and dealt out to a temporary file for each block.
#'
#' @param view A view of a slab from [plan_slabs()].
#' @param visit A function of a block and the number of the slab's CpGs that come before it.
#' @param folder A string: where the files go.
#' @noRd
visit_through_files <- function(view, visit, folder = tempdir(check = TRUE)) {
  cells <- max(view$block_cells[["usual"]], sqrt(n_values(view) * PIECE_CELLS))
  cells <- min(cells, view$block_cells[["most"]])
  block_cpgs <- max(1, cells %/% n_samples(view))
  blocks <- cut_runs(n_cpgs(view), block_cpgs)
  files <- tempfile(rep("block", length(blocks)), folder)
  on.exit(unlink(files, expand = FALSE))
  batch_samples <- whole_chunks(cells / n_cpgs(view), chunk_shape(view)[["samples"]])
  batches <- cut_runs(n_samples(view), batch_samples)
  for (i in cli::cli_progress_along(batches, "Sorting chunks into blocks")) {
    batch <- subset_view(view, samples = batches[[i]])
    if (!.Call(ffi_append_blocks, in_memory(batch), block_cpgs, files)) abort_temporary()
    release_block(batch)
  }
  for (b in cli::cli_progress_along(blocks, "Reading blocks")) {
    block <- subset_view(view, blocks[[b]])
    visit(read_values(block, files[b]), blocks[[b]][1] - 1L)
    unlink(files[b])
    release_block(block)
  }
}

read_values <- function(view, path) {
  values <- readBin(path, "double", n_values(view))
  if (length(values) < n_values(view)) abort_temporary()
  dim(values) <- c(n_cpgs(view), n_samples(view))
  view[c("cpg_index", "sample_index", "next_replicate")] <- NULL
  view[c("values", "cpgs_in", "scale")] <- list(values, "rows", "stored")
  view
}
