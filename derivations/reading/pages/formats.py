"""A file or a text to a page. The suffix of its name tells the format, whose reader is loaded only then."""

import re
from itertools import islice
from pathlib import Path

from derivations.reading.data.files import read_text
from derivations.reading.pages.annotation import without_annotation
from derivations.reading.pages.delimiters import formulas_in
from derivations.reading.pages.headings import headings_in
from derivations.reading.pages.macros import expanded
from derivations.reading.pages.markdown import without_code
from derivations.reading.pages.notebook import markdown_cells
from derivations.reading.pages.page import Formula, Page, Place
from derivations.reading.pages.traced import Sources, Traced, blanked, patched

SUFFIXES = (".md", ".markdown", ".rmd", ".qmd", ".txt", ".tex", ".ipynb", ".docx")
MOST_PROBLEMS = 100
_DELIMITER = re.compile(r"\$|\\[\[(]|\\begin|```")


def read_page(path: Path) -> Page:
    if path.suffix.lower() == ".docx":
        from derivations.reading.pages.word import as_markdown

        return _page(as_markdown(path), str(path), path)
    return _page(read_text(path), str(path), path)


def page_of(text: str, name: str) -> Page:
    """Reads no file, not even one that the text asks for."""
    return _page(text, name, None)


def _page(text: str, name: str, path: Path | None) -> Page:
    sources, suffix = Sources(), Path(name).suffix.lower()
    if suffix == ".ipynb":
        source = markdown_cells(text, name, sources)
    elif suffix == ".tex":
        from derivations.reading.pages.latex import LatexFiles

        files = LatexFiles(sources, path.parent if path else None)
        preamble = files.preamble_for(path, text) if path else []
        source = Traced.joined([*preamble, files.gathered(text, name, (path,) if path else ())])
    elif suffix == ".txt" and not _DELIMITER.search(text):
        source = sources.add(text, name)  # in which indentation is no code
    else:
        source = without_code(sources.add(text, name), sources)
    source = expanded(source, sources)
    formulas = list(formulas_in(source, sources, has_prices=suffix != ".tex"))
    if not formulas and suffix != ".tex":
        from derivations.reading.pages.plain_text import has_unicode_maths, undelimited_formulas

        if suffix == ".txt" or has_unicode_maths(source.text):
            source = source.overwritten(source.text.replace("~", "∼"))
            formulas = list(undelimited_formulas(source.text))
    return _scanned(source, formulas, sources, is_latex=suffix == ".tex")


def _scanned(source: Traced, formulas: list[Formula], sources: Sources, is_latex: bool) -> Page:
    text = patched(source.text, ((f.span.start, without_annotation(f.span.of(source.text))) for f in formulas))
    headings = headings_in(blanked(text, (formula.span for formula in formulas if formula.is_display)), is_latex)

    # What a problem points at may be gone from the text, so each gets a blank of its own at the end.
    problems = list(islice(dict.fromkeys(sources.problems), MOST_PROBLEMS))
    origins = Traced.joined([source, *(Traced.at(origin, " ") for origin, _ in problems)]).origins

    def place(offset: int) -> Place:
        return sources.place(origins[min(offset, len(origins) - 1)] if origins else 0)

    placed = tuple((len(text) + i, message) for i, (_, message) in enumerate(problems))
    return Page(text + " " * len(problems), tuple(formulas), tuple(headings), place, placed)
