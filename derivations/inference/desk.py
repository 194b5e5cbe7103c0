"""What every method works with."""

from dataclasses import dataclass, field

from sympy import Indexed

from derivations.families.family import Categories
from derivations.families.model import Model
from derivations.inference.example import Example
from derivations.inference.naming import Naming
from derivations.inference.problem import Problem
from derivations.inference.solution import Result


@dataclass(frozen=True)
class Desk:
    """One problem, the symbols handed out for it so far, its worked example, and the results found so far."""

    problem: Problem
    names: Naming
    example: Example
    results: dict[str, Result] = field(default_factory=dict)

    @property
    def model(self) -> Model:
        return self.problem.model

    @property
    def unknown_categories(self) -> Categories | None:
        """The range of k, if the unknown is a vector θ_k."""
        return self.model.categories if any(isinstance(u, Indexed) for u in self.model.unknowns) else None
