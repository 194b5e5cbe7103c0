"""Lists that a student has typed entry by entry, gathered into one value for each of the key's."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from derivations.exams.marking.brackets import divided, is_one_group
from derivations.exams.marking.sentences import is_called

_SEPARATOR = re.compile(r"[,;\n]|\band\b")
_SEMICOLON = re.compile(";")
_EQUALS = re.compile(r"[=≈~∼:]|\\(?:approx|sim)(?![A-Za-z])")
_NUMBERED = re.compile(r"(\D*?[^\W_0-9]['’*}\u0300-\u036f]*)[_\[]?\{?([0-9]+)[}\]]?(\D*)")
_MEMBER = re.compile(r"(?:\\(?:math\w+|text|operatorname))?[\\{]?([A-Za-z -]+?)\}? ?(\(.*\))")
_LOWERED = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


class _Piece(NamedTuple):
    """``mu_2 = 7/2 = 3.5`` has the name mu, the number 2 and two sides."""

    name: str
    number: int | None
    sides: list[str]


def gathered(text: str, lengths: Sequence[int], family: str | None) -> str | None:
    """``mu = [1; 2]; v = 3`` for ``mu_1 = 1, mu_2 = 2, v = 3``, and None if the text is no such thing.

    ``lengths`` are those of the key's lists, with 1 for a number.
    """
    pieces = list(map(_labelled, divided(text, _SEPARATOR)))
    members = [_MEMBER.fullmatch(" = ".join(piece.sides)) for piece in pieces]
    if family and all(member and is_called(family, member[1]) and is_one_group(member[2]) for member in members):
        return _by_parameter(family, pieces, lengths)
    if not any(piece.name for piece in pieces):
        # Unless semicolons tell, a family's numbers could run by entry or by parameter.
        is_divided = [len(divided(part, _SEPARATOR)) for part in divided(text, _SEMICOLON)] == list(lengths)
        if len(pieces) != sum(lengths) or (family and lengths[1:] and not is_divided):
            return None
        ends = pairwise(accumulate(lengths, initial=0))
        groups = [pieces[start:end] for start, end in ends]
    else:
        names: list[str] = []
        for piece in pieces:
            names.append(piece.name or "".join(names[-1:]))  # a bare value goes with the one before
        groups = [
            [piece for piece, own in zip(pieces, names, strict=True) if own == name] for name in dict.fromkeys(names)
        ]
    lists = list(map(_listed, groups))
    return "; ".join(filter(None, lists)) if all(lists) else None


def _labelled(text: str) -> _Piece:
    first, *rest = divided(text, _EQUALS) or [""]
    if not (rest and any(map(str.isalpha, first))):
        return _Piece("", None, [first, *rest])
    if numbered := _NUMBERED.fullmatch(first.translate(_LOWERED)):
        return _Piece(numbered[1] + numbered[3], int(numbered[2]), rest)
    return _Piece(first, None, rest)


def _listed(pieces: Sequence[_Piece]) -> str | None:
    """One value with their name. They are put in the order of their numbers, which must be 1..K if there are any."""
    names, numbers = {piece.name for piece in pieces} - {""}, {piece.number for piece in pieces}
    if len(names) > 1 or numbers not in ({None}, set(range(1, len(pieces) + 1))):
        return None
    longest = max(len(piece.sides) for piece in pieces)
    chains = (
        piece.sides[:1] * (longest - len(piece.sides)) + piece.sides
        for piece in sorted(pieces, key=lambda piece: piece.number or 0)
    )
    return " = ".join(
        (*names, *(f"[{'; '.join(side)}]" if side[1:] else side[0] for side in zip(*chains, strict=True)))
    )


def _by_parameter(family: str, members: Sequence[_Piece], lengths: Sequence[int]) -> str | None:
    """``Gamma([3; 4], [5; 6])`` for ``Gamma(3, 5), Gamma(4, 6)``, and ``Dirichlet([3; 4])`` for ``Dirichlet(3, 4)``."""
    insides = (member.sides[-1].partition("(")[2][:-1].rpartition("|")[2] for member in members)
    rows = [list(map(_labelled, divided(inside, _SEPARATOR))) or [_labelled("")] for inside in insides]
    if len(lengths) == 1:
        rows = [[_labelled(_listed(row) or "")] for row in rows]
    if any(len(row) != len(lengths) for row in rows):
        return None
    columns = zip(
        *(
            [argument._replace(number=member.number) for argument in row]
            for row, member in zip(rows, members, strict=True)
        ),
        strict=True,
    )
    arguments = list(map(_listed, columns))
    label = " ".join(dict.fromkeys(member.name for member in members))
    return f"{label} = {family}({', '.join(filter(None, arguments))})".lstrip(" =") if all(arguments) else None
