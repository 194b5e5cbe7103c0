"""The formats that a document can be saved in."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from derivations.errors import InputError
from derivations.phrases import wording, words
from derivations.reading.pages.definitions import DEFINERS
from derivations.reading.pages.macros import expanded
from derivations.reading.pages.traced import Sources, Traced
from derivations.teaching.pages.arguments import one_of
from render.document import Document, Equation, Math, Paragraph, rewritten
from render.errors import RenderError
from render.formats.html import to_html
from render.formats.latex import fonts_needed, to_latex
from render.formats.markdown import to_markdown
from render.formats.pdf import require_pdf_extra, to_pdf
from render.formats.word.package import require_pandoc, to_docx
from render.images import shown_in
from render.templating import require_templates

_WRITERS: dict[str, Callable[[Document, str, Path | None], str | bytes]] = {
    "md": lambda document, contents, templates: to_markdown(document, templates=templates),
    "tex": lambda document, contents, templates: to_latex(document, templates),
    "html": lambda document, contents, templates: to_html(without_macros(document), contents, templates),
    "pdf": lambda document, contents, templates: to_pdf(without_macros(document), contents, templates),
    "docx": lambda document, contents, templates: to_docx(without_macros(document), templates),
}
PAGE_FORMATS = tuple(_WRITERS)
_END_OF_DEFINITIONS = "\n\ufdd0"


class Built(Struct, frozen=True):
    """The files written, and what their author should know about them. Jupyter shows the ``preview`` typeset."""

    paths: tuple[Path, ...]
    notices: tuple[str, ...]
    preview: Document

    def _repr_markdown_(self) -> str:
        return to_markdown([*(Paragraph((notice,)) for notice in self.notices), *self.preview], embeds_figures=True)

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.paths), *self.notices])


def require_formats(suffixes: tuple[str, ...], templates: Path | None = None) -> None:
    """Refuses, before any work is done, what could not be written after it."""
    for suffix in suffixes or ("",):
        one_of(PAGE_FORMATS, suffix, "format")
    with reported():
        if "pdf" in suffixes:
            require_pdf_extra()
        if "docx" in suffixes:
            require_pandoc()
        if templates:
            require_templates(templates)


def written(
    document: Document, suffix: str, templates: Path | None = None, name: str = "", lists_contents: bool = True
) -> str | bytes:
    """The content of the document's file. A message about it opens with its name."""
    with reported(words("chapter_error.as_format", name=name, suffix=suffix) if name else None):
        return _WRITERS[suffix](
            shown_in(document, suffix), wording("page.contents") if lists_contents else "", templates
        )


def font_notice(files: str, document: Document) -> str | None:
    """What the author has to know if the document's LaTeX needs more than pdflatex."""
    if not (fonts := fonts_needed(document)):
        return None
    characters, names = " ".join(fonts.characters[:3]), ", ".join(fonts.names)
    return str(words("command.xelatex", files=files, characters=characters, fonts=names))


@contextmanager
def reported(place: object = None) -> Iterator[None]:
    try:
        yield
    except RenderError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from error


def without_macros(document: Document) -> Document:
    """The author's macros expanded, since HTML, PDF and Word take their formulas one at a time."""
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
