"""A sum over all rows at once has the value that it has row by row."""

import mpmath
import pytest
from sympy import Abs, Function, Max, Piecewise, Product, Rational, Sum, ceiling, exp, gamma, lambdify, log, symbols

from derivations.numeric.evaluate.obstacles import NoValue
from derivations.numeric.sample.sampling import evaluate, points
from derivations.terms.context import Context
from derivations.terms.nodes import Indicator, Median
from derivations.terms.symbols import vector

k, m, n, t, y = symbols("k m n t y")
x, f = vector("x"), Function("f")
COUNT = 1200
DATA = tuple(Rational(i * 37 % 1201, 100) for i in range(1, COUNT + 1))
CONTEXT = Context(values={x: DATA, t: Rational(3, 10)}, definitions={f(y): exp(-(y**2)) * y})


def value(expr, context=CONTEXT):
    point = next(points(context, expr))
    return evaluate(expr, point), point.budget.spent


def over_n(body, kind=Sum):
    return kind(body, (n, 1, COUNT))


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (Sum, (y - t) ** 3 / y),
        (Sum, log(y)),
        (Sum, y ** (3000 * t)),
        (Sum, (t - y) * exp(-3000 * t - y)),
        (Sum, log(t * exp(-900 * y) + (1 - t) * exp(-800 * y))),
        (Sum, 1 / (1 + exp(900 * (t - y)))),
        (Sum, Abs(y - 5) * t + Max(y, 7) + ceiling(y)),
        (Sum, log(gamma(200 * y + t))),
        (Product, t**y * exp(-(y**2)) / gamma(y)),
        (Product, t - y - Rational(1, 1000)),
    ],
)
def test_a_body_is_evaluated_for_all_rows_at_once(kind, body):
    with mpmath.workdps(30):
        term = lambdify((y, t), body, "mpmath")
        terms = [term(mpmath.mpf(entry.p) / entry.q, mpmath.mpf("0.3")) for entry in DATA]
        expected = mpmath.fsum(terms) if kind is Sum else mpmath.fprod(terms)
    found, work = value(over_n(body.subs(y, x[n]), kind))
    assert abs(found / expected - 1) < 1e-10
    assert work < 20 * COUNT


def test_definitions_and_short_sums_inside():
    found, work = value(over_n(log(Sum(f(k * x[n]), (k, 1, 2)))))
    expected = sum(mpmath.log(sum(mpmath.exp(-((j * float(v)) ** 2)) * j * float(v) for j in (1, 2))) for v in DATA)
    assert abs(found / expected - 1) < 1e-12
    assert work < 20 * COUNT


def test_a_constant_inside_keeps_its_digits():
    context = Context(values={x: tuple(10**9 + entry for entry in DATA), t: Rational(3, 10)})
    variance = Sum(x[m] ** 2, (m, 1, COUNT)) / COUNT - (Sum(x[m], (m, 1, COUNT)) / COUNT) ** 2
    found, _ = value(over_n(Abs(t * x[n] * variance, evaluate=False)), context)
    assert abs(found / (0.3 * float(sum(context.values[x])) * (COUNT**2 - 1) / 120_000) - 1) < 1e-12


def test_what_cannot_be_done_at_once_is_done_row_by_row():
    assert value(over_n(Piecewise((1, x[n] > 2), (0, True))))[0] == value(over_n(Indicator(x[n] > 2)))[0] == 1000
    assert value(over_n(-x[n], Median))[0] == pytest.approx(-6.005)
    assert value(over_n(Indicator(x[n] > 2) * exp(x[n]), Product))[0] == 0


@pytest.mark.parametrize("body", [log(x[n] - 1), 1 / (x[n] - 1), log(exp(x[n]) * (x[n] - t)), (x[n] - 1) ** t])
def test_one_undefined_row_leaves_the_sum_undefined(body):
    with pytest.raises(NoValue):
        value(over_n(body))
