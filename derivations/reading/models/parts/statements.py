"""The text of a model, divided into statements and parsed."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from msgspec import Struct, field
from msgspec.structs import replace

from derivations.families.catalogue import FAMILIES
from derivations.phrases import words
from derivations.reading.models.parts.definitions import Definition, read_definition, stem_of
from derivations.reading.models.parts.distributions import IMPROPER, NOTHING
from derivations.reading.names.names import spelling, unbracketed
from derivations.reading.syntax.lexicon import RELATIONS
from derivations.reading.syntax.parser import parse
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.scanner import tokenize
from derivations.reading.syntax.spelling import nearest
from derivations.reading.syntax.tokens import Dialect, Kind, Token
from derivations.reading.syntax.tree import (
    Group,
    Listing,
    Mark,
    Number,
    Relation,
    Tree,
    Word,
    factors_of,
    is_mark,
    items_of,
    run_of,
    scripts_of,
    word_of,
)

MOST_STATEMENTS = 40
_MOST_PRIORS = 10
_LONGEST = 20_000  # characters

_WORDS = ("known", "observed", "censored", "loss", "on", "for", "in", "and", "density", "mass", "Discrete")
_KEYWORDS = {*_WORDS, *FAMILIES, *IMPROPER} | {
    name
    for family in FAMILIES.values()
    for parameter in family.parameters
    for name in (parameter.name, *parameter.spellings)
    if len(name) > 1
}
_IGNORED = re.compile(r"#[^\n]*|\$")
_MATRIX_CODE = re.compile(r"\b\w+(?:\.T\b|\s*(?:@|%\*%)\s*\w+)|(?<![\w\\])dot\([^()]*\)")
_SIZE = re.compile("[2-9]|[1-9][0-9]{1,8}")
_STRUCTURE = re.compile(r"\\[^\n{}()\[\]]|[(\[{]|[)\]}]|;|\n")
_CONTINUED = re.compile(r"[-+*/,~]\s*\n$")
_CONTINUING = re.compile(r"\s*(?:on\s|\+)")


class Draw(Struct, frozen=True):
    """``variate ~ distribution on support``"""

    variate: Tree
    distribution: Tree
    support: Tree | None
    dialect: Dialect


class Restriction(Struct, frozen=True):
    """``0 < theta < 1``, ``a, b > 0`` or ``sigma = 2``"""

    tree: Tree
    dialect: Dialect


class Space(Struct, frozen=True):
    """``x, mu in R^D`` or ``A in R^(M*D)``"""

    names: tuple[Tree, ...]
    sizes: tuple[Tree, ...]


class StatedLoss(Struct, frozen=True):
    """``loss(theta, d) = formula``"""

    arguments: tuple[Tree, ...]
    formula: Tree
    dialect: Dialect


class Statements(Struct):
    draws: list[Draw] = field(default_factory=list)
    restrictions: list[Restriction] = field(default_factory=list)
    known: list[Tree] = field(default_factory=list)
    observed: list[Tree] = field(default_factory=list)
    spaces: list[Space] = field(default_factory=list)
    loss: StatedLoss | None = None
    censored: Tree | None = None
    definitions: list[Definition] = field(default_factory=list)


def read_statements(text: str, given: Collection[str]) -> Statements:
    if len(text) > _LONGEST:
        raise ReadingError(words("stated.too_long", most=f"{_LONGEST:,}"), Span(_LONGEST, _LONGEST + 1))
    code = _IGNORED.sub(lambda ignored: " " * len(ignored[0]), text)
    if found := _MATRIX_CODE.search(code):
        raise ReadingError(words("matrix_model.code", text=found[0]), Span(*found.span()))
    spans = [span for span in _spans(code) if span.of(code).strip()]
    if len(spans) > MOST_STATEMENTS:
        raise ReadingError(words("stated.too_many", most=MOST_STATEMENTS), spans[MOST_STATEMENTS])
    names = {*_KEYWORDS, *given}.union(*(_whole_names(span.of(code)) for span in spans))
    lines = []
    for span in spans:
        dialect = Dialect.typed(span.of(code))
        if tokens := [_keyword(token) for token in tokenize(code, dialect, span, names) if token.kind is not Kind.GAP]:
            lines.append((list(_parted(tokens, code, names, given)), dialect))
    statements = _sorted(lines)
    if len(statements.draws) > _MOST_PRIORS + 1:
        raise ReadingError(
            words("stated.too_many_priors", most=_MOST_PRIORS), statements.draws[_MOST_PRIORS].variate.span
        )
    return statements


def _sorted(lines: list[tuple[list[Token], Dialect]]) -> Statements:
    """An equation is a definition if it builds on the last variable that is drawn, and otherwise gives a value."""
    statements = Statements()
    random = [stem_of(tokens) for tokens, _ in lines if any(token.sign == "~" for token in tokens)][-1:]
    for tokens, dialect in lines:
        if definition := read_definition(tokens, random, dialect):
            statements.definitions.append(definition)
            random.append(stem_of(tokens))
        else:
            _add(statements, tokens, dialect)
    return statements


def _spans(code: str) -> Iterator[Span]:
    """A statement ends at a semicolon, or at a line's end where it is complete."""
    start = depth = 0
    for mark in _STRUCTURE.finditer(code):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        is_open = depth > 0 or _CONTINUED.search(code, start, mark.end()) or _CONTINUING.match(code, mark.end())
        if mark[0] == ";" or (mark[0] == "\n" and not is_open):
            yield Span(start, mark.start())
            start, depth = mark.end(), 0
    yield Span(start, len(code))


def _whole_names(statement: str) -> set[str]:
    """The runs of letters that are surely one name each."""
    runs = re.findall(r"(?<![A-Za-z])[A-Za-z]+(?![A-Za-z(])", statement)
    return {run for run in runs if len(run) == 1 or run == "gamma" or Dialect.typed(statement) is Dialect.PLAIN}


def _keyword(token: Token) -> Token:
    signs = {"in": "∈", "and": ",", "on": "on", "for": "on"}
    return replace(token, kind=Kind.SIGN, text=signs[token.text]) if token.text in signs else token


def _parted(tokens: list[Token], code: str, names: Collection[str], given: Collection[str]) -> Iterator[Token]:
    """In ``w^Tx_n`` there is no name Tx, if x stands elsewhere and Tx does not."""
    yield tokens[0]
    for before, token in pairwise(tokens):
        is_joined = before.sign == "^" and token.text.startswith("T") and token.text[1:] in names
        if (
            is_joined
            and token.text not in given
            and not re.search(rf"(?<![\w^]){re.escape(token.text)}(?![A-Za-z])", code)
        ):
            start, end = token.span
            yield replace(token, text="T", span=Span(start, start + 1))
            yield replace(token, text=token.text[1:], span=Span(start + 1, end))
        else:
            yield token


def _add(statements: Statements, tokens: list[Token], dialect: Dialect) -> None:
    first = tokens[0]
    if any(token.sign == "~" for token in tokens):
        statements.draws.append(_draw(tokens, dialect))
    elif _is_loss(tokens):
        statements.loss = _loss(tokens, dialect, statements)
    elif "known" in (first.text.lower(), tokens[-1].text):
        tree = _parsed(tokens[:-1] if tokens[-1].text == "known" else tokens[1:], dialect, "stated.no_known", first)
        for item in items_of(tree):
            names = [side for side in item.sides if spelling(side)] if isinstance(item, Relation) else [item]
            statements.known += names[:1]
        if any(isinstance(item, Relation) for item in items_of(tree)):
            statements.restrictions.append(Restriction(tree, dialect))
    elif "observed" in (first.text.lower(), tokens[-1].text) and not any(
        token.sign in RELATIONS.values() for token in tokens
    ):
        part = tokens[:-1] if tokens[-1].text == "observed" else tokens[1:]
        statements.observed += items_of(_parsed(part, dialect, "stated.no_observed", first))
    elif (
        (near := nearest(first.text, ["known", "observed", "censored"], 0.75))
        and near != first.text.lower()
        and tokens[1:]
        and tokens[1].kind is Kind.NAME
    ):
        raise ReadingError(words("stated.misspelt_word", word=first.text, near=near), first.span)
    elif first.sign == "on":
        raise ReadingError(words("stated.stray_on"), first.span)
    else:
        _add_about_names(statements, tokens, dialect)


def _add_about_names(statements: Statements, tokens: list[Token], dialect: Dialect) -> None:
    first, last = tokens[0], tokens[-1]
    if "censored" in (first.text.lower(), last.text):
        name = tokens[:-1] if last.text == "censored" else tokens[1:]
        statements.censored = _parsed(name, dialect, "censoring.not_observed", first)
    elif space := _space(tree := parse(tokens, dialect, first.span.through(last.span))):
        statements.spaces.append(space)
    else:
        statements.restrictions.append(Restriction(tree, dialect))


def _is_loss(tokens: list[Token]) -> bool:
    is_call = tokens[0].text in ("loss", "Loss", "L") and [token.sign for token in tokens[1:2]] == ["("]
    return is_call and any((before.sign, token.sign) == (")", "=") for before, token in pairwise(tokens))


def _loss(tokens: list[Token], dialect: Dialect, earlier: Statements) -> StatedLoss:
    if earlier.loss:
        raise ReadingError(words("stated_loss.twice"), tokens[0].span)
    equals = [token.sign for token in tokens].index("=")
    arguments = items_of(_parsed(tokens[2 : equals - 1], dialect, "stated_loss.form", tokens[0]))
    if len(arguments) != 2 or not all(map(spelling, arguments)):
        raise ReadingError(words("stated_loss.form"), tokens[0].span.through(tokens[equals].span))
    return StatedLoss(arguments, _parsed(tokens[equals + 1 :], dialect, "stated_loss.form", tokens[equals]), dialect)


def _space(tree: Tree) -> Space | None:
    *others, last = items_of(tree)
    if not (isinstance(last, Relation) and last.signs == ("∈",) and word_of(last.sides[1]) in ("R", "ℝ")):
        return None
    above = scripts_of(last.sides[1]).above
    if above is None or is_mark(above, "+"):
        return None
    names = (*others, last.sides[0])
    sizes = tuple(size for size in factors_of(unbracketed(above)) if not is_mark(size, "·"))
    are_sizes = (isinstance(s, Word) or (isinstance(s, Number) and _SIZE.fullmatch(s.digits)) for s in sizes)
    if len(sizes) > 2 or not all(are_sizes) or not all(map(spelling, names)):
        raise ReadingError(words("matrix_model.space"), tree.span)
    return Space(names, sizes)


def _draw(tokens: list[Token], dialect: Dialect) -> Draw:
    signs = [token.sign for token in tokens]
    tilde = signs.index("~")
    if signs.count("~") > 1:
        raise ReadingError(words("stated.two_tildes"), tokens[signs.index("~", tilde + 1)].span)
    on = signs.index("on", tilde) if "on" in signs[tilde:] else len(tokens)
    variate = _parsed(tokens[:tilde], dialect, "stated.no_variate", tokens[tilde])
    if isinstance(variate, Listing) and variate.separators[0] == "|":
        variate = variate.items[0]
    call = tokens[tilde + 1 : on]
    distribution = _empty_call(call) or _parsed(call, dialect, "stated.no_distribution", tokens[tilde])
    support = _parsed(tokens[on + 1 :], dialect, "stated.no_support", tokens[on]) if on < len(tokens) else None
    return Draw(variate, distribution, support, dialect)


def _empty_call(tokens: list[Token]) -> Tree | None:
    """``Flat()``, since no formula has empty brackets."""
    if [token.sign for token in tokens[1:]] != ["(", ")"] or not (
        tokens[0].text in IMPROPER or nearest(tokens[0].text, IMPROPER)
    ):
        return None
    span = tokens[1].span.through(tokens[2].span)
    return run_of((Word(tokens[0].span, tokens[0].text), Group(span, "(", Mark(span, NOTHING), ")")))


def _parsed(part: list[Token], dialect: Dialect, if_missing: str, place: Token) -> Tree:
    if not part:
        raise ReadingError(words(if_missing), place.span)
    return parse(part, dialect, part[0].span.through(part[-1].span))
