import pytest
from sympy import (
    Abs,
    And,
    Dummy,
    E,
    Eq,
    Function,
    Integral,
    Limit,
    Max,
    Or,
    Product,
    Rational,
    Sum,
    Symbol,
    Tuple,
    besselj,
    beta,
    binomial,
    exp,
    expand,
    factorial,
    floor,
    gamma,
    log,
    loggamma,
    oo,
    pi,
    polygamma,
    sin,
    sqrt,
    symbols,
)  # fmt: skip
from sympy.core.symbol import Str

from derivations.notation import NotationError, arrange, latex, spelt, text
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.nodes import At, Density, Indicator, Median, Partial, SimplexIntegral, Smallest, term
from derivations.terms.symbols import vector
from derivations.terms.written import Bracket, Factors, Minus, Numeral, Over, Power, Terms

a, b, d, e, k, m, n, p, v, z, K, N, N_0, N_1 = symbols("a b d e k m n p v z K N N_0 N_1")
theta, mu, nu, sigma, variance, data = symbols("theta mu nu sigma sigma^2 Dcal")
x, y, t, counts, alpha, thetas = map(vector, ["x", "y", "t", "N", "alpha", "theta"])
ell = Function("ell")
total = Sum(x[n], (n, 1, N))
SUM = r"\sum_{n=1}^{N}"


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (a - 1 + N_1, "N_1 + a - 1"),
        (b + a + N - 2, "N + a + b - 2"),
        (alpha[k] + counts[k], r"N_k + \alpha_k"),
        (N_0 + N_1, "N_1 + N_0"),
        (1 - theta, r"1 - \theta"),
        (theta + 1, r"1 + \theta"),
        (2 * N + 1, "2 N + 1"),
        (x[n] - mu, r"x_n - \mu"),
        (Abs(x[n] - mu), r"\lvert x_n - \mu \rvert"),
        (y[n] - a - b * t[n], "y_n - a - b t_n"),
        (Symbol("xbar") * N, r"N \bar{x}"),
        (expand((a - b) ** 2), "a^2 - 2 a b + b^2"),
        (b - Sum(log(x[n]), (n, 1, N)), rf"b - {SUM} \log x_n"),
        (-N / 2 * log(2 * pi * v), r"-\frac{N}{2} \log(2 \pi v)"),
        (1 / sqrt(2 * pi * sigma**2), r"\frac{1}{\sqrt{2 \pi \sigma^2}}"),
        (1 / (sigma * sqrt(2 * pi)), r"\frac{1}{\sigma \sqrt{2 \pi}}"),
        (sqrt(a) * sqrt(b), r"\sqrt{a} \sqrt{b}"),
        ((2 * pi * v) ** (-N / 2), r"(2 \pi v)^{-N/2}"),
        (total / N, rf"\frac{{1}}{{N}} {SUM} x_n"),
        (total / (N + a), rf"\frac{{{SUM} x_n}}{{N + a}}"),
        ((sqrt(1 + 4 * m) - 1) / 2, r"\frac{\sqrt{1 + 4 m} - 1}{2}"),
        (theta**-N, r"\theta^{-N}"),
        (theta**z * (1 + theta) ** (-z - 1), r"\frac{\theta^z}{(1 + \theta)^{z + 1}}"),
        (z ** (-nu / 2 - Rational(1, 2)), r"z^{-(\nu + 1)/2}"),
        (exp(theta) / (1 + exp(theta)), r"\frac{e^{\theta}}{1 + e^{\theta}}"),
        (exp(-total / v), rf"\exp\left( -\frac{{1}}{{v}} {SUM} x_n \right)"),
        (a * b / (a + b) ** 2 / (a + b + 1), r"\frac{a b}{(a + b)^2 (a + b + 1)}"),
        (Terms(b, a * N, -z), "b + N a - z"),
        (Factors(1, theta), r"\theta"),
    ],
)
def test_textbook_order(expr, expected):
    assert latex(expr) == expected


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (theta * (a + N), r"(N + a) \theta"),
        (a + theta * t[n], r"\theta t_n + a"),
        (N_0 * log(1 - theta) + N_1 * log(theta), r"N_1 \log \theta + N_0 \log(1 - \theta)"),
        (N_1 / theta - N_0 / (1 - theta), r"\frac{N_1}{\theta} - \frac{N_0}{1 - \theta}"),
        (b**a * theta ** (a - 1) * exp(-b * theta) / gamma(a), r"\frac{b^a}{\Gamma(a)} \theta^{a - 1} e^{-b \theta}"),
        (binomial(n, z) * (1 - theta) ** (n - z) * theta**z, r"\binom{n}{z} \theta^z (1 - \theta)^{n - z}"),
        (total * log(theta) - N * theta, rf"\left( {SUM} x_n \right) \log \theta - N \theta"),
        (-(N / v + 1 / b) * theta**2 / 2, r"-\frac{1}{2} \left( \frac{N}{v} + \frac{1}{b} \right) \theta^2"),
        (z - theta, r"z - \theta"),
    ],
)
def test_order_around_an_unknown(expr, expected):
    assert latex(arrange(expr, [theta])) == expected


@pytest.mark.parametrize(
    ("expr", "as_latex", "as_text"),
    [
        (Factors(2, 3), r"2 \cdot 3", "2 · 3"),
        (Factors(2, Rational(1, 2)), r"2 \cdot \frac{1}{2}", "2 · (1/2)"),
        (Factors(a, a**b), r"a \cdot a^b", "a · a^b"),
        (Factors(a, -2), r"a \cdot (-2)", "a · (−2)"),
        (Terms(a, Minus(-2)), "a - (-2)", "a − (−2)"),
        (Terms(a, Minus(Terms(b, 1))), "a - (b + 1)", "a − (b + 1)"),
        (Power(-2, 2), "(-2)^2", "(−2)²"),
        (Power(Rational(2, 3), N), r"\left( \frac{2}{3} \right)^N", "(2/3)^N"),
        (Power(Power(a, b), 2), "(a^b)^2", "(a^b)²"),
        (Power(a, Power(b, 2)), "a^{b^2}", "a^(b²)"),
        (Power(Numeral("6.65e-4"), 2), r"(6.65 \times 10^{-4})^2", "(6.65 × 10⁻⁴)²"),
        (a ** Symbol("rate"), r"a^{(\mathrm{rate})}", "a^(rate)"),
        (Over(a, Factors(2, b)), r"\frac{a}{2 b}", "a/(2 b)"),
        (Over(a, Over(b, 2)), r"\frac{a}{\frac{b}{2}}", "a/(b/2)"),
        (Over(log(a), b), r"\frac{\log a}{b}", "(log a)/b"),
        (Factors(log(a), b), r"(\log a) b", "(log a) b"),
        (log(a) ** 2, r"(\log a)^2", "(log a)²"),
        (log(factorial(x[n])), r"\log(x_n!)", "log(xₙ!)"),
        (factorial(n - z), "(n - z)!", "(n − z)!"),
        (Factors(sqrt(2), a), r"\sqrt{2} a", "√2 · a"),
        (p * (1 - p), r"p \cdot (1 - p)", "p · (1 − p)"),
        (Factors(a, Bracket(b)), r"a \cdot (b)", "a · (b)"),
        (d * z / (d * v + 1), r"\frac{d \cdot z}{1 + d \cdot v}", "d · z/(1 + d · v)"),
        (e * E**z, r"e \exp(z)", "e exp(z)"),
        (Terms(total, y[n]), rf"\left( {SUM} x_n \right) + y_n", "(Σ_{n=1..N} xₙ) + yₙ"),
        (Product(Factors(x[n], a), (n, 1, N)), r"\prod_{n=1}^{N} (x_n a)", "Π_{n=1..N} (xₙ a)"),
        (Product(x[n] / a, (n, 1, N)), r"\prod_{n=1}^{N} \frac{x_n}{a}", "Π_{n=1..N} (xₙ/a)"),
    ],
)
def test_brackets_and_dots_keep_the_meaning(expr, as_latex, as_text):
    assert (latex(expr), text(expr)) == (as_latex, as_text)


@pytest.mark.parametrize(
    ("expr", "as_latex", "as_text"),
    [
        (Symbol("thetahat_MLE"), r"\hat{\theta}_{\mathrm{MLE}}", "θ̂_MLE"),
        (vector("thetahat_MLE")[k], r"\hat{\theta}_k^{\mathrm{MLE}}", "θ̂ₖ^MLE"),
        (vector("alphaprime")[k] ** 2, r"(\alpha'_k)^2", "(α′ₖ)²"),
        (Symbol("thetastar"), r"\theta^{\ast}", "θ*"),
        (variance**2, r"(\sigma^2)^2", "(σ²)²"),
        (Symbol("rate") * Symbol("xtilde"), r"\mathrm{rate} \cdot \tilde{x}", "rate · x̃"),
        (Symbol("a%&"), r"\mathrm{a\%\&}", "a%&"),
        (alpha, r"\alpha", "α"),
        (thetas[k] ** (counts[k] + alpha[k] - 1), r"\theta_k^{N_k + \alpha_k - 1}", "θₖ^(Nₖ + αₖ − 1)"),
        (Tuple(-oo, 2), r"(-\infty, 2)", "(−∞, 2)"),
        (And(z > 0, z <= 1), r"0 < z \le 1", "0 < z ≤ 1"),
        (Or(a < 0, b < 0), r"a < 0 \text{ or } b < 0", "a < 0 or b < 0"),
        (polygamma(1, a), r"\psi'(a)", "ψ′(a)"),
        (polygamma(3, a), r"\psi^{(3)}(a)", "ψ^(3)(a)"),
        (loggamma(a), r"\log \Gamma(a)", "log Γ(a)"),
        (beta(a, b), r"\mathrm{B}(a, b)", "B(a, b)"),
        (floor(a) + sin(b), r"\sin b + \lfloor a \rfloor", "sin b + ⌊a⌋"),
        (Max(a, b), r"\max(a, b)", "max(a, b)"),
        (Indicator(Eq(x[n], k)), r"\mathbb{I}(x_n = k)", "𝕀(xₙ = k)"),
        (term("p", theta, given=(data,)), r"p(\theta \mid \mathcal{D})", "p(θ | 𝒟)"),
        (term("E", 1 - theta), r"\mathrm{E}[1 - \theta]", "E[1 − θ]"),
        (
            Density(Str("Normal"), z, Tuple(mu, v / N), z),
            r"\mathcal{N}\left( z \mid \mu, \frac{v}{N} \right)",
            "Normal(z | μ, v/N)",
        ),
        (Smallest(x[n], (n, 1, N)), r"\min_{1 \le n \le N} x_n", "min_{1 ≤ n ≤ N} xₙ"),
        (Median(x[n], (n, 1, N)), r"\mathrm{median}_{1 \le n \le N} x_n", "median_{1 ≤ n ≤ N} xₙ"),
        (Partial(ell(theta), theta), r"\frac{\partial \ell(\theta)}{\partial \theta}", "∂ℓ(θ)/∂θ"),
        (Partial(z, sigma**2, sigma**2), r"\frac{\partial^2 z}{\partial (\sigma^2)^2}", "∂²z/∂(σ²)²"),
        (Partial(z, a, b), r"\frac{\partial^2 z}{\partial a \partial b}", "∂²z/(∂a∂b)"),
        (Partial(a + b, a), r"\frac{\partial}{\partial a} (a + b)", "∂/∂a (a + b)"),
        (At(Partial(z, a), a, 0), r"\left. \frac{\partial z}{\partial a} \right|_{a = 0}", "∂z/∂a |_(a = 0)"),
        (Integral(1 - z, (z, 0, 1)), r"\int_{0}^{1} (1 - z) \ dz", "∫_{0..1} (1 − z) dz"),
        (SimplexIntegral(thetas[k], thetas, K), r"\int_{S_K} \theta_k \ d\theta", "∫_{S_K} θₖ dθ"),
        (Limit(a / N, N, oo), r"\lim_{N \to \infty} \frac{a}{N}", "lim_{N → ∞} a/N"),
    ],
)
def test_notation(expr, as_latex, as_text):
    assert (latex(expr), text(expr)) == (as_latex, as_text)


def test_numbers_put_into_an_arranged_formula_are_not_added_up():
    mode = arrange((N_1 + a - 1) / (N * b**2))
    numbers = {N_1: Numeral("3"), a: Rational(1, 2), N: Numeral("5"), b: Rational(-2)}
    assert text(substitute(mode, numbers)) == "(3 + 1/2 − 1)/(5 · (−2)²)"


def test_a_term_still_matches_its_definition_once_arranged():
    predictive = term("p", Eq(x[N + 1], k), given=(data,))
    assert arrange(predictive) == predictive


def test_a_dummy_index_gets_a_free_name():
    index = Dummy("i")
    assert text(Sum(x[index] * Symbol("i"), (index, 1, N))) == "Σ_{j=1..N} i xⱼ"


def test_signs():
    assert [latex(sign) for sign in Sign] == ["=", r"\propto", r"\approx", "<", r"\le", ">", r"\ge"]


@pytest.mark.parametrize("expr", [besselj(a, b), a + Dummy(), a * 0.1])
def test_what_has_no_notation_is_refused(expr):
    with pytest.raises(NotationError):
        latex(expr)


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        (vector("N")[k] * vector("theta")[k + 1], "N_k θ_(k+1)"),
        (Symbol("p(x_n | mu)") + 1, "p(x_n | mu) + 1"),
        (besselj(a, b), "besselj(a, b)"),
    ],
)
def test_a_message_keeps_subscripts_as_typed_and_never_fails(expr, message):
    assert spelt(expr) == message
