"""Hints from the engine's own derivation: first the reason for the next step, and then the step."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Basic, Expr, Mul, exp, preorder_traversal

from derivations.checking.interpret.page_context import PageContext
from derivations.exams.key import record
from derivations.exams.models.working import derivation_of, sections_for
from derivations.exams.working.assessment import Assessment
from derivations.exams.working.names import Names
from derivations.exams.working.script import script_of
from derivations.exams.working.setting import setting_of
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.phrases import Phrase
from derivations.proof.derivation import Derivation, Display, Step
from derivations.proof.judge import Verdict, judge
from derivations.reading.pages.page import Page
from derivations.reading.syntax.place import Span
from derivations.teaching.pages.background import leads_into_rows
from derivations.teaching.pages.filling import fill, said
from derivations.teaching.pages.pages import derivation_blocks
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.symbols import owner
from derivations.terms.unfolding import unfold
from derivations.terms.written import plain
from render.document import Block, Paragraph


class _Row(Struct, frozen=True):
    """``lead`` is the sentence before the step, if it opens a display."""

    step: Step
    lead: Phrase | None


class Hints:
    def __init__(self, general: SymbolicSolution, result: str, question: record.Question) -> None:
        sections = sections_for(result, general)
        topics = (general.derivations[topic] for topic in sections[1:] if topic in general.derivations)
        self._rows = [row for topic in topics for row in _rows_of(list(derivation_of(sections, topic)))]
        self._setting = setting_of(question)
        self._place_of = lru_cache(maxsize=256)(self._nearest)

    def up_to(self, asked: int, page: Page, assessment: Assessment) -> tuple[list[Block], int | None]:
        """The hints that lie ahead of the working, and the number of the next if there is one.

        Hint 2k + 1 is the reason for row k, and hint 2k + 2 is the row.
        """
        done, last = 2 * self._rows_done(page, assessment), 2 * len(self._rows)
        done, asked = min(done, last - 2), min(asked, last)
        shown = [number for number in range(done + 1, asked + 1) if number % 2 == 0 or number == asked]
        blocks = [block for number in shown for block in self._hint(number)]
        return blocks, max(asked, done) + 1 if asked < last else None

    def _hint(self, number: int) -> Iterator[Block]:
        row = self._rows[(number - 1) // 2]
        if row.lead and (number % 2 == 0 or not leads_into_rows(row.lead)):
            yield Paragraph(fill(row.lead))
        if number % 2 == 0:
            yield from derivation_blocks(Derivation("", row.step.reason, (Display((row.step,)),)), None)
        elif row.step.continues or isinstance(plain(row.step.claim.left), Add | Mul):
            yield Paragraph(said("practice.reason", reason=row.step.reason))
        else:
            yield Paragraph(said("practice.reason_for", name=row.step.claim.left, reason=row.step.reason))

    def _rows_done(self, page: Page, assessment: Assessment) -> int:
        """The furthest row that agrees with a formula before any slip. A misjudgement costs only a less apt hint."""
        script = script_of(page, Span(0, len(page.text)), parts=1)
        statements = PageContext.of(script.page).table.statements
        names = Names(self._setting, statements, script.page.text)
        end = next((line.start for line in assessment.lines if line.verdict is Verdict.WRONG), len(page.text))
        sides = [side for statement in statements for side in statement.operands if side.side.span.end <= end]
        formulas = (names.translated(law.formula if (law := names.law(side)) else side.expr) for side in sides[::-1])
        places = (self._place_of(formula) for formula in formulas if formula is not None and not formula.is_Atom)
        return max((place + 1 for place in places if place is not None), default=0)

    def _nearest(self, formula: Expr) -> int | None:
        """Of the rows that agree with the formula, the one that looks most like it."""
        shape = _shape(formula)

        def distance(place: int) -> tuple[int, int]:
            step = self._rows[place].step
            other = _shape(unfold(plain(step.claim.right), step.context))
            return ((shape - other) + (other - shape)).total(), -place

        places = sorted(range(len(self._rows)), key=distance)
        return next((place for place in places if self._agrees(formula, self._rows[place].step)), None)

    def _agrees(self, formula: Expr, step: Step) -> bool:
        """A function of the unknown may lack a constant, or be the logarithm of the row."""
        right, varying = plain(step.claim.right), tuple(map(owner, self._setting.unknowns))
        claims = [Claim(formula, Sign.EQUAL, right)]
        if depends(formula, *varying) != depends(right, *varying):
            return False
        if depends(formula, *varying):
            power = exp(formula, evaluate=False)
            pairs = [(formula, right), (power, exp(right, evaluate=False)), (power, right)]
            claims += [Claim(ours, Sign.PROPORTIONAL, theirs, varying) for ours, theirs in pairs]
        return any(judge(claim, step.context).verified for claim in claims)


def _rows_of(parts: list[object]) -> Iterator[_Row]:
    """A boxed result has no reason of its own, so it is no hint."""
    for before, part in zip([None, *parts], parts, strict=False):
        if isinstance(part, Display) and not part.is_result:
            first, *others = part.steps
            yield _Row(replace(first, continues=False), before if isinstance(before, Phrase) else None)
            yield from (_Row(step, None) for step in others)


def _shape(formula: Basic) -> Counter[type]:
    return Counter(type(node) for node in preorder_traversal(formula) if not node.is_Atom)
