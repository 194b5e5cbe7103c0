"""The data given by ``--data``, ``--counts`` and ``--at``."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace
from sympy import Add, Expr, Indexed, Integer, Tuple

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import as_decimal, typed
from derivations.errors import InputError, OutOfReachError
from derivations.families.continuous import NORMAL
from derivations.families.family import Distribution
from derivations.inference.core.arrays import designs_of
from derivations.inference.core.samples import Sample, beside
from derivations.inference.core.settings import allows, suspects
from derivations.inference.core.statement import requirement
from derivations.models.model import Model
from derivations.models.support import bound_on_unknown, moving_ends, widest_support
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.reading.data.bulk import listed
from derivations.reading.data.counts import read_counts, require_uncounted
from derivations.reading.data.matrices import numbered_columns
from derivations.reading.data.numbers import all_numbers, column_named, numbers_for, numbers_in
from derivations.terms.binding import depends
from derivations.terms.context import Context, Value
from derivations.terms.domain import COUNT, REAL, Domain
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner
from derivations.terms.written import plain

_MOST_COUNTED = 10_000_000

_MOST_ENTRIES = 30_000_000  # of a mixture, which then takes about 1.5 GB


def observations(model: Model, samples: Sequence[Sample], values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """The observations, their number and what else their tables tell: known values, or the number of categories.

    Vectors and matrices are passed over, and so are labels, which are among the ``values``.
    """
    found: dict[Expr, Value] = {}
    for sample in samples:
        known = {**values, **found}
        if isinstance(sample.variate, Matrix) or owner(sample.variate) in values:
            found |= _known_columns(sample, model, known)
        elif sample.distribution.total is not None:
            found |= _observed(model, sample.distribution, *_vectors(_counts_in(sample)), known)
        else:
            names = map(name_of, (sample.variate, *beside(model, sample.plate)))
            require_uncounted(sample.text, sample.listing, list(names))
            found |= _known_columns(sample, model, known)
            found |= _observed(model, sample.distribution, numbers_for(sample.name, sample.listing), None, known)
    return found | sample_sizes(model, {**values, **found})


def counted(model: Model, counts: str, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """The same from ``--counts``, for a model with one observed variable."""
    observation = model.observation
    if isinstance(observation.variate, Matrix):
        raise InputError(words("columns.no_counts"))
    if observation.total is not None:
        rows, width = _vectors(all_numbers(listed(counts)))
    else:
        rows, width = _spelt_out(read_counts(counts), model)
    found = _observed(model, observation, rows, width, values)
    return found | sample_sizes(model, found)


def sample_sizes(model: Model, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """N for each sample that has data. Variables with one index must have as many."""
    sizes: dict[Expr, Value] = {}
    for (index, _, size), observed in model.samples.items():
        lengths = [(name_of(x), len(values[owner(x)])) for x in observed if owner(x) in values]
        for name, length in lengths:
            if sizes.setdefault(size, Integer(length)) != length:
                first, count = lengths[0]
                raise InputError(words("samples.lengths", first=first, count=count, second=name, other=length, n=index))
    return sizes


def require_room(model: Model, values: Mapping[Expr, Value]) -> None:
    """Refuses a mixture whose arrays would not fit. A component needs a copy of the data, and one more column."""
    samples = [sample for x in model.observed if isinstance(sample := values.get(owner(x)), tuple) and sample]
    numbers = sum(len(sample) * (1 + (len(sample[0]) if isinstance(sample[0], tuple) else 1)) for sample in samples)
    for count in sorted(model.component_counts & values.keys(), key=str):
        if isinstance(size := values[count], Integer) and numbers * size > _MOST_ENTRIES:
            raise InputError(words("setting.large_mixture", name=count, most=_MOST_ENTRIES // numbers))


def require_possible(model: Model, values: Mapping[Expr, Value]) -> None:
    """Refuses an observation that no value of the unknowns could give."""
    calculator = Calculator(Context(values=values))
    for x in model.observed:
        distribution = model.distribution(x)
        if isinstance(distribution, Distribution) and not isinstance(x, Matrix) and x.base in values:
            _require_possible(model, distribution, values[x.base], calculator)
            if model.is_one_sample:
                _require_together(model, calculator)


def _require_possible(model: Model, distribution: Distribution, rows: Value, calculator: Calculator) -> None:
    x, total = distribution.variate, distribution.total
    support = widest_support(model) if model.is_one_sample else _without_unknown_ends(distribution.support, model)
    index, named = model.variable(x).plates[0][0], words("samples.of", name=name_of(x)) if model.observed[1:] else ""
    ends = Tuple(support.lower, support.upper)
    for n in _distinct_cases(rows, ends, index, calculator) if depends(ends, index) else suspects(rows, support):
        own = support.substituted({index: Integer(n)})
        row = rows[n - 1]
        for value in row if isinstance(row, tuple) else (row,):
            if not allows(own, value, calculator):
                needed = requirement(x, distribution.support)
                raise InputError(words("observations.outside", n=n, of=named, value=typed(value), needed=needed))
        if isinstance(row, tuple) and total is not None:
            _require_total(total.xreplace({index: Integer(n)}), n, Add(*row), calculator)


def _distinct_cases(rows: Value, ends: Tuple, index: Expr, calculator: Calculator) -> list[int]:
    """The first position of each observation with its own ends, as y_n has with m_n."""
    values = calculator.context.values
    bases = {entry.base for entry in ends.atoms(Indexed) if index in entry.indices and entry.base in values}
    cases = list(zip(rows, *(values[base] for base in bases), strict=True))
    return sorted(dict(zip(reversed(cases), range(len(rows), 0, -1), strict=True)).values())


def _without_unknown_ends(support: Domain, model: Model) -> Domain:
    """An end that is itself an unknown reaches as far as that can; any other end with one is given up."""

    def widest(end: Expr, side: str) -> Expr:
        if not depends(end, *model.unknowns):
            return end
        return widest(getattr(model.context.domain_of(end), side), side) if end.is_symbol else getattr(REAL, side)

    return replace(support, lower=widest(plain(support.lower), "lower"), upper=widest(plain(support.upper), "upper"))


def _observed(
    model: Model, distribution: Distribution, rows: tuple[Value, ...], width: int | None, values: Mapping[Expr, Value]
) -> dict[Expr, Value]:
    if not rows:
        raise InputError(words("observations.none"))
    if distribution.total is None and isinstance(rows[0], tuple):
        raise InputError(_why_no_rows(model, distribution))
    return {owner(distribution.variate): rows} | _category_count(distribution, width, values)


def _counts_in(sample: Sample) -> tuple[Value, ...]:
    """Rows of counts. In a table that has other columns too, theirs are headed x1, x2, ..."""
    places = numbered_columns(sample.name, sample.listing)
    is_part = 1 < len(places) < len(sample.listing.table.columns)
    columns = (numbers_in(sample.listing, place) for place in places)
    return tuple(zip(*columns, strict=True)) if is_part else all_numbers(sample.listing)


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


def _why_no_rows(model: Model, distribution: Distribution) -> Phrase:
    design = next((design for design in designs_of(model) if design.indices), None)
    if design is None:
        return words("columns.scalar_normal" if distribution.family is NORMAL else "observations.rows")
    return words("columns.unheaded", observed=name_of(distribution.variate), name=name_of(design))


def _vectors(rows: tuple[Value, ...]) -> tuple[tuple[Value, ...], int | None]:
    """Observations that are vectors, and their length. A flat list is one observation."""
    rows = (rows,) if rows and not isinstance(rows[0], tuple) else rows
    lengths = sorted({len(row) if isinstance(row, tuple) else 1 for row in rows})
    if len(lengths) > 1:
        raise InputError(words("observations.lengths", lengths=", ".join(map(str, lengths))))
    return rows, lengths[0] if lengths else None


def _category_count(distribution: Distribution, width: int | None, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """K, from the model, the settings or the ``width`` of the data, which must agree."""
    if not distribution.categories:
        return {}
    size = distribution.categories.size
    count = values.get(size, size if size.is_number else width)
    if count is None:
        raise InputError(words("observations.categories_unknown", size=size))
    if width not in (None, count):
        raise InputError(words("observations.categories_differ", width=str(width), count=str(count)))
    return {} if size.is_number else {size: Integer(count)}


def _known_columns(sample: Sample, model: Model, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """The columns beside the observations that hold a known ``t_n`` which has no values yet."""
    listing, wanted = sample.listing, [known for known in beside(model, sample.plate) if not isinstance(known, Matrix)]
    has_several = len(listing.table.columns) > 1
    places = {known: column_named(name_of(known), listing) for known in wanted if has_several}
    own = column_named(sample.name, listing)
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
