"""The classifier's symbols, and what is assumed of them."""

from sympy import And, Basic, Eq, Expr, Le, S, Sum, Symbol

from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import Indicator, Term, term
from derivations.terms.symbols import vector
from derivations.terms.written import Factors

N, C, J, n, c, j = map(Symbol, "NCJncj")
EXAMPLES, CLASSES, FEATURES = (n, 1, N), (c, 1, C), (j, 1, J)

data = Symbol("Dcal")
label, feature = vector("y")[n], vector("x")[n, j]
new_label, new_feature = Symbol("ytilde"), vector("xtilde")[j]

pi, theta = vector("pi")[c], vector("theta")[j, c]
pi_hat, theta_hat = vector("pihat")[c], vector("thetahat")[j, c]
pi_bar, theta_bar = vector("pibar")[c], vector("thetabar")[j, c]
alpha, A, a, b = vector("alpha")[c], Symbol("A"), Symbol("a"), Symbol("b")

in_class = Indicator(Eq(label, c))
class_count, feature_count = vector("N")[c], vector("M")[j, c]
COUNTS = {class_count: Sum(in_class, EXAMPLES), feature_count: Sum(Factors(in_class, feature), EXAMPLES)}


def p(*subjects: Basic, given: tuple[Basic, ...] = ()) -> Term:
    return term("p", *subjects, given=given)


def is_c(variable: Expr) -> Basic:
    return Eq(variable, c, evaluate=False)


def between(least: Expr | int, variable: Expr, most: Expr | int) -> Basic:
    return And(Le(least, variable), Le(variable, most))


def _whole_numbers(first: int, last: Expr) -> Domain:
    return Domain(S(first), last, integer=True)


UNKNOWNS = (pi.base, theta.base)
likelihood = p(data, given=UNKNOWNS)
joint = p(new_feature.base, is_c(new_label), given=(data,))
prediction = p(is_c(new_label), given=(new_feature.base, data))

_BINARY = _whole_numbers(0, S.One)
_COMMON = Context(
    {C: Domain(S(2), integer=True), J: SIZE, c: _whole_numbers(1, C), j: _whole_numbers(1, J), new_feature: _BINARY}
    | dict.fromkeys((pi, theta), UNIT)
    | dict.fromkeys((alpha, a, b), POSITIVE),
    conditions=(Eq(Sum(pi, CLASSES), 1),),
)
WITH_DATA = _COMMON.within({N: SIZE, n: _whole_numbers(1, N), label: _whole_numbers(1, C), feature: _BINARY})


def with_counts(least: int = 0) -> Context:
    """The counts vary on their own. Each feature is present in at least so many examples of a class, and absent too."""
    counts = {
        class_count: Domain(S(2 * least), integer=True),
        feature_count: _whole_numbers(least, class_count - least),
    }
    return _COMMON.within(counts).defining({N: Sum(class_count, CLASSES)})
