"""The phrase book: every word that the engine puts on a page is in the TOML files of this folder.

A ``{gap}`` in a phrase is filled with a formula, a name or a list of them.
"""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def phrase_book() -> dict[str, str]:
    parts = (part for part in files(__name__).iterdir() if part.name.endswith(".toml"))
    tables = (table for part in parts for table in tomllib.loads(part.read_text(encoding="utf-8")).items())
    return {f"{name}.{key}": words for name, entries in tables for key, words in entries.items()}


def wording(key: str) -> str:
    return phrase_book()[key]
