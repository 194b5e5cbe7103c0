import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.naive_bayes import BernoulliNB
from sympy import Rational

from derivations.errors import InputError
from derivations.inference.classifier import lessons
from derivations.inference.classifier.lessons import GENERAL_TOPICS, classify, general
from derivations.inference.classifier.model import COIN, DIE, N, class_count, feature_count
from derivations.inference.classifier.worksheet import Priors
from derivations.inference.core.board import UnverifiedStepError
from derivations.phrases import Phrase
from derivations.proof.derivation import Table
from derivations.proof.judge import Verdict, judge
from derivations.reading.data.examples import Examples, read_table
from derivations.terms.claim import Sign

SMALL = read_table("class,u,v\nA,1,0\nA,1,1\nA,1,0\nB,0,1\nB,1,1")


def drawn(seed, examples, features, classes):
    """Labels in order of first appearance, which is scikit-learn's order too."""
    random = np.random.default_rng(seed)
    y = np.r_[np.arange(classes), random.integers(classes, size=examples - classes)]
    x = random.random((examples, features)) < random.uniform(0.2, 0.8, (classes, features))[y]
    table = Examples("class", tuple(f"f{j}" for j in range(features)), tuple(map(str, y)), tuple(map(bytes, x)))
    return table, x, y, tuple(random.random(features) < 0.5)


def sentences(solution, topic):
    parts = next(derivation.parts for derivation in solution.derivations if derivation.topic == topic)
    return {part.key: part.gaps for part in parts if isinstance(part, Phrase)}


@pytest.mark.parametrize(
    ("seed", "shape", "alpha", "pseudo"),
    [
        (1, (6, 1, 2), (1,), 1),
        (2, (12, 4, 3), (1, 2, 3), Rational(1, 2)),
        (3, (40, 9, 4), (Rational(1, 10),), 3),
        (4, (25, 14, 2), (5, 1), Rational(1, 100)),
    ],
)
def test_smoothing_agrees_with_scikit_learn(seed, shape, alpha, pseudo):
    table, x, y, case = drawn(seed, *shape)
    results = classify(table, Priors(alpha, pseudo, pseudo), case).results
    # BernoulliNB smooths only the features, so it is handed the smoothed class prior.
    weights = np.bincount(y) + np.array(alpha, dtype=float)
    reference = BernoulliNB(alpha=float(pseudo), class_prior=weights / weights.sum()).fit(x, y)
    assert results["counts"]["N"].value == reference.class_count_.tolist()
    assert results["counts"]["M"].value == reference.feature_count_.T.tolist()
    np.testing.assert_allclose(results["posterior_mean"]["theta"].value, np.exp(reference.feature_log_prob_.T))
    np.testing.assert_allclose(results["predictive"].value, reference.predict_proba([case])[0], rtol=1e-10)
    assert sum(results["predictive"].exact) == 1


@pytest.mark.parametrize("seed", [5, 6, 7])
def test_maximum_likelihood_agrees_with_scikit_learn(seed):
    table, x, y, case = drawn(seed, 120, 4, 3)
    results = classify(table, case=case).results
    reference = BernoulliNB(alpha=0, force_alpha=True).fit(x, y)
    np.testing.assert_allclose(results["mle"]["pi"].value, np.exp(reference.class_log_prior_))
    np.testing.assert_allclose(results["mle"]["theta"].value, np.exp(reference.feature_log_prob_.T))
    np.testing.assert_allclose(results["plug_in"].value, reference.predict_proba([case])[0])


def test_a_large_table_agrees_with_scikit_learn_and_shows_its_leaders():
    table, x, y, case = drawn(8, 3000, 400, 12)
    solution = classify(table, case=case)
    reference = BernoulliNB(class_prior=(np.bincount(y) + 1) / 3012).fit(x, y)
    chances = reference.predict_proba([case])[0]
    assert solution.results["counts"]["M"].value == reference.feature_count_.T.tolist()
    np.testing.assert_allclose(solution.results["predictive"].value, chances, rtol=1e-9)
    plug_in = BernoulliNB(alpha=0, force_alpha=True).fit(x, y).predict_proba([case])[0]
    np.testing.assert_allclose(solution.results["plug_in"].value, plug_in, rtol=1e-9)
    *estimates, underflow = (part for each in solution.derivations for part in each.parts if isinstance(part, Table))
    assert {(len(each.rows), len(each.header)) for each in estimates} == {(9, 5)}
    assert underflow.header[1:] == tuple(map(str, np.argsort(-chances)[:4]))


def test_a_wrong_count_in_a_large_table_is_refused():
    table, *_ = drawn(9, 5000, 2, 2)
    (size, first, second), other = table.counts
    vars(table)["counts"] = ((size, first + 1, second), other)
    with pytest.raises(UnverifiedStepError, match="is wrong"):
        classify(table)


def test_a_class_may_be_too_improbable_for_a_float():
    names = tuple(f"f{j}" for j in range(500))
    table = Examples("class", names, ("A", "B") * 9, (bytes([1] * 500), bytes(500)) * 9)
    results = classify(table, case=[True] * 500).results
    assert results["predictive"].exact[1] == Rational(1, 10**500 + 1)


def test_unequal_pseudo_counts_go_to_presence_and_absence():
    results = classify(SMALL, Priors((1, 2), present=2, absent=3), (True, False)).results
    assert results["posterior_mean"]["pi"].exact == (Rational(1, 2), Rational(1, 2))
    assert results["posterior_mean"]["theta"].exact[0] == (Rational(5, 8), Rational(3, 7))
    a, b = Rational(5, 8) * Rational(5, 8), Rational(3, 7) * Rational(3, 7)
    assert results["predictive"].exact == (a / (a + b), b / (a + b))


def test_a_zero_count_rules_a_class_out_until_it_is_smoothed():
    solution = classify(SMALL, case=(True, False))
    assert solution.results["plug_in"].exact == (1, 0)
    assert sentences(solution, "plug_in")["classified.always_seen"] == {"name": "B", "feature": "v"}
    assert min(solution.results["predictive"].exact) > 0


def test_maximum_likelihood_has_no_answer_if_every_class_is_ruled_out():
    solution = classify(SMALL, case=(False, False))
    assert solution.results["plug_in"].value is None
    assert solution.results["plug_in"].note.key in sentences(solution, "plug_in")
    assert sum(solution.results["predictive"].exact) == 1


def test_a_tie_names_every_winner():
    solution = classify(read_table("class,u\nA,1\nA,0\nB,1\nB,0"), case=(True,))
    assert len(sentences(solution, "smoothed")["classified.tie"]["names"]) == 2


def test_the_direct_product_underflows_and_the_logarithms_do_not():
    solution = classify(SMALL, case=(True, True))
    (table,) = (part for part in solution.derivations[-1].parts if isinstance(part, Table))
    assert table.rows[1][1:] == (0, 0)
    shown = [float(step.claim.right.digits) for step in table.rows[-1][1:]]
    assert shown == pytest.approx(solution.results["predictive"].value, rel=1e-3)


def test_without_a_case_there_are_only_estimates():
    assert set(classify(SMALL).results) == {"classes", "features", "counts", "mle", "posterior_mean"}


@pytest.mark.parametrize(
    ("priors", "case"), [(Priors((1, 1, 1)), None), (Priors(present=0), None), (Priors((-1,)), None), (None, (True,))]
)
def test_priors_and_case_must_fit_the_table(priors, case):
    with pytest.raises(InputError):
        classify(SMALL, priors, case)


@pytest.mark.parametrize("topic", GENERAL_TOPICS)
def test_a_general_topic_is_proved_with_every_size_symbolic(topic):
    steps = list(general(topic).steps)
    assert {step.judgement.verdict for step in steps} <= {Verdict.GIVEN, Verdict.PROVED}
    assert any(step.judgement.verified for step in steps)
    assert not any(step.context.values for step in steps)


@pytest.mark.parametrize("topic", ["likelihood", "factorisation", "mle", "log_sum_exp"])
def test_a_doubled_result_is_refused(topic):
    assert general(topic).results
    for step in general(topic).results:
        assert step.claim.sign is Sign.EQUAL
        assert judge(replace(step.claim, right=2 * step.claim.right), step.context).verdict is Verdict.WRONG


def squared(kernel):
    return replace(kernel, terms={function: 2 * power for function, power in kernel.terms.items()})


def with_all_examples(found):
    return replace(found, distribution=found.distribution.substituted({class_count: N}))


@pytest.mark.parametrize(
    ("topic", "unknown", "field", "spoil"),
    [
        ("likelihood", COIN, "likelihood", squared),
        ("factorisation", DIE, "likelihood", squared),
        ("mle", COIN, "mle", lambda right: feature_count / N),
        ("mle", DIE, "mle", lambda right: class_count / (N + 1)),
        ("posterior", COIN, "conditional", with_all_examples),
        ("predictive", COIN, "mean", lambda right: right.xreplace({class_count: N})),
        ("predictive", DIE, "mean", lambda right: class_count / N),
    ],
)
def test_a_wrong_result_for_the_die_or_a_coin_is_refused(monkeypatch, topic, unknown, field, spoil):
    general(topic)  # so that the topics before it are right
    monkeypatch.setitem(vars(unknown), field, spoil(getattr(unknown, field)))
    with pytest.raises(UnverifiedStepError, match="is wrong"):
        lessons._general.__wrapped__(topic)
