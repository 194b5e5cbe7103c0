"""The kernel of a density: what is left when every factor that is free of the variable is dropped."""

from collections.abc import Sequence

from msgspec import Struct
from sympy import E, Eq, Expr, Indexed, Mul, S, log

from derivations.algebra.collecting import Combination, assembled, collect, combined
from derivations.algebra.powers import Powers, Ranges, ranged_power
from derivations.algebra.rational import factored, shortest
from derivations.algebra.sums import total
from derivations.families.supports import Categories
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.nodes import Indicator
from derivations.terms.written import exponential


class Kernel(Struct, frozen=True):
    """constant · exp(Σ coefficient · function), where only the functions hold a variable.

    θ^a e^(-bθ) has the terms {log θ: a, θ: -b}. For a vector, {log θ_k: c_k} stands for the sum over its categories.
    """

    constant: Expr
    terms: Combination
    context: Context
    categories: Categories | None = None

    @classmethod
    def of(
        cls, expr: Expr, variables: Sequence[Expr], context: Context, categories: Categories | None = None
    ) -> "Kernel":
        """``categories`` is the range of the variable, if that is a vector."""
        constant, terms = Powers({}), []
        for base, exponent, ranges in Powers.of(expr, context):
            if depends(base, *variables):
                terms += _power_of_variable(base, exponent, ranges, variables, categories)
                continue
            for function, coefficient in collect(exponent, variables, context).items():
                if function == 1:
                    constant *= Powers({(base, ranges): coefficient})
                elif depends(function, *(limits[0] for limits in ranges)):
                    terms.append((log(ranged_power(base, coefficient * function, ranges)), S.One))
                else:
                    terms.append((function, Powers({(base, ranges): coefficient}).log))
        return cls(constant.expr, combined(terms), context, categories)

    @property
    def expr(self) -> Expr:
        """The kernel alone, as powers and one exponential."""
        powers = Mul(*(f.args[0] ** c for f, c in self.terms.items() if isinstance(f, log)))
        rest = {function: coefficient for function, coefficient in self.terms.items() if not isinstance(function, log)}
        body = powers * exponential(assembled(rest, self.context))
        return self.categories.product(lambda factor: factor, body) if self.categories else body

    @property
    def log(self) -> Expr:
        terms = {
            Powers.of(f.args[0], self.context).log if isinstance(f, log) else f: coefficient
            for f, coefficient in self.terms.items()
        }
        body = assembled(terms, self.context)
        return total(body, self.categories.range, split=False) if self.categories else body


def simplified(product: Expr, context: Context) -> Expr:
    """A product with equal bases merged and its exponential's exponent in its shortest form."""
    powers = Powers.of(product, context)
    exponents = {key: shortest(e, factored(e)) if key[0] == E else e for key, e in powers.exponents.items()}
    return Powers({key: exponent for key, exponent in exponents.items() if exponent != 0}).expr


def _power_of_variable(
    base: Expr, exponent: Expr, ranges: Ranges, variables: Sequence[Expr], categories: Categories | None
) -> list[tuple[Expr, Expr]]:
    if categories and isinstance(base, Indexed):
        *plates, position = base.indices
        entry = base.base[(*plates, categories.index)]
        if ranges:
            return [(log(entry), substitute(exponent, {position: categories.index}))]
        return [(log(entry), exponent * Indicator(Eq(categories.index, position)))]
    if depends(exponent, *variables, *(limits[0] for limits in ranges)):
        return [(log(ranged_power(base, exponent, ranges)), S.One)]
    return [(log(ranged_power(base, S.One, ranges)), exponent)]
