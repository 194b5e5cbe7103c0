"""A model's derived variables, from their definitions to formulas in the observations."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Indexed, Sum, Symbol, Tuple

from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.models.parts.definitions import Definition
from derivations.reading.models.structure.declarations import Declarations
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import spelling
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Tree
from derivations.terms.binding import depends, substitute
from derivations.terms.nodes import Largest, Smallest
from derivations.terms.symbols import name_of

_SIZE = "N"
_AGGREGATES: Mapping[str, Callable[[Expr, Tuple], Expr]] = {
    "sum": Sum,
    "mean": lambda body, limits: Sum(body, limits) / limits[2],
    "max": Largest,
    "min": Smallest,
}


class Derived(Struct, frozen=True):
    """A definition that has been read. ``aggregates`` has the operator and the body that each label stands for."""

    name: Symbol
    formula: Expr
    aggregates: Mapping[Symbol, tuple[str, Expr]]
    span: Span


def read_derived(definitions: Sequence[Definition], declarations: Declarations) -> list[Derived]:
    """Adds their constants to the names that the model uses. N is the sample's size, unless it is used already."""
    found: list[Derived] = []
    earlier = set(map(name_of, declarations.uses))
    for definition in definitions:
        name, read = declarations.bare(spelling(definition.name)), partial(_read, declarations, definition.dialect)
        if not name or name in {*map(name_of, declarations.uses), *declarations.drawn, *(d.name.name for d in found)}:
            raise ReadingError(words("derived.needs_new_name"), definition.name.span)
        aggregates = {Symbol(each.label): (each.operator, read(each.body)) for each in definition.aggregates}
        formula = read(definition.formula)
        if Symbol(name) in declarations.uses:
            raise ReadingError(words("derived.needs_new_name"), definition.name.span)
        found.append(Derived(Symbol(name), formula, aggregates, definition.formula.span))
        own = {*map(name_of, aggregates), *(each.name.name for each in found), _SIZE} - earlier
        declarations.uses = {v: span for v, span in declarations.uses.items() if name_of(v) not in own}
    return found


def _read(declarations: Declarations, dialect: Dialect, tree: Tree) -> Expr:
    return evaluated(declarations.written(tree, dialect, False), tree.span)


def with_derived(model: Model, derived: Sequence[Derived]) -> Model:
    if not derived:
        return model
    if not model.is_one_sample or model.dimensions or model.observation.total or model.censoring is not None:
        raise ReadingError(words("derived.one_sample"), derived[0].span)
    x, formulas = model.observation.variate, dict[Symbol, Expr]()
    entries = {Symbol(name_of(name)): name for name in model.context.variables if isinstance(name, Indexed)}
    entries |= {} if Symbol(_SIZE) in model.context.domains else {Symbol(_SIZE): model.size}
    for each in derived:
        meanings = entries | formulas
        for label, (operator, body) in each.aggregates.items():
            term = substitute(body, meanings)
            if not (depends(term, x) and depends(term, model.index)):
                raise ReadingError(words("derived.no_observation", operator=operator, x=name_of(x)), each.span)
            meanings[label] = _AGGREGATES[operator](term, model.observations)
        formulas[each.name] = substitute(each.formula, meanings)
        if not depends(formulas[each.name], x):
            raise ReadingError(words("derived.constant", name=each.name.name, x=name_of(x)), each.span)
    return replace(model, derived=formulas)
