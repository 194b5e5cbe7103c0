"""D-separation, on the models of the course."""

import pytest
from sympy import Eq, Product, Symbol, Tuple, symbols

from derivations.inference.classifier.model import FEATURES, MODEL, is_c, new_feature, new_label, theta
from derivations.models.independence import independence, over_plate
from derivations.reading.models.model import read_model
from derivations.terms.assumption import Assumption, Independent, Origin

mu, v, m, new = symbols("mu v m xtilde")
NORMAL = read_model("mu ~ Normal(0, 1); v ~ InverseGamma(2, 2); x ~ Normal(mu, v)")
CHAIN = read_model("m ~ Normal(0, 1); mu ~ Normal(m, 1); x ~ Normal(mu, 1)")
D = NORMAL.data


def test_a_new_observation_is_independent_of_the_data_given_all_the_unknowns():
    fact = independence(NORMAL, [Eq(new, 1)], [D], [mu, v], new={new: NORMAL.observation.variate})
    assert fact == Assumption(Independent(Tuple(Eq(new, 1)), Tuple(D), Tuple(mu, v)), Origin.STATED)


@pytest.mark.parametrize("given", [[], [mu], [v]])
def test_a_new_observation_depends_on_the_data_through_any_unknown_that_is_not_given(given):
    with pytest.raises(ValueError, match="does not make"):
        independence(NORMAL, [new], [D], given, new={new: NORMAL.observation.variate})


def test_the_data_tie_two_unknowns_that_were_independent():
    assert independence(NORMAL, [mu], [v]).origin is Origin.STATED
    with pytest.raises(ValueError, match="does not make"):
        independence(NORMAL, [mu], [v], [D])


def test_an_unknown_screens_the_data_off_from_its_own_parent():
    assert independence(CHAIN, [D], [m], [mu]).origin is Origin.STATED
    with pytest.raises(ValueError, match="does not make"):
        independence(CHAIN, [D], [m])


def test_a_name_must_be_one_of_the_models():
    with pytest.raises(ValueError, match="no random variable"):
        independence(CHAIN, [m], [Symbol("z")])


def test_one_entry_that_is_given_screens_off_only_what_depends_on_that_entry_alone():
    in_class = is_c(new_label)
    assert independence(MODEL, [new_feature], [D], [in_class, theta]).origin is Origin.STATED
    for first, given in ((new_feature, [new_label, theta]), (new_feature.base, [in_class, theta])):
        with pytest.raises(ValueError, match="does not make"):
            independence(MODEL, [first], [D], given)


def test_the_features_are_independent_of_each_other_only_given_the_class():
    each = MODEL.p(new_feature, given=(new_label, D))
    assert over_plate(MODEL, each, MODEL.context).claim.right == Product(each, FEATURES)
    with pytest.raises(ValueError, match="does not make"):
        over_plate(MODEL, MODEL.p(new_feature, given=(D,)), MODEL.context)


def test_the_observations_are_independent_only_given_their_unknown():
    x = CHAIN.observation.variate
    assert not over_plate(CHAIN, CHAIN.p(x, given=(mu,)), CHAIN.context).doubts
    with pytest.raises(ValueError, match="does not make"):
        over_plate(CHAIN, CHAIN.p(x, given=(m,)), CHAIN.context)
