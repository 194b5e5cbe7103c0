"""``concept``: Bayesian concept learning, as the number game, by itself or in a chapter."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace
from sympy import Expr

from derivations.compute.digits import typed
from derivations.errors import InputError, about
from derivations.inference.concepts.belief import Belief
from derivations.inference.concepts.game import TOPICS, play
from derivations.inference.concepts.space import Space
from derivations.inference.concepts.space_file import read_space
from derivations.phrases import wording, words
from derivations.phrases.language import speaking
from derivations.reading.data.numbers import read_list, read_number
from derivations.teaching.figures.concepts import FIGURES
from derivations.teaching.notes.blocks import Entries, switch
from derivations.teaching.notes.exercises import Piece, listed, sentences
from derivations.teaching.notes.settings import Settings
from derivations.teaching.notes.solving import Solved
from derivations.teaching.pages.arguments import File, as_text, language_in, some_of
from derivations.teaching.pages.pages import derivation_blocks
from render.document import Listing

_KEYS = (
    "concept",
    "space",
    "rule_weight",
    "at",
    "compare",
    "show",
    "plot",
    "theory",
    "titles",
    "exercise",
    "marks",
    "reasons",
)


def concept(
    data: object,
    space: File = "small",
    rule_weight: object = None,
    at: object = None,
    compare: str | Sequence[str] = (),
    show: str | Sequence[str] | None = None,
    lang: str | None = None,
) -> Solved:
    """Works out which concept the examples came from and which other numbers belong to it, and checks each step.

    ``data`` is text, a file or a sequence of whole numbers, and ``space`` is "small", "full" or a TOML file.
    ``rule_weight`` is the part of the prior that the rules share; the intervals get the rest. ``at`` is a new number
    to ask about, ``compare`` names two hypotheses, and ``show`` the topics wanted; the default is all.

    >>> concept([16, 8, 2, 64], show="posterior").map
    ['powers of 2']
    """
    with speaking(language_in(lang)):
        hypotheses = read_space(space if isinstance(space, str) else Path(space))
        examples = examples_in(as_text(data, "data"))
        if rule_weight is not None:
            hypotheses = _reweighted(hypotheses, as_text(rule_weight, wording("argument_kind.rule_weight")))
        number = None if at is None else _number_in(as_text(at, "at"))
        topics = None if show is None else some_of(TOPICS, show, "topic")
        return Solved(play(examples, hypotheses, number, _hypotheses_in(compare), topics))


def concept_blocks(block: Listing, chapter: Path, level: int, settings: Settings) -> Piece:
    """The topics and then the figures that the block names. If it names neither, every topic."""
    entries = Entries(block, chapter, _KEYS)
    data = entries.read("concept", lambda text: examples_in(entries.text_or_file(text))) or ()
    declared = entries.read("space", lambda name: read_space(name, chapter.parent)) or read_space("small")
    space = entries.read("rule_weight", lambda text: _reweighted(declared, text)) or declared
    figures = entries.names("plot", tuple(FIGURES), "plot")
    topics = entries.names("show", TOPICS, "topic") or (() if figures else None)
    at, compare = entries.read("at", _number_in), entries.read("compare", _hypotheses_in) or ()
    with_theory, title_level = entries.is_on("theory"), level if entries.is_on("titles") else None
    with entries.at():
        derivations = play(data, space, at, compare, topics, with_theory).derivations
    blocks = [part for each in derivations for part in derivation_blocks(each, title_level)]
    blocks += [FIGURES[name](name, Belief(data, space)) for name in figures]
    if not entries.read("exercise", switch):
        return Piece(blocks, settings.updated(entries))
    (prior,) = play(data, space, topics=["prior"]).derivations
    numbers = [words("exercise.examples", data=tuple(data))]
    numbers += [] if at is None else [words("exercise.new_number", value=at)]
    numbers += [words("exercise.compare", first=compare[0], second=compare[1])] if compare else []
    tasks = [each.title for each in derivations if each.topic != "prior"] + [words("sketch.other") for _ in figures]
    statement = [
        *sentences(words("exam_game.rules")),
        *derivation_blocks(prior, None),
        *sentences(*numbers, words("exercise.work_out")),
        *listed(tasks),
    ]
    return Piece(blocks, settings.updated(entries), statement)


def examples_in(text: str) -> tuple[int, ...]:
    with about("data"):
        numbers = read_list(text)
        if isinstance(numbers[0], tuple):
            raise InputError(words("argument_error.examples"))
        return tuple(map(_whole, numbers))


def _number_in(text: str) -> int:
    with about("at"):
        return _whole(read_number(text))


def _reweighted(space: Space, text: str) -> Space:
    with about(wording("argument_kind.rule_weight")):
        weight = read_number(text)
    return replace(space, rule_weight=weight)


def _hypotheses_in(names: str | Sequence[str]) -> tuple[str, ...]:
    """A semicolon parts them, since a name may hold a comma."""
    return tuple(" ".join(name.split()) for name in (names.split(";") if isinstance(names, str) else names))


def _whole(number: Expr) -> int:
    if not number.is_Integer:
        raise InputError(words("argument_error.not_whole", number=typed(number)))
    return int(number)
