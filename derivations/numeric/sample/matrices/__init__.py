"""What points and tests need beyond the scalar ones, if a claim holds vectors or matrices."""
