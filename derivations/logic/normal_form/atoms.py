"""The laws of powers, logarithms and the Gamma function, on polynomials.

A sum of terms that is used as a factor becomes one atom, a ``Bracket``. The atom for a logarithm is that of an absolute
value, so it splits over factors whatever their signs; ``IfNegative`` records a sign that is in doubt. An atom has a
fractional exponent only if it is not negative.
"""

import math
from collections.abc import Callable
from fractions import Fraction

from sympy import Abs, Expr, Indexed, Integer, Product, Sum, Symbol, exp, factorint, gamma, log, pi

from derivations.errors import OutOfReachError
from derivations.logic.normal_form.polynomial import ONE, ZERO, Monomial, Polynomial, Ratio
from derivations.terms.matrices import MatrixNode, MultivariateGamma
from derivations.terms.nodes import Indicator, OrderStatistic
from derivations.terms.written import Bracket, Node, Power

_WORK = 20_000
_HIGHEST_POWER = 200
_LONGEST_SHIFT = 12
_BOUNDED = Symbol | Indexed | Sum | OrderStatistic  # by the ends of a domain

# The least or, given True, the greatest value of a variable, if it has one.
Ends = Callable[[Expr, bool], Polynomial | None]


class IfNegative(Node):
    """log y - log |y|, which is 0 unless y < 0. It keeps log y² apart from 2 log y, and √y apart from √|y|."""


class Atoms:
    """Makes atoms and knows what is inside them. ``nonnegative`` and ``positive`` are assumed to be so."""

    def __init__(self, ends: Ends, is_open: Callable[[Expr, bool], bool]) -> None:
        self.nonnegative: list[Polynomial] = []
        self.positive: list[Polynomial] = [Polynomial.number(Fraction(1, 10**9))]
        self._ends, self._is_open = ends, is_open
        self._inside: dict[Expr, Polynomial] = {}
        self._signs: dict[Expr, bool] = {}
        self._work = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK:
            raise OutOfReachError("the expansion is too large")

    def holding(self, atom: Expr, inside: Polynomial) -> Polynomial:
        self._inside[atom] = inside
        return Polynomial.of({atom: 1})

    def inside(self, atom: Expr) -> Polynomial:
        return self._inside[atom]

    def expanded(self, polynomial: Polynomial) -> Polynomial:
        """With the brackets multiplied out, except in denominators and under roots."""
        parts = []
        for monomial, coefficient in polynomial.terms.items():
            self.spend(1)
            kept, opened = dict(monomial), []
            for atom, power in monomial:
                if isinstance(atom, Bracket) and power >= 1:
                    kept[atom] = power % 1
                    opened += [self._inside[atom]] * _bounded(math.floor(power))
                elif isinstance(atom, Integer):
                    kept[atom] = power % 1
                    coefficient *= Fraction(atom.p) ** _bounded(math.floor(power))
                elif isinstance(atom, Abs) and not 0 < power < 2:
                    kept[atom] = power % 2
                    opened.append(Polynomial.of({atom.args[0]: power - power % 2}))
            part = Polynomial.of(kept, coefficient)
            for factor in opened:
                part *= factor
                self.spend(len(part.terms))
            parts.append(self.expanded(part) if opened else part)
        return Polynomial.sum(parts)

    def is_zero(self, polynomial: Polynomial) -> bool:
        return not self._split(polynomial)[1]

    def factored(self, polynomial: Polynomial) -> Polynomial:
        """As a single term: a number, times the common factors, times at most one bracket."""
        if len(polynomial.terms) < 2:
            return polynomial
        common, rest = self._split(polynomial)
        if len(rest.terms) < 2:
            return common * rest
        scale = Fraction(rest.ordered()[0][1])
        if not self.is_nonnegative(rest.times(1 / scale)) and self.is_nonnegative(rest.times(-1 / scale)):
            scale = -scale
        rest = rest.times(1 / scale)
        return common.times(scale) * self.holding(Bracket(rest.written()), rest)

    def _split(self, polynomial: Polynomial) -> tuple[Polynomial, Polynomial]:
        """A term and a polynomial without denominators or common factors, of which this is the product."""
        common = ONE
        while len(polynomial.terms) > 1:
            terms = [dict(monomial) for monomial in polynomial.terms]
            least = {atom: min(term.get(atom, 0) for term in terms) for atom in set().union(*terms)}
            # Roots of numbers and absolute values have a fixed range of exponents, which expanding would restore.
            least = {atom: power for atom, power in least.items() if power and not isinstance(atom, Integer | Abs)}
            common *= Polynomial.of(least)
            before = polynomial * Polynomial.of({atom: -power for atom, power in least.items()})
            polynomial = self.expanded(before)
            if polynomial.terms == before.terms:
                break
        return common, polynomial

    def power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        base, exponent = self.factored(base), self.expanded(exponent)
        if not exponent:
            return ONE
        if not base:
            if exponent.is_constant and exponent.constant > 0:
                return ZERO
            raise OutOfReachError("a power of zero")
        if exponent.is_constant and exponent.constant.denominator == 1:
            ((monomial, coefficient),), n = base.terms.items(), _bounded(int(exponent.constant))
            if Fraction(coefficient).numerator.bit_length() + coefficient.denominator.bit_length() > 2000:
                raise OutOfReachError("a number is too large")
            return Polynomial.of({atom: power * n for atom, power in monomial}, Fraction(coefficient) ** n)
        if self.is_nonnegative(base):
            return self.exp(exponent * self.log(base))
        # A negative number has a cube root and an m-th power, but no square root.
        if exponent.is_constant and exponent.constant.denominator % 2 == 0:
            return self.exp(exponent * (self.log(base) + self.if_negative(base)))
        return Polynomial.of({Power(base.written(), exponent.written()): 1})

    def log(self, polynomial: Polynomial) -> Polynomial:
        """The logarithm of the absolute value."""
        polynomial = self.factored(polynomial)
        if not polynomial:
            raise OutOfReachError("the logarithm of zero")
        ((monomial, coefficient),) = polynomial.terms.items()
        parts = [self._log_of_atom(atom).times(power) for atom, power in monomial]
        for whole, side in ((abs(coefficient.numerator), 1), (coefficient.denominator, -1)):
            factors = factorint(whole).items() if 1 < whole < 10**12 else [(whole, 1)] * (whole > 1)
            parts += [self._log_of_atom(Integer(prime)).times(side * int(times)) for prime, times in factors]
        return Polynomial.sum(parts)

    def if_negative(self, polynomial: Polynomial) -> Polynomial:
        for monomial, coefficient in self.factored(polynomial).terms.items():
            signed = {atom: 1 for atom, power in monomial if power % 2 and not self._is_nonnegative_atom(atom)}
            sign = Polynomial.of(signed, 1 if coefficient > 0 else -1)
            if not self.is_nonnegative(self.expanded(sign)) and not self.is_nonnegative(polynomial):
                return Polynomial.of({IfNegative(sign.written()): 1})
        return ZERO

    def _log_of_atom(self, atom: Expr) -> Polynomial:
        if isinstance(atom, exp):
            return self._inside[atom]
        atom = atom.args[0] if isinstance(atom, Abs) else atom
        size = atom if self._is_nonnegative_atom(atom) else Abs(atom, evaluate=False)
        return Polynomial.of({log(size, evaluate=False): 1})

    def exp(self, polynomial: Polynomial) -> Polynomial:
        powers: dict[Expr, Ratio] = {}
        for monomial, coefficient in self.expanded(polynomial).terms.items():
            term = Polynomial({monomial: 1})
            if isinstance(term.atom, log):
                atom = term.atom.args[0]
            else:
                atom = exp(term.written(), evaluate=False)
                self._inside[atom] = term
            powers[atom] = powers.get(atom, 0) + coefficient
        return Polynomial.of(powers)

    def gamma(self, argument: Polynomial) -> Polynomial:
        """Shifted by Γ(z + 1) = z Γ(z), until the constant term of its argument is in (0, 1]."""
        argument = self.expanded(argument)
        shift = math.ceil(argument.constant) - 1
        if abs(shift) > _LONGEST_SHIFT:
            shift = 0
        if shift > 0 and self.is_positive(argument):
            # Γ(11 - x) must not become Γ(1 - x), which has a pole at each x from 1 to 10.
            shift = next(s for s in range(shift, -1, -1) if self.is_positive(argument - Polynomial.number(s)))
        argument -= Polynomial.number(shift)
        result = ONE
        if argument.terms != ONE.terms:
            result = self.holding(gamma(argument.written(), evaluate=False), argument)
        for step in range(min(shift, 0), max(shift, 0)):
            result *= self.power(argument + Polynomial.number(step), ONE if shift > 0 else -ONE)
        return result

    def is_nonnegative(self, polynomial: Polynomial, depth: int = 3) -> bool:
        """Whether the domains and conditions show it. A variable on its own is tried at the worse of its ends."""
        self.spend(1)
        if self._has_no_negative_term(polynomial):
            return True
        multiples = (multiple for known in self.nonnegative for multiple in (known, _scaled(known, polynomial)))
        if any(self._has_no_negative_term(polynomial - multiple) for multiple in multiples):
            return True
        # Two conditions may be needed together, as a > 1 and b > 1 are for a + b - 2.
        within = (known for known in self.nonnegative if depth and _lies_within(known, polynomial))
        if any(self.is_nonnegative(polynomial - _scaled(known, polynomial), 0) for known in within):
            return True
        for monomial, coefficient in polynomial.ordered() if depth else ():
            atom = Polynomial({monomial: 1}).atom
            if isinstance(atom, _BOUNDED) and (end := self._ends(atom, coefficient < 0)) is not None:
                worst = polynomial + (end - Polynomial({monomial: 1})).times(coefficient)
                if self.is_nonnegative(self.expanded(worst), depth - 1):
                    return True
        return False

    def note_nonnegative(self, polynomial: Polynomial) -> None:
        if len(polynomial.terms) > 1:
            common, rest = self._split(polynomial)
            self.nonnegative += [polynomial, rest] if self.is_positive(common) else [polynomial]

    def is_positive(self, polynomial: Polynomial) -> bool:
        """Whether it is at least something that is positive: a small number, a condition, or the way to an open end."""
        margins = []
        for monomial, coefficient in polynomial.ordered():
            term = Polynomial({monomial: 1})
            is_open = isinstance(term.atom, Symbol | Indexed) and self._is_open(term.atom, coefficient < 0)
            if is_open and (end := self._ends(term.atom, coefficient < 0)) is not None:
                margins.append((term - end).times(coefficient))
        if any(self.is_nonnegative(polynomial - _scaled(known, polynomial)) for known in (*self.positive, *margins)):
            return True
        if polynomial.atom is not None and not isinstance(polynomial.atom, Bracket | exp | gamma):
            return False
        nonzero = (all(self._is_nonzero(atom, power) for atom, power in term) for term in polynomial.terms)
        return self._has_no_negative_term(polynomial) and any(nonzero)

    def _is_nonzero(self, atom: Expr, power: Ratio = 1) -> bool:
        if isinstance(atom, exp):  # x^a is exp(a log x), and is 0 where x is
            return all(self._is_nonzero(logarithm.args[0]) for logarithm in atom.atoms(log))
        if isinstance(atom, gamma):  # 1/Γ(z) is 0 at the poles, which makes a binomial coefficient 0
            return self.is_positive(self._inside[atom])
        if power < 0 or isinstance(atom, Integer) or atom == pi:
            return True
        return self.is_positive(self._inside[atom] if isinstance(atom, Bracket) else Polynomial.of({atom: 1}))

    def _has_no_negative_term(self, polynomial: Polynomial) -> bool:
        return all(c > 0 and self._is_nonnegative_monomial(monomial) for monomial, c in polynomial.terms.items())

    def _is_nonnegative_monomial(self, monomial: Monomial) -> bool:
        return all(power % 2 == 0 or self._is_nonnegative_atom(atom) for atom, power in monomial)

    def _is_nonnegative_atom(self, atom: Expr) -> bool:
        if isinstance(atom, exp | Abs | Integer | Indicator) or atom == pi:
            return True
        if atom not in self._signs:
            self._signs[atom] = False  # while it is being found out, as domains may be circular
            if isinstance(atom, Bracket | gamma | Sum | Product | OrderStatistic):
                self._signs[atom] = self.is_nonnegative(self._inside[atom])
            elif isinstance(atom, Symbol | Indexed | MatrixNode | MultivariateGamma):
                self._signs[atom] = self.is_nonnegative(Polynomial.of({atom: 1}))
        return self._signs[atom]


def _lies_within(part: Polynomial, whole: Polynomial) -> bool:
    return all(term in whole.terms for term in part.terms if term)


def _scaled(known: Polynomial, like: Polynomial) -> Polynomial:
    """The positive multiple of a polynomial that has one term in common with another, if there is one."""
    ratios = (Fraction(like.terms[term]) / c for term, c in known.ordered() if term and term in like.terms)
    return known.times(next((ratio for ratio in ratios if ratio > 0), 1))


def _bounded(power: int) -> int:
    if abs(power) > _HIGHEST_POWER:
        raise OutOfReachError("a power is too high to expand")
    return power
