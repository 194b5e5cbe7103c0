"""What follows from a posterior: moments, mode, interval, evidence and predictions."""
