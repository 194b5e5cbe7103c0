"""Distributions: a density, a support and parameter domains for each family, and nothing about inference."""
