"""Written arithmetic as boxes: the one place that decides on brackets and multiplication signs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache, singledispatch
from typing import Any

from sympy import (
    Add,
    Basic,
    Dummy,
    E,
    Expr,
    Indexed,
    IndexedBase,
    Mul,
    Pow,
    Rational,
    S,
    Symbol,
    exp,
    preorder_traversal,
)
from sympy.core.function import AppliedUndef
from sympy.core.numbers import Exp1, Infinity, NegativeInfinity, Pi

from derivations.algebra.binding import RANGED, depends
from derivations.algebra.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms
from derivations.notation import names
from derivations.notation.arrangement import arrange
from derivations.notation.boxes import (
    BESIDE,
    DOT,
    NEGATE,
    PLUS,
    SUBTRACT,
    THIN,
    Box,
    Mark,
    Rank,
    Role,
    closed,
    fenced,
    held,
    row,
    stacked,
    superscript,
    unbreakable,
)
from derivations.notation.order import BIG_OPERATORS

_LONGEST_EXPONENT = 4.0  # em; beyond it, e^x becomes exp(x)


class NotationError(TypeError):
    """The expression holds something that has no notation here."""


class Style(Enum):
    DISPLAY = auto()
    FRACTION = auto()
    SCRIPT = auto()
    TERMINAL = auto()


@dataclass(frozen=True)
class Typesetter:
    """Sets expressions in one style. It knows the names in the whole formula, so as to keep clear of them."""

    style: Style
    variables: frozenset[str]
    functions: frozenset[str]

    @classmethod
    def of(cls, formula: Basic, style: Style) -> "Typesetter":
        variables = frozenset(symbol.name for symbol in formula.atoms(Symbol))
        return cls(style, variables, frozenset(call.name for call in formula.atoms(AppliedUndef)))

    def __call__(self, expr: Basic) -> Box:
        return _cached_box(expr, self)

    @property
    def linear(self) -> bool:
        return self.style in (Style.SCRIPT, Style.TERMINAL)

    @property
    def script(self) -> "Typesetter":
        return self if self.linear else replace(self, style=Style.SCRIPT)

    @property
    def in_fraction(self) -> "Typesetter":
        return self if self.linear else replace(self, style=Style.FRACTION)

    def fraction(self, above: Box, below: Box) -> Box:
        if not self.linear:
            return stacked(above, below, small=self.style is Style.FRACTION)
        slash = Mark("/", "/", 0.5)
        return unbreakable(row(closed(_leading(above)), slash, closed(held(below, Rank.PREFIXED)), rank=Rank.SLASHED))


@singledispatch
def _box(expr: Basic, typeset: Typesetter) -> Box:
    raise NotationError(f"There is no notation for {type(expr).__name__}.")


_cached_box = lru_cache(maxsize=1 << 14)(_box)
Rule = Callable[[Any, Typesetter], Box]


def notation(*kinds: type) -> Callable[[Rule], Rule]:
    """Registers the rule that sets these kinds of expression."""

    def register(rule: Rule) -> Rule:
        for kind in kinds:
            _box.register(kind, rule)
        return rule

    return register


def raised(base: Box, exponent: Box) -> Box:
    return row(held(base, Rank.ATOM), superscript(exponent), rank=Rank.RAISED)


@notation(Add, Mul, Pow, exp)
def _inside_a_name(expr: Expr, typeset: Typesetter) -> Box:
    return typeset(arrange(expr))


@notation(Symbol, IndexedBase)
def _variable(expr: Expr, typeset: Typesetter) -> Box:
    if isinstance(expr, Dummy):
        raise NotationError(f"The free dummy variable {expr} has no name to print.")
    box = names.name(expr.name)
    if expr.name in typeset.functions:
        return replace(box, marks=(replace(box.marks[0], role=Role.CALLABLE),))
    return box


@notation(Indexed)
def _entry(expr: Indexed, typeset: Typesetter) -> Box:
    return names.name(expr.base.name, [typeset.script(index) for index in expr.indices])


@notation(Numeral)
def _numeral(expr: Numeral, typeset: Typesetter) -> Box:
    return names.number(expr.digits)


@notation(Rational)
def _rational(expr: Rational, typeset: Typesetter) -> Box:
    if expr < 0:
        return typeset(Minus(-expr))
    return names.number(str(expr.p)) if expr.q == 1 else typeset(Over(expr.p, expr.q))


@notation(Pi)
def _pi(expr: Expr, typeset: Typesetter) -> Box:
    return names.name("pi")


@notation(Exp1)
def _e(expr: Expr, typeset: Typesetter) -> Box:
    return typeset(Power(E, 1)) if "e" in typeset.variables else names.name("e")


@notation(Infinity, NegativeInfinity)
def _infinity(expr: Expr, typeset: Typesetter) -> Box:
    return row(Mark(r"\infty", "∞", 1.0)) if expr > 0 else typeset(Minus(-expr))


@notation(Bracket)
def _bracket(expr: Bracket, typeset: Typesetter) -> Box:
    return fenced(typeset(expr.args[0]))


@notation(Minus)
def _minus(expr: Minus, typeset: Typesetter) -> Box:
    operand = held(typeset(expr.args[0]), Rank.SLASHED)
    return Box((NEGATE, *operand.marks), min(operand.rank, Rank.PRODUCT), operand.greedy)


@notation(Terms)
def _terms(expr: Terms, typeset: Typesetter) -> Box:
    if len(expr.args) < 2:
        return typeset(expr.args[0] if expr.args else S.Zero)
    parts: list[Box | Mark] = []
    for place, term in enumerate(expr.args):
        box = typeset(term)
        if box.greedy and _could_reach(term, expr.args[place + 1 :]):
            box = fenced(box)
        if parts and box.signed:
            parts += [SUBTRACT, Box(box.marks[1:])]
        else:
            parts += [PLUS, box] if parts else [box]
    return row(*parts, rank=Rank.SUM, greedy=any(isinstance(part, Box) and part.greedy for part in parts) or box.greedy)


def _could_reach(term: Expr, later: Sequence[Expr]) -> bool:
    """A sum ends at the next plus or minus, but its index beyond that point would suggest otherwise."""
    ranges = [part for part in preorder_traversal(term) if isinstance(part, RANGED)]
    indices = [limits[0] for ranged in ranges for limits in ranged.args[1:]]
    return any(depends(other, *indices) for other in later)


@notation(Factors)
def _factors(expr: Factors, typeset: Typesetter) -> Box:
    if len(expr.args) < 2:
        return typeset(expr.args[0] if expr.args else S.One)
    first, *rest = map(typeset, expr.args)
    left = closed(_leading(first))
    parts: list[Box | Mark] = [left]
    for place, box in enumerate(rest, start=1):
        right = held(box, Rank.PRODUCT)
        right = right if place == len(rest) else closed(right)
        parts += [_times(left, right), right]
        left = right
    return row(*parts, rank=Rank.PRODUCT, greedy=left.greedy)


def _leading(box: Box) -> Box:
    """The first operand of a product or quotient, whose sign may stand for that of the whole."""
    return fenced(box) if box.rank < Rank.PRODUCT else box


def _times(left: Box, right: Box) -> Mark:
    """A dot wherever two factors side by side could be read as something else."""
    last, first = left.marks[-1].role, right.marks[0].role
    if first in (Role.NUMBER, Role.FRACTION) or Role.WORD in (last, first):
        return DOT
    if first is Role.OPENING:
        # Brackets that a sum or an operator does not account for look like those of a call: a(-3), a(x).
        is_argument = not any(mark.depth is not None or mark.tall for mark in right.marks) and not right.greedy
        if last is Role.CALLABLE or (is_argument and last is not Role.CLOSING and left.rank is Rank.ATOM):
            return DOT
    return replace(BESIDE, width=THIN) if right.rank is Rank.PREFIXED else BESIDE


@notation(Over)
def _over(expr: Over, typeset: Typesetter) -> Box:
    return typeset.fraction(*map(typeset.in_fraction, expr.args))


@notation(Power)
def _power(expr: Power, typeset: Typesetter) -> Box:
    base, exponent = expr.args
    if base is E and ("e" in typeset.variables or _is_long(exponent, typeset)):
        return row(Mark(r"\exp", "exp", 1.53), fenced(typeset(exponent)), rank=Rank.PREFIXED)
    if exponent is S.Half and base is not E:
        return _root(typeset(base))
    return raised(typeset(base), typeset.script(exponent))


def _is_long(exponent: Expr, typeset: Typesetter) -> bool:
    if exponent.has(E, *BIG_OPERATORS):
        return True
    return replace(typeset, style=Style.SCRIPT)(exponent).script_width > _LONGEST_EXPONENT


def _root(radicand: Box) -> Box:
    text = radicand.text if radicand.rank is Rank.ATOM and len(radicand.marks) == 1 else f"({radicand.text})"
    width = radicand.width + (1.0 if radicand.tall else 0.84)
    return row(Mark(rf"\sqrt{{{radicand.latex}}}", f"√{text}", width, tall=radicand.tall), rank=Rank.STACKED)
