"""The two models of the course: against their known closed forms, against SciPy, and with their steps broken."""

from math import prod

import pytest
from msgspec.structs import replace
from scipy import stats
from sympy import (
    Basic,
    Indexed,
    Rational,
    Symbol,
    beta,
    binomial,
    gamma,
    gammasimp,
    preorder_traversal,
    simplify,
    symbols,
)

from derivations import solve
from derivations.proof.judge import Verdict, judge
from derivations.terms.symbols import name_of
from derivations.terms.written import Minus, Power, Terms, plain

a, b, N, N_0, N_1, M, M_1 = symbols("a b N N_0 N_1 M M_1")
ALPHAS, COUNTS = symbols("alpha_1:4"), symbols("N_1:4")
A, TOTAL = sum(ALPHAS), sum(COUNTS)


@pytest.fixture(scope="module")
def coin():
    return solve("theta ~ Beta(a, b); x ~ Bernoulli(theta)", [1, 0, 1, 1, 1], set={"a": 2, "b": 3.5}, at=0)


@pytest.fixture(scope="module")
def dice():
    return solve("theta ~ Dirichlet(alpha); x ~ Categorical(theta)", [1, 3, 3, 1, 3], set={"alpha": [2, 3, 4]}, at=3)


def steps(solved, topic):
    (derivation,) = (derivation for derivation in solved.derivations if derivation.topic == topic)
    return list(derivation.steps)


def is_zero(difference):
    return simplify(gammasimp(difference.replace(beta, lambda x, y: gamma(x) * gamma(y) / gamma(x + y)))) == 0


def second_of_three(expr):
    """The formula for K = 3 and k = 2, with a symbol for each entry."""
    expr = expr.subs(Symbol("K"), 3).doit().subs(Symbol("k"), 2).doit().subs(N, TOTAL)
    return expr.xreplace({entry: Symbol(f"{name_of(entry)}_{entry.indices[0]}") for entry in expr.atoms(Indexed)})


@pytest.mark.parametrize(
    ("result", "known"),
    [
        (lambda s: s.posterior["parameters"]["a"], a + N_1),
        (lambda s: s.posterior["parameters"]["b"], b + N_0),
        (lambda s: s.posterior_mean["theta"], (a + N_1) / (a + b + N)),
        (lambda s: s.posterior_variance["theta"], (a + N_1) * (b + N_0) / ((a + b + N) ** 2 * (a + b + N + 1))),
        (lambda s: s.evidence, beta(a + N_1, b + N_0) / beta(a, b)),
        (lambda s: s.evidence_of_counts, binomial(N, N_1) * beta(a + N_1, b + N_0) / beta(a, b)),
        (lambda s: s.predictive, (b + N_0) / (a + b + N)),
        (lambda s: s.prior_weight, (a + b) / (a + b + N)),
        (lambda s: s.future, binomial(M, M_1) * beta(a + N_1 + M_1, b + N_0 + M - M_1) / beta(a + N_1, b + N_0)),
    ],
)
def test_the_coin_has_its_known_closed_forms(coin, result, known):
    assert is_zero((result(coin).expr - known).subs(N, N_0 + N_1))


def test_the_mode_of_the_coin_is_the_known_one_inside_and_an_end_otherwise(coin):
    inside, *ends = (case.expr for case in coin.map["theta"].expr.args)
    assert is_zero((inside - (a + N_1 - 1) / (a + b + N - 2)).subs(N, N_0 + N_1))
    assert ends == [0, 1]


SHARE = (ALPHAS[1] + COUNTS[1]) / (A + TOTAL)
RISEN = prod(gamma(alpha + count) / gamma(alpha) for alpha, count in zip(ALPHAS, COUNTS, strict=True))


@pytest.mark.parametrize(
    ("result", "known"),
    [
        (lambda s: s.posterior["parameters"]["alpha"], ALPHAS[1] + COUNTS[1]),
        (lambda s: s.posterior_mean["theta"], SHARE),
        (lambda s: s.posterior_variance["theta"], SHARE * (1 - SHARE) / (A + TOTAL + 1)),
        (lambda s: s.map["theta"], (ALPHAS[1] + COUNTS[1] - 1) / (A + TOTAL - 3)),
        (lambda s: s.evidence, gamma(A) / gamma(A + TOTAL) * RISEN),
        (lambda s: s.predictive, SHARE),
        (lambda s: s.prior_weight, A / (A + TOTAL)),
    ],
)
def test_the_dice_have_their_known_closed_forms(dice, result, known):
    assert (second_of_three(result(dice).expr) / known).factor(deep=True) == 1


def test_the_rule_of_succession_adds_one_to_every_count(coin, dice):
    assert is_zero(plain(steps(coin, "succession")[-1].claim.right) - (N_1 + 1) / (N + 2))
    assert is_zero(second_of_three(plain(steps(dice, "succession")[-1].claim.right)) - (COUNTS[1] + 1) / (TOTAL + 3))


def test_the_coin_agrees_with_scipy(coin):
    posterior = stats.beta(6, 4.5)
    assert coin.posterior_mean["theta"].exact == Rational(4, 7)
    assert coin.posterior_variance["theta"].value == pytest.approx(posterior.var())
    ends = [coin.credible_interval["theta"][side].value for side in ("lower", "upper")]
    assert ends == pytest.approx(posterior.interval(0.95), rel=1e-8)
    assert coin.evidence_of_counts.value == pytest.approx(stats.betabinom.pmf(4, 5, 2, 3.5))
    assert coin.future_family == "BetaBinomial"
    three_of_seven = coin.future.expr.subs({a: 2, b: 3.5, N_1: 4, N_0: 1, N: 5, M: 7, M_1: 3})
    assert float(three_of_seven) == pytest.approx(stats.betabinom.pmf(3, 7, 6, 4.5))


def test_the_dice_agree_with_scipy(dice):
    posterior = stats.dirichlet([4, 3, 7])
    assert dice.posterior_mean["theta"].value == pytest.approx(posterior.mean())
    assert dice.posterior_variance["theta"].value == pytest.approx(posterior.var())
    assert dice.credible_interval["theta"]["upper"].value == pytest.approx(
        stats.beta.ppf(0.975, [4, 3, 7], [10, 11, 7])
    )
    assert dice.evidence_of_counts.value == pytest.approx(stats.dirichlet_multinomial.pmf([2, 0, 3], [2, 3, 4], 5))
    assert dice.predictive.exact == Rational(1, 2)


def test_rows_of_counts_agree_with_scipy():
    model, rows = "theta ~ Dirichlet(alpha); x ~ Multinomial(5, theta)", [[3, 2, 0], [1, 1, 3]]
    solved = solve(model, rows, set={"alpha": [1, 2, 3]}, at=[1, 2, 2], show="predictive")
    assert solved.predictive.value == pytest.approx(stats.dirichlet_multinomial.pmf([1, 2, 2], [5, 5, 6], 5))


def wrong_sign(part):
    return Terms(*part.args[:-1], Minus(part.args[-1])) if isinstance(part, Terms) else None


def wrong_index(part):
    if isinstance(part, Indexed) and name_of(part) == "N":
        return part.base[Symbol("K")]
    return N_0 if part == N_1 else None


def wrong_exponent(part):
    return Power(part.args[0], Terms(part.args[1], 1)) if isinstance(part, Power) else None


@pytest.mark.parametrize("slip", [wrong_sign, wrong_index, wrong_exponent])
@pytest.mark.parametrize("model", ["coin", "dice"])
def test_the_judge_catches_a_slip_in_a_generated_step(request, model, slip):
    (step,) = (s for s in steps(request.getfixturevalue(model), "posterior") if s.reason.key == "posterior.collect")
    assert judge(step.claim, step.context).verified
    part = next(p for p in preorder_traversal(step.claim.right) if isinstance(p, Basic) and slip(p) is not None)
    judgement = judge(replace(step.claim, right=step.claim.right.xreplace({part: slip(part)})), step.context)
    assert judgement.verdict is Verdict.WRONG
    assert judgement.counterexample
