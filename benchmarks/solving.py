"""The benchmarks of `derive solve`."""

import json
import math
import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from timing import DERIVE, HERE, IMPORT_SYMPY, Figure, best, lines_of, ratio, reply, require


def require_results(*command: object) -> None:
    """Every estimate has a formula or a number."""
    results = reply(*command)["results"]
    quantities = [each for topic in ("mle", "posterior_mean") for each in results.get(topic, {}).values()]
    is_solved = all(each.get("latex") or each.get("value") is not None for each in quantities)
    require(bool(quantities) and is_solved, f"a result is missing from {shlex.join(map(str, command))}")


def agree(found: Any, expected: Any) -> bool:
    if isinstance(expected, list):
        return isinstance(found, list) and len(found) == len(expected) and all(map(agree, found, expected))
    return isinstance(found, float) and math.isclose(found, expected, rel_tol=1e-7, abs_tol=1e-12)


def solve(folder: Path) -> Iterator[Figure]:
    for line in lines_of("models.txt"):
        require_results(DERIVE, "solve", *shlex.split(line))
    ratios = {line: ratio((DERIVE, "solve", *shlex.split(line)), IMPORT_SYMPY) for line in lines_of("models.txt")}
    yield Figure("solve: the median model, against import sympy", median(ratios.values()), 3)
    yield Figure("solve: the median of those with a prior", median(ratios[m] for m in ratios if m.count("~") > 1))
    yield Figure("solve: the slowest model, against import sympy", max(ratios.values()), 12)


def data(folder: Path) -> Iterator[Figure]:
    """The hard case: no two observations are equal, and the model itself takes little time."""
    random, commands = Random(0), []
    for size in (1_000_000, 10):
        file = folder / f"{size}.csv"
        file.write_text("".join(f"{random.expovariate(2)}\n" for _ in range(size)))
        commands.append((DERIVE, "solve", "x ~ Exponential(rate=r)", "--data", file))
        require_results(*commands[-1])
    yield Figure("solve: a million observations, against ten", ratio(*commands), 4)


def matrices(folder: Path) -> Iterator[Figure]:
    """100,000 rows of 20 columns. NumPy's own answers come from another process, which keeps this one small."""
    subprocess.run([sys.executable, HERE / "tables.py", folder], check=True)
    for name, case in json.loads((folder / "cases.json").read_text()).items():
        long, short = ((DERIVE, "solve", *case["arguments"], "--data", folder / file) for file in case["files"])
        results = reply(*long)["results"]
        for path, expected in case["expected"].items():
            found = reduce(lambda part, key: part.get(key) or {}, path.split("."), results)
            require(agree(found, expected), f"{path} of {name} is not what NumPy finds")
        (seconds, megabytes), (baseline, _) = best(long, short)
        yield Figure(f"{name}: 100,000 rows, seconds", seconds)
        yield Figure(f"{name}: the same, against 200 rows", seconds / baseline, 4)
        yield Figure(f"{name}: megabytes", megabytes, 500)


def structure(folder: Path) -> Iterator[Figure]:
    commands = [(DERIVE, "solve", *shlex.split(line)) for line in lines_of("structure.txt")]
    for command in commands:
        is_whole = all(derivation["steps"] for derivation in reply(*command)["derivations"])
        require(is_whole, f"a topic is withheld from {shlex.join(command)}")
    ratios = [ratio(command, IMPORT_SYMPY) for command in commands]
    yield Figure("structure: the median model, against import sympy", median(ratios), 10)
    yield Figure("structure: the slowest model, against import sympy", max(ratios))


def em(folder: Path) -> Iterator[Figure]:
    """100,000 points. Both programs are timed within one process, which leaves out loading and the derivation."""
    timing = subprocess.run([sys.executable, HERE / "mixtures.py"], stdout=subprocess.PIPE, check=True)
    for name, seconds in json.loads(timing.stdout).items():
        yield Figure(f"EM, {name}: against scikit-learn", seconds["iterations"] / seconds["scikit-learn"], 3)
        yield Figure(f"EM, {name}: the same, with the judging", seconds["whole"] / seconds["scikit-learn"])


BENCHMARKS = (solve, data, matrices, structure, em)
