"""Finds the next step of a derivation. Nothing here is trusted: the judge sees every step that it finds."""
