"""Blanks out what is not prose or maths in Markdown.

Markdown parsers lose displays that share a line with prose, and take rows of a display for lists and headings.
"""

import re

from derivations.reading.pages.delimiters import ENVIRONMENT
from derivations.reading.pages.traced import blank

_DEEPEST_QUOTE = 20
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ *[:=]|#).*?\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_PIECE = re.compile(
    rf"""(?P<opening>^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+)(?P<language>[^\n]*)\n)
        (?P<fenced>.*?)(?P<closing>^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)
    |(?P<quote>(?:^[ \t]*>[^\n]*\n)+)
    |(?P<indented>(?:\A|(?<=\n\n))(?:(?:[ ]{{4}}|\t)[^\n]*\n)+)
    |(?P<maths>\$\$(?:(?!\$\$|```){_IN_PARAGRAPH})*+\$\$
        |\\\[(?:(?!\\\]|(?<!\\)\\\[){_IN_PARAGRAPH})*+\\\]
        |\\begin\{{(?P<environment>{ENVIRONMENT})\}}(?:(?!\\(?:begin|end)\{{(?P=environment)\}}){_IN_PARAGRAPH})*+
        |\\[\\`$])
    |(?P<quoted_maths>\$`[^`\n]+`\$)
    |(?P<hidden><!--.*?(?:-->|\Z)
        |<(?P<tag>pre|code|script|style)\b[^<>]*>(?:(?!</?(?P=tag)\b).)*+</(?P=tag)>
        |(?<!`)(?P<ticks>`++){_IN_PARAGRAPH}{{1,2000}}?(?<!`)(?P=ticks)(?!`)
        |\bhttps?://[^\s<>()$]*(?:\$[^\s<>()$\\]*)*)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_MATHS_LANGUAGE = re.compile(r"\s*\{?\.?(?:math|katex|=latex|=tex)\b")
_CONTAINER = re.compile(r"[-*+] |\d+[.)] |!!!|\?\?\?|<|:|\[\^|\$\$|\\")
_COMMENT = re.compile(r"(?:^|(?<=\s))(?<!\d )%[^\n$]*$", re.MULTILINE)


def without_code(text: str) -> str:
    """As many characters, with front matter, code, comments and quotation marks blank, and math fences as ``$$``."""
    return _cleaned(_FRONT_MATTER.sub(lambda match: blank(match[0]), text), 0)


def _cleaned(text: str, depth: int) -> str:
    parts, position, start = [], 0, 0
    while piece := _PIECE.search(text, start):
        if piece["indented"] and (depth or not _is_code(text, piece)):
            start = piece.start() + 1
            # The line may still open a fence or a quotation.
            piece = _PIECE.match("\0\n" + text[piece.start() : piece.start() + 50_000], 2)
            if piece is None:
                continue
            begin = start - 1
        else:
            begin = piece.start()
        parts += [text[position:begin], _replacement(piece, depth)]
        position = start = begin + len(piece[0])
    return "".join([*parts, text[position:]])


def _is_code(text: str, indented: re.Match[str]) -> bool:
    """An indented block is code, unless it holds TeX or belongs to a list item or some other container."""
    earlier = text[max(0, indented.start() - 5000) : indented.start()].split("\n")
    outer = next((line for line in reversed(earlier) if line.strip() and not line.startswith(("  ", "\t"))), "")
    return not (_CONTAINER.match(outer.lstrip()) or re.match(r"\s*(?:\$\S|\\|&)", indented[0]))


def _replacement(piece: re.Match[str], depth: int) -> str:
    if piece["maths"]:
        return _COMMENT.sub(lambda comment: blank(comment[0]), piece[0])
    if piece["quoted_maths"]:
        return f" ${piece[0][2:-2]}$ "
    if piece["quote"]:
        unquoted = re.sub(r"(?m)^([ \t]*)>", r"\1 ", piece[0])
        return _cleaned(unquoted, depth + 1) if depth < _DEEPEST_QUOTE else unquoted
    if piece["fence"] and _MATHS_LANGUAGE.match(piece["language"]):
        is_delimited = "=" in piece["language"] or piece["fenced"].lstrip().startswith(("$$", r"\["))
        opening, closing = (
            blank(fence) if is_delimited or not fence else "$$" + blank(fence[2:])
            for fence in (piece["opening"], piece["closing"])
        )
        return opening + piece["fenced"] + closing
    return blank(piece[0])
