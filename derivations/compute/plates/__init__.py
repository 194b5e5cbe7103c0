"""Formulas with free indices as arrays, and the algorithms that are made of them."""
