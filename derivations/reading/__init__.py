"""Text to expressions: formulas, models and lists of numbers. Nothing here evaluates what a user wrote as code."""
