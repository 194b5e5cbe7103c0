"""The phrase book and the code agree."""

import ast
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from derivations.phrases import phrase_book
from derivations.phrases.language import LANGUAGES

PACKAGE = Path(__file__).parent.parent / "derivations"
TABLES = {key.split(".")[0] for key in phrase_book()}
KEY = re.compile(r"[a-z_]+\.[a-z_0-9]+")
FILE = re.compile(r".*\.(md|tex|html|pdf|json|xml|toml|css|js|csv|png|svg)")


def strings():
    """Each string in the source that is written out, and a pattern for each that is put together."""
    written, patterns = set(), set()
    for path in PACKAGE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        joined = [node.values for node in nodes if isinstance(node, ast.JoinedStr)]
        pieces = {part for parts in joined for part in parts}
        written |= {n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str and n not in pieces}
        for parts in joined:
            pattern = "".join(re.escape(p.value) if isinstance(p, ast.Constant) else r"\w+" for p in parts)
            patterns |= {pattern} if re.search("[a-z]{3}", pattern) else set()
    return written, patterns


WRITTEN, PATTERNS = strings()


def test_every_key_in_the_code_has_a_phrase():
    keys = {text for text in WRITTEN if KEY.fullmatch(text) and not FILE.fullmatch(text)}
    assert len(keys) > 100
    assert {key for key in keys if key.split(".")[0] in TABLES} - set(phrase_book()) == set()


def test_every_phrase_is_used():
    unwritten = set(phrase_book()) - WRITTEN
    assert {key for key in unwritten if not any(re.fullmatch(pattern, key) for pattern in PATTERNS)} == set()


# What is never written into a page stays in English: refusals of bad input, and what only a terminal shows.
ENGLISH_ONLY_FILES = {"browser", "commands", "exam_errors", "files", "formulas", "model_errors", "shaping"}
ENGLISH_ONLY_TABLES = {
    *("advice", "chapter_notice", "concept_error", "concept_space", "coverage", "derived", "diagram_error"),
    *("exam_part", "exam_place", "fit_error", "key_error", "labels", "matrix_model", "normalisation", "observations"),
    *("plane_error", "program", "quote_error", "rank", "samples", "setting", "sheet_error", "size", "state"),
    *("stated_loss", "worksheet"),
}


def gaps(text):
    return {gap for _, gap, _, _ in Formatter().parse(text) if gap}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_translation_has_every_phrase_of_a_page_with_the_same_gaps(language):
    wanted = {
        f"{name}.{key}": gaps(text)
        for path in (PACKAGE / "phrases" / "en").glob("*.toml")
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items()
        for key, text in table.items()
        if path.stem not in ENGLISH_ONLY_FILES and name not in ENGLISH_ONLY_TABLES
    }
    assert {key: gaps(text) for key, text in phrase_book(language).items()} == wanted


def test_no_korean_particle_is_fixed_after_a_gap():
    fixed = re.compile(r"\}['”]?(?:[은는이가을를과와]|으?로)[ ,.]")
    assert [key for key, text in phrase_book("ko").items() if fixed.search(text)] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_tables_parsed_one_at_a_time_are_those_of_the_whole_files(language):
    books = (
        tomllib.loads(path.read_text(encoding="utf-8")) for path in (PACKAGE / "phrases" / language).glob("*.toml")
    )
    whole = {f"{name}.{key}": text for book in books for name, table in book.items() for key, text in table.items()}
    assert dict(phrase_book(language)) == whole
