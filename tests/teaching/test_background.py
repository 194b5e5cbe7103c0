"""A reader meets no step that rests on a fact, a name or a case that the page has not given."""

from functools import cache

import pytest

from derivations import notes, solve
from derivations.families.catalogue import FAMILIES
from derivations.notation import text
from derivations.proof.derivation import Display
from derivations.proof.judge import Verdict
from derivations.teaching.pages import background

COIN = "theta ~ Beta(a, b); x ~ Bernoulli(theta)"
POISSON = "lambda ~ Gamma(a, b); x ~ Poisson(lambda)"
DICE = "theta ~ Dirichlet(alpha); x ~ Categorical(theta)"
NORMAL = "v ~ InverseGamma(a, b); mu ~ Normal(m, v/k); x ~ Normal(mu, v)"
BUS = "theta ~ Pareto(b, a); x ~ Uniform(0, theta)"
WITH_FORMULAS = [family for family in FAMILIES.values() if background._has_a_formula(family)]


@cache
def page(model, show, detail="normal"):
    return " ".join(str(solve(model, show=show, detail=detail)).split())


def rows(*arguments, **options):
    return [step for derivation in solve(*arguments, **options).derivations for step in derivation.steps]


@pytest.mark.parametrize("family", WITH_FORMULAS, ids=lambda each: each.name)
@pytest.mark.parametrize("fact", [background._integral, background._density])
def test_the_integral_and_the_density_of_every_family_are_proved(fact, family):
    displays = [part for part in background.Background()._once((fact, family)) if isinstance(part, Display)]
    assert {step.judgement.verdict for display in displays for step in display.steps} == {Verdict.PROVED}


@pytest.mark.parametrize(
    ("model", "show", "fact", "use"),
    [
        (COIN, "posterior_mean, posterior_variance", "B(a, b) = Γ(a) Γ(b)/Γ(a + b)", "write with gamma functions"),
        (COIN, "posterior_mean, posterior_variance", "Γ(z + 1) = z Γ(z)", "cancel the gamma functions"),
        (COIN, "posterior, evidence", "u^(a − 1) (1 − u)^(b − 1) du = B(a, b)", "a density integrates to 1"),
        (COIN, "future", "BetaBinomial(u | n, a, b) =", "recognise the family"),
        (POISSON, "predictive", "q^r Γ(u + r) (1 − q)^u/(Γ(r) u!)", "recognise the family"),
        (DICE, "posterior_mean", "uₖ^(αₖ − 1) du =", "Dirichlet kernel"),
        (DICE, "posterior_mean", "all entries but the last", "∫_{S_K}"),
        (DICE, "counts", "for the list of all the counts", "add over the sequences"),
        (NORMAL, "posterior", "exp(−(A/2) u² + C u) du = √(2 π/A) e^(C²/(2 A))", "Normal kernel"),
        ("x ~ Gamma(theta, 1)", "likelihood", "xₙ = e^(log xₙ)", "multiply out, drop constants"),
    ],
)
def test_a_fact_is_stated_once_before_its_first_use(model, show, fact, use):
    shown = page(model, show)
    assert shown.count(fact) == 1
    assert shown.index(fact) < shown.index(use)


def test_a_brief_page_and_a_family_that_the_model_has_spelt_out_get_no_fact():
    assert "We shall" not in page(COIN, "posterior_mean, future", "brief")
    assert "We shall meet" not in page(COIN, "model, information")
    assert "We shall meet the Beta distribution" in page(COIN, "information")


@pytest.mark.parametrize(
    ("model", "show", "said"),
    [
        (COIN, "likelihood", "It is sufficient if, once it is known"),
        (COIN, "mle", "If N₁ = 0, there is no interior maximum: the function falls"),
        (COIN, "mle", "If N₀ = 0, there is no interior maximum: the function rises"),
        (POISSON, "mle", "If x̄ = 0, there is no interior maximum: the function falls"),
        ("x ~ Geometric(p)", "mle", "If x̄ = 1, there is no interior maximum: the function rises"),
        (BUS, "model", "The prior is zero unless θ ≥ b. Throughout, θ > 0"),
        (BUS, "posterior", "For θ ≥ max(b, "),
        (DICE, "map", "With two categories that is one end of the range"),
    ],
)
def test_the_page_says(model, show, said):
    assert said in page(model, show)


@pytest.mark.parametrize("model", ["x ~ Exponential(r)", "x ~ Normal(0, v)", "x ~ Normal(m, 1)"])
def test_nothing_is_said_of_an_end_that_is_not_in_the_range(model):
    assert "no interior maximum" not in page(model, "mle")


@pytest.mark.parametrize(
    ("model", "show", "reason"),
    [
        (COIN, "mle", "a fraction is zero when its numerator is"),
        (POISSON, "mle", "only this factor can be zero"),
        (BUS, "mle", "the indicator is 1 there; the log of a power"),
        (COIN, "map", "exponentiate"),
        (NORMAL, "posterior", "insert, multiply out the squares, take the constants out"),
        (DICE, "posterior_mean", "only one factor differs: divide out the old, put in the new"),
    ],
)
def test_a_proved_row_has_the_reason(model, show, reason):
    assert {step.judgement.verdict for step in rows(model, show=show) if str(step.reason) == reason} == {Verdict.PROVED}


def test_a_worked_example_spells_out_beta_functions_and_hedges_only_what_is_rounded():
    shown = " ".join(str(solve(COIN, [1, 0, 1, 1], set={"a": 3, "b": 2})).split())
    assert "(5! · 2!/8!)/(2! · 1!/4!) = 1/14" in shown
    assert "The estimate of θ is 0.75." in shown
    assert "gives the prior mean a weight of about 0.5556," in shown


@pytest.mark.parametrize(("shapes", "verdict"), [(("2", "3"), Verdict.PROVED), (("1/2", "3/2"), Verdict.TESTED)])
def test_a_weight_is_as_strong_as_the_evidences_that_it_uses(shapes, verdict):
    model = "theta ~ 0.5*Beta({0}, {0}) + 0.5*Beta({1}, {1}); x ~ Bernoulli(theta)".format(*shapes)
    example = solve(model, [1, 0, 1], show="posterior, example").derivations[-1]
    verdicts = {text(step.claim.left): step.judgement.verdict for step in example.steps}
    assert verdicts["Z₁"] is verdicts["w₁"] is verdict


def test_a_column_of_the_summary_stays_out_of_a_worked_example(tmp_path):
    blocks = (f"model: {COIN}\ndata: 1, 0, 1\nset: a=3, b=2\nshow: posterior, example", "summary: mle")
    (tmp_path / "coin.md").write_text("# Coin\n\n" + "\n".join(f"```derive\n{block}\n```\n" for block in blocks))
    notes(tmp_path / "coin.md", output=tmp_path / "out", formats="md")
    built = (tmp_path / "out" / "coin.md").read_text(encoding="utf-8")
    assert r"\frac{N_1}{N}" in built
    assert r"\hat{\theta}" not in built
