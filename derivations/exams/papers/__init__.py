"""What is printed: worksheets, keys and the marker's table of all answers."""
