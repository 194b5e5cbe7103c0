"""The notation of written arithmetic: the one place that decides on brackets and multiplication signs."""

from collections.abc import Sequence

from msgspec.structs import replace
from sympy import Add, Dummy, E, Expr, Indexed, IndexedBase, Limit, Mul, Pow, Product, Rational, S, Sum, Symbol, exp
from sympy.core.numbers import Exp1, Infinity, NegativeInfinity, Pi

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
    leading,
    raised,
    row,
)
from derivations.notation.order import BIG_OPERATORS, is_matrix
from derivations.notation.typesetter import NotationError, Style, Typesetter, notation
from derivations.terms.binding import depends
from derivations.terms.matrices import Determinant, Dot
from derivations.terms.nodes import OrderStatistic
from derivations.terms.parts import atoms
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms

_LONGEST_EXPONENT = 4.0  # em; beyond it, e^x becomes exp(x)


@notation(Add, Mul, Pow, exp)
def _unarranged(expr: Expr, typeset: Typesetter) -> Box:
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
    boxes = [
        closed(typeset(term)) if _could_reach(term, expr.args[place + 1 :]) else typeset(term)
        for place, term in enumerate(expr.args)
    ]
    parts: list[Box | Mark] = [boxes[0]]
    for box in boxes[1:]:
        parts += [SUBTRACT, Box(box.marks[1:])] if box.signed else [PLUS, box]
    return row(*parts, rank=Rank.SUM, greedy=any(box.greedy for box in boxes))


def _could_reach(term: Expr, later: Sequence[Expr]) -> bool:
    """A sum ends at the next plus or minus, but its index beyond that point would suggest otherwise."""
    indices = [limits[0] for ranged in atoms(term, Sum, Product, OrderStatistic) for limits in ranged.args[1:]]
    indices += [limit.args[1] for limit in atoms(term, Limit)]
    return any(depends(other, *indices) for other in later)


@notation(Factors)
def _factors(expr: Factors, typeset: Typesetter) -> Box:
    return multiplied(expr.args, typeset)


def multiplied(factors: Sequence[Expr], typeset: Typesetter) -> Box:
    """The factors side by side, be they numbers or matrices."""
    if len(factors) < 2:
        return typeset(factors[0] if factors else S.One)
    # Beside another matrix, only brackets show that wᵀx is one number.
    is_crowded = sum(is_matrix(factor) or isinstance(factor, Dot) for factor in factors) > 1
    first, *rest = (typeset(Bracket(f) if is_crowded and _ends_in_form(f) else f) for f in factors)
    left = leading(first)
    parts: list[Box | Mark] = [left]
    for place, box in enumerate(rest, start=1):
        right = held(box, Rank.PRODUCT)
        right = right if place == len(rest) else closed(right)
        # A dot between two vectors would be their inner product.
        parts += [BESIDE if all(map(is_matrix, factors[place - 1 : place + 1])) else _times(left, right), right]
        left = right
    return row(*parts, rank=Rank.PRODUCT, greedy=left.greedy)


def _ends_in_form(factor: Expr) -> bool:
    """Whether this is a number that is written as a bare product of matrices."""
    if isinstance(factor, Factors | Minus):
        return not is_matrix(factor) and any(map(_ends_in_form, factor.args))
    return isinstance(factor, Dot) and not is_matrix(factor)


def _times(left: Box, right: Box) -> Mark:
    """A dot wherever two factors side by side could be read as something else."""
    last, first = left.marks[-1].role, right.marks[0].role
    if first in (Role.NUMBER, Role.FRACTION) or Role.WORD in (last, first):
        return DOT
    if first is Role.UPRIGHT and last not in (Role.NUMBER, Role.FRACTION, Role.CLOSING):
        return DOT
    if left.rank is Rank.ATOM and last is Role.PLAIN and right.latex.startswith(f"{left.latex}^"):
        return DOT  # x x^a would look like a slip
    if first is Role.OPENING:
        # Brackets with nothing to hold together look like those of a call, as in a(x).
        is_argument = not any(mark.depth is not None or mark.tall for mark in right.marks)
        is_name = last is Role.PLAIN and left.rank is Rank.ATOM
        inside = right.marks[1].role
        is_mixed_number = last is inside is Role.NUMBER
        if last is Role.CALLABLE or inside is Role.MINUS or (is_argument and (is_name or is_mixed_number)):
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
    if exponent is S.Half and base is not E and not isinstance(base, Determinant):
        return _root(typeset(base), typeset)
    script = typeset.script(exponent)
    # A bare upright word up there would be a label, like MLE.
    is_word = exponent.is_Symbol and script.latex.startswith(r"\mathrm")
    return raised(typeset(base), fenced(script) if is_word else script)


def _is_long(exponent: Expr, typeset: Typesetter) -> bool:
    if exponent.has(E, *BIG_OPERATORS):
        return True
    return replace(typeset, style=Style.SCRIPT)(exponent).script_width > _LONGEST_EXPONENT


def _root(radicand: Box, typeset: Typesetter) -> Box:
    is_bare = radicand.rank is Rank.ATOM and len(radicand.marks) == 1
    text = f"√{radicand.text}" if is_bare else f"√({radicand.text})"
    width = radicand.width + (1.0 if radicand.tall else 0.84)
    # In text, no bar shows where √2 ends.
    role = Role.WORD if is_bare and typeset.style is Style.TERMINAL else Role.PLAIN
    return row(Mark(rf"\sqrt{{{radicand.latex}}}", text, width, role=role, tall=radicand.tall), rank=Rank.STACKED)
