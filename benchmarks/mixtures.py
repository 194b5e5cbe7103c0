"""Prints the seconds of EM on 100,000 points as JSON: derive's iterations, all of its worked example, and scikit-learn.

Both begin at the same point and take the same number of iterations, and they must end at the same estimate.
"""

import json
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.mixture import GaussianMixture

from derivations.compute.plates.blocks import arrays_of
from derivations.inference.core.problem import pose
from derivations.inference.running.sweeps import EmSweep
from derivations.inference.topics.syllabus import SymbolicSolution
from derivations.teaching.pages.arguments import as_source

POINTS, REPEATS = 100_000, 3
SCALAR = "z_n ~ Categorical(w); x_n ~ Normal(mu[z_n], v[z_n])"
VECTOR = "z_n ~ Categorical(w); x_n ~ MultivariateNormal(mu[z_n], Sigma[z_n])"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start, result = time.perf_counter(), work()
    return time.perf_counter() - start, result


def seconds(components: int, width: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    centres = np.outer(np.arange(components), np.full(width, 5 / np.sqrt(width)))
    x = centres[rng.integers(components, size=POINTS)] + rng.normal(size=(POINTS, width))
    weights, means = np.full(components, 1 / components), np.round(centres + 0.5, 2)
    spread = {"Sigma": np.eye(width)} if width > 1 else {"v": 1}
    start = {name: as_source(value, name) for name, value in {"w": weights, "mu": means.squeeze(), **spread}.items()}
    problem = pose(VECTOR if width > 1 else SCALAR, as_source(x.squeeze(), "data"), start=start)
    derived = SymbolicSolution(problem.model, ["em"])
    whole, worked = timed(lambda: derived.worked(problem))
    em, context = derived.outcome("em"), problem.model.context
    given, state = arrays_of(problem.values, context), arrays_of(problem.state, context)
    theirs = GaussianMixture(
        components,
        tol=0,
        reg_covar=0,
        max_iter=worked.results["em"]["iterations"],
        init_params="random_from_data",  # the cheapest, since the start is given
        weights_init=weights,
        means_init=means,
        precisions_init=np.array([np.eye(width)] * components),
    )
    works = (lambda: EmSweep(em, em.context, given).iteration().run(given, state), lambda: theirs.fit(x))
    ours, reference = np.min([[timed(work)[0] for work in works] for _ in range(REPEATS)], axis=0)
    np.testing.assert_allclose(worked.results["mle"]["mu"].value, theirs.means_.squeeze(), atol=1e-7)
    return {"iterations": float(ours), "whole": whole, "scikit-learn": float(reference)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn does not converge to a tolerance of 0
    print(json.dumps({f"K = {k}, D = {d}": seconds(k, d) for k, d in ((2, 1), (4, 8))}))
