"""Formulas in spellings that mean the same after a Markdown parser has had them, as it does first on GitHub."""

import re
from functools import lru_cache

# A backslash before punctuation is lost, so commands go by their names.
_ANYWHERE = {
    r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\|": r"\Vert ", r"\operatorname{": r"\mathrm{", "<": " < ",
    r"\,": r"\thinspace ", r"\!": r"\negthinspace ", r"\:": r"\ ", r"\;": r"\ ", r"\>": r"\ ",
}  # fmt: skip
# Asterisks pair into emphasis, tildes into a strike, and brackets make a link.
_INLINE = {"*": r"\ast ", "~": r"\ ", "](": "] (", r"\\": r"\cr ", r"\%": "％", r"\#": "＃"}
_IN_WORDS = {
    r"\,": " ",
    r"\:": " ",
    r"\;": " ",
    r"\!": "",
    r"\%": "％",
    r"\#": "＃",
    r"\&": "＆",
    "*": "∗",
    "~": " ",
    "<": " < ",
}
_WORDS = r"\\(?:text[a-z]*|mbox)\{[^{}]*\}"
_STARRED = re.compile(r"\\operatorname\*\s*(\{[^{}]*\})")
# The star of \hspace* or align*, and the options of a row's end, have no other spelling.
_OPTIONS = re.compile(r"\\(?:[hv]space|tag|begin\{[A-Za-z]+)\*|\\\\[*\[]")
_STARRED_DEFINER = re.compile(r"(\\(?:(?:re)?newcommand|DeclareMathOperator))\\ast ")
_STILL_MARKUP = re.compile(r"\\[!-/:-@\[-`{-~]|[*`]")


@lru_cache(maxsize=1 << 12)
def portable(latex: str) -> str:
    """The same formula on one line, in commands that every viewer has."""
    return _tidied(_swapped(_STARRED.sub(r"\\mathop{\\mathrm\1}", latex), _ANYWHERE))


@lru_cache(maxsize=1 << 12)
def inline_math(latex: str) -> str:
    r"""What stands between single dollars. A formula that no spelling protects, as with \_, is quoted GitHub's way."""
    plain = portable(latex)
    # An underscore opens emphasis only after punctuation or a space, and never before a space.
    guarded = re.sub(r"(?<![^\W_])(?<!\\)_(?! )", "_ ", _swapped(plain, _INLINE))
    if _OPTIONS.search(plain) or _STILL_MARKUP.search(guarded):
        return f"`{plain}`"
    return _tidied(_STARRED_DEFINER.sub(r"\1 * ", guarded))


def _tidied(latex: str) -> str:
    r"""With single spaces. A last ``\ `` keeps its own, or it would escape the dollar."""
    return re.sub(r"(?<!\\)\\$", r"\\ {}", " ".join(latex.split()))


def _swapped(latex: str, swaps: dict[str, str]) -> str:
    """Words within a formula take no commands, so there a sign gives way to a character like it."""

    def swap(found: re.Match[str]) -> str:
        if found["words"]:
            return re.sub(r"\\.|.", lambda sign: _IN_WORDS.get(sign[0], sign[0]), found[0])
        return swaps.get(found[0], found[0])

    return re.sub(rf"(?P<words>{_WORDS})|\\operatorname\{{|\]\(|\\.|[<*~]", swap, latex)
