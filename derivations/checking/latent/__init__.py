"""Steps about latent variables: sums over them, means under q, divergences, bounds and the updates of EM."""
