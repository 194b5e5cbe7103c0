"""A chapter's ``derive`` block about a model, or about all of the chapter's models."""

import re
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from derivations.errors import InputError
from derivations.inference.core.problem import Problem, pose
from derivations.inference.core.samples import WHOLE
from derivations.inference.topics.results import TOPIC_OF
from derivations.inference.topics.syllabus import TOPICS
from derivations.phrases import words
from derivations.teaching.figures.plots import PLOTS
from derivations.teaching.notes.blocks import Entries, switch
from derivations.teaching.notes.settings import BLOCK_SETTINGS, DEFAULTS, Settings
from derivations.teaching.notes.summary import COLUMNS
from render.document import Listing

_KEYS = ("model", "data", "counts", "set", "from", "truth", "null", "at", "show", "plot", "titles", "summary")
_SETTING = re.compile(r"(?:^|[\s,;])([^\s,;=]+)\s*=")


class Question(Struct, frozen=True):
    """A model and its numbers as text, with any files read. ``samples`` are the data that have names."""

    model: str
    data: str | None = None
    counts: str | None = None
    values: tuple[tuple[str, str], ...] = ()
    at: str | None = None
    samples: tuple[tuple[str, str], ...] = ()
    start: tuple[tuple[str, str], ...] = ()
    truth: tuple[tuple[str, str], ...] = ()
    null: tuple[tuple[str, str], ...] = ()

    def posed(self) -> Problem:
        data = dict(self.samples) | ({} if self.data is None else {WHOLE: self.data})
        start, truth, null = dict(self.start), dict(self.truth), dict(self.null)
        return pose(self.model, data, self.counts, dict(self.values), self.at, start, truth, null)


class Request(Struct, frozen=True):
    """What one block asks for. With neither topics nor plots, it asks for all topics."""

    question: Question
    topics: tuple[str, ...]
    plots: tuple[str, ...]
    has_titles: bool
    line: int
    settings: Settings
    is_exercise: bool
    name: str | None  # by which the prose may quote it from anywhere
    is_summary_only: bool = False  # the model has a row in the chapter's tables, and no derivation

    @property
    def has_derivations(self) -> bool:
        return bool(self.topics or not (self.plots or self.is_summary_only))


class Summary(Struct, frozen=True):
    """A block that asks for a table of these results for all of the chapter's models."""

    columns: tuple[str, ...]


def read_block(
    block: Listing, chapter: Path, before: Question | None, settings: Settings = DEFAULTS
) -> Request | Summary:
    """A block without a model goes on with the question before it, changing only what it names."""
    entries = Entries(
        block,
        chapter,
        (*_KEYS, "name", "exercise", *BLOCK_SETTINGS),
        repeatable=("data", "set", "from", "truth", "null"),
    )
    with entries.at():
        if "summary" in entries.keys and (len(entries.keys) > 1 or not entries.as_typed("summary")[0].strip()):
            raise InputError(words("chapter_error.summary", columns=", ".join(COLUMNS)))
        if not (before or entries.keys & {"summary", "model"}):
            raise InputError(words("chapter_error.no_model"))
    if "summary" in entries.keys:
        return Summary(entries.names("summary", COLUMNS, "column"))
    model, counts, at = (entries.read(key, entries.text_or_file) for key in ("model", "counts", "at"))
    question = before if before and model is None else Question(model or "")
    if entries.keys & {"data", "counts"}:
        data = _data(entries)
        # A sample that is named takes the place of the earlier one of that name alone.
        kept = question.samples if data.keys() - {WHOLE} else ()
        whole = data.pop(WHOLE, None)
        question = replace(question, data=whole, counts=counts, samples=tuple((dict(kept) | data).items()))
    values, start = _updated(question.values, "set", entries), _updated(question.start, "from", entries)
    question = replace(question, values=values, start=start, at=question.at if at is None else at)
    # A new hypothesis takes the place of the old one, since it may leave free what that one fixed.
    null = _updated((), "null", entries) or question.null
    question = replace(question, truth=_updated(question.truth, "truth", entries), null=null)
    topics, plots = entries.names("show", (*TOPICS, "summary"), "topic"), entries.names("plot", PLOTS, "plot")
    if "narrowing" in plots and question.counts:
        with entries.at():
            raise InputError(words("chapter_error.narrowing"))
    is_exercise, name = bool(entries.read("exercise", switch)), entries.read("name", _name)
    derived, has_titles = tuple(topic for topic in topics if topic != "summary"), entries.is_on("titles")
    is_summary_only = bool(topics) and not derived
    return Request(
        question, derived, plots, has_titles, block.line, settings.updated(entries), is_exercise, name, is_summary_only
    )


def _name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d_]\w*", text) or text in {name.partition(".")[0] for name in (*TOPIC_OF, *TOPICS)}:
        raise InputError(words("quote_error.name", name=text))
    return text


def _data(entries: Entries) -> dict[str, str]:
    data: dict[str, str] = {}

    def add(text: str) -> None:
        for name, value in samples_in(text, entries.text_or_file).items():
            if name in data:
                raise InputError(words("chapter_error.twice", key=f"data {name}".strip()))
            data[name] = value

    list(entries.read_each("data", add))
    return data


def _updated(earlier: tuple[tuple[str, str], ...], key: str, entries: Entries) -> tuple[tuple[str, str], ...]:
    values = dict(earlier)
    for settings in entries.read_each(key, lambda text: named_values(text, entries.text_or_file)):
        values |= settings
    return tuple(values.items())


def samples_in(text: str, read: Callable[[str], str] = str) -> dict[str, str]:
    """The data by their names, if they have any."""
    return named_values(text, read) if _SETTING.match(text) else {WHOLE: read(text)}


def named_values(text: str, read: Callable[[str], str] = str) -> dict[str, str]:
    """Those of "a=2, alpha=1,2,3", each passed through ``read``."""
    unnamed, *parts = _SETTING.split(text)
    if unnamed.strip():
        raise InputError(words("argument_error.no_setting", text=unnamed.strip()))
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return {name: read(value.strip(",; \t\n")) for name, value in pairs}
