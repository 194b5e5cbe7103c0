"""The values given by ``--set``."""

from collections.abc import Mapping
from itertools import islice, product

from sympy import Basic, Expr, Indexed, Integer

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import typed
from derivations.errors import InputError
from derivations.inference.core.statement import requirement
from derivations.models.model import Model
from derivations.notation import text
from derivations.reading.data.lists import listing_of
from derivations.reading.data.numbers import numbers_for
from derivations.reading.syntax.spelling import suggestion
from derivations.terms.binding import free_variables, substitute
from derivations.terms.columns import column_of, is_bulky
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.symbols import name_of, owner

NEXT = "_new"  # t_new is t for the observation that is predicted

_MOST_CATEGORIES = 1000


def settings(model: Model, named: Mapping[str, str]) -> tuple[dict[Expr, Value], dict[Expr, Expr]]:
    """The values by variable, and those of the next observation by entry."""
    settable = {name_of(known): known for known in model.knowns}
    if model.categories and model.categories.size.is_Symbol:
        settable[model.categories.size.name] = model.categories.size
    for known in model.knowns:
        if isinstance(known, Indexed) and model.index in known.indices:
            settable[name_of(known) + NEXT] = known
    values, at_knowns = dict(model.values), {}
    for name, written in named.items():
        if name not in settable:
            raise InputError(f"--set {name}: {_why_not_settable(name, model, list(settable))}")
        try:
            numbers = numbers_for(name, listing_of(written))
        except InputError as error:
            raise InputError(f"--set {name}: {error}") from error
        variable = settable[name]
        is_list = isinstance(variable, Indexed) and name == name_of(variable)
        if not numbers or any(isinstance(number, tuple) for number in numbers) or (len(numbers) > 1 and not is_list):
            given = f"{written[:57]}..." if len(written) > 60 else written
            raise InputError(f"--set {name}: give {'a list of numbers' if is_list else 'one number'}, not {given!r}")
        if name == name_of(variable):
            values[owner(variable)] = numbers if is_list else numbers[0]
        else:
            at_knowns[variable] = numbers[0]
    return _with_category_count(model, values), at_knowns


def require_domains(model: Model, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """The values, once each list has the right length and every number is allowed. One number stands for a list."""
    checked = dict(values)
    sizes = {model.index: model.size} | ({model.categories.index: model.categories.size} if model.categories else {})
    for known in model.knowns:
        entries = checked.get(owner(known))
        size = sizes[known.indices[0]] if isinstance(known, Indexed) else None
        length = checked.get(size, size)
        if isinstance(entries, tuple) and isinstance(length, Integer):
            if len(entries) not in (1, length):
                raise InputError(f"--set {name_of(known)}: {len(entries)} values are given, but {size} is {length}")
            checked[owner(known)] = entries * (int(length) // len(entries))
    calculator = Calculator(Context(values=checked))
    for known in model.knowns:
        entries = checked.get(owner(known), ())
        is_list = isinstance(entries, tuple)
        for variable in (
            [known.base[i] for i in suspects(entries, model.context.domain_of(known))] if is_list else [known]
        ):
            domain = model.context.domain_of(variable)
            if not allows(domain, calculator(variable), calculator):
                value, needed = typed(calculator(variable)), requirement(variable, domain)
                raise InputError(f"--set {name_of(known)}: {value} is not allowed; the model needs {needed}")
    for condition in model.context.conditions:
        _require(condition, {index: checked.get(size, size) for index, size in sizes.items()}, model, calculator)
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


def _require(condition: Basic, sizes: Mapping[Expr, Value], model: Model, calculator: Calculator) -> None:
    variables = free_variables(condition)
    indices = [index for index in sizes if index in variables]
    if owner(model.observation.variate) in variables or not variables - set(indices) <= set(calculator.context.values):
        return
    lengths = [sizes[index] for index in indices]
    for position in product(*(range(1, int(n) + 1) if isinstance(n, Integer) else () for n in lengths)):
        if not calculator.holds(substitute(condition, dict(zip(indices, map(Integer, position), strict=True)))):
            raise InputError(f"--set: the model needs {text(condition)}, which these values do not satisfy")


def _with_category_count(model: Model, values: dict[Expr, Value]) -> dict[Expr, Value]:
    if not (model.categories and model.categories.size.is_Symbol):
        return values
    size = model.categories.size
    for known in model.knowns:
        entries = values.get(owner(known))
        if isinstance(entries, tuple) and len(entries) > 1 and model.categories.index in known.indices:
            values.setdefault(size, Integer(len(entries)))
    count = values.get(size, Integer(2))
    if not (isinstance(count, Integer) and 2 <= count <= _MOST_CATEGORIES):
        raise InputError(f"--set {size}: the number of categories is a whole number from 2 to {_MOST_CATEGORIES}")
    return values


def _why_not_settable(name: str, model: Model, settable: list[str]) -> str:
    if name == model.size.name:
        return f"{name} is the number of observations, which the data give"
    if name == name_of(model.observation.variate):
        return f"{name} is the observation; give its values with --data"
    if name in map(name_of, model.unknowns):
        return f"{name} has a prior, so it is unknown"
    others = f"; it has {', '.join(settable)}" if settable else ""
    return f"the model has no {name}{suggestion(name, [*settable, *map(name_of, model.unknowns)]) or others}"
