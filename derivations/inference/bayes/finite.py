"""A prior on a few values: Bayes' rule is a sum over them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose

from sympy import Basic, Eq, Expr, Mul, S

from derivations.algebra.binding import substitute
from derivations.algebra.nodes import Indicator, Term
from derivations.algebra.scope import Scope
from derivations.algebra.written import Factors, Over, Terms, plain
from derivations.families.family import Distribution
from derivations.inference.bayes.posterior import Average, Posterior
from derivations.inference.board import Board, words
from derivations.inference.desk import Desk
from derivations.inference.example import Example, with_value
from derivations.inference.likelihood import Likelihood
from derivations.inference.naming import event
from derivations.inference.numerics.calculator import Calculator
from derivations.inference.numerics.digits import typed
from derivations.inference.solution import Quantity, Result
from derivations.proof.claim import Sign


@dataclass(frozen=True)
class FinitePosterior(Posterior):
    """``chances`` has the name of each value's posterior probability."""

    chances: Mapping[Expr, Term]
    total: Expr

    def average(self, board: Board, name: Term, function: Expr, bounds: Sequence[Basic] = ()) -> Average:
        (theta,), everywhere = self.desk.model.unknowns, Mul(function, *map(Indicator, bounds))
        formula = Terms(*(Factors(substitute(everywhere, {theta: v}), chance) for v, chance in self.chances.items()))
        board.define(name, formula, "finite.weighted_sum")
        return Average(formula)

    def evidence(self, board: Board) -> Expr:
        board.define(self.desk.names.evidence, self.total, "evidence.sum_rule")
        return self.total

    def marginal(self, board: Board, unknown: Expr) -> None:
        return None

    def mode(self, hat: Expr, scope: Scope, example: Example) -> Quantity:
        if not example.evaluated.issuperset(self.chances.values()):
            return Quantity(note=words("example.needs_data"))
        sheet = example.board(scope)
        chance = {value: Calculator(sheet.scope)(name) for value, name in self.chances.items()}
        best, *others = sorted(chance, key=lambda value: -float(chance[value]))
        for second in others[:1]:
            if isclose(chance[best], chance[second], rel_tol=1e-14):
                return example.without_value(Quantity(), words("example.not_unique"))
            sheet.claim(self.chances[best], Sign.GREATER, self.chances[second], "finite.runner_up")
        sheet.given(hat, Sign.EQUAL, best, "map.label")
        return with_value(Quantity(), best)


def derive_finite(
    board: Board, desk: Desk, likelihood: Likelihood, prior: Distribution, values: Sequence[Expr]
) -> FinitePosterior:
    names, theta = desk.names, prior.variate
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

    desk.state("conjugate", True)
    desk.report("posterior", _summary, chances, board.scope)
    density = Mul(*(chance ** Indicator(Eq(theta, value)) for value, chance in chances.items()))
    return FinitePosterior(desk, likelihood, density, chances, total)


def _summary(example: Example, chances: Mapping[Expr, Term], scope: Scope) -> Result:
    parameters = {typed(value): example.fix(chance, scope, "finite.label") for value, chance in chances.items()}
    return {"family": "Discrete", "parameters": parameters}
