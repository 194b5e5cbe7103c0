"""``exam``: an exam file, built into worksheets, keys and the record that marks them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from derivations.errors import InputError
from derivations.exams import papers, record
from derivations.exams.moodle import moodle_xml
from derivations.exams.question import Question
from derivations.exams.specification import MOST_VARIANTS, ExamSpec, QuestionSpec, read_exam
from derivations.exams.variants import Variant, draw_variants
from derivations.reading.files import read_text
from derivations.teaching.arguments import names_in
from derivations.teaching.blocks import one_of
from derivations.teaching.formats import font_notice, reported, require_formats, written
from derivations.teaching.saving import require_free, save
from render.document import Document, PageBreak, Paragraph
from render.markdown import to_markdown

_FORMATS = ("md", "tex", "html", "pdf", "moodle")
_KEY, _BANK, _PRINT_RUN, _TABLE = "key.json", "moodle.xml", "worksheets.pdf", "answers"
_COMPARED_DIGITS = 9  # a numerical result may differ in later ones from one machine to the next

File = str | os.PathLike[str]
Progress = Callable[[Iterator[Variant], int], Iterable[Variant]]


@dataclass(frozen=True, repr=False)
class Exam:
    """The files written, and what the lecturer should know about them. Jupyter shows the first variant's key."""

    paths: tuple[Path, ...]
    notices: tuple[str, ...]
    _first_key: Document

    def _repr_markdown_(self) -> str:
        return to_markdown([*(Paragraph((notice,)) for notice in self.notices), *self._first_key])

    def __repr__(self) -> str:
        return "\n".join([*map(str, self.paths), *self.notices])


def exam(
    file: File,
    variants: int | None = None,
    seed: int | None = None,
    output: File = "output",
    formats: str | Iterable[str] = "md,tex",
    templates: File | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Exam:
    """Builds the variants of an exam file. Nothing is written unless all of them build.

    ``variants`` and ``seed`` default to the file's own, or else to 1 and 0. ``force`` allows a ``key.json`` with other
    answers to be replaced. ``progress`` is handed the variants as they are drawn and their number, and passes them on.
    """
    folder, own_templates = Path(output), Path(templates) if templates else None
    chosen = [one_of(_FORMATS, name, "format") for name in names_in(formats) or ("",)]
    suffixes = tuple(name for name in chosen if name != "moodle")
    require_formats(suffixes or ("md",), own_templates)
    spec = read_exam(Path(file))
    wanted, seed = spec.variants if variants is None else variants, spec.seed if seed is None else seed
    if not 1 <= wanted <= MOST_VARIANTS:
        raise InputError(f"the number of variants is from 1 to {MOST_VARIANTS:,}, not {wanted}")

    def pages(name: str, document: Document) -> dict[str, str | bytes]:
        return {
            f"{name}.{suffix}": written(document, suffix, own_templates, name, lists_contents=False)
            for suffix in suffixes
        }

    drawn: list[Variant] = []
    contents: dict[str, str | bytes] = {}
    stream = draw_variants(spec, wanted, seed)
    for variant in progress(stream, wanted) if progress else stream:
        drawn.append(variant)
        contents |= pages(f"worksheets/{variant.id}", papers.worksheet(spec, variant))
        contents |= pages(f"keys/{variant.id}", papers.key(spec, variant))
    key = record.Key(title=spec.title, seed=seed, variants=[_recorded(spec, variant) for variant in drawn])
    conflict = _conflict(folder / _KEY, key)
    if conflict and not force:
        raise InputError(f"{folder / _KEY} {conflict}; choose another folder, or replace it with --force")

    contents |= pages(_TABLE, papers.answer_table(spec, drawn))
    if "pdf" in suffixes:
        run = [block for variant in drawn for block in (PageBreak(), *papers.worksheet(spec, variant))][1:]
        contents[_PRINT_RUN] = written(run, "pdf", own_templates, _PRINT_RUN)
    if "moodle" in chosen:
        with reported(f"{_BANK}: "):
            contents[_BANK] = moodle_xml(spec, drawn, own_templates)
    contents[_KEY] = key.model_dump_json(indent=1) + "\n"
    require_free((folder / name for name in contents), [spec.path])
    save(folder, contents)

    first_key = papers.key(spec, drawn[0])
    notices = (
        font_notice("the .tex files", [*papers.worksheet(spec, drawn[0]), *first_key]) if "tex" in suffixes else None,
        _left_over(folder, contents) if conflict else None,
    )
    return Exam(tuple(folder / name for name in contents), tuple(filter(None, notices)), first_key)


def _recorded(exam: ExamSpec, variant: Variant) -> record.Variant:
    def question(spec: QuestionSpec, drawn: Question) -> record.Question:
        points = float(spec.points / len(drawn.tasks))
        parts = [record.Part(name=task.name, points=points, answer=task.answer) for task in drawn.tasks]
        return record.Question(
            set=dict(drawn.settings), data=list(drawn.data), results=dict(drawn.results), parts=parts
        )

    return record.Variant(id=variant.id, questions=list(map(question, exam.questions, variant.questions)))


def _conflict(path: Path, key: record.Key) -> str | None:
    """What would be lost by writing the key over the one that is there."""
    if not path.exists():
        return None
    try:
        earlier = record.Key.model_validate_json(read_text(path))
    except (InputError, ValidationError):
        return "is there already, and is no key that this release can read"
    for old, new in zip(earlier.variants, key.variants, strict=False):
        if _marking(old) != _marking(new):
            return f"is the record of an exam with other answers or points, from variant {old.id} on"
    if len(earlier.variants) > len(key.variants):
        return f"is the record of {len(earlier.variants)} variants, and this run has only {len(key.variants)}"
    return None


def _marking(variant: record.Variant) -> object:
    def coarse(value: object) -> object:
        if isinstance(value, Mapping):
            return {name: coarse(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(map(coarse, value))
        return f"{value:.{_COMPARED_DIGITS}g}" if isinstance(value, float) else value

    return coarse([question.model_dump(exclude={"results"}) for question in variant.questions])


def _left_over(folder: Path, fresh: Mapping[str, object]) -> str | None:
    patterns: Sequence[str] = ("worksheets/[0-9]*", "keys/[0-9]*", f"{_TABLE}.*", _PRINT_RUN, _BANK)
    found = (path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.suffix != ".csv")
    if not (stale := [path for path in found if path.relative_to(folder).as_posix() not in fresh]):
        return None
    others = f" and {len(stale) - 1} more" if stale[1:] else ""
    return f"Left from the earlier exam, and not marked by the new key: {stale[0]}{others}."
