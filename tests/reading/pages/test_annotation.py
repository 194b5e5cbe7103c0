import pytest

from derivations.reading.pages.annotation import without_annotation


@pytest.mark.parametrize(
    "reason",
    [
        r"&& \text{✓ insert } a = 2",
        r"&& \text{▷ how often } 1 \text{ occurs}",
        r"&& \text{linearity}",
        r"& \text{by the chain rule}",
        r"&& \text{for the same reason}",
        r"\quad \text{(by $a = b$)}",
        r"\qquad (\text{by } a = b)",
        r"\quad \left(\because a = b\right)",
        r"&& {\color{gray}\text{expand}}",
        r"&& \big| \cdot 2",
        r"\qquad (3.1)",
        r"\tag*{\small\parbox{5em}{so $a = b$}}",
        r"\checkmark",
    ],
)
def test_a_reason_is_blanked(reason):
    rows = r"\boxed{\begin{aligned} x &= y @ \\ &= z @ \end{aligned}}"
    assert without_annotation(rows.replace("@", reason)) == rows.replace("@", " " * len(reason))


def test_a_row_that_holds_only_a_reason_is_blanked():
    rest = without_annotation(r"x &= y \\ &\quad \text{✓ use } a = b \\ &= z")
    assert " ".join(rest.split()) == r"x &= y \\ \\ &= z"


@pytest.mark.parametrize(
    "formula",
    [
        r"x &= y && \text{where } y = 2",
        r"x &= y \quad \text{for } y > 0",
        r"x = y \quad \text{wobei } y = 2",
        r"x &= 1 & \text{Var}(x) &= 2",
        r"x &=& \text{const}",
        r"x &= y + \\ &\quad \text{const}",
        r"x &= y \\ &\quad \text{Beta}(a, b)",
        r"x &= y \\ &\quad (1)",
        r"x &= y & |z| &= 2",
        r"f = \begin{cases} 1 & \text{on heads} \\ 0 & \text{on tails} \end{cases}",
        r"f = \left\{\begin{array}{ll} 1 & \text{on heads} \end{array}\right.",
        r"x = y \tag{3}",
    ],
)
def test_mathematics_is_kept(formula):
    assert without_annotation(formula) == formula


def test_a_formula_inside_a_clause_comes_out_of_it():
    assert without_annotation(r"x = y \quad \text{if $y > 0$}") == r"x = y \quad \text{if }y > 0  "


@pytest.mark.parametrize("box", [r"\resizebox{\width}{!}{\ensuremath{a + b}}", r"\scalebox{0.8}{$a + b$}"])
def test_a_box_that_only_shrinks_is_seen_through(box):
    assert without_annotation(f"x = {box}").split() == ["x", "=", "a", "+", "b"]
