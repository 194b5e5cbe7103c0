"""The numbers of vectors and matrices: fractions if the data are few, and otherwise fifty digits or floats."""
