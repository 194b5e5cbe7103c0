"""Posteriors, and what follows from one."""
