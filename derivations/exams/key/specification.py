"""The exam file: which keys it has, and what each may hold."""

import re
from fractions import Fraction
from pathlib import Path
from string import ascii_lowercase
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from derivations.errors import InputError, about
from derivations.phrases import wording, words
from derivations.phrases.language import ENGLISH
from derivations.reading.data.files import read_text
from derivations.reading.data.numbers import read_number
from derivations.reading.data.toml_file import Subtables, Table, read_toml, validated
from derivations.teaching.pages.arguments import language_in, names_in
from derivations.terms.symbols import plain_name

MOST_VARIANTS = 2000
_MOST_DRAWN = 200  # observations
_MOST_POINTS = 10_000
_MOST_CHOICES = 1000
_MOST_DECIMALS = 6
_MOST_LINES = 25  # of handwriting, which fill a page
_ESCAPED = {"\t": "t", "\b": "b", "\f": "f", "\r": "r", "\n": "n"}
_SWALLOWED = re.compile(r"[\b\f]|\r(?=[a-z])|\t(?=heta|au|imes|ext|ilde|frac|o\b)|(?<=\$)\n(?=u\b)")


def _as_typed(text: str) -> str:
    """TOML reads the \\t of "\\theta" as a tab, which would print as "heta"."""
    if found := _SWALLOWED.search(text):
        word = _ESCAPED[found[0]] + re.split("[^a-z]", text[found.end() :])[0]
        raise ValueError(words("exam_file.escape", word=word))
    return text


def _positive(value: object) -> Fraction:
    written = str(value).strip()
    number = read_number(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
    if not (number.is_Rational and number > 0):
        raise ValueError(words("exam_file.not_positive", value=str(value)))
    return Fraction(number.p, number.q)


def _share(share: Fraction) -> Fraction:
    if share >= Fraction(1, 2):
        percent = float(share) if share < 50 else 5
        raise ValueError(words("exam_file.share", percent=f"{percent:g}", share=f"{percent / 100:g}"))
    return share


def _size(value: object) -> tuple[int, int]:
    ends: list[Any] = value if isinstance(value, list) else [value]
    if len(ends) not in (1, 2) or any(type(end) is not int for end in ends):
        raise ValueError(words("exam_file.size"))
    if not 1 <= ends[0] <= ends[-1] <= _MOST_DRAWN:
        raise ValueError(words("exam_file.size_range", most=_MOST_DRAWN))
    return ends[0], ends[-1]


def _names(value: object) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names) and names_in(names)):
        raise ValueError(words("exam_file.names"))
    # After a dot stands a variable, and Lambda is not lambda.
    parts = (name.partition(".") for name in ",".join(names).replace(",", " ").split())
    return tuple(dict.fromkeys(result.lower() + dot + plain_name(rest) for result, dot, rest in parts))


def _choices(table: object) -> object:
    for name, choices in table.items() if isinstance(table, dict) else ():
        if not (isinstance(choices, list) and choices):
            raise ValueError(words("exam_file.no_choices", name=name))
        if len(choices) > _MOST_CHOICES:
            raise ValueError(words("exam_file.many_choices", name=name, most=f"{_MOST_CHOICES:,}"))
    return table


_Words = Annotated[str, AfterValidator(_as_typed)]
_Positive = Annotated[Fraction, BeforeValidator(_positive)]
_Tolerance = Annotated[_Positive, AfterValidator(_share)]
_Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
_Size = Annotated[tuple[int, int], BeforeValidator(_size)]


_Points = Annotated[_Positive, Field(le=_MOST_POINTS)]
_Lines = Annotated[int, Field(ge=1, le=_MOST_LINES)]


class PartSpec(Table):
    """One that asks for no result is marked by hand, and may have a model ``answer``."""

    ask: _Names = ()
    text: _Words = ""
    answer: _Words = ""
    points: _Points | None = None
    lines: _Lines | None = None

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if self.ask[1:]:
            raise ValueError(words("exam_part.one_result"))
        if self.ask and self.answer:
            raise ValueError(words("exam_part.derived_answer"))
        if not (self.ask or self.text):
            raise ValueError(words("exam_part.empty"))
        return self


class QuestionSpec(Table):
    text: _Words = ""
    points: _Points | None = None
    part: list[PartSpec] = []

    @property
    def parts(self) -> list[PartSpec]:
        return self.part

    @property
    def shares(self) -> list[Fraction]:
        """The points of each part. Those that state none share what the others leave, or else have 1 each."""
        stated = [part.points for part in self.parts]
        total = self.points or (None if self.part else Fraction(1))
        left = None if total is None else total - sum(filter(None, stated))
        if left is not None and (left <= 0 if None in stated else left != 0):
            refusal = "exam_part.none_left" if None in stated else "exam_part.sum"
            raise InputError(
                words(refusal, total=f"{float(total or 0):g}", parts=f"{float(sum(filter(None, stated))):g}")
            )
        return [points or (left / stated.count(None) if left else Fraction(1)) for points in stated]


class TextSpec(QuestionSpec):
    """A question that is marked by hand."""

    answer: _Words = ""
    lines: _Lines | None = None

    @property
    def parts(self) -> list[PartSpec]:
        return self.part or [PartSpec.model_construct(answer=self.answer, lines=self.lines)]

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.text or self.part):
            raise ValueError(words("exam_part.empty_question"))
        if self.part and (self.answer or self.lines):
            raise ValueError(words("exam_part.under_the_part", key="answer" if self.answer else "lines"))
        return self


class NumericalSpec(QuestionSpec):
    ask: _Names
    size: _Size | None = None
    tolerance: _Tolerance = Fraction(1, 200)
    max_denominator: Annotated[int, Field(ge=1)] | None = None

    @property
    def parts(self) -> list[PartSpec]:
        return self.part or [PartSpec.model_construct(ask=(name,)) for name in self.ask]


class ModelSpec(NumericalSpec):
    model: _Words
    set: dict[str, JsonValue] = {}
    vary: Annotated[dict[str, list[JsonValue]], BeforeValidator(_choices)] = {}
    truth: dict[str, JsonValue] = {}
    null: dict[str, JsonValue] = {}
    data: JsonValue = None
    counts: JsonValue = None
    at: JsonValue = None
    start: Annotated[dict[str, JsonValue], Field(alias="from")] = {}
    decimals: Annotated[int, Field(ge=0, le=_MOST_DECIMALS)] | None = None
    hide_model: bool = False

    @model_validator(mode="after")
    def _can_be_printed(self) -> Self:
        if self.hide_model and not self.text:
            raise ValueError(words("exam_paper.no_story"))
        if self.decimals is not None and not self.size:
            raise ValueError(words("exam_paper.decimals"))
        return self

    @model_validator(mode="after")
    def _has_one_source_of_each(self) -> Self:
        sources = [key for key in ("size", "data", "counts") if getattr(self, key) is not None]
        if sources[1:]:
            raise ValueError(words("exam_file.two_sources", second=sources[1], first=sources[0]))
        if self.start and not sources:
            raise ValueError(words("exam_graph.state_without_data"))
        if both := [name for name in self.vary if name in self.set or (name == "at" and self.at is not None)]:
            raise ValueError(words("exam_file.also_fixed", name=both[0]))
        return self


class ErrorSpec(QuestionSpec):
    model: _Words
    find_error: str

    @property
    def parts(self) -> list[PartSpec]:
        return self.part or [PartSpec.model_construct(ask=("error",))]

    @model_validator(mode="after")
    def _asks_for_the_error(self) -> Self:
        if [name for part in self.parts for name in part.ask] != ["error"]:
            raise ValueError(words("exam_part.error"))
        return self


class GameSpec(NumericalSpec):
    concept: str
    truth: str | None = None
    data: JsonValue = None
    at: int | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.size is None) == (self.data is None) or (self.truth and not self.size):
            raise ValueError(words("exam_file.game_source"))
        return self


class ClassifierSpec(NumericalSpec):
    classifier: str
    class_column: Annotated[str | None, Field(alias="class")] = None
    class_prior: JsonValue = None
    feature_prior: JsonValue = None
    case: JsonValue = None


class ExamSpec(Table):
    version: Literal[1] = 1
    title: _Words = ""
    text: _Words = ""
    variants: Annotated[int, Field(ge=1, le=MOST_VARIANTS)] = 1
    seed: int = 0
    lang: Annotated[str, AfterValidator(language_in)] = ENGLISH
    question: Subtables


# The first of these keys that a question has says what kind it is.
_KINDS: dict[str, type[QuestionSpec]] = {
    "find_error": ErrorSpec,
    "concept": GameSpec,
    "classifier": ClassifierSpec,
    "model": ModelSpec,
    "text": TextSpec,
}
_QUESTION_KEYS = [key for kind in _KINDS.values() for key in kind.known_keys()]


def read_exam(path: Path) -> tuple[ExamSpec, list[QuestionSpec]]:
    """The title defaults to the file's name."""
    text = read_text(path)
    with about(path):
        hints = dict.fromkeys(_QUESTION_KEYS, wording("exam_file.belongs_under"))
        exam = validated(ExamSpec, read_toml(text), hints, "question")
        exam.title = " ".join(exam.title.split()) or path.stem
        return exam, [_question(number, question) for number, question in enumerate(exam.question, 1)]


def _question(number: int, table: dict[str, Any]) -> QuestionSpec:
    kind = next((key for key in _KINDS if key in table), "text")
    if kind == "text" and table.keys() & set(ModelSpec.known_keys()) - set(TextSpec.known_keys()):
        kind = "model"
    hints = dict.fromkeys(ExamSpec.known_keys(), wording("exam_file.belongs_above"))
    hints |= dict.fromkeys(_QUESTION_KEYS, str(words("exam_file.other_kind", kind=kind)))
    with about(words("exam_file.question", number=number)):
        spec = validated(_KINDS[kind], _with_parts(table, kind), hints)
        _ = spec.shares
        return spec


def _with_parts(table: dict[str, Any], kind: str) -> dict[str, Any]:
    """With its [[question.part]] tables read, and with all that they ask for under ``ask``."""
    if "part" not in table:
        return table
    if not (isinstance(tables := table["part"], list) and tables and all(isinstance(each, dict) for each in tables)):
        raise InputError(words("exam_part.no_tables"))
    if len(tables) > len(ascii_lowercase):
        raise InputError(words("exam_part.too_many", most=len(ascii_lowercase)))
    if "ask" in table:
        raise InputError(words("exam_part.under_the_part", key="ask"))
    parts, hints = [], dict.fromkeys(_QUESTION_KEYS, wording("exam_part.belongs_above"))
    for number, each in enumerate(tables, 1):
        with about(words("exam_part.part", number=number)):
            parts.append(validated(PartSpec, each, hints))
    asked = [name for part in parts for name in part.ask]
    if twice := [name for name in asked if asked.count(name) > 1]:
        raise InputError(words("exam_part.twice", name=twice[0]))
    if asked and kind == "text":
        raise InputError(words("toml_file.missing_key", name="model"))
    return table | {"part": parts} | ({"ask": asked} if asked and kind != "find_error" else {})
