"""Formulas as people type them. Each must mean what its tidy spelling does, or be refused for a reason."""

import pytest
from sympy import (
    Eq,
    Function,
    Integral,
    Piecewise,
    Rational,
    Sum,
    Symbol,
    Tuple,
    exp,
    oo,
    pi,
    sqrt,
    symbols,
)  # fmt: skip

from derivations.notation import latex
from derivations.reading.formulas.formula import interpret, stated_distribution
from derivations.reading.formulas.usage import Usage, vocabulary_of
from derivations.reading.names.vocabulary import Ambiguity, Vocabulary
from derivations.reading.syntax.chains import split_chains
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect
from derivations.terms.nodes import Indicator, Partial, Unstated, term
from derivations.terms.symbols import vector
from derivations.terms.written import plain

a, b, i, j, k, n, t, x, y, X, theta = symbols("a b i j k n t x y X theta")
OPEN = (Unstated(-1), Unstated(1))


def reading(text):
    """The last side, with the vocabulary of the whole text."""
    chains = split_chains(text)
    trees = [side.parsed() for chain in chains for side in chain.sides]
    vocabulary = vocabulary_of([Usage.of(trees, [chain.sides[0].parsed() for chain in chains if chain.signs])])
    return interpret(trees[-1], Dialect.LATEX, vocabulary)


def read(text):
    return plain(reading(text).expr)


@pytest.mark.parametrize(
    ("typed", "tidy"),
    [
        ("n log λ − λ Σ x_i", r"n \log\lambda - \lambda \sum_{i=1}^n x_i"),
        ("sum_{i=1}^n x_i + theta", r"\sum_1^n x_i + \theta"),
        (r"exp(-x)/sqrt(2\pi)", r"\frac{e^{-x}}{\sqrt{2\pi}}"),
        ("RSS + const", r"\mathrm{RSS} + \text{const}"),
        ("0{,}125 + 1{,}000", "1000.125"),
        (r"\widehat{\sigma^2}", r"\hat\sigma^2"),
        ("x^(2)", "x^2"),
        ("dy/dx", r"\frac{\partial y}{\partial x}"),
        (r"\partial_x x^3 + \nabla_x x^2", r"\frac{d x^3}{dx} + \frac{d x^2}{dx}"),
        (r"\int_0^1 dx \int_0^x dy\, xy", r"\int_0^1 \int_0^x xy \, dy \, dx"),
        (r"\int_0^1 \int_0^2 dx\, dy", r"\int_0^1 \int_0^2 1 \, dx\, dy"),
        (r"\int_0^1 \frac{dx}{1+x}", r"\int_{[0, 1]} \frac{1}{1+x} dx"),
        (r"\int_{\mathbb{R}_+} e^{-x} dx", r"\int_0^\infty e^{-x} dx"),
        (r"\int_{-\infty-c}^{\infty-c} x \, d(x+c)", r"\int_{\mathbb{R}} x \frac{d(x+c)}{dx} dx"),
        (r"\sum_{y \in \{0,1\}} y + \sum_{k \in \{1, 2, \dots, m\}} k", r"\sum_{y=0}^1 y + \sum_{k=1}^m k"),
        (r"\frac{a x^3}{3} \Big|_0^1", r"\left[ \frac{a x^3}{3} \right]_{x=0}^{1}"),
        (r"\frac{d\ell}{d\theta} \Big|_{\hat\theta}", r"\left. \frac{d\ell}{d\theta} \right|_{\theta=\hat\theta}"),
        (r"EX^2 - \mathbb{E}X \, \mathrm{E}Y + E|X|", r"E[X^2] - E[X] E[Y] + E[|X|]"),
        (r"E(X-a)^2 + E^2[X]", "E[(X-a)^2] + (E[X])^2"),
        (r"E(X-a)(Y-b)", "E[(X-a)(Y-b)]"),
        (r"V[aX] + var(Y) + {\rm Var}(Z)", r"\mathrm{Var}(aX) + \mathbb{V}[Y] + \operatorname{Var}[Z]"),
        (r"\langle x \rangle_q + \mathrm{E}[y]_q", r"E_q[x] + \mathbb{E}_{q}(y)"),
        (r"KL(p || q)", r"\mathrm{KL}\left[ p \,\middle\|\, q \right]"),
        ("|a| + |b| - |x|", r"\lvert a \rvert + \lvert b \rvert - \lvert x \rvert"),
        (r"\exp(-|x|)", r"e^{-\lvert x \rvert}"),
        (r"P(+|D) P(D|-) P(+)", r"P(\text{positive} | D) P(D | \text{negative}) P(\text{positive})"),
        (r"y^{obs} + \hat\beta^{ridge}", r"y^\text{obs} + \hat\beta^\text{ridge}"),
        (r"\overset{m}{\underset{i=0}{\sum}} x_i \overset{(1)}{+} y", r"\sum_{i=0}^m x_i + y"),
        ("a^{[l]} + a^{[1]}", "a^{(l)} + a^{(1)}"),
        (r"½x + 2\frac{3}{2} + 1e-3 + 2.5e-1", "x/2 + 3.251"),
        (r"\Pr\{A \cap B\}", "P(A, B)"),
        (r"1\{x>0\} + 1_{y>0} + I_{[0,1]}(z)", r"I(x > 0) + I(y > 0) + I(0 \le z \le 1)"),
        (r"\mathbb{1}[x \notin (0, 1)]", r"I(0 \ge x \text{ or } x \ge 1)"),
        (r"\bar y_{i.} + y_{..}", r"\bar{y}_{i \bullet} + y_{\cdot\cdot}"),
        (r"\sum_j \alpha_{0j}", r"\sum_j \alpha_{0,j}"),
        (r"\Gamma(a) + \gamma(a, x)", r"\Gamma(a) + \int_0^x t^{a-1} e^{-t} dt"),
        (r"\Gamma(a, t)", r"\int_t^\infty u^{a-1} e^{-u} du"),
        (r"\Gamma'(a)", r"\Gamma(a) \psi(a)"),
        (r"\mathrm{Dir}(\theta | \alpha_1, \ldots, \alpha_K)", r"\mathrm{Dir}(\theta | \alpha)"),
        (r"\theta^H (1-\theta)^T", r"(1-\theta)^{1T} \theta^H"),
        (r"N^{-1} p(\mathbf{X} | \boldsymbol\theta)", r"\frac{p(X | \theta)}{N}"),
    ],
)
def test_another_spelling(typed, tidy):
    assert read(typed) == read(tidy)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\int_{\Theta} \theta \, d\theta", Integral(theta, (theta, *OPEN))),
        (r"\int_0^y x \, dx + \int x \, dx", Integral(x, (x, 0, y)) + Integral(x, (x, *OPEN))),
        (r"\int_0^\infty a \, dx = \int x \, dx", Integral(x, (x, 0, oo))),
        (r"\sum_x x", Sum(x, (x, *OPEN))),
        (r"\sum_{x \in \mathcal{X}} x", Sum(x, (x, *OPEN))),
        (r"\begin{cases} a & x > 0 \\ b & \text{otherwise} \end{cases}", Piecewise((a, x > 0), (b, True))),
        (r"\begin{cases} a, & \text{if $x > 0$}, \\ b, & \text{else.} \end{cases}", Piecewise((a, x > 0), (b, True))),
        (
            r"\left\{ \begin{array}{ll} a & \text{if } x<0 \quad \text{or} \quad y<0 \\ b & x > 1 \end{array}\right.",
            Piecewise((a, (x < 0) | (y < 0)), (b, x > 1)),
        ),
        (r"\theta^{(t)} = \theta^{(t+1)}", vector("theta")[t + 1]),
        ("x_{ij} = x_{12}", vector("x")[1, 2]),
        ("x_i = x_{12}", vector("x")[12]),
        (r"\theta^{(old)}", Symbol("theta^(old)")),
        (r"\mu_k^{(t)} = \mu_k^{(new)}", vector("mu^(new)")[k]),
        (r"a^{(1)} x^{(b-1)}", Symbol("a^(1)") * x ** (b - 1)),
        (r"g(x) = g^{-1}(y)", Function("g^-1")(y)),
        (r"a^{-1}(x - b)", (x - b) / a),
        (r"q(x) + q(x + 1)", Function("q")(x) + Function("q")(x + 1)),
        (r"M_X(at)", Function("M_X")(a * t)),
        (r"f(x) = x^2, \quad f'(x) = 2x, \quad f'(x)", Partial(Function("f")(x), x)),
        (r"\mathrm{E}_\theta[X]", term("E_under", X, Tuple(theta))),
        (r"\sum_{i=1}^n f_i(x)", Sum(Function("f_·")(i, x), (i, 1, n))),
    ],
)
def test_meaning(text, expected):
    assert read(text) == expected


def test_the_normal_distribution_function_and_its_inverse():
    density = exp(-(x**2) / 2) / sqrt(2 * pi)
    assert (read(r"\Phi(x)").diff(x) - density).simplify() == 0
    assert read(r"\Phi(\Phi^{-1}(0.25))") == Rational(1, 4)


def test_a_delta_may_be_kroneckers():
    tree = split_chains(r"\delta_{ij}")[0].sides[0].parsed()
    assert read(r"\delta_{ij}") == vector("delta")[i, j]
    rival = Vocabulary(rivals=frozenset({Ambiguity.KRONECKER_DELTA}))
    assert interpret(tree, Dialect.LATEX, rival).expr == Indicator(Eq(i, j))


def test_different_things_do_not_collide():
    spellings = r"""f_X(x) f_Y(x) F_X(x) F_X^{-1}(x) F_X(x)^{-1} f^{(2)}(x) f^2(x) f_{X,Y}(x,y) f_{X|Y}(x,y) M_{X+Y}(t)
        M_{X-Y}(t) M_{XY}(t) M_{X_i}(t) h(X) H(X) H(X,Y) H(X|Y) KL(p||q) KL(q||p) E[X] E_p[X] E_q[X] E[X|q] Var_p(X)
        Var(X) y_{i.} y_{.i} y_{i+} y_{i..} y_i y_{..} y_{...} z_{\alpha/2} z_{1-\alpha/2} z_{\alpha} x_{1:n} x_{1,n}
        \chi^2(n) \chi^2_n a^{(1)} a^{(2)} a^2 a p(x_1,...,x_n) p(x_1,...,x_{n-1})""".split()  # noqa: SIM905
    assert len(set(map(read, spellings))) == len(spellings)


@pytest.mark.parametrize(
    "text",
    [
        "x^T A x", r"x^\top y", r"w^\mathrm{T}", "X'X", r"\mathbf{A}\mathbf{B}", r"\mathbf{u} \cdot \mathbf{v}",
        r"|\Sigma|", r"\Sigma^{-1}", "A^{-1}", "A^{-1} = BA", r"\det(A)", r"\mathrm{tr}(AB)", r"\|x\|", "||x||^2",
        r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", r"\mathcal{N}(x | \mu, \Sigma)", r"\nabla_w \sum_j w_j^2",
        r"\left| \begin{array}{cc} a & b \\ c & d \end{array} \right|",
    ],
)  # fmt: skip
def test_matrix_algebra_is_never_read_as_arithmetic(text):
    with pytest.raises(ReadingError, match=r"matri|only numbers|gradient"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\int_A x \, dx", "members of this set"),
        (r"\sum_{i \in S} x_i", "members of this set"),
        (r"\int x \, dF(x)", "with respect to a distribution"),
        (r"\int_0^1 x \, d(2x)", "whether the limits"),
        (r"\int \int dx \, dy \, xy", "which limits"),
        (r"2x \, \mathrm{d}x", "a differential"),
        (r"x^2 - x \Big|_0^1", "which terms"),
        (r"\sum_i x_{(i)}", "varies with its index"),
        ("x|_a" * 9, "not expected"),
        ("C_n^k", "binomial coefficient"),
        ("1 + O(n^2)", "order of magnitude"),
        ("p = 0,25", "','"),
        (r"1,000 \cdot 2", "','"),
        (r"1\frac{1}{2}", "added to it or multiply it"),
        ("1½", "added to it or multiply it"),
        (r"\stackrel{\wedge}{\theta} - \theta", "what is under it"),
        (r"Z \overset{d}{=} -Z", "what is under it"),
        ("e^2 - 2e+1", "a multiple of e"),
        (r"n^{\underline{k}}", "underline"),
        (r"\int p(x, y) \, dx \, dy", "more differentials"),
        (r"m = \text{the number of times } k \text{ occurs}", "the words"),
    ],
)
def test_what_could_be_misread_is_refused(text, cause):
    with pytest.raises(ReadingError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a = b \qquad (3)", [["a", "b"]]),
        (r"a = b \quad (x > 0)", [["a", "b"], ["x", "0"]]),
        (r"a &= b && \text{linearity} \\ &= c \quad (\text{by symmetry})", [["a", "b", "c"]]),
        (r"a &= b && \text{how often } k \text{ occurs} \\ & && \quad \text{here} \\ c &= d", [["a", "b"], ["c", "d"]]),
        (r"a &= b \\ & \quad (3)", [["a", r"b \\ & \quad (3)"]]),
        (r"m: y \sim F", [["m"], ["y", "F"]]),
    ],
)
def test_notes_beside_a_row_are_no_factors(text, expected):
    assert [[side.span.of(text) for side in chain.sides] for chain in split_chains(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        r"\sum_x x + \int y \, dy",
        r"\begin{cases} a & 0 < x \\ b & \text{otherwise} \end{cases}",
        r"E_{x \sim q}[x] + \mathrm{Var}_\theta(X) + \mathrm{Cov}(X, Y)",
        r"\Phi^{-1}(p)",
    ],
)
def test_what_is_read_can_be_printed_and_read_again(text):
    assert read(latex(reading(text).expr)) == read(text)


def law(text, *rivals):
    return stated_distribution(x, split_chains(text)[0].sides[0].parsed(), Vocabulary(rivals=frozenset(rivals)))


def test_a_stated_distribution():
    assert law(r"\text{Exp}(a)").formula == a * exp(-a * x)
    assert law(r"\text{Exp}(a)", Ambiguity.OTHER_PARAMETER).formula == exp(-x / a) / a
    assert law(r"\mathcal{N}(x | a, b)") == law("N(a, b)")
    assert law(r"\mathrm{Dir}(\alpha_1, \dots, \alpha_K)").variate == vector("x")[k]
    with pytest.raises(ReadingError, match="no distribution"):
        law("F(a, b)")
