"""Moves a point onto an equation between matrices, by the Gauss–Newton method."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import chain

from sympy import Basic

from derivations.numeric.evaluate.arithmetic import Arithmetic, Number, precise
from derivations.numeric.evaluate.array import entries_of, is_matrix, size_of
from derivations.numeric.evaluate.frame import Frame, Place
from derivations.numeric.evaluate.obstacles import Undefined
from derivations.numeric.linear.operations import fitted, spelt_out
from derivations.numeric.sample.point import Point, as_fraction

Residual = Callable[[], list[Number]]

_DIGITS = 150
_CLOSE = Fraction(1, 10**130)
_STEP = Fraction(1, 10**60)
_MOST_STEPS = 16
_LONGEST_DENOMINATOR = 10**40


def impose_on_matrices(equation: Basic, point: Point, held: set[Place]) -> None:
    """Changes one name that is not ``held`` so that the equation holds if it can, and then holds all that it reads."""
    codes, math = list(map(point.space.program.compile, equation.args)), precise(_DIGITS)

    def residual(frame: Frame | None = None) -> list[Number]:
        frame = frame or point.frame(math)
        sides = [code.run(frame) for code in codes]
        size = size_of(next(filter(is_matrix, sides), 0))
        left, right = (entries_of(spelt_out(frame, fitted(frame, side, size))) for side in sides)
        return [math.total([a, -b]) for a, b in zip(left, right, strict=True)]

    frame = Frame(point, math).binding(point.indices)
    is_met, read = _is_zero(residual(frame)), list(frame.known)
    movable: dict[str, list[Place]] = {}
    for place in read:
        if place in point.drawn and place not in held and not point.space.region(*place).integer:
            movable.setdefault(place[0], []).append(place)
    # The name with the fewest numbers is mostly the unknown. The others take turns, since AB = 0 has many branches.
    groups = sorted(movable.values(), key=len)
    turn = point.seed.number // 2 % max(len(groups), 1)
    groups = groups[turn:] + groups[:turn] + ([list(chain(*groups))] if groups[1:] else [])
    if not is_met and not any(_solve(residual, point, places, may_vanish=False) for places in groups):
        any(_solve(residual, point, places, may_vanish=True) for places in groups[:-1] or groups)
    held.update(read)


def _solve(residual: Residual, point: Point, places: list[Place], may_vanish: bool) -> bool:
    """A solution that is all zeros, as v = 0 is of Av = λv, makes too much true."""
    math, start = precise(_DIGITS), {place: point.drawn[place] for place in places}
    with suppress(Undefined):
        gaps = residual()
        for _ in range(_MOST_STEPS):
            columns = [_slopes(residual, point, place, gaps) for place in places]
            point.budget.spend(len(gaps) ** 2 * len(places) * math.cost // 4)
            step = _shortest_solution(math, list(zip(*columns, strict=True)), gaps)
            point.set({at: _tidy(math.number(point.drawn[at]) - by) for at, by in zip(places, step, strict=True)})
            before, gaps = gaps, residual()
            if _is_zero(gaps):
                if may_vanish or any(abs(point.drawn[place]) > 1e-20 for place in places):
                    return True
                break
            if max(map(abs, step)) < 1e-9 * min(1, max(map(abs, gaps))) or gaps == before:
                break
    point.set(start)
    return False


def _slopes(residual: Residual, point: Point, place: Place, gaps: list[Number]) -> list[Number]:
    value, step = point.drawn[place], precise(_DIGITS).number(_STEP)
    point.set({place: value + _STEP})
    try:
        return [(moved - gap) / step for moved, gap in zip(residual(), gaps, strict=True)]
    finally:
        point.set({place: value})


def _shortest_solution(math: Arithmetic, rows: list[tuple[Number, ...]], right: list[Number]) -> list[Number]:
    """Of linear equations, by Gram and Schmidt. One that depends on the earlier ones is left out."""
    solution: list[Number] = [0] * len(rows[0])
    basis: list[tuple[list[Number], Number]] = []
    longest = max(math.dot(row, row) for row in rows)
    for row, target in zip(rows, right, strict=True):
        rest = list(row)
        for other, length in basis:
            share = math.dot(rest, other) / length
            rest = [a - share * b for a, b in zip(rest, other, strict=True)]
        if (length := math.dot(rest, rest)) > 1e-60 * longest:
            basis.append((rest, length))
            share = (target - math.dot(row, solution)) / length
            solution = [x + share * r for x, r in zip(solution, rest, strict=True)]
    return solution


def _tidy(value: Number) -> Number:
    """A short fraction if it is one but for the error of a step, so that a linear equation is met at once."""
    exact = Fraction(as_fraction(value))
    short = exact.limit_denominator(_LONGEST_DENOMINATOR)
    return short if abs(short - exact) * short.denominator**2 < 1e-12 and abs(short - exact) < 1e-75 else exact


def _is_zero(gaps: list[Number]) -> bool:
    return all(abs(gap) < float(_CLOSE) for gap in gaps)
