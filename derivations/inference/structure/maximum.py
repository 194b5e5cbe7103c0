"""The maximum of a log-likelihood with groups, or of Q: the probabilities by Lagrange's method, and then the rest."""

from collections.abc import Mapping

from msgspec import Struct
from sympy import Add, Basic, Expr, Gt, Sum, exp, log

from derivations.algebra.sums import joined_sums
from derivations.compute.plates.algorithms import Assign, Instruction, Maximise
from derivations.errors import OutOfReachError
from derivations.families.supports import Categories
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.estimation.lagrange import maximise_on_simplex
from derivations.inference.estimation.maximum import Goal, Maximum, maximise
from derivations.inference.structure.counts import Counts
from derivations.inference.structure.joint import over_plates
from derivations.models.naming import wholes
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.claim import Claim, Sign
from derivations.terms.derivative import derivative
from derivations.terms.matrices import Determinant, Matrix
from derivations.terms.symbols import Name, name_of
from derivations.terms.unfolding import assign
from derivations.terms.written import plain


class Maximiser(Struct, frozen=True):
    """The instructions set the unknowns' hats, each after those that it reads. They hold under the conditions."""

    instructions: tuple[Instruction, ...]
    conditions: tuple[Basic, ...]

    @property
    def constraints(self) -> list[Basic]:
        """The conditions that a formula cannot show by having no value, as it does for a singular matrix."""
        return [condition for condition in self.conditions if not condition.has(Determinant)]


def maximise_all(
    board: Board, analysis: Analysis, function: Expr, formula: Expr, hats: Mapping[Expr, Expr], counts: Counts
) -> Maximiser:
    model = analysis.model
    simplices = [u for u in hats if model.variable(u).shape and not isinstance(u, Matrix)]
    for count in counts.counts:
        if formula.has(count.share):
            counts.introduce(board, count.name)
            board.say("counts_of_labels.positive", count=count.name)
            board.grant(Gt(count.name, 0, evaluate=False))
    maxima = [_on_simplex(board, analysis, function, formula, {u: hats[u]}, counts) for u in simplices]
    if others := {unknown: hat for unknown, hat in hats.items() if unknown not in simplices}:
        if simplices:
            own = Add(*(term for term in Add.make_args(formula) if depends(term, *others)))
            function, formula = _part(board, analysis, function, own, list(others)), own
        ranges = {unknown: board.context.domain_of(unknown) for unknown in others}
        constraints = tuple(condition for condition in model.context.conditions if depends(condition, *others))
        goal = Goal(function, formula, ranges, others, counts.named, joined_sums, constraints=constraints)
        if constraints and (goal.has_entries or any(condition.is_Equality for condition in constraints)):
            raise OutOfReachError(words("maximum_by_parts.constrained", condition=text(constraints[0])))
        maxima.append(maximise(board, goal))
    if any(maximum.failure for maximum in maxima):
        raise OutOfReachError(words("maximum_by_parts.no_maximum"))
    estimates = [value for maximum in maxima for value in (*maximum.estimates.values(), maximum.profile)]
    instructions: list[Instruction] = [Assign(*item) for item in counts.used_in(*estimates).items()]
    instructions += [instruction for maximum in maxima for instruction in _instructions(maximum)]
    return Maximiser(tuple(instructions), tuple(c for maximum in maxima for c in maximum.provisos))


def _part(board: Board, analysis: Analysis, function: Expr, own: Expr, unknowns: list[Expr]) -> Expr:
    """A name for the terms that hold these unknowns, or one row of them, which can be maximised apart."""
    name = Name(Name.of(function.name).stem, (), Name.of(name_of(unknowns[0])).stem)
    part = analysis.names.function(str(name))(*wholes(*unknowns))
    board.say("maximum_by_parts.part", theta=wholes(*unknowns), function=function)
    board.define(part, own, "board.definition")
    rows = [plate for plate in analysis.model.variable(unknowns[0]).plates if depends(own, plate[0])]
    board.confirm(Claim(exp(function), Sign.PROPORTIONAL, exp(over_plates(Sum, own, rows)), wholes(*unknowns)))
    return part


def _on_simplex(
    board: Board, analysis: Analysis, function: Expr, formula: Expr, hats: Mapping[Expr, Expr], counts: Counts
) -> Maximum:
    (weights,) = hats
    index, _, size = analysis.model.plates[weights.indices[-1]]
    categories = Categories(index, size)
    count = counts.named(derivative(formula, weights) * weights)
    if depends(count, *analysis.model.unknowns):
        raise OutOfReachError(words("maximum_by_parts.tied", theta=name_of(weights)))
    own = Sum(count * log(weights), categories.range)
    part = _part(board, analysis, function, own, [weights])
    goal = Goal(part, own, {weights: board.context.domain_of(weights)}, hats, counts.named)
    return maximise_on_simplex(board, goal, categories, analysis.names)


def _instructions(maximum: Maximum) -> list[Instruction]:
    goal = maximum.goal
    instructions: list[Instruction] = []
    if maximum.unsolved:
        objective = maximum.profile
        for unknown in maximum.unsolved:
            objective = assign(objective, unknown, goal.hats[unknown])
        solved = {goal.hats[unknown]: value for unknown, value in maximum.estimates.items()}
        for hat, value in solved.items():
            objective = assign(objective, hat, value)
        instructions.append(Maximise({goal.hats[u]: goal.ranges[u] for u in maximum.unsolved}, plain(objective)))
    waiting = {goal.hats[unknown]: plain(value) for unknown, value in maximum.estimates.items()}
    while waiting:
        hat = next(hat for hat, value in waiting.items() if not depends(value, *waiting))
        instructions.append(Assign(hat, waiting.pop(hat)))
    return instructions
