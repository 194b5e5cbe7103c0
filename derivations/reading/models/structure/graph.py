"""The '~' statements as a graph: what each mentions, whether those names fit together, and their order."""

from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct
from sympy import Expr, Indexed, Symbol

from derivations.families.discrete import CATEGORICAL
from derivations.phrases import words
from derivations.reading.models.parts.clauses import Clause
from derivations.reading.models.parts.distributions import Argument, Component
from derivations.reading.models.structure.declarations import LEFT_OUT, Declarations
from derivations.reading.syntax.place import ReadingError, Span
from derivations.reading.syntax.spelling import nearest
from derivations.terms.symbols import name_of


class Stated(Struct, frozen=True, dict=True):
    """A '~' statement with its formulas read. Its variate and any vector in it still lack their final indices."""

    variate: Expr
    span: Span
    components: list[Component]
    clauses: list[Clause]
    mentions: dict[Expr, Span]
    is_observed: bool

    @property
    def name(self) -> str:
        return name_of(self.variate)

    @cached_property
    def parents(self) -> set[str]:
        """The other names that it mentions."""
        return set(map(name_of, self.mentions)) - {self.name}

    @property
    def spans_its_places(self) -> bool:
        """Whether it is an improper prior with no range of its own, which covers all that the rest allows."""
        return bool(self.components[0].improper) and not self.clauses

    @property
    def is_vector(self) -> bool:
        return any(component.family and component.family.total for component in self.components)

    @property
    def is_categorical(self) -> bool:
        return all(component.family is CATEGORICAL for component in self.components)

    @property
    def vector_arguments(self) -> list[Argument]:
        return [a for component in self.components for a in component.arguments if a.parameter.is_vector]


def check_names(draws: list[Stated], used: dict[Expr, Span], known: set[str], declarations: Declarations) -> None:
    _check_draws(draws, used, known)
    _check_entries(used, known, declarations)
    labels = {label.name for label in declarations.indexing.labels.values()}
    for draw in draws:
        if draw.name in labels and not draw.is_categorical:
            raise ReadingError(words("unsupported.not_a_label", name=draw.name), draw.span)


def _check_draws(draws: list[Stated], used: dict[Expr, Span], known: set[str]) -> None:
    for position, draw in enumerate(draws):
        if draw.name.removesuffix("^2") in (other.name.removesuffix("^2") for other in draws[:position]):
            raise ReadingError(words("declared.drawn_twice", name=draw.name), draw.span)
        if draw.name in known:
            raise ReadingError(words("declared.drawn_and_known", name=draw.name), draw.span)
        if draws[-1].is_observed and draws[-1].name in draw.parents and not draw.is_observed:
            raise ReadingError(words("declared.prior_too_late", name=draws[-1].name), draw.span)
    for prior in draws:
        if not (prior.is_observed or any(prior.name in other.parents for other in draws)):
            near = nearest(prior.name, set(map(name_of, used)) - {prior.name}) or ""
            key = "declared.misspelt_prior" if near else "declared.idle_prior"
            raise ReadingError(words(key, name=prior.name, near=near), prior.span)


def _check_entries(used: dict[Expr, Span], known: set[str], declarations: Declarations) -> None:
    for index in sorted(declarations.vocabulary.indices - known - set(declarations.drawn)):
        if Symbol(index) in used:
            raise ReadingError(words("declared.index_as_name", index=index), used[Symbol(index)])
    ranks = {name: len(getattr(declarations.variable(name), "indices", ())) for name in declarations.drawn}
    for entry, span in declarations.uses.items():
        if not isinstance(entry, Indexed):
            continue
        name, index = name_of(entry), str(entry.indices[0])
        is_plain = name in ranks and not ranks[name] and not declarations.indices[name]
        if (Symbol(name) in used and name not in ranks) or is_plain:
            raise ReadingError(words("declared.with_and_without", name=name, index=index), span)
        has_others = not declarations.vocabulary.indices.issuperset(map(str, entry.indices)) and index != LEFT_OUT
        if has_others or ranks.setdefault(name, len(entry.indices)) != len(entry.indices):
            raise ReadingError(words("declared.other_index", name=name), span)


def check_estimated(estimated: list[Expr], used: dict[Expr, Span], declarations: Declarations) -> None:
    """One observation says too little about an unknown of its own."""
    for entry, span in used.items():
        own = set(declarations.samples.values()).intersection(map(str, getattr(entry, "indices", ())))
        if own and name_of(entry) in set(map(name_of, estimated)) - set(declarations.indexing.tables):
            raise ReadingError(words("declared.unknown_by_index", name=name_of(entry), index=min(own)), span)


def in_order(draws: list[Stated]) -> list[Stated]:
    """The statements, so that each mentions only earlier ones. Observations that nothing depends on come last."""
    needs = {i: [j for j, other in enumerate(draws) if other.name in draw.parents] for i, draw in enumerate(draws)}
    if all(j < i for i, earlier in needs.items() for j in earlier):
        return draws
    last = [i for i in needs if not any(i in earlier for earlier in needs.values())]
    try:
        order = TopologicalSorter({i: earlier for i, earlier in needs.items() if i not in last}).static_order()
        return [draws[i] for i in (*order, *last)]
    except CycleError as error:
        first, second = (draws[i] for i in error.args[1][:2])
        raise ReadingError(words("declared.circle", first=first.name, second=second.name), first.span) from None
