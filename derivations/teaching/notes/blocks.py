"""Reads a chapter's ``derive`` block: lines of ``key: value``, in which a backslash is only a backslash."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent

from derivations.errors import InputError, OutOfReachError
from derivations.reading.data.files import inside, read_text
from derivations.reading.data.tables import SPREADSHEET_ERROR
from derivations.reading.syntax.spelling import nearest
from derivations.teaching.figures.plots import PLOTS
from derivations.teaching.notes.summary import COLUMNS
from derivations.teaching.pages.arguments import names_in
from render.document import Listing

COMMENT = re.compile(rf"(?:^|\s)(?!{SPREADSHEET_ERROR})#.*")

_KEYS = ("model", "data", "counts", "set", "at", "show", "plot", "titles", "summary")
_SWITCH = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_ENTRY = re.compile(r"(\w+)\s*[:：](.*)")
_FILE_NAME = re.compile(r"[^\n~;#]+\.[A-Za-z]{2,5}")
_SETTING = re.compile(r"(?:^|[\s,;])([^\s,;=]+)\s*=")


@dataclass(frozen=True)
class Question:
    """A model and its numbers as text, with any files read."""

    model: str
    data: str | None = None
    counts: str | None = None
    values: tuple[tuple[str, str], ...] = ()
    at: str | None = None


@dataclass(frozen=True)
class Request:
    """What one block asks for. With neither topics nor plots, it asks for all topics."""

    question: Question
    topics: tuple[str, ...]
    plots: tuple[str, ...]
    has_titles: bool
    line: int

    @property
    def has_derivations(self) -> bool:
        return bool(self.topics or not self.plots)


@dataclass(frozen=True)
class Summary:
    """A block that asks for a table of these results for all of the chapter's models."""

    columns: tuple[str, ...]
    line: int


@contextmanager
def located(chapter: Path, line: int) -> Iterator[None]:
    """Adds the place to any message for the user."""
    try:
        yield
    except (InputError, OutOfReachError) as error:
        kind = InputError if isinstance(error, InputError) else OutOfReachError
        raise kind(f"{chapter}, line {line}: {error}") from error


def read_block(
    block: Listing, chapter: Path, before: Question | None, known_topics: tuple[str, ...]
) -> Request | Summary:
    """A block without a model goes on with the question before it, changing only what it names."""
    entries = entries_of(block, chapter, _KEYS)
    keys = {key for key, _, _ in entries}
    if "summary" in keys:
        with located(chapter, block.line):
            if len(entries) > 1 or not entries[0][1]:
                raise InputError(f"'summary' stands alone in its block, and names some of {', '.join(COLUMNS)}")
            return Summary(tuple(one_of(COLUMNS, name, "column") for name in names_in(entries[0][1])), block.line)
    if "model" in keys:
        question = Question("")
    elif before is None:
        raise InputError(f"{chapter}, line {block.line}: the first derive block needs a line 'model: ...'")
    else:
        question = replace(before, data=None, counts=None) if keys & {"data", "counts"} else before
    topics: tuple[str, ...] = ()
    plots: tuple[str, ...] = ()
    has_titles = True
    for key, value, line in entries:
        with located(chapter, line):
            if not value:
                raise InputError(f"'{key}' has no value")
            if key == "show":
                topics = tuple(one_of(known_topics, topic, "topic") for topic in names_in(value))
            elif key == "plot":
                plots = tuple(one_of(PLOTS, plot, "plot") for plot in names_in(value))
            elif key == "titles":
                has_titles = _SWITCH[one_of(tuple(_SWITCH), value.lower(), "value")]
            elif key == "set":
                values = {name: text_or_file_in(text, chapter.parent) for name, text in _settings(value)}
                question = replace(question, values=tuple((dict(question.values) | values).items()))
            else:
                question = replace(question, **{key: text_or_file_in(value, chapter.parent)})  # type: ignore[arg-type]
    if "narrowing" in plots and question.counts:
        raise InputError(f"{chapter}, line {block.line}: 'narrowing' needs 'data', since counts have no order")
    return Request(question, topics, plots, has_titles, block.line)


def entries_of(block: Listing, chapter: Path, keys: tuple[str, ...]) -> list[tuple[str, str, int]]:
    """Each key, its value and its line. An indented line carries on the value above."""
    entries: list[tuple[str, str, int]] = []
    for line, text in enumerate(dedent(block.text).split("\n"), block.line + 1):
        if not (text := COMMENT.sub("", text).rstrip()):
            continue
        with located(chapter, line):
            entry = _ENTRY.fullmatch(text.strip())
            if entries and text[0].isspace() and not (entry and entry[1] in keys):
                key, value, first = entries.pop()
                entries.append((key, f"{value}\n{text.strip()}".strip(), first))
                continue
            if not entry:
                raise InputError(f"expected 'key: value' or an indented line, not '{text}'")
            key = one_of(keys, entry[1].lower(), "key")
            if key != "set" and any(key == earlier for earlier, _, _ in entries):
                raise InputError(f"'{key}' is given twice in one block")
            entries.append((key, entry[2].strip(), line))
    return entries


def _settings(text: str) -> Iterator[tuple[str, str]]:
    stray, *parts = _SETTING.split(text)
    if stray.strip():
        raise InputError(f"expected NAME=VALUE, not '{stray.strip()}'")
    for name, value in zip(parts[::2], parts[1::2], strict=True):
        yield name, value.strip(",; \t\n")


def text_or_file_in(value: str, folder: Path) -> str:
    """A file is looked for beside the chapter, wherever the build runs."""
    with suppress(OSError):  # a long list is no name that a file could have
        if (folder / value).is_file():
            return read_text(inside(folder, value))
    if _FILE_NAME.fullmatch(value):
        raise InputError(f"there is no file {folder / value}")
    return value


def one_of(known: tuple[str, ...], name: str, kind: str) -> str:
    if name in known:
        return name
    near = nearest(name, known)
    hint = f"did you mean '{near}'?" if near else f"choose from {', '.join(known)}"
    raise InputError(f"unknown {kind} '{name}'; {hint}")
