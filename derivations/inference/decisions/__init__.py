"""Decisions from a posterior: Bayes estimates under a loss, and the Bayes factor."""
