"""Integrals and quantiles of peaked functions.

The trapezoid rule runs on a grid that is dense at the peak and thins out exponentially, in logarithms, so that a
likelihood of any height and width is within reach. Where floats would lose its shape, it is taken to fifty digits.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from sympy import Abs, Expr, Float, Integral, Product, Sum, exp, oo
from sympy.core.relational import Relational

from derivations.compute.arrays import Array, ArrayFunction
from derivations.compute.calculator import Calculator
from derivations.compute.grid import Grid, Integrand, Span
from derivations.compute.precision import MP, as_number
from derivations.errors import OutOfReachError
from derivations.terms.binding import depends, peel
from derivations.terms.written import plain

_TOLERANCE = 1e-5
_MOST_CUTS = 60  # beyond that, each kink is slight
_MOST_HINTS = 1000  # observations that are looked at
_PROBES = np.array([-0.3, 0.7])  # two, since one may be a zero of a piece that has mass
_TERMS = 200_000
_BUDGET = 100_000_000  # terms of a series times observations


def integral(expr: Integral, calculator: Calculator) -> Expr:
    """The value of a single or double integral; ``oo`` if the integrand does not die away."""
    if any(calculator(lower) >= calculator(upper) for _, lower, upper in expr.limits):
        return Float(0)
    grids = _grids(expr, calculator)
    size, value = sum(np.abs(grid.masses).sum() for grid in grids), sum(grid.masses.sum() for grid in grids)
    for grid in grids:
        if grid.at_the_edges > 1e-9 * size:
            return oo
        coarse = grid.masses[(slice(None, None, 2),) * grid.masses.ndim].sum() * 2**grid.masses.ndim
        if abs(coarse - grid.masses.sum()) > _TOLERANCE * size:
            raise OutOfReachError("the quadrature did not converge")
    return as_number(float(value if abs(value) > 1e-9 * size else 0) * MP.exp(grids[0].log_unit))


def quantiles(expr: Integral, probabilities: Sequence[float], calculator: Calculator) -> list[Expr]:
    """The points below which these shares of a single integral lie. They may be too small for a float."""
    grids = _grids(expr, calculator)
    totals = np.cumsum([0, *(grid.masses.sum() for grid in grids)])
    wanted = np.multiply(probabilities, totals[-1])
    pieces = np.searchsorted(totals, wanted) - 1
    return [as_number(grids[i].quantile(mass - totals[i])) for i, mass in zip(pieces, wanted, strict=True)]


def series(expr: Sum, calculator: Calculator) -> Expr:
    """The value of an infinite sum whose terms die away quickly."""
    body, index, first, _ = peel(expr)
    function = ArrayFunction(body, [index], calculator)
    start = int(calculator(first))
    logs, signs = function.log_and_sign(np.arange(start, start + min(_TERMS, _BUDGET // function.cost), dtype=float))
    terms = signs * np.exp(logs - logs.max())
    if not np.abs(terms[terms.size // 2 :]).sum() <= 1e-10 * np.abs(terms).sum():
        raise OutOfReachError("the series did not converge")
    return Float(terms.sum()) * exp(Float(logs.max()))


def data_hints(calculator: Calculator) -> Array:
    """A spread of the observed values."""
    lists = (values for values in calculator.context.values.values() if isinstance(values, tuple))
    samples = ([values[n] for n in range(0, len(values), len(values) // _MOST_HINTS + 1)] for values in lists)
    columns = [np.array(sample, dtype=float).ravel() for sample in samples]
    return np.concatenate([np.zeros(1), *(np.quantile(c, np.linspace(0, 1, 41), method="nearest") for c in columns)])


def _grids(expr: Integral, calculator: Calculator) -> list[Grid]:
    """A grid for each piece on which the integrand is smooth, all in one unit."""
    if len(expr.limits) > 2:
        raise OutOfReachError("quadrature is limited to two unknowns")
    function = ArrayFunction(expr.function, expr.variables, calculator)
    first, *others = (Span(calculator(lower), calculator(upper)) for _, lower, upper in expr.limits)
    cuts = [] if others else sorted({x for x in _kinks(expr, calculator) if first.axis.lower < x < first.axis.upper})
    ends = [first.lower, *map(Float, cuts if len(cuts) <= _MOST_CUTS else ()), first.upper]
    pieces = [Span(lower, upper) for lower, upper in pairwise(ends)]
    if cuts:
        pieces = [piece for piece in pieces if (function.logarithm(piece.axis.position(_PROBES)) > -np.inf).any()]
    if not pieces:
        raise OutOfReachError("the integrand is zero wherever it was tried")
    hints = tuple(data_hints(calculator))
    grids = [_grid(function, (piece, *others), hints) for piece in pieces]
    unit = max(grid.log_unit for grid in grids)
    return [grid.in_units_of(unit) for grid in grids]


@lru_cache(maxsize=8)
def _grid(function: ArrayFunction, spans: tuple[Span, ...], hints: tuple[float, ...]) -> Grid:
    """Every result needs the same normaliser."""
    return Integrand(function, spans).grid(np.array(hints))


def _kinks(expr: Integral, calculator: Calculator) -> Iterator[float]:
    """Where an absolute value or an indicator switches, if its argument is linear. Any other cut does no harm."""
    (variable,), body = expr.variables, calculator.in_terms_of(plain(expr.function), frozenset(expr.variables))
    switches = [kink.args[0] for kink in body.atoms(Abs)] + [r.lhs - r.rhs for r in body.atoms(Relational)]
    ranges = {limits[0]: limits for ranged in body.atoms(Sum, Product) for limits in ranged.limits}
    for switch in switches:
        indices = [index for index in ranges if depends(switch, index)]
        places = np.meshgrid(*(np.arange(float(ranges[i][1]), float(ranges[i][2]) + 1) for i in indices))
        at_1, at_2 = (ArrayFunction(switch, [variable, *indices], calculator)(np.array(x), *places) for x in (1.0, 2.0))
        with np.errstate(all="ignore"):
            yield from map(float, np.ravel(1 + at_1 / (at_1 - at_2)).round(12))
