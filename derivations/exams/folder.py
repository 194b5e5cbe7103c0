"""Puts an exam in a folder that may hold an earlier one, so that the key there marks every paper there."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from derivations.errors import InputError
from derivations.exams.key import record
from derivations.phrases import Phrase, words
from derivations.reading.data.files import read_text
from derivations.teaching.pages.formats import PAGE_FORMATS
from derivations.teaching.pages.saving import Files, is_own, listed, reporting, save
from derivations.teaching.pages.seals import has_seal

KEY, BANK, PACKAGE, PRINT_RUN, TABLE = "key.json", "moodle.xml", "qti.zip", "worksheets.pdf", "answers"

_COMMAND = "exam"
_PAPER_FOLDERS = ("worksheets", "keys", "solutions")
_PAPER = re.compile(rf"[0-9]+\.(?:{'|'.join(PAGE_FORMATS)})")
_COMPARED_DIGITS = 9  # a numerical result may differ in later ones from one machine to the next
_LONGEST_SAVE = 10  # seconds


def earlier_key(folder: Path, key: record.Key, force: bool) -> record.Key | None:
    """The key that is in the folder, if there is one. Refuses if the new key may not replace it."""
    path = folder / KEY
    with reporting(folder):
        if not path.is_file():
            return None
        try:
            earlier = record.read_key(read_text(path))
        except InputError:
            raise InputError(words("exam_folder.unreadable", path=str(path))) from None
        is_edited = has_seal(path) and not is_own(path, _COMMAND)
    conflict = _conflict(earlier, key) or (words("exam_folder.edited") if is_edited else None)
    if conflict and not force:
        raise InputError(Phrase(conflict.key, {**conflict.gaps, "path": str(path)}))
    return earlier


def save_exam(folder: Path, files: Files, key: record.Key, earlier: record.Key | None) -> str | None:
    """Saves the files, and removes those of an earlier exam that the key does not mark. Gives a notice, if any."""
    with reporting(folder):
        unsealed = set(_unsealed_run(folder, earlier)) if earlier else set()
        stale = [name for name in _unmarked(folder, key, earlier) if name not in files]
        removed = [name for name in stale if name in unsealed or is_own(folder / name, _COMMAND)]
        # With no earlier key, a file that has no seal has nothing to do with an exam of ours.
        kept = [folder / name for name in stale if name not in removed and (earlier or has_seal(folder / name))]
        if papers := [path for path in kept if path.parent != folder or has_seal(path)]:
            raise InputError(words("exam_folder.papers" if papers[1:] else "exam_folder.paper", paths=listed(papers)))
    spare = [*([KEY] if earlier else []), *removed, *unsealed.intersection(files)]
    save(folder, files, _COMMAND, spare)
    return str(words("exam_folder.left", paths=listed(kept))) if kept else None


def _unmarked(folder: Path, key: record.Key, earlier: record.Key | None) -> Iterator[str]:
    """The files in the folder that are named like an exam's, and are not known to go with the key."""
    is_same_exam = earlier is not None and not _conflict(earlier, key)
    marked = {variant.id for variant in key.variants} if is_same_exam else set()
    for subfolder in _PAPER_FOLDERS:
        for path in sorted(folder.glob(f"{subfolder}/*")):
            if _PAPER.fullmatch(path.name) and path.stem not in marked and path.is_file():
                yield f"{subfolder}/{path.name}"
    if not is_same_exam:
        names = (*(f"{TABLE}.{suffix}" for suffix in PAGE_FORMATS), PRINT_RUN, BANK, PACKAGE)
        yield from (name for name in names if (folder / name).is_file())


def _unsealed_run(folder: Path, key: record.Key) -> Iterator[str]:
    """The files that release 0.1.0, which sealed nothing, wrote along with this key and that are as it left them.

    It wrote each format's files in one go, and the key last. A file that was edited is younger than the key.
    """
    if has_seal(folder / KEY):
        return
    saved_at = (folder / KEY).stat().st_mtime

    def is_of_the_run(path: Path) -> bool:
        return path.is_file() and 0 <= saved_at - path.lstat().st_mtime < _LONGEST_SAVE

    stems = [TABLE, *(f"{subfolder}/{variant.id}" for subfolder in _PAPER_FOLDERS for variant in key.variants)]
    formats = {suffix: [f"{stem}.{suffix}" for stem in stems] for suffix in ("md", "tex", "html", "pdf")}
    formats["pdf"].append(PRINT_RUN)
    for names in (*formats.values(), [BANK]):
        if all((folder / name).is_file() for name in names):
            yield from (name for name in names if is_of_the_run(folder / name))


def _conflict(earlier: record.Key, key: record.Key) -> Phrase | None:
    """What would be lost by writing the key over the earlier one. The gap for its path is left to fill."""
    for old, new in zip(earlier.variants, key.variants, strict=False):
        if _marking(old) != _marking(new):
            return words("exam_folder.other_answers", variant=old.id)
    if len(earlier.variants) > len(key.variants):
        return words("exam_folder.more_variants", earlier=len(earlier.variants), now=len(key.variants))
    return None


def _marking(variant: record.Variant) -> object:
    def coarse(value: object) -> object:
        if isinstance(value, Mapping):
            return {name: coarse(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(map(coarse, value))
        return f"{value:.{_COMPARED_DIGITS}g}" if isinstance(value, float) else value

    def marked(question: record.Question) -> object:
        parts = [part.model_dump(include={"name", "points", "answer"}) for part in question.parts]
        return [question.set, question.data, parts]

    return coarse(list(map(marked, variant.questions)))
