"""Compares the results that a page states with those that the engine derives from a model."""
