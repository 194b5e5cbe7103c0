"""The marks for a folder that has a file of working for each student."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from derivations.errors import InputError, OutOfReachError
from derivations.exams.grading.grades import Marked, fingerprint
from derivations.exams.grading.headings import Outline, only, outline_of, variant_named
from derivations.exams.key import record
from derivations.exams.working.assessing import assess, for_a_person
from derivations.exams.working.assessment import Assessment
from derivations.phrases import wording, words
from derivations.reading.data.files import read_text
from derivations.reading.pages.formats import SUFFIXES, page_of
from derivations.reading.pages.page import Page
from derivations.reading.pages.word import as_markdown
from derivations.reports.documents import files_under

_LARGEST_FILE = 30 * 10**6  # bytes, which leaves room for pictures
_LONGEST_TEXT = 500_000  # characters
_BY_PRODUCTS = (".aux", ".log", ".out", ".toc", ".fls", ".fdb_latexmk", ".gz", ".sty", ".cls", ".bib", ".db", ".ini")


class HandedIn(Struct, frozen=True):
    """``others`` are files of the same name that cannot be read, such as a photograph."""

    student: str
    path: Path
    others: tuple[str, ...] = ()


def handed_in(folder: Path, own: Collection[Path]) -> list[HandedIn]:
    """``own`` are the marker's files and folders. Two pages of one name are both marked, under their whole names."""
    alike, kept_out = defaultdict[str, list[Path]](list), {path.resolve() for path in own}
    for path in files_under(folder):
        if path.suffix.lower() not in _BY_PRODUCTS and kept_out.isdisjoint((path.resolve(), *path.resolve().parents)):
            alike[path.relative_to(folder).with_suffix("").as_posix()].append(path)
    found = []
    for student, paths in alike.items():
        pages = [path for path in paths if path.suffix.lower() in SUFFIXES] or paths[:1]
        others = tuple(path.name for path in paths if path not in pages)
        found += [HandedIn(student + page.suffix * (len(pages) > 1), page, others) for page in pages]
    if not found:
        raise InputError(words("submission.empty_folder", folder=str(folder)))
    return found


class FileMarker(Struct, frozen=True):
    """``decided`` are the variants that the marker has named, by student."""

    key: record.Key
    decided: Mapping[str, str]

    def __call__(self, file: HandedIn) -> Marked:
        """Never raises: whatever goes wrong with one file is listed under that student."""
        try:
            return self._marked(file)
        except (InputError, OutOfReachError, OSError) as error:
            return self.unmarked(file, str(error).removeprefix(f"{file.path}: "))
        except Exception as error:
            return self.unmarked(file, str(words("submission.fault", error=f"{type(error).__name__}: {error}")))

    def unmarked(self, file: HandedIn, doubt: str = "") -> Marked:
        size = 0
        with suppress(OSError):
            size = file.path.stat().st_size
        prints, variant = {"": fingerprint(str(size))}, self.decided.get(file.student)
        return Marked(file.student, file.student, variant, (), prints, {}, doubt=doubt or wording("submission.killed"))

    def _marked(self, file: HandedIn) -> Marked:
        text = _text_of(file.path)
        # A page from text reads no other file, so that \input cannot bring in another student's.
        page = page_of(text, file.path.name)
        if len(page.text) > _LONGEST_TEXT:
            raise InputError(words("submission.too_long", most=f"{_LONGEST_TEXT:,}"))
        variants = {variant.id: variant for variant in self.key.variants}
        variant = variants[self.decided.get(file.student) or variant_named((page.text, text), list(variants))]
        outline = outline_of(page, len(variant.questions))
        assessments, prints = [], dict[str, str]()
        for number, question in enumerate(variant.questions, 1):
            assessment = _assessed(question, page, outline, number)
            assessments.append(_doubted(assessment, next(_what_may_be_missed(file, page, outline), "")))
            written = (span.of(page.text) for span in outline.stretches.get(number, ()))
            prints |= dict.fromkeys((f"{number}.{p.name}" for p in question.parts), fingerprint(variant.id, *written))
        return Marked(file.student, file.student, variant.id, tuple(assessments), prints, {})


def _text_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(words("submission.format", name=path.name))
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(words("files.too_large", name=path.name, most=_LARGEST_FILE // 10**6))
    text = as_markdown(path) if suffix == ".docx" else read_text(path)
    if len(text) > _LONGEST_TEXT and suffix != ".ipynb":  # whose outputs are not read
        raise InputError(words("submission.too_long", most=f"{_LONGEST_TEXT:,}"))
    return text


def _assessed(question: record.Question, page: Page, outline: Outline, number: int) -> Assessment:
    if number not in outline.stretches:
        return for_a_person(question, str(words("submission.no_heading", number=number)))
    try:
        return assess(question, *only(page, outline.stretches[number]))
    except Exception as error:  # the other questions can still be marked
        return for_a_person(question, str(words("submission.fault", error=f"{type(error).__name__}: {error}")))


def _what_may_be_missed(file: HandedIn, page: Page, outline: Outline) -> Iterator[str]:
    """Reasons why working that was not found may be there all the same."""
    yield from (str(words("submission.problem", problem=str(problem))) for _, problem in page.problems)
    if outline.is_guessed:
        yield wording("submission.guessed")
    if file.others and not (file.path.suffix.lower() == ".tex" and file.others == (f"{file.path.stem}.pdf",)):
        yield str(words("submission.others", names=file.others))


def _doubted(assessment: Assessment, doubt: str) -> Assessment:
    parts = (replace(m, doubt=m.doubt or doubt) if m.points < m.out_of else m for m in assessment.parts)
    return replace(assessment, parts=tuple(parts))
