"""What a model with vectors or matrices does in its own way. Its maxima and conditionals are found as any other's."""
