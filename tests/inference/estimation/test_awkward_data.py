"""Models and data with no estimate, with one on the boundary, or that must be refused."""

import pytest

from derivations import solve
from derivations.errors import InputError


@pytest.mark.parametrize(
    ("model", "data", "why"),
    [
        ("x ~ Normal(a + b, 1)", "1,2", "maximum.not_identifiable"),
        ("x ~ Uniform(a, a + 1)", "0.2,0.7", "maximum.flat"),
        ("x ~ Bernoulli(1/(1 + exp(-eta)))", "1,1,1", "example.no_maximum"),
        ("x ~ Uniform(a, b)", "2", "example.no_maximum"),
        ("x ~ Gamma(a, b)", "2,2,2", "example.no_maximum"),
        ("x ~ Lomax(a, s)", "0.8,2.5,1.1,3.2,0.4", "example.no_maximum"),
        ("x ~ Cauchy(m, 1)", "-5,5", "example.not_unique"),
    ],
)
def test_no_estimate_is_invented(model, data, why):
    estimates = solve(model, data=data, show="mle").mle.values()
    assert {(estimate.value, estimate.note.key) for estimate in estimates} == {(None, why)}


@pytest.mark.parametrize(
    ("model", "data", "end"),
    [
        ("x ~ Normal(a, 1); a >= 0", "-1,-2,0.5", 0),
        ("x ~ Bernoulli(a); 0 <= a <= 1/2", "1,1,0", 0.5),
        ("x ~ Poisson(a)", "0,0", 0),
    ],
)
def test_an_estimate_on_the_boundary_has_no_standard_error(model, data, end):
    solved = solve(model, data=data, show="information")
    assert solved.mle["a"].value == end
    assert solved.standard_error["a"].value is None
    assert solved.standard_error["a"].note.key == "information.at_an_end"


@pytest.mark.parametrize(
    ("model", "given", "message"),
    [
        ("x ~ density(c*(1 + x^3)) on 0 < x < 1; c > 0", {}, "integrates to 5 c/4, not to 1"),
        ("x ~ density(exp(-x^2/c)) on x > 0; c > 0", {}, "integrates to .*, not to 1"),
        ("x ~ density(2*exp(m - x - exp(m - x))) on -oo < x < oo", {}, "integrates to"),
        ("x ~ density(c/x) on x > 1; c > 0", {}, "integrates to"),
        ("x ~ mass(p^x) on x = 0, 1, ...; 0 < p < 1", {}, "sums to"),
        ("x ~ Categorical([p, p, 1 - p])", {}, r"to p \+ 1"),
        ("x ~ density((1 + c*x)/2) on -1 < x < 1", {}, "can be negative"),
        ("x ~ Geometric(p)", {"data": "2,0"}, "observation 2 is 0, outside the support"),
        ("x ~ Poisson(m)", {"data": "1.5"}, "whole number"),
        ("x ~ Uniform(0, b)", {"data": "1,-1"}, "observation 2 is -1"),
        ("x ~ Uniform(a, a + 1)", {"data": "0.4,3.2"}, "need both a ≤ 0.4 and a ≥ 2.2"),
        ("x ~ Multinomial(4, p)", {"data": "1,1,1"}, "adds up to 3"),
        ("x ~ Categorical(p)", {"data": "1,2"}, "how many categories"),
        ("x ~ Bernoulli(p)", {"data": "1", "counts": "1:1"}, "not both"),
        ("x ~ Normal(m, v)", {"set": {"v": -1}}, "-1 is not allowed"),
        ("y_n ~ Poisson(r*t_n); known t", {"data": "1,2,3", "set": {"t": "1,2"}}, "2 values are given"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, given, message):
    with pytest.raises(InputError, match=message):
        solve(model, **given)
