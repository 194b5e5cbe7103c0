"""From checked statements to the distributions and the context of a model."""

from collections.abc import Mapping

from msgspec.structs import replace
from sympy import Basic, Eq, Expr, Sum, Symbol, Tuple, true

from derivations.families.discrete import listed
from derivations.families.family import Distribution, Rank
from derivations.families.supports import Categories
from derivations.models.model import Mixture, Model
from derivations.phrases import Phrase, words
from derivations.reading.formulas.densities import member
from derivations.reading.models.parts.clauses import Clause, Inequality, as_value
from derivations.reading.models.parts.distributions import Argument, Component, hull, support_from
from derivations.reading.models.parts.domains import (
    Requirements,
    mentioned,
    variables_of,
)
from derivations.reading.models.parts.shaping import require_rank
from derivations.reading.models.restrictions import Restrictions
from derivations.reading.models.structure.graph import Stated
from derivations.reading.models.structure.plates import Plates
from derivations.reading.names.exact import evaluated
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.binding import substitute
from derivations.terms.context import Context, Value
from derivations.terms.domain import COUNT, PROBABILITY, REAL, SIZE, Domain
from derivations.terms.matrices import Matrix, Structure, is_number, shape_of
from derivations.terms.symbols import vector
from derivations.terms.variable import Variable
from derivations.terms.written import Factors, Terms, plain

# What one of them is called in a message, and what all of them are.
_WEIGHTS = words("role.weight"), words("role.weights")
_CHANCES = words("role.probability"), words("role.probabilities")


class Assembly:
    def __init__(
        self,
        draws: list[Stated],
        estimated: list[Expr],
        knowns: list[Expr],
        plates: Plates,
        matrices: Mapping[Expr, Matrix],
    ) -> None:
        self.draws, self.estimated, self.knowns, self.plates = draws, estimated, list(knowns), plates
        self.dimensions = sorted({size for m in matrices.values() for size in m.shape if size.is_Symbol}, key=str)
        # What each name stands for where it is not a plain symbol: x_n for x, θ_k for θ, and a ``Matrix``.
        self.entries: dict[Basic, Basic] = dict(plates.entries)
        general = {entry: plates.general(entry) for entry in plates.entries.values()}
        for name, matrix in matrices.items():
            label = self.entries.get(name, matrix.label)
            self.entries[name] = self.entries[matrix] = matrix.named(label)
            general[matrix.named(label)] = matrix.named(general.get(label, label))
        self.requirements = Requirements(general=general)
        self.values: dict[Expr, Value] = {}

    def indexed(self, expr: Expr) -> Expr:
        """The formula with x_n for x, and θ_k for a vector θ."""
        return substitute(expr, self.entries)

    def general(self, name: Expr) -> Expr:
        """μ_k, for any use of μ."""
        return self.requirements.general.get(entry := self.indexed(name), entry)

    def model(self, restrictions: list[Clause]) -> Model:
        draws = self.draws
        built = [[self.distribution(draw, component) for component in draw.components] for draw in draws]
        supports = [hull([part.support for part in parts], draw.span) for draw, parts in zip(draws, built, strict=True)]
        for draw, support in zip(draws, supports, strict=True):
            is_drawn = not draw.is_observed or any(draw.name in other.parents for other in draws)
            if is_drawn and not draw.spans_its_places:
                self.requirements.domains[self.indexed(draw.variate)] = support
                self.requirements.drawn.add(self.indexed(draw.variate))
            restrictions = restrictions + [c for c in draw.clauses if draw.variate not in mentioned(c)]
        stated = Restrictions(self.requirements, self.entries, self.values)
        for clause in restrictions:
            for draw in (draw for draw in draws if draw.is_observed and draw.variate in mentioned(clause)):
                raise ReadingError(words("clause.range_of_observation", name=draw.name), clause.span)
            stated.restrict(clause)
        for draw, parts in zip(draws, built, strict=True):
            self.require(draw, parts)
        stated.check_values(restrictions)
        distributions = [self.whole(draw, parts) for draw, parts in zip(draws, built, strict=True)]
        observed = {
            self.indexed(d.variate): support for d, support in zip(draws, supports, strict=True) if d.is_observed
        }
        priors = (distribution.variate for distribution in distributions if distribution.variate not in observed)
        estimated, knowns = (tuple(map(self.general, names)) for names in (self.estimated, self.knowns))
        domains = dict.fromkeys((*self.plates.sample_sizes, *self.dimensions), SIZE)
        domains |= dict.fromkeys((*estimated, *priors, *knowns), REAL) | self.plates.domains
        context = self.requirements.context
        labels = {label: domain for label, domain in self.plates.labels.items() if label in knowns}
        context = replace(context, domains={**domains, **context.domains, **labels, **observed})
        nodes = {self.variable(d.variate, context, random=True): d for d in distributions}
        constants = (self.variable(name, context) for name in (*estimated, *knowns))
        return Model(nodes, tuple(observed), context.declare(*nodes, *constants), estimated, self.values)

    def variable(self, name: Expr, context: Context, random: bool = False) -> Variable:
        """x_n has the plate of the observations, and θ_k the shape of a vector."""
        plates, shape = self.plates.ranges_of(name)
        if isinstance(name, Matrix):
            shape = name.shape[:1] if name.shape[1] == 1 else name.shape
        return Variable(name, plates, shape, context.domain_of(name), random)

    def distribution(self, draw: Stated, component: Component) -> Distribution:
        variate = self.indexed(draw.variate)
        require_rank(variate, component.family.rank if component.family else Rank.NUMBER, draw.span)
        if component.formula is not None:
            support = support_from(draw.clauses, draw.variate, component)
            formula, support = self.indexed(component.formula), support.substituted(self.entries)
            return Distribution(variate, formula, support, improper=component.improper)
        if any(draw.variate in variables_of(part) for part in (*component.table.values(), *_values(component))):
            raise ReadingError(words("drawn.own_parameter", name=draw.variate), component.span)
        if component.family is None:
            table = {plain(value): self.indexed(plain(chance)) for value, chance in component.table.items()}
            if len(table) < len(component.table) or not all(value.is_number and value.is_real for value in table):
                raise ReadingError(words("drawn.equal_values"), component.span)
            return listed(variate, table)
        arguments = {argument.spelling: self.argument(argument, component, draw) for argument in component.arguments}
        return member(component.family, variate, arguments, self.plates.categories(draw), component.span)

    def argument(self, argument: Argument, component: Component, draw: Stated) -> Expr:
        variate, categories = self.indexed(draw.variate), self.plates.categories(draw)
        if argument.parameter.rank is not Rank.NUMBER:
            return self.named(argument, variate) if isinstance(argument.value, Tuple) else self.indexed(argument.value)
        for value in _entries(argument):
            if (exact := evaluated(value, argument.span)).is_number:
                self.requirements.place(exact, argument.parameter.domain, _role(argument, component), argument.span)
        if not (categories and self.plates.names_list(argument, draw)):
            return self.indexed(argument.value)
        wishes = ("w", "p") if argument.parameter.sums_to_one else (argument.parameter.letter, "beta", "gamma")
        entries = vector(self.plates.new_vector(wishes, draw))
        self.values[entries] = tuple(map(plain, argument.value))
        self.knowns.append(entry := entries[categories.index])
        self.requirements.domains[entry] = argument.parameter.domain
        if argument.parameter.sums_to_one:
            self.requirements.conditions.append(Eq(Sum(entry, categories.range), 1, evaluate=False))
        return entry

    def named(self, argument: Argument, variate: Expr) -> Expr:
        """A vector or a matrix that is listed gets a name, so that the derivation stays general."""
        letter, size = argument.parameter.letter, shape_of(variate)[0]
        name = vector(self.plates.new_symbol(letter, f"{letter}_0", f"{letter}_1").name)
        is_vector = argument.parameter.rank is Rank.VECTOR
        matrix = Matrix(name, size, 1) if is_vector else Matrix(name, size, size, Structure.DEFINITE)
        self.values[name] = as_value(argument.value)
        self.knowns.append(matrix)
        return matrix

    def require(self, draw: Stated, parts: list[Distribution]) -> None:
        """Everything that the places in one statement ask of its symbols."""
        self.probabilities([part.weight for part in draw.components], draw.components[0].span, _WEIGHTS)
        for component, part in zip(draw.components, parts, strict=True):
            if component.table:
                self.probabilities(list(component.table.values()), component.span)
            for argument in component.arguments:
                self.require_argument(argument, component, part.categories)
            if component.family and (needed := _needed(component, part)) is not true:
                is_strict = "=" not in needed.rel_op
                self.requirements.order_ends(Inequality(needed.lts, needed.gts, is_strict, component.span))
            if component.formula is not None:
                self.require_support(part.support, component.span)
            if part.total is not None and part.categories:
                total = Sum(part.variate, part.categories.range)
                self.requirements.conditions.append(Eq(total, part.total, evaluate=False))

    def require_argument(self, argument: Argument, component: Component, categories: Categories | None) -> None:
        parameter = argument.parameter
        if parameter.rank is Rank.MATRIX and not isinstance(argument.value, Tuple):
            self.requirements.make_definite(self.exact(argument.value), _role(argument, component), argument.span)
        if parameter.rank is not Rank.NUMBER:
            return
        if parameter.sums_to_one and isinstance(argument.value, Tuple):
            self.probabilities(list(argument.value), argument.span)
            return
        for value in map(self.exact, _entries(argument)):
            # A number of trials that is itself drawn may come out as none.
            domain = COUNT if parameter.domain == SIZE and self.requirements.is_drawn(value) else parameter.domain
            self.requirements.place(value, domain, _role(argument, component), argument.span)
        if parameter.sums_to_one and categories:
            total = Sum(self.general(argument.value), categories.range)
            self.requirements.conditions.append(Eq(total, 1, evaluate=False))

    def require_support(self, support: Domain, span: Span) -> None:
        for end in (support.lower, support.upper):
            if support.integer and len(variables := variables_of(end)) == 1 and (end - min(variables)).is_Integer:
                self.requirements.place(min(variables), Domain(integer=True), words("role.end"), span)
        if not (support.lower.is_infinite or support.upper.is_infinite or support.points):
            self.requirements.order_ends(Inequality(support.lower, support.upper, not support.integer, span))

    def probabilities(self, written: list[Expr], span: Span, roles: tuple[Phrase, Phrase] = _CHANCES) -> None:
        values = [self.exact(value) for value in written]
        for value in sorted(values, key=lambda value: value.count_ops()):
            self.requirements.place(value, PROBABILITY, roles[0], span)
        self.requirements.add_to_one(values, roles[1], span)

    def exact(self, written: Expr) -> Expr:
        return self.indexed(plain(written))

    def whole(self, draw: Stated, parts: list[Distribution]) -> Distribution | Mixture:
        if draw.spans_its_places:
            return replace(parts[0], support=self.requirements.domain_of(parts[0].variate))
        if len(parts) == 1:
            return parts[0]
        mixture = Mixture(tuple(self.exact(component.weight) for component in draw.components), tuple(parts))
        return self.as_density(mixture, draw.span) if draw.is_observed else mixture

    def as_density(self, mixture: Mixture, span: Span) -> Distribution:
        """An observation's mixture is one density, with no family."""
        first = mixture.components[0]
        if any(part.support != first.support or part.categories for part in mixture.components):
            raise ReadingError(words("drawn.unlike_parts"), span)
        terms = (Factors(w, part.formula) for w, part in zip(mixture.weights, mixture.components, strict=True))
        return Distribution(first.variate, Terms(*terms), first.support)


def _entries(argument: Argument) -> list[Expr]:
    return list(argument.value) if isinstance(argument.value, Tuple) else [argument.value]


def _values(component: Component) -> list[Expr]:
    return [argument.value for argument in component.arguments]


def _role(argument: Argument, component: Component) -> Phrase:
    key = "role.entries" if argument.parameter.is_vector else "role.argument"
    return words(key, name=argument.spelling, family=component.name)


def _needed(component: Component, part: Distribution) -> Basic:
    """What the family requires of its arguments together, such as a < b of Uniform(a, b)."""
    assert component.family is not None
    leading = (part.categories,) if part.categories else ()
    placeholders = [Symbol(f"#{n}") if is_number(value) else value for n, value in enumerate(part.positional)]
    needed = component.family.requires(*leading, *placeholders)
    if needed is true:
        return true
    values = dict(zip(placeholders, map(plain, part.positional), strict=True))
    return needed.func(*(side.xreplace(values) for side in needed.args), evaluate=False)
