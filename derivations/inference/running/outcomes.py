"""Sentences about an iteration: where it starts, and why it gave no estimate."""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np
from sympy import Basic, Expr, Integer

from derivations.columns import column_of
from derivations.compute.plates.iteration import Ascent
from derivations.inference.core.worked import equation
from derivations.phrases import Phrase, words
from derivations.terms.binding import substitute
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import owner, whole

_MOST_STATED = 60  # numbers of one name


def stated(start: Mapping[Expr, Value]) -> Phrase:
    shown = tuple(each for name, value in start.items() for each in _equations(name, value))
    return words("running.start", values=shown)


def explained(ascent: Ascent, names: Iterable[Expr]) -> Phrase:
    assert ascent.trouble is not None
    trouble = ascent.trouble
    name = next((_entry(name, trouble.place) for name in names if owner(name) == trouble.name), "")
    component = trouble.place[-1] if trouble.place else 0
    return words(f"trouble.{trouble.fault.name.lower()}", name=name, component=component, count=len(ascent.heights))


def _equations(name: Expr, value: Value) -> list[Basic | Phrase]:
    shape = column_of(value).floats.shape if isinstance(value, tuple) else ()
    if np.prod(shape) > _MOST_STATED:
        return [words("running.long_start", name=whole(name), count=int(np.prod(shape)))]
    if not isinstance(name, Matrix):
        return [equation(whole(name), value)]
    equations = []
    for place in product(*(range(1, length + 1) for length in shape[: len(name.indices)])):
        entry = value
        for position in place:
            entry = entry[position - 1]
        equations.append(equation(_entry(name, place), entry))
    return equations


def _entry(name: Expr, place: tuple[int, ...]) -> Expr:
    return substitute(name, dict(zip(getattr(name, "indices", ()), map(Integer, place), strict=False)))
