"""Gamma functions of numbers, in a form in which their ratios cancel: Γ(7/3)/Γ(1/3) is 4/9."""

from math import prod

from sympy import Expr, Float, Function, Mul, Rational, S, exp, gamma, loggamma

from derivations.decimals import DIGITS

_MOST_FACTORS = 400  # that are multiplied out


class LargeGamma(Function):
    """Γ of a rational that is too large to multiply out, kept in case it meets its like."""

    is_positive = True

    def _eval_evalf(self, prec: int) -> Expr:
        return _approximately(self.args[0])


def gamma_of(x: Expr) -> Expr:
    if not x.is_Rational:
        return _approximately(x) if x.has(Float) and x.is_positive else gamma(x)
    return gamma(x) if x <= 0 else LargeGamma(x) if x > _MOST_FACTORS else _multiplied_out(x)


def cancelled(product: Expr) -> Expr:
    """The product with each large Γ(x) written by the least one that is a few whole steps below it."""
    large = sorted(product.atoms(LargeGamma) if isinstance(product, Mul) else (), key=lambda g: g.args[0])
    starts: list[Expr] = []
    for x in (each.args[0] for each in large):
        start = next((s for s in starts if (x - s).is_Integer and x - s <= _MOST_FACTORS), None)
        if start is None:
            starts.append(x)
        else:
            product = product.xreplace({LargeGamma(x): _rising(start, x) * LargeGamma(start)})
    return product


def settled(value: Expr) -> Expr:
    """The value without any large Γ. The least of them may yet cancel against one that was multiplied out."""
    arguments = (large.args[0] for large in value.atoms(LargeGamma))
    return value.xreplace(
        {LargeGamma(x): _multiplied_out(x) if x <= 5 * _MOST_FACTORS else _approximately(x) for x in arguments}
    )


def _multiplied_out(x: Rational) -> Expr:
    fraction = x % 1 or S.One
    return _rising(fraction, x) * gamma(fraction)


def _rising(start: Rational, end: Rational) -> Rational:
    """Γ(end)/Γ(start)."""
    return Rational(prod(range(start.p, end.p, start.q)), start.q ** int(end - start))


def _approximately(x: Expr) -> Expr:
    return exp(loggamma(x.evalf(DIGITS)))
