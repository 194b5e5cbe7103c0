"""The benchmark of `derive check` on whole chapters, which are put together from the sections of lectures.md.

The sections are model-written. A line that ends in `%slip` has a planted slip, and the mark is taken off.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from timing import DERIVE, HERE, IMPORT_SYMPY, Figure, ratio, reply, require

_SLIP = " %slip"
_SECTIONS_IN_A_CHAPTER = 6
_LEAST_VERIFIED = 0.6


def chapters_of_lectures() -> list[str]:
    """Each starts two sections after the one before it, so every section is in as many as any other."""
    sections = re.split(r"(?m)^(?=## )", (HERE / "lectures.md").read_text(encoding="utf-8"))[1:]
    return ["\n".join((sections * 2)[first : first + _SECTIONS_IN_A_CHAPTER]) for first in range(0, len(sections), 2)]


def written(path: Path, text: str) -> Path:
    """The file, once the checker has called its slips wrong and nothing else, and has verified enough of the rest."""
    path.write_text(text.replace(_SLIP, ""), encoding="utf-8")
    steps = reply(DERIVE, "check", path)["files"][0]["steps"]
    slips = {number for number, line in enumerate(text.splitlines(), 1) if line.endswith(_SLIP)}
    alarms = {step["line"] for step in steps if step["verdict"] == "wrong"}
    verified = sum(step["verdict"] in ("proved", "tested") for step in steps)
    require(100 <= len(steps) <= 200, f"{path.name} has {len(steps)} relations")
    require(alarms == slips, f"{path.name} has the wrong verdict on lines {sorted(alarms ^ slips)}")
    require(verified >= _LEAST_VERIFIED * len(steps), f"{verified} of {len(steps)} steps are verified in {path.name}")
    return path


def chapters(folder: Path) -> Iterator[Figure]:
    paths = [written(folder / f"{n}.md", text) for n, text in enumerate(chapters_of_lectures(), 1)]
    ratios = [ratio((DERIVE, "check", path), IMPORT_SYMPY) for path in paths]
    yield Figure("check: the median chapter, against import sympy", median(ratios), 6)
    yield Figure("check: the slowest chapter", max(ratios), 30)


BENCHMARKS = (chapters,)
