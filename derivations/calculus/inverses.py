"""A function cut into the pieces on which it is monotone, each with its inverse."""

from dataclasses import dataclass
from functools import cmp_to_key
from itertools import pairwise

from sympy import Abs, Expr, Pow, Symbol, atan, log, tan

from derivations.algebra.conditions import lies_outside, margins
from derivations.algebra.powers import in_factors, neat
from derivations.algebra.rational import roots
from derivations.algebra.signs import sign_of
from derivations.calculus.limits import ends_of, is_infinite, limit_at, tidy
from derivations.errors import OutOfReachError
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.domain import Domain

_INVERSES = {tan: atan, atan: tan}


@dataclass(frozen=True)
class Branch:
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


def _cuts(function: Expr, x: Symbol, support: Domain, context: Context) -> set[Expr]:
    """The corners, poles and turning points inside the support."""
    corners = [corner.args[0] for corner in function.atoms(Abs)]
    poles = [power.base for power in function.atoms(Pow) if power.exp.is_negative]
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
    direction = sign_of(in_factors(derivative(function, x), inside), inside)
    ends = [limit_at(function, x, end, inside) for end in ends_of(piece)]
    if not direction or None in ends:
        raise OutOfReachError(words("inverse.not_monotone", function=text(function)))
    image = Domain(*(tidy(end, context) for end in ends[::direction]))
    context = context.within({y: image})
    inverses = [tidy(root, context) for root in _solutions(function, y, x)]
    if len(inverses) > 1:
        inverses = [root for root in inverses if not lies_outside(root, piece, context)]
    if len(inverses) > 1:
        inverses = [root for root in inverses if all(sign_of(m, context) == 1 for m in margins(root, piece))]
    if len(inverses) != 1:
        raise OutOfReachError(words("inverse.none", function=text(function)))
    return Branch(piece, function, direction, image, neat(inverses[0], context))


def _solutions(function: Expr, value: Expr, x: Symbol) -> list[Expr]:
    """Undoes the outermost operation while x occurs only once, which keeps a square such as (x - μ)² whole."""
    varying = [arg for arg in function.args if depends(arg, x)]
    if function == x:
        return [value]
    if len(varying) == 1 and (function.is_Add or function.is_Mul):
        rest = function.func(*(arg for arg in function.args if arg not in varying))
        return _solutions(varying[0], value - rest if function.is_Add else value / rest, x)
    if function.is_Pow and varying == [function.base]:
        root = value ** (1 / function.exp)
        return [s for side in ((1, -1) if function.exp.is_even else (1,)) for s in _solutions(*varying, side * root, x)]
    if function.func in _INVERSES:
        return _solutions(*varying, _INVERSES[function.func](value), x)
    return roots(function - value, x)
