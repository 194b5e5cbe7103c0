"""A product as a list of bases with their exponents, which is how likelihoods are multiplied, split and logged."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, reduce

from msgspec import Struct
from sympy import Abs, Add, E, Expr, Mul, Product, S, Tuple, beta, binomial, exp, factorial, gamma, log, rf

from derivations.algebra.rational import factored, length, over_one_denominator, shortest
from derivations.algebra.signs import sign_of
from derivations.algebra.sums import merged_powers, picked, total
from derivations.terms.binding import depends, peel, substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.written import Minus, Power

Ranges = tuple[Tuple, ...]

_LONGEST_SHIFT = 6  # Γ(a + 6) / Γ(a) is still worth writing out


class Powers(Struct, frozen=True):
    """∏ base^exponent. A base that varies with an index stands under a product over that index's range."""

    exponents: dict[tuple[Expr, Ranges], Expr]

    @classmethod
    def of(cls, expr: Expr, context: Context) -> "Powers":
        if expr.is_Mul:
            return reduce(cls.__mul__, (cls.of(factor, context) for factor in expr.args))
        if expr.is_Rational and expr != 0:
            return cls._single(S(abs(expr.p))) * cls._single(S(expr.q)) ** -1 * cls._single(expr / abs(expr))
        if isinstance(expr, Product):
            return cls._of_product(expr, context)
        if expr.is_Add:
            return cls._of_sum(expr, context)
        if isinstance(expr, Abs) and sign_of(expr.args[0], context) == 1:
            return cls.of(expr.args[0], context)
        if isinstance(expr, log):
            return cls._signed(expr, context)
        base, exponent = expr.as_base_exp()
        if exponent == 1:
            return cls._single(expr)
        inner = cls.of(base, context)
        separable = exponent.is_Integer or all(sign_of(part, context) == 1 for part, _, _ in inner)
        power: Powers = (inner if separable else cls._single(base)) ** exponent
        return power

    def __iter__(self) -> Iterator[tuple[Expr, Expr, Ranges]]:
        return ((base, exponent, ranges) for (base, ranges), exponent in self.exponents.items())

    def __mul__(self, other: "Powers") -> "Powers":
        merged = self.exponents.copy()
        for key, exponent in other.exponents.items():
            merged[key] = merged.get(key, S.Zero) + exponent
            if key[0] == -1 and merged[key].is_Integer:
                merged[key] %= 2
        return Powers({key: exponent for key, exponent in merged.items() if exponent != 0})

    def __pow__(self, power: Expr | int) -> "Powers":
        return Powers({key: exponent * power for key, exponent in self.exponents.items()})

    def over(self, limits: Tuple) -> "Powers":
        """The product over a range: the exponents of a base that does not vary add up."""
        result = Powers({})
        for base, exponent, ranges in self:
            if depends(base, limits[0]):
                result *= Powers({(base, (*ranges, limits)): exponent})
            else:
                result *= Powers({(base, ranges): total(exponent, limits)})
        return result

    @property
    def expr(self) -> Expr:
        return Mul(*(ranged_power(*factor) for factor in self._with_numbers_merged()))

    @property
    def log(self) -> Expr:
        factors = self._with_numbers_merged()
        return Add(*(reduce(total, ranges, exponent * log(base)) for base, exponent, ranges in factors))

    def _with_numbers_merged(self) -> Iterator[tuple[Expr, Expr, Ranges]]:
        """2^a π^a is (2π)^a."""
        numbers: dict[Expr, Expr] = defaultdict(lambda: S.One)
        for base, exponent, ranges in self:
            if base.is_number and base.is_positive and base != E and not ranges:
                numbers[exponent] *= base
            else:
                yield base, exponent, ranges
        yield from ((base, exponent, ()) for exponent, base in numbers.items())

    @classmethod
    def _single(cls, base: Expr) -> "Powers":
        return cls({} if base == 1 else {(base, ()): S.One})

    @classmethod
    def _of_product(cls, product: Product, context: Context) -> "Powers":
        body, index, first, last = peel(product)
        if pick := picked(body, index):
            indicator, value = pick
            usual, special = (substitute(body, {indicator: flag}) for flag in (S.Zero, S.One))
            others = Product(usual, (index, first, last)) if usual != 1 else S.One
            return cls.of(others, context) * cls.of(substitute(special / usual, {index: value}), context)
        inner = cls.of(body, context.within({index: Domain(first, last, integer=True)}))
        return inner.over(Tuple(index, first, last))

    @classmethod
    def _of_sum(cls, terms: Expr, context: Context) -> "Powers":
        combined = over_one_denominator(terms)
        if combined.is_Add:
            combined = factored(terms)
        only_turned = combined.is_Mul and combined.args[0] == -1 and Mul(*combined.args[1:]).is_Add
        if not (combined.is_Add or only_turned) and length(combined) <= length(terms) + 1:
            return cls.of(combined, context)
        return cls._signed(terms, context)

    @classmethod
    def _signed(cls, base: Expr, context: Context) -> "Powers":
        """A negative base is turned round, so that it has a logarithm."""
        if sign_of(base, context) == -1:
            return cls._single(S.NegativeOne) * cls._single(-base)
        return cls._single(base)


def ranged_power(base: Expr, exponent: Expr, ranges: Ranges) -> Expr:
    """∏ base^exponent, with an exponent that does not vary written outside the product."""
    if not ranges:
        return base**exponent
    if depends(exponent, *(limits[0] for limits in ranges)):
        return Product(base**exponent, *ranges)
    return Product(base, *ranges) ** exponent


def in_factors(expr: Expr, context: Context) -> Expr:
    """Factored, with each bracket the way round in which it is positive: θ(1 - θ), not -θ(θ - 1)."""
    factors = list(Mul.make_args(Powers.of(factored(expr), context).expr))
    coefficient = factors[0] if factors[0].is_Number else S.One
    for position, (bracket, exponent) in enumerate(factor.as_base_exp() for factor in factors):
        if coefficient < 0 and bracket.is_Add and exponent.is_odd and sign_of(bracket, context) is None:
            factors[0], factors[position] = -coefficient, (-bracket) ** exponent
            break
    return Mul(*factors).replace(lambda part: part.is_Mul, merged_powers)


def neat(expr: Expr, context: Context) -> Expr:
    return shortest(expr, in_factors(expr, context))


def under_one_radical(root: Expr, context: Context) -> Expr:
    """√(S/3) as a written formula, since SymPy turns it into √3 √S / 3."""
    radicals = [factor for factor in Mul.make_args(root) if factor.is_Pow and abs(factor.exp) == S.Half]
    if len(radicals) < 2 or not (side := sign_of(root, context)):
        return root
    return Power(root**2, S.Half) if side > 0 else Minus(Power(root**2, S.Half))


@lru_cache(maxsize=1 << 12)
def as_gammas(expr: Expr) -> Expr:
    """Beta functions, binomial coefficients and factorials, written with Γ."""
    expr = expr.replace(beta, lambda a, b: gamma(a) * gamma(b) / gamma(a + b))
    expr = expr.replace(binomial, lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)))
    return expr.replace(factorial, lambda n: gamma(n + 1))


def cancel_gammas(expr: Expr) -> Expr:
    """Uses Γ(z + 1) = z Γ(z), if that leaves fewer special functions."""
    spelt_out = expr.replace(beta, lambda a, b: as_gammas(beta(a, b)))
    arguments = sorted({function.args[0] for function in spelt_out.atoms(gamma)}, key=lambda z: z.as_coeff_Add()[0])
    shifts = {}
    for z in arguments:
        lowest = next(w for w in arguments if (z - w).is_Integer and z - w <= _LONGEST_SHIFT)
        shifts[gamma(z)] = rf(lowest, z - lowest) * gamma(lowest)
    return min(expr, spelt_out.xreplace(shifts), key=lambda form: len(form.atoms(gamma, beta)))


def one_exponential(expr: Expr) -> Expr:
    """e^(a + bt) for each e^a e^(bt), whose factors may overflow where it does not."""

    def merged(product: Expr) -> Expr:
        exponents = [factor.args[0] for factor in product.args if isinstance(factor, exp)]
        return Mul(*(factor for factor in product.args if not isinstance(factor, exp)), exp(Add(*exponents)))

    return expr.replace(lambda part: part.is_Mul and sum(isinstance(f, exp) for f in part.args) > 1, merged)
