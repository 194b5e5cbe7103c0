"""Puts the pages in a folder. The students' have a subfolder, so that handing that out leaves the lecturer's behind."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from derivations.exams.feedback.lecturer import lecturer_page
from derivations.exams.feedback.student import student_page
from derivations.exams.feedback.work import Work
from derivations.phrases import words
from derivations.teaching.pages.formats import reported
from derivations.teaching.pages.saving import is_own, reporting, save
from render.formats.html import to_html_pages

STUDENTS, LECTURER = "students", "lecturer-only.html"

_COMMAND = "grade"
_LONGEST_STEM = 120  # bytes
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)  # no file on Windows can have such a name


def save_feedback(folder: Path, title: str, works: Sequence[Work], notices: Sequence[str]) -> str:
    """Replaces the pages of an earlier run, and says where the new ones are."""
    pages = {f"{STUDENTS}/{stem}.html": work for stem, work in zip(_stems(works), works, strict=True)}
    documents = [*(student_page(title, work) for work in works), lecturer_page(title, pages, STUDENTS, notices)]
    with reported():
        files = dict(zip([*pages, LECTURER], to_html_pages(documents), strict=True))
    with reporting(folder):
        earlier = [f"{STUDENTS}/{path.name}" for path in folder.glob(f"{STUDENTS}/*.html") if is_own(path, _COMMAND)]
    save(folder, files, _COMMAND, earlier)
    return str(words("feedback_lecturer.saved", students=str(folder / STUDENTS), lecturer=str(folder / LECTURER)))


def _stems(works: Sequence[Work]) -> Iterator[str]:
    """Distinct on any file system. Those who share a name are told apart by their other columns, or else numbered."""
    names = [_safe(work.student) for work in works]
    sharing, taken = Counter(map(str.casefold, names)), set[str]()
    for name, work in zip(names, works, strict=True):
        stem = _safe(" ".join([name, *work.details.values()])) if sharing[name.casefold()] > 1 else name
        numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        stem = next(each for each in numbered if each.casefold() not in taken)
        taken.add(stem.casefold())
        yield stem


def _safe(name: str) -> str:
    """Letters and digits in any script, with hyphens for all else."""
    kept = (c if c == "_" or unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFKC", name))
    stem = "-".join("".join(kept).split()).encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"student-{stem}".rstrip("-") if not stem or _DEVICE.fullmatch(stem) else stem
