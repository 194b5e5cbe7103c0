"""Gauss–Jacobi quadrature on (0, 1), for integrands such as a Beta density, which are mostly powers of s and 1 - s.

The powers at the two ends are measured, and Gauss's rule for that weight needs only a few nodes for what is left.
"""

import math
from collections.abc import Callable
from functools import lru_cache

from derivations.numeric.evaluate.arithmetic import FLOATING, Number, log_size
from derivations.numeric.evaluate.quadrature import Estimate

Integrand = Callable[[Number, Number], Number]  # of s and of 1 - s

_NEAR, _NEARER = 1e-20, 1e-40
_NODES = (2, 3, 6)
_AGREEMENT = 1e-10


def gauss_jacobi(f: Integrand) -> Estimate | None:
    """The integral from 0 to 1, if two rules in a row agree on it."""
    rises = (
        log_size(f(_NEAR, 1.0)) - log_size(f(_NEARER, 1.0)),
        log_size(f(1.0, _NEAR)) - log_size(f(1.0, _NEARER)),
    )
    a, b = (round(1 + rise / math.log(_NEAR / _NEARER), 12) for rise in rises)
    if not (1e-3 < a < 1e4 and 1e-3 < b < 1e4):
        return None
    before = None
    for count in _NODES:
        terms = [FLOATING.product((f(share, 1 - share), weight)) for share, weight in _rule(a, b, count)]
        found = Estimate(sum(terms), sum(map(abs, terms)))
        if before is not None and abs(found.value - before) < _AGREEMENT * found.mass:
            return found
        before = found.value
    return None


@lru_cache(maxsize=256)
def _rule(a: float, b: float, count: int) -> list[tuple[float, Number]]:
    """Nodes and weights that are exact for s^(a-1) (1-s)^(b-1) times a polynomial, by Golub and Welsch's method.

    mpmath's ``gauss_quadrature`` takes twenty to ninety times as long, and each point needs new rules.
    """
    import numpy as np

    # The continued fraction of the weight, whose terms give the three-term recurrence of its polynomials.
    odd = [a / (a + b)] + [(a + n) * (a + b + n - 1) / ((a + b + 2 * n - 1) * (a + b + 2 * n)) for n in range(1, count)]
    even = [0.0] + [n * (b + n - 1) / ((a + b + 2 * n - 2) * (a + b + 2 * n - 1)) for n in range(1, count)]
    matrix = np.diag(np.add(odd, even)) + np.diag(np.sqrt(np.multiply(odd[:-1], even[1:])), -1)
    nodes, vectors = np.linalg.eigh(matrix)
    total = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    scales = total - (a - 1) * np.log(nodes) - (b - 1) * np.log1p(-nodes)
    return [
        (node, FLOATING.product((first**2, FLOATING.function("exp", scale))))
        for node, first, scale in zip(nodes.tolist(), vectors[0].tolist(), scales.tolist(), strict=True)
    ]
