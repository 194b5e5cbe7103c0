"""A document as a Word file. The templates write its parts, and pandoc translates the formulas."""

import re
import struct
from collections.abc import Iterator
from html import escape
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from render.archives import zipped
from render.document import (
    Code,
    Document,
    Endnotes,
    Figure,
    Inline,
    Items,
    Link,
    PageBreak,
    Reference,
    RunningHead,
    Styled,
    Text,
    plain_text,
    title_of,
    walk,
)
from render.errors import RenderError, message
from render.footnotes import first_citations, footnotes_in, with_footnotes_numbered
from render.formats.characters import curled
from render.formats.word.equations import aligned_rows, equations
from render.formats.word.grids import NUMBER, WIDTH, grids
from render.images import images_in
from render.languages import FONTS, Languages
from render.layout import leads_into, printed_panels
from render.measure import Page, guessed_width
from render.templating import Writer
from render.typesetting import is_followable, settled

_TWIPS_PER_EM = 220
_EMU_PER_TWIP, _EMU_PER_INCH, _FIGURE_DPI = 635, 914_400, 200
_FORMULA = re.compile(r"<formula (\d+)/>")  # no text can spell this, since its brackets are escaped
_FIXED_PARTS = {
    "[Content_Types].xml": "types", "_rels/.rels": "root", "docProps/core.xml": "properties",
    "word/_rels/document.xml.rels": "relationships", "word/styles.xml": "styles", "word/settings.xml": "settings",
    "word/numbering.xml": "numbering", "word/footer.xml": "footer",
}  # fmt: skip


class Run(Struct, frozen=True):
    """Word does not nest styles, so each piece of text carries all of its own."""

    part: Inline
    is_bold: bool = False
    is_italic: bool = False
    is_code: bool = False
    target: str = ""
    anchor: str = ""


class Section(Struct, frozen=True):
    """What starts on a new sheet, and has a head and page numbers of its own."""

    head: RunningHead | None
    blocks: Document


def require_pandoc() -> None:
    if not find_spec("pypandoc"):
        raise RenderError(message("word_extra"))


def to_docx(document: Document, templates: Path | None = None) -> bytes:
    require_pandoc()
    document = settled(with_footnotes_numbered(document))
    pictures, footnotes = images_in(document), footnotes_in(document)
    nodes, sections, languages = list(walk(document)), _sections(document), Languages(document)
    images = {node: node.image("png") for node in nodes if isinstance(node, Figure)}
    lists = [node for node in nodes if isinstance(node, Items)]
    formulas, drawings = dict[tuple[str, bool], int](), count(1)
    helpers = {
        "sections": sections,
        "title": title_of(document),
        "footnotes": footnotes,
        "is_first": first_citations(),
        "pictures": list(pictures),
        "languages": languages,
        "font_for": lambda language: FONTS[language][-1],  # the one that comes with Word
        "figures": list(images),
        "extent": lambda figure: _extent(images[figure]),
        "next_drawing": lambda: next(drawings),
        "lists": lists,
        "list_number": lambda items: next(n for n, each in enumerate(lists, 1) if each is items),
        "targets": list(dict.fromkeys(node.target for node in nodes if isinstance(node, Link) and is_followable(node))),
        "formula": lambda latex, is_display: f"<formula {formulas.setdefault((latex, is_display), len(formulas))}/>",
        "runs": lambda text: list(_runs(text, Run(""))),
        "kind": lambda node: type(node).__name__,
        "typeset": lambda text: escape(re.sub(r"[ \t\n]+", " ", re.sub(r"(?<=\w)'", "’", curled(text)))),
        "twips": lambda em: round(em * _TWIPS_PER_EM),
        "text_width": WIDTH,
        "number_width": NUMBER,
        "grids": grids,
        "aligned_rows": aligned_rows,
        "widest": lambda formulas: max(map(guessed_width, formulas)),
        "panels": lambda table: printed_panels(table, Page(WIDTH - 3)),
        "leads_into": leads_into,
        "plain_text": plain_text,
    }
    writer = Writer("word.jinja", escape, helpers, templates)
    texts = {"word/document.xml": writer.page(document)}
    fixed = _FIXED_PARTS
    if footnotes:
        texts["word/footnotes.xml"] = writer.blocks([Endnotes(footnotes)])
        fixed = fixed | {"word/_rels/footnotes.xml.rels": "note_relationships"}
    translations = equations(list(formulas))
    part = Writer("word-parts.jinja", escape, helpers, templates).page
    return zipped(
        {
            **{name: part(document, kind, None) for name, kind in fixed.items()},
            **{name: _FORMULA.sub(lambda found: translations[int(found[1])], text) for name, text in texts.items()},
            **{f"word/media/{name}": content for name, content in pictures.items()},
            **{f"word/header{n}.xml": part(document, "header", each.head) for n, each in enumerate(sections, 1)},
            **{f"word/media/figure{n}.png": image for n, image in enumerate(images.values())},
        }
    )


def _sections(document: Document) -> list[Section]:
    sections = [Section(None, ())]
    for block in document:
        if isinstance(block, PageBreak):
            sections.append(Section(None, ()))
        elif isinstance(block, RunningHead):
            sections[-1] = replace(sections[-1], head=block)
        else:
            sections[-1] = replace(sections[-1], blocks=(*sections[-1].blocks, block))
    return sections


def _runs(text: Text, outer: Run) -> Iterator[Run]:
    for part in text:
        match part:
            case Styled(style="strong"):
                yield from _runs(part.text, replace(outer, is_bold=True))
            case Styled():
                yield from _runs(part.text, replace(outer, is_italic=True))
            case Link():
                target = part.target if is_followable(part) else ""
                yield from _runs(part.text or (part.target,), replace(outer, target=target))
            case Reference():
                yield from _runs(part.text, replace(outer, anchor=part.anchor))
            case Code():
                yield replace(outer, part=part.text, is_code=True)
            case _:
                yield replace(outer, part=part)


def _extent(png: bytes) -> tuple[int, int]:
    """The picture's size on the page, in Word's units."""
    width, height = struct.unpack(">II", png[16:24])
    scale = min(_EMU_PER_INCH / _FIGURE_DPI, WIDTH * _TWIPS_PER_EM * _EMU_PER_TWIP / width)
    return round(width * scale), round(height * scale)
