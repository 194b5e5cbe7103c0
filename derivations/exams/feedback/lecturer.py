"""The lecturer's page: all that needs a look, the marks by part, and the commonest slips."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean, median
from urllib.parse import quote

from derivations.exams.feedback.lines import as_typed, quoted, sentence
from derivations.exams.feedback.parts import points, subject
from derivations.exams.feedback.work import MarkedPart, Work
from derivations.exams.key import record
from derivations.exams.working.assessment import Outcome
from derivations.phrases import words
from derivations.teaching.pages.filling import joined, said
from render.document import (
    Block,
    Document,
    Heading,
    Inline,
    Items,
    LineBreak,
    Link,
    Paragraph,
    Quote,
    SmallPrint,
    Styled,
    Table,
    Text,
)

_MOST_SLIPS = 15
_LONGEST_ANSWER = 120  # characters


def lecturer_page(title: str, works: Mapping[str, Work], folder: str, notices: Sequence[str]) -> Document:
    """``works`` are by the paths of their pages, which lie in the ``folder``."""
    heading = said("feedback_lecturer.title", title=title) if title else said("feedback_lecturer.untitled")
    warning = Styled("strong", said("feedback_lecturer.warning"))
    page: list[Block] = [
        Heading(1, heading),
        Quote((Paragraph(joined([(warning,), said("feedback_lecturer.hand_out", folder=folder)])),)),
    ]
    parts = defaultdict[str, list[MarkedPart]](list)
    for each in (each for work in works.values() for each in work.parts):
        parts[each.label].append(each)
    if parts:
        page += [_summary([work for work in works.values() if work.parts]), *_by_part(parts), *_slips(parts)]
    return [*page, *_to_look_at(works, notices), *_students(works)]


def _table(keys: str, rows: Iterable[Sequence[Text | Inline | int]], alignment: str) -> Table:
    def text(cell: Text | Inline | int) -> Text:
        return cell if isinstance(cell, tuple) else (str(cell) if isinstance(cell, int) else cell,)

    return Table(
        tuple(said(f"feedback_lecturer.{key}") for key in keys.split()),
        tuple(tuple(map(text, row)) for row in rows),
        alignment,
    )


def _summary(works: Sequence[Work]) -> Block:
    totals, out_of = [work.total for work in works], max(sum(p.mark.out_of for p in work.parts) for work in works)
    figures = {"mean": fmean(totals), "median": median(totals), "least": min(totals), "most": max(totals)}
    gaps = {name: points(figure) for name, figure in figures.items()}
    return Paragraph(said("feedback_lecturer.summary", count=len(works), out_of=points(out_of), **gaps))


def _by_part(parts: Mapping[str, Sequence[MarkedPart]]) -> Iterator[Block]:
    rows: list[Sequence[str | int]] = []
    for label, marked in parts.items():
        marks = [each.mark for each in marked]
        full, none = sum(mark.points >= mark.out_of for mark in marks), sum(m.points <= 0 < m.out_of for m in marks)
        mean = f"{points(fmean(mark.points for mark in marks))}\u00a0/\u00a0{points(marks[0].out_of)}"
        follow, waiting = sum(m.outcome is Outcome.FOLLOWS for m in marks), sum(bool(m.doubt) for m in marks)
        rows.append((label, subject(marked[0].part), mean, full, len(marks) - full - none, none, follow, waiting))
    yield Heading(2, said("feedback_lecturer.by_part"))
    yield _table("part subject mean full some none follows waiting", rows, "llrrrrrr")
    yield SmallPrint(said("feedback_lecturer.counts"))


def _slips(parts: Mapping[str, Sequence[MarkedPart]]) -> Iterator[Block]:
    alike = defaultdict[tuple[str, str], list[MarkedPart]](list)
    for label, marked in parts.items():
        for each in marked:
            if each.mark.slip:
                alike[label, each.mark.slip.cause].append(each)
    commonest = sorted(alike.items(), key=lambda item: -len(item[1]))[:_MOST_SLIPS]
    rows = [(label, sentence(cause), len(marked), _answer(marked[0])) for (label, cause), marked in commonest]
    if rows:
        yield Heading(2, said("feedback_lecturer.slips"))
        yield _table("part slip students example", rows, "llrl")


def _answer(each: MarkedPart) -> Text:
    written = each.slip.latex if each.slip else each.mark.result
    if len(written) > _LONGEST_ANSWER:
        return (as_typed(f"{written[:_LONGEST_ANSWER]}…"),)
    return (quoted(written),) if written.strip() else ()


def _to_look_at(works: Mapping[str, Work], notices: Sequence[str]) -> Iterator[Block]:
    rows: list[Sequence[Text | Inline]] = []
    by_hand = Counter[str]()
    for path, work in works.items():
        if work.doubt:
            rows.append((_link(path, work), "", "", sentence(work.doubt)))
        for each in (each for each in work.parts if each.mark.doubt and each.mark.doubt != work.doubt):
            if isinstance(each.part.answer, record.ByHand):
                by_hand[each.label] += 1
                continue
            why = (sentence(each.mark.doubt), *((LineBreak(), *answer) if (answer := _answer(each)) else ()))
            rows.append((_link(path, work), each.label, points(each.mark.points), why))
    notices = [*notices, *(str(words("feedback_lecturer.by_hand", part=p, count=n)) for p, n in by_hand.items())]
    yield Heading(2, said("feedback_lecturer.look"))
    if notices:
        yield Items(tuple((Paragraph((sentence(notice),)),) for notice in notices))
    if rows:
        yield _table("student part so_far why", rows, "llrl")
    elif not notices:
        yield Paragraph(said("feedback_lecturer.nothing"))


def _link(path: str, work: Work) -> Link:
    return Link((" ".join([work.student, *islice(work.details.values(), 1)]),), quote(path))


def _students(works: Mapping[str, Work]) -> Iterator[Block]:
    rows = (
        (
            _link(path, work),
            work.variant.id if work.variant else "",
            points(work.total) + "*" * bool(work.doubt or any(each.mark.doubt for each in work.parts)),
            as_typed(path.rpartition("/")[2]),
        )
        for path, work in works.items()
    )
    yield Heading(2, said("feedback_lecturer.students"))
    yield _table("student variant total page", rows, "llrl")
    yield SmallPrint(said("feedback_lecturer.provisional"))
