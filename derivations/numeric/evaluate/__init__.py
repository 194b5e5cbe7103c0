"""The value of an expression at a point, exactly or to any precision."""
