"""The Bayes factor of a point null hypothesis against the prior."""

from sympy import Eq, Expr

from derivations.algebra.powers import Powers
from derivations.errors import OutOfReachError
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.reasons import show_simplified
from derivations.inference.core.solution import Quantity
from derivations.logic.quoted import Quotation
from derivations.phrases import words
from derivations.terms.binding import substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.nodes import At
from derivations.terms.written import Over, plain


def bayes_factor(board: Board, analysis: Analysis, posterior: Posterior, evidence: Expr | None) -> None:
    """B₀₁, which exceeds 1 where the data favour the null. Without ``--null``, all the unknowns are tested."""
    model, names = analysis.model, analysis.names
    if evidence is None:
        board.say("bayes_factor.improper")
        analysis.state("bayes_factor", Quantity(note=words("bayes_factor.improper")))
        return
    tested = [unknown for unknown in model.unknowns if unknown in analysis.tested] or model.unknowns
    nulls = {unknown: names.null(unknown) for unknown in tested}
    board.context = board.context.within(
        {null: model.context.domain_of(u).substituted(nulls) for u, null in nulls.items()}
    )
    board.say("bayes_factor.question", null=tuple(Eq(u, null, evaluate=False) for u, null in nulls.items()))
    name = names.symbol("B_01", "BF_01")
    if len(tested) == len(model.unknowns):
        formula = _ratio_of_evidences(board, name, posterior, evidence, nulls)
    else:
        formula = _ratio_of_densities(board, name, posterior, nulls)
    if isinstance(posterior, ClosedPosterior):
        board.result({name: formula})
    board.say("bayes_factor.meaning", name=name)
    analysis.report("bayes_factor", _for_data, name, formula, nulls, board.context)


def _ratio_of_evidences(
    board: Board, name: Expr, posterior: Posterior, evidence: Expr, nulls: dict[Expr, Expr]
) -> Expr:
    names, likelihood = posterior.analysis.names, posterior.likelihood
    board.rewrite(names.likelihood, likelihood.everywhere)  # the data may rule the null out
    under_null = names.likelihood
    for unknown, null in nulls.items():
        under_null = At(under_null, unknown, null)
    board.define(name, Over(under_null, names.evidence), "bayes_factor.definition")
    formula = substitute(likelihood.everywhere, nulls)
    if not isinstance(posterior, ClosedPosterior):
        board.equals(Over(formula, names.evidence), "bayes_factor.insert")
        return formula / names.evidence
    board.equals(Over(formula, evidence), "bayes_factor.insert")
    formula = (
        Powers.of(formula / plain(evidence), board.context).expr if not likelihood.bounds else formula / plain(evidence)
    )
    show_simplified(board, formula)
    return formula


def _ratio_of_densities(board: Board, name: Expr, posterior: Posterior, nulls: dict[Expr, Expr]) -> Expr:
    """With a nuisance parameter, which keeps under the null the prior that it has given the tested value."""
    model, names = posterior.analysis.model, posterior.analysis.names
    (theta, null), *others = nulls.items()
    if others or model.parents(theta) or posterior.likelihood.bounds or not (after := posterior.marginal(board, theta)):
        raise OutOfReachError(words("bayes_factor.nuisance"))
    board.say("bayes_factor.savage_dickey", theta=theta)
    ratio = Over(names.p(theta, given=(names.data,)), model.factor(theta))
    board.quote(Quotation.SAVAGE_DICKEY, name, Sign.EQUAL, At(ratio, theta, null))
    formula = substitute(Over(after, model.distribution(theta).named), nulls)
    board.equals(formula, "bayes_factor.insert")
    return formula


def _for_data(example: Example, name: Expr, formula: Expr, nulls: dict[Expr, Expr], context: Context) -> Quantity:
    problem = example.problem
    if not (problem.has_data and problem.null):
        general = example.general(formula, context)
        return example.without_value(general, words("bayes_factor.needs_null")) if problem.has_data else general
    at_null = example.given({null: problem.null[unknown] for unknown, null in nulls.items()})
    return at_null.work(name, formula, context, "bayes_factor.label", with_log=True)
