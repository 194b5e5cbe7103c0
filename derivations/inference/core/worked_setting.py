"""The sentences with which a worked example begins: its data and its settings."""

from collections import Counter
from collections.abc import Iterator, Mapping

from sympy import Basic, Expr, Integer

from derivations.inference.core.problem import Problem
from derivations.inference.core.worked import as_typed, equation
from derivations.inference.core.worked_matrices import is_printable
from derivations.models.model import Model
from derivations.models.naming import Naming
from derivations.phrases import Phrase, words
from derivations.terms.binding import at_index
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner

_MOST_LISTED = 40  # numbers that are printed
_FIRST_FEW = 5  # observations of more than that, so that a misread file shows
_MOST_NAMED = 12  # labels whose numbers are stated
_LONGEST_VECTOR = 6  # of which several are printed in a sentence


def stated(problem: Problem) -> Iterator[Phrase]:
    model, values = problem.model, problem.values
    for (_, _, size), observed in model.samples.items() if problem.has_data else ():
        for x in observed:
            count, rows = equation(size, values[size]), values[owner(x)]
            if problem.is_counted and len(rows) > _MOST_LISTED and not isinstance(rows[0], tuple):
                yield _counts(count, rows)
            else:
                yield _named_data(count, model.draw(x), rows) if model.observed[1:] else _data(count, x, rows)
    yield from numbered_labels(problem)
    apart = {*(size for _, _, size in model.samples), *map(owner, model.observed)}
    settings = {name: value for name, value in values.items() if name not in apart}
    yield from _settings(model, settings, "example.settings", "matrix_numbers.as_given")
    for matrix, headings in problem.headings.items():
        if headings != (name_of(matrix),):
            yield words("columns.taken" if len(headings) > 1 else "columns.one_taken", name=matrix, headings=headings)
    yield from _settings(model, problem.state, "plates.state", "plates.state_as_given")
    yield from _settings(model, problem.truth, "hypothesis.truth", "plates.state_as_given")
    if problem.truth.keys() & problem.null.keys():  # one name cannot have two values on a page
        nulls = {
            owner(Naming(model).null(u)): problem.null[owner(u)] for u in model.unknowns if owner(u) in problem.null
        }
        yield from _settings(model, nulls, "hypothesis.null_beside_truth", "plates.state_as_given")
    else:
        yield from _settings(model, problem.null, "hypothesis.null", "plates.state_as_given")


def numbered_labels(problem: Problem) -> Iterator[Phrase]:
    for label, names in problem.label_names.items():
        pairs = tuple(words("plates.numbered", name=name, number=k) for k, name in enumerate(names[:_MOST_NAMED], 1))
        yield words("plates.labels" if len(pairs) == len(names) else "plates.many_labels", label=label, pairs=pairs)


def _settings(model: Model, values: Mapping[Expr, Value], key: str, if_long: str) -> Iterator[Phrase]:
    matrices = {owner(name): name for name in model.context.variables if isinstance(name, Matrix)}
    settings = {matrices.get(name, name): _setting(matrices.get(name, name), value) for name, value in values.items()}
    if shown := tuple(each for equations in settings.values() for each in equations):
        yield words(key, settings=shown)
    are_named = not model.is_one_sample
    if long := tuple(name for name in settings if (are_named or isinstance(name, Matrix)) and not settings[name]):
        yield words(if_long, names=long)


def _data(size: Basic, variate: Expr, rows: Value) -> Phrase:
    if isinstance(variate, Matrix) and not (len(rows[0]) <= _LONGEST_VECTOR or (len(rows) == 1 and _fits(rows[0]))):
        return words(
            "matrix_numbers.many_rows" if len(rows) > 1 else "matrix_numbers.one_row", size=size, length=len(rows[0])
        )
    if len(rows) * (len(rows[0]) if isinstance(variate, Matrix) else 1) > _MOST_LISTED:
        return words("example.long_data", size=size, data=tuple(as_typed(rows[n], variate) for n in range(_FIRST_FEW)))
    data = tuple(as_typed(row, variate) for row in rows)
    return words("example.data" if len(rows) > 1 else "example.one_datum", size=size, data=data)


def _counts(size: Basic, rows: Value) -> Phrase:
    counts = Counter(rows)
    if len(counts) > _MOST_LISTED:
        return words("meaning.counted_many", size=size)
    if len(counts) == 1:
        return words("meaning.counted_alike", size=size, value=as_typed(rows[0]))
    values, times = tuple(map(as_typed, counts)), tuple(map(Integer, counts.values()))
    return words("meaning.counted", size=size, values=values, counts=times)


def _named_data(size: Basic, variate: Expr, rows: Value) -> Phrase:
    """One of several samples."""
    if (width := len(rows[0]) if isinstance(rows[0], tuple) else 1) > _LONGEST_VECTOR and len(
        rows
    ) * width > _MOST_LISTED:
        return words("plates.unlisted_data", x=variate, size=size)
    shown = len(rows) if len(rows) * width <= _MOST_LISTED else _FIRST_FEW
    data = tuple(as_typed(rows[n], variate) for n in range(shown))
    return words("plates.sample" if shown == len(rows) else "plates.long_sample", x=variate, size=size, data=data)


def _setting(name: Expr, value: Value) -> list[Basic]:
    """The equations that state it, or none if it is too long."""
    if not isinstance(name, Matrix):
        if isinstance(value, tuple) and isinstance(value[0], tuple):
            is_short = len(value) * len(value[0]) <= _MOST_LISTED
            return [equation(name[k], row) for k, row in enumerate(value, 1)] if is_short else []
        return [equation(name, value)] if not isinstance(value, tuple) or len(value) <= _MOST_LISTED else []
    if not name.indices:
        return [equation(name, value)] if _fits(value) else []
    if len(value) * len(value[0]) > _MOST_LISTED or len(value[0]) > _LONGEST_VECTOR:
        return []
    return [equation(at_index(name, name.indices[0], n), row) for n, row in enumerate(value, 1)]


def _fits(value: Value) -> bool:
    return is_printable(len(value), len(value[0]) if isinstance(value[0], tuple) else 1)
