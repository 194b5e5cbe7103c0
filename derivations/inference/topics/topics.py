"""The topics of a solution in teaching order, what each builds on, and when it applies."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from derivations.families.family import Improper
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.likelihood import derive_likelihood
from derivations.inference.core.problem import Problem
from derivations.inference.core.statement import state_model
from derivations.models.model import Model

if TYPE_CHECKING:
    from derivations.inference.bayes.posterior import Posterior


Method = str | Callable[..., object]


def _loaded(method: Method) -> Callable[..., object]:
    """A model needs few of the methods, so they are named as ``module:function`` and imported on first use."""
    return resolve_name(f"derivations.inference.{method}") if isinstance(method, str) else method


def _without_last(method: Method) -> Method:
    """For a method that follows its last need without taking what that returned."""
    return lambda *arguments: _loaded(method)(*arguments[:-1])


class Topic(Struct, frozen=True):
    """``method`` and ``applies`` take what the topics in ``needs`` returned.

    Where no topics are named, one is derived if the problem is one that it is ``wanted`` for.
    """

    method: Method
    needs: tuple[str, ...] = ()
    applies: Callable[..., object] = lambda analysis, *_: True
    wanted: Callable[[Problem], object] = lambda problem: True

    def derive(self, board: Board, analysis: Analysis, *inputs: object) -> object:
        return _loaded(self.method)(board, analysis, *inputs)


def with_truth(problem: Problem) -> bool:
    return bool(problem.truth)


def with_null(problem: Problem) -> bool:
    return bool(problem.null)


def only_by_name(problem: Problem) -> bool:
    return False


def _is_one_family(analysis: Analysis, posterior: "Posterior", *_: object) -> bool:
    from derivations.inference.bayes.closed import ClosedPosterior

    return isinstance(posterior, ClosedPosterior) and len(posterior.stages) == 1


def _is_continuous(analysis: Analysis, posterior: "Posterior") -> bool:
    return not any(domain.integer or domain.points for domain in posterior.ranges().values())


def _has_two_outcomes(analysis: Analysis, posterior: "Posterior") -> bool:
    return _is_one_family(analysis, posterior) and len(posterior.likelihood.statistics.counts) == 2


def _are_numbers(analysis: Analysis, *_: object) -> bool:
    return not analysis.unknown_categories


def _has_jeffreys_prior(model: Model) -> bool:
    return Improper.JEFFREYS in model.improper_priors.values()


def _observes_a_number(analysis: Analysis, *_: object) -> bool:
    return analysis.model.observation.total is None


_WITHOUT_UNKNOWNS = {
    "model": Topic(lambda board, analysis: state_model(board, analysis.model, analysis.names)),
    "moments": Topic("distributions.moments:moments", ("model",), _observes_a_number, with_truth),
    "mgf": Topic("distributions.moments:moment_generating_function", ("moments",), wanted=with_truth),
    "entropy": Topic("distributions.entropy:entropy", ("moments",), wanted=with_truth),
    "distribution": Topic(
        "distributions.derived:derived_variables", ("model",), lambda analysis, _: analysis.model.derived
    ),
}
_ONE_SAMPLE = {
    **_WITHOUT_UNKNOWNS,
    "kl": Topic(
        "distributions.entropy:divergence", ("entropy",), wanted=lambda problem: problem.truth and problem.null
    ),
    "exponential_family": Topic(
        "distributions.exponential_family:exponential_family", ("model",), _observes_a_number, with_truth
    ),
    "likelihood": Topic(_without_last(derive_likelihood), ("model",)),
    "prior": Topic(
        "bayes.jeffreys:jeffreys_prior", ("likelihood",), lambda analysis, _: _has_jeffreys_prior(analysis.model)
    ),
    "counts": Topic(
        "summaries.counts:probability_of_counts",
        ("likelihood",),
        lambda analysis, likelihood: likelihood.statistics.counts,
    ),
    "mle": Topic("estimation.mle:maximum_likelihood", ("likelihood",)),
    "information": Topic("estimation.information:fisher_information", ("likelihood", "mle")),
    "method_of_moments": Topic(_without_last("classical.matching:method_of_moments"), ("model",), wanted=with_truth),
    "sampling_distribution": Topic(
        "classical.sampling:sampling_distribution", ("likelihood", "mle"), wanted=only_by_name
    ),
    "bias": Topic("classical.error:derive_bias", ("sampling_distribution",), wanted=with_truth),
    "variance": Topic("classical.error:derive_variance", ("sampling_distribution", "bias"), wanted=with_truth),
    "mse": Topic("classical.error:derive_mse", ("sampling_distribution", "bias", "variance"), wanted=with_truth),
    "cramer_rao": Topic("classical.cramer_rao:cramer_rao", ("mle", "information"), wanted=with_truth),
    "tests": Topic("classical.tests:derive_tests", ("mle", "information"), wanted=with_null),
    "confidence_interval": Topic(
        "classical.intervals:confidence_intervals", ("mle", "information", "sampling_distribution"), wanted=with_null
    ),
    "conjugate_prior": Topic(
        "bayes.conjugate_prior:conjugate_prior", ("likelihood",), lambda analysis, _: not analysis.model.priors
    ),
    "posterior": Topic("bayes.rule:derive_posterior", ("likelihood",), lambda analysis, _: analysis.model.priors),
    "posterior_mean": Topic("summaries.moments:posterior_mean", ("posterior",)),
    "posterior_variance": Topic("summaries.moments:posterior_variance", ("posterior", "posterior_mean")),
    "map": Topic("summaries.mode:posterior_mode", ("posterior",)),
    "credible_interval": Topic("summaries.interval:credible_interval", ("posterior",), _is_continuous),
    "shrinkage": Topic("summaries.shrinkage:shrinkage", ("posterior", "posterior_mean", "mle"), _is_one_family),
    "sequential": Topic("summaries.sequential:one_at_a_time", ("posterior",), _is_one_family),
    "evidence": Topic("summaries.evidence:evidence", ("posterior",)),
    "predictive": Topic("summaries.predictive:predictive", ("posterior",)),
    "succession": Topic("summaries.succession:succession", ("posterior", "predictive"), _is_one_family),
    "future": Topic("summaries.predictive:several_more", ("posterior",), _has_two_outcomes),
    "bayes_estimate": Topic(
        "decisions.estimates:bayes_estimates", ("posterior", "posterior_mean", "map"), _are_numbers, only_by_name
    ),
    "bayes_factor": Topic("decisions.bayes_factor:bayes_factor", ("posterior", "evidence"), _are_numbers, with_null),
}
_WITH_LOSS = {
    "bayes_estimate": Topic("decisions.estimates:bayes_estimates", ("posterior", "posterior_mean"), _are_numbers)
}
_AFTER_JEFFREYS = {
    "information": Topic("estimation.information:fisher_information", ("likelihood", "mle", "prior")),
    "posterior": Topic(_without_last("bayes.rule:derive_posterior"), ("likelihood", "prior")),
}
# A topic that is not listed here would take a censored value for an exact one.
_CENSORED_METHODS: dict[str, Method] = {
    "likelihood": "censoring.likelihood:censored_likelihood",
    "information": "censoring.information:observed_information",
}
_FROM_THE_LIKELIHOOD = (
    "model", "mle", "conjugate_prior", "posterior", "posterior_mean", "posterior_variance", "map",
    "credible_interval", "evidence", "predictive", "bayes_estimate", "bayes_factor",
)  # fmt: skip
_CENSORED = {
    name: replace(topic, method=_CENSORED_METHODS.get(name, topic.method))
    for name, topic in _ONE_SAMPLE.items()
    if name in (*_CENSORED_METHODS, *_FROM_THE_LIKELIHOOD)
}
_MATRIX_METHODS: dict[str, Method] = {
    "likelihood": _without_last("matrices.likelihood:derive_likelihood"),
    "posterior": "matrices.posterior:derive_posterior",
    "posterior_mean": "matrices.moments:posterior_mean",
    "posterior_variance": "matrices.moments:posterior_variance",
    "predictive": "matrices.predictive:predictive",
}
_WITH_MATRICES = {
    name: replace(topic, method=_MATRIX_METHODS.get(name, topic.method))
    for name, topic in _ONE_SAMPLE.items()
    if name in (*_MATRIX_METHODS, "model", "mle", "map", "evidence")
}


def _are_independent(analysis: Analysis) -> bool:
    from derivations.inference.structure.posterior import are_independent

    return are_independent(analysis)


def _has_several_priors(analysis: Analysis, *_: object) -> bool:
    return len(analysis.model.priors) > 1


def _has_likelihood(analysis: Analysis, *_: object) -> bool:
    """Whether the observations' own parameters are what is asked for, and no label among them is unknown."""
    return not analysis.model.priors or (_are_independent(analysis) and not _has_unknown_label(analysis))


def _has_posterior(analysis: Analysis, *_: object) -> bool:
    """The posterior of a label is the E step, and is derived there."""
    return _are_independent(analysis) and not (analysis.model.estimated and _has_unknown_label(analysis))


def _has_unknown_label(analysis: Analysis) -> bool:
    return any(analysis.model.variable(prior.variate).support.integer for prior in analysis.model.priors)


_JOINT = Topic(_without_last("structure.joint:derive_joint"), ("model",))
_APPROXIMATIONS = {
    "gibbs": Topic("structure.gibbs:derive_gibbs", ("joint",), _has_several_priors),
    "mean_field": Topic("structure.mean_field:derive_mean_field", ("joint",), _has_several_priors),
    "elbo": Topic("structure.mean_field:derive_bound", ("joint", "mean_field")),
}
_GRAPH = {
    "model": _ONE_SAMPLE["model"],
    "joint": _JOINT,
    "mle": Topic("structure.estimates:maximum_likelihood", ("joint",), _has_likelihood),
    "posterior": Topic("structure.posterior:derive_posterior", ("joint",), _has_posterior),
    "posterior_mean": Topic("structure.posterior:posterior_mean", ("posterior",)),
    "posterior_variance": Topic("structure.posterior:posterior_variance", ("posterior",)),
    "evidence": Topic("structure.posterior:evidence", ("joint", "posterior")),
    **_APPROXIMATIONS,
}
# The E step has the posterior and the evidence, and EM ends at the estimate.
_WITH_EM = {
    **{name: replace(topic, wanted=only_by_name) for name, topic in _GRAPH.items()},
    "em": Topic("structure.em:derive_em", ("joint",)),
    "mle": Topic(lambda *_: None, ("em",)),
}
ALL_TOPICS = tuple({**_ONE_SAMPLE, **_WITH_EM})


def topics_of(model: Model) -> Mapping[str, Topic]:
    """In teaching order."""
    return {**_by_kind(model), **(_WITH_LOSS if model.loss else {})}


def _by_kind(model: Model) -> Mapping[str, Topic]:
    if not model.is_one_sample:
        return _WITH_EM if model.priors and model.estimated else _GRAPH
    if model.censoring is not None:
        return _CENSORED
    if not model.unknowns:
        return _WITHOUT_UNKNOWNS
    if model.improper_priors:
        return _ONE_SAMPLE | (_AFTER_JEFFREYS if _has_jeffreys_prior(model) else {})
    joint = replace(_JOINT, applies=_has_several_priors)
    return {**(_WITH_MATRICES if model.dimensions else _ONE_SAMPLE), "joint": joint, **_APPROXIMATIONS}
