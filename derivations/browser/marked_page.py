"""A whole page as HTML: its words, and its formulas with a mark on each step."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markupsafe import Markup
from msgspec import Struct

from derivations.browser.reply import parts
from derivations.checking.page.findings import Finding
from derivations.reading.pages.delimiters import ENVIRONMENT
from derivations.reading.pages.page import Formula, Page
from derivations.reading.pages.traced import blanked
from derivations.reports.records import Step

Marked = tuple[Finding, Step]

# A page is not trusted, so it gets no HTML, links or images of its own.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["image", "link", "autolink", "code"])
)
_HOLDER = "\ufdd0"  # around a formula's number, while the words are set
_HELD = re.compile(rf"{_HOLDER}(\d+){_HOLDER}")
_DELIMITED = re.compile(
    rf"(?:(?:\$\$?`?|\\\\?[(\[]|\\begin\s*\{{{ENVIRONMENT}\}}(?:\{{\w*\}})?|```math)\s*)?({_HELD.pattern})"
    rf"(?:\s*(?:`?\$\$?|\\\\?[)\]]|\\end\s*\{{{ENVIRONMENT}\}}|```))?"
)
_FORMULA_OR_END = re.compile(rf"{_HELD.pattern}([.,;:]?)|</(?:p|li|table|h\d)>")
_ALIGNMENT = re.compile(rf"\\(?:begin|end)\s*\{{{ENVIRONMENT}\}}(?:(?<=at\}})\{{\d+\}})?")
_GROUPING = re.compile(r"\\[{}\\]|(?:\\(?:boxed|fbox)\s*)?\{|\}|\\begin\{\w+\}(?:\{[lcr| ]*\})?|\\end\{\w+\}")
_LEAD = re.compile(r"\\\\|\\(?:implies|iff|therefore|(?:Long)?(?:[Rr]ight|[Ll]eftright)arrow)\b|[⇒⟹⇔∴]")
_ARGUMENT = r"\s*\{([^{}]*)\}"
_LATEX_AS_MARKDOWN = (
    (r"(?s)\A.*\\begin\{document\}|\\end\{document\}.*", ""),
    (r"(?m)^[ \t]+", ""),
    (r"(?<!\\)[*_#<>|]", r"\\\g<0>"),
    (rf"\\(?:textbf|paragraph){_ARGUMENT}", r"**\1**"),
    (rf"\\(?:emph|textit){_ARGUMENT}", r"*\1*"),
    (rf"\\(?:chapter|section)(?:\\\*)?{_ARGUMENT}", r"\n\n# \1\n\n"),
    (rf"\\(?:sub)+section(?:\\\*)?{_ARGUMENT}", r"\n\n## \1\n\n"),
    (rf"\\footnote{_ARGUMENT}", r" (\1)"),
    (rf"\\(?:eqref|[cC]?ref|cite[pt]?){_ARGUMENT}", r"\\[\1\\]"),
    (r"\\item\b\s*", r"\n\n- "),
    (r"(\\begin\{\w+\})\[[^][]*=[^][]*\]|(\\begin\{tabular\})\{[^{}]*\}", r"\1\2"),
    (rf"\\(?:begin|end){_ARGUMENT}|\\par\b|\\\\", r"\n\n"),
    (rf"\\(?:label|[hv]space|includegraphics|usepackage)(?:\[[^][]*\])?{_ARGUMENT}|\\[A-Za-z]+|(?<!\\)[{{}}]", ""),
    (r"~|\\[ ,;]", " "),
    (r"``|''", '"'),
)


class Piece(Struct, frozen=True):
    """A step's share of its formula. The pieces leave nothing out, and only the first of a chain has a ``left``."""

    left: str
    sign: str
    right: str
    step: Step


def marked_page(page: Page, steps: Sequence[Marked], is_latex: bool, keeps_lines: bool) -> Markup:
    """The steps are in the order of their signs."""
    signs = [finding.sign.start for finding, _ in steps]
    notes: list[Step] = []  # on steps within a paragraph, which follow it

    def filled(found: re.Match[str]) -> str:
        if not found[1]:
            waiting, notes[:] = notes[:], []
            return found[0] + "".join(map(parts().aside, waiting))
        formula = page.formulas[int(found[1])]
        own = steps[bisect_left(signs, formula.span.start) : bisect_left(signs, formula.span.end)]
        pieces = list(_pieces(page.text, formula, own))
        if formula.is_display:
            return str(parts().display(pieces, _whole(formula.span.of(page.text))))
        notes.extend(piece.step for piece in pieces)
        return str(parts().inline(pieces, formula.span.of(page.text), found[2]))

    words = _words(page, is_latex)
    return Markup(_FORMULA_OR_END.sub(filled, _MARKDOWN.render(words.replace("\n", "  \n") if keeps_lines else words)))


def _words(page: Page, is_latex: bool) -> str:
    """The page as Markdown, with a number in the place of each formula."""
    text = page.text.replace(_HOLDER, " ")
    starts = [0, *(formula.span.end for formula in page.formulas)]
    before = (text[start : formula.span.start] for start, formula in zip(starts, page.formulas, strict=False))
    text = "".join(f"{words}{_HOLDER}{number}{_HOLDER}" for number, words in enumerate(before)) + text[starts[-1] :]
    text = _DELIMITED.sub(r"\1", text)
    for pattern, replacement in _LATEX_AS_MARKDOWN if is_latex else ():
        text = re.sub(pattern, replacement, text)
    return text


def _pieces(text: str, formula: Formula, steps: Sequence[Marked]) -> Iterator[Piece]:
    cuts = [_cut(text, before, after) for (before, _), (after, _) in pairwise(steps)]
    for (finding, step), start, end in zip(steps, [formula.span.start, *cuts], [*cuts, formula.span.end], strict=False):
        left, right = text[start : finding.sign.start], text[finding.sign.end : end]
        yield Piece(_whole(left), step.sign, _whole(right), step)


def _cut(text: str, before: Finding, after: Finding) -> int:
    """Where the later step's piece starts: with its row or the arrow before it, and else with its left side."""
    start = after.sign.start if after.left == before.right else max(after.left.start, before.right.end)
    start = min(start, after.sign.start)
    lead = _LEAD.search(text, before.right.end, start)
    return lead.start() if lead else start


def _whole(latex: str) -> str:
    """Without the alignment around it, and without any box or group that the cut has left half open."""
    latex = _ALIGNMENT.sub(" ", latex)
    opened: list[re.Match[str]] = []
    loose = []
    for mark in _GROUPING.finditer(latex):
        if mark[0] == "}" or mark[0].startswith(r"\end"):
            loose += [] if opened else [mark]
            del opened[-1:]
        elif mark[0] not in (r"\{", r"\}", "\\\\"):
            opened.append(mark)
    return " ".join(blanked(latex, (mark.span() for mark in (*loose, *opened))).split())
