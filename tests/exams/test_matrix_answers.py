import json

import pytest
from sympy import Rational, Sum, symbols

from derivations.errors import InputError
from derivations.exams.key import record
from derivations.exams.key.prefix import from_prefix, to_prefix
from derivations.exams.marking.labels import Asked
from derivations.exams.marking.marker import Mark, Marker
from derivations.terms import matrices as m
from derivations.terms.products import dot, inverted, transposed
from derivations.terms.symbols import vector
from derivations.terms.written import plain


def value(label, exact):
    def floats(nested):
        return list(map(floats, nested)) if isinstance(nested, list) else float(Rational(nested))

    return (record.Array if isinstance(exact, list) else record.Number)(label=label, exact=exact, value=floats(exact))


def marks(answers, asked=Asked(), **entries):  # noqa: B008
    marker = Marker(record.Numbers(entries=[value(*entry) for entry in entries.items()], tolerance=0.005), asked)
    return {answer: marker(answer) for answer in answers}


def others(mark, answers, *asked, **entries):
    """The answers that do not get this mark."""
    return {answer: got for answer, got in marks(answers, *asked, **entries).items() if got != mark}


RIGHT, WRONG = Mark(True), Mark(False)
W, A = ["3/2", "-2/3"], [["1/4", "1/2"], ["3/4", "1"]]
POSTERIOR = Asked("posterior", "MultivariateNormal", (("w", ""),))
PARAMETERS = {"mean": ["1", "-2"], "cov": [["2", "1"], ["1", "1"]]}


def test_a_vector_counts_however_it_is_typed():
    answers = [
        "(1.5, -2/3)", "[1.5; -0.667]", "[1.5 -0.667]", "[[1.5], [-2/3]]", "[[1.5, -2/3]]", "c(1.5, -2/3)",
        "(3/2, -2/3)^T", "[1.5, -0.667]'", "(1.5, −0.667)ᵀ", r"w = (1.5, -0.667)^{\top}", "1.5, -0.667", "1.5 -0.667",
        "w = 1.5; -2/3", "w_0 = 1.5, w_1 = -2/3", "w₁ = 1.5, w₂ = -0.667", "1/6*(9, -4)", "(1/6)[9; -4]", "[9, -4]/6",
        "-1/6 (-9, 4)", "(1,5; -0,667)", "(1,5, -0,667)", "array([ 1.5  , -0.667])", "The MLE is (1.5, -0.667).",
        r"$\hat{\mathbf{w}} = \begin{pmatrix} \frac{3}{2} \\ -\frac{2}{3} \end{pmatrix}$", "weights (1.5, -2/3)",
        "w = (X^T X)^{-1} X^T y = (3/2, -2/3) = (1.5, -0.7)", "w = [2 0; 0 3]^-1 [3; -2] = [1.5; -2/3]",
        "[1.5\n-0.667]", "(1 + 1/2, -2/3)", "((3/2), (-2/3))",
    ]  # fmt: skip
    assert others(RIGHT, answers, w=W) == {}


def test_a_matrix_counts_however_it_is_typed():
    answers = [
        "[[0.25,0.5],[0.75,1]]", "[1/4 1/2; 3/4 1]", "((1/4, 1/2), (3/4, 1))", "1/4*[[1,2],[3,4]]", "0.25 [1 2; 3 4]",
        "[1 3; 2 4]^T / 4", "A = [0.25, 0.5], [0.75, 1]", "0.25 0.5; 0.75 1", "[[0.25 0.5 ]\n [0.75 1.  ]]",
        r"\frac{1}{4} \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[0,25 0,5; 0,75 1]",
        r"\left[\begin{array}{cc} 0.25 & 0.5 \\ 0.75 & 1 \\ \end{array}\right]",
    ]  # fmt: skip
    assert others(RIGHT, answers, A=A) == {}
    assert others(RIGHT, ["I/2", "0.5*I", "0.5 I_2", "diag(0.5, 1/2)"], A=[["1/2", "0"], ["0", "1/2"]]) == {}


def test_other_entries_or_another_order_are_wrong():
    assert others(WRONG, ["(-2/3, 1.5)", "(1.5, 2/3)", "(9, -4)", "-(1.5, -2/3)", "(7, -0.7)"], w=W) == {}
    assert others(WRONG, ["[1 3; 2 4]/4", "[[0.25,0.5],[0.75,1]]^T", "I", "diag(0.25, 1)"], A=A) == {}


@pytest.mark.parametrize(
    ("answer", "doubt"),
    [
        ("(1.5, -2/3, 0)", "its size is 3 × 1, not 2 × 1"),
        ("[1.5 0; -2/3 0]", "its size is 2 × 2, not 2 × 1"),
        ("1.5", "not a vector"),
        ("(1.5, -0.7)", "close"),
        ("(9, 9)^T = (1.5, -2/3)", "sides differ"),
        ("(1.5, -2/3) or (1, 2)", "not one definite"),
        ("mu = (1.5, -2/3)", "not what was asked"),
        ("w_2 = 1.5, w_1 = -2/3", "2 values"),
        ("1/12 + 1/12*(9, -4)", "not a vector"),
        ("(1.5, -2/3) + (1, 1)", "not a vector"),
        ("(1.5, -2/3)^-1", "not a vector"),
        ("(1.5, -2/3", "not a vector"),
        ("[]", "not a vector"),
    ],
)
def test_what_is_no_such_vector_earns_nothing_and_is_listed(answer, doubt):
    (mark,) = marks([answer], w=W).values()
    assert not mark.is_right
    assert doubt in mark.doubt


def test_a_flat_list_is_no_matrix():
    assert marks(["[0.25, 0.5, 0.75, 1]"], A=A).popitem()[1] == Mark(False, "its size is 1 × 4, not 2 × 2")


def test_several_values_go_by_their_order_or_their_labels():
    answers = [
        "(1, -2), [[2,1],[1,1]]", "[1; -2]; [2 1; 1 1]", "N((1, -2), [2 1; 1 1])",
        "mean (1, -2), covariance [2 1; 1 1]",
        "S_N = [2 1; 1 1], m_N = (1, -2)^T", "mu = (1, -2), Sigma = [2 1; 1 1]", "w | D ~ N([1, -2], [2 1; 1 1])",
        "mean = (1, -2), precision = [1 -1; -1 2]", "m = (1, -2), Lambda_N = [1 -1; -1 2]",
        "multivariate normal with mean vector [1, -2] and covariance matrix [2 1; 1 1]",
    ]  # fmt: skip
    assert others(RIGHT, answers, POSTERIOR, **PARAMETERS) == {}
    wrong = ["(1, -2), [1 -1; -1 2]", "mean (1, -2), precision [2 1; 1 1]", "[2 1; 1 1], (1, -2)", "(1, -2)"]
    assert not any(mark.is_right for mark in marks(wrong, POSTERIOR, **PARAMETERS).values())
    mixed = ["(1.5, -2/3), 4", "sigma = 4, w = [1.5 -0.667]", "w = (1.5, -2/3), variance 16"]
    assert others(RIGHT, mixed, Asked("mle", roles=(("w", ""), ("sigma", "sd"))), w=W, sigma="4") == {}


def test_the_bare_matrix_of_a_normal_is_by_custom_a_covariance():
    answers = ["N((1, -2), [2 1; 1 1])", "N((1, -2), [1 -1; -1 2])"]
    assert others(RIGHT, answers, POSTERIOR, mean=["1", "-2"], precision=[["1", "-1"], ["-1", "2"]]) == {}


def test_a_key_with_ragged_rows_is_refused():
    answer = {"kind": "numbers", "tolerance": 0.1, "entries": [{"label": "A", "exact": None, "value": [[1, 2], [3]]}]}
    question = {"set": {}, "data": [], "results": {}, "parts": [{"name": "mle", "points": 1, "answer": answer}]}
    with pytest.raises(InputError, match="not an exam's key"):
        record.read_key(json.dumps({"title": "", "seed": 0, "variants": [{"id": "01", "questions": [question]}]}))


def test_formulas_with_matrices_are_stored_and_restored():
    D, N, n = symbols("D N n")
    x, S = m.Matrix(vector("x")[n], D, 1), m.Matrix(vector("S"), D, D, "positive definite")
    scatter = Sum(dot(x, transposed(x)), (n, 1, N))
    formula = m.Trace(S) * dot(inverted(m.Identity(D) + scatter), S, m.Transpose(m.Stack(transposed(x), (n, 1, N))))
    assert to_prefix(S) == "definite_matrix:3 @S $D $D"
    assert plain(from_prefix(to_prefix(formula))) == formula
    with pytest.raises(InputError, match="damaged"):
        from_prefix("inverse:1 general_matrix:3 @X $N $D")
