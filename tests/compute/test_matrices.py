"""The calculator on vectors and matrices, against NumPy and against exact arithmetic."""

import math

import numpy as np
import pytest
from scipy.special import multigammaln
from sympy import Gt, Integer, Product, Rational, Sum, exp, log, sqrt, symbols

from derivations.columns import rows_of
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.errors import OutOfReachError
from derivations.terms.context import Context
from derivations.terms.matrices import (
    Blocks,
    Determinant,
    Diagonal,
    Dot,
    Entry,
    Identity,
    Inverse,
    Matrix,
    MultivariateGamma,
    Norm,
    Ones,
    Stack,
    Trace,
    Unit,
)
from derivations.terms.matrices import Transpose as T
from derivations.terms.symbols import vector

N, D, n = symbols("N D n")
EACH = (n, 1, N)
x, y_n, mu_n = Matrix(vector("x")[n], D, 1), vector("y")[n], vector("mu")[n]
X, y, R = Matrix(vector("X"), N, D), Matrix(vector("Y"), N, 1), Matrix(vector("R"), N, N)
w, xbar, A, S = (Matrix(vector(name), D, size) for name, size in [("w", 1), ("xbar", 1), ("A", D), ("S", D)])
GRAM = Dot(T(X), X)
FIT = Dot(Inverse(GRAM), T(X), y)
HAT = Dot(X, Inverse(GRAM), T(X))
DEFINITIONS = {
    X: Stack(T(x), EACH),
    y: Stack(y_n, EACH),
    xbar: Sum(x, EACH) / N,
    S: Sum(Dot(x - xbar, T(x - xbar)), EACH) / N,
    mu_n: 1 / (1 + exp(-Dot(T(w), x))),
    R: Diagonal(Stack(mu_n * (1 - mu_n), EACH)),
}


def flat(numbers):
    return tuple(Rational(repr(float(number))) for number in numbers)


def calculator_for(design, response=None, weights=None, square=None):
    design = np.asarray(design, dtype=float)
    values = {N: Integer(len(design)), D: Integer(design.shape[1]), vector("x"): rows_of(design)}
    values |= {vector(k): flat(v) for k, v in {"y": response, "w": weights}.items() if v is not None}
    values |= {} if square is None else {vector("A"): rows_of(np.asarray(square, dtype=float))}
    return Calculator(Context(definitions=DEFINITIONS, values=values))


@pytest.fixture(scope="module", params=[(5, 1), (7, 3), (600, 4), (260, 125)], ids=str)
def case(request):
    rng, (rows, columns) = np.random.default_rng(0), request.param
    arrays = [rng.normal(size=size).round(2) for size in [(rows, columns), rows, columns, (columns, columns)]]
    return calculator_for(*arrays), *arrays


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


FORMULAS = [
    (FIT, lambda X, y, w, A: np.linalg.lstsq(X, y)[0]),
    (S, lambda X, y, w, A: np.cov(X.T, bias=True)),
    (Inverse(A), lambda X, y, w, A: np.linalg.inv(A)),
    (Determinant(A), lambda X, y, w, A: np.linalg.det(A)),
    (log(Determinant(2 * Identity(D) + GRAM)), lambda X, y, w, A: np.linalg.slogdet(2 * np.eye(len(w)) + X.T @ X)[1]),
    (Dot(T(X), R, X), lambda X, y, w, A: X.T * (sigmoid(X @ w) * sigmoid(-X @ w)) @ X),
    (Sum(mu_n * Dot(A, x, T(x)), EACH), lambda X, y, w, A: A @ X.T * sigmoid(X @ w) @ X),
    (Sum((y_n - mu_n) * x + w, EACH), lambda X, y, w, A: X.T @ (y - sigmoid(X @ w)) + len(y) * w),
    (Sum(y_n * A, EACH), lambda X, y, w, A: y.sum() * A),
    (Sum(y_n * Dot(T(x), A, x - w), EACH), lambda X, y, w, A: np.einsum("n,ni,ij,nj", y, X, A, X - w)),
    (Sum((y_n - Dot(T(w), x)) ** 2, EACH), lambda X, y, w, A: ((y - X @ w) ** 2).sum()),
    (Sum(Norm(x) + Entry(x, D, 1), EACH), lambda X, y, w, A: np.linalg.norm(X, axis=1).sum() + X[:, -1].sum()),
    (Sum(log(mu_n), EACH), lambda X, y, w, A: np.log(sigmoid(X @ w)).sum()),
    (log(Product(mu_n, EACH)), lambda X, y, w, A: np.log(sigmoid(X @ w)).sum()),
    (Trace(Identity(N) - HAT), lambda X, y, w, A: len(y) - len(w)),
    (Dot(T(y), Identity(N) - HAT, y), lambda X, y, w, A: np.linalg.lstsq(X, y)[1]),
    (Dot(Inverse(3 * Identity(N)), y - Ones(N)), lambda X, y, w, A: (y - 1) / 3),
    (Norm(A) + Entry(A, 1, D), lambda X, y, w, A: np.linalg.norm(A) + A[0, -1]),
    (Dot(T(Dot(A, Diagonal(w))), Unit(1, D)), lambda X, y, w, A: A[0] * w),
    (Blocks((A, w), (0, 2)), lambda X, y, w, A: np.block([[A, w[:, None]], [0 * w, 2]])),
]


@pytest.mark.parametrize(("formula", "expected"), FORMULAS, ids=lambda each: str(each)[:40].split(" at ")[0])
def test_a_formula_has_the_value_that_numpy_gives(case, formula, expected):
    calculator, *arrays = case
    found = np.asarray(calculator.array(formula), dtype=float)
    assert found.ravel() == pytest.approx(np.ravel(expected(*arrays)), rel=1e-8, abs=1e-10)


def test_few_data_give_fractions_in_lists_even_in_one_dimension():
    line = calculator_for([[1, 0], [1, 1], [1, 3]], [1, 2, 2], [1, 1])
    assert line.entries(FIT) == (Rational(9, 7), Rational(2, 7))
    assert line(Norm(w)) == sqrt(2)
    single = calculator_for([[1], [2]])
    assert (single.entries(xbar), single.entries(S)) == ((Rational(3, 2),), ((Rational(1, 4),),))


def test_the_multivariate_gamma_function():
    value = Calculator(Context())(MultivariateGamma(Rational(2001, 2), 3))
    assert float(log(value.evalf(30))) == pytest.approx(multigammaln(1000.5, 3))


def test_a_large_mean_and_unlike_scales_cost_no_digits():
    rng = np.random.default_rng(1)
    times, small = rng.integers(0, 10, 3000), rng.integers(-99, 99, 3000)
    design = np.column_stack([np.ones(3000), 1e9 + times, small * 2.0**-40])
    calculator = calculator_for(design, 5 + 2 * times + 3 * small)
    assert calculator.holds(Gt(Determinant(GRAM), 0))
    assert list(map(float, calculator.entries(FIT))) == pytest.approx([5 - 2e9, 2, 3 * 2.0**40], rel=1e-13)
    moments = Sum(Dot(x, T(x)), EACH) / N - Dot(xbar, T(xbar))
    assert float(calculator.entries(moments)[1][1]) == pytest.approx(times.var(), rel=1e-13)
    assert not calculator.holds(Gt(Determinant(moments), 0))


@pytest.mark.parametrize(("rows", "columns"), [(6, 3), (2000, 3), (400, 130)])
def test_collinear_columns_have_no_inverse(rows, columns):
    design = np.random.default_rng(2).normal(50, 1, size=(rows, columns)).round(2)
    design[:, 1] = (design[:, 0] + design[:, 2]).round(2)
    calculator = calculator_for(design, design[:, 0])
    assert not calculator.holds(Gt(Determinant(GRAM), 0))
    assert not calculator.holds(Gt(Determinant(S), 0))
    assert calculator.entries(FIT) is None


@pytest.mark.parametrize("size", [40, 130])
def test_a_determinant_does_not_overflow(size):
    calculator = calculator_for(np.ones((1, size)), square=1e30 * (np.eye(size) + 1))
    assert float(log(calculator(Determinant(A)))) == pytest.approx(size * math.log(1e30) + math.log(size + 1))


def test_a_square_matrix_of_all_the_rows_is_never_formed():
    design = np.random.default_rng(3).normal(size=(20_000, 2))
    calculator = calculator_for(design, weights=[0, 0])
    assert float(calculator(Trace(Dot(R, Identity(N) - HAT)))) == pytest.approx(19_998 / 4)
    assert float(log(calculator(Determinant(R)))) == pytest.approx(-20_000 * math.log(4))
    with pytest.raises(OutOfReachError, match="20000 × 20000"):
        calculator(Determinant(Identity(N) + HAT))


def test_a_matrix_without_a_value_is_named():
    with pytest.raises(MissingValueError) as missing:
        calculator_for([[1, 2]]).entries(Dot(A, xbar))
    assert missing.value.variable == vector("A")
