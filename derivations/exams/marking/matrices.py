"""Vectors and matrices as students type them, divided into the text of each entry."""

import re
from collections.abc import Iterator

from derivations.exams.marking.brackets import divided, is_one_group, outside_brackets

Grid = list[list[str]]

_ENVIRONMENT = re.compile(
    r"(?:([(\[]) ?)?\\begin\{([pb]?matrix|smallmatrix|array)\}(?:(?<=array\}) ?\{[clr ]*\})?"
    r"(.*?)\\end\{\2\}(?(1) ?[)\]])",
    re.DOTALL,
)
_CONSTRUCTOR = re.compile(r"(?<![\w\\])(?:(?:np|numpy)\.)?(?:c|array|matrix|Matrix)(?=\()")
_TRANSPOSE = re.compile(r"(?<=[)\]]) ?(?:\^ ?(\{)?(?:[Tt⊤]|\\top|\\intercal|\\\w+\{T\})(?(1)\})|\.?[Tᵀ⊤′’'])(?!\w)")
_BARE_POINT = re.compile(r"(?<=[0-9])\.(?=[ ,\])])")  # as NumPy prints 1.0
_LABELLED_ENTRY = re.compile(r"(\D+?)_?\{?([0-9]+|[₀-₉])\}? ?[=≈] ?([^=≈]+)")
_ROW_END = re.compile(r"[;\n]")
_COMMA = re.compile(",")
_SPACE = re.compile(r"(?<![-+*/^·×]) (?![*/^·×%]|[-+] )")  # [1 -2] has two entries, and [1 - 2] one
_ANY_SEPARATOR = re.compile(r"[,;\n]")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_SUM = re.compile(r"(?<=[^-+*/^eE ]) ?[-+]")
_TIMES = r"(?: ?(?:[*·×x]|\\cdot|\\times))? ?"
_SCALED = re.compile(rf"(.*?){_TIMES}(diag ?|\\\w+\{{diag\}} ?)?")
_AFTER = re.compile(r"('?)(?: ?([/*]) ?([^-+]+))?")
_IDENTITY = re.compile(rf"(.*?){_TIMES}(?:I|\\mathbf\{{I\}})(?:_\{{?([0-9])\}}?)?( ?/[^-+]+)?")


def in_brackets(text: str) -> str:
    """The text with each matrix between plain brackets, and with ``'`` for each transpose."""

    def written_out(environment: re.Match[str]) -> str:
        rows = (row.strip() for row in environment[3].replace("\n", " ").split("\\\\"))
        return "[" + "; ".join(row.replace("&", ", ") for row in rows if row) + "]"

    text = _ENVIRONMENT.sub(written_out, _CONSTRUCTOR.sub("", text).replace(r"\mathbf{diag}", "diag"))
    return re.sub(" +", " ", _BARE_POINT.sub(".0", _TRANSPOSE.sub("'", text)))


def as_one_value(text: str) -> str:
    """Where only one matrix is asked for, ``w = 1, 2`` and ``w_1 = 1, w_2 = 2`` are ``w = (1, 2)``."""
    pieces = divided(text, _ANY_SEPARATOR)
    entries = [found for piece in pieces if (found := _LABELLED_ENTRY.fullmatch(piece))]
    if len(entries) == len(pieces) > 1 and len({entry[1] for entry in entries}) == 1:
        places = [ord(entry[2][-1]) % 16 for entry in entries]  # a digit's value, lowered or not
        if places[0] < 2 and places == list(range(places[0], places[0] + len(places))):
            return f"{entries[0][1]} = ({'; '.join(entry[3] for entry in entries)})"
    label, value = re.split(r"(?<=[=≈:])(?!.*[=≈:])|^(?!.*[=≈:])", text, maxsplit=1, flags=re.DOTALL)
    is_list = outside_brackets(_ANY_SEPARATOR, value) or re.fullmatch(r" ?-?[0-9./]+(?: -?[0-9./]+)+", value)
    return f"{label} [{value.strip()}]".strip() if is_list and not re.search(r"[^\W\d]{2}", value) else text


def readings(text: str, size: int) -> Iterator[Grid]:
    """The usual reading, and then that with decimal commas. A bare I has this size. A flat list is one row."""
    for spelling in dict.fromkeys((text, _DECIMAL_COMMA.sub(".", text))):
        if grid := _scaled_identity(spelling, size) or _scaled_matrix(spelling):
            yield grid


def transposed(grid: Grid) -> Grid:
    return list(map(list, zip(*grid, strict=True)))


def _scaled_identity(text: str, size: int) -> Grid | None:
    if not (found := _IDENTITY.fullmatch(text)):
        return None
    return _scaled(_diagonal(["1"] * int(found[2] or size)), found[1], found[3] or "")


def _scaled_matrix(text: str) -> Grid | None:
    """One matrix between brackets, with a number before it or after it."""
    groups = outside_brackets(re.compile(r"[(\[)\]]"), text)
    for opening, closing in zip(groups[::2], groups[1::2], strict=False):
        grid = _grid(text[opening.start() : closing.end()])
        before, after = _SCALED.fullmatch(text[: opening.start()]), _AFTER.fullmatch(text[closing.end() :])
        if grid and before and after and (grid[1:] or grid[0][1:]):
            if before[2]:
                grid = _diagonal([cell for row in grid for cell in row])
            return _scaled(transposed(grid) if after[1] else grid, before[1], (after[2] or "") + (after[3] or ""))
    return None


def _scaled(grid: Grid, before: str, after: str) -> Grid | None:
    if outside_brackets(_SUM, before) or re.search(r"[,;\[']", before + after):
        return None  # neither 1 + 2*[3, 4] nor [1, 2]*[3; 4] is a multiple of a vector
    if not (before or after):
        return grid
    factor = {"": "1", "+": "1", "-": "-1"}.get(before.strip(), before)
    return [[f"({factor})*({cell}){after}" for cell in row] for row in grid]


def _grid(group: str) -> Grid | None:
    """The rows within one pair of brackets, unless they differ in length."""
    inside = group[1:-1].strip()
    parts = [part for piece in divided(inside, _ANY_SEPARATOR) for part in divided(piece, _SPACE)]
    inner = [_grid(part) for part in parts if is_one_group(part)]
    if len(inner) == len(parts) == 1:
        return inner[0]
    if inner and len(inner) == len(parts) and all(grid and not grid[1:] for grid in inner):
        rows = [grid[0] for grid in inner if grid]
    else:
        rows = [_cells(row) for row in divided(inside, _ROW_END)]
    return rows if rows and len(set(map(len, rows))) == 1 and rows[0] else None


def _cells(row: str) -> list[str]:
    return divided(row, _COMMA if outside_brackets(_COMMA, row) else _SPACE)


def _diagonal(cells: list[str]) -> Grid:
    return [[cell if i == j else "0" for j in range(len(cells))] for i, cell in enumerate(cells)]
