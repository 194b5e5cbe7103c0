"""A mark scheme: a part's points, shared among the steps of its solution."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import count

from derivations.teaching.pages.filling import said
from render.document import Block, Document, Paragraph, SmallPrint, Steps, Styled, Table, Text


def shares(points: Fraction, steps: int) -> list[Fraction]:
    """Round marks that add up to the points. Later steps get what is over, and the last any odd fraction."""
    unit = next(unit for unit in _units() if points // unit >= steps)
    each, over = divmod(points // unit, steps)
    marks = [unit * (each + (position >= steps - over)) for position in range(steps)]
    return [*marks[:-1], points - sum(marks[:-1])]


def with_marks(solution: Document, answer: Paragraph, points: Fraction) -> list[Block]:
    """A step is a display or a table. If an earlier part has done all the working, the answer itself is the step."""
    steps = sum(map(_is_step, solution))
    if not steps:
        return [*solution, replace(answer, text=(*answer.text, " ", *_tag(points)))]
    marks, blocks = iter(shares(points, steps)), list[Block]()
    for block in solution:
        if not _is_step(block):
            blocks.append(block)
        elif isinstance(block, Steps):
            last = block.rows[-1]
            reason = (*last.reason, *([" "] if last.reason else []), *_tag(next(marks)))
            blocks.append(replace(block, rows=(*block.rows[:-1], replace(last, reason=reason))))
        else:
            blocks += [block, SmallPrint(said("exam_key.table_marks", marks=written(next(marks))))]
    return [*blocks, answer]


def written(points: Fraction) -> str:
    """0.25, or 4/3 where no decimal is exact."""
    has_decimal = 10**6 % points.denominator == 0
    return f"{Decimal(points.numerator) / points.denominator:f}" if has_decimal else str(points)


def _units() -> Iterator[Fraction]:
    for power in count():
        yield from (Fraction(1, parts * 10**power) for parts in (1, 2, 4))


def _is_step(block: Block) -> bool:
    return isinstance(block, Table) or (isinstance(block, Steps) and not block.is_result)


def _tag(marks: Fraction) -> Text:
    return (Styled("strong", said("exam_key.marks", marks=written(marks))),)
