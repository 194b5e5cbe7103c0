"""Long data, steep tails, jumps and listed values, from the model's text to its numbers."""

import numpy as np
import pytest
from scipy import stats

from derivations import solve
from derivations.errors import InputError

DATA = np.random.default_rng(1).gamma(3, 2, 100_000).round(6)
TEXT = "\n".join(f"{value:.6f}" for value in DATA)


@pytest.mark.parametrize(
    ("model", "name", "value"),
    [
        ("x ~ Normal(mu, v)", "v", DATA.var()),
        ("x ~ Gamma(a, b)", "a", stats.gamma.fit(DATA, floc=0)[0]),
        ("x ~ LogNormal(m, 1)", "m", np.log(DATA).mean()),
        ("x ~ Laplace(m, 1)", "m", np.median(DATA)),
    ],
)
def test_estimates_from_many_distinct_observations(model, name, value):
    assert solve(model, data=TEXT, show="mle").mle[name].value == pytest.approx(value, rel=1e-7)


@pytest.mark.parametrize("stray", ["-1", "2.5"])
def test_one_impossible_value_among_many_is_found(stray):
    with pytest.raises(InputError, match="observation 2001 "):
        solve("x ~ Poisson(a)", data="\n".join([*map(str, range(2000)), stray, "7"]))


def test_the_gumbel_has_a_standard_error():
    assert "0.5774" in str(solve("x ~ density(exp(-(x-mu)-exp(-(x-mu))))", data="1,2,3")).split("se(")[-1].split("○")[0]


def test_a_kink_in_the_logarithm_of_the_data():
    solved = solve("x ~ density(exp(-abs(log(x)-mu))/(2*x)) on x>0", data="1,2,5")
    assert solved.mle["mu"].value == pytest.approx(np.log(2))


def test_a_mode_at_a_jump():
    model = "theta ~ 0.5*Uniform(0,0.5) + 0.5*Uniform(0,1); x ~ Bernoulli(theta)"
    assert solve(model, data="1,1,0,1,0", show="map").map["theta"].value == pytest.approx(0.5)


def test_a_prior_on_one_value():
    assert solve("theta ~ Discrete({0.5: 1}); x ~ Bernoulli(theta)", data="1,0").evidence.value == 0.25


def test_an_end_that_is_a_product():
    solved = solve("x_n ~ Uniform(0, theta*t_n); known t", data="1,3", set={"t": "1,2"}, show="mle")
    assert solved.mle["theta"].value == 1.5


def test_a_number_of_trials_that_is_drawn():
    # The failures are Poisson too, and independent of the successes.
    solved = solve("n ~ Poisson(5); x ~ Binomial(n, 0.5)", data="2")
    assert solved.posterior_mean["n"].value == pytest.approx(2 + 2.5)


def test_few_values_in_many_spellings_are_added_exactly():
    spellings = [
        f"{'0' * before}{value}.{'0' * after}" for value in (1, 2) for before in range(30) for after in range(30)
    ]
    assert str(solve("x ~ Poisson(a)", data="\n".join(spellings), show="mle").mle["a"].exact) == "3/2"


def test_what_builds_on_a_numerical_estimate_is_not_shown_as_a_fraction():
    shown = str(solve("x ~ Gamma(k, rate=r)", data="1.2, 3.4, 2.2, 0.8", show="mle, example"))
    assert "r̂ ≈ 1.849" in shown


@pytest.mark.parametrize(
    ("model", "data", "estimate"),
    [
        ("theta ~ Pareto(5, 2); x ~ Uniform(0, theta)", "1.2, 0.7, 3.4", "17/5"),
        ("theta ~ Uniform(0.4, 0.6); x ~ Bernoulli(theta)", "1, 1, 1, 1, 0", "4/5"),
        ("theta ~ Gamma(2, 1); x ~ Normal(theta, 1)", "-1, -2, 0.5", "-5/6"),
        ("theta ~ Uniform(0.4, 0.6); x ~ Bernoulli(theta); theta <= 0.7", "1, 1, 1, 1, 0", "7/10"),
    ],
)
def test_the_support_of_a_prior_does_not_bound_the_mle(model, data, estimate):
    assert str(solve(model, data=data, show="mle").mle["theta"].exact) == estimate


@pytest.mark.parametrize(
    ("model", "data", "topic"),
    [
        ("x ~ Cauchy(m, 1)", "-1, 0, 1", "mle"),
        ("x ~ Cauchy(m, s)", "-2, -1, 0, 1, 2", "mle"),
        ("m ~ Laplace(0, 1); x ~ Normal(m, 1)", "0.3, -0.1, 0.4", "map"),
    ],
)
def test_a_numerical_estimate_can_be_zero(model, data, topic):
    assert solve(model, data=data, show=topic).results[topic]["m"].value == 0


@pytest.mark.parametrize("unit", ["", "e-6"])
def test_an_estimate_is_found_where_powers_of_the_data_leave_the_floats(unit):
    lives = [1510, 1490, 1523, 1502, 1480, 1499]
    found = solve("x ~ Weibull(k, s)", data=[f"{life}{unit}" for life in lives], show="mle").mle["k"].value
    assert found == pytest.approx(stats.weibull_min.fit(np.divide(lives, 1500), floc=0)[0], rel=1e-4)


def test_a_narrow_interval_is_shown_with_digits_that_part_its_ends():
    model = "mu ~ Normal(170, 100); x ~ Normal(mu, 0.01)"
    shown = str(solve(model, data="170.1, 170.3, 170.2", show="credible_interval, example"))
    assert "170.09" in shown and "170.31" in shown
