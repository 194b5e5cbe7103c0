"""Samples, groups and latent variables: the indices of a model, and the plates that they run over."""
