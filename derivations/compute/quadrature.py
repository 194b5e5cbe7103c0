"""Integrals and quantiles of peaked functions.

The trapezoid rule runs on a grid that is dense at the peak and thins out exponentially, in logarithms, so that a
likelihood of any height and width is within reach. Where floats would lose its shape, it is taken to fifty digits.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from sympy import Abs, Expr, Float, Product, Sum, oo
from sympy.core.relational import Relational

from derivations.compute.arrays import ArrayFunction
from derivations.compute.grid import Grid, Integrand, Span
from derivations.compute.precision import MP, as_number
from derivations.compute.search import data_hints
from derivations.errors import OutOfReachError
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.context import Value

_TOLERANCE = 1e-5
_MOST_CUTS = 60  # beyond that, each kink is slight
_PROBES = np.array([-0.3, 0.7])  # two, since one may be a zero of a piece that has mass


def integral(grids: Sequence[Grid]) -> Expr:
    """The value of a single or double integral; ``oo`` if the integrand does not die away."""
    size, value = sum(np.abs(grid.masses).sum() for grid in grids), sum(grid.masses.sum() for grid in grids)
    for grid in grids:
        if grid.at_the_edges > 1e-9 * size:
            return oo
        coarse = grid.masses[(slice(None, None, 2),) * grid.masses.ndim].sum() * 2**grid.masses.ndim
        if abs(coarse - grid.masses.sum()) > _TOLERANCE * size:
            raise OutOfReachError(words("uncomputed.quadrature"))
    return as_number(float(value if abs(value) > 1e-9 * size else 0) * MP.exp(grids[0].log_unit))


def quantiles(grids: Sequence[Grid], probabilities: Sequence[float]) -> list[Expr]:
    totals = np.cumsum([0, *(grid.masses.sum() for grid in grids)])
    wanted = np.multiply(probabilities, totals[-1])
    pieces = np.searchsorted(totals, wanted) - 1
    return [as_number(grids[i].quantile(mass - totals[i])) for i, mass in zip(pieces, wanted, strict=True)]


def grids_for(function: ArrayFunction, limits: Sequence[tuple[Expr, Expr]], data: Mapping[Expr, Value]) -> list[Grid]:
    """A grid for each piece on which the integrand is smooth, all in one unit. The data hint at where its peak is."""
    if len(limits) > 2:
        raise OutOfReachError(words("uncomputed.many_unknowns"))
    first, *others = (Span(*ends) for ends in limits)
    cuts = [] if others else sorted({x for x in _kinks(function) if first.axis.lower < x < first.axis.upper})
    ends = [first.lower, *map(Float, cuts if len(cuts) <= _MOST_CUTS else ()), first.upper]
    pieces = [Span(lower, upper) for lower, upper in pairwise(ends)]
    if cuts:
        pieces = [piece for piece in pieces if (function.logarithm(piece.axis.position(_PROBES)) > -np.inf).any()]
    if not pieces:
        raise OutOfReachError(words("uncomputed.zero_integrand"))
    hints = tuple(data_hints(data))
    grids = [_grid(function, (piece, *others), hints) for piece in pieces]
    unit = max(grid.log_unit for grid in grids)
    return [grid.in_units_of(unit) for grid in grids]


@lru_cache(maxsize=8)
def _grid(function: ArrayFunction, spans: tuple[Span, ...], hints: tuple[float, ...]) -> Grid:
    """Every result needs the same normaliser."""
    return Integrand(function, spans).grid(np.array(hints))


def _kinks(function: ArrayFunction) -> Iterator[float]:
    """Where an absolute value or an indicator switches, if its argument is linear. Any other cut does no harm."""
    body = function.expr
    switches = [kink.args[0] for kink in body.atoms(Abs)] + [r.lhs - r.rhs for r in body.atoms(Relational)]
    ranges = {limits[0]: limits for ranged in body.atoms(Sum, Product) for limits in ranged.limits}
    for switch in switches:
        indices = [index for index in ranges if depends(switch, index)]
        places = np.meshgrid(*(np.arange(float(ranges[i][1]), float(ranges[i][2]) + 1) for i in indices))
        line = replace(function, expr=switch, variables=(*function.variables, *indices))
        at_1, at_2 = (line(np.array(x), *places) for x in (1.0, 2.0))
        with np.errstate(all="ignore"):
            yield from map(float, np.ravel(1 + at_1 / (at_1 - at_2)).round(12))
