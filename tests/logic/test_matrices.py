"""Each identity is proved for every size, and its twin with a slip is not."""

import pytest
from sympy import Function, S, Sum, exp, log, pi, symbols

from derivations.logic.deciding import holds
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE
from derivations.terms.matrices import Determinant as det
from derivations.terms.matrices import Diagonal, Dot, Identity, Matrix, Norm, Stack, Structure
from derivations.terms.matrices import Inverse as inv
from derivations.terms.matrices import Trace as tr
from derivations.terms.matrices import Transpose as T
from derivations.terms.nodes import Partial
from derivations.terms.symbols import vector

D, M, N, a, n, v = symbols("D M N a n v")
x, y, r = Matrix(vector("x")[n], D, 1), vector("y")[n], vector("r")[n]
mu, m, w, xbar = (Matrix(vector(name), D, 1) for name in ("mu", "m", "w", "xbar"))
A, B = (Matrix(vector(name), D, D) for name in "AB")
P, R = (Matrix(vector(name), D, D, Structure.DEFINITE) for name in "PR")
Q, Z, t = Matrix(vector("Q"), D, D, Structure.ORTHOGONAL), Matrix(vector("Z"), M, D), Matrix(vector("t"), M, 1)
X, Y, one = Matrix(vector("X"), N, D), Stack(y, (n, 1, N)), Identity(D)
ell = Function("ell")


def total(body):
    return Sum(body, (n, 1, N))


def square(u, matrix):
    return Dot(T(u), matrix, u)


CONTEXT = Context(
    domains={D: SIZE, M: SIZE, N: SIZE, v: POSITIVE},
    definitions={xbar: total(x) / N, X: Stack(T(x), (n, 1, N)), ell(w): total(log(1 + exp(Dot(T(w), x))))},
)
GRAM, CHANCE = Dot(T(Z), Z), 1 / (1 + exp(-Dot(T(w), x)))
HAT, CENTRE = Dot(Z, inv(GRAM), T(Z)), Dot(inv(P + R), Dot(P, m) + Dot(R, mu))
# The left side, the right side, and the right side with a slip.
IDENTITIES = {
    "transpose of a product": (T(Dot(A, B)), Dot(T(B), T(A)), Dot(T(A), T(B))),
    "inverse of a product": (inv(Dot(A, B)), Dot(inv(B), inv(A)), Dot(inv(A), inv(B))),
    "square of a sum": (
        Dot(A + B, A + B),
        Dot(A, A) + Dot(A, B) + Dot(B, A) + Dot(B, B),
        Dot(A, A) + 2 * Dot(A, B) + Dot(B, B),
    ),
    "symmetry": (Dot(T(m), P, mu), Dot(T(mu), P, m), Dot(T(mu), A, m)),
    "no symmetry": (Dot(T(m), A, mu), Dot(T(mu), T(A), m), Dot(T(mu), A, m)),
    "trace turns": (tr(Dot(A, A, B, B, A, B)), tr(Dot(B, A, A, B, B, A)), tr(Dot(A, A, B, A, B, B))),
    "trace trick": (total(square(x, P)), tr(Dot(P, total(Dot(x, T(x))))), tr(P) * tr(total(Dot(x, T(x))))),
    "about the mean": (
        total(square(x - mu, P)),
        total(square(x - xbar, P)) + N * square(mu - xbar, P),
        total(square(x - xbar, P)) + square(mu - xbar, P),
    ),
    "norm": (
        Norm(t - Dot(Z, w)) ** 2,
        Dot(T(t), t) - 2 * Dot(T(w), T(Z), t) + square(w, GRAM),
        Dot(T(t), t) - Dot(T(w), T(Z), t) + square(w, GRAM),
    ),
    "design matrix": (total((y - Dot(T(w), x)) ** 2), Norm(Y - Dot(X, w)) ** 2, Norm(Y + Dot(X, w)) ** 2),
    "weights": (total(r * Dot(x, T(x))), Dot(T(X), Diagonal(Stack(r, (n, 1, N))), X), Dot(T(X), X)),
    "hat matrix": (Dot(HAT, HAT), HAT, Identity(M)),
    "trace of the hat matrix": (tr(HAT), D, M),
    "completing the square": (
        square(w - m, P) + square(w - mu, R),
        square(w - CENTRE, P + R) + square(m, P) + square(mu, R) - square(CENTRE, P + R),
        square(w - CENTRE, P + R) + square(m, P) + square(mu, R),
    ),
    "determinant of a multiple": (log(det(2 * pi * P)), D * log(2 * pi) + log(det(P)), log(2 * pi) + log(det(P))),
    "determinant of a product": (det(Dot(T(A), inv(B))), det(A) / det(B), det(A) * det(B)),
    "determinant of a sum": (det(v * P + v * R), v**D * det(R + P), v**D * (det(R) + det(P))),
    "determinant's sign": (det(a * A), a**D * det(A), a * det(A)),
    "orthogonal": (Dot(T(Q), Q), one, Dot(Q, Q)),
    "gradient of a square": (Partial(square(w, A), w), Dot(A + T(A), w), 2 * Dot(A, w)),
    "gradient of a trace": (Partial(tr(A) + tr(Dot(A, B)), A), one + T(B), one + B),
    "gradient of log det": (Partial(log(det(A) ** 2), A), 2 * T(inv(A)), 2 * inv(A)),
    "gradient through an inverse": (
        Partial(square(m, inv(P)), P),
        -Dot(inv(P), m, T(m), inv(P)),
        -Dot(m, T(m), inv(P), inv(P)),
    ),
    "gradient by the precision": (Partial(log(det(P)), inv(P)), -P, P),
    "symmetric gradient": (Partial(tr(Dot(A, P)), P), (A + T(A)) / 2, A),
    "by a number": (Partial(log(det(v * P + R)), v), tr(Dot(inv(v * P + R), P)), tr(inv(v * P + R))),
    "logistic gradient": (Partial(ell(w), w), total(CHANCE * x), total((1 - CHANCE) * x)),
    "logistic Hessian": (
        Partial(ell(w), w, T(w)),
        total(CHANCE * (1 - CHANCE) * Dot(x, T(x))),
        total(CHANCE * Dot(x, T(x))),
    ),
}


@pytest.mark.parametrize(("left", "right", "slip"), IDENTITIES.values(), ids=IDENTITIES)
def test_an_identity_is_proved_and_its_slip_is_not(left, right, slip):
    assert holds(Claim(left, Sign.EQUAL, right), CONTEXT)
    assert not holds(Claim(left, Sign.EQUAL, slip), CONTEXT)


def test_a_square_form_is_not_negative_if_its_matrix_is_semidefinite():
    assert holds(Claim(square(m - mu, v * P + GRAM), Sign.AT_LEAST, S.Zero), CONTEXT)
    assert holds(Claim(det(P + GRAM), Sign.GREATER, S.Zero), CONTEXT)
    assert not holds(Claim(square(m - mu, a * P), Sign.AT_LEAST, S.Zero), CONTEXT)
    assert not holds(Claim(square(m, Dot(P, R)), Sign.AT_LEAST, S.Zero), CONTEXT)
    assert not holds(Claim(det(GRAM), Sign.GREATER, S.Zero), CONTEXT)


def test_proportion_in_a_vector():
    kernel = exp(-square(w, P) / 2 + Dot(T(w), P, m))
    assert holds(Claim(kernel, Sign.PROPORTIONAL, exp(-square(w - m, P) / 2), (w,)), CONTEXT)
    assert not holds(Claim(kernel, Sign.PROPORTIONAL, exp(-square(w + m, P) / 2), (w,)), CONTEXT)


def test_matrices_of_different_shapes_are_not_equal():
    assert not holds(Claim(Dot(m, T(m)), Sign.EQUAL, Dot(T(m), m)), CONTEXT)
