"""The numerical test of a claim. It shares no code with the algebra that it checks."""
