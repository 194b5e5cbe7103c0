"""Slips planted in a derivation, for a student to find."""
