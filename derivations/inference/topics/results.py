"""The topic that yields each result."""

from derivations.inference.core.hypotheses import TESTS

OF_ESTIMATOR = ("bias", "variance", "mse", "cramer_rao")  # which depend on the truth, and on the number of the data
TOPIC_OF = {
    "mle": "mle",
    "standard_error": "information",
    "fisher_information": "information",
    "jeffreys_prior": "information",
    "conjugate_prior": "conjugate_prior",
    "conjugate": "posterior",
    "posterior": "posterior",
    "posterior_mean": "posterior_mean",
    "posterior_variance": "posterior_variance",
    "map": "map",
    "credible_interval": "credible_interval",
    "prior_weight": "shrinkage",
    "evidence": "evidence",
    "evidence_of_counts": "evidence",
    "predictive": "predictive",
    "predictive_family": "predictive",
    "future": "future",
    "future_family": "future",
    "observed_information": "information",
    "bayes_estimate": "bayes_estimate",
    "bayes_factor": "bayes_factor",
    "moments.mean": "moments",
    "moments.variance": "moments",
    "moments.mgf": "mgf",
    "moments.entropy": "entropy",
    "kl": "kl",
    "exponential_family": "exponential_family",
    "distribution.density": "distribution",
    **{name: name for name in ("method_of_moments", *OF_ESTIMATOR)},
    "cramer_rao_attained": "cramer_rao",
    **{f"tests.{test}.{part}": "tests" for test in TESTS for part in ("statistic", "p_value")},
    **{f"confidence_interval.{kind}": "confidence_interval" for kind in ("wald", "exact")},
}
