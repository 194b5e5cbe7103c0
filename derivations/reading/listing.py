"""A list or a table, as it is typed, saved or pasted from a console, divided into the texts of its values."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from derivations.errors import InputError
from derivations.reading.cells import Column, Row, cells_of
from derivations.reading.grid import read_grid

# A spreadsheet's error, such as #DIV/0! or #N/A, is a bad value and no comment.
_COMMENT = re.compile(r"^[ \t]*(?:#(?![¡¿]?[A-ZÄÖÜ/0]+[!?]|N/[A-Z]|N[VB]\b)|```).*|[ \t]#[ \t].*", re.MULTILINE)
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {ord("、"): ord(","), 0x3000: ord(" ")}
_WRAPPED = re.compile(r"(?:[\w.]+\s*(?:=|<-)\s*)?(?:c(?=\())?([(\[{].*[)\]}])[,;]?", re.DOTALL)
_INNERMOST = re.compile(
    r"(?<![\w\\}^*/-])[(\[{]([^(\[{}\])]*(?:(?<=[A-Za-z])\([^()]*\)[^(\[{}\])]*)*)[)\]}](?![\w^*/])"
)
_OPERATOR = re.compile(r"(?:(?<!\s)\s+)?([/*^])\s*|(?<! ) +(%)")
_PYTHON_CALL = re.compile(r"\b(?:(?:np\.)?(?:array|u?int[0-9]+|float[0-9]+)|Counter)\(([^()]*+)\)")
_DTYPE = re.compile(r",\s*+dtype=\w+")
_R_PRINTED = re.compile(r"\s*\[1\] +[^\s\[,;]")
_R_POSITION = re.compile(r"^ *+\[[0-9]+\]", re.MULTILINE)
_MARKDOWN_RULE = re.compile(r"\A(\s*+.*+\n)[-:| ]*+$", re.MULTILINE)


class Listing(NamedTuple):
    rows: Sequence[Row | Column]
    names: Sequence[str] = ()  # that a heading gives the columns
    is_nested: bool = False  # whether the rows were in brackets of their own


def listing_of(text: str) -> Listing:
    text = tidied(text)
    wrapped = _WRAPPED.fullmatch(text.strip())
    listing = (wrapped and _bracketed(wrapped[1])) or Listing(*read_grid(text))
    if not listing.rows:
        raise InputError("the list holds no numbers")
    return listing


def tidied(text: str) -> str:
    """The text without comments, and without what Python, R and Markdown print around values."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\x1a", "")
    text = _COMMENT.sub("", text) if "#" in text or "`" in text else text
    text = text if text.isascii() else text.translate(_WIDE)
    if any(sign in text for sign in "/*^%") and re.search(r"\s[/*^%]|[/*^]\s", text):
        text = _OPERATOR.sub(r"\1\2", text)
    if _R_PRINTED.match(text):
        return _R_POSITION.sub("", text).replace("\n", " ")
    if text.lstrip().startswith("|"):
        return _MARKDOWN_RULE.sub(r"\1", text).replace("|", "\t")
    # Two arrays, as np.unique returns them, are the columns of a table and not its rows.
    is_python = "(" in text and text.count("array(") < 2
    return _PYTHON_CALL.sub(r"\1", _PYTHON_CALL.sub(r"\1", _DTYPE.sub("", text))) if is_python else text


def _bracketed(text: str) -> Listing | None:
    insides, around = _INNERMOST.findall(text), _INNERMOST.sub("", text)
    if not insides or around.strip("()[]{},; \t\n"):
        return None
    if sum(map(around.count, "([{")) != sum(map(around.count, ")]}")):
        raise InputError("the brackets of the list do not match")
    if len(insides) == 1 and ";" in insides[0]:
        return Listing(*read_grid(insides[0]))
    rows = [Row(1, cells_of(inside, ",", 1)) for inside in insides]
    return Listing(rows, is_nested=len(insides) > 1 or bool(around.strip()))
