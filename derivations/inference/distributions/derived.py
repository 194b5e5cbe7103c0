"""The distribution of each variable that the model derives from its observations."""

from functools import partial

from msgspec.structs import replace
from sympy import Expr, S, Symbol

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example, with_value
from derivations.inference.core.settings import allows
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.core.statement import described, within
from derivations.inference.core.worked import equation
from derivations.inference.distributions.law import Law, one_observation
from derivations.inference.distributions.reporting import Boxed, Evaluation, at_truth, or_blank
from derivations.inference.distributions.statistics import law_of
from derivations.phrases import Phrase, words
from derivations.terms.binding import substitute
from derivations.terms.context import Context
from derivations.terms.domain import REAL
from derivations.terms.nodes import Indicator


def derived_variables(board: Board, analysis: Analysis, _: None) -> None:
    law = one_observation(board, analysis)
    evaluations = {
        name: or_blank(board, partial(_derive, board, analysis, law, name, formula), _unknown)
        for name, formula in analysis.model.derived.items()
    }
    analysis.report("distribution", Example.by_unknown, evaluations)


def _unknown(blank: Quantity) -> Result:
    return {"density": blank, "family": None}


def _derive(board: Board, analysis: Analysis, one: Law, name: Symbol, formula: Expr) -> Evaluation:
    board.say("distribution.question", name=name, formula=formula)
    law = law_of(board, analysis, one, formula, name)
    board.parts.append(support := _support(law))
    board.result({law.density: law.distribution.named})
    return partial(_results, law, Boxed(law.density, law.formula, (), board.context, "distribution.density"), support)


def _support(law: Law) -> Phrase:
    if law.lattice:
        inverse, domain = law.lattice
        return words("distribution.lattice", inverse=inverse, range=within(inverse, domain))
    if law.support == REAL:
        return words("distribution.everywhere", name=law.x)
    return words("distribution.support", support=described(law.x, law.support))


def _results(law: Law, density: Boxed, support: Phrase, example: Example) -> Result:
    member = law.distribution
    found: dict[str, Result] = {"density": _density(law, density, example), "support": support}
    found["family"] = member.family.name if member.family else None
    if member.family:
        evaluate = view.quietly if (view := at_truth(example)) else example.general
        found["parameters"] = {name: evaluate(value, density.context) for name, value in member.arguments.items()}
    return found


def _density(law: Law, density: Boxed, example: Example) -> Quantity:
    problem, general = example.problem, density.general(example)
    if problem.at is None or not (view := at_truth(example, {law.x: problem.at})):
        return general
    view.board(density.context).say("distribution.at", at=equation(law.x, problem.at))
    calculator = Calculator(Context(values=view.values))
    value, domain = law.lattice or (law.x, law.support)
    try:
        number = calculator.number(value) if allows(law.support, problem.at, calculator) else None
        is_possible = number is not None and allows(domain, number, calculator)
    except MissingValueError as missing:
        return view.without_value(general, words("example.needs", name=law.density, variable=missing.variable))
    if not is_possible:
        return view.without_value(with_value(general, S.Zero), words("distribution.impossible"))
    # A piece that does not reach this value may have no real formula there.
    flags = {flag: calculator(flag) for flag in density.formula.atoms(Indicator)}
    worked = replace(density, formula=substitute(density.formula, flags))(example, {law.x: problem.at})
    return replace(worked, formula=general.formula, expr=general.expr)
