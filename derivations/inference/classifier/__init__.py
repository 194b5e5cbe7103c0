"""Naive Bayes with binary features, built from the dice and the coin. ``lessons.classify`` is the way in."""
