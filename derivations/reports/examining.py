"""Checks one file, and leads each finding back to its place in the source."""

import re
from bisect import bisect_left

from derivations.checking.checker import check_page
from derivations.checking.page.findings import Finding, Findings
from derivations.errors import InputError, OutOfReachError
from derivations.reading.pages.formats import page_of, read_page
from derivations.reading.pages.page import Page
from derivations.reading.syntax.place import Span
from derivations.reports.documents import Document, Text
from derivations.reports.records import CheckedFile, Mark, Notice, Step, Title

_LONGEST_MARK = 200


def examine(document: Document, model: str | None, established: int = 0, jobs: int | None = 1) -> CheckedFile:
    """Never raises: whatever goes wrong with one file is that file's result.

    So many lines at its start are ``established``: known to be right.
    """
    name = str(document)
    try:
        page = page_of(document.text, name) if isinstance(document, Text) else read_page(document)
        ends = (f.span.end for f in page.formulas if established and page.place(f.span.start).line <= established)
        return traced(name, page, check_page(page, model, established=max(ends, default=0), jobs=jobs))
    except (InputError, OutOfReachError) as error:
        return CheckedFile(name, error=str(error).removeprefix(f"{name}: "))
    except Exception as error:
        return CheckedFile(name, error=f"a fault in derive stopped this check ({type(error).__name__}: {error})")


def traced(name: str, page: Page, findings: Findings) -> CheckedFile:
    """The findings, in the same order, at their places in the source."""
    warnings = [Notice(Mark(page.place(offset), 1), message) for offset, message in page.problems]
    warnings += [Notice(_mark(page, caution.span), caution.message) for caution in findings.warnings]
    signs = [finding.sign.start for finding in findings.steps]
    titles = (
        Title(title_of(heading.span.of(page.text)), bisect_left(signs, heading.span.start)) for heading in page.headings
    )
    models = tuple(Notice(_mark(page, span), model) for span, model in findings.models)
    steps = tuple(_step(page, found) for found in findings.steps)
    return CheckedFile(name, steps, tuple(warnings), tuple(titles), models=models)


def _step(page: Page, finding: Finding) -> Step:
    right = finding.right if finding.right.end > finding.right.start else finding.sign
    place, end, judgement = page.place(finding.sign.start), page.place(right.end - 1), finding.judgement
    return Step(
        place=place,
        end_line=max(place.line, end.line) if (end.path, end.cell) == (place.path, place.cell) else place.line,
        mark=_mark(page, finding.culprit or right),
        verdict=judgement.verdict,
        message=judgement.message,
        counterexample=judgement.counterexample,
        suggestion=finding.suggestion,
        left=_latex(page, finding.left),
        sign=finding.sign.of(page.text),
        right=_latex(page, finding.right),
        continues=finding.continues,
        guesses=tuple(judgement.guesses) if judgement.verified else (),
        reason=judgement.reason,
    )


def _mark(page: Page, span: Span) -> Mark:
    """The part of the span that lies on its first line. A macro's body lies at the macro's name."""
    first = page.place(span.start)
    offsets = range(span.start, min(span.end, span.start + _LONGEST_MARK))
    places = (page.place(offset) for offset in offsets if not page.text[offset].isspace())
    line = (first.path, first.cell, first.line)
    last = max((place.column for place in places if (place.path, place.cell, place.line) == line), default=first.column)
    command = re.match(r"\\[A-Za-z]+", first.source[last - 1 :])
    return Mark(first, max(1, last - first.column + (len(command[0]) if command else 1)))


def _latex(page: Page, span: Span) -> str:
    return " ".join(span.of(page.text).split())


def title_of(heading: str) -> str:
    """A heading's words, without the markup around them."""
    return " ".join(re.sub(r"\\(?:begin|label\{.*?\}|LARGE|text[a-z]+|emph)|\{#.*?\}|[\\{}$*#~]", " ", heading).split())
