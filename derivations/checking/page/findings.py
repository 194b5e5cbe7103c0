"""What the checker finds on a page."""

from msgspec import Struct

from derivations.phrases import Phrase
from derivations.proof.judge import Judgement
from derivations.reading.syntax.place import Span


class Finding(Struct, frozen=True):
    """The verdict on one relation sign. ``left`` is empty where the sign opens its display.

    ``suggestion`` is a small edit that would make a wrong step hold, such as "N_k for N_K", and ``culprit`` its place.
    """

    left: Span
    sign: Span
    right: Span
    judgement: Judgement
    continues: bool = False
    suggestion: str | None = None
    culprit: Span | None = None


class PageWarning(Struct, frozen=True):
    """Something suspicious that is not the verdict on a step."""

    span: Span
    phrase: Phrase

    @property
    def message(self) -> str:
        return str(self.phrase)


class Findings(Struct, frozen=True):
    steps: tuple[Finding, ...]
    warnings: tuple[PageWarning, ...]
    models: tuple[tuple[Span, str], ...] = ()  # each that was read from the page, with its place
