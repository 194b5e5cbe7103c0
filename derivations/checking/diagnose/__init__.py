"""Whether a failed step is a slip, how to repair it, and what else deserves a warning."""
