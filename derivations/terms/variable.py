"""The type of a name."""

from msgspec import Struct
from sympy import Expr, Indexed, Tuple

from derivations.terms.domain import REAL, Domain


class Variable(Struct, frozen=True):
    """What a name is, settled once when it is read.

    ``plates`` are the ranges of its indices: y_ij has two. ``shape`` is () for a number, (K,) for a vector and (D, D)
    for a covariance matrix. ``support`` holds each of its entries. A name that is used whole is a ``Matrix``.
    """

    name: Expr
    plates: tuple[Tuple, ...] = ()
    shape: tuple[Expr, ...] = ()
    support: Domain = REAL
    random: bool = False

    @property
    def is_number(self) -> bool:
        """A vector may be declared by its entry, as θ_k is with the shape (K,), and that entry is a number."""
        indices = self.name.indices if isinstance(self.name, Indexed) else ()
        return not self.shape or len(indices) == len(self.plates) + len(self.shape)
