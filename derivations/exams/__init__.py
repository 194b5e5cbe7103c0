"""Worksheets, answer keys and marking."""
