"""``notes``: chapters, built into a folder."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct

from derivations.errors import InputError, WrongFormulaError
from derivations.phrases import wording, words
from derivations.phrases.language import speaking
from derivations.reading.data.files import read_text
from derivations.teaching.notes.chapter import build_chapter
from derivations.teaching.notes.edition import Edition, Remarks
from derivations.teaching.notes.settings import language_of
from derivations.teaching.pages.arguments import File, language_in, names_in
from derivations.teaching.pages.formats import Built, font_notice, reported, require_formats, without_macros, written
from derivations.teaching.pages.saving import require_free, save
from render.book import bound
from render.document import Document
from render.figures import figure_files, filed, numbered
from render.images import Album, image_files
from render.prose import stray_footnotes
from render.references import Targets

COURSE = Path(__file__).parents[1] / "course"
_INDEX = "index.md"
_LONGEST_STEM = 60


def notes(
    files: File | Iterable[File] = (),
    output: File = "output",
    formats: str | Iterable[str] = "md,tex",
    templates: File | None = None,
    lang: str | None = None,
    strict: bool = False,
    solutions: bool = False,
    marks: bool = True,
    reasons: bool = True,
    book: str | None = None,
) -> Built:
    """Builds the chapters, or else the built-in course and its index. Nothing is written unless all of them build.

    A wrong formula in a chapter's own prose is one of the ``notices``, or with ``strict`` a ``WrongFormulaError``.
    With ``solutions`` the exercises are solved, in files of their own. ``marks`` and ``reasons`` can be left out.
    ``book`` is a title under which the chapters are bound into one file for each format.
    """
    folder, suffixes, own_templates = Path(output), names_in(formats), Path(templates) if templates else None
    require_formats(suffixes, own_templates)
    own = [Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files))
    edition, remarks = Edition(solutions, marks, reasons), Remarks()
    chapters = _by_name(own or sorted(COURSE.glob("[0-9]*.md")))
    if book is not None and not book.strip():
        raise InputError(words("chapter_notice.no_title"))
    stems = {path: edition.named(name) for name, path in chapters.items()}
    book_stem = edition.named("-".join(re.findall(r"\w+", book.lower()))[:_LONGEST_STEM] or "book") if book else ""
    names = [book_stem] if book else stems.values()
    require_free((folder / f"{name}.{suffix}" for name in names for suffix in suffixes), chapters.values())

    languages = {path: language_of(path, lang) for path in stems}
    built = {}
    for number, (path, stem) in enumerate(stems.items(), 1):
        with speaking(languages[path]):
            chapter = _illustrated(build_chapter(path, edition, remarks), path, suffixes, remarks)
            built[stem] = numbered(chapter, wording("page.figure"), number if book else None)
    if strict and remarks.slips:
        raise WrongFormulaError(words("chapter_notice.strict", slips="\n".join(remarks.slips)))
    documents = dict(zip(stems, filed(built).values(), strict=True))

    notify = partial(remarks.on_link, "chapter_notice.dangling")
    if book:
        with speaking(language := next(iter(languages.values()))):
            preview = bound(" ".join(book.split()), wording("page.contents"), _expanded(documents), notify)
        pages = [_Page(book_stem, suffix, preview, language, book) for suffix in suffixes]
    else:
        preview = [block for document in documents.values() for block in document]
        if not own:
            index = COURSE / _INDEX
            documents[index], stems[index] = build_chapter(index), edition.named(index.stem)
        linked = {suffix: Targets(documents, notify).between_files(stems, suffix) for suffix in suffixes}
        pages = [
            _Page(stems[path], suffix, linked[suffix][path], languages.get(path) or language_in(lang), str(path))
            for path in documents
            for suffix in suffixes
            if path in languages or suffix in ("md", "html")
        ]
    contents = {page.file: page.content(own_templates) for page in pages}
    if {"md", "tex"} & set(suffixes):
        contents |= figure_files(preview) | image_files(preview, suffixes)
    save(folder, contents, "notes")

    fonts = (font_notice(str(folder / page.file), page.document) for page in pages if page.suffix == "tex")
    notices = (*remarks.slips, *dict.fromkeys(remarks.notices), *filter(None, fonts))
    return Built(tuple(folder / name for name in contents), notices, preview)


class _Page(Struct, frozen=True):
    """A file to be written. A message about it names its ``source``."""

    stem: str
    suffix: str
    document: Document
    language: str | None
    source: str

    @property
    def file(self) -> str:
        return f"{self.stem}.{self.suffix}"

    def content(self, templates: Path | None) -> str | bytes:
        with speaking(self.language):
            return written(self.document, self.suffix, templates, self.source)


def _illustrated(chapter: Document, path: Path, suffixes: Sequence[str], remarks: Remarks) -> Document:
    """The chapter with its images. The author is told of any image or footnote that will not show."""
    for line, label, is_defined in stray_footnotes(read_text(path)):
        key = "chapter_notice.unused_note" if is_defined else "chapter_notice.undefined_note"
        remarks.notices.append(str(words(key, place=f"{path}:{line}", label=label)))
    return Album(path.parent, suffixes, partial(remarks.on_link, "chapter_notice.image", path)).illustrated(chapter)


def _expanded(chapters: Mapping[Path, Document]) -> dict[Path, Document]:
    expanded = {}
    for path, chapter in chapters.items():
        with reported(path):
            expanded[path] = without_macros(chapter)
    return expanded


def _by_name(paths: Sequence[Path]) -> dict[str, Path]:
    chapters: dict[str, Path] = {}
    for path in dict.fromkeys(paths):
        # Some file systems do not tell upper case from lower.
        if twin := next((other for name, other in chapters.items() if name.lower() == path.stem.lower()), None):
            raise InputError(words("chapter_error.same_name", first=str(twin), second=str(path)))
        chapters[path.stem] = path
    return chapters
