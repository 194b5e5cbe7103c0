"""A mixture of priors: each component is updated on its own, and its weight by its evidence."""

from collections.abc import Sequence

from sympy import Expr, log

from derivations.algebra.conditions import supposing
from derivations.families.integrals import by_integrals, expectation
from derivations.inference.bayes.parameters import summary
from derivations.inference.bayes.posterior import Average, Integrand, Posterior
from derivations.inference.bayes.update import Update, update
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Result
from derivations.logic.probability import bayes_formula, sum_rule
from derivations.models.model import Mixture
from derivations.phrases import words
from derivations.terms.context import Context
from derivations.terms.written import Factors, Over, Terms


class MixturePosterior(Posterior, frozen=True):
    weights: tuple[Expr, ...]
    updates: tuple[Update, ...]
    total: Expr

    def average(self, board: Board, integrand: Integrand) -> Average:
        function, posterior = integrand.function, self.analysis.names.posterior
        over = self.over(self.analysis.model.unknowns, integrand.bounds)
        rule = integrand.averaged(integrand.name, posterior, over, board.context)
        board.by(rule, "board.definition", over(Factors(function, posterior)))
        means = [mean for found in self.updates if (mean := expectation(function, found.posterior, board.context))]
        if integrand.bounds or len(means) < len(self.updates):
            board.say("average.numerical")
            board.keep(formula := over(Factors(function, self.density)))
            return Average(formula)
        conditions = tuple(condition for mean in means for condition in mean.conditions)
        board.context = supposing(board.context, conditions)
        formula = Terms(*(Factors(weight, mean.value) for weight, mean in zip(self.weights, means, strict=True)))
        integrals = (integral for mean in means for integral in mean.integrals)
        board.equals(formula, "mixture.by_component", by_integrals(integrals, board.context))
        board.keep(formula)
        return Average(formula, conditions)

    def log_kernel(self, context: Context) -> Expr:
        return log(self.density)

    def evidence(self, board: Board) -> Expr:
        names, (prior,) = self.analysis.names, self.analysis.model.priors
        rule = sum_rule(names.evidence, names.likelihood, names.prior(prior), self.over([prior.variate]), board.context)
        board.by(rule, "evidence.sum_rule")
        posteriors = (found.posterior for found in self.updates)
        board.equals(self.total, "mixture.by_component", by_integrals(posteriors, board.context))
        board.keep(self.total)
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
        board.say("mixture.component", number=str(number), family=found.family.title)
        for name, body in found.definitions.items():
            board.define(name, body, "board.definition")
        board.context = board.context.within(found.context.domains)
        board.define(evidence, found.marginal, "mixture.own_evidence")
        board.start(Factors(names.likelihood, found.prior.named))
        board.equals(Factors(found.kernel.constant, found.kernel.expr), "algebra.insert_and_collect")
        board.equals(Factors(evidence, found.posterior.named), words("mixture.normalise", mass=found.normaliser))

    shares = [Factors(weight, evidence) for weight, evidence in zip(prior.weights, evidences, strict=True)]
    total = Terms(*shares)
    board.say("mixture.weights")
    for weight, share in zip(weights, shares, strict=True):
        board.define(weight, Over(share, total), "board.definition")
    density = Terms(*(Factors(weight, found.posterior.named) for weight, found in zip(weights, updates, strict=True)))
    posterior = MixturePosterior(analysis, likelihood, density, weights, tuple(updates), total)
    posterior.evidence(board)
    board.by(bayes_formula(names.posterior, names.likelihood, names.prior(prior), board.context), "posterior.bayes")
    board.equals(density, "mixture.by_component")
    board.keep(density)
    board.result({names.posterior: density})

    analysis.state("conjugate", all(found.is_conjugate for found in updates))
    analysis.report("posterior", _summary, updates, evidences, weights, board.context)
    return posterior


def _summary(
    example: Example, updates: Sequence[Update], evidences: Sequence[Expr], weights: Sequence[Expr], context: Context
) -> Result:
    components = [summary(example, found, context) for found in updates]
    example.fix_each(evidences, context, "mixture.own_evidence")
    shares = example.fix_each(weights, context, "mixture.label")
    return {"family": "Mixture", "weights": [*shares], "components": [*components]}
