"""The mark for one cell of an answer sheet: all or nothing, and perhaps a reason for a person to look."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from derivations.errors import OutOfReachError
from derivations.exams import record
from derivations.exams.typed_entries import DoubtError, Typed, entries_of, tidied
from derivations.exams.typed_formulas import FormulaMarker
from derivations.exams.typed_numbers import is_the_number

_MONTH = (
    r"(?:jan|feb|f[eé]v|m[aä]r|mrz|apr|avr|abr|ma[yi]|ju[nli]|aug|ago|ao[uû]|se[pt]|o[ckut]t|nov|d[eé][cz]|dic|ene)"
    r"[^\W\d]{0,6}\.?"
)
_DATE = re.compile(
    rf"""[0-9]{{1,2}}[-./ ]+{_MONTH}(?:[-./ ]+[0-9]{{2,4}})? | {_MONTH}[-./ ]+[0-9]{{1,4}}(?:,\ [0-9]{{4}})?
    | (?:[0-9]{{4}}([-./])[0-9]{{1,2}}\1[0-9]{{1,2}} | [0-9]{{1,2}}([-./])[0-9]{{1,2}}\2(?:19|20)?[0-9]{{2}})
      (?:[ T][0-9:]+)?
    | (?:[0-9]+[년年]\ ?)?[0-9]+[월月]\ ?[0-9]+[일日]""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY_NUMBER = re.compile(r"4[5-9][0-9]{3}|5[0-4][0-9]{3}")  # a date from 2023 to 2050, in a cell without its format
_AROUND_A_NUMBER = re.compile(r"(?:line|step|row|no\.?|#)?[(\[]?([0-9]+)(?:[.,]0+)?(?:e\+0+)?[)\]]?")
_TRUTH = {"y": "yes", "true": "yes", "n": "no", "false": "no"}


@dataclass(frozen=True)
class Mark:
    is_right: bool
    doubt: str = ""


class Marker:
    """Marks the answers to one part, each distinct one once. ``family`` is that of a posterior that is asked for."""

    def __init__(self, answer: record.Answer, family: str | None = None, has_decimal_commas: bool = False) -> None:
        self._is_right: Callable[[str], bool]
        self._marks: dict[str, Mark] = {}
        if isinstance(answer, record.Choice):
            self._is_right = partial(_is_the_choice, answer)
            return

        def is_number(typed: Typed, place: int) -> bool:
            assert isinstance(answer, record.Numbers)
            return is_the_number(typed, answer.entries[place], answer.tolerance, has_decimal_commas)

        is_entry = FormulaMarker(answer).is_right if isinstance(answer, record.Formulas) else is_number
        self._is_right = partial(_are_the_entries, is_entry, [entry.label for entry in answer.entries], family)

    def __call__(self, cell: str) -> Mark:
        if cell not in self._marks:
            self._marks[cell] = self._mark(cell) if cell.strip() else Mark(False, "blank")
        return self._marks[cell]

    def _mark(self, cell: str) -> Mark:
        try:
            return Mark(self._is_right(cell))
        except DoubtError as doubt:
            return Mark(False, str(doubt))
        except (OutOfReachError, RecursionError):
            return Mark(False, "unreadable: it is too large")


def _are_the_entries(is_entry: Callable[[Typed, int], bool], labels: list[str], family: str | None, cell: str) -> bool:
    text = tidied(cell)
    if _DATE.fullmatch(text):
        raise DoubtError("a date, which a spreadsheet may have made of a fraction")
    verdicts = [is_entry(typed, place) for place, typed in enumerate(entries_of(text, labels, family))]
    if not all(verdicts) and _DAY_NUMBER.fullmatch(text):
        raise DoubtError("perhaps a date, which a spreadsheet has made of a fraction")
    return all(verdicts)


def _is_the_choice(answer: record.Choice, cell: str) -> bool:
    if cell.strip() in answer.options:
        return cell.strip() in answer.right
    text = _folded(cell)
    number = _AROUND_A_NUMBER.fullmatch(text)
    for spelling in (text, number[1].lstrip("0") if number else _TRUTH.get(text)):
        if len(chosen := [option for option in answer.options if _folded(option) == spelling]) == 1:
            return chosen[0] in answer.right
    raise DoubtError("not one of the options")


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).strip("'\"“”‘’=.")
