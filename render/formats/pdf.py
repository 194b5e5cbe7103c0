"""A document as PDF, with no TeX: pandoc translates the formulas, and Typst sets the pages."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from render.document import Block, Document, Figure, Paragraph, Steps, title_of, walk
from render.errors import RenderError, message
from render.footnotes import first_citations, with_footnotes_numbered
from render.formats.characters import curled
from render.formats.typst_math import translated
from render.images import images_in
from render.languages import FONTS, NAMES, Languages
from render.layout import leads_into, printed_panels, stacks
from render.measure import Page
from render.templating import Writer
from render.typesetting import is_followable, outline, settled

if TYPE_CHECKING:
    import typst

# The template's text is 41.7 em wide. A display is indented, and a result also has a frame, marks and a number.
_TEXT, _STEPS, _RESULT = Page(41), Page(39), Page(34)


def require_pdf_extra() -> None:
    if not (find_spec("pypandoc") and find_spec("typst")):
        raise RenderError(message("pdf_extra"))


def to_pdf(document: Document, contents_title: str = "", templates: Path | None = None) -> bytes:
    """A long document has a list of contents if that has a title."""
    require_pdf_extra()
    document = settled(with_footnotes_numbered(document))
    languages, formulas = Languages(document), dict[str, str]()
    figures = [node for node in walk(document) if isinstance(node, Figure)]
    parts = outline(document)
    before_results = {id(block) for block, after in pairwise(parts.body) if _is_result(after)}
    helpers = {
        "outline": parts,
        "contents_title": contents_title,
        "title": title_of(document),
        "is_first": first_citations(),
        "languages": languages,
        "language_fonts": {language: _font_for(language) for language in languages.used},
        "string": _string,
        "formula": lambda latex: formulas.setdefault(latex, f"formula-{len(formulas)}"),
        "stacks": lambda steps: stacks(steps.rows, _RESULT if steps.is_result else _STEPS),
        "panels": lambda table: printed_panels(table, _TEXT),
        "leads_into": leads_into,
        "leads_to_result": lambda steps: id(steps) in before_results,
        "is_followable": is_followable,
        "source": lambda figure: f"{figures.index(figure)}.svg",
    }
    body = Writer("typst.jinja", _escape, helpers, templates).page(document)
    # Each formula is defined on a line of its own, so that a fault's line tells which it is.
    translations = translated(list(formulas))
    definitions = [f"#let {name} = ${math}$\n" for name, math in zip(formulas.values(), translations, strict=True)]
    with TemporaryDirectory() as root:  # all that a template may read
        for n, figure in enumerate(figures):
            Path(root, f"{n}.svg").write_bytes(figure.image("svg"))
        for name, content in images_in(document).items():
            Path(root, name).write_bytes(content)
        Path(root, "page.typ").write_text("".join(definitions) + body, encoding="utf-8")
        return _compiled(Path(root, "page.typ"), list(formulas))


def _is_result(block: Block) -> bool:
    return (isinstance(block, Steps) and block.is_result) or (isinstance(block, Paragraph) and block.concludes)


def _string(text: str) -> str:
    return '"' + re.sub(r'[\\"\x00-\x1f]', lambda found: rf"\u{{{ord(found[0]):x}}}", text) + '"'


def _escape(text: str) -> str:
    """Text as a string, in which nothing is markup."""
    return "#" + _string(re.sub(r"[ \t\n]+", " ", re.sub(r"(?<=\w)'", "’", curled(text)))) + ";"


@cache
def _installed_fonts() -> "typst.Fonts":
    import typst

    return typst.Fonts()


def _font_for(language: str) -> str:
    """Typst would fall back on any font with the characters, and so give Chinese the Japanese forms."""
    installed = _installed_fonts().families()
    if font := next((font for font in FONTS[language] if font in installed), None):
        return font
    raise RenderError(message("no_language_font", language=NAMES[language], fonts=", ".join(FONTS[language])))


def _compiled(source: Path, formulas: Sequence[str]) -> bytes:
    import typst

    try:
        # The archival standard makes a character that no font has an error, where it would be an empty box.
        return typst.compile(
            source,
            root=source.parent,
            font_paths=_installed_fonts(),
            pdf_standards=["a-2b"],
            timestamp=0,
            pdf_tags=False,
        )
    except typst.TypstError as error:
        if missing := re.search(r'the text `"(.+?)"` could not be displayed', error.message):
            raise RenderError(message("no_font", characters=missing[1])) from error
        line = int(place[1]) if (place := re.search(r"page\.typ:(\d+):", error.diagnostic)) else 0
        if 0 < line <= len(formulas):
            raise RenderError.for_formula(formulas[line - 1], error.message) from error
        at = source.read_text(encoding="utf-8").split("\n")[line - 1].strip()[:80]
        raise RenderError(message("typst_at" if line else "typst", cause=error.message, source=at)) from error
