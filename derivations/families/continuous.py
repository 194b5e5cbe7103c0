"""Families with a density."""

from sympy import Abs, Lt, S, beta, gamma, log, pi, sqrt

from derivations.families.family import Family, Parameter
from derivations.terms.domain import POSITIVE, PROBABILITY, REAL, Domain
from derivations.terms.written import exponential

_FROM_ZERO = Domain(S.Zero, includes_lower=True)
_SHAPE = Parameter("shape", "a", POSITIVE)
_SCALE = Parameter("scale", "b", POSITIVE)
_RATE = Parameter("rate", "b", POSITIVE, {"scale": lambda scale: 1 / scale})
_LOCATION = Parameter("location", "m", REAL)
_MEAN = Parameter("mean", "m", REAL)
_VARIANCE = Parameter("var", "v", POSITIVE, {"sd": lambda sd: sd**2, "precision": lambda precision: 1 / precision})

BETA = Family(
    "Beta",
    (Parameter("a", "a", POSITIVE), Parameter("b", "b", POSITIVE)),
    density=lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b),
    support=lambda a, b: PROBABILITY,
)
DIRICHLET = Family(
    "Dirichlet",
    (Parameter("alpha", "alpha", POSITIVE, is_vector=True),),
    density=lambda faces, x, alpha: (
        gamma(faces.sum(lambda a: a, alpha))
        / faces.product(gamma, alpha)
        * faces.product(lambda x, a: x ** (a - 1), x, alpha)
    ),
    support=lambda faces, alpha: PROBABILITY,
    total=lambda faces, alpha: S.One,
)
GAMMA = Family(
    "Gamma",
    (_SHAPE, _RATE),
    density=lambda x, shape, rate: rate**shape / gamma(shape) * x ** (shape - 1) * exponential(-rate * x),
    support=lambda shape, rate: POSITIVE,
)
EXPONENTIAL = Family(
    "Exponential",
    (_RATE,),
    density=lambda x, rate: rate * exponential(-rate * x),
    support=lambda rate: _FROM_ZERO,
)
INVERSE_GAMMA = Family(
    "InverseGamma",
    (_SHAPE, _SCALE),
    density=lambda x, shape, scale: scale**shape / gamma(shape) * x ** (-shape - 1) * exponential(-scale / x),
    support=lambda shape, scale: POSITIVE,
)
NORMAL = Family(
    "Normal",
    (_MEAN, _VARIANCE),
    density=lambda x, mean, var: exponential(-((x - mean) ** 2) / (2 * var)) / sqrt(2 * pi * var),
    support=lambda mean, var: REAL,
)
LOG_NORMAL = Family(
    "LogNormal",
    (_MEAN, _VARIANCE),
    density=lambda x, mean, var: exponential(-((log(x) - mean) ** 2) / (2 * var)) / (x * sqrt(2 * pi * var)),
    support=lambda mean, var: POSITIVE,
)
PARETO = Family(
    "Pareto",
    (Parameter("minimum", "m", POSITIVE), _SHAPE),
    density=lambda x, minimum, shape: shape * minimum**shape / x ** (shape + 1),
    support=lambda minimum, shape: Domain(minimum, includes_lower=True),
)
UNIFORM = Family(
    "Uniform",
    (Parameter("lower", "a", REAL), Parameter("upper", "b", REAL)),
    density=lambda x, lower, upper: 1 / (upper - lower),
    support=lambda lower, upper: Domain(lower, upper, includes_lower=True, includes_upper=True),
    requires=Lt,
)
WEIBULL = Family(
    "Weibull",
    (_SHAPE, _SCALE),
    density=lambda x, shape, scale: shape / scale * (x / scale) ** (shape - 1) * exponential(-((x / scale) ** shape)),
    support=lambda shape, scale: POSITIVE,
)
RAYLEIGH = Family(
    "Rayleigh",
    (_SCALE,),
    density=lambda x, scale: x / scale**2 * exponential(-(x**2) / (2 * scale**2)),
    support=lambda scale: POSITIVE,
)
LAPLACE = Family(
    "Laplace",
    (_LOCATION, _SCALE),
    density=lambda x, location, scale: exponential(-Abs(x - location, evaluate=False) / scale) / (2 * scale),
    support=lambda location, scale: REAL,
)
CAUCHY = Family(
    "Cauchy",
    (_LOCATION, _SCALE),
    density=lambda x, location, scale: scale / (pi * (scale**2 + (x - location) ** 2)),
    support=lambda location, scale: REAL,
)
INVERSE_GAUSSIAN = Family(
    "InverseGaussian",
    (Parameter("mean", "m", POSITIVE), _SHAPE),
    density=lambda x, mean, shape: (
        sqrt(shape / (2 * pi * x**3)) * exponential(-shape * (x - mean) ** 2 / (2 * mean**2 * x))
    ),
    support=lambda mean, shape: POSITIVE,
)
LOMAX = Family(
    "Lomax",
    (_SHAPE, _SCALE),
    density=lambda x, shape, scale: shape * scale**shape / (x + scale) ** (shape + 1),
    support=lambda shape, scale: _FROM_ZERO,
)
BETA_PRIME = Family(
    "BetaPrime",
    (Parameter("a", "a", POSITIVE), Parameter("b", "b", POSITIVE), Parameter("scale", "s", POSITIVE)),
    density=lambda x, a, b, scale: scale**b / beta(a, b) * x ** (a - 1) / (x + scale) ** (a + b),
    support=lambda a, b, scale: POSITIVE,
)
STUDENT_T = Family(
    "StudentT",
    (Parameter("df", "nu", POSITIVE), _LOCATION, _SCALE),
    density=lambda x, df, location, scale: (
        gamma((df + 1) / 2)
        / (gamma(df / 2) * sqrt(pi * df) * scale)
        * (1 + (x - location) ** 2 / (df * scale**2)) ** (-(df + 1) / 2)
    ),
    support=lambda df, location, scale: REAL,
)
CHI_SQUARED = Family(
    "ChiSquared",
    (Parameter("df", "nu", POSITIVE),),
    density=lambda x, df: x ** (df / 2 - 1) * exponential(-x / 2) / (2 ** (df / 2) * gamma(df / 2)),
    support=lambda df: POSITIVE,
)
