"""The engine's solutions of the dice and the coin, in the classifier's symbols."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from sympy import Basic, Expr, Symbol

from derivations.inference.classifier.symbols import C, N, c, class_count, feature, feature_count, pi, theta
from derivations.inference.core.problem import pose
from derivations.inference.topics.syllabus import work_out
from derivations.proof.derivation import Derivation, Display, Step
from derivations.terms.nodes import Density
from derivations.terms.symbols import owner, vector
from derivations.terms.written import plain

_TOPICS = ("likelihood", "mle", "posterior", "predictive")


@dataclass(frozen=True)
class Borrowed:
    """A model's densities, and the result of each of its topics.

    ``updates`` defines the names that stand for the posterior's parameters.
    """

    observation: Density
    prior: Density
    likelihood: Expr
    mle: Expr
    posterior: Density
    predictive: Expr
    updates: Mapping[Expr, Expr]


@cache
def dice() -> Borrowed:
    """The labels: each example rolls a die that has a face for each class."""
    renaming = {vector("theta"): pi.base, vector("x"): vector("y"), Symbol("k"): c, Symbol("K"): C}
    return _solved("theta ~ Dirichlet(alpha); x ~ Categorical(theta)", renaming)


@cache
def coin() -> Borrowed:
    """One feature in one class: only the examples of that class toss this coin."""
    renaming = {
        Symbol("theta"): theta,
        vector("x")[Symbol("n")]: feature,
        N: class_count,
        Symbol("N_1"): feature_count,
        Symbol("N_0"): class_count - feature_count,
    }
    return _solved("theta ~ Beta(a, b); x ~ Bernoulli(theta)", renaming)


def _solved(model: str, renaming: Mapping[Basic, Basic]) -> Borrowed:
    statement, *derivations = work_out(pose(model), ("model", *_TOPICS), strict=True).derivations
    observation, prior = (step.claim.right for step in statement.steps if isinstance(step.claim.right, Density))
    boxed = {derivation.topic: _result(derivation) for derivation in derivations}

    def renamed(formula: Expr) -> Expr:
        # Bound indices are renamed too, so this is no substitution.
        return plain(formula).xreplace(renaming)

    posterior = boxed["posterior"]
    names = [name for name in posterior.context.definitions if owner(name) in posterior.claim.right.arguments]
    updates = {renamed(name): renamed(posterior.context.definitions[name]) for name in names}
    results = {topic: renamed(step.claim.right) for topic, step in boxed.items()}
    return Borrowed(renamed(observation), renamed(prior), **results, updates=updates)


def _result(derivation: Derivation) -> Step:
    return next(part.steps[0] for part in derivation.parts if isinstance(part, Display) and part.is_result)
