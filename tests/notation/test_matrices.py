import pytest
from sympy import Abs, Function, Rational, S, Sum, Tuple, exp, log, symbols
from sympy.core.symbol import Str

from derivations.families.multivariate import INVERSE_WISHART, MULTIVARIATE_NORMAL, MULTIVARIATE_T
from derivations.notation import arrange, latex, lines, text
from derivations.terms import matrices as m
from derivations.terms.nodes import Density, Partial
from derivations.terms.products import dot, inverted, transposed
from derivations.terms.symbols import vector
from derivations.terms.written import plain
from render.formats.mathml import exact_mathml

D, N, n, i, j, alpha, nu = symbols("D N n i j alpha nu")
x, mu, w, muhat = (m.Matrix(vector(name), D, 1) for name in ("x", "mu", "w", "muhat_MLE"))
Sigma, S_0 = (m.Matrix(vector(name), D, D, "positive definite") for name in ("Sigma", "S_0"))
x_n, y_n, X = m.Matrix(vector("x")[n], D, 1), vector("y")[n], m.Matrix(vector("X"), N, D)
ROWS = (n, 1, N)
DESIGN = m.Stack(transposed(x_n), ROWS)
DISTANCE = dot(transposed(x_n - mu), inverted(Sigma), x_n - mu)

IN_TEXT = {
    Sum(dot(x_n, transposed(x_n)), ROWS) / N: "(1/N) Σ_{n=1..N} xₙ xₙᵀ",
    -DISTANCE / 2: "−(1/2) (xₙ − μ)ᵀ 𝚺⁻¹ (xₙ − μ)",
    dot(transposed(X), X) / nu + alpha * m.Identity(D): "α I + (1/ν) Xᵀ X",
    (y_n - dot(transposed(w), x_n)) * x_n: "(yₙ − wᵀ xₙ) xₙ",
    dot(inverted(Sigma), Sum(x_n, ROWS)): "𝚺⁻¹ (Σ_{n=1..N} xₙ)",
    N * inverted(Sigma) + inverted(S_0): "S₀⁻¹ + N 𝚺⁻¹",
    dot(transposed(w), x) * x: "(wᵀ x) x",
    exp(dot(transposed(w), x)) * x: "e^(wᵀ x) x",
    dot(transposed(x), Sigma, x) / dot(transposed(x), x): "xᵀ 𝚺 x/(xᵀ x)",
    N * m.Trace(Sigma) - N * log(m.Determinant(Sigma)) / 2: "N · tr(𝚺) − (N/2) log |𝚺|",
    m.Norm(x - mu) ** 2 * m.Norm(X): "‖X‖_F ‖x − μ‖²",
    Abs(m.Determinant(Sigma)): "|det(𝚺)|",
    m.Diagonal(m.Stack(y_n, ROWS)): "diag(y₁, …, y_N)",
    m.Transpose(DESIGN): "[x₁ᵀ; …; x_Nᵀ]ᵀ",
    m.Inverse(m.Blocks((1, Rational(1, 2)), (-3, alpha))): "[1, 1/2; −3, α]⁻¹",
    m.Entry(w, j, 1): "wⱼ",
    m.Entry(Sigma, i, j): "[𝚺]_(i,j)",
}
IN_LATEX = {
    muhat: r"\hat{\boldsymbol{\mu}}_{\mathrm{MLE}}",
    dot(x_n, transposed(x_n)): r"\mathbf{x}_n \mathbf{x}_n^\top",
    m.Transpose(m.Inverse(S_0)): r"(\mathbf{S}_0^{-1})^\top",
    m.Determinant(S_0) ** S.Half: r"\lvert \mathbf{S}_0 \rvert^{1/2}",
    m.MultivariateGamma(nu, D): r"\Gamma_D(\nu)",
    DESIGN: r"\begin{bmatrix} \mathbf{x}_1^\top \\ \vdots \\ \mathbf{x}_N^\top \end{bmatrix}",
    Density(Str("MultivariateNormal"), w, Tuple(0, S_0), 1): r"\mathcal{N}(\mathbf{w} \mid \mathbf{0}, \mathbf{S}_0)",
    Partial(Function("f")(w), w, m.Transpose(w)): (
        r"\frac{\partial^2 f(\mathbf{w})}{\partial \mathbf{w} \partial \mathbf{w}^\top}"
    ),
}
DENSITIES = [
    MULTIVARIATE_NORMAL.density(x, mu, Sigma),
    MULTIVARIATE_T.density(x, nu, mu, Sigma),
    INVERSE_WISHART.density(Sigma, nu, S_0),
]


def test_matrices_are_printed_as_in_a_textbook():
    assert list(map(text, IN_TEXT)) == list(IN_TEXT.values())
    assert list(map(latex, IN_LATEX)) == list(IN_LATEX.values())


@pytest.mark.parametrize("focus", [(), (w,), (mu, Sigma)])
def test_arranging_keeps_the_value(focus):
    for formula in (*IN_TEXT, *IN_LATEX, *DENSITIES):
        assert plain(arrange(formula, focus)) == formula


def test_a_long_product_breaks_between_its_matrices():
    precision = inverted(S_0) + N * inverted(Sigma)
    broken = lines(dot(inverted(precision), S_0, precision, x - mu), 13)
    assert max(line.width for line in broken) <= 13
    assert [line.text for line in broken] == ["(S₀⁻¹ + N 𝚺⁻¹)⁻¹ S₀", "× (S₀⁻¹ + N 𝚺⁻¹) (x − μ)"]


def test_a_browser_is_given_all_of_it():
    for formula in (*IN_TEXT, *IN_LATEX, *DENSITIES):
        assert "\\" not in exact_mathml(latex(formula))
    assert "𝚺" in exact_mathml(latex(Sigma))
