"""The kinds of question, and the numbers that each draws."""
