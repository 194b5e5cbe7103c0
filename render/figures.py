"""Gives a document's figures their numbers and their files."""

import re
from base64 import b64encode
from collections.abc import Mapping
from itertools import count

from msgspec.structs import replace

from render.document import Document, Figure, Illustration, Styled


def numbered(document: Document, label: str, chapter: int | None = None) -> Document:
    """The document with each caption opened by the label, whose ``{number}`` is filled in."""
    numbers = (f"{chapter}.{n}" if chapter else n for n in count(1))
    return [
        replace(block, caption=(Styled("strong", (label.format(number=next(numbers)),)), " ", *block.caption))
        if isinstance(block, Figure | Illustration) and block.caption
        else block
        for block in document
    ]


def filed(documents: Mapping[str, Document]) -> dict[str, Document]:
    """The documents with their figures named after them, no two alike, in letters that TeX and URLs both take."""
    taken: set[str] = set()

    def named(figure: Figure, owner: str) -> Figure:
        stem = "-".join(re.findall(r"[a-z0-9_]+", f"{owner} {figure.name}".lower())) or "figure"
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
        taken.add(name)
        return replace(figure, name=name)

    return {
        owner: [named(block, owner) if isinstance(block, Figure) else block for block in document]
        for owner, document in documents.items()
    }


def figure_path(figure: Figure) -> str:
    return f"figures/{figure.name}.png"


def figure_files(document: Document) -> dict[str, bytes]:
    """The files that the Markdown and the LaTeX refer to."""
    return {figure_path(block): block.image("png") for block in document if isinstance(block, Figure)}


def data_url(figure: Figure, kind: str = "png") -> str:
    media_type = "image/svg+xml" if kind == "svg" else "image/png"
    return f"data:{media_type};base64,{b64encode(figure.image(kind)).decode()}"
