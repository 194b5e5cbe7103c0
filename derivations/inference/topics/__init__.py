"""The topics in teaching order."""
