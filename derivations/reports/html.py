"""The report as a page: each derivation typeset, with a mark on every step."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from derivations.phrases import wording
from derivations.reading.pages.page import Place
from derivations.reports.coverage import coverage
from derivations.reports.records import CheckedFile, Notice, Step, Title
from derivations.reports.words import ORDER, advice, tally
from render.formats.mathml import mathml
from render.formats.webfont import FONT_FAMILY, font_face

SIGNS = {"wrong": "✗", "proved": "✓", "tested": "○", "given": "▷", "unchecked": "?"}
_LAYOUT = re.compile(r"\\(?:begin|end|left|right)(?![A-Za-z])|\\\\(?:\[[-\d.]+[a-z]{2}\])?|\\.|[{}&]")
_DEPTH = {"{": 1, r"\begin": 1, "}": -1, r"\end": -1}


def as_html(files: Sequence[CheckedFile], is_whole_page: bool) -> str:
    """A whole page carries its font, and needs no network. The rest is a fragment for a notebook."""
    return _template().render(files=files, font_face=font_face() if is_whole_page else None)


@cache
def _template() -> Template:
    loader = PackageLoader("derivations.reports")
    environment = Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    names = {
        "advice": advice,
        "coverage": coverage,
        "font_family": Markup(FONT_FAMILY),
        "legend": {verdict: wording(f"page.legend_{verdict}") for verdict in ORDER},
        "rows": _rows,
        "signs": SIGNS,
        "tally": tally,
        "typeset": typeset,
        "where": _where,
    }
    return environment.get_template("report.html.jinja", globals=names)


def _rows(file: CheckedFile) -> Iterator[tuple[str, Step | Notice | Title]]:
    """The steps in order. Each has its heading before it, and the warnings up to its line after it."""
    titles = {title.position: title for title in file.titles}
    warnings = sorted(file.warnings, key=lambda notice: notice.mark.order, reverse=True)
    for position, step in enumerate(file.steps):
        while warnings and not step.continues and warnings[-1].mark.order[:3] < step.mark.order[:3]:
            yield "warning", warnings.pop()
        if position in titles:
            yield "title", titles[position]
        yield "step", step
    yield from (("warning", notice) for notice in reversed(warnings))


def _where(place: Place, file: CheckedFile, label: str = "") -> str:
    parts = (place.path != file.path and place.path, place.cell and f"cell {place.cell}", f"{label}{place.line}")
    return ":".join(str(part) for part in parts if part)


def typeset(side: str, is_display: bool = True) -> Markup:
    return Markup("<br>").join(mathml(line, is_display) for line in _lines(side) if line.strip())


def _lines(side: str) -> list[str]:
    """A side's rows, each whole in itself, though the side was cut out of an alignment."""
    lines, depth, position = [""], 0, 0
    for mark in _LAYOUT.finditer(side):
        lines[-1] += side[position : mark.start()]
        position = mark.end()
        if depth == 0 and mark[0].startswith("\\\\"):
            lines.append("")
        elif depth > 0 or mark[0] not in ("&", "}"):
            lines[-1] += mark[0]
            depth = max(0, depth + _DEPTH.get(mark[0], 0))
    lines[-1] += side[position:] + "}" * depth
    return [_with_paired_brackets(line) for line in lines]


def _with_paired_brackets(line: str) -> str:
    sides = [mark[0] for mark in _LAYOUT.finditer(line)]
    excess = sides.count(r"\left") - sides.count(r"\right")
    return r"\left. " * -excess + line + r" \right." * excess
