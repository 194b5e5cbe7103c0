"""``key.json``: the record of an exam, with all that marking needs."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue, ValidationError

from derivations.errors import InputError
from derivations.phrases import words


class Number(BaseModel):
    """``exact`` is as in the reply of ``solve``: plain text, or None for a numerical result."""

    label: str
    exact: str | None
    value: float


class Numbers(BaseModel):
    """One number, or several in order. A decimal counts within the relative tolerance."""

    kind: Literal["numbers"] = "numbers"
    entries: list[Number]
    tolerance: float


class Formula(BaseModel):
    """``latex`` is for people. ``expr``, like every expression below, is in the notation of ``prefix.py``."""

    label: str
    latex: str
    expr: str


class Domain(BaseModel):
    lower: str
    upper: str
    integer: bool = False
    includes_lower: bool = False
    includes_upper: bool = False
    points: list[str] = []


class Formulas(BaseModel):
    """One general formula, or several in order, with the names that an answer may use.

    If ``proportional_in`` lists variables, a factor that is free of them does not matter.
    """

    kind: Literal["formulas"] = "formulas"
    entries: list[Formula]
    domains: dict[str, Domain] = {}
    definitions: dict[str, str] = {}
    conditions: list[str] = []
    proportional_in: list[str] = []


class Choice(BaseModel):
    """One of the options: a line's number, or the name of a hypothesis or a class. After a tie, several are right."""

    kind: Literal["choice"] = "choice"
    options: list[str]
    right: list[str]


Answer = Annotated[Numbers | Formulas | Choice, Field(discriminator="kind")]


class Part(BaseModel):
    """What is asked for under the column ``QUESTION.name``."""

    name: str
    points: float
    answer: Answer


class Question(BaseModel):
    """``roles`` says what each unknown is in the observation's family, such as ``{"sigma": "sd"}``."""

    set: dict[str, JsonValue]
    data: list[JsonValue]
    results: dict[str, JsonValue]
    parts: list[Part]
    roles: dict[str, str] = {}


class Variant(BaseModel):
    id: str
    questions: list[Question]


class Key(BaseModel):
    version: Literal[1] = 1
    title: str
    seed: int
    variants: list[Variant]


def read_key(text: str) -> Key:
    try:
        stored = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(words("key_error.no_json", line=error.lineno)) from None
    version = stored.get("version") if isinstance(stored, dict) else None
    if isinstance(version, int) and version > 1:
        raise InputError(words("key_error.later", version=version))
    try:
        key = Key.model_validate(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or words("key_error.whole_file")
        raise InputError(words("key_error.no_key", place=place, cause=fault["msg"].lower())) from None
    if not key.variants:
        raise InputError(words("key_error.empty"))
    return key
