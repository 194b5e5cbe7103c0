"""The topics of a solution in teaching order, what each builds on, and when it applies."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from derivations.families.family import Improper
from derivations.inference.bayes.closed import ClosedPosterior
from derivations.inference.bayes.conjugate_prior import conjugate_prior
from derivations.inference.bayes.jeffreys import jeffreys_prior
from derivations.inference.bayes.posterior import Posterior
from derivations.inference.bayes.rule import derive_posterior
from derivations.inference.censoring.information import observed_information
from derivations.inference.censoring.likelihood import censored_likelihood
from derivations.inference.classical import error
from derivations.inference.classical.cramer_rao import cramer_rao
from derivations.inference.classical.intervals import confidence_intervals
from derivations.inference.classical.matching import method_of_moments
from derivations.inference.classical.sampling import sampling_distribution
from derivations.inference.classical.tests import derive_tests
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.likelihood import derive_likelihood
from derivations.inference.core.problem import Problem
from derivations.inference.core.statement import state_model
from derivations.inference.decisions.bayes_factor import bayes_factor
from derivations.inference.decisions.estimates import bayes_estimates
from derivations.inference.distributions import moments as distributions
from derivations.inference.distributions.derived import derived_variables
from derivations.inference.distributions.entropy import divergence, entropy
from derivations.inference.distributions.exponential_family import exponential_family
from derivations.inference.estimation.information import fisher_information
from derivations.inference.estimation.mle import maximum_likelihood
from derivations.inference.matrices import likelihood as matrix_likelihood
from derivations.inference.matrices import moments as matrix_moments
from derivations.inference.matrices import posterior as matrix_posterior
from derivations.inference.matrices import predictive as matrix_predictive
from derivations.inference.structure import estimates as groups_mle
from derivations.inference.structure import posterior as groups
from derivations.inference.structure.em import derive_em
from derivations.inference.structure.gibbs import derive_gibbs
from derivations.inference.structure.joint import derive_joint
from derivations.inference.structure.mean_field import derive_bound, derive_mean_field
from derivations.inference.structure.posterior import are_independent
from derivations.inference.summaries import moments, predictive
from derivations.inference.summaries.counts import probability_of_counts
from derivations.inference.summaries.evidence import evidence
from derivations.inference.summaries.interval import credible_interval
from derivations.inference.summaries.mode import posterior_mode
from derivations.inference.summaries.sequential import one_at_a_time
from derivations.inference.summaries.shrinkage import shrinkage
from derivations.inference.summaries.succession import succession
from derivations.models.model import Model


@dataclass(frozen=True)
class Topic:
    """``method`` and ``applies`` take what the topics in ``needs`` returned.

    Where no topics are named, one is derived if the problem is one that it is ``wanted`` for.
    """

    method: Callable[..., object]
    needs: tuple[str, ...] = ()
    applies: Callable[..., object] = lambda analysis, *_: True
    wanted: Callable[[Problem], object] = lambda problem: True


def with_truth(problem: Problem) -> bool:
    return bool(problem.truth)


def with_null(problem: Problem) -> bool:
    return bool(problem.null)


def only_by_name(problem: Problem) -> bool:
    return False


def _is_one_family(analysis: Analysis, posterior: Posterior, *_: object) -> bool:
    return isinstance(posterior, ClosedPosterior) and len(posterior.stages) == 1


def _is_continuous(analysis: Analysis, posterior: Posterior) -> bool:
    return not any(domain.integer or domain.points for domain in posterior.ranges().values())


def _has_two_outcomes(analysis: Analysis, posterior: Posterior) -> bool:
    return _is_one_family(analysis, posterior) and len(posterior.likelihood.statistics.counts) == 2


def _are_numbers(analysis: Analysis, *_: object) -> bool:
    return not analysis.unknown_categories


def _has_jeffreys_prior(model: Model) -> bool:
    return Improper.JEFFREYS in model.improper_priors.values()


def _observes_a_number(analysis: Analysis, *_: object) -> bool:
    return analysis.model.observation.total is None


_WITHOUT_UNKNOWNS = {
    "model": Topic(lambda board, analysis: state_model(board, analysis.model, analysis.names)),
    "moments": Topic(distributions.moments, ("model",), _observes_a_number, with_truth),
    "mgf": Topic(distributions.moment_generating_function, ("moments",), wanted=with_truth),
    "entropy": Topic(entropy, ("moments",), wanted=with_truth),
    "distribution": Topic(derived_variables, ("model",), lambda analysis, _: analysis.model.derived),
}
_ONE_SAMPLE = {
    **_WITHOUT_UNKNOWNS,
    "kl": Topic(divergence, ("entropy",), wanted=lambda problem: problem.truth and problem.null),
    "exponential_family": Topic(exponential_family, ("model",), _observes_a_number, with_truth),
    "likelihood": Topic(lambda board, analysis, _: derive_likelihood(board, analysis), ("model",)),
    "prior": Topic(jeffreys_prior, ("likelihood",), lambda analysis, _: _has_jeffreys_prior(analysis.model)),
    "counts": Topic(probability_of_counts, ("likelihood",), lambda analysis, likelihood: likelihood.statistics.counts),
    "mle": Topic(maximum_likelihood, ("likelihood",)),
    "information": Topic(fisher_information, ("likelihood", "mle")),
    "method_of_moments": Topic(
        lambda board, analysis, _: method_of_moments(board, analysis), ("model",), wanted=with_truth
    ),
    "sampling_distribution": Topic(sampling_distribution, ("likelihood", "mle"), wanted=only_by_name),
    "bias": Topic(error.derive_bias, ("sampling_distribution",), wanted=with_truth),
    "variance": Topic(error.derive_variance, ("sampling_distribution", "bias"), wanted=with_truth),
    "mse": Topic(error.derive_mse, ("sampling_distribution", "bias", "variance"), wanted=with_truth),
    "cramer_rao": Topic(cramer_rao, ("mle", "information"), wanted=with_truth),
    "tests": Topic(derive_tests, ("mle", "information"), wanted=with_null),
    "confidence_interval": Topic(
        confidence_intervals, ("mle", "information", "sampling_distribution"), wanted=with_null
    ),
    "conjugate_prior": Topic(conjugate_prior, ("likelihood",), lambda analysis, _: not analysis.model.priors),
    "posterior": Topic(derive_posterior, ("likelihood",), lambda analysis, _: analysis.model.priors),
    "posterior_mean": Topic(moments.posterior_mean, ("posterior",)),
    "posterior_variance": Topic(moments.posterior_variance, ("posterior", "posterior_mean")),
    "map": Topic(posterior_mode, ("posterior",)),
    "credible_interval": Topic(credible_interval, ("posterior",), _is_continuous),
    "shrinkage": Topic(shrinkage, ("posterior", "posterior_mean", "mle"), _is_one_family),
    "sequential": Topic(one_at_a_time, ("posterior",), _is_one_family),
    "evidence": Topic(evidence, ("posterior",)),
    "predictive": Topic(predictive.predictive, ("posterior",)),
    "succession": Topic(succession, ("posterior", "predictive"), _is_one_family),
    "future": Topic(predictive.several_more, ("posterior",), _has_two_outcomes),
    "bayes_estimate": Topic(bayes_estimates, ("posterior", "posterior_mean", "map"), _are_numbers, only_by_name),
    "bayes_factor": Topic(bayes_factor, ("posterior", "evidence"), _are_numbers, with_null),
}
_WITH_LOSS = {"bayes_estimate": Topic(bayes_estimates, ("posterior", "posterior_mean"), _are_numbers)}
_AFTER_JEFFREYS = {
    "information": Topic(fisher_information, ("likelihood", "mle", "prior")),
    "posterior": Topic(lambda board, analysis, of, _: derive_posterior(board, analysis, of), ("likelihood", "prior")),
}
# A topic that is not listed here would take a censored value for an exact one.
_CENSORED_METHODS: dict[str, Callable[..., object]] = {
    "likelihood": censored_likelihood,
    "information": observed_information,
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
_MATRIX_METHODS: dict[str, Callable[..., object]] = {
    "likelihood": lambda board, analysis, _: matrix_likelihood.derive_likelihood(board, analysis),
    "posterior": matrix_posterior.derive_posterior,
    "posterior_mean": matrix_moments.posterior_mean,
    "posterior_variance": matrix_moments.posterior_variance,
    "predictive": matrix_predictive.predictive,
}
_WITH_MATRICES = {
    name: replace(topic, method=_MATRIX_METHODS.get(name, topic.method))
    for name, topic in _ONE_SAMPLE.items()
    if name in (*_MATRIX_METHODS, "model", "mle", "map", "evidence")
}


def _has_several_priors(analysis: Analysis, *_: object) -> bool:
    return len(analysis.model.priors) > 1


def _has_likelihood(analysis: Analysis, *_: object) -> bool:
    """Whether the observations' own parameters are what is asked for, and no label among them is unknown."""
    return not analysis.model.priors or (are_independent(analysis) and not _has_unknown_label(analysis))


def _has_posterior(analysis: Analysis, *_: object) -> bool:
    """The posterior of a label is the E step, and is derived there."""
    return are_independent(analysis) and not (analysis.model.estimated and _has_unknown_label(analysis))


def _has_unknown_label(analysis: Analysis) -> bool:
    return any(analysis.model.variable(prior.variate).support.integer for prior in analysis.model.priors)


_JOINT = Topic(lambda board, analysis, _: derive_joint(board, analysis), ("model",))
_APPROXIMATIONS = {
    "gibbs": Topic(derive_gibbs, ("joint",), _has_several_priors),
    "mean_field": Topic(derive_mean_field, ("joint",), _has_several_priors),
    "elbo": Topic(derive_bound, ("joint", "mean_field")),
}
_GRAPH = {
    "model": _ONE_SAMPLE["model"],
    "joint": _JOINT,
    "mle": Topic(groups_mle.maximum_likelihood, ("joint",), _has_likelihood),
    "posterior": Topic(groups.derive_posterior, ("joint",), _has_posterior),
    "posterior_mean": Topic(groups.posterior_mean, ("posterior",)),
    "posterior_variance": Topic(groups.posterior_variance, ("posterior",)),
    "evidence": Topic(groups.evidence, ("joint", "posterior")),
    **_APPROXIMATIONS,
}
# The E step has the posterior and the evidence, and EM ends at the estimate.
_WITH_EM = {
    **{name: replace(topic, wanted=only_by_name) for name, topic in _GRAPH.items()},
    "em": Topic(derive_em, ("joint",)),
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
