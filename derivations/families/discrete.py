"""Families on the integers, and on listed values."""

from collections.abc import Mapping

from sympy import Eq, Expr, Mul, S, beta, binomial, exp, factorial

from derivations.families.family import Distribution, Family, Parameter
from derivations.terms.domain import COUNT, POSITIVE, PROBABILITY, SIZE, Domain
from derivations.terms.nodes import Indicator

_P = Parameter("p", "p", PROBABILITY)
_PROBABILITIES = Parameter("p", "p", PROBABILITY, is_vector=True, sums_to_one=True)
_TRIALS = Parameter("n", "n", SIZE)
_SUCCESSES = Parameter("r", "r", POSITIVE)
_A, _B = Parameter("a", "a", POSITIVE), Parameter("b", "b", POSITIVE)

BERNOULLI = Family(
    "Bernoulli",
    (_P,),
    density=lambda x, p: p**x * (1 - p) ** (1 - x),
    support=lambda p: Domain(S.Zero, S.One, integer=True),
)
BINOMIAL = Family(
    "Binomial",
    (_TRIALS, _P),
    density=lambda x, n, p: binomial(n, x) * p**x * (1 - p) ** (n - x),
    support=lambda n, p: Domain(S.Zero, n, integer=True),
)
CATEGORICAL = Family(
    "Categorical",
    (_PROBABILITIES,),
    density=lambda faces, x, p: faces.product(lambda k, p: p ** Indicator(Eq(x, k)), faces.index, p),
    support=lambda faces, p: Domain(S.One, faces.size, integer=True),
)
MULTINOMIAL = Family(
    "Multinomial",
    (_TRIALS, _PROBABILITIES),
    density=lambda faces, x, n, p: factorial(n) * faces.product(lambda x, p: p**x / factorial(x), x, p),
    support=lambda faces, n, p: Domain(S.Zero, n, integer=True),
    total=lambda faces, n, p: n,
)
GEOMETRIC = Family(
    "Geometric",
    (_P,),
    density=lambda x, p: p * (1 - p) ** (x - 1),
    support=lambda p: SIZE,
    is_proper=lambda p: p > 0,
)
NEGATIVE_BINOMIAL = Family(
    "NegativeBinomial",
    (_SUCCESSES, _P),
    density=lambda x, r, p: binomial(x + r - 1, x) * p**r * (1 - p) ** x,
    support=lambda r, p: COUNT,
    is_proper=lambda r, p: p > 0,
)
POISSON = Family(
    "Poisson",
    (Parameter("rate", "lambda", Domain(S.Zero, includes_lower=True)),),
    density=lambda x, rate: rate**x * exp(-rate) / factorial(x),
    support=lambda rate: COUNT,
)
BETA_BINOMIAL = Family(
    "BetaBinomial",
    (_TRIALS, _A, _B),
    density=lambda x, n, a, b: binomial(n, x) * beta(x + a, n - x + b) / beta(a, b),
    support=lambda n, a, b: Domain(S.Zero, n, integer=True),
)
BETA_NEGATIVE_BINOMIAL = Family(
    "BetaNegativeBinomial",
    (_SUCCESSES, _A, _B),
    density=lambda x, r, a, b: binomial(x + r - 1, x) * beta(a + r, b + x) / beta(a, b),
    support=lambda r, a, b: COUNT,
)


def listed(variate: Expr, probabilities: Mapping[Expr, Expr]) -> Distribution:
    """``Discrete({value: probability, ...})``, for values that are plain numbers."""
    points = tuple(sorted(probabilities))
    formula = Mul(*(p ** Indicator(Eq(variate, value)) for value, p in probabilities.items()))
    support = Domain(points[0], points[-1], includes_lower=True, includes_upper=True, points=points)
    return Distribution(variate, formula, support)
