"""Expectations, variances and covariances, reduced by linearity to the means of single functions."""

from collections.abc import Callable, Collection

from sympy import Add, Expr, Sum, Symbol

from derivations.algebra.binding import depends, peel, substitute
from derivations.algebra.collecting import collect
from derivations.algebra.nodes import Term
from derivations.algebra.scope import Scope
from derivations.algebra.written import plain
from derivations.families.family import Distribution
from derivations.inference.integrals import over

MOMENTS = {"E": 1, "Var": 1, "Cov": 2}


def by_linearity(moment: Term, subjects: list[Expr], random: Collection[Expr], mean_of: Callable[[Expr], Expr]) -> Expr:
    """The moment in terms of ``mean_of`` each function of the random variables that cannot be taken apart."""

    def mean(expr: Expr) -> Expr:
        terms = collect(plain(expr), list(random), Scope())
        return Add(*(coefficient * _mean_of_one(function) for function, coefficient in terms.items()))

    def _mean_of_one(function: Expr) -> Expr:
        if isinstance(function, Sum):
            body, *limits = peel(function)
            return Sum(mean(body), tuple(limits))
        return mean_of(function) if depends(function, *random) else function

    first, second = subjects[0], subjects[-1]
    return mean(first) if moment.operator == "E" else mean(first * second) - mean(first) * mean(second)


def under(law: Distribution, function: Expr, variable: Expr) -> Expr | None:
    """The mean of a function of one variable that has this distribution."""
    if law.categories and law.total is not None:
        return None
    point = Symbol(f"{variable}#")
    body = substitute(function, {variable: point})
    if depends(body, variable):
        return None
    own = law.substituted(
        dict(zip(getattr(law.variate, "indices", ()), getattr(variable, "indices", ()), strict=False))
    )
    own = own.substituted({own.variate: point})
    return over(body * own.named, point, own.support)
