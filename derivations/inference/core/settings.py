"""The values given by ``--set``."""

from collections.abc import Mapping
from itertools import islice, product

from sympy import Basic, Expr, Indexed, Integer

from derivations.columns import column_of, is_bulky
from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import typed
from derivations.errors import InputError
from derivations.inference.core.statement import requirement
from derivations.models.model import Model
from derivations.notation import text
from derivations.phrases import Phrase, words
from derivations.reading.data.bulk import Source, listed
from derivations.reading.data.numbers import numbers_for
from derivations.reading.syntax.spelling import suggestion
from derivations.terms.binding import free_variables, substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import Domain
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner

NEXT = "_new"  # t_new is t for the observation that is predicted

_MOST_CATEGORIES = 1000


def settings(model: Model, named: Mapping[str, Source]) -> tuple[dict[Expr, Value], dict[Expr, Value]]:
    """The values by variable, and those of the next observation by entry. Vectors and matrices are passed over."""
    settable = {name_of(known): known for known in model.knowns}
    if model.categories and model.categories.size.is_Symbol:
        settable[model.categories.size.name] = model.categories.size
    settable |= {size.name: size for size in model.dimensions}
    for known in model.knowns:
        if isinstance(known, Indexed | Matrix) and model.index in known.indices:
            settable[name_of(known) + NEXT] = known
    matrices = {known.base for known in model.knowns if isinstance(known, Matrix)}
    values, at_knowns = {name: value for name, value in model.values.items() if name not in matrices}, {}
    for name, written in named.items():
        if name not in settable:
            raise InputError(_why_not_settable(name, model, list(settable)))
        variable = settable[name]
        if isinstance(variable, Matrix):
            continue
        if name == name_of(variable):
            values[owner(variable)] = _numbers(name, written, is_list=isinstance(variable, Indexed))
        else:
            at_knowns[variable] = _numbers(name, written, is_list=False)
    return _with_category_count(model, values), at_knowns


def require_domains(model: Model, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """The values, once each list has the right length and every number is allowed. One number stands for a list."""
    checked, knowns = dict(values), [known for known in model.knowns if not isinstance(known, Matrix)]
    sizes = {model.index: model.size} | ({model.categories.index: model.categories.size} if model.categories else {})
    for known in knowns:
        entries = checked.get(owner(known))
        size = sizes[known.indices[0]] if isinstance(known, Indexed) else None
        length = checked.get(size, size)
        if isinstance(entries, tuple) and isinstance(length, Integer):
            if len(entries) not in (1, length):
                why = words("setting.length", name=name_of(known), count=len(entries), size=size, length=length)
                raise InputError(why)
            checked[owner(known)] = entries * (int(length) // len(entries))
    calculator = Calculator(Context(values=checked))
    for known in knowns:
        entries = checked.get(owner(known), ())
        is_list = isinstance(entries, tuple)
        for variable in (
            [known.base[i] for i in suspects(entries, model.context.domain_of(known))] if is_list else [known]
        ):
            domain = model.context.domain_of(variable)
            if not allows(domain, calculator(variable), calculator):
                value, needed = typed(calculator(variable)), requirement(variable, domain)
                raise InputError(words("setting.outside", name=name_of(known), value=value, needed=needed))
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


def _numbers(name: str, written: Source, is_list: bool) -> Value:
    try:
        numbers = numbers_for(name, listed(written))
    except InputError as error:
        raise InputError(words("setting.unreadable", name=name, why=str(error))) from error
    if not numbers or any(isinstance(number, tuple) for number in numbers) or (len(numbers) > 1 and not is_list):
        given = words("setting.table") if not isinstance(written, str) else repr(_beginning(written))
        raise InputError(words("setting.needs_list" if is_list else "setting.needs_number", name=name, given=given))
    return numbers if is_list else numbers[0]


def _beginning(written: str) -> str:
    return f"{written[:57]}..." if len(written) > 60 else written


def _require(condition: Basic, sizes: Mapping[Expr, Value], model: Model, calculator: Calculator) -> None:
    variables = free_variables(condition)
    indices = [index for index in sizes if index in variables]
    if owner(model.observation.variate) in variables or not variables - set(indices) <= set(calculator.context.values):
        return
    lengths = [sizes[index] for index in indices]
    for position in product(*(range(1, int(n) + 1) if isinstance(n, Integer) else () for n in lengths)):
        if not calculator.holds(substitute(condition, dict(zip(indices, map(Integer, position), strict=True)))):
            raise InputError(words("setting.breaks", condition=text(condition)))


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
        raise InputError(words("setting.categories", name=size, most=_MOST_CATEGORIES))
    return values


def _why_not_settable(name: str, model: Model, settable: list[str]) -> Phrase:
    unknowns = list(map(name_of, model.unknowns))
    if name == model.size.name:
        return words("setting.is_size", name=name)
    if name == name_of(model.observation.variate):
        return words("setting.is_observation", name=name)
    if name in unknowns:
        return words("setting.has_prior", name=name)
    if (hint := suggestion(name, [*settable, *unknowns])) or not settable:
        return words("setting.misspelt", name=name, hint=hint)
    return words("setting.unknown", name=name, names=", ".join(settable))
