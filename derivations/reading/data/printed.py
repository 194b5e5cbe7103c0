"""What Python, R and Markdown print around values."""

import re

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.tables import SPREADSHEET_ERROR

# The last line of a printed pandas Series, whose first column is its index.
SERIES_FOOTER = re.compile(r"^ *+(?:Name: ([^,\n]*), )?(?:Length: [0-9]+, )?dtype: \w+\s*\Z", re.MULTILINE)

_COMMENT = re.compile(rf"^[ \t]*+(?!{SPREADSHEET_ERROR}|#[,;\t])#.*", re.MULTILINE)
_LAST_WORDS = re.compile(r" # .*|\t# .*")
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("、"): ord(","), 0x3000: ord(" ")}
_WRAPPED = re.compile(r"(?:[\w.]+\s*(?:=|<-)\s*)?(?:c(?=\())?([(\[{].*[)\]}])[,;]?", re.DOTALL)
_INNERMOST = re.compile(
    r"(?<![\w\\}^*/-])[(\[{]([^(\[{}\])]*(?:(?<=[A-Za-z])\([^()]*\)[^(\[{}\])]*)*)[)\]}](?![\w^*/])"
)
_OPERATOR = re.compile(r"(?:(?<! ) +)?([/*^]) *|(?<=[0-9]) +(%)")
_PYTHON_CALL = re.compile(r"\b(?:(?:np\.)?(?:array|u?int[0-9]+|float[0-9]+)|Counter)\(([^()]*+)\)")
_DTYPE = re.compile(r",\s*+dtype=\w+")
_R_PRINTED = re.compile(r"\s*\[1\] +[^\s\[,;]")
_R_POSITION = re.compile(r"^ *+\[[0-9]+\]", re.MULTILINE)
_R_MATRIX = re.compile(r"\s*+\[,1\]")
_R_HEADING = re.compile(r"(?: *+\[,[0-9]+\])* *")
_R_ROW = re.compile(r" *+(\S+)( .*)")
_R_ROW_NUMBER = re.compile(r"^ *+\[([0-9]+),\]", re.MULTILINE)
_LATEX_MATRIX = re.compile(r"[\s$]*+\\begin\{[pb]?matrix\}(.*)\\end\{[pb]?matrix\}[\s$]*", re.DOTALL)
_UNIQ = re.compile(r"(?: *[1-9][0-9]* \S+\n)+")


def tidied(text: str) -> str:
    """The text without the calls and positions that a console prints, and with a bare # for each line of comment."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\x1a", "")
    text = _LAST_WORDS.sub("", _COMMENT.sub("#", text)) if "#" in text else text
    text = text if text.isascii() else text.translate(_WIDE)
    if any(sign in text for sign in "/*^%") and re.search(r" [/*^%]|[/*^] ", text):
        text = _OPERATOR.sub(r"\1\2", text)
    text = _with_rows_in_brackets(text)
    if _R_PRINTED.match(text):
        return _R_POSITION.sub("", text).replace("\n", " ")
    # Two arrays, as np.unique returns them, are the columns of a table and not its rows.
    is_python = "(" in text and text.count("array(") < 2
    return _PYTHON_CALL.sub(r"\1", _PYTHON_CALL.sub(r"\1", _DTYPE.sub("", text))) if is_python else text


def _with_rows_in_brackets(text: str) -> str:
    """A matrix as R prints it, in several blocks if it is wide, or as LaTeX sets it."""
    rows: dict[object, str] = {}
    if latex := _LATEX_MATRIX.fullmatch(text):
        rows = dict(enumerate(row.replace("&", ",") for row in latex[1].split("\\\\") if row.strip()))
    elif _R_MATRIX.match(text):
        lines = [line for line in text.strip("\n").split("\n") if not _R_HEADING.fullmatch(line)]
        if not all(matches := [_R_ROW.fullmatch(line) for line in lines]):
            return text
        for row in filter(None, matches):
            rows[row[1]] = rows.get(row[1], "") + row[2]
    elif ",]" in text and not text.lstrip().startswith("["):  # its columns have names, as a data frame's do
        return _R_ROW_NUMBER.sub(r"\1", text)
    return "[" + ",".join(f"[{row}]" for row in rows.values()) + "]" if rows else text


def in_brackets(text: str) -> tuple[list[str], bool]:
    """What the innermost brackets hold, if the text is a list in brackets, and whether they are rows of a table."""
    if not any(bracket in text for bracket in "([{"):
        return [], False
    if not (wrapped := _WRAPPED.fullmatch(re.sub(r"(?m)^(?:#|```.*)$", "", text).strip())):
        return [], False
    insides, around = _INNERMOST.findall(wrapped[1]), _INNERMOST.sub("", wrapped[1])
    if not insides or around.strip("()[]{},; \t\n"):
        return [], False
    if sum(map(around.count, "([{")) != sum(map(around.count, ")]}")):
        raise InputError(words("data.unmatched_brackets"))
    return insides, len(insides) > 1 or bool(around.strip())


def uniq_width(text: str) -> int:
    """The width of the counts if the text looks like the output of ``uniq -c``: 7 on Linux, 4 on a Mac. Else 0."""
    if not (text.startswith(" ") and _UNIQ.fullmatch(lines := text.rstrip() + "\n")):
        return 0
    widths = {line.rindex(" ") for line in lines.splitlines()}
    return widths.pop() if widths in ({4}, {7}) else 0
