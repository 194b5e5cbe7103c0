"""What the working gives as the result of one part."""

from msgspec import Struct, field

from derivations.checking.page.outline import Statement
from derivations.exams.working.targets import Target, Valued
from derivations.reading.syntax.place import Span

_ENDS = ("0", "1")  # of a range, which working looks at and passes over


class Answer(Struct, frozen=True):
    """A value for the entry at ``place``, or for all. One that is not ``is_firm`` may be a mere step or remark."""

    span: Span
    place: int | None
    value: Valued
    is_firm: bool
    has_formula: bool = False  # whether a right formula stands before the numbers
    is_alternative: bool = False
    statement: Statement | None = None

    @property
    def is_right(self) -> bool:
        return self.value.mark.is_right and not self.value.is_general

    @property
    def is_wrong(self) -> bool:
        return not (self.value.mark.is_right or self.value.mark.doubt or self.value.is_general)


class Result(Struct):
    """All that is given for one part. ``stray`` is a right value that nothing ties to the part."""

    target: Target
    answers: list[Answer] = field(default_factory=list)
    stray: Span | None = None

    @property
    def by_entry(self) -> list[list[Answer]]:
        """For each entry, the answers that count: the firm ones, if any of those can be marked."""
        counted = []
        for place in range(self.target.entries or 1):
            own = [a for a in self.answers if a.place in (place, None) and (a.is_right or a.is_wrong)]
            inner = [answer for answer in own if answer.is_right or answer.value.cell not in _ENDS]
            counted.append([answer for answer in own if answer.is_firm] or inner or own)
        return counted

    @property
    def final(self) -> list[Answer]:
        return list({answers[-1].span: answers[-1] for answers in self.by_entry if answers}.values())

    @property
    def cell(self) -> str:
        """The result as it would be typed on an answer sheet, if it is complete."""
        whole = (answer for answer in self.answers[-1:] if answer.place is None and not answer.value.is_general)
        return "; ".join(answer.value.cell for answer in (self.final if all(self.by_entry) else whole))

    @property
    def share_right(self) -> float:
        entries = self.by_entry
        return sum(bool(answers) and all(answer.is_right for answer in answers) for answers in entries) / len(entries)

    @property
    def is_divided(self) -> bool:
        return any(len({answer.is_right for answer in answers}) > 1 for answers in self.by_entry)

    @property
    def has_formula(self) -> bool:
        places = {answer.place for answer in self.answers if answer.has_formula}
        return None in places or len(places) == (self.target.entries or 1)
