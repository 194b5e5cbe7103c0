"""A chapter's ``derive`` block with the key ``concept``."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from derivations.errors import InputError
from derivations.inference.concepts.belief import Belief
from derivations.inference.concepts.game import play
from derivations.inference.concepts.space_file import read_space
from derivations.teaching.figures.concepts import FIGURES
from derivations.teaching.notes.blocks import entries_of, located, one_of, text_or_file_in
from derivations.teaching.notes.concept import examples_in, hypotheses_in, number_in, reweighted, topics_in
from derivations.teaching.pages.arguments import names_in
from derivations.teaching.pages.pages import derivation_blocks
from render.document import Block, Listing

_KEYS = ("concept", "space", "rule_weight", "at", "compare", "show", "plot", "theory", "titles")
_Value = TypeVar("_Value")


def concept_blocks(block: Listing, chapter: Path, level: int) -> list[Block]:
    """The topics and then the figures that the block names. If it names neither, every topic."""
    entries = {key: (value, line) for key, value, line in entries_of(block, chapter, _KEYS)}

    def read(key: str, reader: Callable[[str], _Value]) -> _Value | None:
        if key not in entries:
            return None
        value, line = entries[key]
        with located(chapter, line):
            if not value:
                raise InputError(f"'{key}' has no value")
            return reader(value)

    data = read("concept", lambda text: examples_in(text_or_file_in(text, chapter.parent))) or ()
    declared = read("space", lambda name: read_space(name, chapter.parent)) or read_space("small")
    space = read("rule_weight", lambda text: reweighted(declared, text)) or declared
    figures = read("plot", _plots_in) or ()
    topics = read("show", topics_in) or (() if figures else None)
    at, compare = read("at", number_in), read("compare", hypotheses_in) or ()
    with_theory, has_titles = not read("theory", _is_off), not read("titles", _is_off)

    with located(chapter, block.line):
        derivations = play(data, space, at, compare, topics, with_theory).derivations
    blocks = [part for each in derivations for part in derivation_blocks(each, level if has_titles else None)]
    return blocks + [FIGURES[name](name, Belief(data, space)) for name in figures]


def _plots_in(text: str) -> tuple[str, ...]:
    return tuple(one_of(tuple(FIGURES), name, "plot") for name in names_in(text))


def _is_off(text: str) -> bool:
    return one_of(("yes", "no"), text.lower(), "value") == "no"
