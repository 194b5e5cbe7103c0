"""A TOML file checked against its schema, with one plain message for the first fault."""

import re
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from derivations.errors import InputError
from derivations.phrases import Phrase, words
from derivations.reading.syntax.spelling import advice, nearest

_LONGEST = 1_000_000  # characters
# The parser's time and memory grow with the square of the number of parts in a key.
_DEEP_KEY = re.compile(r"""(?:^|[{,])[ \t\[]{0,99}+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}""", re.M)


class Table(BaseModel):
    """The keys that a table may have."""

    model_config = ConfigDict(extra="forbid", strict=True, arbitrary_types_allowed=True, str_strip_whitespace=True)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]


Subtables = Annotated[list[dict[str, Any]], Field(min_length=1)]
_Table = TypeVar("_Table", bound=Table)


def read_toml(text: str) -> dict[str, Any]:
    if len(text) > _LONGEST:
        raise InputError(words("toml_file.too_long", most=_LONGEST))
    if _DEEP_KEY.search(text):
        raise InputError(words("toml_file.too_deep"))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(words(_refusal(text, str(error)), error=str(error))) from None
    except ValueError:
        raise InputError(words("toml_file.long_number")) from None
    except RecursionError:
        raise InputError(words("toml_file.too_deep")) from None


def validated(
    schema: type[_Table],
    table: Mapping[str, object],
    hints: Mapping[str, Phrase | str] | None = None,
    entries: str = "",
) -> _Table:
    """``hints`` says where a key belongs that this table does not take. ``entries`` is the key of its subtables."""
    try:
        return schema.model_validate(table)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, and is the better thing to report.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place = [str(key) for key in fault["loc"][:1]]
    if fault["type"] == "extra_forbidden":
        near = nearest(place[0], schema.known_keys())
        hint = words("toml_file.did_you_mean", near=near) if near else advice(place[0], schema.known_keys())
        raise InputError(words("toml_file.unknown_key", name=place[0], advice=(hints or {}).get(place[0], hint)))
    if place == [entries]:
        raise InputError(words("toml_file.no_subtables", name=entries))
    if fault["type"] == "missing":
        raise InputError(words("toml_file.missing_key", name=place[0]))
    message = (fault["msg"][0].lower() + fault["msg"][1:]).removeprefix("value error, ")
    raise InputError(": ".join([*place, message]))


def _refusal(text: str, message: str) -> str:
    """The key of the phrase that names the likely cause."""
    if "Unescaped '\\'" in message or "Invalid hex value" in message:
        return "toml_file.backslash"
    if any(f"{sign} {quote}" in text or f"{sign}{quote}" in text for sign in "=[," for quote in "“‘"):
        return "toml_file.curly_quotes"
    return "toml_file.no_break_spaces" if "\xa0" in text else "toml_file.invalid"
