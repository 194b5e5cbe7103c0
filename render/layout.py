"""Fits steps and tables to the width of a page, for every format alike."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from render.document import Block, Equation, Heading, Math, Paragraph, Row, Space, Steps, Table, Text
from render.measure import Page, words

_SIGN = " = "
_HANG = "    "  # the indent of a formula's further lines
_GUTTER = "   "
_SMALL_TYPE = 0.86  # the width of small print, against that of the text
_DENSE_TYPES = (1, _SMALL_TYPE, 0.77, 0.62)  # the same for LaTeX's sizes, from normal to tiny
_DENSE_ROWS = 36  # on a sheet with a title, in normal type


class Line(Struct, frozen=True):
    """One printed line. A line that ``hangs`` carries on the formula above; a row's last line has its remarks."""

    left: Math | None
    sign: Math | None
    right: Math
    hangs: bool = False
    mark: str = ""
    reason: Text = ()


class Stack(Struct, frozen=True):
    """Lines that share one column of signs."""

    page: Page
    lines: tuple[Line, ...]

    @property
    def left(self) -> float:
        return max((self.page.of_math(line.left) for line in self.lines if line.left), default=0)

    @property
    def width(self) -> float:
        return max(map(self.end_of, self.lines))

    def room_in(self, line: Line) -> float:
        return self.page.width - self._start_of(line)

    def end_of(self, line: Line) -> float:
        return self._start_of(line) + self.page.of_math(line.right)

    def _start_of(self, line: Line) -> float:
        return self.left + self.page.of_string(_SIGN + _HANG * line.hangs)


def stacks(rows: Sequence[Row], page: Page) -> list[Stack]:
    """The rows in as few stacks as fit the page.

    A left side on a line of its own opens a stack, since it would otherwise read as the end of the formula above.
    So does one that is much longer or shorter than those before it, which would push short rows across the page.
    """
    found: list[Stack] = []
    for chain in _chains(rows):
        stack = Stack(page, _lines(chain, page))
        is_alike = found and stack.lines[0].left and abs(stack.left - found[-1].left) <= page.width / 5
        if is_alike and (joined := Stack(page, found[-1].lines + stack.lines)).width <= page.width:
            found[-1] = joined
        else:
            found.append(stack)
    return found


def _chains(rows: Sequence[Row]) -> list[list[Row]]:
    chains: list[list[Row]] = []
    for row in rows:
        if row.left or not chains:
            chains.append([])
        chains[-1].append(row)
    return chains


def _lines(chain: Sequence[Row], page: Page) -> tuple[Line, ...]:
    lines: list[Line] = []
    room, hang = page.width - page.of_string(_SIGN), page.of_string(_HANG)
    left = None
    if side := chain[0].left:
        width, widest = page.of_math(side.whole), max(page.of_math(row.right.whole) for row in chain)
        # A long left side stays in line only before a short right side, as in an equation to be solved.
        is_long = width > page.width / 3 and (width + widest > room or (len(chain) > 1 and width + widest > 0.6 * room))
        if is_long:
            lines += [Line(None, None, part, hangs=n > 0) for n, part in enumerate(page.lines(side, room - hang))]
        else:
            left, room = side.whole, room - width
    for row in chain:
        fits = page.of_math(row.right.whole) <= room
        first, *rest = [row.right.whole] if fits else page.lines(row.right, room - hang)
        lines += [Line(left, row.sign, first), *(Line(None, None, part, hangs=True) for part in rest)]
        lines[-1] = replace(lines[-1], mark=row.mark, reason=row.reason)
        left = None
    return tuple(lines)


class Panel(Struct, frozen=True):
    """Columns of a table that fit side by side. ``wraps`` says which of them are narrower than their text."""

    table: Table
    widths: tuple[float, ...]
    wraps: tuple[bool, ...]
    type_size: float = 1


def printed_panels(table: Table, page: Page) -> list[Panel]:
    """On paper, a table is set in small print if that keeps it in one piece."""
    for size in _DENSE_TYPES if table.is_dense else ():
        first, *others = panels(table, Page(page.width / size))
        if not (others or any(first.wraps)) and len(table.rows) <= _DENSE_ROWS / size:
            return [replace(first, type_size=size)]
    usual, small = panels(table, page), panels(table, Page(page.width / _SMALL_TYPE))
    return [replace(small[0], type_size=_SMALL_TYPE)] if len(small) == 1 < len(usual) else usual


def panels(table: Table, page: Page) -> list[Panel]:
    """The table with its text wrapped. If it is still too wide, its columns are dealt out, each lot after the first."""
    by_column = list(zip(table.header, *table.rows, strict=True))
    gutter = page.of_string(_GUTTER)
    widest = page.width / min(len(by_column), 2) - gutter
    most = [max(map(page.of_text, cells)) for cells in by_column]
    least = [
        min(widest, max([min(full, page.width / 6), *(page.of_text(word) for cell in cells for word in words(cell))]))
        for cells, full in zip(by_column, most, strict=True)
    ]

    def spare(lot: list[int]) -> float:
        return page.width - sum(least[c] + gutter for c in lot)

    def panel(lot: list[int]) -> Panel:
        wanted = sum(most[c] - least[c] for c in lot)
        share = max(spare(lot), 0) / wanted if wanted else 1
        widths = tuple(most[c] if share >= 1 else least[c] + share * (most[c] - least[c]) for c in lot)
        header, *rows = zip(*(by_column[c] for c in lot), strict=True)
        part = Table(header, tuple(rows), "".join(table.alignment[c] for c in lot))
        return Panel(part, widths, tuple(width < most[c] for width, c in zip(widths, lot, strict=True)))

    lots = [[0]]
    for column in range(1, len(by_column)):
        if len(lots[-1]) > 1 and spare([*lots[-1], column]) < 0:
            lots.append([0])
        lots[-1].append(column)
    return list(map(panel, lots))


def leads_into(block: Block, after: Block, before: Block | None = None) -> bool:
    """Whether a block is kept on the page of the next: before a display or its own conclusion, or between headings."""
    if isinstance(after, Paragraph) and after.concludes:
        return not isinstance(block, Steps) or block.is_result  # of a long chain, only the last line is kept
    opens_section = isinstance(before, Heading) and isinstance(after, Heading) and before.level < after.level
    return isinstance(block, Paragraph) and (opens_section or isinstance(after, Equation | Steps | Space | Table))
