"""What a variant puts into the places of a lecturer's text, such as ``{{a}}``."""

from collections.abc import Mapping

from pydantic import JsonValue
from sympy import Expr

from derivations.errors import InputError
from derivations.exams.questions.question import Question
from derivations.inference.core.worked import as_typed
from derivations.inference.core.worked_matrices import blocks_of
from derivations.phrases import words
from derivations.reading.data.numbers import read_number
from derivations.reading.syntax.spelling import nearest
from derivations.teaching.pages.places import Shown, places_in, substituted
from derivations.terms.context import Value

_NO_SETTINGS = ("truth", "null", "from", "case")

Places = Mapping[str, Expr | tuple[Expr, ...]]  # a tuple is a list of observations


def places_of(question: Question) -> Places:
    """Only what a worksheet may state, so never the values from which the data were drawn."""
    places: dict[str, Expr | tuple[Expr, ...]] = {}
    is_named = isinstance(question.data, dict)
    for name, rows in question.data.items() if isinstance(question.data, dict) else [("", question.data)]:
        if isinstance(rows, list) and rows:
            sizes = [f"size.{name}"] if is_named else ["size", "N"]
            places |= dict.fromkeys(sizes, _shown(len(rows)))
            if "case" not in question.settings:  # a classifier's examples are a table of words
                places[f"data.{name}" if is_named else "data"] = tuple(map(_shown, rows))
    return places | {name: _shown(value) for name, value in question.settings.items() if name not in _NO_SETTINGS}


def filled(text: str, places: Places) -> str:
    """Double braces around another name may be LaTeX or a mail merge, so only a likely slip is refused."""
    has_places = not places_in(text).isdisjoint(places)

    def value_of(name: str, typed: str, is_maths: bool) -> Shown | None:
        if name in places:
            return places[name]
        near = nearest(name, list(places))
        if not (has_places or (near and name[1:])):
            return None
        known = tuple(f"{{{{{each}}}}}" for each in ([near] if near else places))
        refusal = "exam_place.misspelt" if near else "exam_place.unknown" if places else "exam_place.none"
        raise InputError(words(refusal, place=typed, known=known))

    return substituted(text, value_of)


def _shown(stored: JsonValue) -> Expr:
    value = _value(stored)
    is_matrix = isinstance(value, tuple) and isinstance(value[0], tuple)
    return blocks_of(value) if is_matrix else as_typed(value)


def _value(stored: JsonValue) -> Value:
    return tuple(map(_value, stored)) if isinstance(stored, list) else read_number(str(stored))
