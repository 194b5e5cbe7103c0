"""A lecturer's own hypothesis space."""

import pytest
from sympy import Rational

from derivations.errors import InputError
from derivations.inference.concepts.space_file import read_space

SPACE = """largest = 30
[[concept]]
name = "운"
numbers = [3, 7, 7]
weight = 0.1
[[concept]]
powers_of = 3
plus = 1
except = [9]
weight = "2/5"
[[concept]]
kind = ["cubes", "primes"]
[[concept]]
between = [28, 30]
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_space_as_editors_save_it(tmp_path, encoding, newline):
    (tmp_path / "mine.toml").write_text(SPACE, encoding=encoding, newline=newline)
    assert [(h.name, sorted(h.members), h.prior) for h in read_space("mine.toml", tmp_path).hypotheses] == [
        ("운", [3, 7], Rational(1, 35)),
        ("powers of 3 plus 1 except 9", [1, 3, 27], Rational(4, 35)),
        ("cubes", [1, 8, 27], Rational(2, 7)),
        ("primes", [2, 3, 5, 7, 11, 13, 17, 19, 23, 29], Rational(2, 7)),
        ("from 28 to 30", [28, 29, 30], Rational(2, 7)),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least one table"),
        ("[concept]\nkind = 'odd'", "double brackets"),
        ("[[concepts]]\nkind = 'odd'", "unknown key 'concepts'; did you mean 'concept'"),
        ("[[concept]]\nkind = odd", "not valid TOML.*line 2"),
        ("[[concept]]\nkind = 'odd'\nwieght = 2", "concept 1: unknown key 'wieght'; did you mean 'weight'"),
        ("[[concept]]\nkind = 'odd'\nlargest = 9", "belongs above the first"),
        ("[[concept]]\nkind = 'prime'", "concept 1: kind: .*'primes'"),
        ("[[concept]]\nkind = 'odd'\nweight = 0", "concept 1: weight: 0 is not above 0"),
        ("[[concept]]\nkind = 'odd'\nweight = 'heavy'", "weight: 'heavy' is not a number"),
        ("[[concept]]\nname = 'x'", "exactly one of"),
        ("[[concept]]\nkind = 'odd'\nends_in = 3", "exactly one of"),
        ("[[concept]]\nname = 'x'\nends_in = [3, 4]", "cannot share a name"),
        ("[[concept]]\nnumbers = [1.5]", "numbers: .*integer"),
        ("[[concept]]\nnumbers = [101]", r"concept 1: 101 is outside 1\.\.100"),
        ("[[concept]]\nbetween = [9, 3]", "has no member"),
        ("[[concept]]\nkind = 'odd'\nexcept = 4", "4, which is not in 'odd'"),
        ("[[concept]]\nkind = ['odd', 'odd']", "2 concepts are named 'odd'"),
        ("rule_weight = 2\n[[concept]]\nkind = 'odd'", "from 0 to 1, not 2"),
        ("rule_weight = 0.5\nlargest = 999\n[[concept]]\nkind = 'odd'", "at most 200"),
    ],
)
def test_a_faulty_space_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"^mine.toml: .*{message}"):
        read_space("mine.toml", tmp_path)


def test_an_unknown_name_lists_the_spaces():
    with pytest.raises(InputError, match="choose small or full"):
        read_space("ful")
