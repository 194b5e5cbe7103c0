"""The benchmarks on the acceptance cases, for which the goals of `solve` and of single steps are set."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from checking import VERDICTS, against_math_verify
from solving import agree, at_path, solved
from timing import DERIVE, IMPORT_SYMPY, MANY_REPEATS, Figure, ratio, require

_ROW = re.compile(r"&(?:=|\\propto) (.*?)(?: \\\\)?$", re.MULTILINE)


def listed(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def checked(case: dict[str, Any]) -> tuple[str, ...]:
    """The command for a case, once it has given the expected results."""
    options = [f"--set={name}={listed(value)}" for name, value in case.get("set", {}).items()]
    options += [f"--{key}={listed(case[key])}" for key in ("data", "at") if key in case]
    command = (DERIVE, "solve", case["model"], *options)
    results = {} if "refuse" in case else solved(command)
    for path, wanted in case.get("expect", {}).items():
        found = at_path(results, path)
        require(found == wanted or agree(found, wanted, tolerance=1e-5), f"{path} is {found} for {case['name']}")
    return (*command, "--format", "json")


def figures(cases: Path, folder: Path) -> Iterator[Figure]:
    models, steps = (json.loads((cases / f"{name}.json").read_text(encoding="utf-8")) for name in ("models", "steps"))
    ratios = [ratio(checked(case), IMPORT_SYMPY, status=2 * ("refuse" in case)) for case in models]
    yield Figure(f"acceptance: the median of {len(ratios)}, against import sympy", median(ratios), 2.5)
    answered = [times for times, case in zip(ratios, models, strict=True) if "refuse" not in case]
    yield Figure(f"acceptance: the median of the {len(answered)} that are solved", median(answered))
    slowest = checked(models[ratios.index(max(ratios))])
    yield Figure("acceptance: the slowest, timed again", ratio(slowest, IMPORT_SYMPY, repeats=MANY_REPEATS), 8)
    pairs = [case for case in steps if case["name"].startswith("pair-")]
    pages = {case["text"]: next(VERDICTS[key] for key in case if key in VERDICTS) for case in pairs}
    times = against_math_verify(pages, [_ROW.findall(page) for page in pages], folder / "pairs", MANY_REPEATS)
    yield Figure(f"acceptance: {len(pages)} steps, times as fast as math-verify", times, 15, is_least=True)
