"""The values of vectors and matrices: entry by entry in any arithmetic, or in NumPy if there are many entries."""
