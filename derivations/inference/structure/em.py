"""EM: the latent variable's conditional, the expected complete log-likelihood, and its maximum."""

from msgspec.structs import replace
from sympy import log

from derivations.compute.plates.algorithms import ExpectationMaximisation
from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.running.em import run_em
from derivations.inference.structure.averaging import Averaging
from derivations.inference.structure.conditionals import derive_conditional
from derivations.inference.structure.counts import Counts
from derivations.inference.structure.factors import free_arguments
from derivations.inference.structure.joint import Joint, require_fixed_supports
from derivations.inference.structure.maximum import maximise_all
from derivations.inference.structure.posterior import log_evidence
from derivations.models.naming import wholes
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.nodes import term, written_out
from derivations.terms.symbols import name_of
from derivations.terms.written import plain


def derive_em(board: Board, analysis: Analysis, joint: Joint) -> ExpectationMaximisation:
    model, names = analysis.model, analysis.names
    require_fixed_supports(model, joint.terms)
    (latent,), theta = (prior.variate for prior in model.priors), wholes(*model.estimated)
    board.say("em.question", z=wholes(latent), theta=theta, complete=joint.name)
    board.say("em.e_step", z=latent, theta=theta)
    derived = derive_conditional(board, analysis, joint, latent, "prime")
    posterior = derived.factor.distribution
    if posterior.family is None:
        raise OutOfReachError(words("em.no_family", z=name_of(latent)))
    board.say("em.likelihood")
    _, log_likelihood = log_evidence(board, analysis, joint, {latent: derived})
    e_step = board.context

    free_arguments(board, posterior)
    board.say("em.freeze", names=tuple(posterior.arguments.values()), theta=theta)
    averaging = Averaging(model, {latent: posterior}, board.context)
    expected = averaging.write(board, joint.logarithm, "averaging.linearity", shown=log(joint.name))
    q = names.function("Q", "F")(*theta)
    board.define(q, term("E", log(joint.name)), "em.q")
    board.keep(expected)

    board.say("em.m_step", q=q)
    successors = {unknown: names.estimate(unknown) for unknown in model.estimated}
    counts = Counts.of(analysis, {latent: posterior.arguments["p"]} if posterior.categories else {})
    m_step = maximise_all(board, analysis, q, expected, successors, counts)
    if m_step.constraints:
        raise OutOfReachError(words("maximum_by_parts.constrained", condition=text(m_step.constraints[0])))
    board.say("em.repeat", theta=tuple(successors.values()))
    context = replace(
        board.context,
        definitions={**e_step.definitions, **board.context.definitions},
        conditions=model.context.conditions,
    )
    em = ExpectationMaximisation(
        derived.factor.instructions,
        m_step.instructions,
        successors,
        plain(written_out(log_likelihood)),
        context,
        posterior,
    )
    analysis.later(run_em, em)
    return em
