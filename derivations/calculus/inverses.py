"""A function cut into the pieces on which it is monotone, each with its inverse."""

from functools import cmp_to_key
from itertools import pairwise

from msgspec import Struct
from sympy import Abs, Expr, Pow, Symbol, atan, exp, log, pi, tan
from sympy.core.function import Application

from derivations.algebra.conditions import lies_outside, margins
from derivations.algebra.powers import in_factors, neat
from derivations.algebra.rational import roots
from derivations.algebra.signs import sign_of
from derivations.calculus.forms import exponentiated, tidy
from derivations.calculus.limits import ends_of, is_infinite, limit_at
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain
from derivations.terms.written import Node

_INVERSES = {tan: atan, atan: tan}


class Branch(Struct, frozen=True):
    """y = ``function`` rises or falls, as ``direction`` says, from the ``piece`` onto the ``image``."""

    piece: Domain
    function: Expr
    direction: int
    image: Domain
    inverse: Expr


def branches(function: Expr, x: Symbol, support: Domain, y: Symbol, context: Context) -> list[Branch]:
    """From left to right. Raises ``OutOfReachError`` if the pieces or their inverses are not found."""
    inside, (lower, upper) = context.within({x: support.interior}), ends_of(support)
    function = tidy(function, inside)
    if not all(
        _is_unbroken(part, x, support, inside) for part in function.atoms(Application, Node) if depends(part, x)
    ):
        raise OutOfReachError(words("inverse.none", function=text(function)))
    cuts = sorted(_cuts(function, x, support, inside), key=cmp_to_key(lambda a, b: compare(a, b, context)))
    return [_branch(function, x, Domain(a, b), y, context) for a, b in pairwise([lower, *cuts, upper])]


def compare(first: Expr, second: Expr, context: Context) -> int:
    """The sign of their difference. Either may be infinite."""
    if first == second:
        return 0
    if is_infinite(first) or is_infinite(second):
        return 1 if (first if is_infinite(first) else -second) > 0 else -1
    if (sign := sign_of(in_factors(first - second, context), context)) is None:
        raise OutOfReachError(words("inverse.unordered", first=text(first), second=text(second)))
    return sign


def _is_unbroken(call: Expr, x: Symbol, support: Domain, context: Context) -> bool:
    """Whether it is a function with no steps, and no poles but those that ``_cuts`` finds."""
    if not isinstance(call, tan):
        return isinstance(call, exp | log | Abs | atan)
    angle = call.args[0]
    reach = (limit_at(angle, x, end, context) for end in ends_of(support))
    is_line = not depends(derivative(angle, x), x)
    return is_line and all(end is not None and end.is_number and abs(end) <= pi / 2 for end in reach)


def _cuts(function: Expr, x: Symbol, support: Domain, context: Context) -> set[Expr]:
    """The corners, poles and turning points inside the support."""
    corners = [corner.args[0] for corner in function.atoms(Abs)]
    # An odd root is written in one way for a positive number, and in another for a negative one.
    poles = [power.base for power in function.atoms(Pow) if power.exp.is_negative or power.exp.is_odd]
    slope = in_factors(derivative(function, x), context)
    turns = [] if corners or sign_of(slope, context) else [slope]
    zeros = {root for each in (*corners, *poles, *turns) if depends(each, x) for root in roots(each, x)}
    cuts = {zero for zero in zeros if zero.is_real is not False and not lies_outside(zero, support, context)}
    for cut in cuts:
        for end in ends_of(support):
            compare(cut, end, context)
    return cuts


def _branch(function: Expr, x: Symbol, piece: Domain, y: Symbol, context: Context) -> Branch:
    inside = context.within({x: piece})
    function = tidy(function, inside)
    under = (*function.atoms(log), *(p for p in function.atoms(Pow) if not p.exp.is_Integer))
    if any(depends(part.args[0], x) and sign_of(part.args[0], inside) != 1 for part in under):
        raise OutOfReachError(words("inverse.undefined", function=text(function), x=text(x)))
    slope = in_factors(derivative(function, x), inside)
    if not (direction := sign_of(slope, inside)):
        raise OutOfReachError(words("inverse.unsigned", function=text(function), slope=text(slope)))
    if None in (ends := [limit_at(function, x, end, inside) for end in ends_of(piece)]):
        raise OutOfReachError(words("inverse.no_range", function=text(function)))
    image = Domain(*(tidy(end, context) for end in ends[::direction]))
    context = context.within({y: image})
    inverses = [tidy(root, context) for root in _solutions(function, y, x, context)]
    if len(inverses) > 1:
        inverses = [root for root in inverses if not lies_outside(root, piece, context)]
    if len(inverses) > 1:
        inverses = [root for root in inverses if all(sign_of(m, context) == 1 for m in margins(root, piece))]
    if len(inverses) != 1:
        raise OutOfReachError(words("inverse.none", function=text(function)))
    return Branch(piece, function, direction, image, neat(inverses[0], context))


def _solutions(function: Expr, value: Expr, x: Symbol, context: Context) -> list[Expr]:
    """Undoes the outermost operation while x occurs only once, which keeps a square such as (x - μ)² whole."""
    if function == x:
        return [value]
    inner, *others = varying = [arg for arg in function.args if depends(arg, x)]
    if others and function.is_Add and all(term.has(log) for term in varying):
        return roots(exponentiated(function) - exp(value), x)
    if others or not (values := _undone(function, inner, value, context)):
        return roots(function - value, x)
    return [solution for each in values for solution in _solutions(inner, each, x, context)]


def _undone(function: Expr, inner: Expr, value: Expr, context: Context) -> list[Expr]:
    """The values of its one varying argument at which the function has this value."""
    if function.is_Add or function.is_Mul:
        rest = function.func(*(arg for arg in function.args if arg != inner))
        return [value - rest if function.is_Add else value / rest]
    if function.is_Pow and inner == function.base:
        side = -1 if function.exp.is_odd and sign_of(value, context) == -1 else 1
        root = side * (side * value) ** (1 / function.exp)
        return [root, -root] if function.exp.is_even else [root]
    return [_INVERSES[function.func](value)] if function.func in _INVERSES else []
