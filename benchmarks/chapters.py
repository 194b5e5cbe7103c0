"""The benchmarks of `derive check` on whole chapters, which are model-written and model-labelled.

Some are put together from the sections of lectures.md. Those in courses/ were written without sight of the checker, and
have more that it cannot decide. A line that ends in `%slip` is false by a planted slip, and one that ends in `%missed`
has a slip that the checker does not find. The marks are taken off.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

from timing import DERIVE, HERE, IMPORT_SYMPY, Figure, ratio, reply, require

_SLIP, _MISSED = " %slip", " %missed"
_SECTIONS_IN_A_CHAPTER = 6


def chapters_of_lectures() -> list[str]:
    """Each starts two sections after the one before it, so every section is in as many as any other."""
    sections = re.split(r"(?m)^(?=## )", (HERE / "lectures.md").read_text(encoding="utf-8"))[1:]
    return ["\n".join((sections * 2)[first : first + _SECTIONS_IN_A_CHAPTER]) for first in range(0, len(sections), 2)]


def written(path: Path, text: str) -> float:
    """The share that the checker verifies of the file, once it has called its slips wrong and nothing else."""
    path.write_text(text.replace(_SLIP, "").replace(_MISSED, ""), encoding="utf-8")
    steps = reply(DERIVE, "check", path)["files"][0]["steps"]
    slips, missed = (
        {number for number, line in enumerate(text.splitlines(), 1) if line.endswith(mark)} for mark in (_SLIP, _MISSED)
    )
    alarms = {step["line"] for step in steps if step["verdict"] == "wrong"} - missed
    require(100 <= len(steps) <= 200, f"{path.name} has {len(steps)} relations")
    require(alarms == slips, f"{path.name} has the wrong verdict on lines {sorted(alarms ^ slips)}")
    return sum(step["verdict"] in ("proved", "tested") for step in steps) / len(steps)


def timed(kind: str, texts: dict[Path, str], least_verified: float) -> Iterator[Figure]:
    verified = mean(written(path, text) for path, text in texts.items())
    require(verified >= least_verified, f"{verified:.0%} of the steps are verified in the {kind}")
    ratios = [ratio((DERIVE, "check", path), IMPORT_SYMPY) for path in texts]
    yield Figure(f"check: the median of {len(texts)} {kind}, against import sympy", median(ratios), 6)
    yield Figure("check: the slowest of them", max(ratios), 30)


def chapters(folder: Path) -> Iterator[Figure]:
    return timed("chapters", {folder / f"{n}.md": text for n, text in enumerate(chapters_of_lectures(), 1)}, 0.6)


def courses(folder: Path) -> Iterator[Figure]:
    paths = sorted((HERE / "courses").iterdir())
    return timed("courses", {folder / path.name: path.read_text(encoding="utf-8") for path in paths}, 0.37)


BENCHMARKS = (chapters, courses)
