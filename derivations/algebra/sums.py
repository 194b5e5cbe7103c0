"""Sums over symbolic ranges, written as a book would."""

from collections.abc import Mapping
from functools import lru_cache

from sympy import Add, Basic, Dummy, Eq, Expr, Mul, Product, S, Sum, Symbol, Tuple, factor_terms

from derivations.terms.binding import RANGED, depends, free_variables, peel, substitute
from derivations.terms.nodes import Indicator, Term
from derivations.terms.parts import atoms, has
from derivations.terms.symbols import fresh


@lru_cache(maxsize=1 << 12)
def total(body: Expr, limits: Tuple, split: bool = True) -> Expr:
    """Σ body, with constant factors in front and, unless ``split`` is off, one sum for each term."""
    index, first, last = limits
    if not depends(body, index):
        return body * (last - first + 1)
    if pick := picked(body, index):
        indicator, value = pick
        others = substitute(body, {indicator: S.Zero})
        return total(others, limits, split) + substitute(substitute(body, {indicator: S.One}) - others, {index: value})
    if body.is_Add and split:
        return Add(*(total(term, limits) for term in body.args))
    factors = [part for factor in Mul.make_args(body) for part in _oriented(factor, index)]
    constant = Mul(*(factor for factor in factors if not depends(factor, index)))
    varying = merged_powers(Mul(*(factor for factor in factors if depends(factor, index))))
    return constant * (total(varying, limits) if varying.is_Add and split else Sum(varying, limits))


def merged_powers(product: Expr) -> Expr:
    """x^k for x x^(k - 1), which SymPy leaves apart."""
    exponents: dict[Expr, Expr] = {}
    for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(product) if not factor.is_number):
        exponents[base] = exponents.get(base, S.Zero) + exponent
    numbers = [factor for factor in Mul.make_args(product) if factor.is_number]
    if len(numbers) + len(exponents) == len(Mul.make_args(product)):
        return product
    return Mul(*numbers, *(base**exponent for base, exponent in exponents.items()))


def tidy_sums(expr: Expr, split: bool = True) -> Expr:
    """Applies ``total`` to every sum in the expression."""
    if not expr.has(Sum):
        return expr
    if isinstance(expr, Sum):
        body, *limits = peel(expr)
        return total(tidy_sums(body, split), Tuple(*limits), split)
    return expr.func(*(tidy_sums(arg, split) for arg in expr.args))


def joined_sums(expr: Expr) -> Expr:
    """Σ r x - Σ r (x - m) is Σ r m: sums over one range are joined where terms cancel."""

    def joined(terms: Expr) -> Expr:
        parts = [term.as_coeff_Mul() for term in terms.args]
        if not all(isinstance(part, Sum) for _, part in parts) or len({peel(part)[1:] for _, part in parts}) > 1:
            return terms
        body = Add(*(number * peel(part)[0] for number, part in parts)).expand()
        return terms if body.is_Add else total(body, Tuple(*peel(parts[0][1])[1:]))

    return expr.replace(lambda part: part.is_Add, joined)


def unnested(expr: Expr) -> Expr:
    """Multiplies out each sum that holds another, which leaves single sums that all run over the same letter."""

    def multiplied_out(outer: Expr) -> Expr:
        body, index, first, last = peel(outer)
        inner = {part: Dummy() for part in atoms(body, Sum) if not depends(part, index)}
        flat = total(body.xreplace(inner).expand(power_exp=False, log=False), Tuple(index, first, last))
        return flat.xreplace({blank: _over(part, index) for part, blank in inner.items()})

    return expr.replace(lambda part: isinstance(part, Sum) and part.function.has(Sum), multiplied_out)


def _over(single: Expr, letter: Symbol) -> Expr:
    body, index, first, last = peel(single)
    return Sum(substitute(body, {index: letter}), (letter, first, last))


def with_named_sums(expr: Expr, names: Mapping[Expr, Expr]) -> Expr:
    """Replaces each sum that has a name, whatever letter its index is."""

    def named(occurrence: Expr) -> Expr:
        body, index, *ends = peel(occurrence)
        for known, name in names.items():
            known_body, known_index, *known_ends = peel(known)
            if ends == known_ends and body == substitute(known_body, {known_index: index}):
                return name
        return occurrence

    return expr.replace(lambda part: isinstance(part, Sum), named)


def picked(body: Expr, index: Symbol) -> tuple[Indicator, Symbol] | None:
    """An indicator 𝕀(index = other index) in the body, which singles out one term, and that other index."""
    for indicator in atoms(body, Indicator):
        relation = indicator.args[0]
        if isinstance(relation, Eq) and index in relation.args and all(side.is_Symbol for side in relation.args):
            (other,) = set(relation.args) - {index}
            return indicator, other
    return None


@lru_cache(maxsize=1 << 12)
def unshadowed(expr: Expr, *neighbours: Basic) -> Expr:
    """Renames the index of each sum or product that is also free here or in a neighbour: N_k / Σ_l N_l."""
    parts = Tuple(expr, *neighbours)
    free, taken = free_variables(parts), {symbol.name for symbol in atoms(parts, Symbol)}

    def renamed(part: Basic, outer: frozenset[Expr]) -> Basic:
        if not has(part, *RANGED):
            return part
        if isinstance(part, Sum | Product):
            body, index, first, last = peel(part)
            # A term such as p(x | θ) has its meaning only with its own letters.
            if index in outer and not any(depends(label, index) for label in atoms(body, Term)):
                other = fresh(taken | {v.name for v in outer}, "l", "j", "i")
                body, index = substitute(body, {index: other}), other
            return part.func(renamed(body, outer | {index}), (index, first, last))
        return part.func(*(renamed(arg, outer) for arg in part.args))

    return renamed(expr, free)


def leads_with_minus(terms: Expr) -> bool:
    """Whether a difference such as μ - x_n reads better turned round: what varies by index goes first."""
    indexed = [term for term in Add.make_args(terms) if any(not v.is_Symbol for v in free_variables(term))]
    return bool(indexed) and all(term.could_extract_minus_sign() for term in indexed)


def _oriented(factor: Expr, index: Symbol) -> list[Expr]:
    """A bracket under a sum, as its constant factor and the bracket in one standard form."""
    base, exponent = factor.as_base_exp()
    if not (base.is_Add and exponent.is_Integer and depends(base, index)) or base.has(*RANGED):
        return [factor]
    parts = list(Mul.make_args(factor_terms(base, clear=True)))
    for position, part in enumerate(parts.copy()):
        if part.is_Add and leads_with_minus(part) and (exponent.is_even or not part.as_coeff_Add()[0].is_positive):
            parts[position] = -part
            parts.append(S.NegativeOne)
    return [part**exponent for part in parts]
