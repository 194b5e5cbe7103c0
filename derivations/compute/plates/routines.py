"""All that a tree can call, under the names that it has in a printed program."""

import math
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np
from mpmath import fp

from derivations.compute.plates import helpers

SPECIAL = ("betaln", "digamma", "erf", "gammaln", "logsumexp", "multigammaln", "polygamma", "softmax", "xlogy")
_MANY = 2000  # entries, from which on it pays to plan a contraction


def _by_columns(function: Any) -> Callable[..., Any]:
    """The first axis is the long one, and NumPy is several times quicker if that is contiguous."""
    return partial(function, order="F")


def _power(base: Any, exponent: Any) -> Any:
    return np.asarray(base, dtype=float) ** exponent


def _einsum(subscripts: str, *operands: Any) -> Any:
    return np.einsum(subscripts, *operands, optimize=max(map(np.size, operands)) > _MANY)


def _logsumexp(logs: Any, axis: Any = None) -> Any:
    """SciPy's provides for signs and weights, and takes half the time of an iteration."""
    top = np.nan_to_num(np.max(logs, axis=axis, keepdims=True), posinf=0, neginf=0)
    return np.log(np.exp(logs - top).sum(axis=axis)) + np.squeeze(top, axis)


def _inverse(matrices: Any) -> Any:
    """A singular matrix has no inverse, and leaves the others theirs."""
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        return np.array([_inverse(matrix) for matrix in matrices]) if matrices.ndim > 2 else matrices * np.nan


def _special(name: str, for_one: Callable[..., float], *arguments: Any) -> Any:
    """SciPy takes longer to load than a model without arrays takes to run."""
    if not any(map(np.ndim, arguments)) and 1e-300 < arguments[-1] < 1e300:
        return np.float64(for_one(*map(float, arguments)))
    return getattr(import_module("scipy.special"), name)(*arguments)


OPERATORS: dict[tuple[str, int], Callable[..., Any]] = {
    ("-", 1): np.negative,
    ("+", 2): _by_columns(np.add),
    ("-", 2): _by_columns(np.subtract),
    ("*", 2): _by_columns(np.multiply),
    ("/", 2): _by_columns(np.divide),
    ("**", 2): _power,
    ("@", 2): np.matmul,
    ("==", 2): np.equal,
    ("!=", 2): np.not_equal,
    ("<", 2): np.less,
    ("<=", 2): np.less_equal,
    (">", 2): np.greater,
    (">=", 2): np.greater_equal,
}
_GUARDED: dict[str, Callable[..., Any]] = {
    "digamma": partial(_special, "digamma", lambda x: fp.digamma(x + 1) - 1 / x),
    "gammaln": partial(_special, "gammaln", math.lgamma),
    "xlogy": partial(_special, "xlogy", lambda x, y: x * math.log(y)),
    "logsumexp": _logsumexp,
    "np.einsum": _einsum,
    "np.linalg.inv": _inverse,
    "np.pi": lambda: np.pi,
    ".T": np.transpose,
    ".logabsdet": attrgetter("logabsdet"),
}


@cache
def routine(name: str) -> Callable[..., Any]:
    """The names come from the translator, and never from a user."""
    if name in _GUARDED:
        return _GUARDED[name]
    if name.startswith("."):
        return lambda owner, *arguments, **keywords: getattr(owner, name[1:])(*arguments, **keywords)
    home = np if name.startswith("np.") else import_module("scipy.special") if name in SPECIAL else helpers
    found: Callable[..., Any] = attrgetter(name.removeprefix("np."))(home)
    return found
