"""What the words around the formulas say, in so far as they are understood."""
