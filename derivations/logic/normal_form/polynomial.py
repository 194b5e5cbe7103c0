"""Sparse polynomials with rational coefficients, in which an atom may have any rational exponent."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

from sympy import Basic, Expr, Rational, S

from derivations.errors import OutOfReachError
from derivations.terms.written import Factors, Power, Terms

Ratio = int | Fraction
Monomial = frozenset[tuple[Expr, Ratio]]

_MOST_PRODUCTS = 3000


class Polynomial:
    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, Ratio]) -> None:
        self.terms = {monomial: c if type(c) is int else _whole_if_possible(c) for monomial, c in terms.items() if c}

    @classmethod
    def of(cls, powers: Mapping[Expr, Ratio], coefficient: Ratio = 1) -> "Polynomial":
        """A single term."""
        return cls({frozenset(item for item in powers.items() if item[1]): coefficient})

    @classmethod
    def number(cls, value: Ratio) -> "Polynomial":
        return cls({frozenset(): value})

    @classmethod
    def sum(cls, parts: Iterable["Polynomial"]) -> "Polynomial":
        terms: dict[Monomial, Ratio] = {}
        for part in parts:
            for monomial, coefficient in part.terms.items():
                terms[monomial] = terms[monomial] + coefficient if monomial in terms else coefficient
        return cls(terms)

    @property
    def constant(self) -> Ratio:
        return self.terms.get(frozenset(), 0)

    @property
    def is_constant(self) -> bool:
        return not any(self.terms)

    @property
    def atom(self) -> Expr | None:
        """The atom that this is, if it is nothing more."""
        match list(self.terms.items()):
            case [(monomial, 1)] if len(monomial) == 1:
                ((atom, power),) = monomial
                return atom if power == 1 else None
        return None

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial.sum((self, other))

    def __neg__(self) -> "Polynomial":
        return Polynomial({monomial: -coefficient for monomial, coefficient in self.terms.items()})

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + -other

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        if len(self.terms) * len(other.terms) > _MOST_PRODUCTS:
            raise OutOfReachError("the expansion is too large")
        terms: dict[Monomial, Ratio] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = _product(left, right)
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return Polynomial(terms)

    def times(self, factor: Ratio) -> "Polynomial":
        if (factor := _whole_if_possible(factor)) == 1:
            return self
        return Polynomial({monomial: coefficient * factor for monomial, coefficient in self.terms.items()})

    def ordered(self) -> list[tuple[Monomial, Ratio]]:
        return sorted(self.terms.items(), key=lambda term: _ranks(term[0]))

    def written(self) -> Expr:
        """The expression, in an order that is the same in every run."""
        terms = [_written(*term) for term in self.ordered()]
        return Terms(*terms) if len(terms) > 1 else terms[0] if terms else S.Zero


def _whole_if_possible(ratio: Ratio) -> Ratio:
    """Integers are many times as quick as fractions."""
    return ratio.numerator if ratio.denominator == 1 else ratio


ZERO, ONE = Polynomial({}), Polynomial.number(1)


@lru_cache(maxsize=1 << 14)
def rank(expr: Basic) -> str:
    """A key that orders expressions by their structure."""
    if expr.args:
        return f"{type(expr).__name__}({','.join(map(rank, expr.args))})"
    return f"{expr.p}/{expr.q}" if expr.is_Rational else str(getattr(expr, "name", type(expr).__name__))


@lru_cache(maxsize=1 << 14)
def _ranks(monomial: Monomial) -> list[tuple[str, Ratio]]:
    return sorted((rank(atom), power) for atom, power in monomial)


@lru_cache(maxsize=1 << 14)
def _written(monomial: Monomial, coefficient: Ratio) -> Expr:
    powers = sorted(monomial, key=lambda item: rank(item[0]))
    factors = [atom if power == 1 else Power(atom, Rational(power)) for atom, power in powers]
    factors = factors if coefficient == 1 and factors else [Rational(coefficient), *factors]
    return Factors(*factors) if len(factors) > 1 else factors[0]


def _product(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return frozenset(item for item in powers.items() if item[1])
