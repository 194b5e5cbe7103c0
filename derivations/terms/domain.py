"""The values that a variable can take."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, Expr, S, oo

from derivations.terms.binding import substitute


class Domain(Struct, frozen=True):
    """An interval of the reals or the integers. Its ends may mention other variables; integer ends are included.

    If ``points`` lists any numbers, the domain holds only those, and its ends are the least and the greatest.
    """

    lower: Expr = -oo
    upper: Expr = oo
    integer: bool = False
    includes_lower: bool = False
    includes_upper: bool = False
    points: tuple[Expr, ...] = ()

    @property
    def interior(self) -> "Domain":
        """The open interval between the ends."""
        return Domain(self.lower, self.upper)

    def substituted(self, replacements: Mapping[Basic, Basic]) -> "Domain":
        return replace(self, lower=substitute(self.lower, replacements), upper=substitute(self.upper, replacements))


REAL = Domain()
POSITIVE = Domain(S.Zero)
UNIT = Domain(S.Zero, S.One)
PROBABILITY = Domain(S.Zero, S.One, includes_lower=True, includes_upper=True)
COUNT = Domain(S.Zero, integer=True)
SIZE = Domain(S.One, integer=True)
