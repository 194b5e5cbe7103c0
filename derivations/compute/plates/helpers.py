"""What NumPy lacks. A printed program holds the source of those that it calls, so each stands alone."""

from typing import Any

import numpy as np


def maximise(objective: Any, starts: Any, ranges: Any) -> Any:
    """The arrays, each within its range, at which the objective is greatest."""
    from scipy.optimize import minimize, root

    sizes = [np.size(start) for start in starts]
    lower, upper = np.repeat(np.array(ranges, dtype=float), sizes, axis=0).T
    above, below = np.isfinite(lower), np.isfinite(upper)
    x = np.concatenate([np.ravel(start) for start in starts])

    def arrays(u: Any) -> Any:  # u is free, and is 0 at the start
        between = lower + (upper - lower) / (1 + (upper - x) / (x - lower) * np.exp(-u))
        beyond = np.where(above, lower + (x - lower) * np.exp(u), upper - (upper - x) * np.exp(u))
        flat = np.select([above & below, above | below], [between, beyond], x + u)
        return [part.reshape(np.shape(s)) for part, s in zip(np.split(flat, np.cumsum(sizes)), starts, strict=False)]

    def loss(u: Any) -> Any:
        return np.nan_to_num(-objective(*arrays(u)), nan=1e300, posinf=1e300)

    def slope(u: Any) -> Any:
        steps = 2e-4 * np.eye(len(u))
        return np.array([8 * (loss(u + h) - loss(u - h)) - loss(u + 2 * h) + loss(u - 2 * h) for h in steps]) / 24e-4

    with np.errstate(all="ignore"):
        rough = minimize(loss, np.zeros(len(x)), jac=slope).x
        # A peak is too flat to give all its digits, but the zero of the slope has them.
        fine = rough - 1 + root(lambda u: slope(rough - 1 + u), np.ones(len(x))).x
        return arrays(fine if loss(fine) <= loss(rough) + 1e-13 * abs(loss(rough)) else rough)


def draw_categorical(rng: Any, p: Any) -> Any:
    """A label from 1 to K for each row of probabilities."""
    return 1 + np.argmax(p.cumsum(axis=-1) > rng.random((*p.shape[:-1], 1)), axis=-1)


def draw_dirichlet(rng: Any, alpha: Any) -> Any:
    """A probability vector for each row."""
    return np.apply_along_axis(rng.dirichlet, -1, alpha)


def draw_normal(rng: Any, mean: Any, cov: Any) -> Any:
    """A vector for each mean and covariance."""
    return mean + np.einsum("...de,...e->...d", np.linalg.cholesky(cov), rng.standard_normal(mean.shape))


def draw_wishart(rng: Any, df: Any, scale: Any) -> Any:
    """A matrix for each scale, by Bartlett's decomposition."""
    size = scale.shape[-1]
    squares = rng.chisquare(np.asarray(df)[..., None] - np.arange(size), scale.shape[:-1])
    triangle = np.tril(rng.standard_normal(scale.shape), -1) + np.sqrt(squares)[..., None] * np.eye(size)
    root = np.linalg.cholesky(scale) @ triangle
    return root @ np.swapaxes(root, -1, -2)
