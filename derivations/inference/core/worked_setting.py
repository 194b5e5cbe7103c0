"""The sentences with which a worked example begins: its data and its settings."""

from collections.abc import Iterator

from sympy import Basic, Expr

from derivations.inference.core.problem import Problem
from derivations.inference.core.worked import as_typed, equation
from derivations.inference.core.worked_matrices import is_printable
from derivations.phrases import Phrase, words
from derivations.terms.binding import at_index
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner

_MOST_LISTED = 40  # numbers that are printed
_FIRST_FEW = 5  # observations of more than that, so that a misread file shows
_LONGEST_VECTOR = 6  # of which several are printed in a sentence


def stated(problem: Problem) -> Iterator[Phrase]:
    model, values = problem.model, problem.values
    variate = model.observation.variate
    yield _data(equation(model.size, values[model.size]), variate, values[owner(variate)])
    matrices = {owner(name): name for name in model.context.variables if isinstance(name, Matrix)}
    others = [matrices.get(name, name) for name in values if name not in (model.size, owner(variate))]
    settings = {name: _setting(name, values[owner(name)]) for name in others}
    if shown := tuple(each for equations in settings.values() for each in equations):
        yield words("example.settings", settings=shown)
    if long := tuple(name for name in others if isinstance(name, Matrix) and not settings[name]):
        yield words("matrix_numbers.as_given", names=long)
    for matrix, headings in problem.headings.items():
        if headings != (name_of(matrix),):
            yield words("columns.taken" if len(headings) > 1 else "columns.one_taken", name=matrix, headings=headings)


def _data(size: Basic, variate: Expr, rows: Value) -> Phrase:
    if isinstance(variate, Matrix) and not (len(rows[0]) <= _LONGEST_VECTOR or (len(rows) == 1 and _fits(rows[0]))):
        return words(
            "matrix_numbers.many_rows" if len(rows) > 1 else "matrix_numbers.one_row", size=size, length=len(rows[0])
        )
    if len(rows) * (len(rows[0]) if isinstance(variate, Matrix) else 1) > _MOST_LISTED:
        return words("example.long_data", size=size, data=tuple(as_typed(rows[n], variate) for n in range(_FIRST_FEW)))
    data = tuple(as_typed(row, variate) for row in rows)
    return words("example.data" if len(rows) > 1 else "example.one_datum", size=size, data=data)


def _setting(name: Expr, value: Value) -> list[Basic]:
    """The equations that state it, or none if it is too long."""
    if not isinstance(name, Matrix):
        return [equation(name, value)] if not isinstance(value, tuple) or len(value) <= _MOST_LISTED else []
    if not name.indices:
        return [equation(name, value)] if _fits(value) else []
    if len(value) * len(value[0]) > _MOST_LISTED or len(value[0]) > _LONGEST_VECTOR:
        return []
    return [equation(at_index(name, name.indices[0], n), row) for n, row in enumerate(value, 1)]


def _fits(value: Value) -> bool:
    return is_printable(len(value), len(value[0]) if isinstance(value[0], tuple) else 1)
