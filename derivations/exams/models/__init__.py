"""Questions that ask for the results of a model."""
