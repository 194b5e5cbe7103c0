"""Questions as Moodle XML: numerical if there is one number to give, cloze if there is more, and else an essay."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from render.document import Document, Text
from render.templating import Writer
from render.typesetting import is_followable, settled


@dataclass(frozen=True)
class NumberGap:
    """The tolerance is absolute."""

    label: Text
    weight: int
    value: float
    tolerance: float


@dataclass(frozen=True)
class ChoiceGap:
    label: Text
    weight: int
    options: Sequence[str]
    right: Sequence[str]


Gap = NumberGap | ChoiceGap


@dataclass(frozen=True)
class Request:
    text: Text
    gaps: Sequence[Gap]


@dataclass(frozen=True)
class Item:
    name: str
    points: float
    statement: Document
    requests: Sequence[Request]
    feedback: Document


@dataclass(frozen=True)
class Category:
    path: Sequence[str]
    items: Sequence[Item]


def to_moodle(categories: Sequence[Category], templates: Path | None = None) -> str:
    writer = Writer("moodle.jinja", _escape, {"is_followable": is_followable, "cloze": _cloze}, templates)
    quiz = Element("quiz")
    for category in categories:
        path = "/".join(["$course$", "top", *(name.replace("/", "//") for name in category.path)])
        _text(SubElement(quiz, "question", type="category"), "category", path)
        quiz.extend(_question(item, writer) for item in category.items)
    indent(quiz)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(quiz, encoding="unicode") + "\n"


def is_cloze(gaps: Sequence[Gap]) -> bool:
    return len(gaps) > 1 or any(isinstance(gap, ChoiceGap) for gap in gaps)


def _question(item: Item, writer: Writer) -> Element:
    gaps = [gap for request in item.requests for gap in request.gaps]
    only = gaps[0] if gaps and not is_cloze(gaps) and isinstance(gaps[0], NumberGap) else None
    question = Element("question", type="numerical" if only else "cloze" if gaps else "essay")
    _text(question, "name", item.name)
    _text(question, "questiontext", writer.page(settled(item.statement), item.requests, not only), format="html")
    _text(question, "generalfeedback", writer.page(item.feedback, (), False), format="html")
    SubElement(question, "defaultgrade").text = _decimal(item.points)
    if only:
        answer = _text(question, "answer", _decimal(only.value), fraction="100")
        SubElement(answer, "tolerance").text = _decimal(only.tolerance)
    return question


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
