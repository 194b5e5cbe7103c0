"""The phrase book: every word that the engine puts on a page is in ``phrases.toml``."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def phrase_book() -> dict[str, str]:
    tables = tomllib.loads(files("derivations").joinpath("phrases.toml").read_text(encoding="utf-8"))
    return {f"{table}.{key}": words for table, entries in tables.items() for key, words in entries.items()}


def wording(key: str) -> str:
    return phrase_book()[key]
