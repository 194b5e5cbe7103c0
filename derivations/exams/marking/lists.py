"""Lists that a student has typed entry by entry, gathered into one value for each of the key's."""

import re
from collections.abc import Sequence

from derivations.exams.marking.brackets import divided, is_one_group
from derivations.exams.marking.sentences import is_called

_SEPARATOR = re.compile(r"[,;\n]|\band\b")
_EQUALS = re.compile(r"[=≈~∼:]|\\(?:approx|sim)(?![A-Za-z])")
_NUMBERED = re.compile(r"(\D*?[^\W_0-9]['’*}\u0300-\u036f]*)[_\[]?\{?([0-9]+)[}\]]?(\D*)")
_MEMBER = re.compile(r"(?:\\(?:math\w+|text|operatorname))?[\\{]?([A-Za-z -]+?)\}? ?(\(.*\))")
_LOWERED = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def gathered(text: str, lengths: Sequence[int], family: str | None) -> str | None:
    """``mu = (1; 2); v = 3`` for ``mu_1 = 1, mu_2 = 2, v = 3``, and None if the text is no such thing.

    ``lengths`` are those of the key's lists, with 1 for a number.
    """
    pieces = [_labelled(piece) for piece in divided(text, _SEPARATOR)]
    members = [_MEMBER.fullmatch(value) for _, _, value in pieces]
    if family and all(member and is_called(family, member[1]) and is_one_group(member[2]) for member in members):
        rows = _in_order(
            [(number, member[2]) for (_, number, _), member in zip(pieces, members, strict=True) if member]
        )
        return rows and _by_parameter(
            family, [divided(row[1:-1].rpartition("|")[2], _SEPARATOR) for row in rows], lengths
        )
    if not any(name for name, _, _ in pieces):
        # Without labels, a family's numbers could run by entry or by parameter.
        if len(pieces) != sum(lengths) or (family and lengths[1:]):
            return None
        values = iter(value for _, _, value in pieces)
        return "; ".join(_listed([next(values) for _ in range(length)]) for length in lengths)
    groups: dict[str, list[tuple[int | None, str]]] = {}
    name = ""
    for label, number, value in pieces:
        groups.setdefault(name := label or name, []).append((number, value))
    lists = {name: _in_order(entries) for name, entries in groups.items()}
    if not (all(lists) and all(lists.values())):
        return None
    return "; ".join(f"{name} = {_listed(values)}" for name, values in lists.items() if values)


def _labelled(piece: str) -> tuple[str, int | None, str]:
    """The name, the number of the entry, and the last side."""
    *sides, value = divided(piece, _EQUALS) or [""]
    label = sides[0].translate(_LOWERED) if sides and any(map(str.isalpha, sides[0])) else ""
    if numbered := _NUMBERED.fullmatch(label):
        return numbered[1] + numbered[3], int(numbered[2]), value
    return label, None, value


def _in_order(entries: Sequence[tuple[int | None, str]]) -> list[str] | None:
    """By their numbers, which must be 1..K if there are any."""
    numbers = [number for number, _ in entries]
    if set(numbers) == {None}:
        return [value for _, value in entries]
    is_complete = set(numbers) == set(range(1, len(entries) + 1))
    return [value for _, value in sorted(entries, key=lambda entry: entry[0] or 0)] if is_complete else None


def _by_parameter(family: str, rows: Sequence[Sequence[str]], lengths: Sequence[int]) -> str | None:
    """``Gamma((3; 4), (5; 6))`` for ``Gamma(3, 5), Gamma(4, 6)``, and ``Dirichlet((3; 4))`` for ``Dirichlet(3, 4)``."""
    if len(lengths) == 1:
        values = [_listed(row) for row in rows] if rows[1:] else rows[0]
        return f"{family}({_listed(values)})"
    if any(len(row) != len(lengths) for row in rows):
        return None
    arguments = []
    for column in zip(*([_labelled(argument) for argument in row] for row in rows), strict=True):
        if len(names := {name for name, _, _ in column}) > 1:
            return None
        arguments.append(" = ".join(filter(None, (*names, _listed([value for _, _, value in column])))))
    return f"{family}({', '.join(arguments)})"


def _listed(values: Sequence[str]) -> str:
    return f"[{'; '.join(values)}]" if values[1:] else "".join(values)
