"""The likelihood ratio, Wald and score statistics, and their chi-squared p-values."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace
from sympy import Expr, Float, Integral, S

from derivations.compute.calculator import Calculator
from derivations.compute.digits import rounded
from derivations.errors import OutOfReachError
from derivations.families.continuous import CHI_SQUARED
from derivations.inference.classical.hypothesis import Hypothesis, Statistic, state_hypothesis
from derivations.inference.classical.quadratic import score_statistic, wald_statistic
from derivations.inference.classical.ratio import likelihood_ratio
from derivations.inference.classical.reference import chi_squared_tail
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board, UnverifiedStepError
from derivations.inference.core.example import Example
from derivations.inference.core.hypotheses import TESTS
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.core.worked import logarithm_of
from derivations.inference.estimation.curvature import Information, reported
from derivations.inference.estimation.estimates import estimates, is_interior
from derivations.inference.estimation.information import Irregularity, is_estimated
from derivations.inference.estimation.maximum import Maximum
from derivations.phrases import Phrase, words
from derivations.terms.claim import Sign
from derivations.terms.context import Context


class _Tests(Struct, frozen=True):
    """Each test's statistic, by name and formula. ``tail`` turns one into a p-value, where a limit allows that."""

    maximum: Maximum
    hypothesis: Hypothesis
    statistics: Mapping[str, Statistic]
    freedom: Expr
    tail: type | Phrase
    context: Context


def derive_tests(board: Board, analysis: Analysis, maximum: Maximum, information: Information | Irregularity) -> None:
    if maximum.failure:
        raise OutOfReachError(words("tests.no_maximum"))
    hypothesis = state_hypothesis(board, analysis, maximum)
    categories = analysis.unknown_categories
    freedom = categories.size - 1 if categories else S(len(hypothesis.fixed))
    statistics = {"likelihood_ratio": likelihood_ratio(board, analysis, maximum, hypothesis)}
    tail: type | Phrase
    if isinstance(information, Irregularity):
        board.parts.append(tail := words(f"tests.{information}"))
    else:
        statistics["wald"] = wald_statistic(board, analysis, hypothesis, information)
        statistics["score"] = score_statistic(board, analysis, hypothesis, information)
        tail = analysis.names.function("Q", "R")
        t, u = analysis.names.symbol("t", "r", "z"), analysis.names.symbol("u", "j")
        board.say("tests.limit_one" if freedom == 1 else "tests.limit", freedom=freedom, tail=tail(t))
        board.define(tail(t), Integral(CHI_SQUARED(u, {"df": freedom}).named, (u, t, S.Infinity)), "tests.tail")
    analysis.report("tests", _evaluated, _Tests(maximum, hypothesis, statistics, freedom, tail, board.context))


def _evaluated(example: Example, tests: _Tests) -> Result:
    example = tests.hypothesis.numbers(example)
    statistics = {test: reported(example, formula, tests.context) for test, (_, formula) in tests.statistics.items()}
    obstacle = tests.tail if isinstance(tests.tail, Phrase) else None
    if example.problem.has_data and (why := _without_numbers(example, tests)):
        statistics = {test: example.without_value(general, why) for test, general in statistics.items()}
        obstacle = obstacle or why
    elif example.problem.has_data:
        for test, (name, formula) in tests.statistics.items():
            statistics[test] = example.work(name, formula, tests.context, f"tests.{test}")
        obstacle = obstacle or _on_an_edge(example, tests)
    results: dict[str, Result] = {}
    for test in TESTS:
        statistic = statistics.get(test, Quantity(note=obstacle))
        blank = Quantity(closed_form=False, note=obstacle)
        p_value = example.without_value(blank, obstacle) if obstacle else _p_value(example, tests, test, statistic)
        results[test] = {"statistic": statistic, "p_value": p_value}
    return results


def _without_numbers(example: Example, tests: _Tests) -> Phrase | None:
    """Why these data give the statistics no value. It finds the estimates under the hypothesis on the way."""
    hypothesis = tests.hypothesis
    if not example.problem.null:
        return words("tests.needs_null")
    if not all(is_estimated(example, unknown) for unknown in hypothesis.point):
        return words("tests.needs_estimate")
    if hypothesis.restricted:
        found = estimates(example, hypothesis.restricted, "tests.restricted")
        if any(estimate.value is None for estimate in found.values()):
            return words("tests.needs_restricted")
    if any(clearance < 0 for clearance in hypothesis.clearances(example, tests.context)):
        return words("tests.impossible")
    return None


def _on_an_edge(example: Example, tests: _Tests) -> Phrase | None:
    if any(clearance.is_zero for clearance in tests.hypothesis.clearances(example, tests.context)):
        return words("tests.null_on_edge")
    return None if is_interior(example, tests.maximum) else words("tests.estimate_on_edge")


def _p_value(example: Example, tests: _Tests, test: str, statistic: Quantity) -> Quantity:
    assert not isinstance(tests.tail, Phrase)
    name, formula = tests.statistics[test]
    general = replace(example.general(tests.tail(name), tests.context), closed_form=False)
    if statistic.value is None:
        return replace(general, note=statistic.note)
    sheet = example.board(tests.context)
    calculator = Calculator(sheet.context)
    number = calculator(formula)
    chance = chi_squared_tail(number, calculator(tests.freedom))
    sheet.context = sheet.context.freeing(name).fixing({name: Float(number.evalf(30), 30)})
    try:
        sheet.claim(tests.tail(name), Sign.ABOUT, rounded(chance), f"tests.p_{test}")
    except UnverifiedStepError as error:
        return example.without_value(general, words("example.out_of_reach", name=tests.tail(name), why=str(error)))
    return replace(general, value=float(chance), log_value=logarithm_of(chance) if float(chance) == 0 else None)
