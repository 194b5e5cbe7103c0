"""Moves a point onto an equation."""

from fractions import Fraction
from functools import lru_cache
from random import Random

from sympy import Basic, E, Expr, Indexed, Mul, Pow, S, Sum, beta, exp, factorial, gamma

from derivations.numeric.evaluate.arithmetic import Number, precise, whole
from derivations.numeric.evaluate.frame import Code, Frame, Place, key_of
from derivations.numeric.evaluate.obstacles import Undefined
from derivations.numeric.sample.point import Point, as_fraction
from derivations.terms.binding import depends, peel
from derivations.terms.written import Bracket, Factors, Minus, Over, Power, Terms

_DIGITS = 150
_CLOSE = Fraction(1, 10**130)
_WORK_OF_A_STEP = 200  # in long fractions
_MOST_IDLE_STEPS = 8  # in which the residual does not halve, before another variable or point is tried


def impose(equation: Basic, point: Point, held: set[Place]) -> None:
    """Changes values that are not ``held`` so that the equation holds if it can, and then holds all that it reads."""
    residual = point.space.program.compile(Terms(equation.lhs, Minus(equation.rhs)))
    frame = Frame(point, precise(30)).binding(point.indices)
    met = not residual.run(frame)
    read = list(frame.known)
    movable = [place for place in reversed(read) if place in point.drawn and place not in held]
    if not met and not any(_meet_total(a, b, point, movable) for a, b in (equation.args, equation.args[::-1])):
        # A real variable is the likeliest to have a root, and a size the one whose change disturbs most.
        region = point.space.region
        movable.sort(key=lambda place: (region(*place).integer, place[0] in point.space.sizes))
        if equation.rhs == 0:
            residual = point.space.program.compile(_part_that_may_vanish(equation.lhs))
        for place in [place for place in movable if place[0] in residual.reads][:4]:
            if _solve(residual, point, place):
                break
    held.update(read)


@lru_cache(maxsize=1 << 8)
def _part_that_may_vanish(expr: Expr) -> Expr:
    """Without the denominators and the factors that are never 0, whose tails would lead a search for a root astray."""
    if isinstance(expr, Bracket | Minus | Over):
        return _part_that_may_vanish(expr.args[0])
    if isinstance(expr, Factors | Mul):
        return Factors(*map(_part_that_may_vanish, expr.args))
    is_power = isinstance(expr, Power | Pow) and (expr.args[0] == E or (expr.args[1].is_Rational and expr.args[1] < 0))
    return S.One if is_power or isinstance(expr, exp | gamma | beta | factorial) else expr


def _meet_total(side: Expr, total: Expr, point: Point, movable: list[Place]) -> bool:
    """Meets Σ_k v_k = total by rescaling the entries or, if they are counts, by dealing the total out among them."""
    if not isinstance(side, Sum):
        return False
    entry, index, *ends = peel(side)
    if not isinstance(entry, Indexed) or not depends(entry, index) or depends(total, entry):
        return False

    def value(expr: Expr, **bound: int) -> Number:
        return point.exactly(point.space.program.compile(expr), bound)

    first, last = (whole(value(end)) for end in ends)
    places = [
        (key_of(entry), tuple(whole(value(i, **{key_of(index): k})) for i in entry.indices))
        for k in range(first, last + 1)
    ]
    if not places or not set(places) <= set(movable):
        return False
    weights, target = [point.drawn[place] for place in places], value(total)
    if point.space.region(*places[0]).integer:
        least = [point.span(*place)[0] for place in places]
        if not 0 <= target - sum(least) < 10_000:
            return False
        random = Random(f"{point.seed.of(key_of(entry))} {places[0]}")
        dealt = random.choices(range(len(places)), k=whole(target - sum(least)))
        point.set({place: least[j] + dealt.count(j) for j, place in enumerate(places)})
        return True
    if min(weights) <= 0 or target <= 0:
        return False
    shares = [Fraction(weight * target, sum(weights)) for weight in weights]
    short = [round(share, 3) for share in shares[:-1]]
    shares = [*short, target - sum(short)] if min(shares) > Fraction(len(shares), 1000) else shares
    point.set(dict(zip(places, shares, strict=True)))
    return True


def _solve(residual: Code, point: Point, place: Place) -> bool:
    """The secant method, whose first step is exact if the equation is linear in this variable."""
    start = point.drawn[place]
    lower, upper = point.span(*place)
    integer = point.space.region(*place).integer

    def at(x: Number) -> Number:
        point.set({place: x.numerator if x.denominator == 1 else x})
        point.budget.spend(_WORK_OF_A_STEP)
        return point.exactly(residual, {})

    try:
        a, b = start, start + (1 if integer else Fraction(1, 1000))
        at_a = at(a)
        least, improved = abs(at_a), 0
        for step in range(3 if integer else 40):
            at_b = at(b)
            if abs(at_b) < _CLOSE:
                return True
            if 2 * abs(at_b) < least:
                least, improved = abs(at_b), step
            if at_a == at_b or step - improved > _MOST_IDLE_STEPS:
                break
            root = b - Fraction(at_b * (b - a)) / (at_b - at_a)
            root = as_fraction(precise(_DIGITS).number(root)) if step and not integer else root
            if not lower <= root <= upper:
                root = Fraction(b + (lower if root < lower else upper), 2)
            if (integer and root.denominator != 1) or abs(root) > 10**9:
                break
            a, at_a, b = b, at_b, root
    except Undefined:
        pass
    point.set({place: start})
    return False
