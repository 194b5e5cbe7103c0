"""Quizzes as a QTI 1.2 package, in the dialect of Canvas."""

from collections.abc import Sequence
from decimal import Decimal
from hashlib import sha256
from html import escape
from pathlib import Path

from msgspec import Struct

from render.archives import zipped
from render.document import Document
from render.templating import Writer
from render.typesetting import is_followable, settled


class Interval(Struct, frozen=True):
    value: float
    margin: float


class Choices(Struct, frozen=True):
    options: Sequence[str]
    right: Sequence[str]


class Item(Struct, frozen=True):
    """One with no answer is an essay."""

    title: str
    points: float
    text: Document
    answer: Interval | Choices | None
    feedback: Document = ()


class Group(Struct, frozen=True):
    """Items of equal points, of which each student is given one."""

    title: str
    items: Sequence[Item]

    @property
    def points(self) -> float:
        return self.items[0].points


class Quiz(Struct, frozen=True):
    title: str
    instructions: Document
    entries: Sequence[Item | Group]


def to_qti(quizzes: Sequence[Quiz], templates: Path | None = None) -> bytes:
    # Canvas and Moodle both take HTML with LaTeX in it.
    page = Writer("moodle.jinja", escape, {"is_followable": is_followable}, templates).page
    helpers = {
        "html": lambda document: escape(page(settled(document), (), False).strip()),
        "kind": lambda node: type(node).__name__,
        "decimal": lambda number: f"{Decimal(repr(float(number))).normalize():f}",
    }
    part = Writer("qti.jinja", escape, helpers, templates).page
    # Canvas overwrites what it has imported under the same identifier, so only equal quizzes share one.
    names = ["derive_" + sha256(part((), "assessment", quiz, "").encode()).hexdigest()[:24] for quiz in quizzes]
    files = {"imsmanifest.xml": part((), "manifest", names, names[0])}
    for name, quiz in zip(names, quizzes, strict=True):
        files[f"{name}/{name}.xml"] = part((), "assessment", quiz, name)
        files[f"{name}/assessment_meta.xml"] = part((), "settings", quiz, name)
    return zipped(files)
