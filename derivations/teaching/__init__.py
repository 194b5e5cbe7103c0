"""Derivations as pages: the answer to one model, and chapters of notes."""
