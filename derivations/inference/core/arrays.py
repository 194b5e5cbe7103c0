"""The numbers that are given for a model's vectors and matrices, as they were written."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from sympy import Expr

from derivations.errors import InputError
from derivations.inference.core.samples import Sample, beside
from derivations.inference.core.settings import NEXT, option_for
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.data.bulk import Source, listed_in_floats
from derivations.reading.data.lists import Listing
from derivations.reading.data.matrices import columns_of, numbered_columns, rows_in
from derivations.reading.data.numbers import column_named
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of


class Array(Struct, frozen=True):
    """A flat list or rows, with any headings of their columns. ``is_next`` if for the predicted observation."""

    matrix: Matrix
    numbers: tuple[Value, ...]
    is_next: bool = False
    headings: tuple[str, ...] = ()


def matrices_of(model: Model) -> list[Matrix]:
    return [name for name in model.context.variables if isinstance(name, Matrix)]


def read_arrays(model: Model, samples: Sequence[Sample], named: Mapping[str, Source], at: Source | None) -> list[Array]:
    """From the data, then from what is ``named`` or else the model's text, and last for the next observation."""
    knowns = [known for known in model.knowns if isinstance(known, Matrix)]
    unset = [known for known in knowns if name_of(known) not in named and known.base not in model.values]
    arrays: list[Array] = []
    for sample in samples:
        arrays += _in_data(model, sample, [known for known in unset if all(known != a.matrix for a in arrays)])
    for matrix in (name for name in (*knowns, *model.unknowns) if isinstance(name, Matrix)):
        if name_of(matrix) in named:
            arrays.append(_setting(model, matrix, named[name_of(matrix)]))
        elif (value := model.values.get(matrix.base)) is not None:
            arrays.append(Array(matrix, value if isinstance(value, tuple) else (value,)))
    arrays += [_setting(model, k, named[name], is_next=True) for k in knowns if (name := name_of(k) + NEXT) in named]
    if at is not None and isinstance(observed := model.observed[0], Matrix):
        arrays.append(_array(model, observed, listed_in_floats(at, observed.shape[1] != 1), is_next=True))
    return arrays


def _in_data(model: Model, sample: Sample, unset: Sequence[Matrix]) -> Iterator[Array]:
    """The observations if they are vectors, and the designs that stand beside them."""
    observed, data = sample.variate, sample.listing
    own = (known for known in unset if model.variable(known).plates in ((), (sample.plate,)))
    designs = [known for known in own if is_design(known, model)] if data.table.names else []
    wanted = [matrix for matrix in (observed, *designs) if isinstance(matrix, Matrix)]
    places = {matrix: _places(model, matrix, data) for matrix in wanted}
    # Those without a row for each observation, such as the A of A z + b, may well be left without values.
    if observed in places and not _own_columns(model, observed, data):
        wanted = [matrix for matrix in wanted if matrix.indices or numbered_columns(name_of(matrix), data)]
    for position, matrix in enumerate(wanted):
        if rival := next((other for other in wanted[:position] if set(places[other]) & set(places[matrix])), None):
            raise InputError(words("columns.shared", first=name_of(rival), second=name_of(matrix)))
        if places[matrix] or matrix == observed:
            yield _array(model, matrix, data)


def is_design(known: Matrix, model: Model) -> bool:
    """Whether it has a row for each observation, as x_n has, or for each entry of one, as the X of X β has."""
    rows, columns = known.shape
    if known.indices:
        return 1 in known.shape and model.variable(known).plates[0] in model.samples
    return any(isinstance(x, Matrix) and rows == x.shape[0] for x in model.observed) and columns not in (1, rows)


def _setting(model: Model, known: Matrix, source: Source, is_next: bool = False) -> Array:
    try:
        in_rows = known.shape[1] != 1 or (bool(known.indices) and not is_next)
        return _array(model, known, listed_in_floats(source, in_rows), is_next)
    except InputError as error:
        raise InputError(
            words("setting.unreadable", option=option_for(known, model) + NEXT * is_next, why=str(error))
        ) from error


def _array(model: Model, matrix: Matrix, listing: Listing, is_next: bool = False) -> Array:
    if not (places := _places(model, matrix, listing)):
        raise InputError(words("columns.none", name=name_of(matrix)))
    headings = tuple(listing.table.names[place] for place in places if listing.table.names)
    return Array(matrix, rows_in(listing, places), is_next, headings)


def _places(model: Model, matrix: Matrix, listing: Listing) -> list[int]:
    if len(own := _own_columns(model, matrix, listing)) == 1 and own[0] == column_named(name_of(matrix), listing):
        return own
    if not (matrix.indices or is_design(matrix, model)):
        return columns_of(name_of(matrix), listing, taken=())
    knowns = (known for plate in model.samples for known in beside(model, plate))
    others = [other for other in (*model.observed, *knowns, *designs_of(model)) if other != matrix]
    return columns_of(name_of(matrix), listing, {p for other in others for p in _own_columns(model, other, listing)})


def _own_columns(model: Model, variable: Expr, listing: Listing) -> list[int]:
    """Those that bear its name. A vector is one column if it is a constant, or the response to a design."""
    name = name_of(variable)
    if isinstance(variable, Matrix):
        is_response = variable in model.observed and bool(designs_of(model))
        is_column = variable.shape[1] == 1 and (is_response or not variable.indices)
        if (numbered := numbered_columns(name, listing)) or not is_column:
            return numbered
    return [] if (place := column_named(name, listing)) is None else [place]


def designs_of(model: Model) -> list[Matrix]:
    return [known for known in model.knowns if isinstance(known, Matrix) and is_design(known, model)]
