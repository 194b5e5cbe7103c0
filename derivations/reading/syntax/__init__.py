"""Text to a tree, before any name has a meaning."""
