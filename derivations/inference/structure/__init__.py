"""Models with several samples, groups, levels or latent variables: their conditionals, and what is built on those."""
