"""Each true claim comes with a slip that the judge must catch."""

import pytest
from sympy import (
    Abs,
    Eq,
    Function,
    Integer,
    Integral,
    Limit,
    Max,
    Min,
    Ne,
    Product,
    Rational,
    S,
    Sum,
    beta,
    binomial,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    polygamma,
    sign,
    sin,
    sqrt,
    symbols,
)  # fmt: skip

from derivations.proof.judge import Verdict, given, judge, unchecked
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.domain import COUNT, POSITIVE, SIZE, UNIT, Domain
from derivations.terms.nodes import At, Indicator, Largest, Median, Partial, SimplexIntegral, Smallest, term
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Minus, Numeral, Over, Power, Terms

a, b, c, j, k, m, n, p, t, v, y, K, N, D, lam, mu, sigma = symbols("a b c j k m n p t v y K N D lambda mu sigma")
x, theta, alpha, counts, eta = map(vector, ["x", "theta", "alpha", "N", "eta"])
ell = Function("ell")
HALF = Rational(1, 2)


def over_k(body):
    return Sum(body, (k, 1, K))


def over_n(body):
    return Sum(body, (n, 1, N))


def upto(last, first=1):
    return Domain(Integer(first), last, integer=True)


def normal(value, mean, variance):
    return exp(-((value - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


BASE = Context({N: SIZE, K: SIZE, k: upto(K), j: upto(K), n: upto(N), p: UNIT})
BASE = BASE.within(dict.fromkeys([a, b, v, lam, sigma, alpha[k]], POSITIVE))
OPEN_DICE = BASE.within({x[n]: upto(K), theta[k]: UNIT}).defining({counts[k]: over_n(Indicator(Eq(x[n], k)))})
DICE = OPEN_DICE.assuming(Eq(over_k(theta[k]), 1))
GAUSS = Context(
    BASE.domains,
    {
        term("p", x[n], given=(mu,)): normal(x[n], mu, sigma**2),
        term("p", D, given=(mu,)): Product(term("p", x[n], given=(mu,)), (n, 1, N)),
        ell(mu): log(term("p", D, given=(mu,))),
        m: over_n(x[n]) / N,
    },
)
TABLE = BASE.within({x[n, k]: COUNT, m: SIZE}).assuming(Eq(over_k(x[n, k]), m))
LARGEST = Largest(x[n], (n, 1, N))
UNIFORM = BASE.within({x[n]: Domain(S.Zero, t), t: Domain(Max(b, LARGEST))})
LAGRANGIAN = over_k(counts[k] * eta[k]) + lam * (1 - over_k(exp(eta[k])))
SQUARES = over_n((x[n] - mu) ** 2)
POISSON = lam**j * exp(-lam) / factorial(j)

# The scope, the left side, the right side, and a slip in the right side.
IDENTITIES = {
    "counts": (DICE, Product(theta[x[n]], (n, 1, N)), Product(theta[k] ** counts[k], (k, 1, K)),
               Product(theta[k] ** counts[K], (k, 1, K))),
    "logarithm": (DICE, log(Product(theta[k] ** counts[k], (k, 1, K))), over_k(counts[k] * log(theta[k])),
                  over_k(theta[k] * log(theta[k]))),
    "total count": (DICE, over_k(counts[k]), N, K),
    "simplex": (DICE, over_k(lam * theta[k]), lam, K * lam),
    "lagrangian": (OPEN_DICE, Partial(LAGRANGIAN, eta[k]), counts[k] - lam * exp(eta[k]),
                   counts[k] + lam * exp(eta[k])),
    "multiplier": (OPEN_DICE, Partial(LAGRANGIAN, lam), 1 - over_k(exp(eta[k])), over_k(exp(eta[k])) - 1),
    "table": (TABLE, over_k(over_n(x[n, k])), N * m, K * m),
    "squares": (GAUSS, SQUARES, over_n((x[n] - m) ** 2) + N * (m - mu) ** 2, over_n((x[n] - m) ** 2) + (m - mu) ** 2),
    "log likelihood": (GAUSS, ell(mu), -N * log(2 * pi * sigma**2) / 2 - SQUARES / (2 * sigma**2),
                       -N * log(2 * pi * sigma) / 2 - SQUARES / (2 * sigma**2)),
    "by a power": (GAUSS, Partial(ell(mu), sigma**2), -N / (2 * sigma**2) + SQUARES / (2 * sigma**4),
                   -N / sigma + SQUARES / sigma**3),
    "mixed": (GAUSS, Partial(ell(mu), mu, sigma**2), N * (mu - m) / sigma**4, N * (m - mu) / sigma**4),
    "stationary": (GAUSS, At(Partial(ell(mu), mu), mu, m), S.Zero, 1 / sigma**2),
    "gamma shift": (BASE, beta(a + 1, b) / beta(a, b), a / (a + b), a / (a + b + 1)),
    "digamma": (BASE, Partial(log(gamma(a)), a, a), polygamma(1, a), polygamma(0, a)),
    "written": (BASE, Over(Terms(a, Minus(b)), Power(b, Numeral("2"))), a / b**2 - 1 / b, a / b**2 + 1 / b),
    "fractions": (BASE, Terms(Numeral("0.1"), Numeral("0.2")), Numeral("0.3"), Rational(3, 10) + Rational(1, 10**90)),
    "sum constraint": (BASE.within({y: COUNT, c: COUNT}).assuming(Eq(N, y + c)), N - y, c, y),
}  # fmt: skip
NUMERICAL = {
    "general constraint": (BASE.assuming(Eq(over_k(exp(eta[k])), 1)), log(over_k(exp(eta[k] + c))), c, K * c),
    "support": (UNIFORM, Max(t, b, x[1]), t, b),
    "indicators": (BASE, Product(Indicator(x[n] < t), (n, 1, N)), Indicator(t > LARGEST),
                   Indicator(Smallest(x[n], (n, 1, N)) < t)),
    "far threshold": (BASE, Max(y, 100) + Min(y, 100), y + 100, Min(y, 100) + 100),
    "absolute": (BASE, sqrt(y**2), Abs(y), y),
    "median": (BASE, over_n(sign(x[n] - Median(x[n], (n, 1, N)))), S.Zero, S.One),
    "region": (BASE.assuming(a > 200), Abs(a - 150), a - 150, 150 - a),
    "all entries": (DICE.assuming(alpha[k] + counts[k] > 1), Abs(alpha[j] + counts[j] - 1), alpha[j] + counts[j] - 1,
                    alpha[j] + counts[j]),
    "other index": (BASE.assuming(Ne(j, k)), Partial(eta[j] ** 2, eta[k]), S.Zero, 2 * eta[j]),
    "limit": (BASE, Limit((a + N * p) / (a + b + N), N, oo), p, a / (a + b)),
    "limit zero": (BASE, Limit(a / (a + N), N, oo), S.Zero, S.One),
    "limit at a point": (BASE, Limit(sin(a * t) / t, t, 0), a, S.One),
    "poisson": (BASE, Sum(j**2 * POISSON, (j, 0, oo)), lam + lam**2, lam**2),
    "geometric": (BASE, Sum(j * p * (1 - p) ** (j - 1), (j, 1, oo)), 1 / p, (1 - p) / p),
    "negative binomial": (BASE, Sum(binomial(j + a - 1, j) * (1 - p) ** j, (j, 0, oo)), p**-a, p**a),
    "slow series": (BASE, Sum(1 / j**2, (j, 1, oo)), pi**2 / 6, Rational(1644934, 10**6) - Rational(1, 10**5)),
    "power tail": (BASE, Sum(beta(a + 1, b + j), (j, 0, oo)), beta(a, b), beta(a + 1, b)),
    "beta": (BASE, Integral(t ** (a - 1) * (1 - t) ** (b - 1), (t, 0, 1)), beta(a, b), beta(a + 1, b)),
    "singular": (BASE, Integral((1 - t) ** Rational(-9, 10), (t, 0, 1)), Integer(10), Numeral("9.996")),
    "gamma": (BASE, Integral(t ** (a - 1) * exp(-b * t), (t, 0, oo)), gamma(a) / b**a, gamma(a) * b**a),
    "sharp": (BASE, Integral(t**3000 * (1 - t) ** 7000, (t, 0, 1)), beta(3001, 7001, evaluate=False),
              beta(3000, 7000, evaluate=False)),
    "very sharp": (BASE, Integral(t**300000 * (1 - t) ** 700000, (t, 0, 1)), beta(300001, 700001, evaluate=False),
                   beta(300001, 700002, evaluate=False)),
    "far peak": (BASE, Integral(t * normal(t, 5000, v / 100), (t, -oo, oo)), Integer(5000), S.Zero),
    "two peaks": (BASE, Integral(normal(t, 0, 1) + normal(t, 50, HALF**6), (t, -oo, oo)), Integer(2), Integer(3)),
    "odd moment": (BASE, Integral((t - mu) * normal(t, mu, v), (t, -oo, oo)), S.Zero, mu),
    "variance": (BASE, Integral(t**2 * normal(t, mu, v), (t, -oo, oo)) - mu**2 - v, S.Zero, v),
    "evidence": (GAUSS, Integral(term("p", D, given=(mu,)), (mu, -oo, oo)),
                 exp(ell(m)) * sqrt(2 * pi * sigma**2 / N), exp(ell(m)) * sqrt(2 * pi * sigma**2)),
    "kink": (BASE, Integral(exp(-Abs(t - mu) / b), (t, -oo, oo)), 2 * b, b),
    "step": (BASE, Integral(Indicator(t > Max(a, b)) / t ** (N + 1), (t, 0, oo)), Max(a, b) ** -N / N, a**-N / N),
    "information": (BASE, Integral(-Partial(log(a * exp(-a * t)), a, a) * a * exp(-a * t), (t, 0, oo)), a**-2, 1 / a),
    "under the integral": (BASE, Partial(Integral(exp(-a * t), (t, 0, oo)), a), -1 / a**2, 1 / a**2),
    "double": (BASE, Integral(normal(t, mu, v / lam) * v ** (-a - 1) * exp(-b / v), (t, -oo, oo), (v, 0, oo)),
               gamma(a) / b**a, gamma(a) / b ** (a + 1)),
    "dirichlet": (DICE, SimplexIntegral(Product(theta[k] ** (alpha[k] - 1), (k, 1, K)), theta, K),
                  Product(gamma(alpha[k]), (k, 1, K)) / gamma(over_k(alpha[k])),
                  gamma(alpha[1]) * gamma(alpha[2]) / gamma(over_k(alpha[k]))),
}  # fmt: skip
CASES = IDENTITIES | NUMERICAL


def verdict(left, relation, right, context=BASE, **extras):
    return judge(Claim(left, Sign(relation), right, **extras), context).verdict


@pytest.mark.parametrize("name", CASES)
def test_true_equation_is_verified(name):
    context, left, right, _ = CASES[name]
    judgement = judge(Claim(left, Sign.EQUAL, right), context)
    assert judgement.verified, judgement


@pytest.mark.parametrize("name", CASES)
def test_slip_is_wrong_with_a_counterexample(name):
    context, left, _, slip = CASES[name]
    judgement = judge(Claim(left, Sign.EQUAL, slip), context)
    assert judgement.verdict is Verdict.WRONG, judgement
    assert {"left side", "right side"} <= set(judgement.counterexample)


def test_counterexample_is_one():
    context = BASE.within({counts[k]: COUNT})
    found = judge(Claim(over_k(counts[k]), Sign.EQUAL, K * counts[K]), context).counterexample
    assert found["left side"] == sum(found[f"N_{i}"] for i in range(1, found["K"] + 1))
    assert found["right side"] == found["K"] * found[f"N_{found['K']}"] != found["left side"]


def test_message_names_a_constraint_only_if_needed():
    assert "Σ_{k=1..K} θ_k = 1" in judge(Claim(over_k(lam * theta[k]), Sign.EQUAL, lam), DICE).message
    assert "using" not in judge(Claim(over_k(2 * theta[k]), Sign.EQUAL, 2 * over_k(theta[k])), DICE).message


def test_wrong_sign_of_a_lagrangian_shows_only_off_its_constraint():
    left, slip = lam * (1 - over_k(theta[k])), lam * (over_k(theta[k]) - 1)
    assert judge(Claim(left, Sign.EQUAL, slip), DICE).verified
    assert verdict(left, "=", slip, OPEN_DICE) == "wrong"


def test_proportionality():
    kernel = Product(theta[k] ** (counts[k] + alpha[k] - 1), (k, 1, K))
    joint = Product(theta[x[n]], (n, 1, N)) * Product(theta[k] ** (alpha[k] - 1) / gamma(alpha[k]), (k, 1, K))
    assert judge(Claim(joint, Sign.PROPORTIONAL, kernel, (theta,)), DICE).verified
    assert verdict(joint, "∝", kernel * theta[1], DICE, variables=(theta,)) == "wrong"
    assert verdict(joint, "∝", kernel, DICE, variables=(alpha,)) == "wrong"
    assert judge(Claim(Product(1 / t, (n, 1, N)) * x[1], Sign.PROPORTIONAL, t**-N, (t,)), UNIFORM).verified


def test_zeros_and_tiny_values_verify_no_proportionality():
    assert verdict(exp(-(10**6) * a), "∝", exp(-(10**7) * a), variables=(a,)) == "wrong"
    assert verdict(Factors(0, a), "∝", Factors(0, a**2), variables=(a,)) == "unchecked"
    assert verdict(S.Zero, "∝", a, variables=(a,)) == "unchecked"
    assert verdict(Indicator(a > b) * a, "∝", a, variables=(a,)) == "wrong"


def test_inequalities():
    assert verdict(log(a), "≤", a - 1) == verdict(a**2 + b**2, ">", 2 * a * b) == "tested"
    assert verdict(a**2, "≥", a) == verdict(a, "<", a) == verdict(a, "<", Integer(30)) == "wrong"
    assert verdict(Partial(ell(mu), mu, mu), "<", S.Zero, GAUSS) == "proved"
    assert verdict(over_n((x[n] - m) ** 2), ">", S.Zero, GAUSS) == "wrong"


@pytest.mark.parametrize("centre", [4, 7, 23])
def test_an_inequality_that_fails_in_a_narrow_region_is_wrong(centre):
    bowl = (a - centre) ** 2 + (b - 2) ** 2 + exp(-(a**2))
    assert verdict(bowl, "≥", Rational(1, 100)) == "wrong"
    assert verdict(bowl, "≥", exp(-2 * a**2)) == "tested"


def test_solutions():
    score = (counts[k] / theta[k] - N, over_k(theta[k]) - 1)
    assert judge(Claim(theta[k], Sign.EQUAL, counts[k] / N, solves=score), OPEN_DICE).verified
    assert verdict(theta[k], "=", counts[k] / K, OPEN_DICE, solves=score) == "wrong"
    score = (Partial(ell(mu), sigma**2),)
    assert judge(Claim(sigma**2, Sign.EQUAL, SQUARES / N, solves=score), GAUSS).verified
    assert verdict(sigma**2, "=", SQUARES / (N + 1), GAUSS, solves=score) == "wrong"


def test_rounded_roots():
    assert verdict(t, "≈", Numeral("1.414"), solves=(t**2 - 2,)) == "tested"
    assert verdict(t, "≈", Minus(Numeral("1.41")), solves=(t**2 - 2,)) == "tested"
    assert verdict(t, "≈", Numeral("1.415"), solves=(t**2 - 2,)) == "wrong"
    assert verdict(t, "≈", Numeral("1.414"), solves=(1 / (t**2 - 2),)) == "unchecked"
    jump = t**2 - 2 + (2 * Indicator(t**2 > 2) - 1) / 2000
    assert verdict(t, "≈", Numeral("1.414"), solves=(jump,)) == "unchecked"


@pytest.mark.parametrize(
    ("value", "good", "bad"),
    [
        (Rational(2, 3), Numeral("0.667"), Numeral("0.666")),
        (Rational(2, 3), Numeral("0.7"), Numeral("0.70")),
        (Rational(1, 1504), Numeral("6.65e-4"), Numeral("6.64e-4")),
        (Rational(1, 1504), Factors(Numeral("6.6"), Power(10, -4)), Factors(Numeral("6.7"), Power(10, -4))),
        (log(HALF), Minus(Numeral("0.693")), Numeral("0.693")),
        (exp(-2000), Numeral("2.58e-869"), Numeral("2.57e-869")),
        (Integral(exp(-(t**2)), (t, 0, 1)), Numeral("0.746824"), Numeral("0.746825")),
    ],
)
def test_rounding(value, good, bad):
    assert (verdict(value, "≈", good), verdict(value, "≈", bad)) == ("tested", "wrong")


def test_approximation_without_digits_is_not_wrong():
    assert verdict(N / (N + 1), "≈", S.One) == verdict(N / (N + 99), "≈", Numeral("1")) == "unchecked"


def test_zero_counts_follow_the_conventions_of_statistics():
    context = DICE.fixing({x: (S.One, S.One), N: Integer(2), K: Integer(2)})
    share = counts[k] / N
    assert judge(Claim(over_k(counts[k] * log(share)), Sign.EQUAL, S.Zero), context).verified
    assert judge(Claim(Product(share ** counts[k], (k, 1, K)), Sign.EQUAL, S.One), context).verified


def test_long_data_are_grouped():
    context = DICE.fixing({x: (S.One, Integer(2), Integer(2), Integer(3)) * 250_000, N: Integer(10**6), K: Integer(3)})
    assert judge(Claim(counts[2] / N, Sign.EQUAL, HALF), context).verified
    assert verdict(Median(x[n], (n, 1, N)), "=", Integer(3), context) == "wrong"


@pytest.mark.parametrize(
    "expr",
    [
        Integral(1 / t, (t, 0, 1)),
        Integral(t / (1 + t**2), (t, -oo, oo)),
        Integral(1 / (t - HALF), (t, 0, 1)),
        Integral(1 / t**2, (t, -1, 2)),
        Integral(exp(t**2 / 1000 - t), (t, 0, oo)),
        Integral(sin(t), (t, 0, oo)),
        Sum(1 / j, (j, 1, oo)),
        Sum((-1) ** j, (j, 0, oo)),
        Sum(2**j, (j, 0, oo)),
        Limit((-1) ** N, N, oo),
        Limit(log(N), N, oo),
        Power(9, Power(9, Power(9, Power(9, 9)))),
        factorial(Power(10, Power(10, 10))),
        Sum(1 / j, (j, 1, 10**12)),
        Numeral("1e999999999"),
        Partial(exp(t), *[t] * 40),
        log(-a),
        ell(a),
        term("p", D),
    ],
    ids=range(19),
)
def test_what_has_no_value_within_reach_is_unchecked(expr):
    assert verdict(expr, "=", expr) == "unchecked"


def test_circular_definitions_and_impossible_conditions_are_unchecked():
    assert "circular" in judge(Claim(y, Sign.EQUAL, y), Context(definitions={y: c + 1, c: y})).message
    assert verdict(a, "=", a, BASE.assuming(a**2 + a < 0)) == "unchecked"


def test_given_and_unchecked_are_not_verified():
    assert not given().verified
    assert not unchecked("unreadable").verified


@pytest.mark.parametrize("name", IDENTITIES)
def test_algebra_is_proved(name):
    context, left, right, _ = IDENTITIES[name]
    assert verdict(left, "=", right, context) == "proved"


def test_conjugacy_and_solutions_are_proved():
    joint = term("p", D, given=(mu,)) * normal(mu, c, v)
    precision = N / sigma**2 + 1 / v
    posterior = normal(mu, (N * m / sigma**2 + c / v) / precision, 1 / precision)
    assert verdict(joint, "∝", posterior, GAUSS, variables=(mu,)) == "proved"
    assert verdict(mu, "=", m, GAUSS, solves=(Partial(ell(mu), mu),)) == "proved"


def test_what_holds_only_at_the_sizes_tried_is_not_proved():
    assert verdict(Indicator(Eq(N**2, 1369)), "=", S.Zero) != "proved"
    assert verdict(Product(N - j, (j, 1, 500)), "=", S.Zero) == "tested"


def test_huge_numbers_do_not_reach_sympy():
    tower = Power(9, Power(9, 9))
    assert verdict(Factors(a, tower), "=", Factors(tower, a)) == "tested"


def test_an_integral_needs_the_condition_under_which_it_converges():
    mean = Integral(a * t**-a, (t, 1, oo))
    assert verdict(mean, "=", a / (a - 1)) == "unchecked"
    assert verdict(mean, "=", a / (a - 1), BASE.assuming(a > 1)) == "tested"


def test_digits_of_an_integral():
    area = Integral(exp(-(t**2)), (t, 0, 1))
    assert verdict(area, "≈", Numeral("0.7468241")) == "tested"
    assert verdict(area, "≈", Numeral("0.74682414")) == "wrong"
    assert verdict(area, "≈", Numeral("0.746824132812427")) == "unchecked"


def test_a_close_call_is_no_tie():
    assert verdict(1 - exp(-50 * a), "<", S.One) == "proved"
    assert verdict(log(N), ">", S.Zero) == "wrong"


def test_long_fractions_fall_back_to_many_digits():
    assert verdict(Sum(binomial(3000, j) / 2**j, (j, 0, 3000)), "=", Rational(3, 2) ** 3000) == "tested"
