"""Times whole processes, and compares them within one run. Needs a Unix, for the memory that a process took."""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import click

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
    bar: float
    is_least: bool = False

    def __str__(self) -> str:
        is_met = self.value >= self.bar if self.is_least else self.value <= self.bar
        bar = f"{'at least' if self.is_least else 'at most'} {self.bar:g}"
        return f"{self.name:<52}{self.value:7.1f}   {bar:<13}{'met' if is_met else 'MISSED'}"


def run(*command: object) -> tuple[float, float]:
    """The seconds and the megabytes that a command takes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode not in ((0, 1) if "check" in command else (0,)):
        raise click.ClickException(f"exit status {process.returncode} from {shlex.join(map(str, command))}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def ratio(above: Sequence[object], below: Sequence[object]) -> float:
    """The best time of one command over that of another. They take turns, as a machine's speed drifts."""
    times = [(run(*above)[0], run(*below)[0]) for _ in range(REPEATS)]
    return min(first for first, _ in times) / min(second for _, second in times)


def lines_of(name: str) -> list[str]:
    return [line for line in (HERE / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def steps() -> list[Sequence[str]]:
    return [line[2:].split(" ; ") for line in lines_of("steps.txt")]


def display(left: str, sign: str, right: str) -> str:
    opening = r"p(\lambda \mid D) &\propto" if sign == r"\propto" else "Q &="
    return f"$$\n\\begin{{aligned}}\n{opening} {left} \\\\\n&{sign} {right}\n\\end{{aligned}}\n$$\n"


def check(folder: Path) -> Iterator[Figure]:
    for number, step in enumerate(steps()):
        (folder / f"{number:02}.md").write_text(display(*step), encoding="utf-8")
    (folder / "pairs.json").write_text(json.dumps([(left, right) for left, _, right in steps()]))
    theirs, ours = (sys.executable, "-c", _MATH_VERIFY, folder / "pairs.json"), (DERIVE, "check", folder)
    yield Figure("check: 60 steps, times as fast as math-verify", ratio(theirs, ours), 10, is_least=True)


def solve(folder: Path) -> Iterator[Figure]:
    unit = (sys.executable, "-c", "import sympy")
    ratios = [ratio((DERIVE, "solve", *shlex.split(line)), unit) for line in lines_of("models.txt")]
    yield Figure("solve: the median model, against import sympy", median(ratios), 3)
    yield Figure("solve: the slowest model, against import sympy", max(ratios), 12)


def data(folder: Path) -> Iterator[Figure]:
    random, commands = Random(0), []
    for size in (1_000_000, 10):
        file = folder / f"{size}.csv"
        file.write_text("".join(f"{random.gauss(10, 2):.4f}\n" for _ in range(size)))
        commands.append((DERIVE, "solve", "x ~ Normal(mu, sigma^2)", "--data", file))
    yield Figure("solve: a million observations, against ten", ratio(*commands), 4)


def document(folder: Path) -> Iterator[Figure]:
    """A different constant in each step keeps any cache from helping."""
    equations = [(left, right) for left, sign, right in steps()[::2] if sign == "="]
    measures = []
    for size in (100, 1000):
        exercises = (
            f"## Exercise {n + 1}\n\n" + display(f"{n + 2} + {left}", "=", f"{n + 2} + {right}")
            for n, (left, right) in zip(range(size), equations * size, strict=False)
        )
        (folder / "long.md").write_text("\n".join(exercises), encoding="utf-8")
        measures.append(min(run(DERIVE, "check", folder / "long.md") for _ in range(REPEATS)))
    yield Figure("check: 1,000 steps, against 100", measures[1][0] / measures[0][0], 12)
    yield Figure("check: 1,000 steps, megabytes", measures[1][1], 300)


def exam(folder: Path) -> Iterator[Figure]:
    many, one = (
        (DERIVE, "exam", HERE / "exam.toml", "--variants", count, "--format", "md", "-o", folder / str(count))
        for count in (300, 1)
    )
    yield Figure("exam: 300 variants, against one", ratio(many, one), 10)


BENCHMARKS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    benchmark.__name__: benchmark for benchmark in (check, solve, data, document, exam)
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
