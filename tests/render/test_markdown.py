import html

import pytest
from markdown_it import MarkdownIt

from derivations import check
from render.document import Styled, plain_text, walk
from render.formats.markdown import to_markdown
from render.prose import read_prose

COMMONMARK = MarkdownIt().enable("strikethrough")


def emphasised(markdown):
    return [plain_text(node.text) for node in walk(read_prose(markdown)) if isinstance(node, Styled)]


@pytest.mark.parametrize(
    ("typed", "stressed"),
    [
        ("**베타(Beta)**는", ["베타(Beta)"]),
        ("**先验。**然后", ["先验。"]),
        ("これは**「重要」**です", ["「重要」"]),
        ("*사전(prior)*은 **50%**의", ["사전(prior)", "50%"]),
        ("**先验。**Beta", ["先验。"]),
        ("**甲。***乙*", ["甲。", "乙"]),
        ("# **$x$**는", ["x"]),
        ("가 * 나 * 다", []),
        ("**a.**b", []),
    ],
)
def test_emphasis_beside_cjk_is_read_and_is_written_so_that_commonmark_sees_it(typed, stressed):
    written = to_markdown(read_prose(typed))
    assert emphasised(typed) == emphasised(written) == stressed
    shown = COMMONMARK.render(written)
    assert shown.count("<strong>") + shown.count("<em>") == len(stressed)


@pytest.mark.parametrize(
    ("formula", "is_right"),
    [
        (r"\hat{\theta}_1 \, (a + b) = \hat{\theta}_1 a + \hat{\theta}_{1} \; b", True),
        (r"\bar{y}_{i\cdot} + z_{1} + \bar{y}_{i\cdot} = 2\bar{y}_{i\cdot} + z_{1}", True),
        (r"\theta^* (a + b) = a*\theta^{*} + b \! \theta^*", True),
        (r"10\,000 = 10^4", True),
        (r"50\% = 0.6", False),
        (r"\int_0^1 x\,dx = \frac13\;", False),
        (r"[a + b](c) = ac~+~bc", True),
        (r"|x| = \begin{cases} x & x > 0 \\ -x & \text{otherwise} \end{cases}", True),
        (r"\DeclareMathOperator*{\am}{arg\,max} 1 + 1 = 3", False),
    ],
)
def test_inline_maths_survives_a_markdown_parser_and_is_still_checked(formula, is_right):
    written = to_markdown(read_prose(f"So $Q = {formula}$, and $x_{{1}}$."))
    assert html.unescape(COMMONMARK.renderInline(written)) == written
    report = check(written)
    assert (len(report.wrong), report.counts["proved"] + report.counts["tested"]) == (not is_right, is_right)


def test_a_formula_with_no_safe_spelling_is_quoted():
    written = to_markdown(read_prose(r"$\mathrm{a\_b}$"))
    assert written == "$`\\mathrm{a\\_b}`$\n"
    assert to_markdown(read_prose(written)) == written
