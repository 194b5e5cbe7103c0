"""The test of a claim at the points of a sample."""
