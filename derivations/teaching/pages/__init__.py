"""Derivations as documents, and documents as files."""
