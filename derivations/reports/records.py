"""What was found in a file, as plain data that points into the author's own source."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from derivations.numeric.sample.refutation import Readable
from derivations.proof.judge import Verdict
from derivations.reading.pages.page import Place


class Mark(Struct, frozen=True):
    """``width`` characters of one line, from a place on."""

    place: Place
    width: int

    @property
    def order(self) -> tuple[str, int, int, int]:
        return self.place.path, self.place.cell or 0, self.place.line, self.place.column


class Step(Struct, frozen=True):
    """One relation sign. ``mark`` is what to look at: the culprit if one is known, and else the right side."""

    place: Place
    end_line: int
    mark: Mark
    verdict: Verdict
    message: str
    counterexample: Mapping[str, Readable] | None
    suggestion: str | None
    left: str
    sign: str
    right: str
    continues: bool
    guesses: tuple[str, ...] = ()
    reason: str = ""


class Notice(Struct, frozen=True):
    """A warning, or a model that was read from the page."""

    mark: Mark
    message: str


class Title(Struct, frozen=True):
    """A heading, and the number of steps that come before it."""

    text: str
    position: int


class CheckedFile(Struct, frozen=True):
    """``error`` says why the file could not be checked at all."""

    path: str
    steps: tuple[Step, ...] = ()
    warnings: tuple[Notice, ...] = ()
    titles: tuple[Title, ...] = ()
    error: str | None = None
    models: tuple[Notice, ...] = ()

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(step.verdict for step in self.steps)
