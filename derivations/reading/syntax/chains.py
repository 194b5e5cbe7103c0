"""A display, divided into chains of sides at its outermost relation signs.

Each side is parsed on its own, so that one that cannot be read does not hide the others.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from derivations.reading.syntax.lexicon import BRACKETS, CLOSERS, CONNECTIVES, PROSE_WORDS, RELATIONS
from derivations.reading.syntax.parser import parse
from derivations.reading.syntax.place import Span
from derivations.reading.syntax.scanner import tokenize
from derivations.reading.syntax.tokens import Dialect, Kind, Token
from derivations.reading.syntax.tree import Tree

_ROW = r"\\"
_LONGEST_VARIATE = 30  # tokens
_JOINTS = frozenset({*RELATIONS, "+", "-", "·", "*", "/"})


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
    tokens = _without_notes(tokenize(text, Dialect.LATEX, span))
    outer = _outermost(tokens)
    relations = [position for position in outer if tokens[position].sign in RELATIONS]
    chains: list[Chain] = []
    lead: list[Token] = []
    start = 0
    for end in [*_breaks(tokens, outer), len(tokens)]:
        if any(token.kind is not Kind.GAP for token in tokens[start:end]):
            signs = relations[bisect_left(relations, start) : bisect_left(relations, end)]
            chains.append(_chain(lead, tokens, [start - 1, *signs, end]))
            lead = []
        lead += [token for token in tokens[end : end + 1] if token.kind is not Kind.GAP]
        start = end + 1
    return chains


def _without_notes(tokens: list[Token]) -> list[Token]:
    """What stands after a wide space at the end of a row is no factor: a tag (3), a reason, or a condition (x > 0)."""
    dropped: set[int] = set()
    gaps = [position for position in _outermost(tokens) if tokens[position].kind is Kind.GAP]
    before, is_new_row = None, False
    for earlier, gap, end in zip([-1, *gaps], gaps, [*gaps[1:], len(tokens)], strict=False):
        if gap > earlier + 1:
            before, is_new_row = tokens[gap - 1], False
        is_new_row |= tokens[gap].text == _ROW
        is_last = end == len(tokens) or tokens[end].text == _ROW
        if tokens[gap].text == _ROW or before is None or before.sign in _JOINTS:
            continue
        while tokens[end - 1].sign in (",", ";", "."):
            end -= 1
        note = tokens[gap + 1 : end]
        is_bracketed = len(note) > 2 and note[0].sign in ("(", "[") and _outermost(note) == [len(note) - 1]
        if is_bracketed and not is_new_row:
            inside = note[1:-1]
            is_tag = all(token.kind is Kind.NUMBER or token.sign == "*" for token in inside)
            if is_tag or _is_worded(inside) or any(token.kind in (Kind.PROSE, Kind.UNKNOWN) for token in inside):
                dropped.update(range(gap + 1, end))
            elif _has_relation(inside):
                dropped.update((gap + 1, end - 1))
        elif is_last and _is_worded(note) and not _has_relation(note):
            dropped.update(range(gap + 1, end))
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _is_worded(note: Sequence[Token]) -> bool:
    """Whether it is one word, or starts with prose other than a "where" or an "if"."""
    if len(note) == 1 and note[0].kind is Kind.WORD:
        return note[0].text.isascii() and not note[0].text.isupper()
    return bool(note) and note[0].kind is Kind.PROSE and note[0].text.partition(" ")[0] not in PROSE_WORDS


def _has_relation(tokens: Sequence[Token]) -> bool:
    return any(tokens[position].sign in RELATIONS for position in _outermost(tokens))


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
    has_sign = is_described = False
    for place, position in enumerate(outer):
        token = tokens[position]
        is_break = token.kind is Kind.PROSE or token.sign in (*CONNECTIVES, ",", ";", ".")
        if token.sign == ",":
            is_break = not _is_within_number(tokens[max(position - 2, 0) : position + 3])
        elif token.sign == ":":
            # The label of a model, as in m: y ~ N(0, 1). A hypothesis keeps its label, since it states no fact.
            signs = (tokens[ahead].sign for ahead in outer[place : place + _LONGEST_VARIATE])
            is_break = next((sign for sign in signs if sign in RELATIONS), "") == "~"
        elif token.kind is Kind.GAP and has_sign and not _follows_two_gaps(tokens, position):
            is_break = _starts_anew(tokens[position - 1], (tokens[outer[i]] for i in range(place + 1, len(outer))))
        # In "N_k = the number of times k occurs", the words are the side, and k is not.
        is_described = (
            token.kind is not Kind.GAP
            and token.sign not in RELATIONS
            and (is_described or (token.kind is Kind.PROSE and position > 0 and tokens[position - 1].sign in RELATIONS))
        )
        is_break = is_break and not (is_described and token.kind is Kind.PROSE)
        if is_break:
            yield position
        has_sign = not is_break and (has_sign or token.sign in RELATIONS)


def _follows_two_gaps(tokens: Sequence[Token], position: int) -> bool:
    """The later gaps of a run have the same surroundings as its second."""
    return position > 1 and tokens[position - 2].kind is tokens[position - 1].kind is Kind.GAP


def _is_within_number(near: Sequence[Token]) -> bool:
    """Whether the comma in the middle may be that of 0,25 or 1,000, rather than that of a list 0,1,2."""
    if len(near) < 4 or near[2].sign != "," or not near[1].kind is near[3].kind is Kind.NUMBER:
        return False
    is_listed = any(token.sign == "," for token in (near[0], *near[4:]))
    return near[2].span.end == near[3].span.start and (not is_listed or len(near[3].text) == 3)


def _starts_anew(before: Token, after: Iterator[Token]) -> bool:
    """Whether a row's end or a wide space is followed by a new left side, rather than by more of the last side."""
    if before.sign in _JOINTS:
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
