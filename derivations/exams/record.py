"""``key.json``: the record of an exam, with all that marking needs."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue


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
    label: str
    latex: str


class Formulas(BaseModel):
    """One general formula, or several in order."""

    kind: Literal["formulas"] = "formulas"
    entries: list[Formula]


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
    set: dict[str, JsonValue]
    data: list[JsonValue]
    results: dict[str, JsonValue]
    parts: list[Part]


class Variant(BaseModel):
    id: str
    questions: list[Question]


class Key(BaseModel):
    version: Literal[1] = 1
    title: str
    seed: int
    variants: list[Variant]
