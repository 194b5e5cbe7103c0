"""D-separation, on the models of the course."""

import pytest
from sympy import Eq, Symbol, Tuple, symbols

from derivations.models.independence import independence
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


def test_one_entry_is_no_condition_and_an_unknown_name_no_variable():
    with pytest.raises(ValueError, match="all the entries"):
        independence(CHAIN, [m], [D], [mu, CHAIN.observation.variate])
    with pytest.raises(ValueError, match="no random variable"):
        independence(CHAIN, [m], [Symbol("z")])
