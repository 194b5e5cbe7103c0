"""The parts of a model's text, each read by itself: statements, clauses, distributions, domains and shapes."""
