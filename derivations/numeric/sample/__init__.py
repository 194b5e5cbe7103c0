"""Seeded points that meet a context, and the search among them for a counterexample."""
