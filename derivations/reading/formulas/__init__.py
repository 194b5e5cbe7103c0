"""A tree to an expression."""
