"""A prior on a few values: Bayes' rule is a sum over them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose

from sympy import Basic, Eq, Expr, Mul, S

from derivations.compute.calculator import Calculator
from derivations.compute.digits import typed
from derivations.families.family import Distribution
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example, with_value
from derivations.inference.core.likelihood import Likelihood
from derivations.inference.core.solution import Quantity, Result
from derivations.models.naming import event
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.nodes import Indicator, Term
from derivations.terms.written import Factors, Over, Terms, plain


@dataclass(frozen=True)
class FinitePosterior(Posterior):
    """``chances`` has the name of each value's posterior probability."""

    chances: Mapping[Expr, Term]
    total: Expr

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        (theta,), everywhere = self.analysis.model.unknowns, Mul(function, *map(Indicator, bounds))
        formula = Terms(*(Factors(substitute(everywhere, {theta: v}), chance) for v, chance in self.chances.items()))
        board.define(name, formula, "finite.weighted_sum")
        return Average(formula)

    def evidence(self, board: Board) -> Expr:
        board.define(self.analysis.names.evidence, self.total, "evidence.sum_rule")
        return self.total

    def marginal(self, board: Board, unknown: Expr) -> None:
        return None

    def mode(self, hat: Expr, context: Context, example: Example) -> Quantity:
        if not example.evaluated.issuperset(self.chances.values()):
            return Quantity(note=words("example.needs_data"))
        sheet = example.board(context)
        chance = {value: Calculator(sheet.context)(name) for value, name in self.chances.items()}
        best, *others = sorted(chance, key=lambda value: -float(chance[value]))
        for second in others[:1]:
            if isclose(chance[best], chance[second], rel_tol=1e-14):
                return example.without_value(Quantity(), words("example.not_unique"))
            sheet.claim(self.chances[best], Sign.GREATER, self.chances[second], "finite.runner_up")
        sheet.given(hat, Sign.EQUAL, best, "map.label")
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
    board.define(names.evidence, total, "evidence.sum_rule")
    for value, chance in chances.items():
        board.define(chance, Over(joint[value], names.evidence), "posterior.bayes")
    board.claim(Terms(*chances.values()), Sign.EQUAL, S.One, "finite.adds_up")

    analysis.state("conjugate", True)
    analysis.report("posterior", _summary, chances, board.context)
    density = Mul(*(chance ** Indicator(Eq(theta, value)) for value, chance in chances.items()))
    return FinitePosterior(analysis, likelihood, density, chances, total)


def _summary(example: Example, chances: Mapping[Expr, Term], context: Context) -> Result:
    parameters = {typed(value): example.fix(chance, context, "finite.label") for value, chance in chances.items()}
    return {"family": "Discrete", "parameters": parameters}
