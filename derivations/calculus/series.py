"""The sums of a first course: a few terms, the geometric series, the binomial theorem and sums of powers."""

from collections.abc import Sequence

from sympy import Add, Expr, Lt, Mul, S, Symbol, bernoulli, binomial, exp, factorial, gamma, oo

from derivations.algebra.collecting import collect
from derivations.algebra.conditions import supposing
from derivations.algebra.powers import as_gammas, cancel_gammas
from derivations.algebra.rational import shortest
from derivations.algebra.signs import sign_of
from derivations.calculus.forms import exponentiated, simplest, tidy
from derivations.calculus.limits import ends_of, is_infinite
from derivations.calculus.route import Route, Row
from derivations.families.kernel import Kernel, simplified
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.domain import Domain
from derivations.terms.written import Over, Power, Terms


def written_out(body: Expr, x: Symbol, values: Sequence[Expr], context: Context) -> Route | None:
    terms = [term for value in values if (term := tidy(substitute(body, {x: value}), context)) != 0]
    if not (total := Add(*terms)).is_finite and total.is_number:
        return None
    written = Terms(*terms) if len(terms) > 1 else total
    return Route((Row(written, words("integral.written_out")), Row(simplest(total, context))))


def summed(body: Expr, x: Symbol, support: Domain, context: Context) -> Route | None:
    lower, upper = ends_of(support)
    if is_infinite(lower):
        return None
    found = (series(body, x, lower, upper, context) for series in (_geometric, _binomial, _of_powers))
    return next(filter(None, found), None)


def _binomial(body: Expr, x: Symbol, lower: Expr, upper: Expr, context: Context) -> Route | None:
    terms = Kernel.of(as_gammas(body / binomial(upper, x)), [x], context).terms if upper != oo else {}
    if lower != 0 or list(terms) != [x]:
        return None
    above, below = _exponential(terms[x], context).as_numer_denom()
    value = simplified(substitute(as_gammas(body), {x: S.Zero}) / below**upper, context) * (above + below) ** upper
    return Route((Row(cancel_gammas(value), words("integral.binomial")),))


def _geometric(body: Expr, x: Symbol, lower: Expr, upper: Expr, context: Context) -> Route | None:
    if list(Kernel.of(body, [x], context).terms) != [x]:
        return None
    first, ratio = (simplified(e, context) for e in (substitute(body, {x: lower}), substitute(body, {x: x + 1}) / body))
    if depends(ratio, x) or sign_of(ratio, context) != 1:
        return None
    conditions = (Lt(ratio, 1, evaluate=False),) if upper == oo and sign_of(1 - ratio, context) is None else ()
    above = first if upper == oo else first * (1 - ratio ** (upper - lower + 1))
    value = simplest(above / (1 - ratio), supposing(context, conditions))
    value = shortest(above / (1 - ratio), value)
    rows = Row(Over(above, 1 - ratio), words("integral.geometric")), Row(value)
    return None if upper == oo and sign_of(1 - ratio, context) == -1 else Route(rows, conditions)


def _of_powers(body: Expr, x: Symbol, lower: Expr, upper: Expr, context: Context) -> Route | None:
    """By Faulhaber's formula."""
    terms = collect(body, [x], context)
    powers = {function: S.Zero if function == 1 else function.as_base_exp()[1] for function in terms}
    if upper == oo or not all(function == x**k and k.is_Integer and k >= 0 for function, k in powers.items()):
        return None
    sums = (terms[f] * (bernoulli(k + 1, upper + 1) - bernoulli(k + 1, lower)) / (k + 1) for f, k in powers.items())
    return Route((Row(simplest(Add(*sums).expand(), context), words("integral.of_powers")),))


def cancel_factorials(body: Expr, x: Symbol) -> Expr:
    """(x + 1) / (x + 1)! is 1 / x!."""
    body = as_gammas(body)
    for factor, exponent in body.as_powers_dict().items():
        if (
            exponent.is_positive
            and factor.is_Add
            and depends(factor, x)
            and gamma(factor + 1) in Mul.make_args(1 / body)
        ):
            return cancel_factorials(body / factor * gamma(factor + 1) / gamma(factor), x)
    return body


def as_term(body: Expr, x: Symbol, context: Context) -> Expr:
    """As a book writes the term of a series: with x! for Γ(x + 1), and one ratio to the power of x."""
    if (slope := Kernel.of(body, [x], context).terms.get(x)) is not None:
        ratio = _exponential(slope, context)
        body = simplified(body / ratio**x, context).replace(exp, lambda e: _exponential(e, context)) * Power(ratio, x)
    return body.replace(gamma, lambda z: factorial(z - 1) if z.coeff(x) and z.as_coeff_Add()[0] > 0 else gamma(z))


def _exponential(exponent: Expr, context: Context) -> Expr:
    return simplified(exponentiated(exponent), context)
