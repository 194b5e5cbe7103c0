"""Find the error: an excerpt of a derivation in which exactly one line does not follow from those above it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import Basic, Expr, Product, Sum

from derivations.exams.slips.chains import (
    chains_of,
    is_definition,
    is_equality,
    is_equation,
    is_given,
    mentioned,
    preamble,
    rows_of,
    slope_solved,
)
from derivations.exams.slips.edits import Editor, visible_names
from derivations.exams.slips.follow_through import FollowThrough
from derivations.phrases import Phrase, words
from derivations.proof.derivation import Derivation, Step
from derivations.proof.judge import Verdict, judge
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import Partial
from derivations.terms.symbols import key_of
from derivations.terms.written import Factors

FEWEST_LINES = 4
MOST_LINES = 12
_MOST_ENDINGS = 3  # slips in one row that may close the excerpt, lest the last line be a good guess


class Slipped(Struct, frozen=True):
    """``lines[wrong]`` is refuted, and should read ``correct``. The lines after it carry the slip forward.

    The ``preamble`` holds the definitions and earlier results that the lines use, all of them correct.
    """

    lines: tuple[Step, ...]
    preamble: tuple[Step, ...]
    wrong: int
    correct: Step
    kind: Phrase


def slips(derivations: Sequence[Derivation]) -> Iterator[Callable[[], Slipped | None]]:
    """Each way to plant a slip in the last derivation, in a fixed order. A call gives None if it makes no question."""
    earlier = [row for derivation in derivations[:-1] for row in rows_of(derivation)]
    rows = _self_explaining([*earlier, *rows_of(derivations[-1])])
    results = [step for derivation in derivations[:-1] for step in derivation.results]
    working = _Working(rows, len(earlier), results, _editor(rows))
    for place in range(len(earlier), len(rows)):
        row = rows[place]
        if is_given(row) or not is_equality(row):
            continue
        is_on_left = place + 1 < len(rows) and is_equation(row, rows[place + 1])
        edits = list(working.editor.edits(row.claim.left if is_on_left else row.claim.right))
        edits = [(edited, kind) for edited, kind in edits if is_on_left or _copied(row) <= set(edited.args)]
        endings = list({kind.key: edited for edited, kind in edits}.values())[:_MOST_ENDINGS]
        for edited, kind in edits:
            claim = replace(row.claim, left=edited) if is_on_left else replace(row.claim, right=edited)
            yield partial(working.planted, place, claim, kind, may_end=edited in endings)


class _Working(Struct, frozen=True):
    """The rows of all the derivations. The topic's own begin at ``start``; ``results`` are its prerequisites'."""

    rows: Sequence[Step]
    start: int
    results: Sequence[Step]
    editor: Editor

    def planted(self, place: int, claim: Claim, kind: Phrase, may_end: bool) -> Slipped | None:
        correct = self.rows[place]
        judgement = judge(claim, correct.context)
        is_refuted = judgement.verdict is Verdict.WRONG and judgement.counterexample
        if not is_refuted or self._is_off_by_a_constant(place, claim):
            return None
        slipped = replace(correct, claim=claim, judgement=judgement)
        after = _without_unused(FollowThrough(self.rows, kind, self.editor).after(place, slipped))
        first = self._first_line(place, len(after))
        if first is None:
            return None
        before = self.rows[first:place]
        lines = (*before, slipped, *_without_unused(after[: MOST_LINES - len(before) - 1]))
        if len(lines) < FEWEST_LINES or (lines[-1] is slipped and not may_end):
            return None
        # A result whose working is among the lines would only repeat it.
        results = [result for result in self.results if all(result.claim.left != row.claim.left for row in before)]
        return Slipped(lines, preamble(lines, self.rows[:first], results), len(before), correct, kind)

    def _is_off_by_a_constant(self, place: int, claim: Claim) -> bool:
        """Whether only a constant factor is wrong, in a chain that disregards those."""
        chain = chains_of(self.rows[: place + 1])[-1]
        variables = next(
            (row.claim.variables for row in self.rows[place + 1 - len(chain) :] if row.claim.variables), ()
        )
        if claim.sign is Sign.PROPORTIONAL or all(row.claim.sign is Sign.EQUAL for row in chain):
            return False
        loosely = replace(claim, sign=Sign.PROPORTIONAL, variables=variables)
        return not variables or judge(loosely, self.rows[place].context).verdict is not Verdict.WRONG

    def _first_line(self, place: int, following: int) -> int | None:
        """Where the excerpt opens: as near the topic's start as its length allows, and never inside an argument."""
        openings = [
            first
            for first, row in enumerate(self.rows[: place + 1])
            if _opens_an_argument(row)
            if place - first + 1 + following >= FEWEST_LINES and place - first + 1 + min(following, 2) <= MOST_LINES
        ]
        return min(openings, key=lambda first: abs(first - self.start), default=None)


def _opens_an_argument(row: Step) -> bool:
    is_first_derivative = isinstance(row.claim.left, Partial) and len(row.claim.left.args) == 2
    return not row.continues and not is_definition(row) and (is_given(row) or is_first_derivative)


def _copied(row: Step) -> set[Basic]:
    """The factors that a row takes over unchanged. A slip belongs in what the row works out."""
    left, right = row.claim.left, row.claim.right
    is_product = isinstance(left, Factors) and isinstance(right, Factors)
    return set(left.args) & set(right.args) if is_product else set()


def _editor(rows: Sequence[Step]) -> Editor:
    sides = [side for row in rows for side in (row.claim.left, row.claim.right)]
    ends: dict[Expr, Expr] = {}
    for side in sides:
        ends |= {index: last for ranged in side.atoms(Sum, Product) for index, _, last in ranged.limits}
    focus = [row.claim.left.args[1] for row in rows if isinstance(row.claim.left, Partial)]
    focus += [row.claim.left for row in rows if row.claim.solves] + [v for row in rows for v in row.claim.variables]
    names = [name for side in sides for name in visible_names(side)]
    return Editor(list(dict.fromkeys(names)), ends, list(dict.fromkeys(focus)))


def _self_explaining(rows: Sequence[Step]) -> list[Step]:
    """An excerpt has no sentences between its lines, so an equation's reason must say where it comes from."""
    explained = list(rows)
    for place, row in enumerate(rows):
        slope = slope_solved(rows, place) if row.claim.solves else None
        if slope is not None:
            first = place - 1 if is_equation(rows[place - 1], row) else place
            explained[first] = replace(rows[first], reason=words("excerpt.stationary", slope=slope))
    return explained


def _without_unused(lines: Sequence[Step]) -> list[Step]:
    """The lines without the definitions and theorems that lead nowhere."""
    kept: list[Step] = []
    for line in reversed(lines):
        is_used = any(key_of(line.claim.left) in mentioned(later) for later in kept) or (kept and kept[0].continues)
        if is_used or line.continues or not is_given(line):
            kept.insert(0, line)
    return kept
