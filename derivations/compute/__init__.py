"""Numbers for the worked example: exact where they can be, by search and quadrature where not."""
