"""Finding the wrong line in a derivation that a person wrote."""
