"""The integrals, series and inverse functions of a first course, each with its steps. It is not trusted."""
