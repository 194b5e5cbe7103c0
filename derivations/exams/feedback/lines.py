"""A student's own lines and slips, typeset where that can be done, and otherwise shown as they were typed."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from string import Formatter

from msgspec.structs import replace
from sympy import Symbol

from derivations.exams.marking.brackets import outside_brackets
from derivations.exams.working.assessment import Line, Slip
from derivations.phrases import wording, words
from derivations.proof.judge import Verdict
from derivations.teaching.pages.filling import formula, said
from render.document import Block, Code, Inline, Math, Paragraph, Quote, Row, Side, Steps, Styled, Text
from render.errors import RenderError
from render.formats.fallbacks import with_fallbacks
from render.formats.mathml import exact_mathml
from render.measure import guessed_width

_MARKS = {Verdict.PROVED: "✓", Verdict.TESTED: "✓", Verdict.WRONG: "✗"}
_RELATION = re.compile(r"[:<>]?=|[<>≈∝∼≤≥]|\\(?:propto|sim|simeq|approx|equiv|[lg]eq?|neq?|coloneqq)(?![A-Za-z])")
_OPERATORS = {"Σ": r"\sum", "Π": r"\prod"}
_RANGE = re.compile(r"([ΣΠ])_\{(\w+=\w+)\.\.(\w+)\}")
# A script of several characters, a word, a root or an accent.
_NO_LATEX = re.compile(r"[_^](?:[^{\w]|[^\W_][\w.])|(?<![\\A-Za-z])(?!log\b|exp\b)[A-Za-z]{2}|[√\u0300-\u036f]")
_LONGEST = 600  # characters of a formula that is typeset, or of a text that is quoted
_SIDES, _SECOND = ("left side", "right side"), "second "  # in a counterexample
_NUMBER = re.compile(r"(?<= )-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]{1,9})?(?=[ ,.]|$)")


def as_typed(text: str) -> Code:
    text = "".join(character if character.isprintable() else " " for character in text)
    return Code(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")


def quoted(text: str) -> Inline:
    """An answer or a line. What is not LaTeX, such as ``5 out of 7``, is clearest as it was typed."""
    latex = text.strip("$ ")
    return (
        "\\" in latex and "$" not in latex and _typeset(latex.replace("&", "") if "begin" not in latex else latex)
    ) or as_typed(text)


def working(lines: Sequence[Line]) -> Iterator[Block]:
    """The lines, aligned at their signs, each with its verdict."""
    for is_typeset, run in groupby(((line, _row(line)) for line in lines), lambda pair: pair[1] is not None):
        if is_typeset:
            yield Steps(tuple(row for _, row in run if row))
        else:
            yield from (Paragraph((as_typed(line.latex), " ", _MARKS.get(line.verdict, ""))) for line, _ in run)


def explained(slip: Slip, keys_lines: Sequence[str] = ()) -> Block:
    """What is wrong, numbers that show it, and the repair, or the key's own way to that step."""
    if not slip.message or slip.cause in slip.message:  # it is guessed from the result
        return Quote((Paragraph(said("feedback_slip.likely", cause=slip.cause)),))
    heading = Styled("strong", said("feedback_slip.heading", cause=slip.cause))
    paragraphs = [(heading,), *_evidence(slip), *([_repair(slip.repair)] if slip.repair else [])]
    rows = tuple(replace(row, reason=()) for latex in keys_lines if (row := _row(Line(latex, Verdict.GIVEN))))
    as_in_the_key = (Paragraph(said("feedback_slip.as_in_the_key")), Steps(rows)) if rows else ()
    return Quote((*map(Paragraph, paragraphs), *as_in_the_key))


def sentence(clause: str) -> str:
    """A message, which opens in lower case to follow a colon, on its own. It may open with a name, such as x."""
    clause = clause[0].upper() + clause[1:] if re.match(r"[a-z]{2,}(?: [^=]|$)", clause) else clause
    return clause if clause.endswith(tuple(".?!。？！")) else clause + wording("page.full_stop")


def _evidence(slip: Slip) -> Iterator[Text]:
    """The message, and the counterexample if the message does not give it."""
    values = dict(slip.counterexample)
    names = [name for name in values if not name.endswith(_SIDES) and not name.startswith(_SECOND)]
    if any(f"{name} = {values[name]}" in slip.message for name in names):
        yield with_maths(str(words("feedback_slip.counterexample", message=slip.message)), names)
        return
    yield with_maths(sentence(slip.message), names)
    if names and all(side in values for side in _SIDES):
        again = {name.removeprefix(_SECOND): value for name, value in values.items() if name.startswith(_SECOND)}
        where, elsewhere = (", ".join(f"{n} = {at[n]}" for n in names if n in at) for at in (values, again))
        sides = {"where": where, "left": values[_SIDES[0]], "right": values[_SIDES[1]]}
        if all(side in again for side in _SIDES):
            others = {"elsewhere": elsewhere, "other_left": again[_SIDES[0]], "other_right": again[_SIDES[1]]}
            yield with_maths(str(words("feedback_slip.two_points", **sides, **others)), names)
        else:
            yield with_maths(str(words("feedback_slip.one_point", **sides)), names)


def with_maths(text: str, names: Sequence[str]) -> Text:
    """The text with its names and its numbers typeset, as λ for ``lambda`` and 3 × 10⁻⁵ for ``3e-05``."""
    named = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pieces = re.split(rf"(\b(?:{named})(?= = )|{_NUMBER.pattern})", text)
    return tuple(
        piece if place % 2 == 0 else _name(piece) if piece in names else _number(piece)
        for place, piece in enumerate(pieces)
    )


def _number(number: str) -> Inline:
    digits, _, power = number.partition("e")
    return _typeset(rf"{digits} \times 10^{{{int(power)}}}" if power else digits) or number


def _name(name: str) -> Inline:
    return _typeset(formula(Symbol(name)).latex) or name


def _repair(repair: str) -> Text:
    new, is_swap, old = repair.rpartition(wording("repair.swap").format(new="", old=""))
    if not is_swap:
        return said("feedback_slip.repair", repair=repair)
    pieces = Formatter().parse(wording("feedback_slip.swap"))
    gaps = {"new": _spelt(new), "old": _spelt(old)}
    return tuple(piece for text, gap, _, _ in pieces for piece in (text, *([gaps[gap]] if gap else [])))


def _spelt(text: str) -> Inline:
    """A formula that the checker has spelt in plain text. It is typeset only if LaTeX would read it in the same way."""
    latex = _RANGE.sub(lambda m: rf"{_OPERATORS[m[1]]}_{{{m[2]}}}^{{{m[3]}}}", text.replace("−", "-"))
    return (not _NO_LATEX.search(latex) and _typeset(latex)) or as_typed(text)


def _row(line: Line) -> Row | None:
    latex = line.latex.strip()
    sign = next(iter(outside_brackets(_RELATION, latex)), None)
    splits = [(latex[: sign.start()].strip(), sign[0], latex[sign.end() :])] if sign else []
    for left, relation, right in (*splits, ("", "", latex)):
        before, after = _typeset(left), _typeset(right)
        if after and (before or not left) and _typeset(f"{{}}{relation} {right}"):
            sides = _side(before) if before else None, Math(relation, relation, 1), _side(after)
            return Row(*sides, _MARKS.get(line.verdict, ""), _verdict(line))
    return None


def _verdict(line: Line) -> Text:
    verdict = said(f"feedback_line.{line.verdict}")
    return (Styled("strong", verdict),) if line.verdict is Verdict.WRONG else verdict


def _side(whole: Math) -> Side:
    return Side(whole, lambda _: [whole])


@lru_cache(maxsize=1 << 12)
def _typeset(latex: str) -> Math | None:
    if not latex.strip() or len(latex) > _LONGEST or not latex.isprintable():
        return None
    latex = with_fallbacks(re.sub(r"(?<!\\)%", r"\\%", latex))
    try:
        exact_mathml(latex, True)
    except (RenderError, RecursionError):
        return None
    return Math(latex, latex, guessed_width(latex))
