"""The engine's own symbols, which give way to the user's."""

from msgspec.structs import replace
from sympy import Eq, Expr, Function, Indexed, Symbol

from derivations.families.family import Distribution
from derivations.models.model import Mixture, Model
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term, term
from derivations.terms.symbols import Name, fresh, name_of, vector, whole


class Naming:
    """Hands out symbols that the model does not use. The same wish always gets the same symbol."""

    def __init__(self, model: Model) -> None:
        self._taken = {*model.names, model.data.name, model.probability}
        self._granted: dict[tuple[str, ...], Symbol] = {}
        self.data, self.p, self._model = model.data, model.p, model
        self.likelihood = self.p(self.data, given=wholes(*model.unknowns))
        self.posterior = self.p(*wholes(*model.unknowns), given=(self.data,))
        self.evidence = self.p(self.data)

    @property
    def observation(self) -> Term:
        """p(x_n | θ), in a model of one sample."""
        observation = self._model.observation
        return self.p(observation.whole(observation.variate), given=wholes(*self._model.unknowns))

    def symbol(self, *wishes: str, purpose: str = "") -> Symbol:
        """Equal wishes get different symbols if their purposes differ."""
        if (key := (purpose, *wishes)) not in self._granted:
            self._granted[key] = fresh(self._taken, *wishes)
            self._taken.add(self._granted[key].name)
        return self._granted[key]

    def function(self, *wishes: str) -> type:
        return Function(self.symbol(*wishes).name)  # type: ignore[no-any-return]

    def marked(self, variable: Expr, accent: str | None = None, subscript: str | None = None) -> Expr:
        """A relative of a symbol or an entry, with an accent added or another subscript: θ̂_k, a_N."""
        name = Name.of(name_of(variable))
        accents = (*name.accents, accent) if accent else name.accents
        symbol = self.symbol(str(replace(name, accents=accents, subscript=subscript or name.subscript)))
        if isinstance(variable, Matrix):
            return variable.named(vector(symbol.name)[variable.indices] if variable.indices else vector(symbol.name))
        return vector(symbol.name)[variable.indices] if isinstance(variable, Indexed) else symbol

    def estimate(self, unknown: Expr, label: str = "") -> Expr:
        """θ̂, or θ̂_MAP."""
        subscript = ",".join(filter(None, (Name.of(name_of(unknown)).subscript, label)))
        return self.marked(unknown, "hat", subscript)

    def null(self, unknown: Expr) -> Expr:
        """θ_0, its value under a hypothesis."""
        return self.marked(unknown, subscript=",".join(filter(None, (Name.of(name_of(unknown)).subscript, "0"))))

    def prior(self, prior: Distribution | Mixture) -> Term:
        """p(μ | v), where the prior of μ mentions the unknown v."""
        return self._model.factor(prior.variate)


def wholes(*unknowns: Expr) -> tuple[Expr, ...]:
    return tuple(map(whole, unknowns))


def event(probability: Term, value: Expr) -> Term:
    """p(x = 1 | θ) for p(x | θ)."""
    return term(probability.operator, Eq(probability.subjects[0], value, evaluate=False), given=probability.given)
