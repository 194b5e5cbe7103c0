import pytest
from sympy import Symbol

from derivations.terms.symbols import Name, fresh, name_of, owner, vector


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("mu_0", Name("mu", subscript="0")),
        ("thetahat_MLE", Name("theta", ("hat",), "MLE")),
        ("xbarprime^2", Name("x", ("bar", "prime"), superscript="2")),
        ("local", Name("local")),
    ],
)
def test_names_come_apart_and_together(spelling, name):
    assert (Name.of(spelling), str(name)) == (name, spelling)


def test_a_vector_is_unrelated_to_the_symbol_of_its_name():
    entry = vector("N")[Symbol("k")]
    assert not entry.has(Symbol("N"))
    assert (owner(entry), name_of(entry)) == (vector("N"), "N")


def test_fresh():
    assert fresh({"k"}, "k", "j") == Symbol("j")
    assert fresh({"a_0", "aprime_0"}, "a_0") == Symbol("aprimeprime_0")
