import pytest
from sympy import Function, S, Sum, log, symbols

from derivations.terms.binding import free_variables, substitute
from derivations.terms.context import Context
from derivations.terms.matrices import (
    NUMBER,
    Blocks,
    Determinant,
    Dot,
    Identity,
    Inverse,
    Matrix,
    ShapeError,
    Stack,
    Structure,
    Trace,
    Transpose,
    shape_of,
)
from derivations.terms.nodes import At, Partial
from derivations.terms.products import determinant, dot, inverted, is_definite, is_symmetric, trace, transposed
from derivations.terms.symbols import vector
from derivations.terms.unfolding import unfold

D, M, N, k, n, v = symbols("D M N k n v")
x, mu, b = Matrix(vector("x")[n], D, 1), Matrix(vector("mu"), D, 1), Matrix(vector("b"), M, 1)
A, B = Matrix(vector("A"), M, D), Matrix(vector("B"), D, D)
Sigma, R = Matrix(vector("Sigma"), D, D, Structure.DEFINITE), Matrix(vector("R"), M, M, Structure.DEFINITE)


@pytest.mark.parametrize(
    ("expr", "shape"),
    [
        (Dot(Transpose(x), Sigma, mu), NUMBER),
        (Dot(A, v, x) + b, (M, 1)),
        (Sum(Dot(x, Transpose(x)), (n, 1, N)) / N, (D, D)),
        (Stack(Transpose(x), (n, 1, N)), (N, D)),
        (Blocks((Sigma, Transpose(A)), (A, 0)), (D + M, D + M)),
        (Partial(Trace(B), B), (D, D)),
        (Partial(Dot(A, mu), Transpose(mu)), (M, D)),
        (Partial(Dot(A, mu), mu), (D, M)),
        (Function("f")(mu, Sigma), NUMBER),
    ],
)
def test_shapes(expr, shape):
    assert shape_of(expr) == shape


@pytest.mark.parametrize(
    "build",
    [
        lambda: Dot(x, A),
        lambda: Dot(x, mu),
        lambda: x + b,
        lambda: Sigma + 1,
        lambda: Sigma * B,
        lambda: Sigma**2,
        lambda: log(Sigma),
        lambda: Inverse(A),
        lambda: Trace(A),
        lambda: Determinant(x),
        lambda: Blocks((Sigma, A)),
    ],
)
def test_shapes_that_do_not_fit_are_refused(build):
    with pytest.raises(ShapeError):
        shape_of(build())


def test_products_leave_nothing_idle():
    assert dot(Identity(M), 2 * A, v * Identity(D), x) == 2 * v * Dot(A, x)
    assert dot(Inverse(Sigma), Sigma) == Identity(D)
    assert transposed(dot(R, A, B)) == Dot(Transpose(B), Transpose(A), R)
    assert inverted(v * inverted(Sigma)) == Sigma / v
    assert determinant(v * inverted(Sigma), S.Half) == v ** (D / 2) * Determinant(Sigma) ** -S.Half
    assert trace(v * Identity(D)) == v * D


def test_symmetry_and_definiteness_are_read_off_the_form():
    gram = dot(transposed(A), inverted(R), A)
    assert is_symmetric(gram + inverted(Sigma))
    assert not is_symmetric(dot(Sigma, Sigma + gram))
    assert is_definite(gram + v * Identity(D), lambda number: number in (1, v))
    assert not is_definite(gram + v * Identity(D), lambda number: number == 1)
    assert not is_definite(gram, lambda number: True)


def test_a_matrix_is_bound_and_defined_like_a_number():
    mean, each = mu.named(vector("xbar")), mu.named(vector("m")[k])
    square = Sum(dot(transposed(x - mu), x - mu), (n, 1, N))
    context = Context(definitions={mean: Sum(x, (n, 1, N)) / N, each: k * mu})
    assert vector("mu") not in free_variables(At(square, mu, mean))
    assert unfold(At(square, mu, mean), context).dummy_eq(substitute(square, {mu: Sum(x, (n, 1, N)) / N}))
    assert unfold(mu.named(vector("m")[3]), context) == 3 * mu
