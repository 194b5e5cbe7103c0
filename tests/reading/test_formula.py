import random

import pytest
from sympy import (
    Abs,
    Eq,
    Function,
    Integral,
    Limit,
    Max,
    Product,
    Rational,
    Sum,
    Symbol,
    atan,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    polygamma,
    sqrt,
    symbols,
)  # fmt: skip

from derivations.errors import InputError
from derivations.reading.formulas.formula import interpret
from derivations.reading.names.exact import evaluated
from derivations.reading.names.vocabulary import Ambiguity, Vocabulary
from derivations.reading.syntax.parser import parse
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.scanner import tokenize
from derivations.reading.syntax.tokens import Dialect
from derivations.terms.nodes import At, Indicator, Largest, Partial, SimplexIntegral, Smallest, term
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Minus, Numeral, Over, Power, Terms, plain
from tests.reading.formulas import read_formula

a, b, i, j, k, n, x, y, K, N, theta, mu, sigma = symbols("a b i j k n x y K N theta mu sigma")
X, T, A = vector("x"), vector("theta"), vector("alpha")
CLOSED = Vocabulary(is_closed=True)


def value(text, dialect=Dialect.LATEX, vocabulary=None):
    return evaluated(read_formula(text, dialect, vocabulary), Span(0, 0))


def reading(text, *rivals):
    tree = parse(tokenize(text, Dialect.LATEX), Dialect.LATEX, Span(0, len(text)))
    return interpret(tree, Dialect.LATEX, Vocabulary(rivals=frozenset(rivals)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 theta(1-theta)", 2 * theta * (1 - theta)),
        ("2x**2 - -x", 2 * x**2 + x),
        ("-x^2", -(x**2)),
        ("2^3^2", 512),
        ("a/b*x/y", a * x / (b * y)),
        ("x^-1 y", y / x),
        ("θ²(1−θ)⁻¹", theta**2 / (1 - theta)),
        ("0.1 + 1e-3 + .5", Rational(601, 1000)),
        ("e^-x + exp(-x)", 2 * exp(-x)),
        ("|x - a| |b| + abs(y)", Abs(x - a) * Abs(b) + Abs(y)),
        ("ln(x)^2 + atan(x)", log(x) ** 2 + atan(x)),
        ("Gamma(a) gamma(b) / B(a, b)", gamma(a) * gamma(b) / beta(a, b)),
        ("choose(n, x) x! sqrt(2 pi)", binomial(n, x) * factorial(x) * sqrt(2 * pi)),
        (
            "gamma*beta*lambda*N*E*I*S",
            Symbol("gamma") * Symbol("beta") * Symbol("lambda") * N * Symbol("E") * Symbol("I") * Symbol("S"),
        ),
        ("mu_0^2 + rate2", Symbol("mu_0") ** 2 + Symbol("rate2")),
        ("1/theta exp(-x/theta)", exp(-x / theta) / theta),
    ],
)
def test_plain(text, expected):
    assert value(text, Dialect.PLAIN, CLOSED) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"ab \frac12 \theta(1-\theta)", a * b * theta * (1 - theta) / 2),
        (r"{n \choose k} + {a \over b}.", binomial(n, k) + a / b),
        (r"\sum_{i=1}^3 x_i", Sum(X[i], (i, 1, 3))),
        (r"\sum_{n=1}^N x_nlog\theta", Sum(X[n] * log(theta), (n, 1, N))),
        (r"\Sigma_{i=1}^{n} x_i − n\mu", Sum(X[i], (i, 1, n)) - n * mu),
        (r"\prod\limits _k \theta_k \prod_k \alpha_k", Product(T[k], (k, 1, K)) * Product(A[k], (k, 1, K))),
        (r"\sum x^{(i)} / \sum_i x_i^2", Sum(X[i], (i, 1, n)) / Sum(X[i] ** 2, (i, 1, n))),
        (r"\alpha_{jk} - \alpha_{kj} + N_1", A[j, k] - A[k, j] + Symbol("N_1")),
        (r"\hat{\theta}_{\text{MLE}} \bar x' θ̂", Symbol("thetahat_MLE") * Symbol("xbarprime") * Symbol("thetahat")),
        (r"{\color{red} a + b} - \underbrace{x \, y}_{\text{the rest}} \tag{3}", a + b - x * y),
        (r"\left[ a + b \right] \bigl\{ x \bigr\} \left| y \right|", (a + b) * x * Abs(y)),
        (r"\log 2\pi \log x", log(2 * pi) * log(x)),
        (r"\log (1-\theta)^n", log((1 - theta) ** n)),
        (r"x / 2\sigma^2", x / (2 * sigma**2)),
        (r"\int_0^\infty a + x \, \mathrm{d}x \, b", Integral(a + x, (x, 0, oo)) * b),
        (r"\int_{S_K} \prod_k \theta_k d\theta", SimplexIntegral(Product(T[k], (k, 1, K)), T, K)),
        (r"\frac{\partial}{\partial \sigma^2} \log \sigma", Partial(log(sigma), sigma**2)),
        (r"\frac{\partial^2 \ell(\theta)}{\partial \theta^2}", Partial(Function("ell")(theta), theta, theta)),
        (r"\left. \frac{d}{dx} x^a \right|_{x=1}", At(Partial(x**a, x), x, 1)),
        (r"\left[ x^2 \right]_{x=a}^{b}", At(x**2, x, b) - At(x**2, x, a)),
        (r"\lim_{x \to 0^+} x", Limit(x, x, 0, "+")),
        (r"\psi'(a) \mathbb{I}(x_i = k)", polygamma(1, a) * Indicator(Eq(X[i], k))),
        (r"\max(a, b) \min_{1 \le n \le N} x_n", Max(a, b) * Smallest(X[n], (n, 1, N))),
        (r"p(x | \theta) p(1-p)", term("p", x, given=(theta,)) * Symbol("p") * (1 - Symbol("p"))),
        (r"\mathbb{E}[|x| \mid y] + \mathrm{Var}(x)", term("E", Abs(x), given=(y,)) + term("Var", x)),
        (r"p\left( \left. x \right| y \right)", term("p", x, given=(y,))),
        (r"x_1^2 + \ldots + x_n^2", Sum(X[i] ** 2, (i, 1, n))),
        (r"\max(x_1, \dots, x_N)", Largest(X[i], (i, 1, N))),
        (r"B(\alpha_1, ..., \alpha_K)", Product(gamma(A[i]), (i, 1, K)) / gamma(Sum(A[i], (i, 1, K)))),
    ],
)
def test_latex(text, expected):
    assert value(text) == expected


def test_nothing_is_reordered_or_computed():
    assert read_formula("b + a - 1") == Terms(b, a, Minus(1))
    assert read_formula(r"\frac{2}{4} \cdot 0.50") == Factors(Over(2, 4), Numeral("0.50"))
    assert read_formula("9^9^9^9", Dialect.PLAIN) == Power(9, Power(9, Power(9, 9)))
    assert read_formula("10^9!", Dialect.PLAIN).args == (Power(10, 9),)
    assert read_formula(r"6.65 \times 10^{-4}") == Numeral("6.65e-4")


def test_the_vocabulary_decides_between_readings():
    assert value(r"\mu_n") == Symbol("mu_n")
    assert value(r"\theta_K \theta_1", vocabulary=Vocabulary(vectors=frozenset({"theta"}))) == T[K] * T[1]
    assert value("a(b)") == Function("a")(b)
    assert value("a(b) e", vocabulary=Vocabulary(symbols=frozenset("ae"))) == a * b * Symbol("e")
    ell = Function("ell")(x)
    assert value(r"\ell'(x)", vocabulary=Vocabulary(functions=frozenset({"ell"}))) == Partial(ell, x)


@pytest.mark.parametrize(
    ("text", "rival", "customary", "other"),
    [
        (r"\sum_i x_i + \alpha_i", Ambiguity.WIDE_SUM, Sum(X[i], (i, 1, n)) + A[i], Sum(X[i] + A[i], (i, 1, n))),
        (r"\prod_i x_i a", Ambiguity.NARROW_OPERATOR, Product(a * X[i], (i, 1, n)), a * Product(X[i], (i, 1, n))),
        (r"\ln a b", Ambiguity.NARROW_FUNCTION, log(a * b), log(a) * b),
        (r"\ln a / b", Ambiguity.FUNCTION_OF_QUOTIENT, log(a) / b, log(a / b)),
        (r"\ln(a)^2", Ambiguity.POWER_OF_FUNCTION, log(a**2), log(a) ** 2),
        (r"x/ab", Ambiguity.OTHER_DENOMINATOR, x / (a * b), x * b / a),
        (r"\log a", Ambiguity.BINARY_LOGARITHM, log(a), log(a) / log(2)),
    ],
)
def test_a_doubt_is_noted_and_can_be_read_the_other_way(text, rival, customary, other):
    assert rival in reading(text).doubts
    assert plain(reading(text).expr) == customary
    assert evaluated(reading(text, rival).expr, Span(0, 0)) == other


def test_a_named_density_has_its_formula_under_each_convention():
    text = r"\mathrm{Exp}(x; a)"
    assert reading(text).expr.formula == a * exp(-a * x)
    assert reading(text, Ambiguity.OTHER_PARAMETER).expr.formula == exp(-x / a) / a


def test_guessed_limits_are_reported():
    assert reading(r"\sum_i x_i").guesses
    assert not reading(r"\sum_{i=1}^n x_i").guesses


@pytest.mark.parametrize(
    ("text", "cause", "marked"),
    [
        ("(1-q)(1+q", "not closed", "("),
        ("a + b)", "closes nothing", ")"),
        (r"a \foo b", r"\foo is not understood", r"\foo"),
        (r"a \text{ by symmetry}", "words", r"\text{ by symmetry}"),
        ("a + 2 3", "two numbers", "2 3"),
        ("n!!", "double factorial", "!"),
        (r"\sin^{-1} x", "inverse", "-1"),
        (r"\arg\max_k \theta_k", "arg", r"\arg"),
        (r"x_1 + x_3 + \dots + x_n", "dots", r"\dots"),
        (r"\int x", "does not end", r"\int"),
        ("1e999999999", "too long", "1e999999999"),
        ("(" * 500 + "x" + ")" * 500, "nested", "("),
        ("x+" * 5000 + "x", "too long", "x"),
    ],
    ids=lambda text: text[:20],
)
def test_refusals_mark_the_place(text, cause, marked):
    with pytest.raises(ReadingError) as caught:
        read_formula(text)
    assert cause in str(caught.value.cause)
    assert caught.value.span.of(text) == marked


@pytest.mark.parametrize(
    "text", ["9^9^9^9", "10^9!", "Gamma(10^9)", "exp(10^9 log(2))", "(2x)^(10^9)", r"exp(-\int_0^oo 2 d u)", "1/0"]
)
def test_what_would_not_end_is_not_evaluated(text):
    with pytest.raises(ReadingError):
        value(text, Dialect.PLAIN, CLOSED)


@pytest.mark.parametrize("dialect", list(Dialect))
def test_any_text_is_read_or_refused(dialect):
    pieces = r"""x k d e p B 1 2.5 + - * / ^ _ ! ' ( ) ( ) { } { } [ ] | , ; = < ... \frac \sum \prod \int \log \max
        \lim \to \partial
        \left \right . \hat \sqrt \infty \binom \color \Gamma \mid \\ _{k=1} ^{K} (x) {x} Dir
        \begin{cases} \end{cases} & \in \| E \mathbb{E} _{i.} ^{(t)} ^{-1} ^T \mathbf \quad \text{or} dx \Phi""".split()  # noqa: SIM905
    rng, outcomes = random.Random(0), set()
    for _ in range(3000):
        try:
            outcomes.add(read_formula(" ".join(rng.choices(pieces, k=rng.randint(1, 7))), dialect).is_commutative)
        except InputError:
            outcomes.add("refused")
    assert {True, "refused"} <= outcomes
