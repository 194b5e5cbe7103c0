"""The benchmarks of `derive check`."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from timing import DERIVE, Figure, best, lines_of, ratio, reply, require

_MATH_VERIFY = """
import json, sys
from math_verify import parse, verify
for left, right in json.load(open(sys.argv[1])):
    verify(parse(f"${left}$"), parse(f"${right}$"))
"""


def require_verdicts(path: Path, are_true: Sequence[bool]) -> None:
    """Each display has two steps, of which the second is the one that is true or has a slip."""
    found = [step["verdict"] for file in reply(DERIVE, "check", path)["files"] for step in file["steps"]][1::2]
    require(len(found) == len(are_true), f"{len(found)} steps of {len(are_true)} were read")
    for number, (verdict, is_true) in enumerate(zip(found, are_true, strict=True), 1):
        require(verdict in (("proved", "tested") if is_true else ("wrong",)), f"step {number} is {verdict}")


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
    yield Figure("check: 60 steps, times as fast as math-verify", whole, 15, is_least=True)
    # These take much of math-verify's time, so the ratio says little about a page that has none.
    others = {step: is_true for step, is_true in steps().items() if r"\int" not in step[0]}
    yield Figure("check: the same without their integrals", against_math_verify(others, folder / "others"))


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


BENCHMARKS = (check, document)
