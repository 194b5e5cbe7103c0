"""The data given by ``--data``, ``--counts`` and ``--at``."""

from collections.abc import Mapping
from contextlib import suppress

from sympy import Add, Expr, Integer

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import as_decimal, typed
from derivations.errors import InputError, OutOfReachError
from derivations.inference.core.settings import allows, suspects
from derivations.inference.core.statement import requirement
from derivations.models.model import Model
from derivations.models.support import bound_on_unknown, moving_ends, widest_support
from derivations.notation import text
from derivations.reading.data.counts import read_counts, require_uncounted
from derivations.reading.data.lists import listing_of
from derivations.reading.data.numbers import column_named, numbers_for, numbers_in, read_list
from derivations.terms.binding import depends
from derivations.terms.context import Context, Value
from derivations.terms.domain import COUNT
from derivations.terms.symbols import name_of, owner

_MOST_COUNTED = 10_000_000


def observations(model: Model, data: str | None, counts: str | None, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """The observations, their number and what else their table tells: known values, or the number of categories."""
    if data is not None and counts is not None:
        raise InputError("give --data or --counts, not both")
    is_vector = model.observation.total is not None
    width: int | None = None
    rows: tuple[Value, ...]
    found: dict[Expr, Value] = {}
    if counts is not None and not is_vector:
        rows, width = _spelt_out(read_counts(counts), model)
    elif data is not None and not is_vector:
        rows, found = _columns(data, model, values)
    elif (written := data if data is not None else counts) is not None:
        rows = read_list(written)
    else:
        return {}
    if not rows:
        raise InputError("the data hold no observation")
    if is_vector:
        rows = rows if isinstance(rows[0], tuple) else (rows,)
        lengths = {len(row) if isinstance(row, tuple) else 1 for row in rows}
        if len(lengths) > 1:
            raise InputError(f"the observations have different lengths: {', '.join(map(str, sorted(lengths)))}")
        (width,) = lengths
    elif isinstance(rows[0], tuple):
        raise InputError("the data come in rows of several numbers, but an observation is one number")
    found |= {owner(model.observation.variate): rows, model.size: Integer(len(rows))}
    if model.observation.categories:
        size = model.observation.categories.size
        count = values.get(size, size if size.is_number else width)
        if count is None:
            raise InputError(
                f"the data do not tell how many categories there are: add --set {size}=..., or use --counts"
            )
        if width not in (None, count):
            raise InputError(f"{width} counts are given, but there are {count} categories")
        found |= {} if size.is_number else {size: Integer(count)}
    return found


def require_possible(model: Model, values: Mapping[Expr, Value]) -> None:
    """Refuses an observation that no value of the unknowns could give."""
    x, support = model.observation.variate, widest_support(model)
    rows = values.get(x.base, ())
    calculator = Calculator(Context(values=values))
    differs = depends(support.lower, model.index) or depends(support.upper, model.index)
    positions = range(1, len(rows) + 1)
    for n in positions if differs else suspects(rows, support):
        own = support.substituted({model.index: Integer(n)})
        row = rows[n - 1]
        for value in row if isinstance(row, tuple) else (row,):
            if not allows(own, value, calculator):
                needed = requirement(x, model.observation.support)
                raise InputError(f"observation {n} is {typed(value)}, outside the support: {needed}")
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
            raise InputError("--at takes one number")
        return numbers[0]
    length = values.get(categories.size, categories.size)
    if isinstance(length, Integer) and len(numbers) != length:
        raise InputError(f"--at takes {length} counts, one for each category")
    return numbers


def _columns(data: str, model: Model, values: Mapping[Expr, Value]) -> tuple[tuple[Value, ...], dict[Expr, Value]]:
    """The observations, and the columns beside them that hold a known ``t_n`` which has no values yet."""
    listing, name = listing_of(data), name_of(model.observation.variate)
    wanted = [known for known in model.knowns if depends(known, model.index)]
    has_several = len(listing.table.columns) > 1
    places = {known: column_named(name_of(known), listing) for known in wanted if has_several}
    require_uncounted(data, listing, [name, *map(name_of, wanted)])
    own = column_named(name, listing)
    unset = {owner(known): place for known, place in places.items() if owner(known) not in values}
    knowns = {known: numbers_in(listing, place) for known, place in unset.items() if place is not None and place != own}
    return numbers_for(name, listing), knowns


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
                needs = " and ".join(text(bound.func(bound.lhs, as_decimal(bound.rhs))) for bound in numeric)
                raise InputError(f"the observations cannot all lie in the support: they need both {needs}")


def _require_total(total: Expr, n: int, found: Expr, calculator: Calculator) -> None:
    try:
        expected = calculator(total)
    except MissingValueError as missing:
        raise InputError(f"observation {n} adds up to {found}: add --set {missing.variable}=...") from missing
    if found != expected:
        raise InputError(f"observation {n} adds up to {found}, but the model says {expected}")


def _spelt_out(counts: tuple[Expr, ...] | dict[Expr, Expr], model: Model) -> tuple[tuple[Expr, ...], int | None]:
    """The observations that the counts stand for, in order of value, and the number of categories if they tell it."""
    width = None
    if not isinstance(counts, dict):
        if not model.observation.categories:
            raise InputError("--counts: say which value each count is of, as in --counts 1:7,0:3")
        counts, width = {Integer(k): count for k, count in enumerate(counts, 1)}, len(counts)
    for count in counts.values():
        if not allows(COUNT, count, Calculator(Context())):
            raise InputError(f"--counts: {count} is not a count")
    if sum(counts.values()) > _MOST_COUNTED:
        raise InputError(f"--counts: the counts add up to more than {_MOST_COUNTED:,}")
    return tuple(value for value, count in counts.items() for _ in range(int(count))), width
