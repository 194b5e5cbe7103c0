"""Claims about matrices, each beside a false twin."""

from itertools import islice

import numpy as np
import pytest
from sympy import Eq, Function, Gt, Integer, Piecewise, Product, Rational, S, Sum, exp, gamma, log, pi, sqrt, symbols

from derivations.columns import rows_of
from derivations.numeric.sample.sampling import Sampler, evaluate
from derivations.numeric.sample.screening import Screen
from derivations.proof.judge import Verdict, judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import POSITIVE, SIZE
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
    Structure,
    Trace,
    Unit,
)
from derivations.terms.matrices import Transpose as T
from derivations.terms.nodes import At, Partial, term
from derivations.terms.symbols import vector
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Terms

D, M, N, K, i, j, k, n, v, nu = symbols("D M N K i j k n v nu")
A, B = (Matrix(vector(name), D, D) for name in "AB")
a, b, w, mu, mean = (Matrix(vector(name), D, 1) for name in ("a", "b", "w", "mu", "xbar"))
x, m = Matrix(vector("x")[n], D, 1), Matrix(vector("m")[k], D, 1)
X, y, C = Matrix(vector("X"), N, D), Matrix(vector("y"), N, 1), Matrix(vector("C"), M, D)
Sigma, scatter = (Matrix(vector(name), D, D, Structure.DEFINITE) for name in ("Sigma", "S"))
R = Matrix(vector("R"), M, M, Structure.DEFINITE)
H, W, Q = (Matrix(vector(s.name), D, D, s) for s in (Structure.SYMMETRIC, Structure.DIAGONAL, Structure.ORTHOGONAL))
ell, ONE = Function("ell"), Identity(D)


def total(body):
    return Sum(body, (n, 1, N))


def square(u, matrix):
    return Dot(T(u), matrix, u)


GRAM = Dot(T(X), X)
HAT = Dot(X, Inverse(GRAM), T(X))
FIT = Dot(Inverse(GRAM), T(X), y)
CONTEXT = Context(
    domains={D: SIZE, N: SIZE, v: POSITIVE},
    definitions={
        mean: total(x) / N,
        scatter: total(Dot(x - mean, T(x - mean))) / N,
        ell(mu, Sigma): -N * log(Determinant(Sigma)) / 2 - total(square(x - mu, Inverse(Sigma))) / 2,
        m: k * a,
        term("E", w): Dot(A, a),
    },
)


def tested(claim, context=CONTEXT):
    """The verdict of the numbers alone."""
    return judge(claim, context, rule=lambda claim, context: None)


tested.__test__ = False


def numerals(rows, digits=4):
    def written(value):
        numeral = Numeral(f"{abs(value):.{digits}f}")
        return Minus(numeral) if value < 0 else numeral

    return Blocks(*(map(written, np.atleast_1d(row)) for row in rows))


def exact(array):
    return tuple(map(exact, array)) if np.ndim(array) else Rational(str(array))


TWINS = {
    "transpose": (T(Dot(C, A)), Dot(T(A), T(C)), Dot(A, T(C))),
    "inverse": (Inverse(Dot(A, B)), Dot(Inverse(B), Inverse(A)), Dot(Inverse(A), Inverse(B))),
    "sign of a determinant": (Determinant(-A), (-1) ** D * Determinant(A), Determinant(A)),
    "words in a trace": (Trace(Dot(A, A, B, B, A, B)), Trace(Dot(B, A, A, B, B, A)), Trace(Dot(A, A, B, A, B, B))),
    "hat matrix": (HAT, Dot(HAT, HAT), Identity(N)),
    "its trace": (Trace(HAT), D, N),
    "degrees of freedom": (Trace(Identity(N) - HAT), N - D, S.One),
    "parities": ((-1) ** (D * M) * C, (-1) ** (D**2 * M) * C, C),
    "zero": (Dot(T(X), y - Dot(X, FIT)), S.Zero, Dot(T(X), y)),
    "written": (Terms(A, Minus(Over(Bracket(Factors(2, A)), v))), (1 - 2 / v) * A, (1 + 2 / v) * A),
    "Woodbury": (
        Inverse(Inverse(Sigma) + Dot(T(C), Inverse(R), C)),
        Sigma - Dot(Sigma, T(C), Inverse(R + Dot(C, Sigma, T(C))), C, Sigma),
        Sigma - Dot(Sigma, T(C), Inverse(R - Dot(C, Sigma, T(C))), C, Sigma),
    ),
    "blocks": (Determinant(Blocks((A, 0), (C, R))), Determinant(A) * Determinant(R), Determinant(A)),
    "stack": (Dot(T(Stack(T(x), (n, 1, N))), Ones(N)), N * mean, mean),
    "entry": (Dot(T(Unit(i, M)), C, Unit(j, D)), Entry(C, i, j), Entry(C, 1, j)),
    "diagonal": (Dot(Diagonal(a), b), Dot(Diagonal(b), a), Dot(Diagonal(a), a)),
    "norm": (Norm(C) ** 2, Trace(Dot(T(C), C)), Norm(C)),
    "numbers": (Trace(Inverse(Dot(T(a), b))) * Determinant(T(Dot(T(a), b))), S.One, Norm(v)),
    "cases": (Piecewise((A, v > 1), (0, True)), Piecewise((0, v <= 1), (A, True)), A),
    "symmetric": (Dot(H, Sigma), T(Dot(Sigma, H)), Dot(Sigma, H)),
    "indefinite": (Determinant(H) ** 2, Determinant(Dot(H, H)), Determinant(H) * Norm(Determinant(H))),
    "weights": (W, Diagonal(Dot(W, Ones(D))), Entry(W, 1, 1) * ONE),
    "orthogonal": (Determinant(Q) * Dot(T(Q), Q), ONE / Determinant(Q), ONE),
    "gamma": (
        MultivariateGamma(v + D, D),
        pi ** (D * (D - 1) / 4) * Product(gamma(v + D + (1 - j) / 2), (j, 1, D)),
        sqrt(pi) * gamma(v + D) * gamma(v + D - S.Half),
    ),
    "formal index": (Sum(m, (k, 1, K)), K * (K + 1) * a / 2, K * a),
    "moment": (term("E", w), Dot(A, a), Dot(T(A), a)),
    "call": (ell(mean, v * ONE), -N * D * log(v) / 2 - N * Trace(scatter) / (2 * v), -N * Trace(scatter) / (2 * v)),
    "pattern": (At(total(x), x, n * a), N * (N + 1) * a / 2, N * a),
    "gradient": (Partial(square(w, A), w), Dot(A + T(A), w), 2 * Dot(A, w)),
    "lost 2": (Partial(square(w, H), w), 2 * Dot(H, w), Dot(H, w)),
    "Hessian": (Partial(square(w, A), w, T(w)), A + T(A), 2 * A),
    "Jacobian": (Partial(Dot(A, w), T(w)), A, Partial(Dot(A, w), w)),
    "by a matrix": (Partial(Determinant(A), A), Determinant(A) * T(Inverse(A)), Determinant(A) * Inverse(A)),
    "by a symmetric one": (Partial(Trace(Dot(A, H)), H), (A + T(A)) / 2, T(A)),
    "by its entries": (Partial(Trace(Dot(A, H)), Matrix(H.label, D, D)), T(A), (A + T(A)) / 2),
    "by an inverse": (Partial(log(Determinant(Sigma)), Inverse(Sigma)), -Sigma, Sigma),
    "by one entry": (Partial(Dot(A, w), Entry(w, i, 1)), Dot(A, Unit(i, D)), Dot(T(A), Unit(i, D))),
    "by a number": (Partial(Inverse(v * Sigma), v), -Inverse(Sigma) / v**2, Inverse(Sigma) / v**2),
    "at": (At(Partial(ell(mu, Sigma), mu), mu, mean), S.Zero, mean),
}


@pytest.mark.parametrize(("left", "right", "slip"), TWINS.values(), ids=TWINS)
def test_an_identity_holds_and_its_twin_does_not(left, right, slip):
    assert tested(Claim(left, Sign.EQUAL, right)).verdict is Verdict.TESTED
    assert tested(Claim(left, Sign.EQUAL, slip)).verdict is Verdict.WRONG


def test_a_counterexample_shows_small_whole_matrices():
    judgement = judge(Claim(Dot(A, Sigma), Sign.EQUAL, Dot(Sigma, A)), CONTEXT)
    shown = judgement.counterexample
    first, second = np.array(shown["A"]), np.array(shown["Sigma"])
    assert first.dtype == second.dtype == int
    assert first.shape == (2, 2)
    assert min(np.linalg.eigvalsh(second)) > 0
    assert shown["left side"] == (first @ second).tolist()
    assert shown["right side"] == (second @ first).tolist()
    assert f"A = {shown['A']}" in judgement.message


def test_shapes_that_differ_get_a_verdict():
    judgement = judge(Claim(Dot(a, T(b)), Sign.EQUAL, Dot(T(a), b)), CONTEXT)
    assert judgement.verdict is Verdict.WRONG
    assert "the left side is 2 × 2 and the right side is 1 × 1" in judgement.message
    for claim in (Claim(A + a, Sign.EQUAL, A), Claim(exp(A), Sign.EQUAL, A), Claim(A, Sign.AT_MOST, B)):
        assert judge(claim, CONTEXT).verdict is Verdict.UNCHECKED


def test_a_singular_matrix_has_no_inverse():
    outer = Dot(a, T(b))
    assert tested(Claim(Determinant(outer), Sign.EQUAL, S.Zero)).verified
    assert tested(Claim(Inverse(outer), Sign.EQUAL, ONE)).verdict is Verdict.UNCHECKED


@pytest.mark.parametrize(
    ("condition", "claim", "slip"),
    [
        (Gt(Determinant(A), 0), Claim(Norm(Determinant(A)), Sign.EQUAL, Determinant(A)), Trace(A)),
        (Gt(nu, D - 1), Claim(Norm(nu - D + 1) * A, Sign.EQUAL, (nu - D + 1) * A), nu * A),
        (Eq(Dot(GRAM, b), Dot(T(X), y)), Claim(b, Sign.EQUAL, FIT), Dot(T(X), y)),
        (Eq(Dot(T(A), A), ONE), Claim(Inverse(A), Sign.EQUAL, T(A)), A),
        (Eq(Dot(A, w), v * w), Claim(Dot(A, A, w), Sign.EQUAL, v**2 * w), v * w),
    ],
)
def test_conditions_hold_at_the_points(condition, claim, slip):
    context = CONTEXT.assuming(condition)
    assert tested(claim).verdict is Verdict.WRONG
    assert tested(claim, context).verdict is Verdict.TESTED
    assert tested(Claim(claim.left, claim.sign, slip), context).verdict is Verdict.WRONG


def test_residuals_of_several_outputs_get_enough_rows():
    outputs = Matrix(vector("Y"), N, M)
    spread = Determinant(square(outputs, Identity(N) - HAT))
    for point in islice(Sampler(CONTEXT, (spread,)).draws(), 3):
        assert evaluate(spread, point) > 0


def test_an_equation_that_cannot_be_met_is_not_ignored():
    context = CONTEXT.assuming(Eq(Dot(a, T(a)), -ONE))
    assert tested(Claim(a, Sign.EQUAL, b), context).verdict is Verdict.UNCHECKED


def test_proportion_in_a_vector_and_in_a_matrix():
    kernel = exp(-N * square(mu - mean, Inverse(Sigma)) / 2)
    assert tested(Claim(exp(ell(mu, Sigma)), Sign.PROPORTIONAL, kernel, (mu,))).verified
    assert tested(Claim(exp(ell(mu, Sigma)), Sign.PROPORTIONAL, kernel, (Sigma,))).verdict is Verdict.WRONG
    assert tested(Claim(Trace(Dot(A, Sigma)), Sign.PROPORTIONAL, v * Trace(Dot(T(A), Sigma)), (Sigma,))).verified


def test_a_matrix_solves_an_equation():
    score = (Partial(ell(mean, Sigma), Sigma),)
    assert tested(Claim(Sigma, Sign.EQUAL, scatter, solves=score)).verified
    assert tested(Claim(Sigma, Sign.EQUAL, N * scatter / (N - 1), solves=score)).verdict is Verdict.WRONG


def test_a_maximum_is_told_from_a_point_close_to_it():
    assert tested(Claim(ell(mu, Sigma), Sign.AT_MOST, ell(mean, scatter))).verified
    for close in (N * scatter / (N - 1), scatter * Rational(51, 50)):
        assert tested(Claim(ell(mu, Sigma), Sign.AT_MOST, ell(mean, close))).verdict is Verdict.WRONG


def test_the_screen_passes_only_the_right_repair():
    screen = Screen(Claim(Partial(square(w, A), w), Sign.EQUAL, Dot(A, w)), CONTEXT)
    candidates = [Dot(A + T(A), w), 2 * Dot(A, w), Dot(T(w), A + T(A)), A + w, S.Zero]
    assert list(map(screen.passes, candidates)) == [True, False, False, False, False]


def regression(rows, columns):
    random = np.random.default_rng(1)
    design = random.normal(size=(rows, columns)).round(3)
    labels = (random.random(rows) < 1 / (1 + np.exp(-design[:, 0]))).astype(int)
    data = rows_of(design)
    outcomes = tuple(map(Integer, labels.tolist()))
    values = {
        X.base: data,
        x.base: data,
        y.base: outcomes,
        vector("t"): outcomes,
        N: Integer(rows),
        D: Integer(columns),
    }
    return design, labels, CONTEXT.fixing(values)


@pytest.mark.parametrize("rows", [12, 60, 5000])
def test_numbers_agree_with_numpy(rows):
    design, labels, context = regression(rows, 3)
    weights = np.array([0.5, -0.25, 0.125])
    context = context.fixing({w.base: exact(weights)})
    chance, p = 1 / (1 + exp(-Dot(T(w), x))), 1 / (1 + np.exp(-design @ weights))
    for expr, value in [
        (FIT, np.linalg.lstsq(design, labels)[0]),
        (scatter, np.cov(design.T, bias=True)),
        (total((vector("t")[n] - chance) * x), design.T @ (labels - p)),
        (square(X, Diagonal(Stack(chance * (1 - chance), (n, 1, N)))), design.T * (p * (1 - p)) @ design),
        (square(X, Inverse(2 * Identity(N))), design.T @ design / 2),
        (Blocks((ell(mean, scatter),)), [-rows * (np.linalg.slogdet(np.cov(design.T, bias=True))[1] + 3) / 2]),
    ]:
        assert tested(Claim(expr, Sign.ABOUT, numerals(value)), context).verified
        value[-1] += 2e-4
        assert tested(Claim(expr, Sign.ABOUT, numerals(value)), context).verdict is Verdict.WRONG


@pytest.mark.parametrize("rows", [30, 5000])
def test_a_rounded_vector_is_a_root(rows):
    design, labels, context = regression(rows, 3)
    root = np.zeros(3)
    for _ in range(10):
        p = 1 / (1 + np.exp(-design @ root))
        root += np.linalg.solve(design.T * (p * (1 - p)) @ design, design.T @ (labels - p))
    gradient = (total((vector("t")[n] - 1 / (1 + exp(-Dot(T(w), x)))) * x),)
    assert tested(Claim(w, Sign.ABOUT, numerals(root), solves=gradient), context).verified
    root[1] += 1e-4
    assert tested(Claim(w, Sign.ABOUT, numerals(root), solves=gradient), context).verdict is Verdict.WRONG


def test_a_rounded_zero_speaks_for_all_entries():
    small, context = Ones(D) / 1000, CONTEXT.fixing({D: Integer(2)})
    assert tested(Claim(small, Sign.ABOUT, Numeral("0.00")), context).verified
    assert tested(Claim(small, Sign.ABOUT, Numeral("0.000")), context).verdict is Verdict.WRONG


def test_collinear_columns_in_floats_are_singular():
    design, _, context = regression(5000, 3)
    design = np.column_stack([design[:, :2], design[:, 0] / 3 + design[:, 1] / 7])
    context = context.fixing({X.base: rows_of(design)})
    assert tested(Claim(Determinant(GRAM), Sign.EQUAL, S.Zero), context).verified
    assert tested(Claim(FIT, Sign.ABOUT, numerals([1, 1, 1])), context).verdict is Verdict.UNCHECKED


def test_many_rows_are_taken_in_batches_and_never_squared():
    design, labels, context = regression(20_000, 8)
    weighted = total(Entry(y, n, 1) * Dot(x, T(x)))
    assert tested(Claim(weighted, Sign.ABOUT, numerals(design.T * labels @ design)), context).verified
    assert tested(Claim(weighted, Sign.EQUAL, square(X, Diagonal(y))), context).verified
    assert tested(Claim(weighted, Sign.EQUAL, GRAM), context).verdict is Verdict.WRONG
    assert "too much work" in tested(Claim(Dot(HAT, HAT), Sign.EQUAL, HAT), context).message


def test_fixed_fractions_are_compared_exactly():
    context = CONTEXT.fixing({A.base: exact([[2, 1], [1, 3]]), D: Integer(2)})
    inverse = Blocks((3, -1), (-1, 2)) / 5
    assert tested(Claim(Inverse(A), Sign.EQUAL, inverse), context).verified
    assert tested(Claim(Inverse(A), Sign.EQUAL, inverse * (1 + S(10) ** -90)), context).verdict is Verdict.WRONG
