"""What an algorithm needs of a family beside its density: a member that lies about a point, and a way to draw."""

from collections.abc import Callable

from sympy import Eq, Expr, Integer, log, sqrt

from derivations.errors import OutOfReachError
from derivations.families import continuous, discrete, multivariate
from derivations.families.family import Distribution, Family
from derivations.phrases import words
from derivations.terms.matrices import Identity, shape_of
from derivations.terms.nodes import Indicator

_TIGHT = Integer(10) ** 6

_ABOUT: dict[Family, Callable[..., tuple[Expr, ...]]] = {
    discrete.BERNOULLI: lambda x: (x,),
    discrete.CATEGORICAL: lambda k, x: (Indicator(Eq(x, k)),),
    discrete.POISSON: lambda x: (x,),
    discrete.GEOMETRIC: lambda x: (1 / x,),
    continuous.BETA: lambda x: (_TIGHT * x, _TIGHT * (1 - x)),
    continuous.DIRICHLET: lambda k, x: (_TIGHT * x,),
    continuous.EXPONENTIAL: lambda x: (1 / x,),
    continuous.GAMMA: lambda x: (_TIGHT, _TIGHT / x),
    continuous.INVERSE_GAMMA: lambda x: (_TIGHT, _TIGHT * x),
    continuous.INVERSE_GAUSSIAN: lambda x: (x, _TIGHT * x),
    continuous.LOG_NORMAL: lambda x: (log(x), 1 / _TIGHT),
    continuous.NORMAL: lambda x: (x, 1 / _TIGHT),
    continuous.PARETO: lambda x: (x, _TIGHT),
    multivariate.MULTIVARIATE_NORMAL: lambda x: (x, Identity(shape_of(x)[0]) / _TIGHT),
    multivariate.WISHART: lambda x: (_TIGHT, x / _TIGHT),
    multivariate.INVERSE_WISHART: lambda x: (_TIGHT, _TIGHT * x),
}


def concentrated(distribution: Distribution) -> dict[Expr, Expr]:
    """For the name of each argument, its value in the member that lies tightly about the variate."""
    family = distribution.family
    if family not in _ABOUT:
        raise OutOfReachError(words("running.no_start"))
    leading = [distribution.categories.index] if distribution.categories else []
    values = zip(
        family.parameters, distribution.arguments.items(), _ABOUT[family](*leading, distribution.variate), strict=True
    )
    # Every other spelling but the deviation is its own inverse.
    return {
        name: value
        if spelling == parameter.name
        else sqrt(value)
        if spelling == "sd"
        else parameter.spellings[spelling](value)
        for parameter, (spelling, name), value in values
    }
