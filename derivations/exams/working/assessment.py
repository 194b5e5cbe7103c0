"""What marking finds in one question's working. All of it is plain data, which can be pickled."""

from collections.abc import Mapping
from enum import StrEnum, auto

from msgspec import Struct, field

from derivations.proof.judge import Verdict


class Outcome(StrEnum):
    RIGHT = auto()
    SLIP = auto()  # it starts rightly and has a wrong step
    FOLLOWS = auto()  # the result is wrong only because of a slip that has cost points in another part
    UNFINISHED = auto()
    WRONG = auto()
    NOTHING = auto()  # blank, or nothing to do with the question
    UNDECIDED = auto()
    DECIDED = auto()  # by the marker


class Slip(Struct, frozen=True):
    """A wrong step. ``cause`` is a few words, the same for every student who makes this slip."""

    cause: str
    message: str
    counterexample: Mapping[str, str] = field(default_factory=dict)
    repair: str = ""
    stage: str = ""  # of the mark scheme, if the step aims at one


class Line(Struct, frozen=True):
    """One relation of the working in the student's own LaTeX, such as ``= n \\log \\lambda``.

    ``start`` is its offset in the page's text. ``part`` is the name of the part that it counts for, if any.
    """

    latex: str
    verdict: Verdict
    start: int = 0
    part: str = ""
    slip: Slip | None = None


class PartMark(Struct, frozen=True):
    """``reason`` is a sentence for the student. If ``doubt`` says why a person must look, the points are provisional.

    ``result`` is what was taken as the student's answer, and ``slip`` the first one that cost points here.
    """

    name: str
    points: float
    out_of: float
    outcome: Outcome
    reason: str
    doubt: str = ""
    result: str = ""
    slip: Slip | None = None
    is_right: bool = False  # the result, whatever the steps
    wrong_at: tuple[int, ...] = ()  # where each wrong result ends, as an offset within the working


class Assessment(Struct, frozen=True):
    """``parts`` are in the order of the key, and ``lines`` in that of the page."""

    parts: tuple[PartMark, ...]
    lines: tuple[Line, ...] = ()

    @property
    def first_slip(self) -> Line | None:
        return next((line for line in self.lines if line.slip), None)
