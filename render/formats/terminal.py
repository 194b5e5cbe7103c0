"""A document as plain text for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from functools import singledispatch

from render.document import (
    Block,
    Document,
    Equation,
    Figure,
    Heading,
    Items,
    Listing,
    PageBreak,
    Paragraph,
    Quote,
    Rule,
    RunningHead,
    SmallPrint,
    Space,
    Steps,
    Table,
    Text,
)
from render.layout import Line, Panel, Stack, panels, stacks
from render.measure import Terminal, columns, cut

_GAP = 3
_LEAST_REASON = 26


def to_text(document: Document, width: int = 80) -> str:
    return _blocks(document, width) + "\n"


def _blocks(blocks: Document, width: int) -> str:
    return "\n\n".join("\n".join(_lines(block, width)).strip("\n") for block in blocks).strip("\n")


@singledispatch
def _lines(block: Block, width: int) -> Iterable[str]:
    raise TypeError(f"{type(block).__name__} has no form as plain text")


@_lines.register
def _heading(heading: Heading, width: int) -> Iterable[str]:
    lines = Terminal(width).fill(heading.text, width) or [""]
    return [*lines, ("═" if heading.level == 1 else "─") * columns(lines[0])]


@_lines.register
def _prose(block: Paragraph | SmallPrint | Figure, width: int) -> Iterable[str]:
    return Terminal(width).fill(block.caption if isinstance(block, Figure) else block.text, width)


@_lines.register
def _verbatim(block: Equation | Listing, width: int) -> Iterable[str]:
    text = block.latex if isinstance(block, Equation) else block.text
    return (f"    {piece}" for line in text.splitlines() for piece in cut(line, width - 4))


@_lines.register
def _quote(quote: Quote, width: int) -> Iterable[str]:
    return (f"> {line}" for line in _blocks(quote.blocks, width - 2).split("\n"))


@_lines.register
def _items(items: Items, width: int) -> Iterable[str]:
    for number, item in enumerate(items.items):
        label = "• " if items.start is None else f"{items.start + number}. "
        first, *others = _blocks(item, width - len(label)).split("\n")
        yield label + first
        yield from (line and " " * len(label) + line for line in others)


@_lines.register
def _rule(block: Rule | PageBreak, width: int) -> Iterable[str]:
    return [("─" if isinstance(block, Rule) else "┄") * width]


@_lines.register
def _running_head(head: RunningHead, width: int) -> Iterable[str]:
    return [head.left]


@_lines.register
def _space(space: Space, width: int) -> Iterable[str]:
    return ["│"] * space.lines


@_lines.register
def _table(table: Table, width: int) -> Iterable[str]:
    for panel in panels(table, Terminal(width - 2)):
        yield from (f"  {line}" for line in _table_lines(panel, panel.table.header))
        yield "  " + "─" * (sum(map(int, panel.widths)) + _GAP * (len(panel.widths) - 1))
        yield from (f"  {line}" for row in panel.table.rows for line in _table_lines(panel, row))
        yield ""


@_lines.register
def _steps(steps: Steps, width: int) -> Iterable[str]:
    if not steps.is_result:
        return (f"  {line}" for line in _step_lines(steps, width - 2))
    lines = list(_step_lines(steps, width - 6))
    inner = max(map(columns, lines), default=0)
    return [f"  ┌─{'─' * inner}─┐", *(f"  │ {_pad(line, inner)} │" for line in lines), f"  └─{'─' * inner}─┘"]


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
