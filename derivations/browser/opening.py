"""A file that is opened or dropped in, as text for the editor."""

from pathlib import PurePath

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.files import decoded
from derivations.reading.pages.notebook import prose_of
from derivations.reports.documents import Text

_FORMATS = {".tex": "tex", ".txt": "txt", **dict.fromkeys((".md", ".markdown", ".rmd", ".qmd", ".ipynb"), "md")}


def opened(name: str, content: bytes) -> dict[str, str]:
    """The fields of the view Check. A notebook becomes its Markdown cells, since nobody wants to edit its JSON."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in _FORMATS:
        raise InputError(words("browser.other_file", name=name))
    text = decoded(content, name)
    text = prose_of(text, name) if suffix == ".ipynb" else text
    # A format is set only where the text would not show it, since it stays when other text is pasted.
    shown = "tex" if Text.named(text, "page").name.endswith(".tex") else "md"
    return {"text": text, "format": "" if shown == _FORMATS[suffix] else _FORMATS[suffix], "model": ""}
