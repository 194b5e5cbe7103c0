"""Finding and proving a maximum, and the frequentist results."""
