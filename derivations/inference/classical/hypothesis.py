"""A null hypothesis that fixes some unknowns, and the best that the others can do under it."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sympy import Eq, Expr, Indexed, Sum, Tuple

from derivations.algebra.conditions import margins
from derivations.algebra.signs import gap
from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.estimation.maximum import Goal, Maximum, maximise
from derivations.models.support import moving_ends
from derivations.phrases import words
from derivations.terms.binding import depends, substitute
from derivations.terms.context import Context
from derivations.terms.domain import REAL, Domain
from derivations.terms.symbols import owner


class Hypothesis(Struct, frozen=True):
    """``fixed`` names the value θ₀ of each tested unknown. The others are nuisances, with a ``restricted`` maximum."""

    goal: Goal
    fixed: Mapping[Expr, Expr]
    restricted: Maximum | None

    @property
    def point(self) -> dict[Expr, Expr]:
        """The most likely values that the hypothesis allows."""
        return {**self.fixed, **(self.restricted.goal.hats if self.restricted else {})}

    def numbers(self, example: Example) -> Example:
        """The example, with the values of ``--null`` under their names."""
        null = example.problem.null if example.problem.has_data else {}
        return example.given({owner(name): null[owner(u)] for u, name in self.fixed.items() if owner(u) in null})

    def clearances(self, example: Example, context: Context) -> list[Expr]:
        """The point's distances from the ends of the ranges. One is 0 on an edge, and negative beyond it."""
        ranges = self.goal.ranges
        gaps = [*(m for u in ranges for m in margins(u, ranges[u])), *map(gap, self.goal.constraints)]
        calculator = Calculator(example.board(context).context)
        return [calculator(entry) for each in gaps for entry in example.entries(at(each, self.point))]


class Statistic(NamedTuple):
    name: Expr
    formula: Expr


def at(expr: Expr, point: Mapping[Expr, Expr]) -> Expr:
    """The formula with other names for the unknowns. A vector's is replaced in all its entries."""
    return substitute(expr, {owner(unknown): owner(name) for unknown, name in point.items()})


def state_hypothesis(board: Board, analysis: Analysis, maximum: Maximum) -> Hypothesis:
    goal, model = maximum.goal, analysis.model
    fixed = {unknown: analysis.names.null(unknown) for unknown in analysis.tested or model.unknowns}
    nuisances = [unknown for unknown in model.unknowns if unknown not in fixed]
    equations = tuple(Eq(unknown, name, evaluate=False) for unknown, name in fixed.items())
    board.say("tests.question", hypothesis=equations)
    # The formulas are derived for a null value that the data do not rule out.
    ranges = {name: _range(goal.ranges[u], nuisances).substituted(fixed) for u, name in fixed.items()}
    board.context = board.context.within(ranges)
    if moving_ends(model):
        board.say("tests.possible")
    if categories := analysis.unknown_categories:
        board.grant(*(Eq(Sum(name, categories.range), 1) for name in fixed.values() if isinstance(name, Indexed)))
    if not nuisances:
        return Hypothesis(goal, fixed, None)

    function = analysis.names.function(f"{goal.function.name}_0")(*nuisances)
    tildes = {unknown: analysis.names.marked(unknown, "tilde") for unknown in nuisances}
    board.say("tests.nuisance", nuisances=tuple(nuisances), estimates=tuple(tildes.values()))
    board.define(function, at(goal.function, fixed), "tests.under_null")
    board.equals(formula := at(goal.formula, fixed), "maximum.insert")
    board.keep(formula)
    free = {unknown: goal.ranges[unknown].substituted(fixed) for unknown in nuisances}
    constraints = tuple(at(constraint, fixed) for constraint in goal.constraints)
    board.context = board.context.within(free)
    under_null = replace(goal, function=function, formula=formula, ranges=free, hats=tildes, constraints=constraints)
    restricted = maximise(board, under_null)
    if restricted.failure:
        raise OutOfReachError(words("tests.no_restricted_maximum"))
    board.context = board.context.within({tildes[u]: free[u].substituted(tildes) for u in restricted.unsolved})
    return Hypothesis(goal, fixed, restricted)


def _range(domain: Domain, nuisances: list[Expr]) -> Domain:
    domain = REAL if depends(Tuple(domain.lower, domain.upper), *nuisances) else domain
    return domain if domain.integer else domain.interior
