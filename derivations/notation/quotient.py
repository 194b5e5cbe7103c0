"""Which factors of a product stand before a fraction bar, above it, below it and after it."""

from collections import defaultdict

from msgspec import Struct
from sympy import Add, E, Expr, Integer, Mul, Pow, Rational, S, Sum, exp, log

from derivations.notation.order import BIG_OPERATORS, Focus, Kind, as_power, is_negative, kind_of
from derivations.terms.binding import depends
from derivations.terms.matrices import MatrixNode


class Quotient(Struct, frozen=True):
    """± before × (above / below) × after, each a list of ordinary SymPy factors in no particular order."""

    negative: bool
    before: list[Expr]
    above: list[Expr]
    below: list[Expr]
    after: list[Expr]

    @classmethod
    def of(cls, product: Expr, focus: Focus) -> "Quotient":
        coefficient, factors = _with_roots_joined(*_split(product))
        sinking = _sinking(factors, focus)
        above = [factor for factor in factors if factor not in sinking]
        below = [_reciprocal(factor) for factor in sinking]
        if abs(coefficient.p) != 1:
            above.append(Integer(abs(coefficient.p)))
        if coefficient.q != 1:
            below.append(Integer(coefficient.q))
        after = [factor for factor in above if _stands_after(factor, above, below, focus)]
        has_binomial_below = any(kind_of(factor) is Kind.BINOMIAL for factor in below)
        before = [factor for factor in above if kind_of(factor) is Kind.BINOMIAL and not has_binomial_below]
        return cls(bool(coefficient < 0), before, [f for f in above if f not in before + after], below, after)


def common_factor(total: Add) -> Rational:
    """The sign and the denominator that a book would take out of a sum, as in -(a + 1) and (ν + 1)/2."""
    sign = -1 if all(map(is_negative, total.args)) else 1
    denominators = {term.as_coeff_Mul(rational=True)[0].q for term in total.args}
    if len(denominators) > 1 or _has_fractions(total) or total.has(log, MatrixNode, *BIG_OPERATORS):
        return Integer(sign)
    return Rational(sign, denominators.pop())


def without(total: Add, factor: Rational) -> Expr:
    return Add(*(term / factor for term in total.args))


def _split(product: Expr) -> tuple[Rational, list[Expr]]:
    """The rational coefficient and the other factors."""
    coefficient, factors = S.One, []
    for factor in Mul.make_args(product):
        base, exponent = as_power(factor)
        if factor.is_Rational:
            coefficient *= factor
        elif factor.is_Mul:
            inner, rest = _split(factor)
            coefficient *= inner
            factors += rest
        elif base.is_Add and exponent in (1, -1) and (shared := common_factor(base)) != 1:
            coefficient *= shared**exponent
            factors.append(_raised(without(base, shared), exponent))
        else:
            factors.append(factor)
    return coefficient, factors


def _with_roots_joined(coefficient: Rational, factors: list[Expr]) -> tuple[Rational, list[Expr]]:
    """Undoes SymPy's splitting of 1/√(2πv) into √2 / (2 √π √v)."""
    rest: list[Expr] = []
    radicands: dict[Expr, list[Expr]] = defaultdict(list)
    has_root_below = any(as_power(factor)[1] == -S.Half for factor in factors)
    for factor in factors:
        base, exponent = as_power(factor)
        if has_root_below and exponent is S.Half and base.is_Integer and base > 0 and coefficient.q % base == 0:
            coefficient *= base
            exponent = -exponent
        if base is not E and exponent.as_coeff_Mul(rational=True)[0].q == 2:
            radicands[exponent].append(base)
        else:
            rest.append(factor)
    for exponent, bases in radicands.items():
        # √a √b is not √(ab) when both are negative, so only one base of unknown sign may join the numbers.
        numbers = [base for base in bases if base.is_number and base.is_positive]
        others = [base for base in bases if base not in numbers]
        joined = Mul(*numbers, *others[:1], evaluate=False)
        rest += [_raised(base, exponent) for base in (joined, *others[1:])]
    return coefficient, rest


def _sinking(factors: list[Expr], focus: Focus) -> list[Expr]:
    """The factors that go below the bar. A power such as b^(-a) goes only if it is a constant with company."""
    inverse = [factor for factor in factors if _has_negative_exponent(factor) and not _is_divisor(factor)]
    constants = [factor for factor in factors if not depends(factor, *focus)]
    has_company = any(factor not in inverse and kind_of(factor) < Kind.EXPONENTIAL for factor in constants)
    return [f for f in factors if _is_divisor(f) or (has_company and f in inverse and f in constants)]


def _stands_after(factor: Expr, above: list[Expr], below: list[Expr], focus: Focus) -> bool:
    kind = kind_of(factor)
    is_kernel = depends(factor, *focus) and not any(depends(divisor, *focus) for divisor in below)
    if kind in (Kind.INDICATOR, Kind.MATRIX):
        return True
    if kind is Kind.FORM:
        return not any(divisor.has(MatrixNode) for divisor in below)
    if kind is Kind.EXPONENTIAL:
        return is_kernel or not any(divisor.has(exp) for divisor in below)
    if kind is Kind.LOGARITHM or isinstance(factor, Sum) or (factor.is_Add and _has_fractions(factor)):
        return is_kernel or all(kind_of(divisor) in (Kind.NUMBER, Kind.NAME, Kind.ROOT) for divisor in below)
    if kind is Kind.OPERATOR:
        return is_kernel or len(above) > 1 or not any(kind_of(divisor) is Kind.OPERATOR for divisor in below)
    # A lone simple factor stays in the numerator: θ/2 and (x - μ)²/(2σ²).
    return (
        is_kernel and kind not in (Kind.CALL, Kind.BINOMIAL) and (len(above) > 1 or not as_power(factor)[1].is_Number)
    )


def _has_fractions(total: Add) -> bool:
    return any(_is_divisor(factor) for term in total.args for factor in Mul.make_args(term))


def _has_negative_exponent(factor: Expr) -> bool:
    base, exponent = as_power(factor)
    return base is not E and all(map(is_negative, Add.make_args(exponent)))


def _is_divisor(factor: Expr) -> bool:
    return _has_negative_exponent(factor) and bool(as_power(factor)[1].is_Rational)


def _reciprocal(factor: Expr) -> Expr:
    base, exponent = as_power(factor)
    return _raised(base, -exponent)


def _raised(base: Expr, exponent: Expr) -> Expr:
    return base if exponent is S.One else Pow(base, exponent, evaluate=False)
