"""The statements that define a variable by the observations: ``y = sqrt(x)`` and ``s = sum(x^2)``."""

from collections.abc import Collection, Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from derivations.phrases import words
from derivations.reading.syntax.parser import parse
from derivations.reading.syntax.place import ReadingError
from derivations.reading.syntax.tokens import Dialect, Kind, Token
from derivations.reading.syntax.tree import Tree

_OPERATORS = {"sum": "sum", "∑": "sum", "mean": "mean", "max": "max", "min": "min"}


class Aggregate(Struct, frozen=True):
    """``operator(body)``, over the whole sample. In a formula it is replaced by its ``label``."""

    label: str
    operator: str
    body: Tree


class Definition(Struct, frozen=True):
    """``name = formula``, whose ``aggregates`` are listed from the inside out."""

    name: Tree
    formula: Tree
    aggregates: tuple[Aggregate, ...]
    dialect: Dialect


def stem_of(tokens: Sequence[Token]) -> str:
    """The first name in a statement, which is what it is about."""
    return next((token.text for token in tokens if token.kind is Kind.NAME), "")


def read_definition(tokens: list[Token], random: Collection[str], dialect: Dialect) -> Definition | None:
    """None unless the statement is an equation whose right side has one of the ``random`` names."""
    signs = [token.sign for token in tokens]
    if "~" in signs or signs.count("=") != 1 or not 0 < (cut := signs.index("=")) < len(tokens) - 1:
        return None
    left, right = tokens[:cut], tokens[cut + 1 :]
    if (
        left[0].text == "known"
        or "(" in signs[:cut]
        or not any(token.kind is Kind.NAME and token.text in random for token in right)
    ):
        return None
    aggregates: list[Aggregate] = []
    formula = _parsed(right, dialect, aggregates)
    return Definition(_parsed(left, dialect, []), formula, tuple(aggregates), dialect)


def _parsed(tokens: list[Token], dialect: Dialect, aggregates: list[Aggregate]) -> Tree:
    """The tree, with a label in the place of each aggregate, which joins the list."""
    kept, rest = [], list(tokens)
    while rest:
        token = rest.pop(0)
        inner = _argument(rest) if token.text in _OPERATORS else None
        if inner is None and token.text == "∑":
            raise ReadingError(words("derived.sum_sign"), token.span)
        if inner is not None:
            span, rest = token.span.through(rest[len(inner) + 1].span), rest[len(inner) + 2 :]
            body = _parsed(inner, dialect, aggregates)
            aggregates.append(Aggregate("aggregate" + "x" * len(aggregates), _OPERATORS[token.text], body))
            token = replace(token, kind=Kind.NAME, text=aggregates[-1].label, span=span)
        kept.append(token)
    return parse(kept, dialect, kept[0].span.through(kept[-1].span))


def _argument(tokens: list[Token]) -> list[Token] | None:
    """What stands in the brackets with which they begin, unless that is a list, as in max(x, 0)."""
    depths = list(accumulate((token.sign == "(") - (token.sign == ")") for token in tokens))
    if depths[:1] != [1] or 0 not in depths:
        return None
    inner = tokens[1 : depths.index(0)]
    is_list = any(token.sign == "," and depth == 1 for token, depth in zip(inner, depths[1:], strict=False))
    return inner if inner and not is_list else None
