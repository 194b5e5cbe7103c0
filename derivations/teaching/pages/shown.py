"""An answer that can be shown in every format."""

from typing import cast

from derivations.phrases.language import ENGLISH, speaking
from render.document import Document


class Shown:
    """Prints as text and shows itself typeset in Jupyter. The writers are slow to load, so each is loaded on use."""

    _language = ENGLISH

    def blocks(self) -> Document:
        raise NotImplementedError

    def text(self, width: int = 80) -> str:
        from render.formats.terminal import to_text

        with speaking(self._language):
            return to_text(self.blocks(), width)

    def md(self) -> str:
        return str(self._written("md"))

    def tex(self) -> str:
        return str(self._written("tex"))

    def html(self) -> str:
        return str(self._written("html"))

    def pdf(self) -> bytes:
        return cast("bytes", self._written("pdf"))

    def docx(self) -> bytes:
        return cast("bytes", self._written("docx"))

    def _written(self, suffix: str) -> str | bytes:
        from derivations.teaching.pages.formats import written

        with speaking(self._language):
            return written(self.blocks(), suffix)

    def _repr_markdown_(self) -> str:
        return self.md()

    def __repr__(self) -> str:
        return self.text().rstrip("\n")
