"""Infinite series. One that is not seen to converge has no value."""

import math
from collections.abc import Callable
from itertools import accumulate

from derivations.numeric.evaluate.arithmetic import Number, log_size, precise
from derivations.numeric.evaluate.frame import Budget
from derivations.numeric.evaluate.obstacles import Divergent, Undefined
from derivations.numeric.evaluate.quadrature import Estimate
from derivations.phrases import words

Term = Callable[[int], Number]

SLOW_DIGITS = 90
_FAR = 10**6
_LONG = 100
_SHARE_FOR_FAR_TERMS = 4  # a verdict takes the sum twice at least, and each has as many far terms again
_NEGLIGIBLE = math.log(1e-16)


def sum_series(quick: Term, exact: Term, budget: Budget) -> Estimate:
    """The sum over 0, 1, 2, ... of a term that is given both in floats and to ``SLOW_DIGITS`` digits."""
    # Far out, a term falls like n^-decay.
    with budget.sharing(_SHARE_FOR_FAR_TERMS):
        near, far = (max(log_size(quick(n)), log_size(quick(n + 1))) for n in (_FAR, 2 * _FAR))
    decay = (near - far) / math.log(2) if far > -math.inf else math.inf
    if decay > 8:
        return _add_up(quick, budget)
    if decay > 1.02 or (decay > 0.02 and quick(_FAR) * quick(_FAR + 1) < 0):
        return _extrapolate(exact)
    if decay < 0.98:
        raise Divergent(words("undefined.divergent_series"))
    raise Undefined(words("undefined.slow_series"))


def _add_up(term: Term, budget: Budget) -> Estimate:
    total = mass = 0
    start, stop = 0, 24
    while start < _FAR:
        before = budget.spent
        terms = [term(n) for n in range(start, stop)]
        if start > _LONG:
            budget.foresee((budget.spent - before) // len(terms) * (_last_rise(term, stop) - stop))
        total, mass = total + sum(terms), mass + sum(map(abs, terms))
        if _is_spent(term, stop, log_size(mass)) and (mass or stop > 2000):
            return Estimate(total, mass)
        start, stop = stop, stop + stop // 2
    raise Undefined(words("undefined.slow_series"))


def _last_rise(term: Term, n: int) -> int:
    """A place that the sum will have to reach, since the terms grow up to there."""
    while 2 * n < _FAR and log_size(term(2 * n)) > log_size(term(n)):
        n *= 2
    return n


def _is_spent(term: Term, n: int, size: float) -> bool:
    """Whether the terms from here on add nothing. A mixture may rise again, so this looks far ahead."""
    if any(log_size(term(n + ahead)) > size + _NEGLIGIBLE for ahead in range(1, 4)):
        return False
    while n < _FAR:
        if log_size(term(n)) + math.log(n) > size + _NEGLIGIBLE:
            return False
        n += n // 2 if n < 2000 else 4 * n
    return True


def _extrapolate(term: Term) -> Estimate:
    """Levin's transform, for terms that fall like a power. Two stretches of the series must give one answer."""
    terms = [term(n) for n in range(100)]
    sums = list(accumulate(terms))
    if all(terms[20:]):
        first, second = (_levin(terms, sums, start, 36) for start in (20, 60))
        mass = abs(second) + sum(map(abs, terms))
        if abs(first - second) < 1e-13 * mass:
            return Estimate(second, mass)
    raise Undefined(words("undefined.slow_series"))


def _levin(terms: list[Number], sums: list[Number], start: int, order: int) -> Number:
    """The u-transform of one stretch. mpmath's ``levin`` fills a whole table, in a hundred times as long."""
    math_ = precise(SLOW_DIGITS)
    weights = {
        n: math_.quotient((-1) ** j * math.comb(order, j) * (n + 1) ** (order - 2), terms[n])
        for j, n in enumerate(range(start, start + order + 1))
    }
    return math_.quotient(sum(weight * sums[n] for n, weight in weights.items()), sum(weights.values()))
