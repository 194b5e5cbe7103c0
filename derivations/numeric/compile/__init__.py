"""Turns an expression into code that gives its value in a frame."""
