"""The formats that a document can be saved in."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from derivations.errors import InputError
from derivations.phrases import wording
from derivations.reading.pages.definitions import DEFINERS
from derivations.reading.pages.macros import expanded
from derivations.reading.pages.traced import Sources, Traced
from render.document import Document, Equation, Math, rewritten
from render.errors import RenderError
from render.formats.html import to_html
from render.formats.latex import fonts_needed, to_latex
from render.formats.markdown import to_markdown
from render.formats.pdf import require_pdf_extra, to_pdf
from render.templating import require_templates

_WRITERS: dict[str, Callable[[Document, str, Path | None], str | bytes]] = {
    "md": lambda document, contents, templates: to_markdown(document, templates=templates),
    "tex": lambda document, contents, templates: to_latex(document, templates),
    "html": lambda document, contents, templates: to_html(without_macros(document), contents, templates),
    "pdf": lambda document, contents, templates: to_pdf(without_macros(document), contents, templates),
}
_END_OF_DEFINITIONS = "\n\ufdd0"


def require_formats(suffixes: tuple[str, ...], templates: Path | None = None) -> None:
    """Refuses, before any work is done, what could not be written after it."""
    for suffix in suffixes or ("",):
        if suffix not in _WRITERS:
            raise InputError(f"unknown format '{suffix}'; choose from {', '.join(_WRITERS)}")
    with reported():
        if "pdf" in suffixes:
            require_pdf_extra()
        if templates:
            require_templates(templates)


def written(
    document: Document, suffix: str, templates: Path | None = None, name: str = "", lists_contents: bool = True
) -> str | bytes:
    """The content of the document's file. A message about it opens with its name."""
    with reported(f"{name} as {suffix}: " if name else ""):
        return _WRITERS[suffix](document, wording("page.contents") if lists_contents else "", templates)


def font_notice(files: str, document: Document) -> str | None:
    """What the author has to know if the document's LaTeX needs more than pdflatex."""
    if not (fonts := fonts_needed(document)):
        return None
    return (
        f"Compile {files} with xelatex: pdflatex cannot set {' '.join(fonts.characters[:3])}. "
        f"It needs one of these fonts: {', '.join(fonts.names)}."
    )


@contextmanager
def reported(place: str = "") -> Iterator[None]:
    try:
        yield
    except RenderError as error:
        raise InputError(f"{place}{error}") from error


def without_macros(document: Document) -> Document:
    """The author's macros expanded, since HTML and PDF take their formulas one at a time."""
    definitions: list[str] = []

    def expand(node: object) -> object:
        if not isinstance(node, Math | Equation):
            return node
        defines = any(command in DEFINERS for command in re.findall(r"\\[A-Za-z]+", node.latex))
        if not (defines or definitions):
            return node
        sources = Sources()
        latex = expanded(Traced.at(0, "\n".join(definitions) + _END_OF_DEFINITIONS + node.latex), sources).text
        if sources.problems:
            raise RenderError.for_formula(node.latex, sources.problems[0][1])
        if defines:
            definitions.append(node.latex)
        latex = latex.partition(_END_OF_DEFINITIONS)[2].strip()
        return replace(node, latex=latex) if latex else None

    return rewritten(document, expand)
