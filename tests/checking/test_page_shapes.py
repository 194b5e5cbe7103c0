"""How a page's vectors and matrices are read, before any step is judged."""

import pytest

from derivations.checking.interpret.page_context import PageContext
from derivations.reading.pages.formats import page_of
from derivations.reading.shapes.shapes import Misfit
from derivations.terms.matrices import Matrix, MatrixNode, Structure
from derivations.terms.written import plain

DECLARED = r"Let $x, y \in \mathbb{R}^d$, $A, B \in \mathbb{R}^{d \times d}$ and $Z \in \mathbb{R}^{n \times d}$."


def last(words, formula):
    page = PageContext.of(page_of(f"{words}\n\n$${formula}$$\n", "page.md"))
    return page, page.table.statements[-1]


def matrices(words, formula):
    return {m.base.name: m for expr in last(words, formula)[1].exprs for m in expr.atoms(Matrix)}


@pytest.mark.parametrize(
    "spellings",
    [
        (r"x^\top y", "x^T y", r"x^{\mathsf T} y", r"x^\mathrm{T} y", r"x^\intercal y", r"\mathbf{x}^T \vec y"),
        ("x^T y", "x'y", r"\langle x, y \rangle", r"x \cdot y"),
        ("(Zx)^T Z", "(Zx)'Z"),
        ("(A^{-1})^T", "A^{-T}", r"A^{-\top}"),
        ("A A B", "A^2 B", "AAB"),
        (r"\det A", r"\det(A)", "|A|", r"\lvert A \rvert"),
        (r"\mathrm{tr}(AB)", r"\operatorname{Tr} AB", "trace(AB)"),
        (r"\|x\|^2", "||x||^2", r"\lVert x \rVert_2^2"),
        (r"\nabla_x f(x)", r"\nabla f(x)", r"\frac{\partial f(x)}{\partial x}"),
        (r"\nabla_x^2 f(x)", r"\nabla^2 f(x)", r"\frac{\partial^2 f(x)}{\partial x \partial x^T}"),
        ("A + I", "A + I_d", r"A + \mathbf{I}_{d \times d}", r"A + \mathbb{I}"),
        (r"\mathbf{1}^T x", r"\boldsymbol{1}_d^T x"),
        (r"\begin{pmatrix} a \\ b \end{pmatrix}^T", r"\left[\begin{array}{c} a \\ b \end{array}\right]^T"),
        (r"\mathcal{N}(x \mid y, A)", "N_d(x; y, A)", r"\mathrm{MVN}(x | y, A)"),
        (r"\mathcal{W}(A \mid \nu, B)", r"\mathrm{Wishart}(A \mid B, \nu)"),
        (r"\sum_i u^{(i)} u^{(i)T}", r"\sum_i u^{(i)} (u^{(i)})^T", r"\sum_i u^{(i)} u^{(i)^T}"),
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_one_thing(spellings):
    def meaning(text):
        expr = plain(last(DECLARED, f"q = {text}")[1].operands[1].expr)
        assert expr.has(MatrixNode)
        return str(expr).replace("Dot(Dot(A, A), B)", "Dot(A, A, B)")

    assert len(set(map(meaning, spellings))) == 1


@pytest.mark.parametrize(
    ("words", "structure"),
    [
        ("Let $A$ be a symmetric matrix.", Structure.SYMMETRIC),
        ("The covariance matrix $A$ is known.", Structure.DEFINITE),
        ("$B$ is any matrix and $A$ is positive definite.", Structure.DEFINITE),
        ("Let $A$ be an orthogonal matrix.", Structure.ORTHOGONAL),
        (r"Let $x \sim N(0, A/\kappa)$.", Structure.DEFINITE),
        ("设 $A$ 为对称矩阵。", Structure.SYMMETRIC),
        # These have more freedom than the structures that are named after them.
        ("$A$ is positive semidefinite.", Structure.SYMMETRIC),
        ("$A$ is a diagonal matrix.", Structure.SYMMETRIC),
        ("The matrix $A$ is not symmetric.", Structure.GENERAL),
        ("The matrix $A$ need not be positive definite.", Structure.GENERAL),
        ("$A$ is a skew-symmetric matrix.", Structure.GENERAL),
        ("Is the matrix $A$ symmetric?", Structure.GENERAL),
        ("The product of $B$ and $A$ is symmetric.", Structure.GENERAL),
        ("The symmetric matrix $B$ and the matrix $A$ are given.", Structure.GENERAL),
        (r"It has covariance matrix $\Sigma$, and $A$ is a constant matrix.", Structure.GENERAL),
        (r"Here $A = B B$ and $C$ is a symmetric matrix.", Structure.GENERAL),
        ("$A$ is a cross-covariance matrix.", Structure.GENERAL),
        ("If $A$ is symmetric, it is easy. We go on.", Structure.GENERAL),
        ("Let $A$ be symmetric. Now let $A$ be any matrix.", Structure.GENERAL),
        ("# Exercise 1\nLet $A$ be a symmetric matrix.\n# Exercise 2", Structure.GENERAL),
    ],
)
def test_a_matrix_has_the_structure_that_the_words_assert(words, structure):
    assert matrices(words, "q = x^T A x")["A"].structure is structure


@pytest.mark.parametrize(
    "words",
    [r"$Z$ is $n \times p$.", r"Take an $n \times p$ matrix $Z$.", r"The matrix $Z$ is in $\mathbb{R}^{n \times p}$."],
)
def test_sizes_in_words(words):
    assert str(matrices(words, "u = Z w")["Z"].shape) == "(n, p)"


def test_a_name_that_is_declared_anew_has_its_new_shape():
    words = r"Let $Z \in \mathbb{R}^{n \times p}$. $$u = Z w$$ Now let $Z \in \mathbb{R}^{k \times k}$."
    assert str(matrices(words, "v = Z^{-1} b")["Z"].shape) == "(k, k)"


def test_use_makes_no_more_sizes_equal_than_it_must():
    found = matrices("", r"\mathrm{tr}(AB) = \mathrm{tr}(BA)")
    assert found["A"].shape == found["B"].shape[::-1] != found["B"].shape


def test_blocks_take_their_sizes_from_the_other_side():
    found = matrices("", r"\det \begin{bmatrix} A & B \\ C & D \end{bmatrix} = \det(D) \det(A - B D^{-1} C)")
    assert found["B"].shape == (found["A"].shape[0], found["D"].shape[0]) == found["C"].shape[::-1]


def test_spaced_names_in_square_brackets_are_blocks():
    found = matrices("", r"X^T y = [X_1 \; X_2]^T y")
    assert found["X_1"].shape[0] == found["X_2"].shape[0] == found["X"].shape[0]


def test_the_order_of_a_square_matrix():
    assert matrices("设 $M$ 为 $3$ 阶方阵。", "q = |2M|")["M"].shape == (3, 3)


def test_a_greek_sigma_before_a_vector_is_no_sum():
    assert "Sigma" in matrices("", r"q = x_i^T \Sigma x_i")


@pytest.mark.parametrize(
    ("words", "formula", "is_certain"),
    [
        (DECLARED, "q = x^T Z Z x", True),
        (DECLARED, "q = x + Z x", True),
        (DECLARED, r"Q = Z^T Z + \lambda", True),
        (DECLARED, r"q = x \times y", False),
        (DECLARED, "q = x + 1", False),
        ("", r"q = \mathbf{x} \mathbf{A} \mathbf{x}", False),
    ],
)
def test_only_declared_shapes_make_a_misfit_certain(words, formula, is_certain):
    problem = last(words, formula)[1].operands[1].problem
    assert isinstance(problem, Misfit)
    assert problem.is_certain == is_certain


@pytest.mark.parametrize(
    ("words", "formula"),
    [
        ("", r"L = \theta^H (1 - \theta)^T"),
        ("", "(fg)' = f'g + fg'"),
        ("", r"\begin{pmatrix} n \\ k \end{pmatrix} = \begin{pmatrix} n \\ n - k \end{pmatrix}"),
        (r"Let $\theta$ be a vector of probabilities.", r"\sum_k \theta_k = \frac{A}{A + N}"),
        ("# Matrices\n$$q = x^T A x$$\n# Numbers", "y = (x - 1)^2"),
    ],
)
def test_numbers_stay_numbers(words, formula):
    assert not matrices(words, formula)


@pytest.mark.parametrize(
    ("words", "formula", "is_doubted"),
    [
        ("Let $P$ be an idempotent matrix.", "P^2 = P", True),
        ("$u$ is a unit vector.", "u^T u = 1", True),
        ("", r"X^T X = \sum_i x_i x_i^T", True),
        ("", r"a^T \Lambda_{ab} b = b^T \Lambda_{ba} a", True),
        ("$X$ is a matrix of full column rank.", "X^T X = X X^T", False),
        ("We set the gradient by $w$ to zero.", "X^T X w = X^T y", False),
    ],
)
def test_what_cannot_be_expressed_casts_doubt_on_a_failure(words, formula, is_doubted):
    page, statement = last(words, formula)
    assert bool(page.matrices.doubt(statement.exprs, statement)) == is_doubted


@pytest.mark.parametrize(
    "chain",
    [
        "P = x y^T = y^T x",
        "C = A^T b = b A^T",
        "F = T A^{-1} T^{-1} = A^{-1}",
        r"u = \Sigma K = K \Sigma",
        "H = X (X^T X)^{-1} X^T = X X^{-1} X^{-T} X^T",
    ],
)
def test_no_name_is_bent_to_make_a_step_hold(checked, chain):
    assert not checked(f":{chain}").last.judgement.verified


def test_an_undeclared_design_matrix_is_oblong():
    found = matrices(r"$y = X\beta + \epsilon$", r"\hat\beta = (X^T X)^{-1} X^T (X\beta + \epsilon)")
    assert found["X"].shape == (found["epsilon"].shape[0], found["beta"].shape[0])
    assert len({1, *found["X"].shape}) == 3


def test_a_formula_that_could_be_about_numbers_waits_for_the_others():
    words = r"Let $x_1, \dots, x_N \in \mathbb{R}^D$, $\mu \sim N(m_0, V_0)$ and $V^{-1} = V_0^{-1} + N S^{-1}$."
    found = matrices(words, r"m = V (S^{-1} \sum_{n=1}^N x_n + V_0^{-1} m_0)")
    assert {str(found[name].shape) for name in ("V", "S", "V_0")} == {"(D, D)"}
