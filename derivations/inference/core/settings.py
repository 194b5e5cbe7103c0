"""The values given by ``--set`` and ``--from``."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import Any

from sympy import Add, Basic, Eq, Expr, Indexed, Integer, Le, Lt, Rational, S, Sum, Symbol

from derivations.columns import are_many, column_of, is_bulky
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import typed
from derivations.errors import InputError
from derivations.inference.core.samples import beside
from derivations.inference.core.statement import requirement
from derivations.models.model import Model
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.reading.data.bulk import Source, listed, listed_in_floats
from derivations.reading.data.numbers import all_numbers, numbers_for
from derivations.reading.syntax.spelling import suggestion
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner

NEXT = "_new"  # t_new is t for the observation that is predicted

MOST_CATEGORIES = 1000  # or groups
MOST_COMPONENTS = 100  # among which a latent label picks

_ROUNDING = Rational(1, 10**12)  # by which a program's probabilities may miss 1


def starting(model: Model, start: Mapping[str, Source]) -> dict[str, Source]:
    """The sources of ``--from``, which must be for unknowns, under the model's own names."""
    unknowns = list(map(name_of, model.unknowns))
    for name in start:
        if name in model.names and name not in unknowns:
            raise InputError(words("state.not_unknown", name=name, names=tuple(unknowns)))
        if name not in unknowns:
            raise InputError(words("state.absent", name=name, hint=suggestion(name, unknowns)))
    return dict(start)


def option_for(variable: Expr, model: Model, of_unknowns: str = "--from") -> str:
    """The option that gives it a value, with its name, as a message begins."""
    return f"{of_unknowns if variable in model.unknowns else '--set'} {name_of(variable)}"


def settings(
    model: Model, named: Mapping[str, Source], start: Mapping[str, Source]
) -> tuple[dict[Expr, Value], dict[Expr, Value]]:
    """The values by variable, and those of the next observation by entry.

    Vectors, matrices and known labels are passed over.
    """
    settable = {name_of(known): known for known in model.knowns}
    settable |= {size.name: size for size in (*_counted_sizes(model), *model.dimensions)}
    settable |= {name_of(known) + NEXT: known for plate in model.samples for known in beside(model, plate)}
    matrices = {known.base for known in model.knowns if isinstance(known, Matrix)}
    values, at_knowns = {name: value for name, value in model.values.items() if name not in matrices}, {}
    for name in named:
        if name not in settable:
            raise InputError(_why_not_settable(name, model, list(settable)))
    variables = settable | {name_of(unknown): unknown for unknown in model.unknowns}
    for name, written in {**named, **start}.items():
        if isinstance(variable := variables[name], Matrix):
            continue
        if name != name_of(variable):
            at_knowns[variable] = read_numbers(f"--set {name}", name, written, rank=0)
        elif variable not in model.labels or name in start:
            rank = len(variable.indices) if isinstance(variable, Indexed) else 0
            values[owner(variable)] = read_numbers(option_for(variable, model), name, written, rank)
    return _with_sizes(model, values), at_knowns


def require_domains(model: Model, values: Mapping[Expr, Value], option: str = "--from") -> dict[Expr, Value]:
    """The values, once each list has the right length and every number is allowed. One number stands for a list.

    ``option`` is the one that gave the values of the unknowns.
    """
    _require_sizes(model, values)
    checked = dict(values)
    given = [name for name in (*model.knowns, *model.unknowns) if owner(name) in values]
    for name in given:
        checked[owner(name)] = _filled(
            values[owner(name)], _sizes_of(name, model), values, option_for(name, model, option)
        )
        if name in model.unknowns and _adds_up_to_one(name, model):
            checked[owner(name)] = _rescaled(checked[owner(name)])
    calculator = Calculator(Context(values=checked))
    for name in (name for name in given if not isinstance(name, Matrix)):
        for variable in _entries_to_test(name, checked[owner(name)], model.context.domain_of(name)):
            domain = model.context.domain_of(variable)
            if not allows(domain, calculator(variable), calculator):
                value, needed = typed(calculator(variable)), requirement(variable, domain)
                raise InputError(
                    words("setting.outside", option=option_for(name, model, option), value=value, needed=needed)
                )
    sizes = {index: checked.get(size, size) for index, _, size in model.plates.values()}
    for condition in model.context.conditions:
        _require(condition, sizes, model, calculator, option)
    return checked


def suspects(rows: tuple[Value, ...], domain: Domain) -> list[int]:
    """The positions worth testing against a domain: each distinct value, or of bulky data just the extremes."""
    if is_bulky(rows) and not domain.points and not any(end.has(Indexed) for end in (domain.lower, domain.upper)):
        fractions = (n for n, row in enumerate(rows if domain.integer else (), 1) if not isinstance(row, Integer))
        return sorted({*column_of(rows).extremes(), *islice(fractions, 1)})
    # Equal values are mostly one object, and identities are much the quicker to compare.
    return sorted(dict(zip(map(id, reversed(rows)), range(len(rows), 0, -1), strict=True)).values())


def allows(domain: Domain, value: Expr, calculator: Calculator) -> bool:
    """Whether the number is in the domain. An end that has no value yet allows anything."""
    if (domain.integer and not value.is_Integer) or (domain.points and value not in domain.points):
        return False
    for end, side, included in ((domain.lower, 1, domain.includes_lower), (domain.upper, -1, domain.includes_upper)):
        try:
            margin = side * (value - calculator(end))
        except MissingValueError:
            continue
        if margin < 0 or (margin == 0 and not (included or domain.integer)):
            return False
    return True


def read_numbers(option: str, name: str, written: Source, rank: int) -> Value:
    """Nested once for each index. Where there are two, a flat list is a row."""
    try:
        numbers = numbers_for(name, listed(written)) if rank < 2 else all_numbers(listed_in_floats(written, True))
    except InputError as error:
        raise InputError(words("setting.unreadable", option=option, why=str(error))) from error
    has_rows = bool(numbers) and isinstance(numbers[0], tuple)
    if not numbers or (has_rows and rank < 2) or (len(numbers) > 1 and not rank):
        given = words("setting.table") if not isinstance(written, str) else repr(_beginning(written))
        raise InputError(words("setting.needs_list" if rank else "setting.needs_number", option=option, given=given))
    for _ in range(rank - 1 - has_rows):
        numbers = (numbers,)
    return numbers if rank else numbers[0]


def _sizes_of(name: Expr, model: Model) -> list[Expr]:
    return [model.plates[index][2] for index in getattr(name, "indices", ())]


def _filled(entries: Value, sizes: Sequence[Expr], values: Mapping[Expr, Value], option: str) -> Value:
    if not (sizes and isinstance(entries, tuple)):
        return entries
    size, *inner = sizes
    entries = tuple(_filled(entry, inner, values, option) for entry in entries) if inner else entries
    if not isinstance(length := values.get(size, size), Integer) or len(entries) == length:
        return entries
    if len(entries) > 1:
        raise InputError(words("setting.length", option=option, count=len(entries), size=size, length=length))
    return entries * int(length)


def _adds_up_to_one(name: Expr, model: Model) -> bool:
    totals = (c.lhs for c in model.context.conditions if isinstance(c, Eq) and c.rhs == 1)
    return any(isinstance(total, Sum) and total.function == name for total in totals)


def _rescaled(entries: Any) -> Value:
    if isinstance(entries[0], tuple):
        return tuple(map(_rescaled, entries))
    return tuple(entry / total for entry in entries) if abs((total := Add(*entries)) - 1) < _ROUNDING else entries


def _entries_to_test(name: Expr, entries: Any, domain: Domain, above: tuple[int, ...] = ()) -> Iterator[Expr]:
    if not isinstance(entries, tuple):
        yield name
    elif isinstance(entries[0], tuple):
        for position, row in enumerate(entries, 1):
            yield from _entries_to_test(name, row, domain, (*above, position))
    else:
        yield from (name.base[(*above, position)] for position in suspects(entries, domain))


def _beginning(written: str) -> str:
    return f"{written[:57]}..." if len(written) > 60 else written


def _require(condition: Basic, sizes: Mapping[Expr, Value], model: Model, calculator: Calculator, option: str) -> None:
    variables = free_variables(condition)
    indices = [index for index in sizes if index in variables]
    if depends(condition, *model.observed) or not variables - set(indices) <= set(calculator.context.values):
        return
    option = option if depends(condition, *model.unknowns) else "--set"
    lengths = [int(n) if isinstance(n := sizes[index], Integer) else 0 for index in indices]
    positions: Iterable[Sequence[int]] = product(*(range(1, n + 1) for n in lengths))
    if are_many(prod(lengths)) and isinstance(condition, Lt | Le):
        positions = [_narrowest(condition.rhs - condition.lhs, indices, model, calculator.context.values)]
    for position in positions:
        if not calculator.holds(substitute(condition, dict(zip(indices, map(Integer, position), strict=True)))):
            raise InputError(words("setting.breaks", option=option, condition=text(condition)))


def _narrowest(gap: Expr, indices: Sequence[Symbol], model: Model, values: Mapping[Expr, Value]) -> list[int]:
    """The position at which the gap is least. Floats find it, where there are too many to try each exactly."""
    import numpy as np

    from derivations.compute.plates.blocks import arrays_of, evaluated

    context = model.context.within({i: Domain(S.One, size, integer=True) for i, _, size in model.plates.values()})
    gaps = evaluated(gap, indices, context, arrays_of(values, context))
    return [int(place) + 1 for place in np.unravel_index(gaps.argmin(), gaps.shape)]


def _counted_sizes(model: Model) -> list[Symbol]:
    """The numbers of groups and of categories."""
    return [limits[2] for limits in model.plates.values() if limits not in model.samples and limits[2].is_Symbol]


def _with_sizes(model: Model, values: dict[Expr, Value]) -> dict[Expr, Value]:
    """Any list over a range tells its size."""
    for name in (*model.knowns, *model.unknowns):
        entries: Any = values.get(owner(name))
        for size in _sizes_of(name, model) if isinstance(entries, tuple) else ():
            if len(entries) > 1 and size in _counted_sizes(model):
                values.setdefault(size, Integer(len(entries)))
            entries = entries[0]
    _require_sizes(model, values)
    return values


def _require_sizes(model: Model, values: Mapping[Expr, Value]) -> None:
    picked = {limits[2] for limits in model.labels.values()}
    mixed = model.component_counts
    for size in _counted_sizes(model):
        least, most = model.context.domain_of(size).lower, MOST_COMPONENTS if size in mixed else MOST_CATEGORIES
        if not (isinstance(count := values.get(size, least), Integer) and least <= count <= most):
            key = (
                "setting.components" if size in mixed else "setting.groups" if size in picked else "setting.categories"
            )
            raise InputError(words(key, name=size, most=most))


def _why_not_settable(name: str, model: Model, settable: list[str]) -> Phrase:
    unknowns = list(map(name_of, model.unknowns))
    if name in (size.name for _, _, size in model.samples):
        return words("setting.is_size", name=name)
    if name in map(name_of, model.observed):
        return words("setting.is_observation", name=name)
    if name in unknowns:
        return words("setting.has_prior", name=name)
    if (hint := suggestion(name, [*settable, *unknowns])) or not settable:
        return words("setting.misspelt", name=name, hint=hint)
    return words("setting.unknown", name=name, names=", ".join(settable))
