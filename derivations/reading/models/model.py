"""The model language: statements to a ``Model``, with every name classified and given its domain."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Expr, Indexed, Integer, S, Symbol

from derivations.errors import InputError
from derivations.models.censoring import censored
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.models.assembly import Assembly
from derivations.reading.models.derived import read_derived, with_derived
from derivations.reading.models.improper import require_lone_priors, with_improper_priors
from derivations.reading.models.loss import read_loss, with_loss
from derivations.reading.models.matrix_notation import MatrixNotation
from derivations.reading.models.parts.clauses import Assignment, Clause, read_clauses
from derivations.reading.models.parts.distributions import TYPED, Component, read_components
from derivations.reading.models.parts.domains import mentioned, variables_of
from derivations.reading.models.parts.shaping import Drafted, Shaping
from derivations.reading.models.parts.statements import Draw, Space, Statements, read_statements
from derivations.reading.models.structure.declarations import Declarations
from derivations.reading.models.structure.graph import Stated, check_estimated, check_names, in_order
from derivations.reading.models.structure.groups import refuse_groups
from derivations.reading.models.structure.indexing import Indexing
from derivations.reading.models.structure.plates import Plates
from derivations.reading.models.structure.samples import Data
from derivations.reading.names.exact import evaluated
from derivations.reading.names.names import spelling
from derivations.reading.syntax.place import ReadingError, Span, quoting
from derivations.reading.syntax.spelling import nearest
from derivations.reading.syntax.tokens import Dialect
from derivations.reading.syntax.tree import Number, Tree, word_of
from derivations.terms.matrices import Matrix, Shape, ShapeError
from derivations.terms.symbols import name_of


def read_model(
    text: str, given: Collection[str] = (), observed: Collection[str] = (), columns: Collection[str] = ()
) -> Model:
    """``given`` are the names that have values from elsewhere, and so are not unknowns.

    ``observed`` are those that are given data by name, and ``columns`` the headings of a table that is given whole.
    """
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    with quoting(text):
        statements = read_statements(text, {*given, *observed})
        if not statements.draws:
            for restriction in statements.restrictions:
                read_clauses(restriction.tree, lambda tree: Symbol("x"))
            raise InputError(words("stated.no_observation"))
        indexing = Indexing.of(text, statements)
        statements = indexing.statements(statements)
        declarations = Declarations.of(statements, indexing, given, Data(observed, columns))
        given = {*given, *map(declarations.bare, observed)} - (set(declarations.drawn) - set(given))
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


class _Reader(Struct):
    statements: Statements
    declarations: Declarations
    given: set[str]
    matrices: dict[Expr, Matrix] = field(default_factory=dict)  # by the symbol or the entry that names each

    def find_shapes(self) -> None:
        """Twice, since the first time tells which of the normals are multivariate."""
        declarations = self.declarations
        declarations.vocabulary = replace(declarations.vocabulary, has_matrices=True)
        spaces = {
            Symbol(declarations.bare(spelling(name))): _shape(space)
            for space in self.statements.spaces
            for name in space.names
        }
        for _ in range(2):
            drafts = [
                Drafted(
                    declarations.variable(name), draw.variate.span, self.components(draw, name, declarations.drafted)
                )
                for draw, name in zip(self.statements.draws, declarations.drawn, strict=True)
            ]
            declarations.shaping = Shaping(drafts, spaces, declarations.declared)
            self.matrices = declarations.shaping.matrices

    def components(self, draw: Draw, name: str, read: Callable[..., Expr]) -> list[Component]:
        is_vector = self.declarations.variable(name) in self.matrices
        return read_components(draw.distribution, partial(read, dialect=draw.dialect), is_vector)

    def model(self) -> Model:
        draws = [
            self.stated(draw, name) for draw, name in zip(self.statements.draws, self.declarations.drawn, strict=True)
        ]
        stated_loss = self.statements.loss
        loss = stated_loss and read_loss(stated_loss, self.declarations, [d.name for d in draws if not d.is_observed])
        parameters = set(map(name_of, self.declarations.uses))
        derived = read_derived(self.statements.definitions, self.declarations)
        self.declarations.refuse_misspellings()
        used = dict(self.declarations.uses)
        restrictions = [c for r in self.statements.restrictions for c in self.clauses(r.tree, r.dialect)]
        known = self.known(used, restrictions)
        known |= set(map(name_of, used)) - parameters - set(self.declarations.drawn)  # the constants of a definition
        known |= {label.name for label in self.declarations.indexing.labels.values()} - set(self.declarations.drawn)
        check_names(draws, used, known, self.declarations)
        draws = in_order(draws)
        taken = {*self.declarations.drawn, *(str(size) for m in self.matrices.values() for size in m.shape)}
        taken |= {each.name.name for each in derived}
        others = list({name_of(v): v for v in used if name_of(v) not in taken}.values())
        priors = [draw for draw in draws if not draw.is_observed]
        is_estimating = not priors or (len(priors) == 1 and self.is_in_plate(priors[0]))
        estimated = [v for v in others if is_estimating and name_of(v) not in known]
        check_estimated(estimated, used, self.declarations)
        if not (priors or estimated or derived):
            raise ReadingError(words("declared.nothing_unknown"), draws[-1].span)
        knowns = [variable for variable in others if variable not in estimated]

        def assembled(stated: list[Stated], unknowns: list[Expr]) -> Model:
            plates = Plates(stated, self.declarations, [*used, *self.declarations.uses], taken, self.given)
            return Assembly(stated, unknowns, knowns, plates, self.matrices).model(restrictions)

        require_lone_priors(draws, bool(self.matrices))
        model = with_improper_priors(assembled(draws, estimated), draws)
        if priors and not any(map(self.is_in_plate, priors)):
            with suppress(ReadingError):
                without = assembled([draw for draw in draws if draw.is_observed], [prior.variate for prior in priors])
                model = replace(model, without_priors=without.context)
        return with_derived(
            self.censored(with_loss(model, loss, stated_loss) if loss and stated_loss else model), derived
        )

    def censored(self, model: Model) -> Model:
        if (name := self.statements.censored) is None:
            return model
        if self.declarations.bare(spelling(name)) not in self.declarations.samples:
            raise ReadingError(words("censoring.not_observed"), name.span)
        return censored(model)

    def is_in_plate(self, draw: Stated) -> bool:
        return isinstance(draw.variate, Indexed) or bool(self.declarations.indices[draw.name])

    def clauses(self, tree: Tree, dialect: Dialect) -> list[Clause]:
        return read_clauses(tree, lambda part: evaluated(self.declarations.written(part, dialect, False), part.span))

    def stated(self, draw: Draw, name: str) -> Stated:
        earlier, self.declarations.uses = self.declarations.uses, {}
        components = self.components(draw, name, self.declarations.written)
        if draw.support and not any(component.name in TYPED or component.improper for component in components):
            raise ReadingError(words("drawn.own_support", family=components[0].name), draw.support.span)
        clauses = self.clauses(draw.support, draw.dialect) if draw.support else []
        mentions, self.declarations.uses = self.declarations.uses, earlier
        for variable, span in mentions.items():
            earlier.setdefault(variable, span)
        variate, is_observed = self.declarations.variable(name), name in self.declarations.samples
        return Stated(variate, draw.variate.span, components, clauses, mentions, is_observed)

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
        spellings = (name, f"{name}^2", self.declarations.bare(name), f"{self.declarations.bare(name)}^2")
        return next((other for other in spellings if other in names), name)


def _shape(space: Space) -> Shape:
    rows, columns, *_ = (
        *(Integer(int(s.digits)) if isinstance(s, Number) else Symbol(word_of(s)) for s in space.sizes),
        S.One,
    )
    return rows, columns
