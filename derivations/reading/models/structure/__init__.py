"""The names of a model with their indices: samples, groups and latent variables, and the plates they lie in."""
