"""Lays steps out as a table, which is how Word aligns equations that have words beside them. Widths are in em."""

from msgspec import Struct

from render.document import Steps
from render.layout import Line, Stack, stacks
from render.measure import Page

WIDTH = 41.7  # of the text
MARK, NUMBER = 1.3, 3.0
_REASON, _LEAST_REASON = 14.0, 10.0
_SLACK = 1.12  # Word's maths is wider than TeX's, by which formulas are measured
_PADDING = 0.6


class Grid(Struct, frozen=True):
    """Columns for the left sides, the right sides, the marks and the reasons, or else a result's number."""

    stack: Stack
    widths: tuple[float, float, float, float]

    def is_long(self, line: Line) -> bool:
        """Whether the line needs the whole width, so that its reason goes below it."""
        return _needed(self.stack.end_of(line)) > sum(self.widths[:2]) + 0.01


def grids(steps: Steps) -> list[Grid]:
    room = WIDTH - MARK - NUMBER * steps.is_result - 2 * _PADDING
    return [_grid(stack, steps.is_result) for stack in stacks(steps.rows, Page(room / _SLACK))]


def _grid(stack: Stack, is_result: bool) -> Grid:
    left = stack.left * _SLACK + 2 * _PADDING if stack.left else _PADDING
    spare = WIDTH - MARK - _needed(stack.width)
    if any(line.reason for line in stack.lines):
        last = min(spare, _REASON) if spare >= _LEAST_REASON else _REASON
    else:
        last = NUMBER if is_result else _PADDING
    last = max(min(last, WIDTH - MARK - left - NUMBER), _PADDING)
    return Grid(stack, (left, WIDTH - left - MARK - last, MARK, last))


def _needed(width: float) -> float:
    return width * _SLACK + 2 * _PADDING
