"""A display, divided into chains of sides at its outermost relation signs.

Each side is parsed on its own, so that one that cannot be read does not hide the others.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile

from msgspec import Struct

from derivations.reading.syntax.lexicon import BRACKETS, CLOSERS, CONNECTIVES, PROSE_WORDS, RELATIONS
from derivations.reading.syntax.parser import parse
from derivations.reading.syntax.place import Span
from derivations.reading.syntax.scanner import tokenize
from derivations.reading.syntax.tokens import Dialect, Kind, Token, without_punctuation
from derivations.reading.syntax.tree import Tree

_ROW = r"\\"
_LONGEST_VARIATE = 30  # tokens
_JOINTS = frozenset({*RELATIONS, "+", "-", "·", "*", "/"})


class Side(Struct, frozen=True):
    """A side has no tokens where a chain starts or ends with a sign, to continue in another display."""

    tokens: tuple[Token, ...]
    span: Span

    def parsed(self) -> Tree:
        return parse(self.tokens, Dialect.LATEX, self.span)


class Chain(Struct, frozen=True):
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
    return [*chains, *_chains_in_cases(tokens)]


def _chains_in_cases(tokens: Sequence[Token]) -> Iterator[Chain]:
    """The equations that work out the value of one case. Each holds only if its condition does."""
    starts = [position + 1 for position, token in enumerate(tokens) if token.sign in (r"\cases", r"\row")]
    for start in starts:
        row = list(takewhile(_is_in_a_value, islice(tokens, start, None)))
        signs = [position for position in _outermost(row) if row[position].sign in ("=", "≈")]
        if signs and signs[0] and len(row) > signs[-1] + 1:
            yield _chain([Token(Kind.PROSE, "if", row[0].span)], row, [-1, *signs, len(row)])


def _is_in_a_value(token: Token) -> bool:
    return token.kind is not Kind.PROSE and token.sign not in ("&", r"\row", r"\cases", r"\endcases")


def _without_notes(tokens: list[Token]) -> list[Token]:
    """What stands after a wide space at the end of a row is no factor: a tag (3), a reason, or a condition (x > 0)."""
    dropped: set[int] = set()
    gaps = [position for position in _outermost(tokens) if tokens[position].kind is Kind.GAP]
    before, is_new_row = None, False
    for earlier, gap, end in zip([-1, *gaps], gaps, [*gaps[1:], len(tokens)], strict=False):
        if gap > earlier + 1:
            before, is_new_row = tokens[gap - 1], False
        is_new_row |= tokens[gap].text == _ROW
        ends_row = end == len(tokens) or tokens[end].text == _ROW
        note = without_punctuation(tokens[gap + 1 : end])
        if is_new_row and ends_row and _is_comment(note):
            dropped.update(gap + 1 + place for place in _ignored(note, False, True))
        elif tokens[gap].text != _ROW and before and before.sign not in _JOINTS:
            dropped.update(gap + 1 + place for place in _ignored(note, is_new_row, ends_row))
    return [token for position, token in enumerate(tokens) if position not in dropped]


def _ignored(note: list[Token], starts_row: bool, ends_row: bool) -> Sequence[int]:
    """The places to leave out of what follows a wide space: all of a tag or a reason, the brackets of a condition."""
    if starts_row or not _is_bracketed(note):
        return range(len(note)) if ends_row and _is_worded(note) and not _has_relation(note) else ()
    inside = note[1:-1]
    is_tag = all(token.kind is Kind.NUMBER or token.sign == "*" for token in inside)
    is_clause = inside[0].kind is Kind.PROSE and not _is_worded(inside) and _has_relation(inside)
    if is_tag or _is_worded(inside) or any(token.kind in (Kind.PROSE, Kind.UNKNOWN) for token in inside[is_clause:]):
        return range(len(note))
    return (0, len(note) - 1) if _has_relation(inside) else ()


def _is_bracketed(note: Sequence[Token]) -> bool:
    return len(note) > 2 and note[0].sign in ("(", "[") and _outermost(note) == [len(note) - 1]


def _is_comment(row: Sequence[Token]) -> bool:
    """Whether a whole row is words in brackets."""
    return _is_bracketed(row) and any(row[1 + position].kind is Kind.PROSE for position in _outermost(row[1:-1]))


def _is_worded(note: Sequence[Token]) -> bool:
    """Whether it is one word, or starts with prose other than a "where" or an "if"."""
    if len(note) == 1 and note[0].kind is Kind.WORD:
        return note[0].text.isascii() and not note[0].text.isupper()
    return bool(note) and note[0].kind is Kind.PROSE and note[0].text.partition(" ")[0] not in PROSE_WORDS


def _has_relation(tokens: Sequence[Token]) -> bool:
    return any(tokens[position].sign in RELATIONS for position in _outermost(tokens))


def _outermost(tokens: Sequence[Token]) -> list[int]:
    """The positions that are inside no brackets. A bracket that is never closed hides nothing."""
    positions: list[int] = []
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if token.sign in CLOSERS and opened:
            del positions[opened.pop() :]
        elif token.sign in BRACKETS:
            opened.append(len(positions))
        positions.append(position)
    return positions


def _breaks(tokens: Sequence[Token], outer: list[int]) -> Iterator[int]:
    """The positions of the tokens that end a chain."""
    has_sign = is_described = is_aside = False
    for place, position in enumerate(outer):
        token = tokens[position]
        if token.kind is Kind.PROSE:
            # In "N_k = the number of times k occurs", the words are the side, and k is not.
            is_described |= position > 0 and tokens[position - 1].sign in RELATIONS
            is_break = not is_described
        elif token.kind is Kind.GAP:
            # An aside ends with its row, so a sign on the next row goes on with the chain before it.
            ends_an_aside = is_aside and token.text == _ROW and tokens[position - 1].sign not in _JOINTS
            is_described, is_break = False, ends_an_aside or (has_sign and _starts_anew(tokens, outer, place))
        else:
            is_described &= token.sign not in RELATIONS
            is_break = _is_separator(tokens, outer, place)
        if is_break:
            is_aside = token.text != _ROW and (is_aside or has_sign) and not _goes_on(token)
            yield position
        has_sign = not is_break and (has_sign or token.sign in RELATIONS)


def _goes_on(joint: Token) -> bool:
    """Whether what follows is the next step, as it is after "so", and no remark on the last one."""
    return joint.sign in (*CONNECTIVES, ",", ";", ".") or joint.text.lower() in ("so", "and", "then", "hence", "thus")


def _is_separator(tokens: Sequence[Token], outer: list[int], place: int) -> bool:
    position = outer[place]
    if tokens[position].sign == ",":
        return not _is_within_number(tokens[max(position - 2, 0) : position], tokens[position : position + 3])
    if tokens[position].sign == ":":
        # The label of a model, as in m: y ~ N(0, 1). A hypothesis keeps its label, since it states no fact.
        signs = (tokens[ahead].sign for ahead in outer[place : place + _LONGEST_VARIATE])
        return next((sign for sign in signs if sign in RELATIONS), "") == "~"
    return tokens[position].sign in (*CONNECTIVES, ";", ".")


def _is_within_number(before: Sequence[Token], after: Sequence[Token]) -> bool:
    """Whether the comma that starts ``after`` may be that of 0,25 or 1,000, rather than that of a list 0,1,2."""
    if not before or len(after) < 2 or not before[-1].kind is after[1].kind is Kind.NUMBER:
        return False
    is_listed = any(token.sign == "," for token in (*before, *after[1:]))
    return after[0].span.end == after[1].span.start and (not is_listed or len(after[1].text) == 3)


def _starts_anew(tokens: Sequence[Token], outer: list[int], place: int) -> bool:
    """Whether a row's end or a wide space is followed by a new left side, rather than by more of the last side."""
    before = tokens[max(outer[place] - 2, 0) : outer[place]]
    # The later gaps of a run have the same surroundings as its second.
    if before[-1].sign in _JOINTS or all(token.kind is Kind.GAP for token in before):
        return False
    after = (tokens[outer[later]] for later in range(place + 1, len(outer)))
    first = next((token for token in after if token.kind is not Kind.GAP), None)
    stops = (token for token in after if token.sign in RELATIONS or token.kind in (Kind.GAP, Kind.PROSE))
    return first is not None and first.sign not in RELATIONS and next(stops, first).sign in RELATIONS


def _chain(lead: list[Token], tokens: Sequence[Token], cuts: list[int]) -> Chain:
    sides = []
    for before, after in pairwise(cuts):
        inside = tuple(token for token in tokens[before + 1 : after] if token.kind is not Kind.GAP)
        point = tokens[after].span.start if after < len(tokens) else tokens[-1].span.end
        sides.append(Side(inside, inside[0].span.through(inside[-1].span) if inside else Span(point, point)))
    return Chain(tuple(lead), tuple(sides), tuple(tokens[position] for position in cuts[1:-1]))
