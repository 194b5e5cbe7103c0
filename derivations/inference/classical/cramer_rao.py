"""The Cramér-Rao bound, and whether an unbiased estimator attains it."""

from collections.abc import Callable
from functools import partial

from sympy import Add, Expr, S

from derivations.algebra.powers import in_factors
from derivations.algebra.rational import factored, shortest
from derivations.algebra.sums import tidy_sums
from derivations.inference.classical.error import at_truth
from derivations.inference.classical.quadratic import score
from derivations.inference.classical.sampling import numbered
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.estimation.curvature import Information, may_simplify
from derivations.inference.estimation.information import Irregularity
from derivations.inference.estimation.maximum import Maximum
from derivations.logic.quoted import Quotation
from derivations.logic.rules import by_algebra
from derivations.phrases import words
from derivations.proof.judge import Verdict, judge
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.nodes import Partial, term
from derivations.terms.symbols import name_of
from derivations.terms.written import Factors, Terms


def cramer_rao(board: Board, analysis: Analysis, maximum: Maximum, information: Information | Irregularity) -> None:
    unknowns = analysis.model.unknowns
    if isinstance(information, Irregularity):
        board.parts.append(why := words(f"cramer_rao.{information}"))
        analysis.state("cramer_rao", {name_of(unknown): Quantity(note=why) for unknown in unknowns})
        analysis.state("cramer_rao_attained", dict.fromkeys(map(name_of, unknowns)))
        return
    board.say("cramer_rao.question" if len(unknowns) == 1 else "cramer_rao.question_several")
    bounds: dict[Expr, Callable[[Example], Quantity]] = {}
    for unknown, variance in information.variances.items():
        board.quote(Quotation.CRAMER_RAO, name := term("CR", unknown), Sign.EQUAL, variance.written)
        if may_simplify(variance.value, unknowns):
            board.equals(variance.value, "information.insert")
            board.keep(variance.value)
            board.result({name: variance.value})
        bounds[unknown] = partial(at_truth, name, variance.value, (), board.context)
    analysis.report("cramer_rao", Example.by_unknown, bounds)

    attained: dict[str, Result] = dict.fromkeys(map(name_of, unknowns))
    if not analysis.unknown_categories and may_simplify(Add(*information.entries), unknowns):
        board.say("cramer_rao.equality")
        attained = {name_of(u): _is_attained(board, analysis, maximum, information, u) for u in unknowns}
    analysis.state("cramer_rao_attained", attained)


def _is_attained(
    board: Board, analysis: Analysis, maximum: Maximum, information: Information, unknown: Expr
) -> bool | None:
    """An unbiased T attains the bound if and only if T - θ is the score times the inverse information."""
    unknowns, goal = analysis.model.unknowns, maximum.goal
    row = information.labels.inv(method="ADJ").row(unknowns.index(unknown)).applyfunc(factored)
    weights = {other: weight for other, weight in zip(unknowns, row, strict=True) if weight != 0}
    values = {label: entry for label, entry in zip(information.labels, information.entries, strict=True) if label != 0}
    steps = [(substitute(weight, values), score(goal, other, board.context)) for other, weight in weights.items()]
    formula = unknown + Add(*(weight * slope for weight, slope in steps))
    if may_simplify(formula, unknowns):
        multiplied_out = goal.named(tidy_sums(formula.expand(power_exp=False, log=False)))
        formula = shortest(formula, *(goal.named(in_factors(f, board.context)) for f in (formula, multiplied_out)))

    name = numbered(analysis, "T", unknown)
    written = (Factors(weight, Partial(goal.function, other)) for other, weight in weights.items())
    board.define(name, Terms(unknown, *written), "board.definition")
    board.equals(formula, "information.insert")
    board.keep(formula)
    if not depends(formula, *unknowns):
        hat = goal.hats[unknown]
        is_mle = unknown in maximum.estimates and by_algebra(Claim(formula, Sign.EQUAL, hat), board.context)
        board.say("cramer_rao.by_mle" if is_mle else "cramer_rao.attained", name=name, theta=unknown, hat=hat)
        return True
    # That an unknown is left in the formula could be a mere failure to simplify. A slope that is not 0 is proof.
    for other in unknowns:
        if judge(Claim(Partial(formula, other), Sign.EQUAL, S.Zero), board.context).verdict is Verdict.WRONG:
            board.say("cramer_rao.not_attained", name=name, theta=unknown, other=other)
            return False
    board.say("cramer_rao.undecided", name=name)
    return None
