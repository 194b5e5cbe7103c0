"""The places in a lecturer's text, such as ``{{a}}``, that take a variant's numbers."""

import re
from collections.abc import Mapping

from pydantic import JsonValue
from sympy import Expr

from derivations.errors import InputError
from derivations.exams.questions.question import Question
from derivations.inference.core.worked import as_typed
from derivations.inference.core.worked_matrices import blocks_of
from derivations.notation import latex
from derivations.phrases import words
from derivations.reading.data.numbers import read_number
from derivations.reading.syntax.spelling import nearest
from derivations.terms.context import Value
from derivations.terms.symbols import plain_name
from render.prose import rewritten_source

_NAME = r"[^\W\d_][\w.]*"
_IN_WORDS = re.compile(rf"\{{\{{ *(?P<name>{_NAME}) *\}}\}}")
# The braces of \frac{{a}}{{b}} and x^{{n}} are LaTeX's. A place stands there as \frac{{{a}}}{2} or x^{{ n }}.
_IN_MATHS = re.compile(rf"(?:\\[A-Za-z]+|(?:frac|binom|[\^_]) *|(?<=[}}\]]))\{{\{{{_NAME}\}}\}}|{_IN_WORDS.pattern}")
_NO_SETTINGS = ("truth", "null", "from", "case")

Places = Mapping[str, Expr | tuple[Expr, ...]]  # a tuple is a list of observations


def places_in(text: str) -> set[str]:
    names: set[str] = set()

    def noted(pattern: re.Pattern[str], source: str) -> str:
        names.update(plain_name(found["name"]) for found in pattern.finditer(source) if found["name"])
        return source

    rewritten_source(text, lambda source: noted(_IN_WORDS, source), lambda source: noted(_IN_MATHS, source))
    return names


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

    def fill(found: re.Match[str], is_maths: bool) -> str:
        if not found["name"]:
            return found[0]
        if (value := places.get(name := plain_name(found["name"]))) is not None:
            return _in_maths(value, found) if is_maths else _in_words(value)
        near = nearest(name, list(places))
        if not (has_places or (near and name[1:])):
            return found[0]
        known = tuple(f"{{{{{each}}}}}" for each in ([near] if near else places))
        refusal = "exam_place.misspelt" if near else "exam_place.unknown" if places else "exam_place.none"
        raise InputError(words(refusal, place=found[0], known=known))

    return rewritten_source(
        text,
        lambda source: _IN_WORDS.sub(lambda found: fill(found, False), source),
        lambda source: _IN_MATHS.sub(lambda found: fill(found, True), source),
    )


def _in_maths(value: Expr | tuple[Expr, ...], place: re.Match[str]) -> str:
    """Bracketed where the bare value would change the formula: x - (-2), (1/2)^2, and 2(3) for 2{{a}}."""
    if isinstance(value, tuple):
        return r",\allowbreak ".join(map(latex, value))
    written = latex(value)
    before, after = place.string[: place.start()].rstrip(), place.string[place.end() :].lstrip()
    is_enclosed = written.startswith(("(", r"\left", r"\begin"))
    is_signed = written.startswith("-") or value.is_Add
    is_operand = re.search(r"(?:[-+*/)]|(?<![\\A-Za-z])[A-Za-z]|\\cdot|\\times)$", before[-8:])
    is_base = after.startswith(("^", "!")) and not _is_unsigned(written)
    if not is_enclosed and (is_base or (is_signed and is_operand) or before[-1:].isdigit() or before.endswith("}}")):
        written = rf"\left({written}\right)"
    is_argument = re.search(r"(?:[\^_}\]]|\\[A-Za-z]+)$", before[-20:]) or after.startswith("^")
    return f"{{{written}}}" if is_argument else written


def _in_words(value: Expr | tuple[Expr, ...]) -> str:
    if isinstance(value, tuple):
        return str(words("exam_place.list", values=tuple(map(_in_words, value))))
    written = latex(value)
    return written if _is_unsigned(written) else rf"\({written}\)"


def _is_unsigned(written: str) -> bool:
    return written.replace(".", "").isdigit()


def _shown(stored: JsonValue) -> Expr:
    value = _value(stored)
    is_matrix = isinstance(value, tuple) and isinstance(value[0], tuple)
    return blocks_of(value) if is_matrix else as_typed(value)


def _value(stored: JsonValue) -> Value:
    return tuple(map(_value, stored)) if isinstance(stored, list) else read_number(str(stored))
