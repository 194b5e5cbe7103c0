"""A document as one HTML file that needs no network and runs no script."""

import re
from collections.abc import Iterable
from functools import partial
from html import escape
from itertools import pairwise
from pathlib import Path

from render.document import Document, Heading, Math, Steps, Text, bare, plain_text, title_of, walk
from render.figures import data_url
from render.footnotes import first_citations, with_endnotes, with_footnotes_numbered
from render.formats.mathml import exact_mathml
from render.formats.webfont import FONT_FAMILY, font_face
from render.images import image_url
from render.languages import FONTS, Languages
from render.layout import Stack, stacks
from render.measure import Page, guessed_width
from render.templating import Writer
from render.typesetting import is_followable, outline, settled

# A chain is laid out twice, for a wide screen or paper and for a phone, and the style sheet shows one.
_WIDE, _NARROW = 40, 25
_FRAME = 4  # what a result gives up to its shading, marks and number
_PUNCTUATION = re.compile(r"[.,;:!?)，。；：、）]+")
_MATH = re.compile(r"<math.*?</math>", re.DOTALL)
_FONT_PLACE = "/*\ufdd0*/"


def to_html(document: Document, contents_title: str = "", templates: Path | None = None) -> str:
    """The page has a list of contents if that has a title."""
    page = _without_font(document, contents_title, templates)
    return page.replace(_FONT_PLACE, font_face(page), 1)


def to_html_pages(documents: Iterable[Document]) -> list[str]:
    """Many pages at once. Cutting the font is slow, so they share one cut, for the characters of all their formulas."""
    pages = [_without_font(document, "", None) for document in documents]
    font = font_face("".join(formula for page in pages for formula in _MATH.findall(page)))
    return [page.replace(_FONT_PLACE, font, 1) for page in pages]


def to_html_fragment(document: Document) -> str:
    """For a page of one's own, which brings the style sheet and the font."""
    return _writer(document := settled(document), "", None).blocks(document)


def style_sheet() -> str:
    """That of a whole page, without its font."""
    return _without_font([], "", None).partition("<style>")[2].partition(_FONT_PLACE)[0]


def _without_font(document: Document, contents_title: str, templates: Path | None) -> str:
    document = with_endnotes(settled(with_footnotes_numbered(document)))
    return _writer(document, contents_title, templates).page(document)


def _writer(document: Document, contents_title: str, templates: Path | None) -> Writer:
    headings = [node for node in walk(document) if isinstance(node, Heading)]
    helpers = {
        "outline": outline(document),
        "contents_title": contents_title,
        "title": title_of(document),
        "anchors": {id(heading): f"section-{n}" for n, heading in enumerate(headings)},
        "id": id,
        "bare": bare,
        "is_first": first_citations(),
        "image_url": image_url,
        "languages": Languages(document),
        "language_fonts": FONTS,
        "math_fonts": FONT_FAMILY,
        "font_face": _FONT_PLACE,
        "mathml": exact_mathml,
        "guessed_width": guessed_width,
        "glued": _glued,
        "css_string": _css_string,
        "layouts": _layouts,
        "is_followable": is_followable,
        "plain_text": plain_text,
        "source": partial(data_url, kind="svg"),
    }
    return Writer("html.jinja", escape, helpers, templates)


def _css_string(text: str) -> str:
    return '"' + re.sub(r"[^\w ,.:]", lambda found: f"\\{ord(found[0]):06x} ", text) + '"'


def _glued(text: Text) -> list[Text]:
    """The text in runs that a line must not break: a formula and its punctuation, or else one part."""
    runs: list[Text] = []
    for before, part in pairwise(("", *text)):
        if isinstance(before, Math) and isinstance(part, str) and (punctuation := _PUNCTUATION.match(part)):
            runs[-1:] = [(before, punctuation[0]), (part[punctuation.end() :],)]
        else:
            runs.append((part,))
    return runs


def _layouts(steps: Steps) -> dict[str, list[Stack]]:
    """The steps for each width of screen, by the name of its class."""
    wide, narrow = (stacks(steps.rows, Page(width - _FRAME * steps.is_result)) for width in (_WIDE, _NARROW))
    is_alike = [stack.lines for stack in wide] == [stack.lines for stack in narrow]
    return {"": wide} if is_alike else {"wide": wide, "narrow": narrow}
