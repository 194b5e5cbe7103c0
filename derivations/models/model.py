"""A statistical model: priors, and an observation that is drawn N times independently."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Expr, Symbol, Tuple

from derivations.families.family import Categories, Distribution
from derivations.terms.context import Context, Value


@dataclass(frozen=True)
class Mixture:
    """A weighted sum of distributions of one variate."""

    weights: tuple[Expr, ...]
    components: tuple[Distribution, ...]

    @property
    def variate(self) -> Expr:
        return self.components[0].variate


@dataclass(frozen=True)
class Model:
    """A model, with every symbol classified.

    ``priors`` come in an order in which each mentions only earlier unknowns. The observation's variate is always an
    entry: x_n, or x_nk for a vector of counts. ``unknowns`` and ``knowns`` are symbols or entries (θ_k, α_k, t_n).
    ``index`` and ``size`` are n and N, and ``categories`` k and K (a number, for a list of probabilities), unless
    the user has taken those letters.

    ``context`` has the domain of every variable above, the observation's included. A place or an inequality narrows
    a domain wherever it bounds a single symbol (θ/2 as a probability gives 0 ≤ θ ≤ 2; θ t_n as a rate makes both
    positive); any other requirement, such as Σθ_k = 1 or a < b, is one of its conditions.

    ``values`` are those that the text fixes: ``Dirichlet([2, 3, 4])`` is ``Dirichlet(alpha)`` with a value for alpha.

    ``without_priors`` is the context that the model would have if its priors were left out.
    """

    priors: tuple[Distribution | Mixture, ...]
    observation: Distribution
    unknowns: tuple[Expr, ...]
    knowns: tuple[Expr, ...]
    index: Symbol
    size: Symbol
    categories: Categories | None
    context: Context
    values: Mapping[Expr, Value] = field(default_factory=dict)
    without_priors: Context | None = None

    @property
    def observations(self) -> Tuple:
        """The range n = 1..N."""
        return Tuple(self.index, 1, self.size)
