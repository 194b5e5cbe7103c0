"""Expressions with symbolic ranges, claims about them, and the context in which a claim is made."""
