"""Derivations as the blocks of a document."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace
from sympy import Expr

from derivations import notation
from derivations.phrases import Filling, Phrase, wording
from derivations.phrases.language import in_this_language
from derivations.proof.derivation import Derivation, Display, Step, Table
from derivations.proof.judge import Verdict
from derivations.teaching.pages.filling import fill, formula, joined, said
from derivations.terms.claim import Sign
from render import document
from render.document import Block, Heading, Math, Paragraph, Row, Side, SmallPrint, Steps, Text

MARKS = {Verdict.PROVED: "✓", Verdict.TESTED: "○", Verdict.GIVEN: "▷", Verdict.WRONG: "✗", Verdict.UNCHECKED: "?"}
_WEAKNESS = list(MARKS.values()).index
_RUN_ON = 15  # em


def derivation_blocks(derivation: Derivation, title_level: int | None) -> Iterator[Block]:
    """The derivation under a heading of this level, or without its title."""
    if title_level:
        yield Heading(title_level, fill(derivation.title))
    for is_prose, run in groupby(derivation.parts, lambda part: isinstance(part, Phrase)):
        parts = list(run)
        if is_prose:
            yield Paragraph(joined(fill(part) for part in parts if isinstance(part, Phrase)))
        for part in parts:
            if isinstance(part, Display) and part.steps:
                yield _steps(part)
            elif isinstance(part, Table):
                yield table_block(part)


def legend(blocks: Iterable[Block]) -> list[Block]:
    """One line on the marks that these blocks use, if they use any."""
    displays = [block for block in blocks if isinstance(block, Steps)]
    used = {row.mark for display in displays for row in display.rows}
    line = wording("page.semicolon").join(
        f"{mark} {wording(f'page.legend_{verdict}')}" for verdict, mark in MARKS.items() if mark in used
    )
    has_result = any(display.is_result for display in displays)
    return [SmallPrint(said("page.weakest_row", legend=line) if has_result else (line,))] if line else []


def without_remarks(blocks: Iterable[Block], marks: bool = False, reasons: bool = False) -> list[Block]:
    """The blocks with no marks or reasons beside their rows, except for those that are asked for."""

    def bare(row: Row) -> Row:
        return replace(row, mark=row.mark if marks else "", reason=row.reason if reasons else ())

    return [replace(each, rows=tuple(map(bare, each.rows))) if isinstance(each, Steps) else each for each in blocks]


def _steps(display: Display) -> Steps:
    rows: list[Row] = []
    for step in display.steps:
        row = Row(
            # Words stand between two displays, so the first row names its left side again.
            left=None if step.continues and rows else _side(step.claim.left),
            sign=_sign(step.claim.sign),
            right=_side(step.claim.right),
            mark=MARKS[step.judgement.verdict],
            reason=() if display.is_result else fill(step.reason),
        )
        if row.left is None and not row.reason and rows[-1].right.whole.width + row.right.whole.width < _RUN_ON:
            row = run_on(rows.pop(), row)
        elif isinstance(step.reason, Phrase) and step.reason.key == "example.continued" and not display.is_result:
            row = replace(row, reason=(wording("page.evaluated"),))
        rows.append(row)
    return Steps(tuple(rows), display.is_result)


def run_on(first: Row, second: Row) -> Row:
    """Short arithmetic stays on one line, with the weaker of its marks: 5/7 ≈ 0.7143."""
    parts = (first.right.whole, second.sign, second.right.whole)
    whole = Math(" ".join(p.latex for p in parts), " ".join(p.text for p in parts), sum(p.width + 0.3 for p in parts))
    return replace(first, right=Side(whole, lambda limit: [whole]), mark=max(first.mark, second.mark, key=_WEAKNESS))


def _side(expr: Expr) -> Side:
    lines = in_this_language(notation.lines)
    return Side(formula(expr), lambda limit: [Math(ln.latex, ln.text, ln.width) for ln in lines(expr, limit)])


def _sign(sign: Sign) -> Math:
    return Math(notation.latex(sign), sign.value, 1)


def table_block(table: Table) -> document.Table:
    rows = tuple(tuple(map(_cell, row)) for row in table.rows)
    is_numeric = any(isinstance(cell, Step) for row in table.rows for cell in row)
    alignment = "l" + ("c" if is_numeric else "l") * (len(table.header) - 1)
    return document.Table(tuple(map(fill, table.header)), rows, alignment)


def _cell(cell: Step | Filling) -> Text:
    return fill(cell.claim.right if isinstance(cell, Step) else cell)
