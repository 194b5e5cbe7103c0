"""``derivations.check``, and what it returns."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from derivations.errors import InputError
from derivations.phrases import words
from derivations.proof.judge import Verdict
from derivations.reading.data.files import text_or_file
from derivations.reports.batch import examine_all
from derivations.reports.documents import Document, documents_in
from derivations.reports.machine import as_annotations, as_data
from derivations.reports.records import CheckedFile, Step
from derivations.reports.text import as_text

Progress = Callable[[Iterator[CheckedFile], int], Iterable[CheckedFile]]


class Report(Struct, frozen=True):
    """The verdicts on some files. A verbose report also says why each unchecked step is so."""

    files: tuple[CheckedFile, ...]

    @property
    def counts(self) -> Counter[Verdict]:
        return sum((file.counts for file in self.files), Counter())

    @property
    def wrong(self) -> list[Step]:
        return [step for file in self.files for step in file.steps if step.verdict is Verdict.WRONG]

    def text(self, verbose: bool = False, colour: bool = False) -> str:
        return as_text(self.files, verbose, colour)

    def json(self) -> str:
        return json.dumps(as_data(self.files), ensure_ascii=False, indent=2) + "\n"

    def github(self, verbose: bool = False) -> str:
        return as_annotations(self.files, verbose)

    def html(self, is_whole_page: bool = True) -> str:
        # Only this format needs the template engine, which is slow to import.
        from derivations.reports.html import as_html

        return as_html(self.files, is_whole_page)

    def _repr_html_(self) -> str:
        return self.html(is_whole_page=False)

    def __repr__(self) -> str:
        return self.text()


def check(
    *sources: str | Document, model: str | Path | None = None, jobs: int | None = 1, progress: Progress | None = None
) -> Report:
    """Checks the derivations in files, folders or text, and compares their results with a model's if one is given.

    A file that cannot be read has an ``error`` in the report. If it is the only one, that is raised as InputError.
    ``jobs`` is the most processes to use, or None for every core. ``progress`` wraps the results, given their number.
    """
    if not sources:
        raise InputError("nothing to check: give a file, a folder or some text")
    if model is not None:
        # A check without a model starts sooner without this reader.
        from derivations.reading.models.model import read_model

        model = text_or_file(model)
        if not read_model(model).is_one_sample:
            raise InputError(words("compare.one_sample"))
    documents = [document for source in sources for document in documents_in(source)]
    results = examine_all(documents, model, jobs)
    files = list(progress(results, len(documents)) if progress else results)
    if len(files) == 1 and files[0].error:
        raise InputError(f"{files[0].path}: {files[0].error}")
    named = {str(Path(source)) for source in sources if isinstance(source, str | Path)}
    return Report(_without_inputs(files, named))


def _without_inputs(files: list[CheckedFile], named: set[str]) -> tuple[CheckedFile, ...]:
    """A chapter that was only found in a folder is reported once: within its book, whose macros it needs."""
    inputs: set[str] = set()
    for file in files:
        if file.path not in inputs:
            inputs |= {step.place.path for step in file.steps} - {file.path} - named
    return tuple(file for file in files if file.path not in inputs)
