# The vertices are a k by k matrix: each row holds a 1 and the scores of one pure component.

# Noise SDs added to the proportions in each round: a wide one while the vertices are far off.
BLURS <- c(0.03, 0.005)
ITERATIONS_PER_ROUND <- 30
MAX_PUSH <- 10

#' The vertices that best explain the samples alone
#'
#' @param space A list from [mixing_space()].
#' @return A fit: a list of the `vertices`, the Dirichlet's `alpha` and the log posterior's `value`.
#' @noRd
enclose_samples <- function(space) {
  points <- cbind(1, space$scores)
  start <- list(vertices = points[outermost(points), ], alpha = rep(1, ncol(points)))
  climb_posterior(start, space, max(BLURS))
}

#' Move the vertices of a fit to where they best explain both the samples and the CpGs
#'
#' @param fit A list as from [enclose_samples()].
#' @param space A list from [mixing_space()].
#' @param model A list from [profile_model()], or `NULL`.
#' @return The fit, with its `model`.
#' @noRd
place_vertices <- function(fit, space, model) {
  fit$model <- model
  if (!is.null(model)) fit$vertices <- push_outward(fit$vertices, model)
  for (blur in BLURS) {
    if (!is.null(model)) fit$model <- weigh_patterns(fit$model, solve(fit$vertices))
    fit <- climb_posterior(fit, space, blur)
  }
  fit
}

#' Move each vertex away from the average sample, until its markers reach the low or high level
#'
#' A simplex that hugs a few samples is a false optimum, in which markers pass for middle CpGs.
#'
#' @param vertices A k by k matrix.
#' @param model A list from [profile_model()].
#' @noRd
push_outward <- function(vertices, model) {
  cpgs <- do.call(cbind, lapply(model$classes, `[[`, "coordinates"))
  reach <- apply(vertices[, -1, drop = FALSE] %*% cpgs[-1, , drop = FALSE], 1, function(departure) {
    markers <- abs(departure) >= stats::quantile(abs(departure), 0.9)
    room <- range(model$profiles)[1 + (departure[markers] > 0)] - cpgs[1, markers]
    stats::median(room / departure[markers], na.rm = TRUE)
  })
  cbind(1, vertices[, -1] * pmin(pmax(reach, 1, na.rm = TRUE), MAX_PUSH))
}

# Successive projection: the rows that span the widest simplex, taken one by one.
outermost <- function(points) {
  chosen <- integer()
  while (length(chosen) < ncol(points)) {
    beyond <- qr.resid(qr(t(points[chosen, , drop = FALSE])), t(points))
    chosen <- c(chosen, which.max(colSums(beyond^2)))
  }
  chosen
}

#' Improve a fit by a round of L-BFGS
#'
#' @param fit A fit. Without a `model`, only the samples count.
#' @param space A list from [mixing_space()].
#' @param blur A number: noise SD that is added to every proportion's.
#' @param iterations A whole number.
#' @noRd
climb_posterior <- function(fit, space, blur, iterations = ITERATIONS_PER_ROUND) {
  model <- fit$model
  k <- length(fit$alpha)
  points <- cbind(1, space$scores)
  noise <- rbind(0, cbind(0, space$noise))
  # Vertices move towards or away from each other, in steps that matter about as much as alpha's.
  unit <- 1 / sqrt(nrow(points))
  edges <- unit / 3 * scale(fit$vertices, scale = FALSE)
  take <- function(steps) {
    list(
      vertices = fit$vertices + matrix(steps[-seq_len(k)], k) %*% edges,
      alpha = LEAST_ALPHA + (fit$alpha - LEAST_ALPHA) * exp(unit * steps[seq_len(k)])
    )
  }
  # optim() asks for the value and then the slope at each point, and one pass gives both.
  slope <- NULL
  value <- function(steps) {
    moved <- take(steps)
    if (rcond(moved$vertices) < sqrt(.Machine$double.eps) || max(moved$alpha) > 1e6) {
      # The line search went too far. It needs a finite value to turn back from.
      slope <<- 0 * steps
      return(-1e12)
    }
    unmixing <- solve(moved$vertices)
    samples <- samples_likelihood(unmixing, moved$alpha, points, noise, blur)
    cpgs <- if (is.null(model)) list(value = 0, unmixing = 0) else cpgs_likelihood(unmixing, model)
    by_vertices <- -crossprod(unmixing, tcrossprod(samples$unmixing + cpgs$unmixing, unmixing))
    slope <<- c(unit * (moved$alpha - LEAST_ALPHA) * samples$alpha, tcrossprod(by_vertices, edges))
    samples$value + cpgs$value
  }
  control <- list(fnscale = -1, maxit = iterations, factr = 1e9, lmm = 15)
  best <- stats::optim(
    numeric(k + k^2), value, function(steps) slope,
    method = "L-BFGS-B", control = control
  )
  c(take(best$par), list(value = best$value, model = model))
}

#' The proportions within the simplex that lie nearest to each sample, as its noise measures that
#'
#' @param vertices A k by k matrix.
#' @param space A list from [mixing_space()].
#' @noRd
nearest_proportions <- function(vertices, space) {
  vertices <- vertices[, -1, drop = FALSE]
  noise <- space$noise + diag(LEAST_VARIANCE * max(space$noise, 1), ncol(vertices))
  weighted <- t(solve(noise / max(noise), t(vertices)))
  products <- tcrossprod(weighted, space$scores)
  t(solve_constrained(tcrossprod(weighted, vertices), products, "simplex"))
}
