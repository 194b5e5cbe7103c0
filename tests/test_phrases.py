"""The phrase book and the code agree."""

import ast
import re
from pathlib import Path

from derivations.phrases import phrase_book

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
