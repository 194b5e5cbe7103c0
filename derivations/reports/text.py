"""The report for a terminal, in the manner of a compiler."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from textwrap import wrap

from click import style, unstyle

from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.reports.coverage import coverage, guesses_in
from derivations.reports.records import CheckedFile, Mark, Notice, Step
from derivations.reports.words import ORDER, advice, counted, lines_of, located, tally

_QUOTED = 100  # characters of a long line
_COLOURS = {
    "wrong": "red",
    "error": "red",
    "warning": "yellow",
    "unchecked": "cyan",
    "assumed": "cyan",
    "model": "blue",
}


def as_text(files: Sequence[CheckedFile], verbose: bool, colour: bool) -> str:
    """Wrong steps and warnings in full. Unchecked steps are only listed, unless the report is verbose."""
    blocks = [block for file in files for block in _blocks(file, verbose)]
    if len(files) > 1:
        width = min(60, max(_width(file.path) for file in files))
        blocks.append([f"{_safe(f.path)}{' ' * (width - _width(f.path))}  {_summary(f)}" for f in files])
    elif not verbose:
        blocks += [[line] for file in files if (line := _unchecked(file))]
    blocks.append(
        [*(line for sentence in coverage(files) for line in wrap(sentence, _QUOTED)), style(tally(files), bold=True)]
    )
    text = "\n\n".join("\n".join(block) for block in blocks) + "\n"
    return text if colour else unstyle(text)


def _blocks(file: CheckedFile, verbose: bool) -> Iterator[list[str]]:
    if file.error:
        yield [_headline(file.path, "error", file.error)]
    shown = (Verdict.WRONG, Verdict.UNCHECKED) if verbose else (Verdict.WRONG,)
    items: list[Step | Notice] = [*(step for step in file.steps if step.verdict in shown), *file.warnings]
    for item in sorted(items, key=lambda item: item.mark.order):
        if isinstance(item, Notice):
            yield [_headline(located(item.mark.place), "warning", item.message), *_quote(item.mark, "warning")]
        else:
            yield list(_step(item))
    if basis := list(_basis(file)):
        yield basis


def _basis(file: CheckedFile) -> Iterator[str]:
    """What the verdicts rest on, besides the page's formulas."""
    yield from (_headline(located(model.mark.place), "model", model.message) for model in file.models)
    for guess, steps in guesses_in(file).items():
        yield _headline(file.path, "assumed", str(words("coverage.assumed", guess=guess, where=lines_of(steps, file))))


def _step(step: Step) -> Iterator[str]:
    if step.verdict is Verdict.UNCHECKED:
        yield _headline(located(step.place), step.verdict, step.message)
        yield from _quote(step.mark, step.verdict)
        return
    yield _headline(located(step.place), step.verdict, advice(step) or "this step does not hold")
    yield from _quote(step.mark, step.verdict)
    for i, line in enumerate(_wrapped(_safe(step.message))):
        yield f"{' ' * len(_gutter(step.mark))} {' ' if i else '='} {line}"


def _wrapped(message: str) -> list[str]:
    """Breaks only after a comma, and not inside a matrix, so that a name stays beside its value."""
    lines = [""]
    for clause in re.split(r"(?<=,) (?!\[|[-+\d.,;e/ ]*\])", message):
        if lines[-1] and len(lines[-1]) + len(clause) >= _QUOTED:
            lines.append("")
        lines[-1] += f" {clause}" if lines[-1] else clause
    return lines


def _headline(where: str, kind: str, message: str) -> str:
    return f"{style(_safe(where) + ':', bold=True)} {style(kind + ':', fg=_COLOURS[kind], bold=True)} {_safe(message)}"


def _gutter(mark: Mark) -> str:
    return f"{mark.place.line:>5}"


def _quote(mark: Mark, kind: str) -> list[str]:
    """The source line, cut down to the part around the mark, and carets under the mark."""
    line, column = _safe(mark.place.source).rstrip(), mark.place.column - 1
    if not line:
        return []
    start = max(0, min(column - max(20, (_QUOTED - mark.width) // 2), len(line) - _QUOTED))
    end = start + _QUOTED
    before = ("…" if start else "") + line[start:column]
    carets = "^" * max(1, _width(line[column : min(column + mark.width, end)]))
    return [
        f"{_gutter(mark)} | {before}{line[column:end]}{'…' if end < len(line) else ''}",
        f"{' ' * len(_gutter(mark))} | {' ' * _width(before)}{style(carets, fg=_COLOURS[kind], bold=True)}",
    ]


def _unchecked(file: CheckedFile) -> str | None:
    steps = [step for step in file.steps if step.verdict is Verdict.UNCHECKED]
    if not steps:
        return None if file.steps or file.error else f"{_safe(file.path)}: no formula here has a relation to check"
    where = lines_of(steps, file)
    return _headline(file.path, "unchecked", f"{counted(len(steps), 'step')}, at {where}; --verbose says why")


def _summary(file: CheckedFile) -> str:
    if file.error:
        return style("not checked", fg="red")
    counts = file.counts
    parts = [style(f"{counts[v]} {v}", fg=_COLOURS.get(v)) for v in ORDER if counts[v]] or ["no steps"]
    return ", ".join(parts + [counted(len(file.warnings), "warning")] * bool(file.warnings))


def _safe(text: str) -> str:
    """A stranger's file must not send control codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
