"""The shape of each name, from declarations and from use, and formulas rebuilt with vectors and matrices."""
