"""A statistical model: a directed acyclic graph of random variables, with plates."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from msgspec import Struct, field
from sympy import Basic, Expr, Indexed, Symbol, Tuple

from derivations.families.family import Distribution, Improper
from derivations.families.supports import Categories
from derivations.phrases.lettering import lettering
from derivations.terms.binding import depends
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term, term
from derivations.terms.symbols import Name, fresh, name_of, owner, whole
from derivations.terms.variable import Variable
from derivations.terms.written import Factors, Terms


class Mixture(Struct, frozen=True):
    """A weighted sum of distributions of one variate."""

    weights: tuple[Expr, ...]
    components: tuple[Distribution, ...]

    @property
    def variate(self) -> Expr:
        return self.components[0].variate

    @property
    def formula(self) -> Expr:
        return Terms(*map(Factors, self.weights, (component.formula for component in self.components)))

    @property
    def named(self) -> Expr:
        return Terms(*map(Factors, self.weights, (component.named for component in self.components)))


def components_of(distribution: Distribution | Mixture) -> tuple[Distribution, ...]:
    return distribution.components if isinstance(distribution, Mixture) else (distribution,)


class Loss(Struct, frozen=True):
    """What it costs to report ``action`` as the value of ``unknown``."""

    unknown: Symbol
    action: Symbol
    formula: Expr


class Model(Struct, frozen=True, dict=True):
    """Each random variable with its distribution, which mentions only earlier ones: its parents.

    A variable is named by a symbol, or by an entry that has an index for each plate and then one for a vector: μ, y_ij,
    θ_k or x_nk. Given its parents, it is drawn independently for each index of its plates. ``observed`` names the data.
    ``estimated`` names the unknowns that have no prior. Every other variable that ``context`` declares is known.

    In ``context``, a place or an inequality narrows a domain wherever it bounds a single symbol (θ/2 as a probability
    gives 0 ≤ θ ≤ 2); any other requirement, such as Σθ_k = 1 or a < b, is a condition. ``without_priors`` is the
    context that the model would have if its priors were left out.

    ``values`` are those that the text fixes: ``Dirichlet([2, 3, 4])`` is ``Dirichlet(alpha)`` with a value for alpha.
    ``derived`` has the variables that it defines by the observations: √x_n for ``y = sqrt(x)``.
    """

    nodes: Mapping[Variable, Distribution | Mixture]
    observed: tuple[Expr, ...]
    context: Context
    estimated: tuple[Expr, ...] = ()
    values: Mapping[Expr, Value] = field(default_factory=dict)
    without_priors: Context | None = None
    loss: Loss | None = None
    censoring: Expr | None = None  # the known flag δ_n, which is 0 where x_n is only a lower bound
    derived: Mapping[Symbol, Expr] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = [variable.name for variable in self.nodes]
        for position, (variable, distribution) in enumerate(self.nodes.items()):
            if distribution.variate != variable.name or self.context.variables.get(variable.name) != variable:
                raise ValueError(f"{variable.name} must be declared, and be the variate of its distribution")
            if not set(self.parents(variable.name)).isdisjoint(names[position:]):
                raise ValueError(f"{variable.name} must come after its parents")

    def variable(self, name: Expr) -> Variable:
        """The variable of a symbol, a vector or any of its entries."""
        return self._variables[owner(name)]

    def distribution(self, name: Expr) -> Distribution | Mixture:
        return self.nodes[self.variable(name)]

    def parents(self, name: Expr) -> tuple[Expr, ...]:
        """The other random variables and unknowns that the variable's distribution mentions."""
        own, mentions = self.variable(name).name, self.mentions(name)
        candidates = (*self.estimated, *(variable.name for variable in self.nodes))
        return tuple(other for other in candidates if other != own and depends(mentions, other))

    def mentions(self, name: Expr) -> Tuple:
        """The variable's density and the ends of its support."""
        distribution = self.distribution(name)
        ends = (end for part in components_of(distribution) for end in (part.support.lower, part.support.upper))
        return Tuple(distribution.formula, *ends)

    def ancestors(self, names: Iterable[Expr]) -> set[Expr]:
        """The variables themselves, their parents, and so on."""
        found = set(names)
        for variable in reversed(list(self.nodes)):
            if variable.name in found:
                found.update(self.parents(variable.name))
        return found

    def named_by(self, name: Basic) -> tuple[Expr, ...]:
        """The variables that a name stands for in a probability: θ_k for θ, and all the observed ones for D."""
        return self.observed if name == self.data else (self.variable(name).name,)

    def factor(self, name: Expr) -> Term:
        """The name of one draw's density given its parents, such as p(μ | v) or p(x_n | θ)."""
        return self.p(self.draw(name), given=tuple(map(whole, self.parents(name))))

    def draw(self, name: Expr) -> Expr:
        """One draw of a variable: θ for θ_k, x_n for x_nk, and x_n for x_n."""
        variable = self.variable(name)
        if not isinstance(variable.name, Indexed):
            return variable.name
        indices = variable.name.indices[: len(variable.plates)]
        return variable.name.base[indices] if indices else variable.name.base

    def p(self, *subjects: Basic, given: tuple[Basic, ...] = ()) -> Term:
        return term(self.probability, *subjects, given=given)

    @cached_property
    def names(self) -> set[str]:
        """The spellings that no new name may have."""
        data = Name.of(self.data.name)
        return self._mentioned if "cal" in data.accents else self._mentioned | {data.stem}

    @cached_property
    def _mentioned(self) -> set[str]:
        indices = (limits[0] for variable in self.nodes for limits in variable.plates)
        actions = [self.loss.action] if self.loss else []
        return set(map(name_of, (*self.context.domains, *indices, *actions, *self.derived)))

    @cached_property
    def data(self) -> Symbol:
        """D, which stands for all the observed variables."""
        preferred = lettering().data
        is_a_matrix = bool(self.dimensions) and Name.of(preferred).stem in self._mentioned  # which is bold too
        return fresh(self._mentioned, *([] if is_a_matrix else [preferred]), "Dcal")

    @cached_property
    def probability(self) -> str:
        """The letter for a probability: p, unless that is a variable."""
        return str(fresh(self.names, "p", "f", "P").name)

    @cached_property
    def priors(self) -> tuple[Distribution | Mixture, ...]:
        return tuple(prior for prior in self.nodes.values() if prior.variate not in self.observed)

    @cached_property
    def improper_priors(self) -> dict[Expr, Improper]:
        """The unknowns whose priors are given only up to a constant factor."""
        return {p.variate: p.improper for p in self.priors if isinstance(p, Distribution) and p.improper}

    @cached_property
    def unknowns(self) -> tuple[Expr, ...]:
        return *self.estimated, *(prior.variate for prior in self.priors)

    @cached_property
    def knowns(self) -> tuple[Expr, ...]:
        return tuple(name for name, v in self.context.variables.items() if not v.random and name not in self.estimated)

    @cached_property
    def categories(self) -> Categories | None:
        """The range k = 1..K of the model's vectors."""
        parts = (part for distribution in self.nodes.values() for part in components_of(distribution))
        return next((part.categories for part in parts if part.categories), None)

    @cached_property
    def dimensions(self) -> tuple[Symbol, ...]:
        """The symbols for the sizes of its vectors and matrices."""
        sizes = (size for name in self.context.variables if isinstance(name, Matrix) for size in name.shape)
        return tuple(dict.fromkeys(size for size in sizes if size.is_Symbol))

    @cached_property
    def plates(self) -> dict[Symbol, Tuple]:
        """The range of each index: those of the plates, and then those of the vectors over categories."""
        variables = self.context.variables.values()
        parts = (part for distribution in self.nodes.values() for part in components_of(distribution))
        categories = (part.categories.range for part in parts if part.categories)
        return {limits[0]: limits for limits in (*(p for variable in variables for p in variable.plates), *categories)}

    @cached_property
    def samples(self) -> dict[Tuple, tuple[Expr, ...]]:
        """The observed variables of each plate that has any."""
        plates = {name: self.variable(name).plates[0] for name in self.observed}
        return {plate: tuple(name for name in plates if plates[name] == plate) for plate in plates.values()}

    @cached_property
    def latent(self) -> tuple[Expr, ...]:
        """The unobserved random variables that lie in a plate."""
        return tuple(prior.variate for prior in self.priors if self.variable(prior.variate).plates)

    @cached_property
    def component_counts(self) -> frozenset[Expr]:
        """The size of each range in which a latent label picks."""
        return frozenset(limits[2] for label, limits in self.labels.items() if label in self.latent)

    @cached_property
    def labels(self) -> dict[Expr, Tuple]:
        """Each variable that stands as an index, as z_n does in μ[z_n], with the range in which it picks."""
        entries = (entry for variable in self.nodes for entry in self.mentions(variable.name).atoms(Indexed))
        return {
            self.variable(place).name: self.plates[index]
            for entry in sorted(entries, key=str)
            for place, index in zip(entry.indices, self.variable(entry).name.indices, strict=True)
            if isinstance(place, Indexed)
        }

    @cached_property
    def is_one_sample(self) -> bool:
        """Whether it has one observed variable, whose plate is the only one and holds nothing that is unknown."""
        plates = {plate for variable in self.context.variables.values() for plate in variable.plates}
        return len(self.observed) == len(plates) == 1 and not self.latent

    # The rest is for a model of one sample.

    @cached_property
    def observation(self) -> Distribution:
        (distribution,) = map(self.distribution, self.observed)
        assert isinstance(distribution, Distribution)
        return distribution

    @cached_property
    def observations(self) -> Tuple:
        """The range n = 1..N."""
        (plate,) = self.variable(self.observation.variate).plates
        return plate

    @property
    def recorded(self) -> tuple[Expr, ...]:
        """What the data hold of each observation: its value, and whether that is censored."""
        return self.observed if self.censoring is None else (*self.observed, self.censoring)

    @property
    def index(self) -> Symbol:
        return self.observations[0]

    @property
    def size(self) -> Symbol:
        return self.observations[2]

    @cached_property
    def _variables(self) -> dict[Expr, Variable]:
        return {owner(name): variable for name, variable in self.context.variables.items()}
