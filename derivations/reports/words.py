"""Sentences that every kind of report shares."""

from collections.abc import Sequence

from derivations.proof.judge import Verdict
from derivations.reading.pages.page import Place
from derivations.reports.records import CheckedFile, Step

ORDER = (Verdict.WRONG, Verdict.PROVED, Verdict.TESTED, Verdict.GIVEN, Verdict.UNCHECKED)
_MOST_LISTED = 8  # lines


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def located(place: Place) -> str:
    return f"{place.path}:{f'cell {place.cell}:' if place.cell else ''}{place.line}"


def lines_of(steps: Sequence[Step], file: CheckedFile) -> str:
    """Such as "lines 4, 9"."""
    lines = list(dict.fromkeys(located(step.place).removeprefix(f"{file.path}:") for step in steps))
    listed = ", ".join(lines[:_MOST_LISTED] + ["…"] * (len(lines) > _MOST_LISTED))
    return f"line{'s' * (len(lines) > 1)} " * (not steps[0].place.cell) + listed


def advice(step: Step) -> str | None:
    new, is_swap, old = (step.suggestion or "").rpartition(" for ")
    return step.suggestion and (f"{old}: did you mean {new}?" if is_swap else f"did you mean {old}?")


def tally(files: Sequence[CheckedFile]) -> str:
    """Every verdict is named even at zero, so that silence is not taken for proof."""
    verdicts = [step.verdict for file in files for step in file.steps]
    counts = ", ".join(f"{verdicts.count(verdict):,} {verdict}" for verdict in ORDER)
    warnings, failures = sum(len(file.warnings) for file in files), sum(bool(file.error) for file in files)
    parts = [
        f"{counted(len(verdicts), 'step')}{f' in {len(files):,} files' if len(files) > 1 else ''}: {counts}",
        counted(warnings, "warning") if warnings else "",
        f"{counted(failures, 'file')} not checked" if failures else "",
    ]
    return "; ".join(filter(None, parts))
