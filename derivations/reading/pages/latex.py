r"""A LaTeX file without its comments and verbatim text, and with the files that it names by \input put in."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from derivations.errors import InputError
from derivations.phrases import words
from derivations.reading.data.files import read_text
from derivations.reading.pages.traced import LARGEST_PAGE, Sources, Traced, blank

DEEPEST_INPUT = 20
MOST_INPUTS = 1000
_MOST_NEIGHBOURS = 50  # files among which a chapter's main file is looked for
_LARGEST_MAIN_FILE = 200_000  # bytes

_UNSEEN = re.compile(
    r"""(?P<comment>%[^\n]*(?:\n(?![ \t]*\n))?)
    |(?P<hidden>\\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|tikzpicture)\}
            .*?(?:\\end\{(?P=name)\}|\Z)
        |\\(?:url|href|lstinline|mintinline\{\w+\})\{[^{}\n]*\}
        |\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s])[^\n]{0,500}?(?P=mark)
        |(?<![A-Za-z}])\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)
        |^[ \t]*\\end\{document\}.*)
    |\\.""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_INPUT = re.compile(r"\\(input|include|subfile|usepackage)(?:\s*\{([^{}#]+)\}|[ \t]+([\w./-]+))|\\.")


class LatexFiles:
    """Reads only inside ``folder``. Text that came from no file has none."""

    def __init__(self, sources: Sources, folder: Path | None) -> None:
        self.sources, self.folder = sources, folder
        self.inputs = 0

    def gathered(self, text: str, name: str, within: tuple[Path, ...]) -> Traced:
        """``within`` are the files being read, this one last."""
        source = self.sources.add(text, name)
        return Traced.joined(self._parts(source.overwritten(_UNSEEN.sub(_hidden, source.text)), within))

    def preamble_for(self, chapter: Path, text: str) -> list[Traced]:
        """That of the main file which puts this chapter in, from the chapter's folder or the one above."""
        if r"\documentclass" in text and "subfiles" not in text:
            return []
        chapter = chapter.resolve()
        for folder in chapter.parents[:2]:
            name = re.escape(chapter.relative_to(folder).with_suffix("").as_posix())
            mention = re.compile(rf"\\(?:input|include|subfile)\s*\{{(?:\./)?{name}(?:\.tex)?\}}")
            for main in sorted(folder.glob("*.tex"))[:_MOST_NEIGHBOURS]:
                preamble, _, body = _main_file(main).partition(r"\begin{document}")
                if mention.search(body):
                    return [LatexFiles(self.sources, folder).gathered(preamble, str(main), (main,))]
        return []

    def _parts(self, source: Traced, within: tuple[Path, ...]) -> Iterator[Traced]:
        position = 0
        for command in _INPUT.finditer(source.text):
            if command[1]:
                yield source[position : command.start()]
                position = command.end()
                try:
                    yield from self._named(command[1], (command[2] or command[3]).strip(' "'), within)
                except InputError as error:
                    problem = words("page_file.input_skipped", cause=error.args[0])
                    self.sources.report(source.origins[command.start()], problem)
        yield source[position:]

    def _named(self, command: str, name: str, within: tuple[Path, ...]) -> Iterator[Traced]:
        if command != "usepackage":
            yield self._read(self._find(name, within), within)
            return
        # A package that lies beside the file holds the author's own macros.
        for package in re.findall(r"[\w./-]+", name):
            try:
                path = self._find(f"{package}.sty", within)
            except InputError:
                continue
            yield self._read(path, within)

    def _find(self, name: str, within: tuple[Path, ...]) -> Path:
        if self.folder is None:
            raise InputError(words("page_file.no_folder", name=name))
        self.inputs += 1
        if self.inputs > MOST_INPUTS or self.sources.size > LARGEST_PAGE:
            raise InputError(words("page_file.too_many_inputs", name=name, files=MOST_INPUTS, characters=LARGEST_PAGE))
        for folder in (self.folder, within[-1].parent):
            for path in (folder / f"{name}.tex", folder / name):
                try:
                    if not path.resolve().is_relative_to(self.folder.resolve()):
                        raise InputError(words("files.outside", name=name))
                    if path.is_file():
                        return path
                except (OSError, RuntimeError, UnicodeError):
                    continue
        raise InputError(words("page_file.input_not_found", name=name))

    def _read(self, path: Path, within: tuple[Path, ...]) -> Traced:
        if any(path.samefile(outer) for outer in within):
            raise InputError(words("page_file.input_in_itself", name=path.name))
        if len(within) > DEEPEST_INPUT:
            raise InputError(words("page_file.input_too_deep", name=path.name, most=DEEPEST_INPUT))
        return self.gathered(read_text(path), str(path), (*within, path))


def _main_file(path: Path) -> str:
    """The text of a file that may be a book's main file, and otherwise nothing."""
    with suppress(OSError, InputError):
        is_small = not path.is_symlink() and path.is_file() and path.stat().st_size <= _LARGEST_MAIN_FILE
        if is_small and re.search(rb"\\(?:input|include|subfile)\b", path.read_bytes()):
            return read_text(path)
    return ""


def _hidden(match: re.Match[str]) -> str:
    if match["comment"]:
        # The line end goes too, so that a line of comment is no paragraph break.
        return " " * len(match[0])
    return blank(match[0]) if match["hidden"] else match[0]
