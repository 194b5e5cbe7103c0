"""Rational functions of plain symbols as products of irreducible polynomials.

SymPy's ``factor`` gives the same, but spends most of its time on building expressions and dense polynomials.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import lcm, prod

from msgspec import Struct
from sympy import ZZ, Add, Expr, Mul, NumberSymbol, Rational, Symbol, factor
from sympy.polys.polyutils import _sort_gens
from sympy.polys.rings import PolyElement, PolyRing

_Product = tuple[Fraction, Counter[PolyElement]]  # a number, and the power of each polynomial


class Factorisation(Struct, frozen=True):
    """Each base has whole coefficients without a common factor, and a positive leading one."""

    number: Rational
    powers: dict[Expr, int]

    @property
    def expr(self) -> Expr:
        rest = Mul(*(base**power for base, power in self.powers.items()))
        # SymPy would multiply the number into a lone bracket.
        return Mul(self.number, rest, evaluate=False) if rest.is_Add and abs(self.number) != 1 else self.number * rest


def factorised(expr: Expr) -> Expr:
    found = factorisation(expr)
    return found.expr if found else factor(expr)


def factorisation(expr: Expr) -> Factorisation | None:
    """Nothing if the expression holds something else than symbols and fractions, or divides by 0."""
    if (symbols := _symbols_in(expr)) is None:
        return None
    ordered = _sort_gens(symbols)  # SymPy's order decides which way round a difference stands
    try:
        number, powers = _product(expr, dict(zip(ordered, _ring(len(ordered)).gens, strict=True)))
    except ZeroDivisionError:
        return None
    return Factorisation(Rational(number), {_written(base, ordered): n for base, n in powers.items() if n and number})


def _symbols_in(expr: Expr) -> set[Expr] | None:
    symbols, parts = set(), [expr]
    for part in parts:
        if isinstance(part, Symbol | NumberSymbol):
            symbols.add(part)
        elif part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer):
            parts += part.args
        elif not part.is_Rational:
            return None
    return symbols


@cache
def _ring(size: int) -> PolyRing:
    return PolyRing([Symbol(f"x{place}") for place in range(size)], ZZ)


def _written(polynomial: PolyElement, symbols: tuple[Expr, ...]) -> Expr:
    terms = ((c, [s**n for s, n in zip(symbols, powers, strict=True) if n]) for powers, c in polynomial.items())
    return Add(*(Mul(coefficient, *factors) for coefficient, factors in terms))


def _product(expr: Expr, variables: dict[Expr, PolyElement]) -> _Product:
    if expr.is_Rational:
        return Fraction(expr.p, expr.q), Counter()
    if expr.is_Atom:
        return Fraction(1), Counter([variables[expr]])
    if expr.is_Pow:
        number, powers = _product(expr.base, variables)
        return number**expr.exp.p, Counter({base: power * expr.exp.p for base, power in powers.items()})
    parts = [_product(arg, variables) for arg in expr.args]
    if expr.is_Add:
        return _sum(parts, _ring(len(variables)))
    powers = Counter()
    for _, more in parts:
        powers.update(more)
    return prod((number for number, _ in parts), start=Fraction(1)), powers


def _sum(terms: list[_Product], ring: PolyRing) -> _Product:
    """What the terms share, denominators included, is taken out before the rest is multiplied out."""
    bases = dict.fromkeys(base for _, powers in terms for base in powers)
    shared = Counter({base: min(powers[base] for _, powers in terms) for base in bases})
    denominator, total = lcm(*(number.denominator for number, _ in terms)), ring.zero
    for number, powers in terms:
        left_over = (base ** (powers[base] - least) for base, least in shared.items() if powers[base] > least)
        total += prod(left_over, start=ring.ground_new(int(number * denominator)))
    if not total:
        return Fraction(0), Counter()
    content, irreducible = _irreducible_factors(total)
    shared.update(irreducible)
    return Fraction(content, denominator), shared


def _irreducible_factors(polynomial: PolyElement) -> tuple[int, Counter[PolyElement]]:
    ring, lowest = polynomial.ring, polynomial.tail_degrees()
    content = polynomial.content() * (1 if polynomial.LC > 0 else -1)
    rest = polynomial.quo_term((lowest, content))
    factors = Counter({variable: power for variable, power in zip(ring.gens, lowest, strict=True) if power})
    if rest.is_ground:
        return content, factors
    linear = [place for place, degree in enumerate(rest.degrees()) if degree == 1]
    if not linear:
        return content, factors + Counter(dict(rest.factor_list()[1]))
    # One factor of ax + b has the x, and every other divides both a and b.
    shortest = min((rest.coeff_wrt(place, degree) for place in linear for degree in (0, 1)), key=len)
    for candidate in _irreducible_factors(shortest)[1] if len(shortest) > 1 else ():
        while not (division := rest.div(candidate))[1]:
            rest = division[0]
            factors[candidate] += 1
    return content, factors + Counter([rest])
