"""How much of the work was really verified, what that assumed, and what would have the rest checked."""

from collections import Counter
from collections.abc import Sequence

from derivations.phrases import Phrase, phrase_book, words
from derivations.proof.judge import Verdict
from derivations.reports.records import CheckedFile, Step


def coverage(files: Sequence[CheckedFile]) -> list[str]:
    """The share of the steps that were verified, and then the commonest reason for the rest."""
    steps = [step for file in files for step in file.steps]
    if not steps:
        return []
    verified = sum(step.verdict in (Verdict.PROVED, Verdict.TESTED) for step in steps)
    sentences = [words("coverage.verified", verified=verified, steps=len(steps), percent=100 * verified // len(steps))]
    reasons = Counter(_reason(step) for step in steps if step.verdict is Verdict.UNCHECKED)
    given = sum(step.verdict is Verdict.GIVEN for step in steps)
    if given > max(reasons.values(), default=0):
        has_model = any(file.models for file in files)
        sentences.append(words("coverage.given" if has_model else "coverage.given_without_model", count=given))
    sentences += [words("coverage.unchecked", count=count, why=why) for why, count in reasons.most_common(1)]
    return list(map(str, sentences))


def guesses_in(file: CheckedFile) -> dict[str, list[Step]]:
    """Each thing that was assumed although the page does not state it, with the steps that rest on it."""
    found: dict[str, list[Step]] = {}
    for step in file.steps:
        for guess in step.guesses:
            found.setdefault(guess, []).append(step)
    return found


def _reason(step: Step) -> Phrase:
    key = f"advice.{step.reason.rpartition('.')[2]}"
    return words(key if key in phrase_book() else "advice.other")
