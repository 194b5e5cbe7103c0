"""A statistical model: its variables, their distributions, and the names for its probabilities."""
