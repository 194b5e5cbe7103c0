"""Formulas with free indices as arrays, against plain loops. The printed source must give the same numbers."""

import math

import numpy as np
import pytest
import scipy.special
import sympy
from sympy import Abs, Eq, Product, Sum, Symbol, beta, binomial, exp, factorial, gamma, log, pi, polygamma, sqrt

from derivations.compute.plates import tree
from derivations.compute.plates.algorithms import Assign, Maximise, Normalise
from derivations.compute.plates.blocks import block_of, evaluated
from derivations.compute.plates.routines import routine
from derivations.compute.plates.source import Source, identifier
from derivations.errors import OutOfReachError
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, REAL, SIZE, UNIT, Domain
from derivations.terms.matrices import (
    Determinant,
    Diagonal,
    Dot,
    Identity,
    Inverse,
    Matrix,
    MultivariateGamma,
    Norm,
    Stack,
    Trace,
    Transpose,
)
from derivations.terms.nodes import Indicator
from derivations.terms.symbols import vector

n, k, j, N, K, D, a = sympy.symbols("n k j N K D a")
y, w, r, g, c, out = map(vector, ["y", "w", "r", "g", "c", "out"])
x, m = Matrix(vector("x")[n], D, 1), Matrix(vector("m")[k], D, 1)
A = Matrix(vector("A")[k], D, D)
ROWS, GROUPS = (n, 1, N), (k, 1, K)
IN_GROUP = Indicator(Eq(g[n], k))


def up_to(size):
    return Domain(sympy.S.One, size, integer=True)


CONTEXT = Context({n: up_to(N), k: up_to(K), j: up_to(K), g[n]: up_to(K), N: SIZE, K: SIZE})

rng = np.random.default_rng(0)
Y, W, R, G = rng.uniform(1, 2, 7), rng.dirichlet([3] * 4), rng.dirichlet([1] * 4, 7), np.array([1, 4, 2, 2, 1, 4, 1])
X, M, AS = rng.normal(size=(7, 3)), rng.normal(size=(4, 3)), rng.normal(size=(4, 3, 3)) + 4 * np.eye(3)
ARRAYS = {N: 7, K: 4, D: 3, a: 2.5, y: Y, w: W, r: R, g: G, x.base: X, m.base: M, A.base: AS}


def loops(function, *lengths):
    return np.array([function(*place) for place in np.ndindex(*lengths)]).reshape(
        *lengths, *np.shape(function(*[0] * len(lengths)))
    )


def printed(block, arrays, name):
    """The value that the block's source gives the name."""
    source = Source(arrays, ())
    lines = [line for statement in block.statements for line in source.lines(statement, 40)]
    scope = {source.name(key): value for key, value in arrays.items()}
    exec("\n".join([*source.imports(), *source.helpers(), *lines]), scope)
    return scope[source.name(name)]


CASES = {
    "a constant for each index": (a, (k,), np.full(4, 2.5)),
    "axes in another order": (r[n, k] * y[n], (k, n), R.T * Y),
    "signs and quotients": (
        -((y[n] - a) ** 2) / (2 * w[k]) - 1 / y[n],
        (n, k),
        loops(lambda i, q: -((Y[i] - 2.5) ** 2) / (2 * W[q]) - 1 / Y[i], 7, 4),
    ),
    "a label": (w[g[n]] * r[n, g[n]], (n,), loops(lambda i: W[G[i] - 1] * R[i, G[i] - 1], 7)),
    "counts": (Sum(IN_GROUP, ROWS), (k,), [3, 2, 0, 2]),
    "squares within groups": (
        Sum(IN_GROUP * (y[n] - w[k]) ** 2, ROWS),
        (k,),
        loops(lambda q: ((Y[q + 1 == G] - W[q]) ** 2).sum(), 4),
    ),
    "the sum that picks": (Sum(IN_GROUP * log(w[k]), GROUPS, ROWS), (), np.log(W[G - 1]).sum()),
    "a sum of a constant": (Sum(w[k] + a, ROWS), (k,), 7 * (W + 2.5)),
    "a part of the rows": (Sum(y[n + 1] * y[n] * n, (n, 1, N - 1)), (), sum(Y[i] * Y[i - 1] * i for i in range(1, 7))),
    "nested ranges": (Product(Sum(r[n, k] * w[k], GROUPS), ROWS), (), np.prod(R @ W)),
    "special functions": (
        polygamma(0, y[n]) + polygamma(1, a) * Abs(1.5 - y[n]),
        (n,),
        scipy.special.digamma(Y) + scipy.special.polygamma(1, 2.5) * abs(1.5 - Y),
    ),
    "a ratio of huge gammas": (gamma(400 + y[n]) / gamma(399 + y[n]), (n,), 399 + Y),
    "huge logarithms": (
        log(binomial(400 * N, 100 * N) * factorial(90 * N) / beta(900 * a, 1)),
        (),
        math.log(math.comb(2800, 700) * math.factorial(630) * 2250),
    ),
    "a mixture far in its tail": (
        log(Sum(w[k] * exp(-1000 * y[n]) / sqrt(2 * pi * a), GROUPS)),
        (n,),
        -1000 * Y - np.log(5 * np.pi) / 2,
    ),
    "a ratio of tiny densities": (w[k] * exp(-900 * a) / Sum(w[j] * exp(-900 * a), (j, 1, K)), (k,), W),
    "0 log 0": (Sum(Sum(IN_GROUP, ROWS) * (1 + log(Sum(IN_GROUP, ROWS))), GROUPS), (), 7 + np.log(27 * 4 * 4)),
    "two negative factors": (log((1 - a) * (w[k] - 2)), (k,), np.log(1.5 * (2 - W))),
    "a quadratic form": (
        Dot(Transpose(x - m), Inverse(A), x),
        (n, k),
        loops(lambda i, q: (X[i] - M[q]) @ np.linalg.inv(AS[q]) @ X[i], 7, 4),
    ),
    "a weighted scatter": (
        Sum(r[n, k] * (Dot(x, Transpose(m)) + Transpose(A)), ROWS),
        (k,),
        loops(lambda q: np.outer(R[:, q] @ X, M[q]) + R[:, q].sum() * AS[q].T, 4),
    ),
    "vectors within groups": (
        Sum(IN_GROUP * (x - m), ROWS),
        (k,),
        loops(lambda q: (X[q + 1 == G] - M[q]).sum(axis=0), 4),
    ),
    "a matrix at a label": (Dot(Matrix(A.base[g[n]], D, D), x), (n,), loops(lambda i: AS[G[i] - 1] @ X[i], 7)),
    "traces": (
        Trace(Dot(A, A, Transpose(A))) + Trace(a * Identity(D) + A),
        (k,),
        loops(lambda q: np.trace(AS[q] @ AS[q] @ AS[q].T + AS[q]) + 7.5, 4),
    ),
    "determinants": (
        log(Determinant(10**200 * A)) + Determinant(A) ** -0.5,
        (k,),
        600 * np.log(10) + np.log(np.linalg.det(AS)) + np.linalg.det(AS) ** -0.5,
    ),
    "weighted rows": (
        Dot(Transpose(Stack(Transpose(x), ROWS)), Diagonal(Stack(r[n, k], ROWS)), Stack(y[n], ROWS)),
        (k,),
        (R.T * Y) @ X,
    ),
    "a norm": (
        Norm(x - m) + log(MultivariateGamma(a, D)),
        (n, k),
        np.linalg.norm(X[:, None] - M, axis=2) + scipy.special.multigammaln(2.5, 3),
    ),
}


@pytest.mark.parametrize(("formula", "indices", "expected"), CASES.values(), ids=CASES)
def test_an_array_is_what_loops_give_whether_it_is_run_or_printed(formula, indices, expected):
    found = evaluated(formula, indices, CONTEXT, ARRAYS)
    assert found.shape == np.shape(expected)
    assert found == pytest.approx(np.array(expected), rel=1e-10)
    name = out[indices] if indices else Symbol("out")
    assert printed(block_of([Assign(name, formula)], CONTEXT, ARRAYS), ARRAYS, name) == pytest.approx(found)


@pytest.mark.parametrize(
    ("formula", "indices"),
    [
        (Sum((y[n] - c[g[n]]) ** 2, ROWS), ()),
        (Sum(r[n, k] * Dot(x - m, Transpose(x - m)), ROWS), (k,)),
        (Trace(Dot(A, Dot(x, Transpose(x)) + A)), (n, k)),
    ],
)
def test_no_array_is_larger_than_a_vector_for_each_row_and_group(formula, indices, monkeypatch):
    sizes, value_of = [], tree.value_of
    monkeypatch.setattr(tree, "value_of", lambda *args: sizes.append(np.size(found := value_of(*args))) or found)
    arrays = {**ARRAYS, N: 700, **{name: np.repeat(ARRAYS[name], 100, axis=0) for name in (y, r, g, x.base)}}
    evaluated(formula, indices, CONTEXT.defining({c[k]: Sum(IN_GROUP * y[n], ROWS)}), arrays)
    assert 700 <= max(sizes) <= 700 * 4 * 3


def test_an_empty_group_has_no_mean_and_spoils_no_other():
    context = CONTEXT.defining({c[k]: Sum(IN_GROUP * y[n], ROWS) / Sum(IN_GROUP, ROWS)})
    assert np.isnan(evaluated(c[k], [k], context, ARRAYS)).tolist() == [False, False, True, False]
    squares = evaluated(Sum(IN_GROUP * (y[n] - c[k]) ** 2, ROWS, GROUPS), [], context, ARRAYS)
    assert squares == pytest.approx(sum(Y[label == G].var() * sum(label == G) for label in (1, 2, 4)))


def test_weights_are_normalised_in_logarithms():
    block = block_of([Normalise(out[n, k], log(w[k]) - 5000 * y[n])], CONTEXT, ARRAYS)
    assert block.run(ARRAYS)[out] == pytest.approx(np.tile(W, (7, 1)))


def test_a_search_finds_nine_digits_within_each_kind_of_domain():
    p, s = sympy.symbols("p s")
    objective = Sum(w[k] * log(c[k]) - c[k], GROUPS) + 3 * log(p) + log(1 - p) - Sum((y[n] - s) ** 2, ROWS)
    arrays = {**ARRAYS, c: np.ones(4), p: 0.5, s: 0.0}
    block = block_of([Maximise({c[k]: POSITIVE, p: UNIT, s: REAL}, objective)], CONTEXT, arrays)
    found = block.run(arrays)
    assert [*found[c], found[p], found[s]] == pytest.approx([*W, 0.75, Y.mean()], rel=1e-9)
    assert printed(block, arrays, c) == pytest.approx(W)


def test_a_series_is_out_of_reach():
    with pytest.raises(OutOfReachError, match="array"):
        evaluated(Sum(a**-j, (j, 1, sympy.oo)), [], CONTEXT, ARRAYS)


def test_each_name_gets_an_identifier_of_its_own():
    spellings = [
        "lambda",
        "np",
        "len",
        "mu_0",
        "sigma^2",
        "sigma2",
        "평균",
        "ﬁ",
        "fi",
        "2",
        "x); import os #",
        "__import__",
    ]
    names = [*map(Symbol, spellings), N, vector("N")[k]]
    source = Source(names, ())
    found = list(map(source.name, names))
    assert found[:7] == ["lambda_", "np_", "len_", "mu_0", "sigma2", "sigma2_", "평균"]
    assert found[-2:] == ["N", "N_k"]
    assert len(set(found)) == len(found)
    assert all(name.isidentifier() for name in found)
    assert identifier("thetahat_MLE") == "theta_hat_MLE"


@pytest.mark.parametrize("name", ["digamma", "gammaln"])
def test_a_special_function_of_one_number_is_what_scipy_gives(name):
    for x in (1e-200, 1e-9, 0.3, 1.0, 1.46, 7.3, 1e4, 1e200, 0.0, -2.5, np.inf):
        assert routine(name)(x) == pytest.approx(getattr(scipy.special, name)(x), rel=1e-13, abs=1e-14)
