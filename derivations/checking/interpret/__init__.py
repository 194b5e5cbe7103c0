"""The claims that a step may be read as, and the verdict on each."""
