"""Times whole processes, and compares them within one run. Needs a Unix, for the memory that a process took."""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

HERE = Path(__file__).parent
DERIVE = str(Path(sys.executable).with_name("derive"))
REPEATS = 3
MANY_REPEATS = 9  # for a figure that rests on one command, where no median evens out the noise
IMPORT_SYMPY = (sys.executable, "-c", "import sympy")


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    bar: float | None = None
    is_least: bool = False

    def __str__(self) -> str:
        measured = f"{self.name:<52}{self.value:7.2f}"
        if self.bar is None:
            return measured
        is_met = self.value >= self.bar if self.is_least else self.value <= self.bar
        bar = f"{'at least' if self.is_least else 'at most'} {self.bar:g}"
        return f"{measured}   {bar:<13}{'met' if is_met else 'MISSED'}"


def run(*command: object, status: int = 0) -> tuple[float, float]:
    """The seconds and the megabytes that a command takes. It must end with this status."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ending, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(ending)
    if process.returncode not in ((0, 1) if "check" in command else (status,)):
        raise click.ClickException(f"exit status {process.returncode} from {shlex.join(map(str, command))}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def best(*commands: Sequence[object]) -> list[tuple[float, float]]:
    """The quickest run of each command. They take turns, as a machine's speed drifts."""
    rounds = [[run(*command) for command in commands] for _ in range(REPEATS)]
    return [min(runs) for runs in zip(*rounds, strict=True)]


def ratio(above: Sequence[object], below: Sequence[object], status: int = 0, repeats: int = REPEATS) -> float:
    """``status`` is that of the command above."""
    first, second = zip(*((run(*above, status=status)[0], run(*below)[0]) for _ in range(repeats)), strict=True)
    return float(min(first) / min(second))


def reply(*command: object) -> Any:
    return json.loads(subprocess.run([*map(str, command), "--format", "json"], capture_output=True, check=False).stdout)


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise click.ClickException(f"nothing is timed, since {fault}")


def lines_of(name: str) -> list[str]:
    return [line for line in (HERE / name).read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
