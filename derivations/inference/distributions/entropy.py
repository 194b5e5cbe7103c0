"""The entropy of one observation, and the Kullback-Leibler divergence between two values of its parameters."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace
from sympy import Basic, Expr, Ge, Le, log

from derivations.algebra.collecting import assembled, collect
from derivations.algebra.powers import Powers, neat
from derivations.algebra.signs import gap, sign_of
from derivations.calculus.forms import tidy
from derivations.calculus.limits import ends_of
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.inference.core.statement import stated
from derivations.inference.distributions.law import Law, supposed
from derivations.inference.distributions.means import mean, recall
from derivations.inference.distributions.reporting import Boxed, Evaluation, among_moments, boxed, or_blank
from derivations.logic.rules import by_integration
from derivations.terms.binding import depends, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.symbols import owner
from derivations.terms.written import Minus, Over


def entropy(board: Board, analysis: Analysis, law: Law) -> Law:
    analysis.later(among_moments, "entropy", or_blank(board, partial(_entropy, board, law)))
    return law


def _entropy(board: Board, law: Law) -> Evaluation:
    board.say(
        "entropy.question" if law.is_discrete else "entropy.differential", name=(name := law.names.symbol("H", "h"))
    )
    surprise = _collected(-log_density(law.formula, board.context), law, board.context)
    formula, conditions = _average(board, law, name, Minus(log(law.density)), surprise)
    return boxed(board, name, formula, conditions, "moments.entropy")


def divergence(board: Board, analysis: Analysis, law: Law) -> None:
    analysis.report("kl", or_blank(board, partial(_divergence, board, analysis, law)))


def _divergence(board: Board, analysis: Analysis, law: Law) -> Evaluation:
    unknowns, name = analysis.model.unknowns, law.names.symbol("D_KL")
    nulls = {unknown: law.names.null(unknown) for unknown in analysis.tested or unknowns}
    renamed = {owner(unknown): owner(null) for unknown, null in nulls.items()}
    domains = {null: board.context.domain_of(unknown).substituted(renamed) for unknown, null in nulls.items()}
    board.context = board.context.within(domains)
    board.grant(*(substitute(c, renamed) for c in analysis.model.context.conditions if depends(c, *nulls)))
    other, formula = substitute(law.density, renamed), substitute(law.formula, renamed)
    board.recall(stated(other, formula, board.context))
    board.say("kl.question", name=name, truth=law.density, null=other)
    if covering := _covering(law, renamed, board.context):
        board.say("kl.support", truth=law.density, null=other, conditions=covering)
    with supposed(board, covering):
        ratio = log_density(law.formula, board.context) - log_density(formula, board.context)
        ratio = _collected(ratio, law, board.context)
        value, conditions = _average(board, law, name, log(Over(law.density, other)), ratio)
    return partial(_at_both, boxed(board, name, value, (*covering, *conditions), "kl.label"), renamed)


def _covering(law: Law, renamed: Mapping[Expr, Expr], context: Context) -> tuple[Basic, ...]:
    """That the support under the other parameters holds this one."""
    ends = zip((Ge, Le), ends_of(law.support), strict=True)
    needed = [
        relation(end, substitute(end, renamed), evaluate=False) for relation, end in ends if depends(end, *renamed)
    ]
    return tuple(condition for condition in needed if sign_of(gap(condition), context) not in (0, 1))


def _at_both(result: Boxed, renamed: Mapping[Expr, Expr], example: Example) -> Quantity:
    null = example.problem.null
    if not null:
        return result.general(example)
    return result(example, {renamed[unknown]: value for unknown, value in null.items() if unknown in renamed})


def log_density(formula: Expr, context: Context) -> Expr:
    """That of a mixture cannot be taken apart."""
    return log(formula) if formula.is_Add else tidy(Powers.of(formula, context).log, context)


def _collected(function: Expr, law: Law, context: Context) -> Expr:
    """With a coefficient for each function of x, if that is shorter, as it is not for (x - μ)²."""
    if law.formula.is_Add:
        return function
    terms = {part: neat(coefficient, context) for part, coefficient in collect(function, [law.x], context).items()}
    return min(function, assembled(terms, context), key=lambda form: form.count(law.x))


def _average(board: Board, law: Law, name: Expr, written: Expr, function: Expr) -> tuple[Expr, tuple[Basic, ...]]:
    """Defines the name as the mean of what is written, which is equal to the function."""
    board.claim(written, Sign.EQUAL, function, "entropy.logarithm")
    board.say("entropy.average", x=law.x)
    found = mean(board, replace(law, subjects={function: written}), function)
    with supposed(board, found.conditions):
        recall(board, found)
        board.define(name, found.name, "board.definition")
        board.equals(found.formula, "average.as_found", by_integration())
        board.keep(found.formula)
    return found.formula, found.conditions
