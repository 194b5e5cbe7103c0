"""One slip is put into each verified step of the course, and the checker must find it there."""

import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from derivations.checking.checker import check_page
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.relations.chains import rulings
from derivations.proof.judge import Verdict
from derivations.reading.pages.formats import page_of

CHAPTERS = sorted((Path(__file__).parents[2] / "output").glob("[0-9]*.md"))
SAMPLE = 4  # slips in one model of each chapter
REVERSED = {r"\le": r">", r"\ge": r"<", "<": ">", ">": "<"}
SLIPS = [
    (r"(?<= )\+(?= )", "-"),
    (r"(?<= )-(?= )", "+"),
    (r"(?<=\^)2", "3"),
    (r" - 1(?=\})", ""),
    (r"(?<=\\frac\{)1(?=\})", "2"),
    (r"\\prod", r"\sum"),
    (r"(?<=_)k\b", "K"),
]
# Beside a factor that sums to zero, it makes no difference how the other is centred.
CENTRED = re.compile(r"\(\w_n - \\bar\{\w\}\) \((?:\w_n - \\bar\{\w\}\))?")


def slipped(sign, side, random, is_zero):
    """The sign and a side after one slip."""
    if sign in REVERSED:
        return REVERSED[sign], side
    if re.fullmatch(r"-?[\d.]+( \\times .*)?", side):
        return sign, re.sub("[1-9]", lambda digit: str(int(digit[0]) % 9 + 1), side, count=1)
    if sign == r"\propto":
        # Any other slip may fall in a constant factor, where it would be none.
        return sign, side.replace(" - 1}", "}", 1) if re.match(r"\S+\^\{[^{}]* - 1\}", side) else f"({side})^2"
    if r"\lim" in side or r"\right|_" in side:
        # Most of what is inside has no bearing on the value.
        return sign, f"1 + {side}"
    places = [(match, new) for pattern, new in SLIPS for match in re.finditer(pattern, side)]
    centred = {at for match in CENTRED.finditer(side) for at in range(*match.span())}
    places = [(match, new) for match, new in places if match.start() not in centred]
    if not places:
        # Twice zero would be no slip.
        return sign, f"1 + {side}" if is_zero else f"2 ({side})"
    match, new = random.choice(places)
    return sign, side[: match.start()] + new + side[match.end() :]


def models_in(chapter):
    """The chapter cut before each new model, since no step leans on an earlier one's."""
    parts = re.split(r"(?m)^(?=#+ The model$)", chapter.read_text(encoding="utf-8"))
    return [f"# Chapter\n\n## Section\n\n{part}" for part in parts]


def judgement_at(page, at):
    """The verdict on the sign at this place. What follows it is read, since it may define names, but not judged."""
    steps = rulings(PageContext.of(page))
    return next(ruling.judgement for statement, i, ruling, _ in steps if statement.signs[i].span.start == at)


def verdicts_on_mutants(source, most=None):
    # The page's text has no reasons in it, and reads back as itself.
    text = page_of(f"{source}\n# End\n", "notes.md").text
    page = page_of(text, "notes.md")
    assert page.text.startswith(text)
    steps = [step for step in check_page(page).steps if step.judgement.verified]
    for step in Random(0).sample(steps, min(most or len(steps), len(steps))):
        sign, right = step.sign.of(text), step.right.of(text)
        span = step.left if (sign, right) == ("=", "0") else step.right
        new_sign, side = slipped(sign, span.of(text), Random(step.sign.start), span is step.left)
        edits = sorted([(span.start, span.end, side), (step.sign.start, step.sign.end, new_sign)], reverse=True)
        mutant = text[: text.index("\n#", step.right.end) + 1]
        for start, end, new in edits:
            mutant = mutant[:start] + new + mutant[end:]
        at = step.sign.start + (len(side) - len(span.of(text)) if span is step.left else 0)
        yield judgement_at(page_of(mutant, "notes.md"), at), f"{step.left.of(text)} {new_sign} {right} with {side}"


def assert_found(outcomes, share):
    assert not [mutant for judgement, mutant in outcomes if judgement.verified]
    counts = Counter(judgement.verdict for judgement, _ in outcomes)
    print(dict(counts))
    assert counts[Verdict.WRONG] >= share * len(outcomes) > 0


def test_a_sample_of_slips_is_called_wrong_and_never_verified():
    models = (Random(0).choice(models_in(chapter)[1:] or models_in(chapter)) for chapter in CHAPTERS)
    assert_found([outcome for text in models for outcome in verdicts_on_mutants(text, SAMPLE)], 0.9)


@pytest.mark.slow
@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_slip_in_each_verified_step_is_called_wrong_and_never_verified(chapter):
    assert_found([outcome for text in models_in(chapter) for outcome in verdicts_on_mutants(text)], 0.95)
