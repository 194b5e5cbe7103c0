"""Seeded points that meet a context, and how values at them are compared and shown."""
