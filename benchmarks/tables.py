"""Writes the tables for the benchmark of matrices into a folder, with the results that NumPy finds for them."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROWS, FEW_ROWS, COLUMNS = 100_000, 200, 20
ALPHA, BETA = 2, 4
RIDGE = "w ~ MultivariateNormal(mean=0, precision=alpha*I); y_n ~ Normal(mean=w^T*x_n, precision=beta); known x, beta"


def least_squares(x: Array, y: Array) -> dict[str, Any]:
    w = np.linalg.lstsq(x, y, rcond=None)[0]
    return {"mle.w.value": w, "mle.sigma.value": np.sqrt(np.mean((y - x @ w) ** 2))}


def normal(x: Array) -> dict[str, Any]:
    return {"mle.mu.value": x.mean(axis=0), "mle.Sigma.value": np.cov(x.T, bias=True)}


def bayesian(x: Array, y: Array) -> dict[str, Any]:
    precision = ALPHA * np.eye(COLUMNS) + BETA * x.T @ x
    mean = BETA * np.linalg.solve(precision, x.T @ y)
    misfit = BETA * np.sum((y - x @ mean) ** 2) + ALPHA * mean @ mean
    constants = COLUMNS * np.log(ALPHA) + ROWS * np.log(BETA / (2 * np.pi))
    evidence = (constants - misfit - np.linalg.slogdet(precision)[1]) / 2
    return {
        "posterior_mean.w.value": mean,
        "posterior.parameters.precision.value": precision,
        "evidence.log_value": evidence,
    }


def logistic(x: Array, y: Array) -> dict[str, Any]:
    w = np.zeros(COLUMNS)
    for _ in range(12):
        mu = 1 / (1 + np.exp(-x @ w))
        w += np.linalg.solve(x.T * (mu * (1 - mu)) @ x, x.T @ (y - mu))
    return {"mle.w.value": w}


def saved(folder: Path, name: str, x: Array, *y: Array) -> list[str]:
    """The names of the whole table and of its first few rows."""
    table, header = np.column_stack([x, *y]), ",".join([f"x{j + 1}" for j in range(COLUMNS)] + ["y"] * len(y))
    for rows in (ROWS, FEW_ROWS):
        np.savetxt(folder / f"{name}{rows}.csv", table[:rows], fmt="%.10g", delimiter=",", header=header, comments="")
    return [f"{name}{rows}.csv" for rows in (ROWS, FEW_ROWS)]


def main(folder: Path) -> None:
    random = np.random.default_rng(0)
    x = (random.normal(size=(ROWS, COLUMNS)) + random.normal(size=(ROWS, 1)) / 2).round(6)
    predictor = x @ random.normal(scale=0.3, size=COLUMNS)
    y = (predictor + random.normal(scale=0.5, size=ROWS)).round(6)
    labels = (random.logistic(size=ROWS) < predictor).astype(float)
    responses, settings = saved(folder, "responses", x, y), ["--set", f"alpha={ALPHA}", "--set", f"beta={BETA}"]
    cases = {
        "least squares": (["y_n ~ Normal(w^T*x_n, sigma^2); known x"], responses, least_squares(x, y)),
        "multivariate normal": (["x ~ MultivariateNormal(mu, Sigma)"], saved(folder, "rows", x), normal(x)),
        "Bayesian regression": ([RIDGE, *settings], responses, bayesian(x, y)),
        "logistic regression": (
            ["y_n ~ Bernoulli(1/(1 + exp(-w^T*x_n))); known x"],
            saved(folder, "labels", x, labels),
            logistic(x, labels),
        ),
    }
    listed = {name: dict(zip(("arguments", "files", "expected"), case, strict=True)) for name, case in cases.items()}
    (folder / "cases.json").write_text(json.dumps(listed, default=np.ndarray.tolist))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
