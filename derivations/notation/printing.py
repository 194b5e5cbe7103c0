"""A whole formula as LaTeX, as text, and as a width."""

import re
import unicodedata

from sympy import Basic

from derivations.notation import arithmetic, functions, matrices, operators  # noqa: F401 (they register their notation)
from derivations.notation.arrangement import arrange
from derivations.notation.boxes import SUBSCRIPTS, Box
from derivations.notation.typesetter import NotationError, Style, Typesetter
from derivations.phrases.language import cache_by_language
from derivations.terms.claim import Sign

_SIGNS = {Sign.PROPORTIONAL: r"\propto", Sign.ABOUT: r"\approx", Sign.AT_MOST: r"\le", Sign.AT_LEAST: r"\ge"}
_LOWERED = re.compile(f"[{''.join(SUBSCRIPTS.values())}]+")
_MARGIN = 1.03  # a formula thought too wide only breaks early


def latex(expr: Basic | Sign) -> str:
    """LaTeX for amsmath and amssymb, within what KaTeX, GitHub and pandoc all accept."""
    return _SIGNS.get(expr, expr.value) if isinstance(expr, Sign) else typeset(expr, Style.DISPLAY).latex


def text(expr: Basic | Sign) -> str:
    """One line of Unicode for a terminal."""
    return expr.value if isinstance(expr, Sign) else typeset(expr, Style.TERMINAL).text


def spelt(expr: Basic) -> str:
    """The ``text`` of a formula for a message, with subscripts as they are typed: N_k is easier to tell from N_K.

    A message must not fail, so what has no notation is left to SymPy.
    """

    def on_the_line(lowered: re.Match[str]) -> str:
        letters = unicodedata.normalize("NFKC", lowered[0])
        return f"_{letters}" if letters.isalnum() else f"_({letters})"

    try:
        return _LOWERED.sub(on_the_line, text(expr))
    except NotationError:
        return str(expr)


def width(expr: Basic) -> float:
    """The estimated width of the formula in a display, in em."""
    return estimated(typeset(expr, Style.DISPLAY))


def estimated(box: Box) -> float:
    return _MARGIN * box.width


@cache_by_language(1 << 12)
def typeset(expr: Basic, style: Style) -> Box:
    arranged = arrange(expr)
    return Typesetter.of(arranged, style)(arranged)
