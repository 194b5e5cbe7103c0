"""The values that the working offers, each with its label and the words that lead up to it."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from derivations.checking.page.outline import EQUALS, Operand, Statement
from derivations.exams.marking.brackets import outside_brackets
from derivations.exams.working.script import Script, pattern
from derivations.phrases import vocabulary
from derivations.reading.syntax.place import Span

_CUES = vocabulary("working")["cues"]
_SIGNS = (*EQUALS, "≈", "~", "∝")
_OPERATOR = re.compile(r"[-+/·×]|\*(?!\s*$)|\\(?:[dt]?frac|cdot|times|sum|prod|sqrt|begin)|[Σ∑]|^[-0-9.(\[]")
_BOX = re.compile(r"\\(?:boxed|fbox)\b")
_LONGEST_LEAD = 300  # characters
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)[.!?](?=\s|$)|[。！？\n]")


class Offer(Struct, frozen=True, eq=False):
    """``label = sides[0] = sides[1]``, where the label may be empty.

    ``lead`` is its clause up to there. It ``is_alternative`` to the offer before it if it follows an "or".
    """

    statement: Statement
    span: Span
    label: str
    sides: tuple[Operand, ...]
    lead: str
    is_boxed: bool
    is_alternative: bool

    @property
    def is_announced(self) -> bool:
        """Whether the words before it give it as the value of something."""
        return bool(pattern("verb").search(self.lead)) or self.statement.formula.is_display


def offers_in(script: Script, statements: list[Statement]) -> Iterator[Offer]:
    previous: Offer | None = None
    for statement in statements:
        written = [operand for operand in statement.operands if operand.side.tokens]
        if not written or (statement.is_in_words and statement.operands[-1].tree is None):
            continue
        span = written[0].side.span.through(written[-1].side.span)
        between = script.written[previous.span.end if previous else 0 : span.start]
        opening = max(
            script.start_of_part_at(span.start),
            span.start - _LONGEST_LEAD,
            previous.span.end if previous and previous.label else 0,
        )
        lead = pattern("new_clause").split(script.prose[opening : span.start])[-1]
        if statement.is_in_words or pattern("denial").search(lead.rstrip()):
            continue
        count = sum(1 for _ in takewhile(lambda sign: sign.sign in _SIGNS, statement.signs))
        first, *rest = statement.operands[: count + 1]
        name = first.side.span.of(script.page.text).strip() if first.side.tokens else ""
        is_label = bool(rest) and not outside_brackets(_OPERATOR, name) and not re.match(r"[-0-9.(\[]", name)
        sides = tuple(side for side in (rest if is_label else (first, *rest)) if side.side.tokens)
        is_boxed = bool(_BOX.search(script.written, max(span.start - 8, 0), span.end))
        is_alternative = len(between) < 40 and bool(pattern("alternative").search(between))
        offer = Offer(statement, span, name * is_label, sides, lead, is_boxed, is_alternative)
        if sides:
            yield (previous := replace(offer, is_alternative=is_alternative and previous is not None))


def sentences_in(script: Script) -> Iterator[Span]:
    """Without the labels of parts."""
    ends = sorted(
        {*(end.end() for end in _SENTENCE_END.finditer(script.prose)), *dict(script.labels), len(script.prose)}
    )
    for start, end in zip([0, *ends], ends, strict=False):
        labels = (pattern(kind).match(script.written, start) for kind in ("part", "numbered_part"))
        label = next(filter(None, labels), None) if start in dict(script.labels) else None
        if (span := Span(label.end() if label else start, end)).of(script.written).strip(" \n$*"):
            yield span


def topics_in(prose: str, asked: tuple[str, ...]) -> list[str]:
    """The results that the words speak of, in order. "Posterior mean" does not speak of the posterior."""
    cues = ((cue, topic) for topic in dict.fromkeys((*asked, *_CUES)) for cue in _cue(topic).finditer(prose))
    found = sorted(cues, key=lambda pair: (pair[0].start(), -pair[0].end()))
    topics, reach = [], Span(0, 0)
    for cue, topic in found:
        if cue.start() >= reach.end:
            topics.append(topic)
            reach = Span(*cue.span())
    return topics


@cache
def _cue(topic: str) -> re.Pattern[str]:
    own_words = re.escape(topic.rpartition(".")[2]).replace("_", "[- ]")
    return re.compile(_CUES.get(topic) or _CUES.get(topic.partition(".")[0]) or rf"\b{own_words}\b", re.IGNORECASE)
