"""Random choices that are the same in every release of Python, and how finely a drawn number is rounded."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from random import Random

from sympy import Expr, Rational

from derivations.errors import InputError

_TAIL = 0.002  # of the probability at each end, which is never drawn: one wild value makes a poor exercise
SHARES = [_TAIL + (1 - 2 * _TAIL) * n / 1000 for n in range(1001)]
_STEPS_BETWEEN_QUARTILES = 4  # at least, after rounding


class RejectedDrawError(InputError):
    """These numbers make a poor question, and others may make a good one."""


def pick(random: Random, count: int) -> int:
    """A position below the count. Of Python's generator, only ``random()`` is promised never to change."""
    return int(random.random() * count)


def pick_size(random: Random, size: tuple[int, int]) -> int:
    return size[0] + pick(random, size[1] - size[0] + 1)


def pick_several(random: Random, count: int, wanted: int) -> list[int]:
    """So many different positions below the count."""
    return sorted(range(count), key=lambda _: random.random())[:wanted]


def pick_weighted(weights: Sequence[Expr], random: Random) -> int:
    totals = list(accumulate(map(float, weights)))
    return bisect(totals, random.random() * totals[-1])


def unit_for(spread: float) -> Expr:
    """The power of ten to which values are rounded, if their quartiles are so far apart."""
    return Rational(10) ** math.floor(math.log10(spread / _STEPS_BETWEEN_QUARTILES))
