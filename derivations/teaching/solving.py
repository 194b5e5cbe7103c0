"""``solve``: every derivation for one model."""

import os
from collections.abc import Mapping, Sequence

from derivations.errors import InputError
from derivations.inference.problem import pose
from derivations.inference.syllabus import work_out
from derivations.teaching.arguments import as_text, names_in
from derivations.teaching.solved import Solved


def solve(
    model: str | os.PathLike[str],
    data: object = None,
    counts: object = None,
    set: Mapping[str, object] | None = None,
    at: object = None,
    show: str | Sequence[str] | None = None,
) -> Solved:
    """Derives the model's results, checks each step, and works an example if there are data.

    ``data``, ``counts``, ``at`` and the values in ``set`` are text, files, numbers or sequences of numbers. A float
    stands for its shortest decimal, so 0.1 is 1/10. ``show`` names the topics wanted; the default is all.

    >>> solve("x ~ Bernoulli(theta)", data=[1, 0, 1]).mle["theta"].exact
    2/3
    """
    if not isinstance(set, Mapping | None):
        raise InputError("set: expected a mapping of names to values, such as {'a': 2}")
    problem = pose(
        as_text(model, "model"),
        None if data is None else as_text(data, "data"),
        None if counts is None else as_text(counts, "counts"),
        {str(name): as_text(value, f"set {name}") for name, value in (set or {}).items()},
        None if at is None else as_text(at, "at"),
    )
    return Solved(work_out(problem, None if show is None else names_in(show)))
