"""Observations that are known only to exceed a value."""
