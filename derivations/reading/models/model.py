"""The model language: statements to a ``Model``, with every name classified and given its domain."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import CycleError, TopologicalSorter

from sympy import Expr, Indexed, Integer, S, Symbol

from derivations.errors import InputError
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.models.assembly import Assembly, Stated
from derivations.reading.models.clauses import Assignment, Clause, read_clauses
from derivations.reading.models.declarations import Declarations
from derivations.reading.models.distributions import TYPED, Component, read_components
from derivations.reading.models.domains import mentioned, variables_of
from derivations.reading.models.groups import refuse_groups
from derivations.reading.models.matrix_notation import MatrixNotation
from derivations.reading.models.shaping import Drafted, Shaping
from derivations.reading.models.statements import Draw, Space, Statements, read_statements
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import spelling
from derivations.reading.syntax.place import ReadingError, Span, quoting
from derivations.reading.syntax.spelling import nearest
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Number, Tree, word_of
from derivations.terms.matrices import Matrix, Shape, ShapeError
from derivations.terms.symbols import Name, name_of


def read_model(text: str, given: Collection[str] = ()) -> Model:
    """``given`` are the names that have values from elsewhere, and so are not unknowns."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    with quoting(text):
        statements = read_statements(text, given)
        if not statements.draws:
            for restriction in statements.restrictions:
                read_clauses(restriction.tree, lambda tree: Symbol("x"))
            raise InputError(words("stated.no_observation"))
        declarations = Declarations.of(statements, given)
        typed = MatrixNotation(text, statements, declarations, given)
        refuse_groups(typed)
        reader = _Reader(statements, declarations, set(given))
        if typed.has_matrices:
            statements.draws = [
                replace(d, distribution=typed.with_transposes(d.distribution)) for d in statements.draws
            ]
            reader.find_shapes()
        try:
            return reader.model()
        except ShapeError as error:  # as where a bold w is a vector, and a plain w a number
            raise ReadingError(error.args[0], Span(0, len(text))) from None


@dataclass
class _Reader:
    statements: Statements
    declarations: Declarations
    given: set[str]
    matrices: dict[Expr, Matrix] = field(default_factory=dict)  # by the symbol or the entry that names each

    def find_shapes(self) -> None:
        """Twice, since the first time tells which of the normals are multivariate."""
        declarations = self.declarations
        declarations.vocabulary = replace(declarations.vocabulary, has_matrices=True)
        spaces = {
            Symbol(spelling(name).removesuffix(f"_{declarations.index}")): _shape(space)
            for space in self.statements.spaces
            for name in space.names
        }
        for _ in range(2):
            drafts = [
                Drafted(Symbol(name), draw.variate.span, self.components(draw, name, declarations.drafted))
                for draw, name in zip(self.statements.draws, declarations.drawn, strict=True)
            ]
            declarations.shaping = Shaping(drafts, spaces, declarations.declared)
            self.matrices = declarations.shaping.matrices

    def components(self, draw: Draw, name: str, read: Callable[..., Expr]) -> list[Component]:
        return read_components(draw.distribution, partial(read, dialect=draw.dialect), Symbol(name) in self.matrices)

    def model(self) -> Model:
        draws = [
            self.stated(draw, name) for draw, name in zip(self.statements.draws, self.declarations.drawn, strict=True)
        ]
        self.declarations.refuse_misspellings()
        used = dict(self.declarations.uses)
        restrictions = [c for r in self.statements.restrictions for c in self.clauses(r.tree, r.dialect)]
        known = self.known(used, restrictions)
        self.check_draws(draws, used, known)
        self.check_entries(draws, used, known)
        *priors, observation = draws
        priors = _in_order(priors)
        sizes = {size for matrix in self.matrices.values() for size in matrix.shape}
        others = [variable for variable in used if variable not in {draw.variate for draw in draws} | sizes]
        unknowns = [prior.variate for prior in priors] or [v for v in others if name_of(v) not in known]
        if not unknowns:
            raise ReadingError(words("declared.nothing_unknown"), observation.span)
        knowns = [variable for variable in others if variable not in unknowns]

        def assembled(with_priors: list[Stated]) -> Model:
            assembly = Assembly(with_priors, observation, unknowns, knowns, self.declarations.index, self.matrices)
            return assembly.model(restrictions)

        model = assembled(priors)
        with suppress(ReadingError):
            model = replace(model, without_priors=assembled([]).context) if priors else model
        return model

    def clauses(self, tree: Tree, dialect: Dialect) -> list[Clause]:
        return read_clauses(tree, lambda part: evaluated(self.declarations.written(part, dialect, False), part.span))

    def stated(self, draw: Draw, name: str) -> Stated:
        earlier, self.declarations.uses = self.declarations.uses, {}
        components = self.components(draw, name, self.declarations.written)
        if draw.support and not any(component.name in TYPED for component in components):
            raise ReadingError(words("drawn.own_support", family=components[0].name), draw.support.span)
        clauses = self.clauses(draw.support, draw.dialect) if draw.support else []
        mentions, self.declarations.uses = self.declarations.uses, earlier
        for variable, span in mentions.items():
            earlier.setdefault(variable, span)
        return Stated(Symbol(name), draw.variate.span, components, clauses, mentions)

    def known(self, used: dict[Expr, Span], restrictions: list[Clause]) -> set[str]:
        """The names that are not to be estimated. Every name that a statement is about must be in the model."""
        names = {name_of(variable) for variable in used} | set(self.declarations.drawn)
        declared = [(self.known_name(tree, names), tree.span) for tree in self.statements.known]
        shaped = [(self.known_name(tree, names), tree.span) for space in self.statements.spaces for tree in space.names]
        restricted = [(name_of(v), self.declarations.uses.get(v, c.span)) for c in restrictions for v in mentioned(c)]
        for name, span in declared + shaped + restricted:
            if name not in names:
                near = nearest(name, names) or ""
                raise ReadingError(
                    words("declared.misspelt" if near else "declared.absent", name=name, near=near), span
                )
        assigned = {name_of(v) for c in restrictions if isinstance(c, Assignment) for v in variables_of(c.subject)}
        return {name for name, _ in declared} | assigned | self.given

    def known_name(self, tree: Tree, names: set[str]) -> str:
        if not (name := spelling(tree)):
            raise ReadingError(words("declared.known_names"), tree.span)
        spellings = (name, f"{name}^2", name.removesuffix(f"_{self.declarations.index}"))
        return next((other for other in spellings if other in names), name)

    def check_draws(self, draws: list[Stated], used: dict[Expr, Span], known: set[str]) -> None:
        observed = draws[-1].variate
        for position, draw in enumerate(draws):
            name = draw.variate.name
            if name.removesuffix("^2") in (other.variate.name.removesuffix("^2") for other in draws[:position]):
                raise ReadingError(words("declared.drawn_twice", name=name), draw.span)
            if name in known:
                raise ReadingError(words("declared.drawn_and_known", name=name), draw.span)
            if draw.variate != observed and observed in draw.mentions:
                raise ReadingError(words("declared.prior_too_late", name=observed), draw.span)
        for prior in draws[:-1]:
            name = prior.variate.name
            if self.declarations.index and Name.of(name).subscript == self.declarations.index:
                raise ReadingError(words("declared.prior_by_index", name=name, stem=Name.of(name).stem), prior.span)
            if not any(prior.variate in other.mentions for other in draws if other is not prior):
                near = nearest(name, map(name_of, used)) or ""
                key = "declared.misspelt_prior" if near else "declared.idle_prior"
                raise ReadingError(words(key, name=name, near=near), prior.span)

    def check_entries(self, draws: list[Stated], used: dict[Expr, Span], known: set[str]) -> None:
        index = self.declarations.index
        if index and Symbol(index) in used and index not in known | set(self.declarations.drawn):
            raise ReadingError(words("declared.index_as_name", index=index), used[Symbol(index)])
        for entry, span in used.items():
            if not isinstance(entry, Indexed):
                continue
            name = name_of(entry)
            if entry.indices != (Symbol(index),):
                raise ReadingError(words("declared.other_index", name=name, index=index), span)
            if Symbol(name) in used or name in self.declarations.drawn:
                raise ReadingError(words("declared.with_and_without", name=name, index=index), span)
            if any(entry in prior.mentions for prior in draws[:-1]):
                raise ReadingError(words("declared.index_in_prior", name=name, index=index), span)
            if len(draws) == 1 and name not in known:
                raise ReadingError(words("declared.unknown_by_index", name=name, index=index), span)


def _shape(space: Space) -> Shape:
    rows, columns, *_ = (
        *(Integer(int(s.digits)) if isinstance(s, Number) else Symbol(word_of(s)) for s in space.sizes),
        S.One,
    )
    return rows, columns


def _in_order(priors: list[Stated]) -> list[Stated]:
    """The priors, so that each mentions only earlier ones."""
    needs = {
        i: [j for j, other in enumerate(priors) if j != i and other.variate in prior.mentions]
        for i, prior in enumerate(priors)
    }
    if all(j < i for i, earlier in needs.items() for j in earlier):
        return priors
    try:
        return [priors[i] for i in TopologicalSorter(needs).static_order()]
    except CycleError as error:
        first, second = (priors[i] for i in error.args[1][:2])
        raise ReadingError(words("declared.circle", first=first.variate, second=second.variate), first.span) from None
