"""``exam``: an exam file, built into worksheets, keys and the record that marks them."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from derivations.errors import InputError
from derivations.exams.folder import BANK, KEY, PACKAGE, PRINT_RUN, TABLE, earlier_key, save_exam
from derivations.exams.key import record
from derivations.exams.key.specification import MOST_VARIANTS, read_exam
from derivations.exams.moodle import moodle_xml
from derivations.exams.papers.key import answer_table, solutions
from derivations.exams.papers.key import key as key_paper
from derivations.exams.papers.worksheet import worksheet
from derivations.exams.qti import qti_package
from derivations.exams.questions.question import Variant
from derivations.exams.variants import draw_variants
from derivations.phrases import wording, words
from derivations.phrases.language import ENGLISH, language, speaking
from derivations.teaching.notes.edition import Remarks
from derivations.teaching.pages.arguments import File, language_in, names_in, one_of
from derivations.teaching.pages.formats import PAGE_FORMATS, Built, font_notice, reported, require_formats, written
from render.document import Document, Link, PageBreak
from render.images import Album, image_files

_FORMATS = (*PAGE_FORMATS, "moodle", "qti")

Progress = Callable[[Iterator[Variant], int], Iterable[Variant]]


def exam(
    file: File,
    variants: int | None = None,
    seed: int | None = None,
    output: File = "output",
    formats: str | Iterable[str] = "md,tex",
    templates: File | None = None,
    force: bool = False,
    progress: Progress | None = None,
    lang: str | None = None,
) -> Built:
    """Builds the variants of an exam file. Nothing is written unless all of them build. Jupyter shows the first key.

    ``variants`` and ``seed`` default to the file's own, or else to 1 and 0. ``force`` allows a ``key.json`` with other
    answers to be replaced, but never a file of the user's. ``progress`` is handed the variants as they are drawn and
    their number, and passes them on. ``lang`` overrides the file's language.
    """
    folder, own_templates = Path(output), Path(templates) if templates else None
    chosen = [one_of(_FORMATS, name, "format") for name in names_in(formats) or ("",)]
    suffixes = tuple(name for name in chosen if name in PAGE_FORMATS)
    require_formats(suffixes or ("md",), own_templates)
    spec, questions = read_exam(Path(file))
    wanted, seed = spec.variants if variants is None else variants, spec.seed if seed is None else seed
    if not 1 <= wanted <= MOST_VARIANTS:
        raise InputError(words("exam_file.variants", most=f"{MOST_VARIANTS:,}", wanted=wanted))

    remarks = Remarks()

    def notify(link: Link, why: str) -> None:
        remarks.on_link("chapter_notice.image", Path(file), replace(link, line=0), why)  # its line is the story's

    album = Album(Path(file).parent, suffixes, notify)
    with speaking(language_in(lang) or spec.lang):

        def pages(name: str, document: Document) -> dict[str, str | bytes]:
            """Each folder has its own copies of the images, so that the worksheets can be handed out alone."""
            document = album.illustrated(document)
            images = image_files(document, suffixes)
            return {
                f"{name}.{suffix}": written(document, suffix, own_templates, name, lists_contents=False)
                for suffix in suffixes
            } | {Path(name).parent.joinpath(copy).as_posix(): content for copy, content in images.items()}

        drawn: list[Variant] = []
        contents: dict[str, str | bytes] = {}
        stream = draw_variants(questions, Path(file), wanted, seed)
        for variant in progress(stream, wanted) if progress else stream:
            drawn.append(variant)
            contents |= pages(f"worksheets/{variant.id}", worksheet(spec, variant))
            contents |= pages(f"keys/{variant.id}", key_paper(spec, variant))
            contents |= pages(f"solutions/{variant.id}", solutions(spec, variant))
        key = record.Key(
            title=spec.title, seed=seed, lang=language(), variants=[variant.recorded() for variant in drawn]
        )
        earlier = earlier_key(folder, key, force)

        contents |= pages(TABLE, answer_table(spec, drawn))
        if "pdf" in suffixes:
            run = [block for variant in drawn for block in (PageBreak(), *worksheet(spec, variant))][1:]
            contents[PRINT_RUN] = written(album.illustrated(run), "pdf", own_templates, PRINT_RUN)
        if "moodle" in chosen:
            with reported(BANK):
                contents[BANK] = moodle_xml(spec.title, drawn, own_templates)
        if "qti" in chosen:
            with reported(PACKAGE):
                contents[PACKAGE] = qti_package(spec, drawn, own_templates)
        contents[KEY] = key.model_dump_json(indent=1, exclude={"lang"} if key.lang == ENGLISH else None) + "\n"
        left_over = save_exam(folder, contents, key, earlier)

        first_key = album.illustrated(key_paper(spec, drawn[0]))
        first_papers = [*worksheet(spec, drawn[0]), *first_key]
        fonts = font_notice(wording("command.tex_files"), first_papers) if "tex" in suffixes else None
        notices = (*dict.fromkeys(remarks.notices), fonts, left_over)
        return Built(tuple(folder / name for name in contents), tuple(filter(None, notices)), first_key)
