"""How the pages name a part, and print its points and its right answer."""

from string import ascii_lowercase

from derivations.compute.digits import is_readable, rounded
from derivations.exams.key import record
from derivations.exams.marking.numbers import value_of
from derivations.phrases import term, wording
from derivations.phrases.language import ENGLISH, language
from derivations.teaching.pages.filling import fill, joined
from derivations.terms.matrices import Blocks
from render.document import Math, Text
from render.measure import guessed_width

_LONGEST_EXACT = 20  # characters


def points(number: float) -> str:
    return f"{round(number, 2):g}"


def letter(question: record.Question, position: int) -> str:
    """As on the worksheet, where a lone part has none."""
    return f"({ascii_lowercase[position % len(ascii_lowercase)]})" if question.parts[1:] else ""


def subject(part: record.Part) -> str:
    """What the part asks for, such as "posterior mean"."""
    if isinstance(part.answer, record.ByHand):
        return wording("feedback_part.by_hand")
    names = part.name.removesuffix("_formula").split(".")
    said = (term(f"feedback_part.{name}") for name in names)
    return wording("page.comma").join(filter(None, said))


def right_answer(answer: record.Answer) -> Text:
    """Empty for a part that is marked by hand."""
    if isinstance(answer, record.Choice):
        return joined(((option,) for option in answer.right), wording("page.comma"))
    if isinstance(answer, record.ByHand):
        return ()
    entries = answer.entries
    if [entry.label.rpartition(" ")[2] for entry in entries] == ["lower", "upper"]:
        return ("(", *joined(map(_value, entries), ", "), ")")
    return joined(
        (
            (*([_label(entry.label), ": " if " " in entry.label else " = "] if entries[1:] else []), *_value(entry))
            for entry in entries
        ),
        wording("page.semicolon"),
    )


def _label(stored: str) -> str:
    return term(f"exam_label.{stored}") if stored.isalpha() and language() != ENGLISH else stored


def _value(entry: record.Number | record.Array | record.Formula) -> Text:
    if isinstance(entry, record.Formula):
        latex = entry.latex.replace(r"\frac", r"\dfrac")  # in a small fraction, the bar of x̄ is easily missed
        return (Math(latex, latex, guessed_width(latex)),)
    if isinstance(entry, record.Array):
        return fill(Blocks(*([rounded(number.value) for number in row] for row in entry.rows)))
    exact, is_exact = value_of(entry.exact, entry.value)
    if is_exact and exact.is_Integer:
        return fill(exact)
    decimal = fill(rounded(entry.value))
    return (*fill(exact), " ≈ ", *decimal) if is_exact and is_readable(exact, _LONGEST_EXACT) else decimal
