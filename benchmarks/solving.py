"""The benchmarks of `derive solve`."""

import json
import math
import shlex
import subprocess
import sys
from array import array
from collections.abc import Iterator
from fractions import Fraction
from functools import partial, reduce
from itertools import chain
from pathlib import Path
from random import Random
from statistics import linear_regression, median
from typing import Any

from timing import DERIVE, HERE, IMPORT_SYMPY, Figure, best, lines_of, ratio, reply, require


def agree(found: Any, expected: Any, tolerance: float = 1e-7) -> bool:
    if isinstance(expected, list):
        is_alike = isinstance(found, list) and len(found) == len(expected)
        return is_alike and all(map(partial(agree, tolerance=tolerance), found, expected))
    return isinstance(found, int | float) and math.isclose(found, expected, rel_tol=tolerance, abs_tol=1e-12)


def at_path(results: Any, path: str) -> Any:
    return reduce(lambda part, key: (part or {}).get(key), path.split("."), results)


def entries(value: Any) -> list[Any]:
    return [entry for part in value for entry in entries(part)] if isinstance(value, list) else [value]


def solved(command: tuple[str, ...]) -> Any:
    """Its results, if it has verified every step."""
    answer = reply(*command)
    verdicts = {step["verdict"] for derivation in answer["derivations"] for step in derivation["steps"]}
    require("proved" in verdicts and verdicts <= {"proved", "tested", "given"}, f"{command[2]} has {verdicts}")
    return answer["results"]


def checked(line: str) -> tuple[str, ...]:
    """The command for a line such as ``MODEL --data 1,0 # mle.p=1/2``, once it has given those results."""
    arguments, _, expected = line.partition(" # ")
    command = (DERIVE, "solve", *shlex.split(arguments))
    results = {**solved(command), "method_of_moments": None}  # which not every model has
    require("could not be" not in json.dumps(results), f"a result is withheld from {arguments}")
    for path, numbers in (pair.split("=") for pair in expected.split(" ")):
        wanted = [float(Fraction(number)) for number in numbers.split(",")]
        found = entries(at_path(results, f"{path}.value"))
        require(agree(found, wanted), f"{path} is {found} for {arguments}")
    return (*command, "--format", "json")


def against_import(name: str, usual: float, worst: float) -> Iterator[Figure]:
    commands = list(map(checked, lines_of(f"{name}.txt")))
    ratios = [ratio(command, IMPORT_SYMPY) for command in commands]
    yield Figure(f"{name}: the median of {len(ratios)}, against import sympy", median(ratios), usual)
    yield Figure(f"{name}: the slowest, against import sympy", max(ratios), worst)


def solve(folder: Path) -> Iterator[Figure]:
    yield from against_import("models", 2.5, 8)


def structure(folder: Path) -> Iterator[Figure]:
    for name in ("matrices", "structure", "classical"):
        yield from against_import(name, 10, 40)


def waiting_times(file: Path, size: int) -> tuple[str, ...]:
    """The hard case: no two observations are equal, and the model itself takes little time."""
    random, total = Random(0), 0.0
    with file.open("w") as rows:  # a child's memory counts this process's too, so they are not kept
        for _ in range(size):
            total += (time := random.expovariate(2))
            rows.write(f"{time}\n")
    return checked(f'"x ~ Exponential(rate=r)" --data {shlex.quote(str(file))} # mle.r={size / total}')


def straight_line(file: Path, size: int) -> tuple[str, ...]:
    random = Random(0)
    t = array("d", (random.uniform(0, 10) for _ in range(size)))
    y = array("d", (random.gauss(1 + 2 * each, 1) for each in t))
    with file.open("w") as rows:
        rows.writelines(chain(["t,y\n"], map("{},{}\n".format, t, y)))
    b, a = linear_regression(t, y)
    return checked(f'"y_n ~ Normal(a + b*t_n, v); known t" --data {shlex.quote(str(file))} # mle.a={a} mle.b={b}')


def data(folder: Path) -> Iterator[Figure]:
    for name, command_for in {"waiting times": waiting_times, "straight line": straight_line}.items():
        commands = [command_for(folder / f"{size}.csv", size) for size in (10, 100_000, 1_000_000)]
        (few, _), (many, _), (most, megabytes) = best(*commands)
        yield Figure(f"{name}: 100,000 rows, against ten", many / few, 3)
        yield Figure(f"{name}: a million rows, against 100,000", most / many, 12)
        yield Figure(f"{name}: a million rows, megabytes", megabytes, 500)


def matrices(folder: Path) -> Iterator[Figure]:
    """100,000 rows of 20 columns. NumPy's own answers come from another process, which keeps this one small."""
    subprocess.run([sys.executable, HERE / "tables.py", folder], check=True)
    for name, case in json.loads((folder / "cases.json").read_text()).items():
        long, short = ((DERIVE, "solve", *case["arguments"], "--data", folder / file) for file in case["files"])
        results = reply(*long)["results"]
        for path, expected in case["expected"].items():
            require(agree(at_path(results, path), expected), f"{path} of {name} is not what NumPy finds")
        (seconds, megabytes), (baseline, _) = best(long, short)
        yield Figure(f"{name}: 100,000 rows, seconds", seconds)
        yield Figure(f"{name}: the same, against 200 rows", seconds / baseline, 4)
        yield Figure(f"{name}: megabytes", megabytes, 500)


def em(folder: Path) -> Iterator[Figure]:
    """100,000 points. Both programs are timed within one process, which leaves out loading and the derivation."""
    timing = subprocess.run([sys.executable, HERE / "mixtures.py"], stdout=subprocess.PIPE, check=True)
    for name, seconds in json.loads(timing.stdout).items():
        yield Figure(f"EM, {name}: against scikit-learn", seconds["iterations"] / seconds["scikit-learn"], 3)
        yield Figure(f"EM, {name}: the same, with the judging", seconds["whole"] / seconds["scikit-learn"])


BENCHMARKS = (solve, data, matrices, structure, em)
