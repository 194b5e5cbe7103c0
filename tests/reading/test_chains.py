import pytest
from sympy import Function, Sum, symbols

from derivations.reading.formulas.formula import interpret
from derivations.reading.formulas.usage import Usage, vocabulary_of
from derivations.reading.syntax.chains import split_chains
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tokens import Dialect
from derivations.terms.symbols import vector
from derivations.terms.written import plain


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"a = \sum_{i=1}^n p(x = i) \propto c.", [["a", r"\sum_{i=1}^n p(x = i)", "c"]]),
        (r"\begin{aligned} a &= b \\ &+ c \\ &\le d \end{aligned}", [["a", r"b \\ &+ c", "d"]]),
        (r"a &= b \\ c &= d", [["a", "b"], ["c", "d"]]),
        (r"a = b, \quad c > 0 \Rightarrow d = 1", [["a", "b"], ["c", "0"], ["d", "1"]]),
        (r"a \overset{(3)}{=} b \quad \text{where} \quad b = 2", [["a", "b"], ["b", "2"]]),
        (r"\boxed{a = b}", [["a", "b"]]),
        (r"= b", [["", "b"]]),
    ],
)
def test_sides(text, expected):
    assert [[side.span.of(text) for side in chain.sides] for chain in split_chains(text)] == expected


def test_offsets_point_into_the_page_and_a_bad_side_stands_alone():
    page = r"Hence $a \approx \foo = b \iff c$ holds."
    first, second = split_chains(page, Span(7, page.rindex("$")))
    assert [(sign.text, sign.span.of(page)) for sign in first.signs] == [("≈", r"\approx"), ("=", "=")]
    assert [token.text for token in second.lead] == ["⇔"]
    assert first.sides[2].parsed().span.of(page) == "b"
    with pytest.raises(ReadingError):
        first.sides[1].parsed()


def test_a_page_teaches_its_vocabulary():
    text = r"q(t) = \sum_{m=1}^{M} N_m t + N, \quad q(t + 1) = \sum_m N_M"
    chains = split_chains(text)
    trees = [side.parsed() for chain in chains for side in chain.sides]
    vocabulary = vocabulary_of([Usage.of(trees, [chain.sides[0].parsed() for chain in chains])])
    m, t, M = symbols("m t M")
    read = [plain(interpret(tree, Dialect.LATEX, vocabulary).expr) for tree in trees[2:]]
    assert read == [Function("q")(t + 1), Sum(vector("N")[M], (m, 1, M))]
