"""Factoring and solving, with everything that is not a rational function hidden behind plain symbols.

SymPy's polynomial routines are quick and certain on such input, which ``simplify`` and ``solve`` are not.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum, auto
from functools import lru_cache
from math import comb, gcd, lcm, prod

from sympy import (
    Add,
    Dummy,
    Expr,
    Integer,
    Mul,
    Pow,
    S,
    Symbol,
    apart,
    count_ops,
    exp,
    factor_list,
    factor_terms,
    fraction,
    log,
    ordered,
    sqrt,
    together,
)

from derivations.algebra.factorisation import factorisation, factorised
from derivations.errors import OutOfReachError
from derivations.terms.binding import depends, free_variables
from derivations.terms.parts import is_longer

_LARGEST = 400  # operations in an expression that is to be factored
_MOST_SYMBOLS = 40
_MOST_TERMS = 5000  # of one factor, once it is multiplied out
_HIGHEST_POWER = 12


class Mask:
    """Stands a symbol in for each sum, entry, function and symbolic power."""

    def __init__(self) -> None:
        self._symbols: dict[Expr, Symbol] = {}

    def hide(self, expr: Expr) -> Expr:
        if expr.is_Atom and not hasattr(expr, "indices"):
            return expr
        if expr.is_Add or expr.is_Mul:
            return expr.func(*map(self.hide, expr.args))
        base, exponent = expr.as_base_exp()
        if (exponent.is_Integer and 1 < abs(exponent) <= _HIGHEST_POWER) or exponent == -1:
            return self.hide(base) ** exponent
        if exponent.is_Integer:
            return self._symbol(expr)
        # θ^(2a - 1) is (θ^a)^2 / θ, so that its relation to θ^a and to θ is kept.
        return Mul(*(self._power(base, term) for term in Add.make_args(exponent)))

    def show(self, expr: Expr) -> Expr:
        return expr.xreplace({symbol: hidden for hidden, symbol in self._symbols.items()})

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.is_Integer:
            return self.hide(base**exponent)
        multiple, rest = exponent.as_coeff_Mul()
        if abs(multiple.p) > _HIGHEST_POWER:
            return self._symbol(base**exponent)
        whole = int(multiple) if rest == 1 else 0
        return self.hide(base) ** whole * self._symbol(base ** (rest / multiple.q)) ** (multiple.p - whole * multiple.q)

    def _symbol(self, hidden: Expr) -> Symbol:
        if hidden not in self._symbols:
            self._symbols[hidden] = Dummy()
        return self._symbols[hidden]


def _is_too_large(hidden: Expr) -> bool:
    if is_longer(hidden, _LARGEST) or len(free_variables(hidden)) > _MOST_SYMBOLS:
        return True
    return any(_terms(part.as_base_exp()[0]) > _MOST_TERMS for part in Mul.make_args(hidden))


def _terms(hidden: Expr) -> int:
    """About how many there are after multiplying out, if like terms are not joined."""
    if hidden.is_Pow and hidden.exp.is_Integer:
        count = comb(_terms(hidden.base) + abs(int(hidden.exp)) - 1, abs(int(hidden.exp)))
    else:
        count = sum(map(_terms, hidden.args)) if hidden.is_Add else prod(map(_terms, hidden.args))
    return min(count, _MOST_TERMS + 1)


def _monomials(hidden: Expr) -> list[tuple[Expr, dict[Expr, int]]] | None:
    """The number and the powers of symbols in each term, or None if a term holds anything else, such as a bracket."""
    terms = []
    for term in Add.make_args(hidden):
        number, factors = term.as_coeff_mul()
        powers = [factor.as_base_exp() for factor in factors]
        if not all(isinstance(base, Symbol) and exponent.is_Integer for base, exponent in powers):
            return None
        terms.append((number, {base: exponent.p for base, exponent in powers}))
    return terms


def _is_plainly_prime(hidden: Expr) -> bool:
    """Whether this is a polynomial like N x + a - 1: its terms share no factor, and one has a symbol to itself, once.

    Most sums in a derivation are, and SymPy takes long to find that it can do nothing with them.
    """
    terms = _monomials(hidden)
    if not terms or not all(number.is_Integer and min(powers.values(), default=1) > 0 for number, powers in terms):
        return False
    occurrences = Counter(symbol for _, powers in terms for symbol in powers)
    if gcd(*(number.p for number, _ in terms)) > 1 or len(terms) in occurrences.values():
        return False
    return any(power == 1 == occurrences[symbol] for _, powers in terms for symbol, power in powers.items())


@lru_cache(maxsize=1 << 12)
def factored(expr: Expr) -> Expr:
    """The expression over a common denominator, in lowest terms and in factors."""
    mask = Mask()
    hidden = mask.hide(expr)
    if _is_plainly_prime(hidden) or not hidden.has(Add):
        return mask.show(hidden)
    return expr if _is_too_large(hidden) else mask.show(factorised(hidden))


class Factoring(StrEnum):
    """The move that turns a sum of terms into a product."""

    COMMON_DENOMINATOR = auto()
    COMMON_FACTOR = auto()
    LIKE_TERMS = auto()
    SIGN = auto()
    CANCEL = auto()


def factoring_of(terms: Sequence[Expr], product: Expr) -> Factoring:
    """What ``factored`` has to do first to these terms, to arrive at the product."""
    if len(terms) == 1:
        is_turned = terms[0].could_extract_minus_sign() and not product.could_extract_minus_sign()
        return Factoring.SIGN if is_turned else Factoring.CANCEL
    mask = Mask()
    if len({fraction(mask.hide(term))[1] for term in terms}) > 1 and fraction(mask.hide(product))[1] != 1:
        return Factoring.COMMON_DENOMINATOR
    has_bracket = any(part.is_Add for part in Mul.make_args(product))
    return Factoring.COMMON_FACTOR if has_bracket and shared_factor(terms) != 1 else Factoring.LIKE_TERMS


def shared_factor(terms: Sequence[Expr]) -> Expr:
    """What can be taken out of every term, without its sign."""
    mask = Mask()
    parts = Mul.make_args(factor_terms(mask.hide(Add(*terms))))
    return mask.show(Mul(*(abs(part) if part.is_Number else part for part in parts if not part.is_Add)))


@lru_cache(maxsize=1 << 12)
def over_one_denominator(expr: Expr) -> Expr:
    mask = Mask()
    hidden = mask.hide(expr)
    return mask.show(hidden if _is_plainly_prime(hidden) else together(hidden))


def partial_fractions(expr: Expr, variable: Expr) -> Expr:
    """A rational function of the variable as a sum of simple fractions; anything else as it is."""
    mask = Mask()
    hidden = mask.hide(expr)
    is_rational = all(symbol == variable or not depends(mask.show(symbol), variable) for symbol in hidden.free_symbols)
    return mask.show(apart(hidden, variable)) if is_rational and count_ops(hidden) <= _LARGEST // 10 else expr


def is_zero(expr: Expr) -> bool:
    hidden = Mask().hide(expr)
    # Like terms have been joined already, so only brackets can hide a cancellation.
    if _monomials(hidden):
        return bool(hidden == 0)
    symbols = sorted(hidden.free_symbols, key=lambda symbol: symbol.name)
    somewhere = hidden.xreplace({symbol: Integer(3 + 4 * place**2) for place, symbol in enumerate(symbols)})
    return not (somewhere.is_Rational and somewhere != 0) and bool(factored(expr) == 0)


def shortest(*forms: Expr) -> Expr:
    """The first of the forms that take the fewest symbols to write."""
    return min(forms, key=length)


@lru_cache(maxsize=1 << 12)
def length(expr: Expr) -> int:
    return int(count_ops(Mask().hide(expr)))


def roots(expr: Expr, unknown: Expr) -> list[Expr]:
    """Every real root, and perhaps some that are not real, of an expression that is not identically zero.

    Each factor of its numerator must be a quadratic or a binomial in one invertible function of the unknown.
    """
    rest, varying = expr.as_independent(unknown, as_Add=True)
    slope, factor_left = varying.as_coeff_Mul()
    if factor_left == unknown and not depends(rest, unknown):
        return [-rest / slope]
    degree = lcm(*(power.exp.q for power in expr.atoms(Pow) if power.base == unknown and power.exp.is_Rational))
    if degree > 1:
        radical = Dummy(positive=True)
        in_radical = roots(expr.xreplace({unknown: radical**degree}), radical)
        return [root**degree for root in in_radical if not root.is_negative]
    mask = Mask()
    hidden = mask.hide(expr)
    carriers = {symbol for symbol in free_variables(hidden) if depends(mask.show(symbol), unknown)}
    found = []
    for piece in _factors_that_vary(hidden, carriers):
        carrier, *others = carriers & free_variables(piece)
        if others:
            raise OutOfReachError("no solution of the equation was found in closed form")
        for value in _polynomial_roots(_coefficients_in(piece, carrier)):
            found += _inverted(mask.show(carrier), mask.show(value), unknown)
    return found


def _factors_that_vary(hidden: Expr, variables: set[Expr]) -> list[Expr]:
    """Those of the numerator, the simplest first."""
    if not _is_too_large(hidden) and (found := factorisation(hidden)):
        return list(ordered(base for base, power in found.powers.items() if power > 0 and depends(base, *variables)))
    numerator = together(hidden).as_numer_denom()[0]
    if _is_too_large(numerator):
        raise OutOfReachError("the equation is too large to solve")
    return [piece for piece, _ in factor_list(numerator)[1] if depends(piece, *variables)]


def _coefficients_in(polynomial: Expr, variable: Expr) -> list[Expr]:
    """Those of a polynomial that is multiplied out, the highest first."""
    terms = defaultdict(list)
    for term in Add.make_args(polynomial):
        factors = dict(factor.as_base_exp() for factor in Mul.make_args(term))
        degree = int(factors.pop(variable, 0))
        terms[degree].append(Mul(*(base**exponent for base, exponent in factors.items())))
    return [Add(*terms[degree]) for degree in range(max(terms), -1, -1)]


def _polynomial_roots(coefficients: list[Expr]) -> list[Expr]:
    (leading, *middle, constant), degree = coefficients, len(coefficients) - 1
    if not any(middle):
        root = shortest(factorised(-constant / leading), -constant / leading) ** (S.One / degree)
        return [root, -root] if degree % 2 == 0 else [root]
    if len(middle) > 1:
        raise OutOfReachError("no solution of the equation was found in closed form")
    if leading.could_extract_minus_sign():
        return _polynomial_roots([-coefficient for coefficient in coefficients])
    discriminant = middle[0] ** 2 - 4 * leading * constant
    spread = sqrt(shortest(discriminant.expand(), discriminant))
    return [(spread - middle[0]) / (2 * leading), -(spread + middle[0]) / (2 * leading)]


def _inverted(function: Expr, value: Expr, unknown: Expr) -> list[Expr]:
    """The solutions of function = value."""
    if function == unknown:
        return [value]
    if isinstance(function, log):
        return roots(function.args[0] - exp(value.expand(deep=False)), unknown)
    base, exponent = function.as_base_exp()
    if exponent != 1 and depends(base, unknown) != depends(exponent, unknown):
        if value == 0:
            return []
        if depends(base, unknown):
            return roots(base - value ** (1 / exponent), unknown)
        return roots(exponent * log(base) - log(value), unknown)
    raise OutOfReachError("no solution of the equation was found in closed form")
