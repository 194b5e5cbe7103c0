"""The mean, the variance and the moment generating function of one observation."""

from functools import partial

from sympy import S

from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example, with_value
from derivations.inference.core.solution import Quantity
from derivations.inference.core.worked import equation
from derivations.inference.distributions.generating import generating_function
from derivations.inference.distributions.law import Law, one_observation, supposed
from derivations.inference.distributions.means import NoMeanError, mean, recall, variance
from derivations.inference.distributions.reporting import Boxed, Evaluation, among_moments, boxed, or_blank
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign


def moments(board: Board, analysis: Analysis, _: None) -> Law:
    law = one_observation(board, analysis)
    absent: list[NoMeanError] = []
    analysis.later(among_moments, "mean", or_blank(board, partial(_mean, board, law, absent)))
    analysis.later(among_moments, "variance", or_blank(board, partial(_variance, board, law, absent)))
    return law


def _mean(board: Board, law: Law, absent: list[NoMeanError]) -> Evaluation:
    board.say("moments.mean_question", x=law.x)
    try:
        found = mean(board, law, law.x)
    except NoMeanError as error:
        absent.append(error)
        raise
    return boxed(board, found.name, found.formula, found.conditions, "moments.mean")


def _variance(board: Board, law: Law, absent: list[NoMeanError]) -> Evaluation:
    if absent:
        board.say("moments.without_mean")
        raise NoMeanError(words("moments.no_variance", x=text(law.x)))
    if law.x not in law.means:
        raise OutOfReachError(words("moments.needs_mean"))
    board.say("moments.variance_question")
    found = variance(board, law, law.x)
    return boxed(board, found.name, found.formula, found.conditions, "moments.variance")


def moment_generating_function(board: Board, analysis: Analysis, law: Law) -> None:
    analysis.later(among_moments, "mgf", or_blank(board, partial(_generating, board, law)))


def _generating(board: Board, law: Law) -> Evaluation:
    board.say("mgf.question", x=law.x, t=law.t)
    known = len(law.means)
    found = generating_function(board, law)
    if len(law.means) == known:
        with supposed(board, found.conditions):
            recall(board, found)
            board.claim(found.name, Sign.EQUAL, found.formula, "mgf.as_for_moments")
    result = boxed(board, found.name, found.formula, found.conditions, "moments.mgf")
    if substitute(found.formula, {law.t: S.Zero}).has(S.NaN, S.ComplexInfinity):
        board.say("mgf.at_zero", t=law.t)
    return partial(_at_argument, result, law)


def _at_argument(result: Boxed, law: Law, example: Example) -> Quantity:
    """``--at`` is the value of t, unless it is needed for something else."""
    problem = example.problem
    if problem.at is None or problem.model.derived or problem.model.priors or not problem.truth:
        return result.general(example)
    example.board(result.context).say("mgf.at", at=equation(law.t, problem.at))
    if problem.at == 0:
        return with_value(result.general(example), S.One)
    values = {**example.values, **problem.truth, law.t: problem.at}
    if substitute(result.formula, {name: v for name, v in values.items() if name.is_Symbol}) is S.NaN:
        return example.given(values).without_value(result.general(example), words("mgf.indeterminate"))
    return result(example, {law.t: problem.at})
