"""Blanks out what is not prose or maths in Markdown.

Markdown parsers lose displays that share a line with prose, and take rows of a display for lists and headings.
"""

import re
from collections.abc import Iterable, Iterator

from derivations.phrases import words
from derivations.reading.pages.delimiters import ENVIRONMENT
from derivations.reading.pages.front_matter import FRONT_MATTER, macros_in_front_matter
from derivations.reading.pages.traced import Sources, Traced, blank, patched

_DEEPEST_QUOTE = 20
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_PIECE = re.compile(
    rf"""(?P<opening>^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+
            |:{{3,}}+(?=\{{math\}}))(?P<language>[^\n]*)\n)
        (?P<fenced>.*?)(?P<closing>^[ \t]*(?P=fence)[`~:]*[ \t]*$|\Z)
    |(?P<quote>(?:^[ \t]*>[^\n]*\n)+)
    |(?P<maths>\$\$(?:(?!\$\$|```){_IN_PARAGRAPH})*+\$\$
        |\\\[(?:(?!\\\]|(?<!\\)\\\[){_IN_PARAGRAPH})*+\\\]
        |\\begin\{{(?P<environment>{ENVIRONMENT})\}}(?:(?!\\(?:begin|end)\{{(?P=environment)\}}){_IN_PARAGRAPH})*+
        |\\[\\`$])
    |(?P<quoted_maths>\$`[^`\n]+`\$|\{{math\}}`[^`\n]+`)
    |(?P<hidden><!--.*?(?:-->|\Z)
        |<(?P<tag>pre|code|script|style)\b[^<>]*>(?:(?!</?(?P=tag)\b).)*+</(?P=tag)>
        |(?<!`)(?P<ticks>`++){_IN_PARAGRAPH}{{1,2000}}?(?<!`)(?P=ticks)(?!`)
        |\bhttps?://[^\s<>()$]*(?:\$[^\s<>()$\\]*)*)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_INDENTED_OR_PIECE = re.compile(
    r"(?P<indented>(?:\A|(?<=\n\n))(?:(?:[ ]{4}|\t)[^\n]*\n)+)|" + _PIECE.pattern, _PIECE.flags
)
_MATHS_LANGUAGE = re.compile(r"\s*\{?\.?(?:math|katex|=latex|=tex)\b")
# MyST's directives and bookdown's environments
_PROSE_DIRECTIVE = re.compile(
    r"""\s*\{(?:prf:\w+|admonition|note|tip|hint|important|attention|caution|warning|danger|error|seealso|dropdown|toggle
    |margin|sidebar|aside|topic|card|tab-\w+|exercise|solution|theorem|lemma|corollary|proposition|definition|example
    |proof|remark|block2?)\b""",
    re.VERBOSE,
)
_OPTIONS = re.compile(r"\A(?:[ \t]*:[\w-]+:[^\n]*\n)+|\A[ \t]*---\n(?:[^\n]*\n){0,20}?[ \t]*---\n")
_LAST_OUTER_LINE = re.compile(r"(?s:.*)^ ?(\S.*)", re.MULTILINE)
_CONTAINER = re.compile(r"[-*+] |\d+[.)] |!!!|\?\?\?|<|:|\[\^|\$\$|\\")
_COMMENT = re.compile(r"(?:^|(?<=\s))(?<!\d )%[^\n$]{0,500}+$", re.MULTILINE)


def without_code(source: Traced, sources: Sources) -> Traced:
    """The macros of the front matter, and then the text with code and comments blank, and math fences as ``$$``."""
    text = FRONT_MATTER.sub(lambda match: blank(match[0]), source.text)
    pieces = list(_pieces(text, 0))
    # For want of an end, the last piece may hide formulas.
    if pieces and re.search(r"\$[^$]*+\$|\\[\[(]|\\begin", (last := pieces[-1][0])[0]):
        if last["fence"] and not last["closing"] and not _MATHS_LANGUAGE.match(last["language"]):
            sources.report(source.origins[last.start("fence")], words("page_file.unclosed_fence"))
        elif last[0].startswith("<!--") and not last[0].endswith("-->"):
            sources.report(source.origins[last.start()], words("page_file.unclosed_comment"))
    return Traced.joined([*macros_in_front_matter(source), source.overwritten(_cleaned(text, pieces))])


def _cleaned(text: str, pieces: Iterable[tuple[re.Match[str], str]]) -> str:
    return patched(text, ((piece.start(), replacement) for piece, replacement in pieces))


def _pieces(text: str, depth: int) -> Iterator[tuple[re.Match[str], str]]:
    """Each stretch that is not plain prose, and its replacement."""
    start = 0
    while found := (_PIECE if depth else _INDENTED_OR_PIECE).search(text, start):
        is_code = found.lastgroup == "indented" and _is_code(text, found)
        # Where indentation is only layout, the line may still open a fence or a quotation.
        piece = _PIECE.match(text, found.start()) if found.lastgroup == "indented" and not is_code else found
        start = found.start() + 1
        if piece:
            yield piece, blank(piece[0]) if is_code else _replacement(piece, depth)
            start = piece.end()


def _is_code(text: str, indented: re.Match[str]) -> bool:
    """An indented block is code, unless it holds TeX or belongs to a list item or some other container."""
    outer = _LAST_OUTER_LINE.match(text, max(0, indented.start() - 2000), indented.start())
    return not ((outer and _CONTAINER.match(outer[1])) or re.match(r"\s*(?:\$\S|\\|&)", indented[0]))


def _replacement(piece: re.Match[str], depth: int) -> str:
    if piece["maths"]:
        return _COMMENT.sub(lambda comment: blank(comment[0]), piece[0])
    if piece["quoted_maths"]:
        before, formula, after = piece[0].split("`")
        return f"{blank(before)}${formula}${blank(after)}"
    if piece["quote"]:
        unquoted = re.sub(r"(?m)^([ \t]*)>", r"\1 ", piece[0])
        return _within(unquoted, depth)
    return _fenced(piece, depth) if piece["fence"] else blank(piece[0])


def _fenced(piece: re.Match[str], depth: int) -> str:
    """A fence holds maths, or a directive's prose, or code."""
    body = _OPTIONS.sub(lambda options: blank(options[0]), piece["fenced"])
    if _PROSE_DIRECTIVE.match(piece["language"]):
        return blank(piece["opening"]) + _within(body, depth) + blank(piece["closing"])
    if not _MATHS_LANGUAGE.match(piece["language"]):
        return blank(piece[0])
    is_delimited = "=" in piece["language"] or body.lstrip().startswith(("$$", r"\["))
    opening, closing = (
        blank(fence) if is_delimited or not fence else "$$" + blank(fence[2:])
        for fence in (piece["opening"], piece["closing"])
    )
    return opening + body + closing


def _within(container: str, depth: int) -> str:
    return _cleaned(container, _pieces(container, depth + 1)) if depth < _DEEPEST_QUOTE else container
