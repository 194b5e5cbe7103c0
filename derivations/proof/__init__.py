"""The judge, and derivations as data."""
