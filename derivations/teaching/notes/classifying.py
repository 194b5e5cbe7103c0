"""A chapter's ``derive`` block with the key ``classifier``."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from derivations.errors import InputError
from derivations.inference.classifier.lessons import GENERAL_TOPICS, WORKED_TOPICS, classify, general
from derivations.inference.classifier.worksheet import Priors, require_fitting
from derivations.phrases import words
from derivations.proof.derivation import Derivation, Table
from derivations.reading.data.examples import LARGEST_TABLE, Examples, read_case, read_table
from derivations.reading.data.numbers import read_list
from derivations.teaching.notes.blocks import Entries, switch
from derivations.teaching.notes.exercises import Piece, listed, sentences
from derivations.teaching.notes.settings import Settings
from derivations.teaching.pages.arguments import text_or_file_in
from derivations.teaching.pages.pages import derivation_blocks, table_block
from render.document import Block, Listing

_ABOUT_THE_TABLE = ("class", "class_prior", "feature_prior", "case")
_KEYS = ("classifier", *_ABOUT_THE_TABLE, "show", "titles", "exercise", "marks", "reasons")


def classifier_blocks(block: Listing, chapter: Path, level: int, settings: Settings) -> Piece:
    entries = Entries(block, chapter, _KEYS)
    topics = entries.names("show", (*GENERAL_TOPICS, *WORKED_TOPICS), "topic")
    title_level = level if entries.is_on("titles") else None
    worked, numbers = _worked(entries)
    with entries.at("show"):
        if lacking := [topic for topic in topics if topic in WORKED_TOPICS and topic not in worked]:
            refusal = "chapter_error.needs_case" if worked else "chapter_error.needs_table"
            raise InputError(words(refusal, topic=lacking[0]))
        shown = [worked.get(topic) or general(topic) for topic in topics or (*GENERAL_TOPICS, *worked)]
    blocks = [block for derivation in shown for block in derivation_blocks(derivation, title_level)]
    tasks = [*sentences(words("exercise.work_out")), *listed(derivation.title for derivation in shown)]
    statement = [*sentences(words("exercise.naive_bayes")), *numbers, *tasks]
    return Piece(blocks, settings.updated(entries), statement if entries.read("exercise", switch) else None)


def _worked(entries: Entries) -> tuple[Mapping[str, Derivation], list[Block]]:
    """The worked topics, and the numbers as an exercise would state them."""
    if not entries.as_typed("classifier")[0].strip():
        for key in filter(entries.keys.__contains__, _ABOUT_THE_TABLE):
            with entries.at(key):
                raise InputError(words("chapter_error.without_table", key=key))
        return {}, []
    table = _table(entries)
    of_classes = entries.read("class_prior", lambda text: class_prior(text, table)) or Priors()
    of_features = entries.read("feature_prior", lambda text: feature_prior(text, table)) or Priors()
    case = entries.read("case", lambda text: read_case(entries.text_or_file(text), table.features))
    priors, is_exercise = replace(of_features, classes=of_classes.classes), entries.read("exercise", switch)
    with entries.at():
        numbers = _stated(table, priors, case) if is_exercise else []
        return {derivation.topic: derivation for derivation in classify(table, priors, case).derivations}, numbers


def _stated(table: Examples, priors: Priors, case: Sequence[bool] | None) -> list[Block]:
    table.require_printable()
    labelled = [*zip(table.labels, table.rows, strict=True), *([("?", case)] if case else [])]
    rows = tuple((label, *map(int, row)) for label, row in labelled)
    counts = {"classes": tuple(priors.classes), "present": priors.present, "absent": priors.absent}
    return [
        *sentences(words("exercise.table"), *([words("exercise.case")] if case else [])),
        table_block(Table((table.class_column, *table.features), rows)),
        *sentences(words("exercise.smoothing", **counts)),
    ]


def _table(entries: Entries) -> Examples:
    (typed, line), class_column = entries.as_typed("classifier"), entries.read("class", str)
    with entries.at("classifier"):
        if (text := text_or_file_in(name := typed.strip(), entries.folder, LARGEST_TABLE)) == name:
            return read_table(typed, class_column, line)
        try:
            return read_table(text, class_column)
        except InputError as error:
            raise InputError(words("chapter_error.in_file", name=name, cause=str(error))) from None


def class_prior(text: str, table: Examples) -> Priors:
    priors = Priors(classes=read_list(text))
    require_fitting(priors, table)
    return priors


def feature_prior(text: str, table: Examples) -> Priors:
    counts = read_list(text)
    if len(counts) > 2:
        raise InputError(words("chapter_error.feature_prior"))
    priors = Priors(present=counts[0], absent=counts[-1])
    require_fitting(priors, table)
    return priors
