"""Each thing that a page says of a name, whether in words or by how a formula writes it."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from derivations.checking.page.heads import is_variable
from derivations.checking.page.outline import Outline, Statement
from derivations.checking.prose.lexicon import ROLES, Kind
from derivations.checking.prose.mentions import Mention, mentions_in
from derivations.checking.prose.names import EVERY, name_used, names_listed
from derivations.checking.prose.sentences import Sentence
from derivations.reading.syntax.chains import Chain
from derivations.reading.syntax.tree import Group, Listing, Scripted, Tree, Word, scripts_of, word_of
from derivations.terms.nodes import Term
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name

MOMENTS = {"E": 1, "E_under": 1, "Var": 1, "Cov": 2}  # with how many subjects each has

_AFFIRMED = (Kind.CONSTANT, Kind.POSITIVE, Kind.NONNEGATIVE, Kind.MEAN, *ROLES)
_NO_MATRICES = frozenset({Kind.NUMBER, Kind.CONSTANT, Kind.RANDOM, Kind.DRAW, Kind.VECTOR})
_SPACE = re.compile(r"(?:\w+|\\\{.*\\\}|\[.*\])(?:_\S+?)?\^(?!\{?[-+*>])(.*)|(?:M|Mcal|GL|Sym)[_(].*")  # ℝ^d, M_n(ℝ)


class Description(Struct, frozen=True):
    """``kinds`` are merely said near the name. That is enough to hold a check back, but not to let one through.

    ``affirmed`` are those that an understood clause asserts. ``others`` are the names that it depends on.
    """

    name: Name
    statement: Statement
    kinds: frozenset[Kind]
    affirmed: frozenset[Kind] = frozenset()
    others: tuple[Name, ...] = ()


def descriptions_in(outline: Outline) -> list[Description]:
    """In the order of the page."""
    found = [*_in_words(outline), *(d for s in outline.statements for d in _in_formulas(s, outline.statements))]
    return sorted(found, key=lambda description: description.statement.position)


def listed_before(statement: Statement, statements: list[Statement]) -> tuple[Name, ...]:
    """F and G, for "F, G ∈ ℝ^d", which its commas divide into several statements."""
    start = statement.position
    while start and statements[start - 1].formula == statement.formula and not statements[start - 1].signs:
        start -= 1
    return names_listed([Chain((), (s.operands[0].side,), ()) for s in statements[start : statement.position + 1]])


def _in_words(outline: Outline) -> Iterator[Description]:
    statements = {statement.formula: statement for statement in reversed(outline.statements)}
    previous: Sentence | None = None
    for sentence, _ in outline.sentences:
        mentions = mentions_in(sentence, previous)
        for mention, following in zip_longest(mentions, mentions[1:]):
            kinds, affirmed, others = _said_by(mention, following)
            for word in (word for word in mention.words if word.formula in statements):
                statement = statements[word.formula]  # type: ignore[index]
                for name in word.names:
                    yield Description(name, statement, kinds | _by_its_company(name, mention), affirmed, others)
        previous = sentence


def _by_its_company(name: Name, mention: Mention) -> set[Kind]:
    """G is a matrix in "M is the Jacobian of one map, and G that of the other"."""
    is_untyped = name.stem[0].isupper() and name.stem not in ("N", "K", "D") and not mention.kinds & _NO_MATRICES
    return {Kind.MATRIX} & mention.sentence.kinds if is_untyped else set()


def _said_by(mention: Mention, following: Mention | None) -> tuple[frozenset[Kind], frozenset[Kind], tuple[Name, ...]]:
    kinds, affirmed = set(mention.kinds), {kind for kind in _AFFIRMED if mention.affirms(kind)}
    if following and not following.names:
        kinds |= following.kinds & {Kind.SIGNED}  # "τ can have either sign"
    if mention.affirms(Kind.NUMBER) and Kind.SIGNED in mention.kinds and not kinds & {Kind.RANDOM, Kind.DRAW}:
        affirmed.add(Kind.CONSTANT)  # "a real number"
    if mention.is_denied:
        # What "need not be constant" may be random, and what "need not be positive" may be negative.
        kinds |= {Kind.RANDOM, Kind.DEPENDS} if Kind.CONSTANT in kinds else set()
        kinds |= {Kind.SIGNED} if kinds & {Kind.POSITIVE, Kind.NONNEGATIVE} else set()
    if mention.before is Kind.WITH and affirmed & {Kind.MEAN, *ROLES} and Kind.RANDOM not in kinds:
        affirmed.add(Kind.CONSTANT)  # "with mean μ and variance σ²"
    is_dependent = mention.after is Kind.DEPENDS and mention.before is not Kind.OF and not mention.kinds & {Kind.DENIAL}
    others = following.names if following and is_dependent else ()
    return frozenset(kinds | ({Kind.DEPENDS} if is_dependent else set())), frozenset(affirmed), others


def _in_formulas(statement: Statement, statements: list[Statement]) -> Iterator[Description]:
    if statement.signs and (kinds := _by_the_sign(statement)):
        yield from (Description(name, statement, kinds) for name in listed_before(statement, statements))
    for operand in statement.operands:
        is_marked = any(token.is_bold or token.text == "⊤" for token in operand.side.tokens)
        for name, kind in _by_spelling(operand.tree) if is_marked and operand.tree else ():
            yield Description(name, statement, frozenset({kind}))
    for expr in statement.exprs:
        for moment in (term for term in atoms(expr, Term) if term.operator in MOMENTS):
            # Nobody takes the mean of a lone constant, unless to say that it is one.
            names = (name_used(item) for item in (*moment.subjects, *moment.given) if is_variable(item))
            yield from (Description(n, statement, frozenset({Kind.DRAW})) for n in names if str(n) not in "abc")


def _by_the_sign(statement: Statement) -> frozenset[Kind]:
    """What "x ∈ ℝ^d", "τ ≠ 0", "X ~ F" and "y = (y_1, y_2)" say of their left sides."""
    sign, right = statement.signs[0].sign, statement.operands[1]
    if sign == "∈" and (space := _SPACE.fullmatch("".join(right.spelling))) and space[1] not in ("1", "{1}"):
        return frozenset({Kind.MATRIX if space[1] is None or "·" in space[1] else Kind.VECTOR})
    if sign == "~":
        is_multivariate = any(token.text in ("Sigma", "I", *right.vocabulary.matrices) for token in right.side.tokens)
        return frozenset({Kind.RANDOM, Kind.VECTOR} if is_multivariate else {Kind.RANDOM})
    if sign == "≠" or (statement.is_denied and sign in ">≥"):
        return frozenset({Kind.SIGNED} if right.expr == 0 else ())
    if sign in ("=", ":=") and right.expr is None:
        base = scripts_of(right.tree)[0] if right.tree else None
        is_list = isinstance(base, Group) and base.opener != r"\{" and isinstance(base.content, Listing)
        return frozenset(
            {Kind.MATRIX} if {r"\matrix", "diag"} & {*right.spelling[:2]} else {Kind.VECTOR} if is_list else ()
        )
    return frozenset()


def _by_spelling(tree: Tree) -> Iterator[tuple[Name, Kind]]:
    """Bold names, and those that are transposed."""
    base, below, above = scripts_of(tree)
    if isinstance(base, Word) and base.text.isascii() and (base.bold or word_of(above) == "⊤"):
        name = replace(Name.of(base.text), subscript=EVERY if below else "")
        yield name, Kind.MATRIX if name.stem[0].isupper() else Kind.VECTOR
    for child in tree.children[isinstance(tree, Scripted) and isinstance(base, Word) :]:
        yield from _by_spelling(child)
