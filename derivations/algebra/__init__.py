"""Expressions with sums and products over symbolic ranges, and what can be done to them."""
