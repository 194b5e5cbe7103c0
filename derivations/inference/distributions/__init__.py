"""What a distribution is like: its moments and entropy, its exponential form, and the variables derived from it."""
