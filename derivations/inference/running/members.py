"""What an algorithm needs of a family beside its density: a member that lies about a point, and a way to draw."""

from collections.abc import Callable

from sympy import Dummy, Eq, Expr, Integer, log, sqrt

from derivations.compute.plates.blocks import indices_of
from derivations.compute.plates.translation import translated
from derivations.compute.plates.tree import Code, Literal, Read, call, operation
from derivations.errors import OutOfReachError
from derivations.families import continuous, discrete, multivariate
from derivations.families.family import Distribution, Family
from derivations.phrases import words
from derivations.terms.context import Context
from derivations.terms.matrices import Identity, shape_of
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import name_of
from derivations.terms.written import plain

GENERATOR = Dummy("rng")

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

_RNG, _ONE = Read(GENERATOR), Literal(1)


def _random(method: str, *arguments: Code) -> Code:
    return call(f".{method}", _RNG, *arguments)


def _inverse(matrix: Code) -> Code:
    return call("np.linalg.inv", matrix)


_DRAWS: dict[Family, Callable[..., Code]] = {
    discrete.BERNOULLI: lambda p: _random("binomial", _ONE, p),
    discrete.BINOMIAL: lambda n, p: _random("binomial", call("np.int64", n), p),
    discrete.CATEGORICAL: lambda p: call("draw_categorical", _RNG, p),
    discrete.MULTINOMIAL: lambda n, p: _random("multinomial", call("np.int64", n), p),
    discrete.GEOMETRIC: lambda p: _random("geometric", p),
    discrete.NEGATIVE_BINOMIAL: lambda r, p: _random("negative_binomial", r, p),
    discrete.POISSON: lambda rate: _random("poisson", rate),
    discrete.BETA_BINOMIAL: lambda n, a, b: _random("binomial", call("np.int64", n), _random("beta", a, b)),
    discrete.BETA_NEGATIVE_BINOMIAL: lambda r, a, b: _random("negative_binomial", r, _random("beta", a, b)),
    continuous.BETA: lambda a, b: _random("beta", a, b),
    continuous.DIRICHLET: lambda alpha: call("draw_dirichlet", _RNG, alpha),
    continuous.GAMMA: lambda shape, rate: operation("/", _random("gamma", shape), rate),
    continuous.EXPONENTIAL: lambda rate: _random("exponential", operation("/", _ONE, rate)),
    continuous.INVERSE_GAMMA: lambda shape, scale: operation("/", scale, _random("gamma", shape)),
    continuous.NORMAL: lambda mean, var: _random("normal", mean, call("np.sqrt", var)),
    continuous.LOG_NORMAL: lambda mean, var: _random("lognormal", mean, call("np.sqrt", var)),
    continuous.PARETO: lambda least, shape: operation("*", least, operation("+", _ONE, _random("pareto", shape))),
    continuous.UNIFORM: lambda lower, upper: _random("uniform", lower, upper),
    continuous.WEIBULL: lambda shape, scale: operation("*", scale, _random("weibull", shape)),
    continuous.RAYLEIGH: lambda scale: _random("rayleigh", scale),
    continuous.LAPLACE: lambda location, scale: _random("laplace", location, scale),
    continuous.CAUCHY: lambda location, scale: _shifted(
        _random("standard_cauchy", call("np.shape", scale)), location, scale
    ),
    continuous.INVERSE_GAUSSIAN: lambda mean, shape: _random("wald", mean, shape),
    continuous.LOMAX: lambda shape, scale: operation("*", scale, _random("pareto", shape)),
    continuous.BETA_PRIME: lambda a, b, scale: operation("/", _random("gamma", a, scale), _random("gamma", b)),
    continuous.STUDENT_T: lambda df, location, scale: _shifted(_random("standard_t", df), location, scale),
    multivariate.MULTIVARIATE_NORMAL: lambda mean, cov: call("draw_normal", _RNG, mean, cov),
    multivariate.WISHART: lambda df, scale: call("draw_wishart", _RNG, df, scale),
    multivariate.INVERSE_WISHART: lambda df, scale: _inverse(call("draw_wishart", _RNG, df, _inverse(scale))),
}


def _shifted(standard: Code, location: Code, scale: Code) -> Code:
    return operation("+", location, operation("*", scale, standard))


def drawn(distribution: Distribution, context: Context) -> Code:
    """One draw for each index of the variate's plates, which each of its arguments has."""
    family, name = distribution.family, name_of(distribution.variate)
    if family not in _DRAWS:
        raise OutOfReachError(
            words("program.no_draw", name=name, family=family.name) if family else words("program.no_family", name=name)
        )
    arguments = map(plain, distribution.positional)
    return _DRAWS[family](*(translated(argument, indices_of(argument, context), context) for argument in arguments))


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
