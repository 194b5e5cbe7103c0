"""A cell of an answer sheet, divided into the entries that the key expects."""

import re
from collections.abc import Sequence
from fractions import Fraction

from msgspec import Struct

from derivations.exams.marking.brackets import divided, is_one_group, outside_brackets
from derivations.exams.marking.labels import Fit, Labels
from derivations.exams.marking.sentences import DoubtError, in_symbols, is_called, without_reason
from derivations.exams.marking.words import NEUTRAL, words_of
from derivations.families.catalogue import FAMILIES
from derivations.phrases import words

_RELATION = re.compile(r"(?<![!<>])[:~]?=+|[≈≃∝~∼]|(?<![0-9]):|:(?= )|\\(?:approx|simeq|sim|propto)(?![A-Za-z])")
_VERB = re.compile(r"\b(?:is|are|was|(?:would|should|will) be)\b(?!.*\b(?:is|are)\b)")
_OR = re.compile(r"\bor\b", re.IGNORECASE)
# A comma between digits may be a decimal comma, and so divides only if nothing else gives enough entries.
_SEPARATORS = (
    re.compile(r"(?:[;\n、]|,(?![0-9])|(?<![0-9]),|\band\b|\\q?quad\b)(?:\s|\band\b)*"),
    re.compile(r"[;,\n]"),
    re.compile(r"(?<=[0-9%])\s+(?:to\s+)?(?=-?[0-9.]|\w+\s*=|[^\W\d]+ [0-9])"),
)
_SEMICOLON = re.compile(";")
_OPERATOR = re.compile(r"[-+*/·×]|\\[dt]?frac|\\cdot")
_HEAD = re.compile(r"([\w -]*?)(?:\\(?:math\w+|text|operatorname)\s*)?[\\{]?([\w -]*)\}?\s*(?=[(\[{])")
_VARIATE = re.compile(r"^[^0-9|,()]+(?:\||\\mid\b)|^\\?[^\W\d]+ ?;(?=.*,)")  # of Beta(θ | 1, 2) and Beta(θ; 1, 2)
_FIRST_NUMBER = re.compile(r" (?=(?:[(\[]+ ?-?|[-+])?(?:[0-9.√]|\\[dt]?frac|\\?sqrt))")
_REMARK = re.compile(r"(?<=[0-9%]) \(?([^\W\d]{2,}(?: [^\W\d]{2,})*)\)?$")
# Words or a remark after a number, which may take it back, and the first half of <= or !=.
_NO_WORKING = re.compile(r"[0-9] (?!log|ln|exp|sqrt|sum)(?:[^\W\d]{2,}|I)\b|[0-9]/[0-9]+ *[(\[]|[<>≤≥]|!$")
_SYMBOLIC = re.compile(r"[-+*/^(\[_\\0-9√]|^.{,4}$")


class Typed(Struct, frozen=True):
    """``theta = 5/7 = 0.714`` has two sides after its label. They stand for this power of the entry at this place.

    A bare argument stands without a label in the brackets after a family's name.
    """

    sides: tuple[str, ...]
    place: int = 0
    power: Fraction = Fraction(1)
    is_bare_argument: bool = False


def entries_of(text: str, labels: Labels, has_formulas: bool) -> list[Typed]:
    """An entry for each of the key's, or several where the answer says ``4/11 or 0.364``."""
    asked, count = labels.asked, len(labels.printed)
    is_interval = asked.result in ("credible_interval", "confidence_interval") and count == 2
    text = in_symbols(without_reason(text, labels.printed), is_interval, has_formulas)
    inside, is_named = _unwrapped(text, labels, asked.family)
    labelled = [_labelled(piece, labels, has_formulas) for piece in _pieces(inside, count)]
    # What a label leaves open, the order settles.
    claimed = {fits[0].place for fits, _ in labelled if len(fits) == 1}
    entries = []
    for position, (fits, values) in enumerate(labelled):
        free = [fit for fit in fits if fit.place not in claimed]
        chosen = fits if len(fits) == 1 else free if len(free) == 1 else [f for f in fits if f.place == position]
        entries += [
            Typed(sides, fit.place, fit.power, is_named and len(fits) > 1) for fit in chosen for sides in values
        ]
    if {entry.place for entry in entries} != set(range(count)):
        raise DoubtError(words("doubt.labels", labels="; ".join(labels.printed)))
    return entries


def _sides(piece: str) -> list[str]:
    return [side for clause in divided(piece, _VERB) for side in divided(clause, _RELATION)] or [piece]


def _pieces(text: str, count: int) -> list[str]:
    if count > 1 and len(pieces := divided(text, _SEMICOLON)) == count:
        return pieces
    divisions = [divided(text, separator) for separator in _SEPARATORS]
    found = len(divisions[0])
    if found <= count:
        for pieces in divisions:
            if len(pieces) == count:
                return pieces
    raise DoubtError(words("doubt.one_value" if found == 1 else "doubt.values", found=found, count=count))


def _unwrapped(text: str, labels: Labels, family: str | None) -> tuple[str, bool]:
    """The inside of ``(1, 2)``, ``theta = [1, 2]`` or ``theta | D ~ Beta(1, 2)``, and whether the family is named."""
    *before, value = _sides(text)
    head, count = _HEAD.match(value), len(labels.printed)
    if not head or not is_one_group(group := value[head.end() :]):
        return text, False
    if any(outside_brackets(_SEPARATORS[0], side) for side in before):
        return text, False
    name = f"{head[1]} {head[2]}".split()
    named = next((n for n in range(len(name)) if family and is_called(family, "".join(name[n:]))), None)
    if named is None and count == 1:
        return text, False
    title = "" if name == ["c"] else " ".join(name[:named])
    is_another_family = any(is_called(other, title) for other in FAMILIES) if title else False
    if family and (is_another_family or not labels.fits(title)):
        raise DoubtError(words("doubt.family", named=title, family=family))
    for label in (*before, title):
        if len(labels.fits(label)) < count and not any(fit.closeness[0] for fit in labels.fits(label)):
            raise _misnamed(label)
    inside = group[1:-1].strip()
    if named is not None:
        inside = _VARIATE.sub("", inside).strip()
    return _unwrapped(inside, labels, None)[0], named is not None


def _labelled(piece: str, labels: Labels, has_formulas: bool) -> tuple[list[Fit], list[tuple[str, ...]]]:
    """The entries that the piece's labels may name, and the sides of each value that it offers."""
    first, *others = divided(piece, _OR) or [piece]
    title, _, rest = first.partition(": ")
    names, sides = ([title], _sides(rest)) if rest and labels.fits(title) else ([], _sides(first))
    sides[-1:] = _apart(sides[-1], labels, has_formulas)
    *leading, last = sides
    kept = []
    for side in leading:
        if any(map(str.isalpha, side)) and labels.fits(" ".join((*names, side))):
            names.append(side)
        elif has_formulas or (_is_arithmetic(side) and not labels.is_function_of_the_answer(side)):
            kept.append(side)
        elif not _is_working(side, names, labels):
            raise _misnamed(side)
    return labels.fits(" ".join(names)), [(*kept, last), *(tuple(_sides(other)) for other in others)]


def _apart(side: str, labels: Labels, has_formulas: bool) -> list[str]:
    """A value after the words that stand beside it with no sign between, as in ``mean 12`` and ``0.8 (variance)``."""
    if has_formulas:
        lead = re.match(r"(?:(?:mean|variance|var|sd|precision|shape|rate|scale) )+", side)
        return [lead[0], side[lead.end() :]] if lead and labels.fits(lead[0]) else [side]
    if (remark := _REMARK.search(side)) and not _is_arithmetic(remark[1]):
        return [remark[1], *_apart(side[: remark.start()], labels, has_formulas)]
    for gap in reversed(outside_brackets(_FIRST_NUMBER, side)):
        title, value = side[: gap.start()], side[gap.end() :]
        if _is_a_name(title, labels) or not (outside_brackets(_OPERATOR, title) or _is_arithmetic(title)):
            return [title, value]
    return [side]


def _is_a_name(title: str, labels: Labels) -> bool:
    return any(map(str.isalpha, title)) and bool(labels.fits(title))


def _is_arithmetic(side: str) -> bool:
    found = words_of(side)
    letters = list(filter(str.isalpha, found))
    return letters != found and NEUTRAL["in_arithmetic"].issuperset(letters)


def _is_working(side: str, names: Sequence[str], labels: Labels) -> bool:
    """``N_1/N`` leads to a number, but ``1 - theta`` names another, unless a label has said what is worked out."""
    if _NO_WORKING.search(side):
        return False
    if any(map(labels.is_definite, names)):
        return bool(_SYMBOLIC.search(side))
    return not labels.is_function_of_the_answer(side) and bool(outside_brackets(_OPERATOR, side))


def _misnamed(label: str) -> DoubtError:
    return DoubtError(words("doubt.misnamed", label=label.strip()))
