"""Groups, Gibbs, EM and mean field against numbers that SciPy computes from the densities alone."""

import json
from itertools import product

import numpy as np
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.integrate import trapezoid
from scipy.special import logsumexp, softmax

from derivations import solve

REAL = np.linspace(-30, 30, 6001)
POSITIVE = np.exp(np.linspace(-25, 8, 3301))


def derived(model, data, show, set=None, start=None):
    return json.loads(solve(model, data, set=set, start=start, show=show).json())["results"]


def parameters(result):
    return {name: np.array(quantity["value"]) for name, quantity in result["parameters"].items()}


def distribution(result, entry=()):
    """A derived conditional or factor, or one entry of it, as SciPy's distribution."""
    given = {name: value[entry] if value.ndim else value for name, value in parameters(result).items()}
    if result["family"] == "Normal":
        return stats.norm(given["mean"], given["var"] ** 0.5 if "var" in given else given["precision"] ** -0.5)
    if result["family"] == "Gamma":
        return stats.gamma(given["shape"], scale=1 / given["rate"])
    assert result["family"] == "InverseGamma"
    return stats.invgamma(given["shape"], scale=given["scale"])


def agree(results, tolerance=1e-5, **truth):
    for name, value in truth.items():
        assert_allclose(results[name]["value"], value, rtol=tolerance, atol=1e-7, err_msg=name)


def argmax(function, *start):
    options = {"xatol": 1e-9, "fatol": 1e-13, "maxfev": 20000, "maxiter": 20000}
    with np.errstate(invalid="ignore"):  # The simplex may try a point outside the domain.
        found = optimize.minimize(lambda point: -function(*point), start, method="Nelder-Mead", options=options)
    assert found.success
    return found.x


def masses(log_density, grid):
    """The probability of each cell of the grid, under a density that need not be normalised."""
    return softmax(log_density + np.log(np.gradient(grid)), axis=-1)


def is_proportional(result, log_density, grid, entry=()):
    expected = masses(log_density, grid)
    assert_allclose(masses(distribution(result, entry).logpdf(grid), grid), expected, atol=1e-5 * expected.max())


def is_conditional(results, log_joint, state, name, grid):
    """Varies each entry of one unknown over the grid, with the rest of the state held."""
    for entry in np.ndindex(np.shape(state[name])):
        varied = np.tile(np.array(state[name], float), (len(grid), 1))
        varied[:, entry[0] if entry else 0] = grid
        rows = {other: np.atleast_2d(value) for other, value in state.items()}
        is_proportional(results[name], log_joint(**rows | {name: varied}), grid, entry)


def total(*terms):
    return sum(term.sum(axis=-1) for term in terms)


def normal(x, mean, variance):
    return stats.norm.logpdf(x, mean, np.sqrt(variance))


def gamma(x, shape, rate):
    return stats.gamma.logpdf(x, shape, scale=1 / rate)


# Several samples and known groups


def test_a_hazard_ratio():
    x, y = [1.2, 0.4, 3.1, 2.2, 0.9], [0.3, 0.8, 0.2, 1.1]
    rate, rho = argmax(lambda rate, rho: total(gamma(x, 1, rate), gamma(y, 1, rho * rate)), 1, 2)
    results = derived("x ~ Exponential(r); y ~ Exponential(rho*r)", {"x": x, "y": y}, "mle")
    agree(results["mle"], r=rate, rho=rho)


def test_a_rate_for_each_group_with_exposures():
    y, t, g = np.array([3, 0, 5, 2, 7, 1]), np.array([1.5, 0.5, 2, 1, 2.5, 3]), np.array([1, 2, 1, 3, 3, 2])
    r = POSITIVE[:, None]
    joints = [total(gamma(r, 2, 1.5), stats.poisson.logpmf(y[g == k], r * t[g == k])) for k in (1, 2, 3)]
    evidence = sum(np.log(trapezoid(np.exp(joint) * POSITIVE, np.log(POSITIVE))) for joint in joints)
    model = "r[k] ~ Gamma(a, b); y_n ~ Poisson(r[g_n]*t_n); known g, t"
    results = derived(model, y, "posterior_mean, evidence", {"a": 2, "b": 1.5, "g": g, "t": t})
    agree(results["posterior_mean"], r=[masses(joint, POSITIVE) @ POSITIVE for joint in joints])
    assert_allclose(results["evidence"]["log_value"], evidence)


# Gibbs sampling


def test_gibbs_for_a_normal_hierarchy():
    y, g = np.array([2.8, 0.8, -0.3, 0.7, -0.1, 1.8, 1.2]), np.array([1, 1, 2, 2, 2, 3, 3])
    state = {"mu": 0.5, "u": 1.5, "theta": [1.6, 0.2, 1.1], "v": 0.8}

    def log_joint(mu, u, theta, v):
        priors = normal(mu, 1, 9), stats.invgamma.logpdf(u, 2, scale=3), stats.invgamma.logpdf(v, 3, scale=1)
        return total(*priors, normal(theta, mu, u), normal(y, theta[:, g - 1], v))

    model = """mu ~ Normal(1, 9); u ~ InverseGamma(2, 3); v ~ InverseGamma(3, 1)
        theta[k] ~ Normal(mu, u); y_n ~ Normal(theta[g_n], v); known g"""
    results = derived(model, y, "gibbs", {"g": g}, state)
    for name, grid in {"mu": REAL, "u": POSITIVE, "theta": REAL, "v": POSITIVE}.items():
        is_conditional(results["gibbs"], log_joint, state, name, grid)


def test_gibbs_for_a_robust_regression():
    y, t = np.array([1.1, 2.3, 2.8, 9.0, 5.2]), np.array([1, 2, 3, 4, 5])
    state = {"b": 1.2, "tau": 0.7, "h": [1, 0.8, 1.3, 0.2, 0.9]}

    def log_joint(b, tau, h):
        return total(normal(b, 0, 4), gamma(tau, 2, 1), gamma(h, 2.5, 2.5), normal(y, b * t, 1 / (h * tau)))

    model = """b ~ Normal(0, 4); tau ~ Gamma(2, 1); h_n ~ Gamma(nu/2, nu/2)
        y_n ~ Normal(mean=b*t_n, precision=h_n*tau); known t, nu"""
    results = derived(model, y, "gibbs", {"t": t, "nu": 5}, state)
    for name, grid in {"b": REAL, "tau": POSITIVE, "h": POSITIVE}.items():
        is_conditional(results["gibbs"], log_joint, state, name, grid)


def test_gibbs_for_a_normal_mixture_with_an_empty_component():
    x, z = np.array([-1.2, -0.4, 2.5, 3.1, 0.3, 2.2]), np.array([1, 1, 3, 3, 1, 3])
    w, state = np.array([0.5, 0.2, 0.3]), {"mu": [-0.5, 1, 2.5], "tau": [1, 0.5, 2]}

    def log_joint(mu, tau):
        return total(gamma(tau, 2, 3), normal(mu, 1, 2 / tau), normal(x, mu[:, z - 1], 1 / tau[:, z - 1]))

    model = """w ~ Dirichlet(alpha); tau[k] ~ Gamma(2, 3); mu[k] ~ Normal(mean=1, precision=tau[k]/2)
        z_n ~ Categorical(w); x_n ~ Normal(mean=mu[z_n], precision=tau[z_n])"""
    results = derived(model, x, "gibbs", {"alpha": [1, 2, 3]}, state | {"w": w, "z": z})["gibbs"]
    is_conditional(results, log_joint, state, "mu", REAL)
    is_conditional(results, log_joint, state, "tau", POSITIVE)
    labels = softmax(np.log(w) + normal(x[:, None], state["mu"], 1 / np.array(state["tau"])), axis=1)
    agree(results["z"]["parameters"], p=labels)
    agree(results["w"]["parameters"], alpha=np.array([1, 2, 3]) + np.bincount(z - 1))


# EM. One step maximises Q numerically, and the end point maximises the marginal likelihood.


def test_em_for_two_coins_with_unequal_numbers_of_tosses():
    x, m = np.array([[5, 9, 8, 2, 7, 1, 13]]).T, np.array([[10, 10, 9, 12, 8, 7, 15]]).T

    def log_joint(w, p_1, p_2):
        return np.log([w, 1 - w]) + stats.binom.logpmf(x, m, [p_1, p_2])

    responsibilities = softmax(log_joint(0.5, 0.4, 0.7), axis=1)
    step = argmax(lambda *point: (responsibilities * log_joint(*point)).sum(), 0.4, 0.3, 0.8)
    end = argmax(lambda *point: logsumexp(log_joint(*point), axis=1).sum(), *step)
    model = "z_n ~ Categorical(w); x_n ~ Binomial(m_n, p[z_n]); known m"
    results = derived(model, x.ravel(), "em", {"m": m.ravel()}, {"w": [0.5, 0.5], "p": [0.4, 0.7]})
    for found, (w, *p) in (results["em"]["step"], step), (results["mle"], end):
        agree(found, w=[w, 1 - w], p=p)


def test_em_for_a_mixture_of_regressions():
    y, t = np.array([[1.3, 5.6, 2.5, 11.4, 5.5, 2.4, 9.6, 1.6]]).T, np.array([[1, 2, 3, 4, 5, 1, 3, 2]]).T

    def log_joint(w, b_1, b_2, v):
        return np.log([w, 1 - w]) + normal(y, t * [b_1, b_2], v)

    responsibilities = softmax(log_joint(0.4, 0.5, 2, 3), axis=1)
    step = argmax(lambda *point: (responsibilities * log_joint(*point)).sum(), 0.4, 1, 3, 0.5)
    end = argmax(lambda *point: logsumexp(log_joint(*point), axis=1).sum(), *step)
    model = "z_n ~ Categorical(w); y_n ~ Normal(b[z_n]*t_n, v); known t"
    results = derived(model, y.ravel(), "em", {"t": t.ravel()}, {"w": [0.4, 0.6], "b": [0.5, 2], "v": 3})
    for found, (w, *b, v) in (results["em"]["step"], step), (results["mle"], end):
        agree(found, w=[w, 1 - w], b=b, v=v)


def test_em_for_a_meta_analysis():
    y, s = np.array([[2.8, -1.5, 0.4, 4.1, 1.0, -0.7]]).T, np.array([[1, 0.5, 0.8, 2, 0.3, 1.2]]).T
    posterior = masses(normal(REAL, 0, 1) + normal(y, REAL, s), REAL).sum(axis=0)
    step = argmax(lambda mu, v: posterior @ normal(REAL, mu, v), 0.5, 1)
    end = argmax(lambda mu, v: normal(y, mu, v + s).sum(), 1, 2)
    model = "u_n ~ Normal(mu, v); y_n ~ Normal(u_n, s_n); known s"
    results = derived(model, y.ravel(), "em", {"s": s.ravel()}, {"mu": 0, "v": 1})
    for found, (mu, v) in (results["em"]["step"], step), (results["mle"], end):
        agree(found, mu=mu, v=v)


def test_em_for_overdispersed_counts():
    y, t = np.array([[0, 7, 2, 15, 1, 4]]).T, np.array([[1, 2, 1.5, 2, 3, 0.5]]).T
    posterior = masses(gamma(POSITIVE, 2, 1) + stats.poisson.logpmf(y, POSITIVE * t), POSITIVE).sum(axis=0)
    step = argmax(lambda a, b: posterior @ gamma(POSITIVE, a, b), 1.5, 0.5)
    end = argmax(lambda a, b: stats.nbinom.logpmf(y, a, b / (b + t)).sum(), 1, 0.3)
    model = "r_n ~ Gamma(a, b); y_n ~ Poisson(r_n*t_n); known t"
    results = derived(model, y.ravel(), "em", {"t": t.ravel()}, {"a": 2, "b": 1})
    for found, (a, b) in (results["em"]["step"], step), (results["mle"], end):
        agree(found, a=a, b=b)


# Mean field. A factor is stationary if it is proportional to exp E[log joint] under the other factors.


def test_mean_field_for_a_slope_with_an_unknown_prior_precision():
    y, t = np.array([0.9, 2.6, 2.7, 4.8]), np.array([1, 2, 3, 4])
    slopes, precisions = np.linspace(-1, 3, 401), POSITIVE[::5]
    b = slopes[:, None]
    log_joint = gamma(precisions, 2, 1) + normal(b, 0, 1 / precisions) + total(normal(y, b * t, 0.5))[:, None]
    evidence = np.log(trapezoid(trapezoid(np.exp(log_joint) * precisions, np.log(precisions)), slopes))
    model = "alpha ~ Gamma(2, 1); b ~ Normal(mean=0, precision=alpha); y_n ~ Normal(b*t_n, 0.5); known t"
    results = derived(model, y, "mean_field, elbo", {"t": t})
    factors = results["mean_field"]
    q_b, q_alpha = distribution(factors["b"]), distribution(factors["alpha"])
    on_b, on_alpha = masses(q_b.logpdf(slopes), slopes), masses(q_alpha.logpdf(precisions), precisions)
    is_proportional(factors["b"], log_joint @ on_alpha, slopes)
    is_proportional(factors["alpha"], on_b @ log_joint, precisions)
    agree(results, elbo=on_b @ log_joint @ on_alpha + q_b.entropy() + q_alpha.entropy())
    assert results["elbo"]["value"] < evidence


def test_mean_field_for_a_mixture_of_waiting_times():
    x, shares = np.array([0.1, 0.3, 6.0, 0.2, 9.5, 14.0]), (np.arange(20000) + 0.5) / 20000
    log_prior, log_x = gamma(POSITIVE, 1.5, 1), gamma(x[:, None], 1, POSITIVE)
    log_prior_w, log_w = stats.beta.logpdf(shares, 2, 3), np.log([shares, 1 - shares])

    def log_marginal(z):
        members = np.eye(2)[list(z)].T
        rates = logsumexp(log_prior + members @ log_x, b=np.gradient(POSITIVE), axis=1)
        return rates.sum() + logsumexp(log_prior_w + members.sum(axis=1) @ log_w, b=1 / len(shares))

    evidence = logsumexp([log_marginal(z) for z in product((0, 1), repeat=len(x))])
    model = "w ~ Dirichlet(alpha); r[k] ~ Gamma(a, b); z_n ~ Categorical(w); x_n ~ Exponential(r[z_n])"
    results = derived(model, x, "mean_field, elbo", {"alpha": [2, 3], "a": 1.5, "b": 1})
    factors = results["mean_field"]
    q_w, q_z = stats.beta(*parameters(factors["w"])["alpha"]), parameters(factors["z"])["p"]
    q_r = [distribution(factors["r"], k) for k in (0, 1)]
    on_w, on_r = masses(q_w.logpdf(shares), shares), np.array([masses(q.logpdf(POSITIVE), POSITIVE) for q in q_r])
    expected = log_w @ on_w + log_x @ on_r.T
    assert_allclose(q_z, softmax(expected, axis=1), atol=1e-5)
    assert_allclose(on_w, masses(log_prior_w + q_z.sum(axis=0) @ log_w, shares), atol=1e-8)
    for k in 0, 1:
        is_proportional(factors["r"], log_prior + q_z[:, k] @ log_x, POSITIVE, k)
    entropy = q_w.entropy() + sum(q.entropy() for q in q_r) + stats.entropy(q_z, axis=1).sum()
    agree(results, elbo=on_w @ log_prior_w + (on_r @ log_prior).sum() + (q_z * expected).sum() + entropy)
    assert results["elbo"]["value"] < evidence


def test_a_table_with_the_most_rows_and_columns_has_the_mean_of_each_cell():
    random = np.random.default_rng(0)
    g, h = (np.tile(np.append(random.integers(1, 1001, 2000), 1000), 2) for _ in "gh")
    y = random.normal(size=len(g)).round(3)
    data = {"y": y, "g": g, "h": h}
    means = derived("y_n ~ Normal(mu[g_n, h_n], 1); known g, h", data, "mle")["mle"]["mu"]["value"]
    assert sum(mean is not None for row in means for mean in row) == len(set(zip(g, h, strict=True)))
    for k, j in zip(g[:50], h[:50], strict=True):
        assert_allclose(means[k - 1][j - 1], y[(g == k) & (h == j)].mean(), atol=1e-12)


def test_a_mixture_of_the_most_components_is_confirmed():
    label = np.arange(3000) % 100
    x = np.random.default_rng(1).poisson(100 * (1 + label) ** 2)
    start = {"lambda": x[:100], "w": 0.01}
    results = derived("z_n ~ Categorical(w); x_n ~ Poisson(lambda[z_n])", x, "em,mle", start=start)
    agree(results["mle"], **{"lambda": np.bincount(label, x) / 30, "w": np.full(100, 0.01)})


def test_a_long_mixture_is_confirmed_where_some_rows_have_no_error_at_all():
    x = (np.random.default_rng(0).normal(size=30_000) + 5 * (np.arange(30_000) % 2)).round(6)
    start = {"mu": [0.5, 5.5], "w": 0.5, "v": 1}
    results = derived("z_n ~ Categorical(w); x_n ~ Normal(mu[z_n], v[z_n])", x, "em,mle", start=start)
    assert_allclose(results["mle"]["mu"]["value"], [0, 5], atol=0.05)
