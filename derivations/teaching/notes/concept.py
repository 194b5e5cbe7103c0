"""``concept``: Bayesian concept learning, as the number game."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sympy import Expr

from derivations.compute.digits import typed
from derivations.errors import InputError
from derivations.inference.concepts.game import TOPICS, play
from derivations.inference.concepts.space import Space
from derivations.inference.concepts.space_file import read_space
from derivations.reading.data.numbers import read_list, read_number
from derivations.teaching.notes.blocks import one_of
from derivations.teaching.notes.solved import Solved
from derivations.teaching.pages.arguments import as_text, names_in


def concept(
    data: object,
    space: str | os.PathLike[str] = "small",
    rule_weight: object = None,
    at: object = None,
    compare: str | Sequence[str] = (),
    show: str | Sequence[str] | None = None,
) -> Solved:
    """Works out which concept the examples came from and which other numbers belong to it, and checks each step.

    ``data`` is text, a file or a sequence of whole numbers, and ``space`` is "small", "full" or a TOML file.
    ``rule_weight`` is the part of the prior that the rules share; the intervals get the rest. ``at`` is a new number
    to ask about, ``compare`` names two hypotheses, and ``show`` the topics wanted; the default is all.

    >>> concept([16, 8, 2, 64], show="posterior").map
    ['powers of 2']
    """
    hypotheses = read_space(space if isinstance(space, str) else Path(space))
    return Solved(
        play(
            examples_in(as_text(data, "data")),
            hypotheses if rule_weight is None else reweighted(hypotheses, as_text(rule_weight, "rule weight")),
            at=None if at is None else number_in(as_text(at, "at")),
            compare=hypotheses_in(compare),
            topics=None if show is None else topics_in(show),
        )
    )


def examples_in(text: str) -> tuple[int, ...]:
    with _about("data"):
        numbers = read_list(text)
        if isinstance(numbers[0], tuple):
            raise InputError("the examples are one row or one column of numbers, not a table")
        return tuple(map(_whole, numbers))


def number_in(text: str) -> int:
    with _about("at"):
        return _whole(read_number(text))


def reweighted(space: Space, text: str) -> Space:
    with _about("rule weight"):
        weight = read_number(text)
    return replace(space, rule_weight=weight)


def hypotheses_in(names: str | Sequence[str]) -> tuple[str, ...]:
    """A semicolon parts them, since a name may hold a comma."""
    return tuple(" ".join(name.split()) for name in (names.split(";") if isinstance(names, str) else names))


def topics_in(names: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(one_of(TOPICS, name, "topic") for name in names_in(names))


def _whole(number: Expr) -> int:
    if not number.is_Integer:
        raise InputError(f"{typed(number)} is not a whole number")
    return int(number)


@contextmanager
def _about(argument: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{argument}: {error}") from None
