"""A prior on a few values: Bayes' rule is a sum over them."""

from collections.abc import Iterable, Mapping, Sequence
from math import isclose

from sympy import Eq, Expr, Mul, S

from derivations.compute.calculator import Calculator
from derivations.compute.digits import typed
from derivations.families.family import Distribution
from derivations.inference.bayes.posterior import Average, Integrand, Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example, with_value
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Quantity, Result
from derivations.logic.probability import Marginalising, at_value, bayes_formula, most_probable, sum_rule
from derivations.models.naming import event
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At, Indicator, Term
from derivations.terms.written import Factors, Over, Terms, plain


class FinitePosterior(Posterior, frozen=True):
    """``chances`` has the name of each value's posterior probability."""

    chances: Mapping[Expr, Term]
    total: Expr

    def average(self, board: Board, integrand: Integrand) -> Average:
        (theta,), name = self.analysis.model.unknowns, integrand.name
        everywhere = Mul(integrand.function, *map(Indicator, integrand.bounds))
        formula = Terms(*(Factors(substitute(everywhere, {theta: v}), chance) for v, chance in self.chances.items()))
        rule = integrand.averaged(name, self.analysis.names.posterior, _over(theta, self.chances), board.context)
        board.by(rule, "finite.weighted_sum", formula)
        return Average(formula)

    def evidence(self, board: Board) -> Expr:
        _show_evidence(board, self.analysis, self.chances, self.total)
        return self.total

    def marginal(self, board: Board, unknown: Expr) -> None:
        return None

    def mode(self, hat: Expr, context: Context, example: Example) -> Quantity:
        if not example.evaluated.issuperset(self.chances.values()):
            return Quantity(note=words("example.needs_data"))
        sheet = example.board(context)
        chance = {value: Calculator(sheet.context)(name) for value, name in self.chances.items()}
        best, *others = sorted(chance, key=lambda value: -float(chance[value]))
        if others and isclose(chance[best], chance[others[0]], rel_tol=1e-14):
            return example.without_value(Quantity(), words("example.not_unique"))
        leads = [Claim(self.chances[best], Sign.GREATER, self.chances[other]) for other in others]
        for lead in leads[:1]:
            sheet.claim(lead.left, lead.sign, lead.right, "finite.runner_up")
        sheet.by(most_probable(hat, [*map(sheet.confirm, leads)], self.chances[best], sheet.context), "map.label")
        return with_value(Quantity(), best)


def derive_finite(
    board: Board, analysis: Analysis, likelihood: Likelihood, prior: Distribution, values: Sequence[Expr]
) -> FinitePosterior:
    names, theta = analysis.names, prior.variate
    joint = {
        value: Factors(*(substitute(part, {theta: value}) for part in (plain(prior.formula), likelihood.everywhere)))
        for value in values
    }
    chances = {value: event(names.posterior, value) for value in values}
    total = Terms(*joint.values())

    board.say("finite.question", theta=theta)
    board.rewrite(names.likelihood, likelihood.everywhere)  # the data may rule some of the values out
    _show_evidence(board, analysis, values, total)
    board.recall(bayes_formula(names.posterior, names.likelihood, names.prior(prior), board.context))
    for value in values:
        board.by(at_value(names.posterior, value, board.context), "posterior.bayes", Over(joint[value], names.evidence))
    board.claim(Terms(*chances.values()), Sign.EQUAL, S.One, "finite.adds_up")

    analysis.state("conjugate", True)
    analysis.report("posterior", _summary, chances, board.context)
    density = Mul(*(chance ** Indicator(Eq(theta, value)) for value, chance in chances.items()))
    return FinitePosterior(analysis, likelihood, density, chances, total)


def _show_evidence(board: Board, analysis: Analysis, values: Iterable[Expr], total: Expr) -> None:
    names, (prior,) = analysis.names, analysis.model.priors
    rule = sum_rule(names.evidence, names.likelihood, names.prior(prior), _over(prior.variate, values), board.context)
    board.by(rule, "evidence.sum_rule", total)


def _over(theta: Expr, values: Iterable[Expr]) -> Marginalising:
    return lambda body: Terms(*(At(body, theta, value) for value in values))


def _summary(example: Example, chances: Mapping[Expr, Term], context: Context) -> Result:
    parameters = {typed(value): example.fix(chance, context, "finite.label") for value, chance in chances.items()}
    return {"family": "Discrete", "parameters": parameters}
