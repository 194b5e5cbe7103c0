"""A chapter's ``derive`` block with the key ``classifier``."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from derivations.errors import InputError
from derivations.inference.classifier.lessons import GENERAL_TOPICS, WORKED_TOPICS, classify, general
from derivations.inference.classifier.worksheet import Priors, require_fitting
from derivations.proof.derivation import Derivation
from derivations.reading.data.examples import Examples, read_case, read_table
from derivations.reading.data.numbers import read_list
from derivations.teaching.notes.blocks import COMMENT, entries_of, located, one_of, text_or_file_in
from derivations.teaching.pages.arguments import names_in
from derivations.teaching.pages.pages import derivation_blocks
from render.document import Block, Listing

_ABOUT_THE_TABLE = ("class", "class_prior", "feature_prior", "case")
_KEYS = ("classifier", *_ABOUT_THE_TABLE, "show", "titles")
_Read = TypeVar("_Read")


def classifier_blocks(listing: Listing, chapter: Path, level: int) -> list[Block]:
    entries = _Entries(listing, chapter)
    topics = entries.read("show", _topics) or ()
    has_titles = entries.read("titles", lambda text: one_of(("yes", "no"), text.lower(), "value")) != "no"
    worked = _worked(entries)
    with located(chapter, entries.lines.get("show", listing.line)):
        if lacking := [topic for topic in topics if topic in WORKED_TOPICS and topic not in worked]:
            raise InputError(f"'{lacking[0]}' needs {'a case' if worked else 'a table'}")
        shown = [worked.get(topic) or general(topic) for topic in topics or (*GENERAL_TOPICS, *worked)]
    return [block for derivation in shown for block in derivation_blocks(derivation, level if has_titles else None)]


class _Entries:
    """A block's values by their keys. A message about one names its line."""

    def __init__(self, listing: Listing, chapter: Path) -> None:
        entries = entries_of(listing, chapter, _KEYS)
        self.listing, self.chapter = listing, chapter
        self.values = {key: value for key, value, _ in entries}
        self.lines = {key: line for key, _, line in entries}

    def read(self, key: str, reader: Callable[[str], _Read]) -> _Read | None:
        if key not in self.values:
            return None
        with located(self.chapter, self.lines[key]):
            if not self.values[key]:
                raise InputError(f"'{key}' has no value")
            return reader(self.values[key])

    def as_typed(self, key: str) -> str:
        """The value with its empty lines kept, so that its rows can be counted from the key's line."""
        first, *rest = self.listing.text.split("\n")[self.lines[key] - self.listing.line - 1 :]
        kept = iter(self.values[key].split("\n"))
        lines = (re.split("[:：]", first, maxsplit=1)[1], *rest)
        return "\n".join(next(kept, "") if COMMENT.sub("", line).strip() else "" for line in lines)


def _worked(entries: _Entries) -> Mapping[str, Derivation]:
    if not entries.values.get("classifier"):
        if stray := [key for key in _ABOUT_THE_TABLE if key in entries.values]:
            with located(entries.chapter, entries.lines[stray[0]]):
                raise InputError(f"'{stray[0]}' needs a table after 'classifier:'")
        return {}
    table = _table(entries)
    of_classes = entries.read("class_prior", lambda text: class_prior(text, table)) or Priors()
    of_features = entries.read("feature_prior", lambda text: feature_prior(text, table)) or Priors()
    case = entries.read("case", lambda text: read_case(text, table.features))
    with located(entries.chapter, entries.listing.line):
        solution = classify(table, replace(of_features, classes=of_classes.classes), case)
    return {derivation.topic: derivation for derivation in solution.derivations}


def _table(entries: _Entries) -> Examples:
    value, line = entries.values["classifier"], entries.lines["classifier"]
    class_column = entries.read("class", str)
    with located(entries.chapter, line):
        text = text_or_file_in(value, entries.chapter.parent)
        if text == value:
            return read_table(entries.as_typed("classifier"), class_column, line)
        try:
            return read_table(text, class_column)
        except InputError as error:
            raise InputError(f"in {value}, {error}") from None


def _topics(text: str) -> tuple[str, ...]:
    return tuple(one_of((*GENERAL_TOPICS, *WORKED_TOPICS), name, "topic") for name in names_in(text))


def class_prior(text: str, table: Examples) -> Priors:
    priors = Priors(classes=read_list(text))
    require_fitting(priors, table)
    return priors


def feature_prior(text: str, table: Examples) -> Priors:
    counts = read_list(text)
    if len(counts) > 2:
        raise InputError("'feature_prior' is two pseudo-counts, for present and for absent, or one for both")
    priors = Priors(present=counts[0], absent=counts[-1])
    require_fitting(priors, table)
    return priors
