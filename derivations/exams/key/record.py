"""``key.json``: the record of an exam, with all that marking needs."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, JsonValue, ValidationError, model_validator

from derivations.errors import InputError
from derivations.phrases import words
from derivations.phrases.language import ENGLISH
from derivations.teaching.pages.arguments import language_in


class Number(BaseModel):
    """``exact`` is as in the reply of ``solve``: plain text, or None for a numerical result."""

    label: str
    exact: str | None
    value: float


class Array(BaseModel):
    """A vector as the list of its entries, or a matrix as the list of its rows. ``exact`` is nested in the same way."""

    label: str
    exact: list[str] | list[list[str]] | None
    value: list[float] | list[list[float]]

    @model_validator(mode="after")
    def _is_rectangular(self) -> Self:
        lengths = [list(map(len, _rows(nested))) for nested in (self.value, self.exact or self.value)]
        if lengths[0] != lengths[1] or len(set(lengths[0])) != 1 or not lengths[0][0]:
            raise ValueError(words("key_error.ragged"))
        return self

    @property
    def is_vector(self) -> bool:
        return not isinstance(self.value[0], list)

    @property
    def rows(self) -> list[list[Number]]:
        """A vector is one column."""
        values = _rows(self.value)
        exacts = _rows(self.exact) if self.exact else [[None] * len(row) for row in values]
        return [
            [Number(label=self.label, exact=exact, value=value) for exact, value in zip(*row, strict=True)]
            for row in zip(exacts, values, strict=True)
        ]


def _rows(nested: list[Any]) -> list[list[Any]]:
    return [row if isinstance(row, list) else [row] for row in nested]


class Numbers(BaseModel):
    """One value, or several in order. A decimal counts within the relative tolerance."""

    kind: Literal["numbers"] = "numbers"
    entries: list[Number | Array]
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


class ByHand(BaseModel):
    """An answer in words, which only a person can mark. ``model_answer`` is the lecturer's, in Markdown."""

    kind: Literal["by_hand"] = "by_hand"
    model_answer: str = ""


Answer = Annotated[Numbers | Formulas | Choice | ByHand, Field(discriminator="kind")]


class Step(BaseModel):
    """A step that carries marks. The last of a part is at the stage ``answer``.

    The others are at ``likelihood``, ``log_likelihood``, ``derivative``, ``posterior``, ``formula`` or ``working``.
    ``lines`` are its rows in the printed key, as LaTeX.
    """

    stage: str
    points: float
    lines: list[str] = []


class Mistake(BaseModel):
    """A wrong answer that is to be expected: what it has in place of the right entries, or the option that it names."""

    cause: str
    entries: list[Number | Array | Formula] = []
    option: str | None = None


class Part(BaseModel):
    """What is asked for under the column ``QUESTION.name``."""

    name: str
    points: float
    answer: Answer
    steps: list[Step] = []
    mistakes: list[Mistake] = []

    def earned_by(self, stage: str) -> float:
        """The points for working that reaches the stage: those of its step, and of the steps before it."""
        stages = [step.stage for step in self.steps]
        return sum(step.points for step in self.steps[: stages.index(stage) + 1]) if stage in stages else 0


class Use(BaseModel):
    """A name in a rule, and the entries of an earlier part that give its ``power``. Several entries make a vector."""

    name: str
    part: str
    places: list[int]
    is_list: bool = False
    power: int = 1


class Rule(BaseModel):
    """A formula for each entry of a part, in the answers to earlier parts. These are possible if the conditions hold.

    Where a formula has a share, it is an integral, and the entry is the point below which that share of it lies.
    """

    part: str
    uses: list[Use]
    formulas: list[str]
    shares: list[float | None]
    conditions: list[str]


class Rules(BaseModel):
    """For follow-through. ``values`` has the numbers for the rules' other names, nested as vectors and matrices are."""

    rules: list[Rule] = []
    values: dict[str, JsonValue] = {}


class Question(BaseModel):
    """``roles`` says what each unknown is in the observation's family, such as ``{"sigma": "sd"}``.

    ``data`` has a list for each name if several variables are observed. ``set`` has the present state under ``from``.
    """

    set: dict[str, JsonValue]
    data: list[JsonValue] | dict[str, JsonValue]
    results: dict[str, JsonValue]
    parts: list[Part]
    roles: dict[str, str] = {}
    model: str = ""  # its text, which working is compared with
    follow_through: Rules = Rules()


class Variant(BaseModel):
    id: str
    questions: list[Question]


class Key(BaseModel):
    version: Literal[1] = 1
    title: str
    seed: int
    lang: Annotated[str, AfterValidator(language_in)] = ENGLISH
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
