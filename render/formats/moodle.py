"""Questions as Moodle XML: numerical if there is one number to give, cloze if there is more, and else an essay."""

import re
from collections.abc import Sequence
from decimal import Decimal
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec import Struct

from render.document import Document, Text
from render.templating import Writer
from render.typesetting import is_followable, settled


class NumberGap(Struct, frozen=True):
    """The tolerance is absolute."""

    label: Text
    weight: int
    value: float
    tolerance: float


class ChoiceGap(Struct, frozen=True):
    label: Text
    weight: int
    options: Sequence[str]
    right: Sequence[str]


Gap = NumberGap | ChoiceGap


class Request(Struct, frozen=True):
    text: Text
    gaps: Sequence[Gap]


class Bank:
    """Each question goes into the category that was added last."""

    def __init__(self, templates: Path | None = None) -> None:
        self._page = Writer("moodle.jinja", _escape, {"is_followable": is_followable, "cloze": _cloze}, templates).page
        self._quiz = Element("quiz")

    def add_category(self, *names: str) -> None:
        path = "/".join(["$course$", "top", *(name.replace("/", "//") for name in names)])
        _text(SubElement(self._quiz, "question", type="category"), "category", path)

    def add_question(
        self, name: str, points: float, statement: Document, requests: Sequence[Request], feedback: Document
    ) -> None:
        gaps = [gap for request in requests for gap in request.gaps]
        only = gaps[0] if gaps and not is_cloze(gaps) and isinstance(gaps[0], NumberGap) else None
        question = SubElement(self._quiz, "question", type="numerical" if only else "cloze" if gaps else "essay")
        _text(question, "name", name)
        _text(question, "questiontext", self._page(settled(statement), requests, not only), format="html")
        _text(question, "generalfeedback", self._page(feedback, (), False), format="html")
        SubElement(question, "defaultgrade").text = _decimal(points)
        if only:
            answer = _text(question, "answer", _decimal(only.value), fraction="100")
            SubElement(answer, "tolerance").text = _decimal(only.tolerance)

    def xml(self) -> str:
        indent(self._quiz)
        return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(self._quiz, encoding="unicode") + "\n"


def is_cloze(gaps: Sequence[Gap]) -> bool:
    return len(gaps) > 1 or any(isinstance(gap, ChoiceGap) for gap in gaps)


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = text
    return element


def _cloze(gap: Gap) -> str:
    if isinstance(gap, NumberGap):
        return f"{{{gap.weight}:NUMERICAL:={_decimal(gap.value)}:{_decimal(gap.tolerance)}}}"
    options = (("=" if option in gap.right else "") + _option(option) for option in gap.options)
    return f"{{{gap.weight}:MULTICHOICE:{'~'.join(options)}}}"


def _option(text: str) -> str:
    """What would end an option or give it a score. An entity has a # of its own, which needs the backslash too."""
    return re.sub(r"[~=%\\]", lambda found: f"&#{ord(found[0])};", escape(text, quote=False)).translate(
        {ord("#"): r"\#", ord("}"): r"\}"}
    )


def _escape(text: str) -> str:
    """Text in which Moodle finds no markup and no gap."""
    return re.sub(r"\{(?=\d*:|#)", "&#123;", escape(text))


def _decimal(number: float) -> str:
    return f"{Decimal(f'{number:.15g}'):f}"
