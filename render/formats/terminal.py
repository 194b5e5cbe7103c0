"""A document as plain text for a terminal."""

from collections.abc import Iterator, Sequence

from render.document import Document, Steps, Text
from render.layout import Line, Panel, Stack, panels, stacks
from render.measure import Terminal, columns, cut
from render.templating import Writer

_GAP = 3
_LEAST_REASON = 26


def to_text(document: Document, width: int = 80) -> str:
    helpers = {
        "columns": columns,
        "cut": cut,
        "pad": _pad,
        "fill": lambda text, room: Terminal(room).fill(text, room),
        "step_lines": _step_lines,
        "panels": lambda table, room: panels(table, Terminal(room)),
        "table_lines": _table_lines,
    }
    return Writer("text.jinja", str, helpers).page(document, width)


def _step_lines(steps: Steps, width: int) -> Iterator[str]:
    """The formulas, with the reasons in one column beside them, or below where a formula reaches into it."""
    terminal, last_column = Terminal(width), width - (1 if steps.is_result else _LEAST_REASON)
    formula_room = Terminal(width - _GAP - 1) if steps.is_result else terminal
    lines = [(_formula(line, stack), line) for stack in stacks(steps.rows, formula_room) for line in stack.lines]
    ends = [columns(formula) + _GAP for formula, line in lines if line.mark or line.reason]
    column = max((end for end in ends if end <= last_column), default=width // 4)
    for formula, line in lines:
        reason = terminal.fill(line.reason, width - column - 2) or [""]
        remarks = [f"{line.mark:1} {reason[0]}", *(f"  {more}" for more in reason[1:])]
        if not (line.mark or line.reason):
            yield formula
            continue
        if columns(formula) + _GAP > column:
            yield formula
        else:
            yield (_pad(formula, column) + remarks.pop(0)).rstrip()
        yield from ((" " * column + remark).rstrip() for remark in remarks)


def _formula(line: Line, stack: Stack) -> str:
    left = _pad(line.left.text if line.left else "", int(stack.left), "r") + " " * bool(stack.left)
    sign = f"{line.sign.text} " if line.sign else "    " * line.hangs
    return left + sign + line.right.text


def _table_lines(panel: Panel, row: Sequence[Text]) -> Iterator[str]:
    widths = [max(int(width), 1) for width in panel.widths]
    cells = [Terminal(width).fill(cell, width) for cell, width in zip(row, widths, strict=True)]
    for n in range(max(map(len, cells))):
        parts = (cell[n] if n < len(cell) else "" for cell in cells)
        yield (" " * _GAP).join(map(_pad, parts, widths, panel.table.alignment)).rstrip()


def _pad(text: str, width: int, alignment: str = "l") -> str:
    spare = max(width - columns(text), 0)
    before = {"l": 0, "c": spare // 2, "r": spare}[alignment]
    return " " * before + text + " " * (spare - before)
