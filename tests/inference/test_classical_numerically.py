"""Exercises from a first course in mathematical statistics, against SciPy's quadrature, enumeration and search."""

import json

import numpy as np
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats

from derivations import solve


def derived(model, show, data=None, **options):
    return json.loads(solve(model, data, show=show, **options).json())["results"]


def agree(results, **truth):
    for name, value in truth.items():
        assert results[name]["value"] is not None, results[name]
        assert_allclose(results[name]["value"], value, rtol=1e-5, atol=1e-7, err_msg=name)


def is_declined(result):
    return result["value"] is None and bool(result["note"])


def area(function, lower=0, upper=np.inf):
    return integrate.quad(function, lower, upper, epsabs=0, epsrel=1e-9)[0]


def argmax(function, lower, upper):
    options = {"xatol": 1e-10}
    return optimize.minimize_scalar(lambda point: -function(point), bounds=(lower, upper), options=options).x


def slope(function, point, step=1e-5):
    return (function(point + step) - function(point - step)) / (2 * step)


def has_errors(results, name, truth, first_moment, second_moment):
    bias, variance = first_moment - truth, second_moment - first_moment**2
    agree(results["bias"], **{name: bias})
    agree(results["variance"], **{name: variance})
    agree(results["mse"], **{name: variance + bias**2})


def has_statistics(tests, **statistics):
    for name, statistic in statistics.items():
        agree(tests[name], statistic=statistic, p_value=stats.chi2.sf(statistic, 1))


# Moments and divergences


def test_the_moments_of_a_maxwell_speed():
    speed = stats.maxwell(scale=1.5)
    model = "x ~ density(sqrt(2/pi)*x^2*exp(-x^2/(2*a^2))/a^3) on x > 0; a > 0"
    results = derived(model, "moments,entropy", truth={"a": 1.5})
    agree(results["moments"], mean=speed.mean(), variance=speed.var(), entropy=speed.entropy())


def test_a_lomax_with_a_mean_but_no_variance_or_generating_function():
    claim = stats.lomax(1.5, scale=2)
    moments = derived("x ~ Lomax(a, 2)", "moments,mgf", truth={"a": 1.5}, at=0.1)["moments"]
    agree(moments, mean=claim.mean())
    assert np.isinf(claim.var())
    assert is_declined(moments["variance"])
    assert is_declined(moments["mgf"])


def test_the_generating_function_of_a_negative_binomial_ends_at_its_pole():
    k = np.arange(600)
    mgf = stats.nbinom.pmf(k, 3, 0.4) @ np.exp(0.3 * k)
    model, truth = "x ~ NegativeBinomial(3, p)", {"p": 0.4}
    agree(derived(model, "mgf", truth=truth, at=0.3)["moments"], mgf=mgf)
    assert is_declined(derived(model, "mgf", truth=truth, at=0.8)["moments"]["mgf"])  # 0.6 exp(0.8) > 1


def test_the_divergence_between_two_rayleighs():
    p, q = stats.rayleigh(scale=1.2), stats.rayleigh(scale=2)
    kl = area(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)))
    agree(derived("x ~ Rayleigh(s)", "kl", truth={"s": 1.2}, null={"s": 2}), kl=kl)


def test_the_divergence_between_two_paretos_is_finite_in_one_direction():
    p, q = stats.pareto(3, scale=2), stats.pareto(3, scale=1)
    kl = area(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), 2)
    agree(derived("x ~ Pareto(m, 3)", "kl", truth={"m": 2}, null={"m": 1}), kl=kl)
    assert is_declined(derived("x ~ Pareto(m, 3)", "kl", truth={"m": 1}, null={"m": 2})["kl"])


# Derived variables


def test_a_square_that_is_two_to_one_on_part_of_its_range():
    def cdf(y):
        return area(lambda x: 2 * (x + 1) / 9, max(-1, -(y**0.5)), y**0.5)

    for y in (0.5, 2.5):
        density = slope(cdf, y)
        results = derived("x ~ density(2*(x + 1)/9) on -1 < x < 2; y = x^2", "distribution", at=y)
        agree(results["distribution"]["y"], density=density)


def test_the_first_failure_among_four_weibulls():
    density = -slope(lambda m: stats.weibull_min.sf(m, 3, scale=2) ** 4, 1.1)
    results = derived("x ~ Weibull(3, b); m = min(x)", "distribution", [1, 2, 3, 1.5], truth={"b": 2}, at=1.1)
    agree(results["distribution"]["m"], density=density)


def test_the_largest_of_three_geometric_counts():
    counts = np.indices((4, 4, 4)) + 1
    chance = stats.geom.pmf(counts, 0.3).prod(axis=0)[counts.max(axis=0) == 4].sum()
    results = derived("x ~ Geometric(p); m = max(x)", "distribution", [1, 5, 2], truth={"p": 0.3}, at=4)
    agree(results["distribution"]["m"], density=chance)


# Estimators


def test_matching_two_moments_of_a_beta():
    x = np.array([0.21, 0.45, 0.33, 0.72, 0.15, 0.5])
    a, b = optimize.fsolve(lambda shapes: np.subtract(stats.beta.stats(*shapes), [x.mean(), x.var()]), [2, 3])
    agree(derived("x ~ Beta(a, b)", "method_of_moments", x.tolist())["method_of_moments"], a=a, b=b)


def test_no_moment_can_be_matched_where_the_mean_is_infinite():
    model = "x ~ density(theta/x^2) on x > theta; theta > 0"
    assert is_declined(derived(model, "method_of_moments", [2.5, 3, 7.1, 4])["method_of_moments"]["theta"])


def test_the_errors_of_a_maximum_that_has_no_cramer_rao_bound():
    def moment(k):
        return area(lambda m: m**k * slope(lambda t: (t / 2) ** (3 * 4), m), 0, 2)

    moments = moment(1), moment(2)
    model = "x ~ density(3*x^2/theta^3) on 0 < x < theta; theta > 0"
    results = derived(model, "bias,variance,mse,cramer_rao", [0.9, 1.7, 1.2, 1.9], truth={"theta": 2})
    has_errors(results, "theta", 2, *moments)
    assert is_declined(results["cramer_rao"]["theta"])


def test_a_pareto_shape_from_two_observations_has_a_bias_but_no_variance():
    bias = area(lambda s: 2 / s * stats.gamma.pdf(s, 2, scale=1 / 3)) - 3  # s is the sum of the logarithms.
    information = stats.pareto(3).expect(lambda x: slope(lambda a: stats.pareto.logpdf(x, a), 3) ** 2)
    results = derived("x ~ Pareto(1, a)", "bias,variance,mse,cramer_rao", [1.4, 2.2], truth={"a": 3})
    agree(results["bias"], a=bias)
    agree(results["cramer_rao"], a=1 / (2 * information))
    assert is_declined(results["variance"]["a"])
    assert is_declined(results["mse"]["a"])


def test_the_errors_of_an_allele_frequency_whose_square_is_observed():
    k = np.arange(6)
    chances, estimates = stats.binom.pmf(k, 5, 0.6**2), np.sqrt(k / 5)
    model = "x ~ Bernoulli(q^2); 0 < q < 1"
    results = derived(model, "bias,variance,mse,cramer_rao", [1, 0, 0, 1, 0], truth={"q": 0.6})
    has_errors(results, "q", 0.6, chances @ estimates, chances @ estimates**2)
    agree(results["cramer_rao"], q=1 / (chances @ slope(lambda q: stats.binom.logpmf(k, 5, q**2), 0.6) ** 2))


# Tests and intervals


def test_three_tests_and_two_intervals_for_a_weibull_of_known_shape():
    x = np.array([0.8, 1.3, 0.5, 1.1, 1.6])

    def log_density(x, theta):
        return stats.weibull_min.logpdf(x, 3, scale=theta ** (1 / 3))

    def likelihood(theta):
        return log_density(x, theta).sum()

    def information(theta):
        return 5 * area(lambda x: np.exp(log_density(x, theta)) * slope(lambda t: log_density(x, t), theta) ** 2, 0, 8)

    best = argmax(likelihood, 0.1, 10)
    exact = [optimize.brentq(lambda t, p=p: stats.gamma.sf(sum(x**3), 5, scale=t) - p, 0.1, 50) for p in (0.025, 0.975)]
    model = "x ~ density(3*x^2*exp(-x^3/theta)/theta) on x > 0; theta > 0"
    results = derived(model, "tests,confidence_interval", x.tolist(), null={"theta": 1})
    has_statistics(
        results["tests"],
        likelihood_ratio=2 * (likelihood(best) - likelihood(1)),
        wald=information(best) * (best - 1) ** 2,
        score=slope(likelihood, 1) ** 2 / information(1),
    )
    agree(results["confidence_interval"]["wald"], theta=stats.norm.interval(0.95, best, information(best) ** -0.5))
    agree(results["confidence_interval"]["exact"], theta=exact)


def test_a_guarantee_time_has_an_exact_interval_but_no_chi_squared_p_value():
    x = np.array([2.4, 3.1, 2.15, 4.0, 2.8])
    statistic = 2 * (stats.expon.logpdf(x, x.min(), 0.5) - stats.expon.logpdf(x, 2, 0.5)).sum()
    exact = [optimize.brentq(lambda t, p=p: stats.expon.sf(x.min(), t, 0.5) ** 5 - p, 0, 3) for p in (0.025, 0.975)]
    model = "x ~ density(2*exp(-2*(x - theta))) on x > theta"
    results = derived(model, "tests,confidence_interval", x.tolist(), null={"theta": 2})
    agree(results["tests"]["likelihood_ratio"], statistic=statistic)
    agree(results["confidence_interval"]["exact"], theta=exact)
    assert is_declined(results["tests"]["likelihood_ratio"]["p_value"])
    assert is_declined(results["confidence_interval"]["wald"]["theta"])


def test_whether_a_gamma_is_exponential_with_the_rate_as_a_nuisance():
    x = np.array([1.9, 0.7, 2.8, 1.4, 3.9, 2.2, 1.1])

    def likelihood(x, a, b):
        return stats.gamma.logpdf(x, a, scale=1 / b).sum()

    def scores(x, a, b):
        return np.array([slope(lambda a: likelihood(x, a, b), a), slope(lambda b: likelihood(x, a, b), b)])

    def variance_of_shape(a, b):
        def weighted(x):
            return np.outer(scores(x, a, b), scores(x, a, b)) * np.exp(likelihood(x, a, b))

        return np.linalg.inv(7 * integrate.quad_vec(lambda u: weighted(np.exp(u)) * np.exp(u), -25, 5, epsrel=1e-7)[0])[
            0, 0
        ]

    a, _, scale = stats.gamma.fit(x, floc=0)
    rate = argmax(lambda b: likelihood(x, 1, b), 0.01, 10)
    statistics = {
        "likelihood_ratio": 2 * (likelihood(x, a, 1 / scale) - likelihood(x, 1, rate)),
        "wald": (a - 1) ** 2 / variance_of_shape(a, 1 / scale),
        "score": scores(x, 1, rate)[0] ** 2 * variance_of_shape(1, rate),
    }
    has_statistics(derived("x ~ Gamma(a, b)", "tests", x.tolist(), null={"a": 1})["tests"], **statistics)


# Priors, decisions and censoring


def test_a_geometric_under_its_jeffreys_prior_has_estimates_but_no_bayes_factor():
    x, k = [3, 1, 6, 2], np.arange(1, 4000)

    def kernel(p):
        information = stats.geom.pmf(k, p) @ (1 / p - (k - 1) / (1 - p)) ** 2
        return information**0.5 * stats.geom.pmf(x, p).prod()

    total = area(kernel, 0.003, 1)
    mean = area(lambda p: p * kernel(p), 0.003, 1) / total
    median = optimize.brentq(lambda p: area(kernel, 0.003, p) - total / 2, 0.1, 0.9, xtol=1e-8)
    results = derived("p ~ Jeffreys(); x ~ Geometric(p)", "bayes_estimate,bayes_factor", x, null={"p": 0.5})
    agree(results["bayes_estimate"]["squared"], p=mean)
    agree(results["bayes_estimate"]["absolute"], p=median)
    agree(results["bayes_estimate"]["zero_one"], p=argmax(kernel, 0.01, 0.99))
    assert is_declined(results["bayes_factor"])


def test_a_flat_prior_on_the_end_of_a_uniform_leaves_a_median_but_no_finite_squared_loss():
    def kernel(theta):
        return stats.uniform.pdf([1.2, 3.4, 2.0], 0, theta).prod()

    median = optimize.brentq(lambda theta: area(kernel, 3.4, theta) - area(kernel, 3.4) / 2, 3.5, 20)
    estimates = derived("theta ~ Flat(); x ~ Uniform(0, theta)", "bayes_estimate", [1.2, 3.4, 2.0])["bayes_estimate"]
    agree(estimates["absolute"], theta=median)
    agree(estimates["zero_one"], theta=3.4)
    assert is_declined(estimates["squared"]["theta"])  # The posterior falls as 1/theta^3.


def test_a_precautionary_loss_and_a_bayes_factor_for_a_typed_density():
    x = [0.4, 1.3, 0.2, 2.5]

    def joint(theta):
        return stats.gamma.pdf(theta, 3, scale=1 / 2) * np.exp(stats.lomax.logpdf(x, theta).sum())

    moments = [area(lambda theta, k=k: theta**k * joint(theta)) for k in range(3)]
    best = argmax(lambda d: -(moments[2] - 2 * d * moments[1] + d**2 * moments[0]) / d, 0.1, 10)
    model = "theta ~ Gamma(3, 2); x ~ density(theta/(1 + x)^(theta + 1)) on x > 0; loss(theta, d) = (theta - d)^2/d"
    results = derived(model, "bayes_estimate,bayes_factor", x, null={"theta": 1})
    agree(results["bayes_estimate"]["stated"], theta=best)
    agree(results, bayes_factor=stats.lomax.pdf(x, 1).prod() / moments[0])


def test_censored_waiting_times_in_whole_cycles():
    def likelihood(p):
        return stats.geom.pmf([2, 1, 5], p).prod() * stats.geom.sf([4, 6], p).prod()

    def joint(p):
        return stats.beta.pdf(p, 2, 3) * likelihood(p)

    best, evidence = argmax(likelihood, 0, 1), area(joint, 0, 1)
    mean = area(lambda p: p * joint(p), 0, 1) / evidence
    model = "p ~ Beta(2, 3); x ~ Geometric(p)"
    results = derived(model, "mle,bayes_estimate,bayes_factor", "2,>4,1,5,>6", null={"p": 0.25})
    agree(results["mle"], p=best)
    agree(results["bayes_estimate"]["squared"], p=mean)
    agree(results, bayes_factor=likelihood(0.25) / evidence)
