"""The random numbers of a variant."""
