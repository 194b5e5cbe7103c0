"""The exam file, and the record of its answers."""
