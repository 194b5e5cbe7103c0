"""Reports for programs: JSON, and GitHub's workflow commands."""

from collections.abc import Iterator, Sequence

from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.reading.pages.page import Place
from derivations.reports.coverage import coverage, guesses_in
from derivations.reports.records import CheckedFile, Step
from derivations.reports.words import advice, lines_of, tally

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def as_data(files: Sequence[CheckedFile]) -> dict[str, object]:
    return {"version": 1, "files": [_file(file) for file in files]}


def _file(file: CheckedFile) -> dict[str, object]:
    return {
        "path": file.path,
        "steps": [_step(step, file) for step in file.steps],
        "warnings": [_where(notice.mark.place, file) | {"message": notice.message} for notice in file.warnings],
        "models": [_where(model.mark.place, file) | {"model": model.message} for model in file.models],
        **({"error": file.error} if file.error else {}),
    }


def _step(step: Step, file: CheckedFile) -> dict[str, object]:
    return _where(step.place, file) | {
        "end_line": step.end_line,
        "verdict": step.verdict.value,
        "message": step.message,
        "counterexample": None if step.counterexample is None else dict(step.counterexample),
        "suggestion": step.suggestion,
    }


def _where(place: Place, file: CheckedFile) -> dict[str, object]:
    r"""A place has a path of its own only in a file that came in by \input."""
    return {
        **({"path": place.path} if place.path != file.path else {}),
        **({"cell": place.cell} if place.cell else {}),
        "line": place.line,
        "column": place.column,
    }


def as_annotations(files: Sequence[CheckedFile], verbose: bool) -> str:
    annotations = (annotation for file in files for annotation in _annotations(file, verbose))
    return "".join(f"{line}\n" for line in [*annotations, *coverage(files), tally(files)])


def _annotations(file: CheckedFile, verbose: bool) -> Iterator[str]:
    if file.error:
        yield _command("error", file.error, file=file.path, title="Not checked")
    for step in file.steps:
        if step.verdict is Verdict.WRONG:
            message = "\n".join(filter(None, (step.message, advice(step))))
            yield _annotation("error", "Wrong step", message, step.place, step.end_line)
        elif step.verdict is Verdict.UNCHECKED and verbose:
            yield _annotation("notice", "Unchecked step", step.message, step.place, step.end_line)
    for notice in file.warnings:
        yield _annotation("warning", "Warning", notice.message, notice.mark.place, notice.mark.place.line)
    for model in file.models:
        yield _annotation("notice", "Model", model.message, model.mark.place, model.mark.place.line)
    for guess, steps in guesses_in(file).items():
        message = str(words("coverage.assumed", guess=guess, where=lines_of(steps, file)))
        yield _annotation("notice", "Assumed", message, steps[0].place, steps[0].end_line)


def _annotation(level: str, title: str, message: str, place: Place, end_line: int) -> str:
    if place.cell:
        # GitHub would count the lines of the notebook's JSON.
        return _command(level, message, file=place.path, title=f"{title} in cell {place.cell}, line {place.line}")
    return _command(level, message, file=place.path, line=place.line, endLine=end_line, title=title)


def _command(level: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
