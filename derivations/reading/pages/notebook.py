"""The Markdown cells of a Jupyter notebook. Cells count from 1, code cells included."""

import json
from collections.abc import Iterator

from derivations.errors import InputError
from derivations.reading.pages.limits import within_limit
from derivations.reading.pages.markdown import without_code
from derivations.reading.pages.traced import Sources, Traced


def markdown_cells(text: str, name: str, sources: Sources) -> Traced:
    cells, damage = _cells(text.removeprefix("\ufeff"), name)
    prose = dict(_prose(cells))
    within_limit("".join(prose.values()), name)
    parts = [sources.add(source + "\n", name, number) for number, source in prose.items()]
    if damage:
        parts.append(sources.add("", name, len(cells) or None))
        sources.problems.append((parts[-1].origins[0], f"{damage}; what comes after is not checked"))
    return Traced.joined(without_code(part, sources) for part in parts or [sources.add("", name)])


def _cells(text: str, name: str) -> tuple[list[object], str | None]:
    """The cells that can be read, and what is wrong with the rest."""
    damage = None
    try:
        try:
            notebook = json.loads(text, parse_int=float)
        except json.JSONDecodeError as error:
            # Only a damaged notebook needs this parser, which is slow to import.
            from pydantic_core import from_json

            damage = f"the notebook is cut off or damaged at line {error.lineno} of its file"
            notebook = from_json(text[: error.pos], allow_partial=True)
    except (ValueError, RecursionError):
        notebook = None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if isinstance(notebook, dict) and cells is None and "worksheets" in notebook:
        raise InputError(f"{name}: this notebook is in the format of before 2015; open it in Jupyter and save it again")
    if not isinstance(cells, list):
        raise InputError(f"{name}: this is not a Jupyter notebook, as it has no list of cells")
    return cells, damage


def _prose(cells: list[object]) -> Iterator[tuple[int, str]]:
    for number, cell in enumerate(cells, 1):
        match cell:
            case {"cell_type": "markdown", "source": str(source)}:
                yield number, source
            case {"cell_type": "markdown", "source": list(lines)}:
                yield number, "".join(map(str, lines))
