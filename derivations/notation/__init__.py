"""Formulas as a textbook prints them, in LaTeX and for the terminal."""

from derivations.notation.arrangement import arrange
from derivations.notation.breaking import Line, lines
from derivations.notation.printing import latex, latex_sign, spelt, text, width
from derivations.notation.typesetter import NotationError

__all__ = ["Line", "NotationError", "arrange", "latex", "latex_sign", "lines", "spelt", "text", "width"]
