"""The Markdown cells of a Jupyter notebook. Cells count from 1, code cells included."""

import json
from collections.abc import Iterator

from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.reading.pages.markdown import without_code
from derivations.reading.pages.traced import Sources, Traced, require_within_limit


def markdown_cells(text: str, name: str, sources: Sources) -> Traced:
    cells, damage = _cells(text.removeprefix("\ufeff"), name)
    prose = dict(_prose(cells))
    require_within_limit(sum(map(len, prose.values())), name)
    parts = [sources.add(source + "\n", name, number) for number, source in prose.items()]
    if damage:
        parts.append(sources.add("", name, len(cells) or None))
        sources.report(parts[-1].origins[0], damage)
    return Traced.joined(without_code(part, sources) for part in parts or [sources.add("", name)])


def prose_of(text: str, name: str) -> str:
    """The Markdown cells as one text. A damaged notebook is refused, since the text could not say what it lacks."""
    cells, damage = _cells(text.removeprefix("\ufeff"), name)
    if damage:
        raise InputError(f"{name}: {damage}")
    return "\n\n".join(source for _, source in _prose(cells))


def _cells(text: str, name: str) -> tuple[list[object], Phrase | None]:
    """The cells that can be read, and what is wrong with the rest."""
    damage = None
    try:
        try:
            notebook = json.loads(text, parse_int=float)
        except json.JSONDecodeError as error:
            # Only a damaged notebook needs this parser, which is slow to import.
            from pydantic_core import from_json

            damage = words("page_file.damaged_notebook", line=error.lineno)
            notebook = from_json(text[: error.pos], allow_partial=True)
    except (ValueError, RecursionError):
        notebook = None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if isinstance(notebook, dict) and cells is None and "worksheets" in notebook:
        raise InputError(words("page_file.old_notebook", name=name))
    if not isinstance(cells, list):
        raise InputError(words("page_file.no_notebook", name=name))
    return cells, damage


def _prose(cells: list[object]) -> Iterator[tuple[int, str]]:
    for number, cell in enumerate(cells, 1):
        match cell:
            case {"cell_type": "markdown", "source": str(source)}:
                yield number, source
            case {"cell_type": "markdown", "source": list(lines)}:
                yield number, "".join(map(str, lines))
