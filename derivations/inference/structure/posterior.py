"""The posterior of unknowns that the data leave independent, such as one for each group, and what follows from it."""

from collections.abc import Mapping

from sympy import Add, Expr, Product, S, Sum, log

from derivations.algebra.collecting import collect
from derivations.algebra.powers import in_factors
from derivations.compute.plates.algorithms import Factor
from derivations.errors import OutOfReachError
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.reasons import show_simplified
from derivations.inference.core.solution import Result
from derivations.inference.core.statement import stated
from derivations.inference.running.factors import factor_result
from derivations.inference.running.tables import of_logarithm, tabulated
from derivations.inference.structure.averaging import Averaging
from derivations.inference.structure.conditionals import Derived, derive_conditional
from derivations.inference.structure.counts import Counts
from derivations.inference.structure.factors import free_arguments
from derivations.inference.structure.joint import Joint, log_of, over_plates, require_fixed_supports
from derivations.logic.probability import variance_from_moments
from derivations.logic.quoted import Quotation
from derivations.models.naming import wholes
from derivations.phrases import words
from derivations.terms.binding import depends
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import term
from derivations.terms.symbols import name_of
from derivations.terms.written import Factors, Over, plain

Posterior = Mapping[Expr, Derived]


def are_independent(analysis: Analysis) -> bool:
    """Whether the unknowns with priors are so given the data: no density holds two of them."""
    model = analysis.model
    random = {prior.variate for prior in model.priors}
    return bool(random) and all(len(random & {v.name, *model.parents(v.name)}) < 2 for v in model.nodes)


def derive_posterior(board: Board, analysis: Analysis, joint: Joint) -> Posterior:
    unknowns = [prior.variate for prior in analysis.model.priors]
    board.say("posterior.question", theta=wholes(*unknowns))
    if len(unknowns) > 1:
        board.say("groups.independent")
    posterior = {unknown: derive_conditional(board, analysis, joint, unknown, "prime") for unknown in unknowns}
    families = [
        (derived.factor.distribution.family, analysis.model.distribution(u)) for u, derived in posterior.items()
    ]
    is_conjugate = all(family is not None and family is getattr(prior, "family", None) for family, prior in families)
    analysis.state("conjugate", is_conjugate or None)
    analysis.report("posterior", _summary, {unknown: derived.factor for unknown, derived in posterior.items()})
    return posterior


def _summary(example: Example, factors: Mapping[Expr, Factor]) -> Result:
    results = {name_of(unknown): factor_result(example, factor) for unknown, factor in factors.items()}
    if len(results) == 1:
        return next(iter(results.values()))
    families = (factor.distribution.family for factor in factors.values())
    return {"family": "-".join(family.name if family else "?" for family in families), "factors": results}


def posterior_mean(board: Board, analysis: Analysis, posterior: Posterior) -> None:
    averaging, means = _averaging(board, analysis, posterior), {}
    for unknown in posterior:
        board.say("groups.mean", theta=unknown)
        means[unknown] = term("E", unknown), _moment(board, averaging, unknown)
        board.result(dict([means[unknown]]))
    analysis.report("posterior_mean", _tables, means, _attached(board, posterior), "posterior_mean.label")


def posterior_variance(board: Board, analysis: Analysis, posterior: Posterior) -> None:
    averaging, variances = _averaging(board, analysis, posterior), {}
    for unknown, derived in posterior.items():
        name = term("Var", unknown)
        board.say("posterior_variance.question", theta=unknown)
        if isinstance(unknown, Matrix):
            if unknown.shape[1] != 1:
                raise OutOfReachError(words("matrix_moments.no_covariance", theta=name_of(unknown)))
            board.quote(
                Quotation.FAMILY_MOMENT, name, Sign.EQUAL, value := plain(derived.factor.distribution.positional[1])
            )
        else:
            mean, square = (_moment(board, averaging, unknown**power) for power in (1, 2))
            board.by(variance_from_moments(name, board.context), "posterior_variance.identity")
            show_simplified(board, value := in_factors(square - mean**2, board.context))
            board.keep(value)
        variances[unknown] = name, value
        board.result({name: value})
    analysis.report("posterior_variance", _tables, variances, _attached(board, posterior), "posterior_variance.label")


def evidence(board: Board, analysis: Analysis, joint: Joint, posterior: Posterior) -> None:
    require_fixed_supports(analysis.model, joint.terms)
    board.say("groups.evidence")
    name, value = log_evidence(board, analysis, joint, posterior)
    board.result({log(name): value})
    analysis.report("evidence", of_logarithm, name, value, board.context, "evidence.label")


def log_evidence(board: Board, analysis: Analysis, joint: Joint, posterior: Posterior) -> tuple[Expr, Expr]:
    """p(D), and its logarithm. Bayes' formula holds at every value of the unknowns, which therefore cancel."""
    model, context, counts = analysis.model, board.context, Counts.of(analysis)
    densities = {u: derived.factor.distribution for u, derived in posterior.items()}
    if not all(density.family for density in densities.values()):
        raise OutOfReachError(words("groups.no_family"))
    name = model.p(model.data, given=joint.name.given)
    logarithms = [over_plates(Sum, log_of(d.formula, context), model.variable(u).plates) for u, d in densities.items()]
    (label, first), *rest = posterior.items()
    if (weighing := first.conditional.weighing) and not rest:
        others = Add(*(term for term in joint.terms.values() if not depends(term, label)))
        value = others + over_plates(Sum, log(weighing.mass), model.variable(label).plates)
    else:
        constants = collect(joint.logarithm - Add(*logarithms), list(posterior), context)
        value = counts.named(constants.get(S.One, S.Zero))
    counts.introduce(board, value)
    board.by(
        stated(
            name,
            Over(
                joint.name,
                Factors(*(over_plates(Product, d.named, model.variable(u).plates) for u, d in densities.items())),
            ),
            board.context,
        ),
        "square.bayes_formula",
    )
    board.claim(log(name), Sign.EQUAL, value, words("square.cancels", theta=wholes(*posterior)))
    return name, value


def _averaging(board: Board, analysis: Analysis, posterior: Posterior) -> Averaging:
    factors = {unknown: derived.factor.distribution for unknown, derived in posterior.items()}
    if not all(factor.family for factor in factors.values()):
        raise OutOfReachError(words("groups.no_family"))
    for factor in factors.values():
        free_arguments(board, factor)
    return Averaging(analysis.model, factors, board.context)


def _moment(board: Board, averaging: Averaging, statistic: Expr) -> Expr:
    value, name = averaging.mean(statistic), term("E", statistic)
    if isinstance(statistic, Matrix):
        board.quote(Quotation.FAMILY_MOMENT, name, Sign.EQUAL, value)
    elif name not in board.context.definitions:
        averaging.write_statistic(board, name)
    return value


def _attached(board: Board, posterior: Posterior) -> Context:
    """The context in which the posterior's arguments are those of the data again."""
    context = board.context
    for derived in posterior.values():
        context = context.joined(derived.factor.context)
    return context


def _tables(example: Example, results: Mapping[Expr, tuple[Expr, Expr]], context: Context, label: str) -> Result:
    return {name_of(u): tabulated(example, name, value, context, label) for u, (name, value) in results.items()}
