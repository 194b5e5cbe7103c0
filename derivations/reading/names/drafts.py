"""Matrix notation before any name has a shape.

A draft is a written expression that may hold these nodes. Whether AB commutes, and whether |A| is a determinant, is
settled in ``reading.shapes``, which leaves none of them behind.
"""

from sympy import Basic, Expr, Indexed, IndexedBase, Symbol

from derivations.terms.symbols import vector
from derivations.terms.written import Node


class Draft(Node):
    pass


class Transposed(Draft):
    """A^⊤. With an italic T it is a ``Power``, since T may be a number."""


class Primed(Draft):
    """(AB)′, which would be a derivative if it held no matrix."""


class Flipped(Draft):
    """A transpose that nobody wrote, and which says nothing about its operand's shape."""


class Inverted(Draft):
    pass


class TraceOf(Draft):
    pass


class DeterminantOf(Draft):
    pass


class DiagonalOf(Draft):
    pass


class NormOf(Draft):
    """‖x‖ or ‖x‖₂, which for a matrix may be one of several norms."""


class FrobeniusNormOf(Draft):
    pass


class InnerProduct(Draft):
    pass


class EntryOf(Draft):
    """(Ax)_i or [AB]_{ij}."""


class Times(Draft):
    """The dot among the factors of x · y."""


class AllOnes(Draft):
    """A bold 1, perhaps with its size."""


class Table(Draft):
    """Rows between brackets, each a ``Tuple``."""


class Rows(Draft):
    """``Rows(row, (n, 1, N))``: a column with dots in it."""


class Law(Draft):
    """``Law(Str("Normal"), x, (μ, Σ), roles, rivals, sizes)``: a density whose variate may be a vector.

    The ``roles`` spell the parameters, and the ``rivals`` do so in the reading that was asked for, which only numbers
    have. ``sizes`` holds the p of N_p.
    """


def in_bold(name: Expr) -> Expr:
    """Beside the vector **x**, a plain x may be a number."""
    if isinstance(name, Indexed):
        return in_bold(name.base)[name.indices]
    return Symbol(name.name, bold=True) if isinstance(name, Symbol) else IndexedBase(name.name, real=True, bold=True)


def is_bold(name: Basic) -> bool:
    symbol = name.base if isinstance(name, Indexed) else name
    return bool((symbol.label if isinstance(symbol, IndexedBase) else symbol).assumptions0.get("bold"))


def in_plain(name: Expr) -> Expr:
    if not is_bold(name):
        return name
    if isinstance(name, Indexed):
        return vector(name.base.name)[name.indices]
    return Symbol(name.name) if isinstance(name, Symbol) else vector(name.name)
