"""``notes``: chapters, built into a folder."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from derivations.errors import InputError, WrongFormulaError
from derivations.phrases import wording, words
from derivations.phrases.language import speaking
from derivations.teaching.notes.chapter import build_chapter
from derivations.teaching.notes.edition import Edition, Remarks
from derivations.teaching.notes.settings import language_of
from derivations.teaching.pages.arguments import File, language_in, names_in
from derivations.teaching.pages.formats import Built, font_notice, require_formats, written
from derivations.teaching.pages.saving import require_free, save
from render.document import Document, Link, rewritten
from render.figures import figure_files, filed, numbered

COURSE = Path(__file__).parents[1] / "course"
_INDEX = "index"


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
) -> Built:
    """Builds the chapters, or else the built-in course and its index. Nothing is written unless all of them build.

    A wrong formula in a chapter's own prose is one of the ``notices``, or with ``strict`` a ``WrongFormulaError``.
    With ``solutions`` the exercises are solved, in files of their own. ``marks`` and ``reasons`` can be left out.
    """
    folder, suffixes, own_templates = Path(output), names_in(formats), Path(templates) if templates else None
    require_formats(suffixes, own_templates)
    own = [Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files))
    edition, remarks = Edition(solutions, marks, reasons), Remarks()
    chapters = {edition.named(name): path for name, path in _by_name(own or sorted(COURSE.glob("[0-9]*.md"))).items()}
    require_free((folder / f"{name}.{suffix}" for name in chapters for suffix in suffixes), chapters.values())

    languages = {name: language_of(path, lang) for name, path in chapters.items()}
    documents = {}
    for name, path in chapters.items():
        with speaking(languages[name]):
            documents[name] = numbered(build_chapter(path, edition, remarks), wording("page.figure"))
    if strict and remarks.slips:
        raise WrongFormulaError(words("chapter_notice.strict", slips="\n".join(remarks.slips)))
    documents = filed(documents)
    pages = {(name, suffix): page for name, page in documents.items() for suffix in suffixes}
    if not own:
        index = build_chapter(COURSE / f"{_INDEX}.md")
        pages |= {(edition.named(_INDEX), suffix): index for suffix in suffixes if suffix in ("md", "html")}
    contents: dict[str, str | bytes] = {}
    for (name, suffix), page in pages.items():
        with speaking(languages.get(name) or language_in(lang)):
            source = str(chapters.get(name, name))
            contents[f"{name}.{suffix}"] = written(_linked(page, chapters, suffix), suffix, own_templates, source)
    preview = [block for page in documents.values() for block in page]
    if {"md", "tex"} & set(suffixes):
        contents |= figure_files(preview)
    save(folder, contents, "notes")

    notices = (font_notice(f"{folder / name}.tex", page) for name, page in documents.items() if "tex" in suffixes)
    return Built(
        tuple(folder / name for name in contents), (*remarks.slips, *remarks.notices, *filter(None, notices)), preview
    )


def _linked(document: Document, chapters: Mapping[str, Path], suffix: str) -> Document:
    """The document with its links to other chapters leading to their files of the same format."""
    built = "pdf" if suffix == "tex" else suffix
    targets = {quote(f"{path.stem}.md"): quote(f"{name}.{built}") for name, path in chapters.items()}

    def relinked(node: object) -> object:
        return replace(node, target=targets.get(node.target, node.target)) if isinstance(node, Link) else node

    return rewritten(document, relinked)


def _by_name(paths: Sequence[Path]) -> dict[str, Path]:
    chapters: dict[str, Path] = {}
    for path in dict.fromkeys(paths):
        # Some file systems do not tell upper case from lower.
        if twin := next((other for name, other in chapters.items() if name.lower() == path.stem.lower()), None):
            raise InputError(words("chapter_error.same_name", first=str(twin), second=str(path)))
        chapters[path.stem] = path
    return chapters
