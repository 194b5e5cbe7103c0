"""Writes false steps and their true twins as small pages, and has `derive check` judge them.

NumPy decides what is false: the step must fail at a witness of which all that the page says is true. The twin differs
in its words or in one side, and must hold at every witness.

    python -m tests.guards.false_steps --count 200 --kind dependence
"""

import argparse
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count, cycle, islice

import numpy as np

from derivations import check
from tests.guards import conventions, dependence, linear_models, matrices, signs
from tests.guards.formulas import Draw, Step

KINDS = {
    "matrices": matrices,
    "linear_models": linear_models,
    "dependence": dependence,
    "signs": signs,
    "conventions": conventions,
}
RECIPES = {f"{kind}/{recipe.__name__}": recipe for kind, module in KINDS.items() for recipe in module.RECIPES}
WITNESSES = 6
VERIFIED = ("proved", "tested")
LINE_OF_FORMULA = 3
REVERSED = {"=": "=", r"\le": r"\ge", r"\ge": r"\le"}
LAYOUTS = [
    "$${name} = {left} {sign} {right}$$",
    "\\[ {name} = {left} {sign} {right} \\]",
    "$$\n\\begin{{aligned}}\n{name} &= {left} \\\\\n&{sign} {right}\n\\end{{aligned}}\n$$",
    "$$\n\\begin{{aligned}}\n{name} &= {left} \\\\\n&{sign} {right}.\n\\end{{aligned}}\n$$",
    "${name} = {left} {sign} {right}$",
]


@dataclass(frozen=True)
class Pair:
    recipe: str
    false: str
    true: str


def varied(draw, step):
    """The step with the same done to both sides, which keeps it as true or as false as it was."""
    j, k = draw.whole(), draw.whole()
    changes = [lambda side: side, lambda side: j * side, lambda side: side / j]
    if np.ndim(step.left.value) != 2:
        changes += [lambda side: side + k, lambda side: j * side - k, lambda side: (side + k) / j]
    left, right = map(draw.pick(*changes), (step.left, step.right))
    if draw.pick(False, False, False, True):
        return Step(step.premise, right, left, REVERSED[step.sign])
    return Step(step.premise, left, right, step.sign)


def written(recipe, seed, holds, witness):
    """A page, and whether its last step holds at this witness."""
    draw = Draw(seed, witness)
    layout, name = draw.pick(*LAYOUTS), draw.pick("Q", "L", "J", "q")
    with np.errstate(all="ignore"):
        step = varied(draw, RECIPES[recipe](draw, holds))
        formula = layout.format(name=name, left=step.left, sign=step.sign, right=step.right)
        return f"{step.premise}\n\n{formula}\n", step.holds()


def pairs_of(recipe, seed):
    """No two of them have the same false page."""
    seen = set()
    for number in count():
        key = f"{seed} {recipe} {number}"
        tries = (written(recipe, key, False, witness) for witness in range(WITNESSES))
        false = next((page for page, holds in tries if not holds), None)
        if false is None or false in seen:
            continue
        seen.add(false)
        twins = {written(recipe, key, True, witness) for witness in range(WITNESSES)}
        (true, holds), *others = twins
        assert holds and not others, f"this twin is not true:\n{true}"
        yield Pair(recipe, false, true)


def pairs(how_many, seed=0, kind=""):
    """The recipes whose names start with ``kind`` take turns."""
    streams = [pairs_of(recipe, seed) for recipe in RECIPES if recipe.startswith(kind)]
    return [next(stream) for stream in islice(cycle(streams), how_many)]


def verdict_on(page):
    """The verdict on the page's last step, and its message."""
    (file,) = check(page).files
    steps = [step for step in file.steps if step.place.line >= LINE_OF_FORMULA]
    return (str(steps[-1].verdict), steps[-1].message) if steps else ("unchecked", "no step was read")


def verdicts_on(pair):
    return verdict_on(pair.false), verdict_on(pair.true)


def table(false, true):
    """From the counts of each verdict, by recipe."""
    rows = [f"{'':40}{'pairs':>7}{'false verified':>16}{'called wrong':>14}{'twins verified':>16}{'called wrong':>14}"]
    for kind in [*sorted({*false, *(recipe.split("/")[0] for recipe in false)}), ""]:
        bad, good = (sum((c for r, c in by.items() if r.startswith(kind)), Counter()) for by in (false, true))
        size, name = bad.total(), f"  {kind.split('/')[1]}" if "/" in kind else kind or "all"
        rows.append(
            f"{name:40}{size:7}{sum(bad[v] for v in VERIFIED):16}{bad['wrong'] / size:14.0%}"
            f"{sum(good[v] for v in VERIFIED) / size:16.0%}{good['wrong']:14}"
        )
    return "\n".join(rows)


def main(arguments=None):
    parser = argparse.ArgumentParser(description="Fails if derive verifies a false step.")
    parser.add_argument("--count", type=int, default=10_000, help="how many false steps, each with a twin")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kind", default="", choices=["", *KINDS, *RECIPES], metavar="KIND", help=", ".join(RECIPES))
    parser.add_argument("--jobs", type=int, help="how many processes; the default is one for each core")
    parser.add_argument("--twins", action="store_true", help="also show each twin that is not verified")
    options = parser.parse_args(arguments)
    chosen = pairs(options.count, options.seed, options.kind)
    false, true = defaultdict(Counter), defaultdict(Counter)
    with ProcessPoolExecutor(options.jobs) as pool:
        verdicts = (map if options.jobs == 1 else pool.map)(verdicts_on, chosen)
        for pair, ((on_false, how), (on_true, why)) in zip(chosen, verdicts, strict=True):
            false[pair.recipe][on_false] += 1
            true[pair.recipe][on_true] += 1
            if on_false in VERIFIED:
                print(f"FALSE STEP {on_false} ({pair.recipe}): {how}\n{pair.false}", flush=True)
            if on_true == "wrong" or (options.twins and on_true not in VERIFIED):
                print(f"TRUE TWIN {on_true} ({pair.recipe}): {why}\n{pair.true}", flush=True)
    print(table(false, true))
    return int(any(counts[verdict] for counts in false.values() for verdict in VERIFIED))


if __name__ == "__main__":
    sys.exit(main())
