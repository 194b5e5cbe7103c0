"""Steps about latent variables: sums over them, means under q, divergences and bounds."""
