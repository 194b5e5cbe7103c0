"""A derivation as data: judged steps and the words between them. Nothing here knows how it is printed."""

from collections.abc import Iterator

from msgspec import Struct

from derivations.phrases import Filling, Phrase
from derivations.proof.judge import Judgement
from derivations.terms.claim import Claim
from derivations.terms.context import Context


class Step(Struct, frozen=True):
    """A claim, why it holds, and how it was judged in its context.

    A step that ``continues`` has the right side of the step before as its left side, which is not written again.
    """

    claim: Claim
    reason: Phrase
    judgement: Judgement
    context: Context
    continues: bool = False


class Display(Struct, frozen=True):
    """Steps that stand together on the page. A result is set off, and shows no reasons."""

    steps: tuple[Step, ...]
    is_result: bool = False


class Table(Struct, frozen=True):
    """Values in rows and columns. A cell that is a step shows the step's right side."""

    header: tuple[Filling, ...]
    rows: tuple[tuple[Step | Filling, ...], ...]


Part = Phrase | Display | Table


class Derivation(Struct, frozen=True):
    """One question and its answer. A phrase among the parts is a sentence; neighbouring ones form a paragraph."""

    topic: str
    title: Phrase
    parts: tuple[Part, ...]

    @property
    def results(self) -> tuple[Step, ...]:
        """The boxed steps. The theorem of each carries all that the rows before it assumed."""
        return tuple(step for part in self.parts if isinstance(part, Display) and part.is_result for step in part.steps)

    @property
    def steps(self) -> Iterator[Step]:
        for part in self.parts:
            if isinstance(part, Display):
                yield from part.steps
            elif isinstance(part, Table):
                yield from (cell for row in part.rows for cell in row if isinstance(cell, Step))
