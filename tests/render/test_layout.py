import re

import pytest

from render.document import Math, Row, Side, Steps, Table
from render.formats.latex import to_latex
from render.formats.markdown import to_markdown
from render.formats.terminal import to_text
from render.layout import panels, printed_panels, stacks
from render.measure import Page, columns

EQUALS = Math("=", "=", 1)
REASON = ("collect the powers of ", Math(r"\theta", "θ", 0.5), ", which leaves 100% of the kernel of a known density")


def total(count):
    """x + x + ..., which breaks before any plus sign."""

    def line(terms, is_first):
        written = " ".join(["+ x"] * terms).removeprefix("+ " * is_first)
        return Math(written, written, 1.8 * terms)

    def broken(limit):
        most = max(int(limit / 1.8), 1)
        return [line(min(most, count - start), start == 0) for start in range(0, count, most)]

    return Side(line(count, True), broken)


def row(left, right):
    return Row(total(left) if left else None, EQUALS, total(right), "✓", REASON)


WIDE_TABLE = Table(tuple((f"face{n}",) for n in range(30)), (tuple((f"0.{n:05}",) for n in range(30)),), "c" * 30)
ROWS = (row(1, 3), row(0, 17), row(0, 60), row(30, 25), row(0, 1), row(15, 1))
PAGE = [Steps(ROWS), Steps(tuple(Row(r.left, r.sign, r.right, r.mark) for r in ROWS), is_result=True), WIDE_TABLE]


def test_a_short_step_has_its_reason_in_a_last_column():
    page = [Steps((Row(total(1), EQUALS, total(2), "✓", ("add",)), Row(None, EQUALS, total(1), "○", ("drop",))))]
    assert "x &= x + x && \\text{✓ add} \\\\\n&= x && \\text{○ drop}\n" in to_markdown(page)
    assert "x &= x + x && \\why{\\ensuremath{\\checkmark}}{add} \\\\\n" in to_latex(page)
    assert to_text(page) == "  x = x + x   ✓ add\n    = x       ○ drop\n"


def test_a_wide_step_has_its_reason_below():
    assert "x \\\\\n& \\qquad \\text{✓ collect" in to_markdown([Steps((row(1, 20),))])


def test_a_long_left_side_opens_a_stack_on_its_own_line():
    first, second = stacks([row(1, 2), row(15, 15)], Page(40))
    assert [line.sign for line in first.lines + second.lines] == [EQUALS, None, EQUALS]


def test_a_long_left_side_does_not_push_the_next_chain_across_the_page():
    assert [len(stack.lines) for stack in stacks([row(8, 1), row(1, 2), row(0, 2), row(2, 2)], Page(40))] == [1, 3]


def test_a_table_that_is_slightly_too_wide_is_printed_small_and_whole(pdflatex):
    table = Table(WIDE_TABLE.header[:9], (WIDE_TABLE.rows[0][:9],), "c" * 9)
    assert len(panels(table, Page(41))) == 2
    assert [(panel.table, panel.type_size < 1) for panel in printed_panels(table, Page(41))] == [(table, True)]
    assert not pdflatex(to_latex([table])).overfull


def test_no_stack_is_wider_than_the_page():
    assert all(stack.width <= 40 for stack in stacks(ROWS, Page(40)))


@pytest.mark.parametrize("width", [60, 80, 100])
def test_a_terminal_shows_everything_within_its_width(width):
    text = to_text(PAGE, width)
    assert max(map(columns, text.splitlines())) <= width
    assert text.count("x") == 2 * (1 + 3 + 17 + 60 + 30 + 25 + 1 + 15 + 1)
    assert "0.00029" in text


def test_markdown_displays_keep_the_portable_form():
    displays = re.findall(r"(?:^|\n)\$\$\n(.*?)\n\$\$\n", to_markdown(PAGE), re.DOTALL)
    assert len(displays) > 2
    assert not any(re.search(r"\n\n|\n[-+]|\\\\.|\$", display) for display in displays)


def test_a_wide_table_repeats_its_first_column():
    parts = [panel.table.header for panel in panels(WIDE_TABLE, Page(40))]
    assert len(parts) > 1
    assert {part[0] for part in parts} == {("face0",)}
    assert [cell for part in parts for cell in part[1:]] == list(WIDE_TABLE.header[1:])


def test_wide_and_long_displays_stay_on_their_pages(pdflatex):
    whole = total(40).whole
    unbreakable = Steps((Row(total(1), EQUALS, Side(whole, lambda limit: [whole]), "✓", REASON),))
    compiled = pdflatex(to_latex([*PAGE, unbreakable, Steps((row(1, 2), *[row(0, 2)] * 60))]))
    assert not compiled.overfull
    assert compiled.text.count("collect the powers") == len(ROWS) + 62
