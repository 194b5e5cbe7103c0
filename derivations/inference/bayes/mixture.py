"""A mixture of priors: each component is updated on its own, and its weight by its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Basic, Expr, log

from derivations.algebra.conditions import supposing
from derivations.families.integrals import expectation
from derivations.families.supports import over
from derivations.inference.bayes.parameters import summary
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.bayes.update import Update, update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Result
from derivations.models.model import Mixture
from derivations.phrases import words
from derivations.terms.context import Context
from derivations.terms.nodes import Term
from derivations.terms.written import Factors, Over, Terms


@dataclass(frozen=True)
class MixturePosterior(Posterior):
    weights: tuple[Expr, ...]
    updates: tuple[Update, ...]
    total: Expr

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        ((theta, support),) = self.ranges(bounds).items()
        board.define(name, over(Factors(function, self.analysis.names.posterior), theta, support), "board.definition")
        means = [expectation(function, found.posterior, board.context) for found in self.updates]
        found = [mean for mean in means if mean]
        if bounds or len(found) < len(means):
            board.say("average.numerical")
            return Average(over(Factors(function, self.density), theta, support))
        conditions = tuple(condition for _, needed in found for condition in needed)
        board.context = supposing(board.context, conditions)
        formula = Terms(*(Factors(weight, mean) for weight, (mean, _) in zip(self.weights, found, strict=True)))
        board.equals(formula, "mixture.by_component")
        board.remember({name: formula})
        return Average(formula, conditions)

    def log_kernel(self, context: Context) -> Expr:
        return log(self.density)

    def evidence(self, board: Board) -> Expr:
        _show_evidence(board, self.analysis, self.likelihood, self.total)
        return self.total


def component_updates(analysis: Analysis, likelihood: Likelihood, prior: Mixture, board: Board) -> list[Update] | None:
    """An update for each component, if each gives a known family on the one support."""
    support = likelihood.ranges[prior.variate]
    if len({(part.support.lower, part.support.upper) for part in prior.components}) > 1:
        return None
    updates = [
        update(analysis, likelihood.formula, component, support, likelihood.statistics, board.context, str(number))
        for number, component in enumerate(prior.components, 1)
    ]
    return [found for found in updates if found] if all(updates) else None


def derive_mixture(
    board: Board, analysis: Analysis, likelihood: Likelihood, prior: Mixture, updates: list[Update]
) -> MixturePosterior:
    names = analysis.names
    numbers = range(1, len(updates) + 1)
    evidences = [names.symbol(f"Z_{number}") for number in numbers]
    weights = tuple(names.symbol(f"w_{number}") for number in numbers)

    board.say("mixture.each")
    for number, found, evidence in zip(numbers, updates, evidences, strict=True):
        board.say("mixture.component", number=str(number), family=found.family.name)
        for name, body in found.definitions.items():
            board.define(name, body, "board.definition")
        board.context = board.context.within(found.context.domains)
        board.define(evidence, found.marginal, "mixture.own_evidence")
        board.start(Factors(names.likelihood, found.prior.named))
        board.equals(Factors(found.kernel.constant, found.kernel.expr), "average.collect")
        board.equals(Factors(evidence, found.posterior.named), words("posterior.normaliser", family=found.family.name))

    shares = [Factors(weight, evidence) for weight, evidence in zip(prior.weights, evidences, strict=True)]
    total = Terms(*shares)
    board.say("mixture.weights")
    for weight, share in zip(weights, shares, strict=True):
        board.define(weight, Over(share, total), "board.definition")
    density = Terms(*(Factors(weight, found.posterior.named) for weight, found in zip(weights, updates, strict=True)))
    _show_evidence(board, analysis, likelihood, total)
    joint = Factors(names.likelihood, names.prior(prior))
    board.define(names.posterior, Over(joint, names.evidence), "posterior.bayes")
    board.equals(density, "mixture.by_component")
    board.remember({names.posterior: density})
    board.result({names.posterior: density})

    analysis.state("conjugate", all(found.is_conjugate for found in updates))
    analysis.report("posterior", _summary, updates, evidences, weights, board.context)
    return MixturePosterior(analysis, likelihood, density, weights, tuple(updates), total)


def _summary(
    example: Example, updates: Sequence[Update], evidences: Sequence[Expr], weights: Sequence[Expr], context: Context
) -> Result:
    components = [summary(example, found, context) for found in updates]
    example.fix_each(evidences, context, "mixture.own_evidence")
    shares = example.fix_each(weights, context, "mixture.label")
    return {"family": "Mixture", "weights": [*shares], "components": [*components]}


def _show_evidence(board: Board, analysis: Analysis, likelihood: Likelihood, total: Expr) -> None:
    ((theta, support),) = likelihood.ranges.items()
    joint = Factors(analysis.names.likelihood, analysis.names.prior(analysis.model.priors[0]))
    board.define(analysis.names.evidence, over(joint, theta, support), "evidence.sum_rule")
    board.equals(total, "mixture.by_component")
    board.remember({analysis.names.evidence: total})
