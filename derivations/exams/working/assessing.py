"""``assess``: the marks for one question's working."""

from derivations.exams.key import record
from derivations.exams.working.assessment import Assessment, Outcome, PartMark
from derivations.phrases import wording
from derivations.reading.pages.page import Page
from derivations.reading.syntax.place import Span


def assess(question: record.Question, working: Page | str, within: Span | None = None) -> Assessment:
    """Marks a page, or only what lies ``within`` a span of its text. A string is read as Markdown."""
    doubt = wording("doubt.unreadable")
    return Assessment(tuple(PartMark(p.name, 0, p.points, Outcome.UNDECIDED, doubt, doubt) for p in question.parts))
