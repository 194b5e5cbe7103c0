"""Runs the checker over files, and tells what it found."""
