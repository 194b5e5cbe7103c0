"""The kinds of question that are not about a model's results: the number game, a classifier, and finding an error."""
