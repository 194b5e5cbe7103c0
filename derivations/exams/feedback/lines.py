"""A student's own lines and slips, typeset where that can be done, and otherwise shown as they were typed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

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
_LONGEST = 600  # characters of a formula that is typeset, or of a text that is quoted
_SIDES = ("left side", "right side")


def as_typed(text: str) -> Code:
    text = "".join(character if character.isprintable() else " " for character in text)
    return Code(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…")


def quoted(text: str) -> Inline:
    """An answer or a line. What is not LaTeX, such as ``5 out of 7``, is clearest as it was typed."""
    latex = text.strip("$ ")
    return ("\\" in latex and "$" not in latex and _typeset(latex)) or as_typed(text)


def working(lines: Sequence[Line]) -> Iterator[Block]:
    """The lines, aligned at their signs, each with its verdict."""
    for is_typeset, run in groupby(((line, _row(line)) for line in lines), lambda pair: pair[1] is not None):
        if is_typeset:
            yield Steps(tuple(row for _, row in run if row))
        else:
            yield from (Paragraph((as_typed(line.latex), " ", _MARKS.get(line.verdict, ""))) for line, _ in run)


def explained(slip: Slip) -> Block:
    """What is wrong, numbers that show it, and the repair."""
    heading = Styled("strong", said("feedback_slip.heading", cause=slip.cause))
    paragraphs = [(heading,), *_evidence(slip), *([_repair(slip.repair)] if slip.repair else [])]
    return Quote(tuple(map(Paragraph, paragraphs)))


def sentence(clause: str) -> str:
    """A message, which opens in lower case to follow a colon, on its own. It may open with a name, such as x."""
    clause = clause[0].upper() + clause[1:] if re.match(r"[a-z]{2,} [a-z\\A-Z]", clause) else clause
    return clause if clause.endswith((".", "?", "!")) else f"{clause}."


def _evidence(slip: Slip) -> Iterator[Text]:
    values = {name: value for name, value in slip.counterexample.items() if name not in _SIDES}
    stated = [f"{name} = {value}" for name, value in values.items()]
    message = slip.message
    if stated and not any(each in message for each in stated):
        yield (sentence(message),)
        left, right = (slip.counterexample.get(side) for side in _SIDES)
        what = words("refuted.sides", left=left, right=right) if left and right else words("feedback_slip.differ")
        message = str(words("refuted.at", where=", ".join(stated), what=what))
    if message:
        text = str(words("feedback_slip.counterexample", message=message)) if stated else sentence(message)
        yield _with_names_typeset(text, values)


def _with_names_typeset(text: str, values: Mapping[str, str]) -> Text:
    names = sorted(filter(str.isidentifier, values), key=len, reverse=True)
    pieces = re.split(rf"\b({'|'.join(names)})(?= = )", text) if names else [text]
    return tuple(_name(piece) if place % 2 else piece for place, piece in enumerate(pieces))


def _name(name: str) -> Inline:
    return _typeset(formula(Symbol(name)).latex) or name


def _repair(repair: str) -> Text:
    new, is_swap, old = repair.rpartition(wording("repair.swap").format(new="", old=""))
    return said("feedback_slip.swap", new=new, old=old) if is_swap else said("feedback_slip.repair", repair=repair)


def _row(line: Line) -> Row | None:
    latex = line.latex.strip()
    sign = next(iter(outside_brackets(_RELATION, latex)), None)
    splits = [(latex[: sign.start()].strip(), sign[0], latex[sign.end() :])] if sign else []
    for left, relation, right in (*splits, ("", "", latex)):
        before, after = _typeset(left), _typeset(right)
        if after and (before or not left) and _typeset(f"{{}}{relation} {right}"):
            reason = said("feedback_slip.here" if line.slip else "feedback_slip.also")
            mark = _MARKS.get(line.verdict, "")
            is_wrong = line.verdict is Verdict.WRONG
            return Row(before and _side(before), Math(relation, relation, 1), _side(after), mark, reason * is_wrong)
    return None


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
