"""The notation of statistics that SymPy lacks, or evaluates in ways that a writer does not mean.

Everything else is SymPy's own: ``Sum``, ``Product``, ``Integral``, ``Limit``, ``log``, ``exp``, ``gamma``, ``beta``,
``polygamma``, ``factorial``, ``binomial``, ``Abs``, ``sign``, ``Max``, ``Min``, and ``Function(name)(...)`` for a
function that a definition gives its meaning, such as ℓ(θ).
"""

from sympy import Basic, Expr, Integer, Tuple, false, true
from sympy.core.symbol import Str

from derivations.terms.written import Node


class Indicator(Node):
    """𝕀(condition): 1 if the relation holds, otherwise 0."""

    def __new__(cls, condition: Basic) -> Expr:
        return Integer(bool(condition)) if condition in (true, false) else super().__new__(cls, condition)


class Partial(Node):
    """``Partial(f, u, v, ...)`` is ∂ⁿf/∂u∂v..., by symbols, entries of a vector, or a power such as σ².

    An entry is one variable: by μ_k, the sum of N_k μ_k over k has the derivative N_k.
    """


class At(Node):
    """``At(f, u, value)`` is f, evaluated at u = value after any differentiation in it."""


class OrderStatistic(Node):
    """A function of the values that a body takes over a range. Built like ``Sum``: ``(body, (index, first, last))``."""


class Smallest(OrderStatistic):
    pass


class Largest(OrderStatistic):
    pass


class Median(OrderStatistic):
    """The middle value, or the mean of the middle two."""


class SimplexIntegral(Node):
    """``SimplexIntegral(f, theta, K)`` is ∫ f dθ_1 ... dθ_{K-1} over the probability vectors θ of length K."""


class Density(Node):
    """``Density(Str("Beta"), x, (a, b), formula)`` is written Beta(x | a, b) and has the value of its formula."""

    @property
    def family(self) -> str:
        return str(self.args[0].name)

    @property
    def variate(self) -> Expr:
        return self.args[1]

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return tuple(self.args[2])

    @property
    def formula(self) -> Expr:
        return self.args[3]


def written_out(expr: Expr) -> Expr:
    """The expression with each named density replaced by its formula."""
    return expr.replace(Density, lambda *args: args[-1])


class Term(Node):
    """``Term(Str("p"), (θ,), (D,))`` is p(θ | D); the operators ``E`` and ``Var`` are written E[θ | D].

    It is a label, and has a value only through a definition of exactly this term.
    """

    @property
    def operator(self) -> str:
        return str(self.args[0].name)

    @property
    def subjects(self) -> tuple[Basic, ...]:
        return tuple(self.args[1])

    @property
    def given(self) -> tuple[Basic, ...]:
        return tuple(self.args[2])


def term(operator: str, *subjects: Basic, given: tuple[Basic, ...] = ()) -> Term:
    return Term(Str(operator), Tuple(*subjects), Tuple(*given))


class Unstated(Node):
    """A limit that the writer left out or gave only as a set: ``Unstated(-1)`` below, and ``Unstated(1)`` above."""
