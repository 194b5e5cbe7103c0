"""Times whole processes, and compares them within one run. Needs a Unix, for the memory that a process took.

Each command's verdicts or results are checked first, so that it cannot get faster by giving up.
"""

import csv
import json
import math
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from submissions import write_class

HERE = Path(__file__).parent
DERIVE = str(Path(sys.executable).with_name("derive"))
REPEATS = 3

_MATH_VERIFY = """
import json, sys
from math_verify import parse, verify
for left, right in json.load(open(sys.argv[1])):
    verify(parse(f"${left}$"), parse(f"${right}$"))
"""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    bar: float | None = None
    is_least: bool = False

    def __str__(self) -> str:
        measured = f"{self.name:<52}{self.value:7.1f}"
        if self.bar is None:
            return measured
        is_met = self.value >= self.bar if self.is_least else self.value <= self.bar
        bar = f"{'at least' if self.is_least else 'at most'} {self.bar:g}"
        return f"{measured}   {bar:<13}{'met' if is_met else 'MISSED'}"


def run(*command: object) -> tuple[float, float]:
    """The seconds and the megabytes that a command takes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode not in ((0, 1) if "check" in command else (0,)):
        raise click.ClickException(f"exit status {process.returncode} from {shlex.join(map(str, command))}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def best(*commands: Sequence[object]) -> list[tuple[float, float]]:
    """The quickest run of each command. They take turns, as a machine's speed drifts."""
    rounds = [[run(*command) for command in commands] for _ in range(REPEATS)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def ratio(above: Sequence[object], below: Sequence[object]) -> float:
    (first, _), (second, _) = best(above, below)
    return first / second


def reply(*command: object) -> Any:
    return json.loads(subprocess.run([*map(str, command), "--format", "json"], capture_output=True, check=False).stdout)


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise click.ClickException(f"nothing is timed, since {fault}")


def require_verdicts(path: Path, are_true: Sequence[bool]) -> None:
    """Each display has two steps, of which the second is the one that is true or has a slip."""
    found = [step["verdict"] for file in reply(DERIVE, "check", path)["files"] for step in file["steps"]][1::2]
    require(len(found) == len(are_true), f"{len(found)} steps of {len(are_true)} were read")
    for number, (verdict, is_true) in enumerate(zip(found, are_true, strict=True), 1):
        require(verdict in (("proved", "tested") if is_true else ("wrong",)), f"step {number} is {verdict}")


def require_results(*command: object) -> None:
    """Every estimate has a formula or a number."""
    results = reply(*command)["results"]
    quantities = [each for topic in ("mle", "posterior_mean") for each in results.get(topic, {}).values()]
    is_solved = all(each.get("latex") or each.get("value") is not None for each in quantities)
    require(bool(quantities) and is_solved, f"a result is missing from {shlex.join(map(str, command))}")


def lines_of(name: str) -> list[str]:
    return [line for line in (HERE / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def steps() -> dict[tuple[str, ...], bool]:
    """The sides and the sign of each step, and whether it is true."""
    return {tuple(line[2:].split(" ; ")): line[0] == "+" for line in lines_of("steps.txt")}


def display(left: str, sign: str, right: str) -> str:
    opening = r"p(\lambda \mid D) &\propto" if sign == r"\propto" else "Q &="
    return f"$$\n\\begin{{aligned}}\n{opening} {left} \\\\\n&{sign} {right}\n\\end{{aligned}}\n$$\n"


def against_math_verify(chosen: dict[tuple[str, ...], bool], folder: Path) -> float:
    folder.mkdir()
    for number, step in enumerate(chosen):
        (folder / f"{number:02}.md").write_text(display(*step), encoding="utf-8")
    (folder / "pairs.json").write_text(json.dumps([(left, right) for left, _, right in chosen]))
    require_verdicts(folder, list(chosen.values()))
    return ratio((sys.executable, "-c", _MATH_VERIFY, folder / "pairs.json"), (DERIVE, "check", folder))


def check(folder: Path) -> Iterator[Figure]:
    whole = against_math_verify(steps(), folder / "all")
    yield Figure("check: 60 steps, times as fast as math-verify", whole, 10, is_least=True)
    # These take much of math-verify's time, so the ratio says little about a page that has none.
    others = {step: is_true for step, is_true in steps().items() if r"\int" not in step[0]}
    yield Figure("check: the same without their integrals", against_math_verify(others, folder / "others"))


def solve(folder: Path) -> Iterator[Figure]:
    unit = (sys.executable, "-c", "import sympy")
    for line in lines_of("models.txt"):
        require_results(DERIVE, "solve", *shlex.split(line))
    ratios = {line: ratio((DERIVE, "solve", *shlex.split(line)), unit) for line in lines_of("models.txt")}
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
    ratios = [ratio(command, (sys.executable, "-c", "import sympy")) for command in commands]
    yield Figure("structure: the median model, against import sympy", median(ratios), 10)
    yield Figure("structure: the slowest model, against import sympy", max(ratios))


def em(folder: Path) -> Iterator[Figure]:
    """100,000 points. Both programs are timed within one process, which leaves out loading and the derivation."""
    timing = subprocess.run([sys.executable, HERE / "mixtures.py"], stdout=subprocess.PIPE, check=True)
    for name, seconds in json.loads(timing.stdout).items():
        yield Figure(f"EM, {name}: against scikit-learn", seconds["iterations"] / seconds["scikit-learn"], 3)
        yield Figure(f"EM, {name}: the same, with the judging", seconds["whole"] / seconds["scikit-learn"])


def agree(found: Any, expected: Any) -> bool:
    if isinstance(expected, list):
        return isinstance(found, list) and len(found) == len(expected) and all(map(agree, found, expected))
    return isinstance(found, float) and math.isclose(found, expected, rel_tol=1e-7, abs_tol=1e-12)


def document(folder: Path) -> Iterator[Figure]:
    """A different constant in each step keeps any cache from helping."""
    equations = [(left, right) for (left, sign, right), is_true in steps().items() if is_true and sign == "="]
    for size in (100, 1000):
        exercises = (
            f"## Exercise {n + 1}\n\n" + display(f"{n + 2} + {left}", "=", f"{n + 2} + {right}")
            for n, (left, right) in zip(range(size), equations * size, strict=False)
        )
        (folder / f"{size}.md").write_text("\n".join(exercises), encoding="utf-8")
        require_verdicts(folder / f"{size}.md", [True] * size)
    (short, _), (long, megabytes) = best(*((DERIVE, "check", folder / f"{size}.md") for size in (100, 1000)))
    yield Figure("check: 1,000 steps, against 100", long / short, 12)
    yield Figure("check: 1,000 steps, megabytes", megabytes, 300)


def exam(folder: Path) -> Iterator[Figure]:
    many, one = (
        (DERIVE, "exam", HERE / "exam.toml", "--variants", count, "--format", "md", "-o", folder / str(count))
        for count in (300, 1)
    )
    yield Figure("exam: 300 variants, against one", ratio(many, one), 10)


def grade(folder: Path) -> Iterator[Figure]:
    """Five questions of working, from students who each have another variant. It is run once, as it is long."""
    run(DERIVE, "exam", HERE / "exam.toml", "--variants", 300, "--format", "md", "-o", folder)
    commands = {size: (DERIVE, "grade", folder / "key.json", folder / str(size)) for size in (30, 300)}
    are_right = write_class(folder / "key.json", folder / "30", 30)
    write_class(folder / "key.json", folder / "300", 300)
    marks = subprocess.run(list(map(str, commands[30])), capture_output=True, text=True, check=True).stdout
    for row in csv.DictReader(marks.splitlines()):
        require((row["total"] == "5") == are_right[row["student"]], f"{row['student']} has {row['total']} of 5")
    (few, _), (many, megabytes) = (run(*command) for command in commands.values())
    yield Figure("grade: 300 students, seconds", many, 60)
    yield Figure("grade: 300 students, against 30", many / few, 12)
    yield Figure("grade: 300 students, megabytes", megabytes, 500)


BENCHMARKS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    benchmark.__name__: benchmark for benchmark in (check, solve, data, matrices, structure, em, document, exam, grade)
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names: tuple[str, ...]) -> None:
    """Run the named benchmarks, or all of them. Each time is the best of three."""
    # Without bytecode, compiling the sources would be most of what is measured.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in names or BENCHMARKS:
        with TemporaryDirectory() as folder:
            for figure in BENCHMARKS[name](Path(folder)):
                click.echo(figure)


if __name__ == "__main__":
    main()
