"""Runs what was derived: numbers for formulas with plates, worked examples of the algorithms, and programs."""
