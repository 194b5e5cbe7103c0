"""Derivatives, limits, integrals and series of compiled code, all found numerically."""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from derivations.columns import Column
from derivations.numeric.evaluate.arithmetic import (
    FLOATING,
    Exact,
    Number,
    Pessimistic,
    log_size,
    pessimistic,
    precise,
    whole,
)
from derivations.numeric.evaluate.array import Value, mapped
from derivations.numeric.evaluate.frame import Code, Effort, Frame, Place, Run
from derivations.numeric.evaluate.gauss_jacobi import gauss_jacobi
from derivations.numeric.evaluate.obstacles import Inexact, Undecided, Undefined
from derivations.numeric.evaluate.quadrature import ERROR, Estimate, Unsettled, integrate, smooth_pieces
from derivations.numeric.evaluate.series import SLOW_DIGITS, sum_series
from derivations.numeric.evaluate.variables import Variable
from derivations.phrases import words

End = Code | float  # a float is an infinity

_REMEMBERED = 32
_MANY_DIGITS = 45  # for an integrand whose terms cancel in floats


def partial(body: Code, variable: Variable) -> Code:
    def run(frame: Frame) -> Number:
        fine = finer(frame)
        x = variable.code.run(fine)
        # The step is a share of x, so a tiny x takes further digits. That is where a derivative at 0 has its inner one.
        if x and abs(x) < 1e-4 and variable.key not in frame.integrated:
            fine = finer(frame, math.ceil(-log_size(x) / math.log(10)))
            x = fine.math.number(x)
        at = _function(body, variable, fine)
        return slope(frame, fine, body, lambda change: at(x + change), x)

    return Code.of(run, [body, variable.code])


def finer(frame: Frame, further: int = 0) -> Frame:
    """With enough extra digits that a central difference has all those of this frame."""
    digits = _digits(frame)
    arithmetic = pessimistic if isinstance(frame.math, Pessimistic) else precise
    return frame.using(arithmetic(digits + digits // 2 + 5 + further))


def slope(frame: Frame, fine: Frame, body: Code, at: Callable[[Number], Value], x: Number) -> Value:
    """A central difference. ``at`` runs the body in the ``fine`` frame, after a change in a variable that is now x."""

    def central(share: Fraction) -> Value:
        step = fine.math.product((fine.math.number(share), abs(x) or 1))
        width = fine.math.product((2, step))
        return mapped(lambda above, below: fine.math.total([above, -below]) / width, at(step), at(-step))

    if not frame.source.is_approximate(body):
        return mapped(frame.math.number, central(Fraction(1, 10 ** (frame.math.digits // 2 + 1))))
    # An integral has few digits to spare, so this takes long steps and extrapolates from them.
    slopes = (central(Fraction(1, (70 if frame.effort is Effort.PERTURBED else 50) << j)) for j in range(3))
    return mapped(lambda wide, middle, narrow: frame.math.number((64 * narrow - 20 * middle + wide) / 45), *slopes)


def limit(body: Code, variable: Variable, target: End, sides: list[int]) -> Code:
    """The value that the body settles at, from each of the sides."""

    def run(frame: Frame) -> Number:
        digits = _digits(frame)
        if not body.depth and frame.source.is_approximate(body):
            raise Undecided(words("undecided.limit_of_bulky_data"))
        fine = frame.using(precise(10 * digits))
        at = _function(body, variable, fine)

        def approach(side: int, far: Number) -> Number:
            if isinstance(target, float):
                return at(far if target > 0 else -far)
            return at(target.run(fine) + side / far)

        values = []
        for side in sides:
            # An odd and an even distance, so that (-1)^n does not seem to settle.
            near, nearer = (
                approach(side, precise(10 * digits).context.mpf(far)) for far in (3 ** (3 * digits), 1000**digits)
            )
            if abs(nearer) < 1e-12 and abs(nearer) <= 1e-6 * abs(near):
                near = nearer = 0
            values += [near, nearer]
        if any(abs(value - values[-1]) > 1e-12 * abs(values[-1]) for value in values):
            raise Undefined(words("undefined.no_limit"))
        return frame.math.number(values[-1])

    return Code.of(run, _finite(target), body, variable.hides)


def integral(body: Code, variable: Variable, lower: End, upper: End) -> Code:
    def estimate(frame: Frame, a: Number, b: Number) -> Estimate:
        at = _function(body, variable, frame)
        f = at if frame.math is FLOATING else lambda x: at(frame.math.number(x))
        pieces = smooth_pieces(_branches(body, variable, frame), a, b) if variable.key in body.switches else [(a, b)]
        search = frame.effort is not Effort.QUICK and not body.depth and not frame.bound
        found = (integrate(f, start, end, _tolerance(frame), search, frame.math) for start, end in pieces)
        return sum(found, start=Estimate(0, 0))

    def in_order(frame: Frame) -> Estimate:
        a, b = (end if isinstance(end, float) else end.run(frame) for end in (lower, upper))
        if a == b:
            return Estimate(0, 0)
        frame.trace, frame.integrated = None, frame.integrated | {variable.key}
        found = estimate(frame, min(a, b), max(a, b))
        return found if a < b else Estimate(-found.value, found.mass)

    def run(frame: Frame) -> Number:
        try:
            found = in_order(_quick(frame))
        except Unsettled as error:
            if not code.reads.isdisjoint(frame.integrated):
                # More digits at every node of an outer integral would be too much work.
                raise Undefined(*error.args) from error
            found = in_order(frame.using(precise(_MANY_DIGITS)))
        return _settled(found, body, frame)

    parts = _finite(lower, upper) + ([] if variable.hides else [variable.code])
    code = Code.of(run, parts, body, variable.hides)
    return _approximate(code)


def _branches(body: Code, variable: Variable, frame: Frame) -> Callable[[float], Hashable]:
    """The branch that the body takes at each of its kinks, as a function of the variable."""
    constants: dict[Any, Number] = {}  # such as a normaliser, which is too costly to find at every probe

    def branches(x: float) -> Hashable:
        traced, known = frame.binding({}), len(constants)
        traced.trace, traced.memo = [], dict(constants)
        with suppress(Undefined):
            _function(body, variable, traced)(frame.math.number(x))
        constants.update((key, value) for key, value in traced.memo.items() if not isinstance(key, tuple))
        # The kinks inside a constant are traced only the first time, and so must not count.
        return tuple(traced.trace) if len(constants) == known else branches(x)

    return branches


def simplex_integral(body: Code, key: str, size: Code) -> Code:
    """By stick-breaking: each entry in turn takes a share of what the earlier ones left."""

    def run(frame: Frame) -> Number:
        quick = _quick(frame)
        quick.trace = None
        length = whole(size.run(quick))
        if not 1 <= length <= 3:
            raise Undefined(words("undefined.long_simplex"))

        def rest(entries: tuple[Number, ...], left: Number) -> Estimate:
            if len(entries) < length - 1:

                def f(share: Number, other: Number) -> Number:
                    taken, kept = (FLOATING.number(FLOATING.product((left, part))) for part in (share, other))
                    return FLOATING.product((left, rest((*entries, taken), kept).value))

                found = None if key in body.switches or frame.effort is Effort.PERTURBED else gauss_jacobi(f)
                return found or integrate(lambda share: f(share, 1 - share), 0.0, 1.0, _tolerance(frame), search=False)
            vector = {(place,): entry for place, entry in enumerate((*entries, left), start=1)}

            def entry(inner: Frame, index: tuple[int, ...]) -> Number:
                if index not in vector:
                    raise Undefined(words("undefined.outside_vector"))
                return vector[index] if inner.math is FLOATING else inner.math.number(vector[index])

            quick.spend(body.size + 20)
            value = body.run(quick.binding({key: entry}))
            return Estimate(value, abs(value))

        return _settled(rest((), 1), body, frame)

    return _approximate(Code.of(run, [size], body, [key]))


def series(body: Code, variable: Variable, first: End, last: End) -> Code:
    def run(frame: Frame) -> Number:
        quick = _quick(frame)
        quick.trace = None
        at, slowly = (_function(body, variable, f) for f in (quick, frame.using(precise(SLOW_DIGITS))))

        def tail(start: int, step: int) -> Estimate:
            return sum_series(lambda n: at(start + step * n), lambda n: slowly(start + step * n), frame.source.budget)

        if isinstance(first, Code):
            return _settled(tail(whole(first.run(frame)), 1), body, frame)
        if isinstance(last, Code):
            return _settled(tail(whole(last.run(frame)), -1), body, frame)
        return _settled(tail(0, 1) + tail(-1, -1), body, frame)

    return _approximate(Code.of(run, _finite(first, last), body, variable.hides))


def _function(body: Code, variable: Variable, frame: Frame) -> Callable[[Number], Number]:
    inner, spend, work = frame.binding({}), frame.source.budget.spend, (body.size + 10) * frame.math.cost
    inner.moving = variable.key if frame.integrated else ""

    def at(value: Number) -> Number:
        spend(work)
        inner.bound.update(variable.bind(frame, value))
        return body.run(inner)

    return at


def _digits(frame: Frame) -> int:
    if isinstance(frame.math, Exact):
        raise Inexact
    return frame.math.digits


def _quick(frame: Frame) -> Frame:
    if isinstance(frame.math, Exact):
        raise Inexact
    return frame.using(FLOATING)


def _tolerance(frame: Frame) -> float:
    # Halving the step about squares the error, so the finer of two grids is far better than their difference.
    return 1e-10 if frame.effort is Effort.PERTURBED else 3e-7


def _finite(*ends: End) -> list[Code]:
    return [end for end in ends if isinstance(end, Code)]


def _settled(found: Estimate, body: Code, frame: Frame) -> Number:
    """The value of an estimate. A perturbed evaluation moves it by its error, to show how much that error matters."""
    if body.kinked and not found.mass and frame.effort is Effort.PERTURBED and not frame.bound:
        # It may be switched on in a window between the probes, so this zero refutes nothing.
        raise Undefined(words("undefined.no_mass"))
    value = found.value
    if frame.effort is Effort.PERTURBED and found.mass and frame.math is not FLOATING:
        value += found.mass * ERROR * (1 + math.sin(1e6 * log_size(found.mass)) / 2)
    return frame.math.number(value)


def _approximate(code: Code) -> Code:
    return replace(code, run=_remembering(code.run, code.reads), depth=code.depth + 1).memoised()


def _remembering(run: Run, reads: frozenset[str]) -> Run:
    """Keeps the latest results with the values that they read, since neighbouring steps share an integral."""
    results: list[tuple[object, dict[Place, Number], Number, int]] = []

    def recall(frame: Frame) -> Number:
        source = frame.source
        if frame.math is FLOATING or not reads.isdisjoint(frame.bound):
            return run(frame)
        setting = (
            frame.math,
            frame.effort,
            [Column(entries) for entries in map(source.column, sorted(reads)) if entries],
        )
        for earlier, read, value, work in results:
            if earlier == setting and all(source.value(*place) == exact for place, exact in read.items()):
                # The work counts again, so that no verdict depends on what was judged before it.
                source.budget.spend(work)
                return value
        own, before = Frame(source, frame.math, frame.effort), source.budget.spent
        value = run(own)
        read = {place: source.value(*place) for known, _ in own.memos.values() for place in known}
        results[:] = [*results[-_REMEMBERED:], (setting, read, value, source.budget.spent - before)]
        return value

    return recall
