"""The data given by ``--data``, ``--counts`` and ``--at``."""

from collections.abc import Mapping
from contextlib import suppress

from sympy import Add, Expr, Integer

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import as_decimal, typed
from derivations.errors import InputError, OutOfReachError
from derivations.families.continuous import NORMAL
from derivations.inference.core.settings import allows, suspects
from derivations.inference.core.statement import requirement
from derivations.models.model import Model
from derivations.models.support import bound_on_unknown, moving_ends, widest_support
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.reading.data.bulk import Source, listed
from derivations.reading.data.counts import read_counts, require_uncounted
from derivations.reading.data.lists import Listing
from derivations.reading.data.numbers import all_numbers, column_named, numbers_for, numbers_in
from derivations.terms.binding import depends
from derivations.terms.context import Context, Value
from derivations.terms.domain import COUNT
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner

_MOST_COUNTED = 10_000_000


def observations(
    model: Model, data: Source | None, counts: str | None, values: Mapping[Expr, Value]
) -> dict[Expr, Value]:
    """The observations, their number and what else their table tells: known values, or the number of categories.

    Vectors and matrices are passed over.
    """
    if data is not None and counts is not None:
        raise InputError(words("observations.both"))
    written, width = counts if data is None else data, None
    found: dict[Expr, Value] = {}
    if written is None:
        return {}
    if isinstance(model.observation.variate, Matrix):
        if data is None:
            raise InputError(words("columns.no_counts"))
        return _known_columns(listed(data), model, values)
    if model.observation.total is not None:
        rows, width = _vectors(all_numbers(listed(written)))
    elif counts is not None:
        rows, width = _spelt_out(read_counts(counts), model)
    else:
        rows, found = _columns(written, model, values)
    if not rows:
        raise InputError(words("observations.none"))
    if model.observation.total is None and isinstance(rows[0], tuple):
        raise InputError(_why_no_rows(model))
    found |= {owner(model.observation.variate): rows, model.size: Integer(len(rows))}
    return found | _category_count(model, width, values)


def require_possible(model: Model, values: Mapping[Expr, Value]) -> None:
    """Refuses an observation that no value of the unknowns could give."""
    x, support = model.observation.variate, widest_support(model)
    rows = () if isinstance(x, Matrix) else values.get(x.base, ())
    calculator = Calculator(Context(values=values))
    differs = depends(support.lower, model.index) or depends(support.upper, model.index)
    positions = range(1, len(rows) + 1)
    for n in positions if differs else suspects(rows, support):
        own = support.substituted({model.index: Integer(n)})
        row = rows[n - 1]
        for value in row if isinstance(row, tuple) else (row,):
            if not allows(own, value, calculator):
                needed = requirement(x, model.observation.support)
                raise InputError(words("observations.outside", n=n, value=typed(value), needed=needed))
        if isinstance(row, tuple) and model.observation.total is not None:
            _require_total(model.observation.total.xreplace({model.index: Integer(n)}), n, Add(*row), calculator)
    if rows:
        _require_together(model, calculator)


def shaped(model: Model, numbers: tuple[Value, ...], values: Mapping[Expr, Value]) -> Value:
    """The one observation in ``--at``."""
    numbers = numbers[0] if len(numbers) == 1 and isinstance(numbers[0], tuple) else numbers
    categories = model.observation.categories
    if model.observation.total is None or categories is None:
        if len(numbers) != 1:
            raise InputError(words("observations.at_one"))
        return numbers[0]
    length = values.get(categories.size, categories.size)
    if isinstance(length, Integer) and len(numbers) != length:
        raise InputError(words("observations.at_counts", length=length))
    return numbers


def _why_no_rows(model: Model) -> Phrase:
    design = next((known for known in model.knowns if isinstance(known, Matrix) and known.indices), None)
    if design is None:
        return words("columns.scalar_normal" if model.observation.family is NORMAL else "observations.rows")
    return words("columns.unheaded", observed=name_of(model.observation.variate), name=name_of(design))


def _vectors(rows: tuple[Value, ...]) -> tuple[tuple[Value, ...], int | None]:
    """Observations that are vectors, and their length. A flat list is one observation."""
    rows = (rows,) if rows and not isinstance(rows[0], tuple) else rows
    lengths = sorted({len(row) if isinstance(row, tuple) else 1 for row in rows})
    if len(lengths) > 1:
        raise InputError(words("observations.lengths", lengths=", ".join(map(str, lengths))))
    return rows, lengths[0] if lengths else None


def _category_count(model: Model, width: int | None, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """K, from the model, the settings or the ``width`` of the data, which must agree."""
    if not model.observation.categories:
        return {}
    size = model.observation.categories.size
    count = values.get(size, size if size.is_number else width)
    if count is None:
        raise InputError(words("observations.categories_unknown", size=size))
    if width not in (None, count):
        raise InputError(words("observations.categories_differ", width=str(width), count=str(count)))
    return {} if size.is_number else {size: Integer(count)}


def _columns(data: Source, model: Model, values: Mapping[Expr, Value]) -> tuple[tuple[Value, ...], dict[Expr, Value]]:
    listing, name = listed(data), name_of(model.observation.variate)
    beside = (name_of(known) for known in model.knowns if depends(known, model.index))
    require_uncounted(data if isinstance(data, str) else "", listing, [name, *beside])
    knowns = _known_columns(listing, model, values)
    return numbers_for(name, listing), knowns


def _known_columns(listing: Listing, model: Model, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """The columns beside the observations that hold a known ``t_n`` which has no values yet."""
    wanted = [known for known in model.knowns if depends(known, model.index) and not isinstance(known, Matrix)]
    has_several = len(listing.table.columns) > 1
    places = {known: column_named(name_of(known), listing) for known in wanted if has_several}
    own = column_named(name_of(model.observation.variate), listing)
    unset = {owner(known): place for known, place in places.items() if owner(known) not in values}
    return {known: numbers_in(listing, place) for known, place in unset.items() if place is not None and place != own}


def _require_together(model: Model, calculator: Calculator) -> None:
    """Refuses observations that are possible one by one, but lie too far apart for one value of the unknown."""
    ends = moving_ends(model)
    if len(ends) < 2:
        return
    with suppress(OutOfReachError):
        first, second = (bound_on_unknown(end, model) for end in ends)
        if first.lhs == second.lhs and first.func != second.func:
            numeric = [bound.func(bound.lhs, calculator(bound.rhs)) for bound in (first, second)]
            if not first.func(numeric[1].rhs, numeric[0].rhs):
                bounds = tuple(text(bound.func(bound.lhs, as_decimal(bound.rhs))) for bound in numeric)
                raise InputError(words("observations.apart", bounds=bounds))


def _require_total(total: Expr, n: int, found: Expr, calculator: Calculator) -> None:
    try:
        expected = calculator(total)
    except MissingValueError as missing:
        why = words("observations.total_unknown", n=n, found=found, variable=missing.variable)
        raise InputError(why) from missing
    if found != expected:
        raise InputError(words("observations.total_differs", n=n, found=found, expected=expected))


def _spelt_out(counts: tuple[Expr, ...] | dict[Expr, Expr], model: Model) -> tuple[tuple[Expr, ...], int | None]:
    """The observations that the counts stand for, in order of value, and the number of categories if they tell it."""
    width = None
    if not isinstance(counts, dict):
        if not model.observation.categories:
            raise InputError(words("observations.unlabelled"))
        counts, width = {Integer(k): count for k, count in enumerate(counts, 1)}, len(counts)
    for count in counts.values():
        if not allows(COUNT, count, Calculator(Context())):
            raise InputError(words("observations.not_a_count", count=count))
    if sum(counts.values()) > _MOST_COUNTED:
        raise InputError(words("observations.too_many", most=f"{_MOST_COUNTED:,}"))
    return tuple(value for value, count in counts.items() for _ in range(int(count))), width
