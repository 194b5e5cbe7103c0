"""Inference without a prior: estimators and how good they are, tests, and confidence intervals."""
