"""A TOML file checked against its schema, with one plain message for the first fault."""

import re
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from derivations.errors import InputError
from derivations.reading.syntax.spelling import nearest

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
        raise InputError(f"it is longer than {_LONGEST:,} characters; put long data in a file of their own")
    if _DEEP_KEY.search(text):
        raise InputError("its lists or tables are nested too deeply")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"this is not valid TOML: {error}{_likely_cause(text, str(error))}") from None
    except ValueError:
        raise InputError("it holds a number that is too long to work with") from None
    except RecursionError:
        raise InputError("its lists or tables are nested too deeply") from None


def validated(
    schema: type[_Table], table: Mapping[str, object], hints: Mapping[str, str] | None = None, entries: str = ""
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
        hint = f"did you mean '{near}'?" if near else f"choose from {', '.join(schema.known_keys())}"
        raise InputError(f"unknown key '{place[0]}'; {(hints or {}).get(place[0], hint)}")
    if place == [entries]:
        raise InputError(f"it needs at least one table headed [[{entries}]], in double brackets")
    if fault["type"] == "missing":
        raise InputError(f"the key '{place[0]}' is missing")
    message = (fault["msg"][0].lower() + fault["msg"][1:]).removeprefix("value error, ")
    raise InputError(": ".join([*place, message]))


def _likely_cause(text: str, message: str) -> str:
    if "Unescaped '\\'" in message or "Invalid hex value" in message:
        return "; put LaTeX in 'single quotes', or double each backslash"
    if any(f"{sign} {quote}" in text or f"{sign}{quote}" in text for sign in "=[," for quote in "“‘"):
        return "; use straight quotes, not curly ones"
    return "; replace the no-break spaces with plain ones" if "\xa0" in text else ""
