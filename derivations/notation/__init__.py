"""Formulas as a textbook prints them, in LaTeX and for the terminal."""

from derivations.notation.arrangement import arrange
from derivations.notation.breaking import Line, lines
from derivations.notation.printing import latex, spelt, text, width
from derivations.notation.typesetter import NotationError

__all__ = ["Line", "NotationError", "arrange", "latex", "lines", "spelt", "text", "width"]
