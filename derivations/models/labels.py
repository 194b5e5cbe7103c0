"""Labels, such as z_n in μ[z_n], and the one rewrite that takes them out of the subscripts."""

from msgspec import Struct
from sympy import Eq, Expr, Indexed, Mul, Product, S, Sum, Tuple

from derivations.errors import OutOfReachError
from derivations.models.model import Model
from derivations.phrases import words
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.nodes import Indicator


class Indicated(Struct, frozen=True):
    """f(μ[z_n]) as the f(μ_k) whose ``flag`` 𝕀(z_n = k) is 1. The flags exclude each other, and add up to 1."""

    body: Expr
    flag: Expr
    ranges: tuple[Tuple, ...]

    @property
    def as_factor(self) -> Expr:
        return Product(self.body**self.flag, *self.ranges) if self.ranges else self.body

    def as_term(self, body: Expr) -> Expr:
        return Sum(self.flag * body, *self.ranges) if self.ranges else body


def indicated(expr: Expr, model: Model) -> Indicated:
    ranges = _labels_in(expr, model)
    indices = {label: limits[0] for label, limits in ranges.items()}
    flags = (Indicator(Eq(label, index, evaluate=False)) for label, index in indices.items())
    return Indicated(substitute(expr, indices), Mul(S.One, *flags), tuple(ranges.values()))


def _labels_in(expr: Expr, model: Model) -> dict[Expr, Tuple]:
    """Each label that stands free in a subscript, with the range of its values."""
    subscripts = {index for entry in expr.atoms(Indexed) for index in entry.indices}
    found = {label: values for label, values in model.labels.items() if label in subscripts}
    found = {label: values for label, values in found.items() if free_variables(label) <= free_variables(expr)}
    indices = [values[0] for values in found.values()]
    if len(set(indices)) < len(indices) or depends(expr, *indices):
        raise OutOfReachError(words("conditional.two_labels"))
    return found
