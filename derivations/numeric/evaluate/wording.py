"""Expressions and numbers in the plain words of a verdict's message."""

from fractions import Fraction

from mpmath import nstr
from sympy import Basic, Indexed, Integral, Pow, Product, Sum, Symbol, Tuple, gamma, polygamma
from sympy.core.relational import Relational
from sympy.printing.str import StrPrinter

from derivations.numeric.evaluate.arithmetic import Number, precise
from derivations.terms import written
from derivations.terms.binding import peel
from derivations.terms.nodes import Density, Partial, Term
from derivations.terms.symbols import GREEK, Name

Readable = int | float | str

_ACCENTS = {"hat": "\u0302", "bar": "\u0304", "tilde": "\u0303", "cal": "", "prime": "′", "star": "*"}
_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥"}


def spelt(expr: Basic) -> str:
    return str(_Speller({"order": "none"}).doprint(expr))


def readable(value: Number, digits: int = 6) -> Readable:
    """A number as JSON can hold it: an integer, a short float, or text if it is beyond the range of floats."""
    if isinstance(value, int | Fraction) and value.denominator == 1 and abs(value.numerator) < 10**40:
        return int(value)
    close = precise(60).context.convert(precise(60).number(value))
    if close and not 1e-300 < abs(close) < 1e300:
        return str(nstr(close, digits))
    return float(nstr(close, digits)) if digits <= 15 else str(nstr(close, digits))


def _accented(spelling: str) -> str:
    name = Name.of(spelling)
    letter = GREEK.get(name.stem, name.stem) + "".join(_ACCENTS[accent] for accent in name.accents)
    return str(Name(letter, (), name.subscript, name.superscript)) if name.accents else spelling


class _Speller(StrPrinter):
    def _print(self, expr: Basic, **settings: object) -> str:
        match expr:
            case Indexed():
                indices = ",".join(map(self._print, expr.indices))
                return f"{_accented(expr.base.name)}_{indices if indices.isalnum() else f'({indices})'}"
            case Sum() | Product() | Integral() if len(expr.args[-1]) == 3:
                body, bound, _, _ = peel(expr)
                sign = {Sum: "Σ", Product: "Π", Integral: "∫"}[type(expr)]
                return f"{sign}_{self._print(bound)} {self._tight(body)}"
            case Relational():
                return f"{self._print(expr.lhs)} {_SIGNS.get(expr.rel_op, expr.rel_op)} {self._print(expr.rhs)}"
            case Symbol():
                return _accented(expr.name)
            case Partial():
                return "".join(f"∂/∂{self._tight(by)} " for by in expr.args[1:]) + self._tight(expr.args[0])
            case gamma():
                return f"Γ({self._print(expr.args[0])})"
            case polygamma() if expr.args[0] in (0, 1):
                return f"ψ{'′' * int(expr.args[0])}({self._print(expr.args[1])})"
            case Pow():
                return "^".join(map(self._tight, expr.args))
            case Term() if isinstance(expr.subjects[-1], Tuple):
                *subjects, measure = (self._print(s[-1] if isinstance(s, Tuple) else s) for s in expr.subjects)
                return f"{expr.operator.removesuffix('_under')}_{measure}({', '.join(subjects)})"
            case Term():
                sides = (", ".join(map(self._print, side)) for side in (expr.subjects, expr.given) if side)
                return f"{expr.operator}({' | '.join(sides)})"
            case Density():
                return f"{expr.family}({self._print(expr.variate)} | {', '.join(map(self._print, expr.arguments))})"
            case written.Numeral():
                return expr.digits
            case written.Terms():
                return " + ".join(map(self._print, expr.args)).replace("+ -", "- ")
            case written.Minus():
                return f"-{self._tight(expr.args[0])}"
            case written.Bracket():
                return f"({self._print(expr.args[0])})"
            case written.Factors() | written.Over() | written.Power():
                sign = {written.Factors: " ", written.Over: "/", written.Power: "^"}[type(expr)]
                return sign.join(map(self._tight, expr.args))
        return str(super()._print(expr, **settings))

    def _tight(self, expr: Basic) -> str:
        whole = isinstance(expr, Symbol | Indexed | Term | written.Numeral | written.Bracket)
        return self._print(expr) if whole or expr.is_Function or expr.is_Integer else f"({self._print(expr)})"
