"""An answer that can be shown in every format."""

from abc import ABC, abstractmethod
from typing import cast

from derivations.phrases import wording
from render.document import Document, Figure
from render.figures import numbered


def _written(document: Document, suffix: str) -> str | bytes:
    from derivations.teaching.pages.formats import (
        written,  # the writers are slow to load, and most runs need one or none
    )

    return written(document, suffix)


class Shown(ABC):
    """Prints as text and shows itself typeset in Jupyter. Figures appear in the formats that can hold them."""

    @abstractmethod
    def blocks(self) -> Document: ...

    def text(self, width: int = 80) -> str:
        from render.formats.terminal import to_text

        return to_text(self._without_figures(), width)

    def md(self) -> str:
        return cast("str", _written(self._without_figures(), "md"))

    def tex(self) -> str:
        return cast("str", _written(self._without_figures(), "tex"))

    def html(self) -> str:
        return cast("str", _written(self._with_figures(), "html"))

    def pdf(self) -> bytes:
        return cast("bytes", _written(self._with_figures(), "pdf"))

    def _with_figures(self) -> Document:
        return numbered(self.blocks(), wording("page.figure"))

    def _without_figures(self) -> Document:
        return [block for block in self.blocks() if not isinstance(block, Figure)]

    def _repr_markdown_(self) -> str:
        from render.formats.markdown import to_markdown

        return to_markdown(self._with_figures(), embeds_figures=True)

    def __repr__(self) -> str:
        return self.text().rstrip("\n")
