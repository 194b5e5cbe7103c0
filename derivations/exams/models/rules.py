"""The rules for follow-through: each part's derived formula, with the names of earlier answers left standing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace
from pydantic import JsonValue
from sympy import Basic, Expr, Float, Gt, Indexed, Max, Min, Piecewise, Rational, S, Symbol, Tuple

from derivations.algebra.conditions import margins
from derivations.errors import OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.prefix import to_prefix
from derivations.exams.questions.question import Task
from derivations.exams.questions.results import Component, components
from derivations.inference.core.problem import Problem
from derivations.inference.core.solution import Recipe, Result
from derivations.models.model import Model
from derivations.terms.binding import at_index, conjuncts, free_variables, substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import POSITIVE, REAL, Domain
from derivations.terms.matrices import Determinant, Matrix, is_number
from derivations.terms.nodes import Term
from derivations.terms.symbols import owner
from derivations.terms.unfolding import names_reached, unfold
from derivations.terms.written import plain

_ESTIMATES = ("mle", "map", "posterior_mean", "method_of_moments")
_POSITIVE = ("standard_error", "posterior_variance", "tests")
_MOST_SOURCES = 2  # parts whose answers one rule uses


class _Entry(Struct, frozen=True):
    """One quantity of a part. It fills one place of the answer, or one for each category."""

    recipe: Recipe
    places: list[int]
    is_list: bool
    domain: Domain


class _Source(Struct, frozen=True):
    """An earlier part, and the name that each of its entries has in later formulas."""

    task: Task
    entries: Mapping[Expr, _Entry]


def rules_for(
    tasks: Sequence[Task], asked: Mapping[str, str], results: Mapping[str, Result], problem: Problem
) -> record.Rules:
    """``asked`` names the result that each task asks for."""
    rules, values = [], dict[Expr, Value]()
    sources: list[_Source] = []
    for task in tasks:
        if not (entries := task.name in asked and _entries(task, asked[task.name], results, problem)):
            continue
        for route in (entries, *_by_standard_error(task, entries, sources, problem)):
            for chosen in (c for count in range(_MOST_SOURCES) for c in combinations(sources, count + 1)):
                with suppress(OutOfReachError):
                    for rule, needed in _rules(task, route, chosen, problem):
                        rules.append(rule)
                        values |= needed
        sources += _sources(task, entries)
    return record.Rules(rules=rules, values={to_prefix(name): _stored(value) for name, value in values.items()})


def _entries(task: Task, result: str, results: Mapping[str, Result], problem: Problem) -> list[_Entry]:
    if not isinstance(task.answer, record.Numbers | record.Formulas):
        return []
    model, entries, start = problem.model, [], 0
    for part in components(result, results[result], model):
        if not (recipe := part.quantity.recipe):
            return []
        if result == "predictive" and model.categories and isinstance(problem.at, Expr):
            recipe = replace(recipe, formula=at_index(recipe.formula, model.categories.index, problem.at))
        is_numerical = isinstance(task.answer, record.Numbers)
        count = len(part.numbers(model)) if is_numerical else 1
        is_list = is_numerical and model.categories is not None and isinstance(part.quantity.value, list)
        entries.append(_Entry(recipe, [*range(start, start + count)], is_list, _range(result, part, recipe, model)))
        start += count
    return entries if start == len(task.answer.entries) else []


def _range(result: str, part: Component, recipe: Recipe, model: Model) -> Domain:
    """Where a possible answer lies."""
    if result.partition(".")[0] in _POSITIVE:
        return POSITIVE
    if result in _ESTIMATES and part.path and part.path[0] in model.unknowns:
        return model.context.domain_of(part.path[0])
    return recipe.context.domain_of(recipe.name) if recipe.name is not None else REAL


def _sources(task: Task, entries: Sequence[_Entry]) -> Iterator[_Source]:
    """By its own names, and also by those of which it is a copy: who has λ̂ = x̄ wrong may go on with that x̄."""
    own = {entry.recipe.name: entry for entry in entries if _is_a_name(entry.recipe.name)}
    copied = {name: entry for entry in entries if _is_a_name(name := plain(entry.recipe.formula))}
    yield _Source(task, own)
    if copied.keys() - own.keys() and isinstance(task.answer, record.Numbers):
        yield _Source(task, own | copied)


def _is_a_name(expr: Expr | None) -> bool:
    base, power = (expr or S.One).as_base_exp()
    return isinstance(base, Symbol | Indexed | Matrix | Term) and power.is_Integer


def _by_standard_error(
    task: Task, entries: Sequence[_Entry], sources: Sequence[_Source], problem: Problem
) -> Iterator[list[_Entry]]:
    """The derived Wald statistic uses the information. By hand, it is mostly taken from the standard error."""
    errors = [name for source in sources if source.task.name == "standard_error" for name in source.entries]
    if task.name == "tests.wald.statistic" and len(errors) == len(problem.null) == 1:
        (error,), (null,), (entry,) = errors, problem.null.values(), entries
        if isinstance(error, Term) and not isinstance(null, tuple):
            yield [replace(entry, recipe=replace(entry.recipe, formula=((error.subjects[0] - null) / error) ** 2))]


def _rules(
    task: Task, entries: Sequence[_Entry], sources: Sequence[_Source], problem: Problem
) -> Iterator[tuple[record.Rule, dict[Expr, Value]]]:
    """The rules that use all of these sources, each with the other values that it needs."""
    is_general = isinstance(task.answer, record.Formulas)
    offered = {plain(name): (source.task, entry) for source in sources for name, entry in source.entries.items()}
    kinds = {type(source.task.answer) for source in sources}
    if is_general and record.Numbers in kinds:
        return
    names = tuple(name.as_base_exp()[0] for name in offered)
    # A formula's later use for the data starts from that formula.
    stated = [replace(e.recipe, formula=e.recipe.name) if e.recipe.name in offered else e.recipe for e in entries]
    written = [_in_terms_of(names, recipe, is_general) for recipe in stated]
    variables = free_variables(Tuple(*(each[0] for each in written)))
    used = {name: offered[name] for name, base in zip(offered, names, strict=True) if owner(_symbol(base)) in variables}
    if len({source.name for source, _ in used.values()}) < len(sources):
        return
    uses, conditions = [], [condition for each in written for condition in each[1:]]
    for name, (source, entry) in offered.items():
        base, power = name.as_base_exp()
        symbol = _symbol(base)
        conditions += _possible(symbol**power if power != 1 else symbol, entry.domain)
        place = {"part": source.name, "places": entry.places, "is_list": entry.is_list}
        uses.append(record.Use.model_validate({"name": to_prefix(symbol), "power": int(power), **place}))
    known = {name: value for entry in entries for name, value in entry.recipe.context.values.items()}
    settings = {name: value for name, value in known.items() if name in problem.model.knowns and name.is_Symbol}
    for formulas, provisos in _cases([each[0] for each in written], is_general):
        if is_general:
            formulas = [substitute(formula, {} if problem.has_data else settings) for formula in formulas]
        index = problem.model.categories.index if problem.model.categories else None
        each = [
            (at_index(formula, index, k) if entry.is_list else formula, entry.recipe.share)
            for formula, entry in zip(formulas, entries, strict=True)
            for k in range(1, len(entry.places) + 1)
        ]
        required = [*conditions, *provisos]
        if index is not None and not is_general:
            count = max(len(entry.places) for _, entry in offered.values())
            required = [at_index(condition, index, k + 1) for condition in required for k in range(count)]
        needed = free_variables(Tuple(*formulas, *required)) - {owner(_symbol(name)) for name in names}
        needed |= set(problem.values) if record.Formulas in kinds else set()
        rule = record.Rule(
            part=task.name,
            uses=uses,
            formulas=[to_prefix(formula) for formula, _ in each],
            shares=[share for _, share in each],
            conditions=list(dict.fromkeys(map(to_prefix, required))),
        )
        yield rule, {} if is_general else {name: value for name, value in known.items() if name in needed}


def _symbol(name: Expr) -> Expr:
    """A key cannot hold a term such as se(θ̂)."""
    return Symbol("".join(str(name).split())) if isinstance(name, Term) else name


def _in_terms_of(names: tuple[Expr, ...], recipe: Recipe, is_general: bool) -> Tuple:
    """The formula and its conditions. What depends on these names is written out, down to them."""
    context = recipe.context
    valued = frozenset(() if is_general else context.values)
    return _unfolded(Tuple(recipe.formula, *recipe.conditions), names, tuple(context.definitions.items()), valued)


@lru_cache(maxsize=1 << 10)
def _unfolded(
    written: Tuple, names: tuple[Expr, ...], definitions: tuple[tuple[Expr, Expr], ...], valued: frozenset[Expr]
) -> Tuple:
    """The variants of a question differ only in their values, and so share this."""
    context, stops = Context(definitions=dict(definitions)), set(map(owner, names))
    kept = [
        head
        for head, body in definitions
        if owner(head) in stops or (owner(head) in valued and stops.isdisjoint(names_reached([body], context)))
    ]
    return unfold(written, context.freeing(*kept)).xreplace({name: _symbol(name) for name in names})


def _possible(name: Expr, domain: Domain) -> list[Basic]:
    """An answer at the very end of its range leaves nothing to work out, and so is left out with those beyond it."""
    if not is_number(name):
        return (
            [Gt(Determinant(name), 0, evaluate=False)]
            if isinstance(name, Matrix) and name.structure.is_definite
            else []
        )
    return [
        Gt(margin, 0, evaluate=False)
        for margin in margins(name, domain)
        if not free_variables(margin - name) - free_variables(name)
    ]


def _cases(formulas: Sequence[Expr], is_general: bool) -> Iterator[tuple[Sequence[Expr], Sequence[Basic]]]:
    """A question that asks for a mode's formula may assume its usual case."""
    yield formulas, ()
    if is_general and len(formulas) == 1:
        if isinstance(formula := formulas[0], Piecewise):
            yield from (([value], conjuncts(case)) for value, case in formula.args if not value.is_number)
        elif isinstance(formula, Max | Min):
            yield from (([value], ()) for value in formula.args if not value.is_number)


def _stored(value: Value) -> JsonValue:
    if isinstance(value, tuple):
        return list(map(_stored, value))
    with suppress(OutOfReachError):
        return to_prefix(value)
    return to_prefix(Rational(str(Float(value.evalf(17), 17))))
