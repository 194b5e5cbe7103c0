"""A display, divided into chains of sides at its outermost relation signs.

Each side is parsed on its own, so that one that cannot be read does not hide the others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from derivations.reading.lexicon import BRACKETS, CLOSERS, CONNECTIVES, RELATIONS
from derivations.reading.parser import parse
from derivations.reading.place import Span
from derivations.reading.tokens import Dialect, Kind, Token, tokenize
from derivations.reading.tree import Tree

_OPERATORS = ("+", "-", "·", "*", "/")


@dataclass(frozen=True)
class Side:
    """A side has no tokens where a chain starts or ends with a sign, to continue in another display."""

    tokens: tuple[Token, ...]
    span: Span

    def parsed(self) -> Tree:
        return parse(self.tokens, Dialect.LATEX, self.span)


@dataclass(frozen=True)
class Chain:
    """``sides[i] signs[i] sides[i + 1]``. ``lead`` is what came just before: a ⇒, a "where", a comma."""

    lead: tuple[Token, ...]
    sides: tuple[Side, ...]
    signs: tuple[Token, ...]


def split_chains(text: str, span: Span | None = None) -> list[Chain]:
    """The chains of some LaTeX, or of a span of a page. All spans are offsets into the text."""
    tokens = tokenize(text, Dialect.LATEX, span)
    outer = _outermost(tokens)
    chains: list[Chain] = []
    lead: list[Token] = []
    start = 0
    for end in [*_breaks(tokens, outer), len(tokens)]:
        if any(token.kind is not Kind.GAP for token in tokens[start:end]):
            signs = [position for position in outer if start <= position < end and tokens[position].sign in RELATIONS]
            chains.append(_chain(lead, tokens, [start - 1, *signs, end]))
            lead = []
        lead += [token for token in tokens[end : end + 1] if token.kind is not Kind.GAP]
        start = end + 1
    return chains


def _outermost(tokens: Sequence[Token]) -> list[int]:
    """The positions that are inside no brackets."""
    positions, depth = [], 0
    for position, token in enumerate(tokens):
        depth = max(0, depth + (token.sign in BRACKETS) - (token.sign in CLOSERS))
        if depth == 0:
            positions.append(position)
    return positions


def _breaks(tokens: Sequence[Token], outer: list[int]) -> Iterator[int]:
    """The positions of the tokens that end a chain."""
    has_sign = False
    for place, position in enumerate(outer):
        token = tokens[position]
        is_break = token.kind is Kind.PROSE or token.sign in (*CONNECTIVES, ",", ";", ".")
        if token.kind is Kind.GAP and has_sign:
            is_break = _starts_anew(tokens[position - 1], (tokens[outer[i]] for i in range(place + 1, len(outer))))
        if is_break:
            yield position
        has_sign = not is_break and (has_sign or token.sign in RELATIONS)


def _starts_anew(before: Token, after: Iterator[Token]) -> bool:
    """Whether a row's end or a wide space is followed by a new left side, rather than by more of the last side."""
    if before.sign in (*RELATIONS, *_OPERATORS):
        return False
    first = next((token for token in after if token.kind is not Kind.GAP), None)
    if first is None or first.sign in RELATIONS:
        return False
    for token in after:
        if token.sign in RELATIONS:
            return True
        if token.kind in (Kind.GAP, Kind.PROSE):
            break
    return False


def _chain(lead: list[Token], tokens: Sequence[Token], cuts: list[int]) -> Chain:
    sides = []
    for before, after in pairwise(cuts):
        inside = tuple(token for token in tokens[before + 1 : after] if token.kind is not Kind.GAP)
        point = tokens[after].span.start if after < len(tokens) else tokens[-1].span.end
        sides.append(Side(inside, inside[0].span.through(inside[-1].span) if inside else Span(point, point)))
    return Chain(tuple(lead), tuple(sides), tuple(tokens[position] for position in cuts[1:-1]))
