"""The benchmarks of `derive check`."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from timing import DERIVE, REPEATS, Figure, best, lines_of, ratio, reply, require

VERDICTS = {"verified": ("proved", "tested"), "wrong": ("wrong",), "unverified": ("wrong", "unchecked")}

_MATH_VERIFY = """
import json, sys
from math_verify import parse, verify
for left, right in json.load(open(sys.argv[1])):
    verify(parse(f"${left}$"), parse(f"${right}$"))
"""


def require_verdicts(path: Path, allowed: Sequence[tuple[str, ...]]) -> None:
    """Each display has two steps, of which the second is the one that is true or has a slip."""
    found = [step["verdict"] for file in reply(DERIVE, "check", path)["files"] for step in file["steps"]][1::2]
    require(len(found) == len(allowed), f"{len(found)} steps of {len(allowed)} were read")
    for number, (verdict, right) in enumerate(zip(found, allowed, strict=True), 1):
        require(verdict in right, f"step {number} is {verdict}")


def steps() -> dict[tuple[str, ...], bool]:
    """The sides and the sign of each step, and whether it is true."""
    return {tuple(line[2:].split(" ; ")): line[0] == "+" for line in lines_of("steps.txt")}


def display(left: str, sign: str, right: str) -> str:
    opening = r"p(\lambda \mid D) &\propto" if sign == r"\propto" else "Q &="
    return f"$$\n\\begin{{aligned}}\n{opening} {left} \\\\\n&{sign} {right}\n\\end{{aligned}}\n$$\n"


def against_math_verify(
    pages: dict[str, tuple[str, ...]], sides: Sequence[Sequence[str]], folder: Path, repeats: int = REPEATS
) -> float:
    """Each page has one step, and the verdicts that it may get. math-verify is given only its sides."""
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number:02}.md").write_text(page, encoding="utf-8")
    (folder / "pairs.json").write_text(json.dumps(sides))
    require_verdicts(folder, list(pages.values()))
    return ratio(
        (sys.executable, "-c", _MATH_VERIFY, folder / "pairs.json"), (DERIVE, "check", folder), repeats=repeats
    )


def check(folder: Path) -> Iterator[Figure]:
    # Integrals take much of math-verify's time, so the ratio says little about a page that has none.
    others = {step: is_true for step, is_true in steps().items() if r"\int" not in step[0]}
    for chosen in (steps(), others):
        pages = {display(*step): VERDICTS["verified" if is_true else "wrong"] for step, is_true in chosen.items()}
        times = against_math_verify(pages, [step[::2] for step in chosen], folder / str(len(chosen)))
        yield Figure(f"check: {len(chosen)} steps, times as fast as math-verify", times)


def document(folder: Path) -> Iterator[Figure]:
    """A different constant in each step keeps any cache from helping."""
    equations = [(left, right) for (left, sign, right), is_true in steps().items() if is_true and sign == "="]
    for size in (100, 1000):
        exercises = (
            f"## Exercise {n + 1}\n\n" + display(f"{n + 2} + {left}", "=", f"{n + 2} + {right}")
            for n, (left, right) in zip(range(size), equations * size, strict=False)
        )
        (folder / f"{size}.md").write_text("\n".join(exercises), encoding="utf-8")
        require_verdicts(folder / f"{size}.md", [VERDICTS["verified"]] * size)
    (short, _), (long, megabytes) = best(*((DERIVE, "check", folder / f"{size}.md") for size in (100, 1000)))
    yield Figure("check: 1,000 steps, against 100", long / short, 12)
    yield Figure("check: 1,000 steps, megabytes", megabytes, 300)


BENCHMARKS = (check, document)
