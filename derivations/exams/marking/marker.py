"""The mark for one cell of an answer sheet: all or nothing, and perhaps a reason for a person to look."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from msgspec import Struct
from msgspec.structs import replace
from sympy import Rational

from derivations.errors import InputError, OutOfReachError
from derivations.exams.key import record
from derivations.exams.key.formulas import has_matrices, rank_of
from derivations.exams.marking.arrays import array_in, is_the_array
from derivations.exams.marking.choices import chosen
from derivations.exams.marking.entries import Typed, entries_of
from derivations.exams.marking.formulas import FormulaMarker
from derivations.exams.marking.labels import SPELLINGS, Asked, Labels
from derivations.exams.marking.lists import gathered
from derivations.exams.marking.matrices import as_one_value, in_brackets
from derivations.exams.marking.matrix_formulas import MatrixFormulaMarker
from derivations.exams.marking.numbers import NearMissError, is_the_number, number_in
from derivations.exams.marking.sentences import DoubtError, is_called, tidied
from derivations.families.family import Rank
from derivations.phrases import wording, words
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.written import plain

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
_LONGEST = 1000  # characters


class Mark(Struct, frozen=True):
    is_right: bool
    doubt: str = ""


class Marker:
    """Marks the answers to one part, each distinct one once."""

    def __init__(self, answer: record.Answer, asked: Asked, has_decimal_commas: bool = False) -> None:
        self._answer = answer
        self._marks: dict[str, Mark] = {}
        self._is_entry: Callable[[Typed], bool]
        if isinstance(answer, record.Choice | record.ByHand):
            return
        self.labels = Labels([entry.label for entry in answer.entries], asked, _ranks(answer))
        if isinstance(answer, record.Formulas):
            self._formulas = (MatrixFormulaMarker if has_matrices(answer) else FormulaMarker)(answer)
            self._is_entry = self._formulas.is_right
        else:
            self._is_entry = partial(_is_the_value, answer, has_decimal_commas)

    def __call__(self, cell: str) -> Mark:
        if isinstance(self._answer, record.ByHand):
            return Mark(False, wording("exam_paper.for_a_person"))
        if cell not in self._marks:
            self._marks[cell] = self._mark(cell) if cell.strip() else Mark(False, wording("doubt.blank"))
        return self._marks[cell]

    def of_entry(self, typed: Typed) -> Mark:
        """The mark for one entry of the answer, on its own."""
        return self._caught(lambda: self._is_entry(typed))

    def values_in(self, cell: str) -> list[tuple[Value, ...]]:
        """What the cell says, right or wrong: a value for each entry, in each way that it can be read."""
        if isinstance(self._answer, record.Choice | record.ByHand) or len(cell) > _LONGEST:
            return []
        text, keys = tidied(cell), self._answer.entries
        if isinstance(self._answer, record.Numbers) and self.labels.has_matrices:
            text = in_brackets(text) if keys[1:] else as_one_value(in_brackets(text))
        with suppress(DoubtError, InputError, OutOfReachError, RecursionError):
            entries = entries_of(text, self.labels, isinstance(self._answer, record.Formulas))
            if len(entries) == len(keys) and not _DATE.fullmatch(text):
                entries.sort(key=lambda typed: typed.place)
                readings = (entries, self._as_is_customary(entries))
                return list(dict.fromkeys(tuple(map(self._value_in, reading, keys)) for reading in readings))
        return []

    def _value_in(self, typed: Typed, key: record.Number | record.Array | record.Formula) -> Value:
        if isinstance(key, record.Array):
            return array_in(typed, key)
        value = number_in(typed.sides[-1]) if isinstance(key, record.Number) else self._formulas.formula_in(typed)
        if typed.power != 1 and (value.is_negative or value.has(Matrix)):
            raise DoubtError(words("doubt.unreadable"))
        return value if typed.power == 1 else plain(value) ** Rational(1 / typed.power)

    def _mark(self, cell: str) -> Mark:
        return self._caught(lambda: self._is_right(cell))

    @staticmethod
    def _caught(is_right: Callable[[], bool]) -> Mark:
        try:
            return Mark(is_right())
        except DoubtError as doubt:
            return Mark(False, str(doubt))
        except (OutOfReachError, RecursionError):
            return Mark(False, wording("doubt.too_large"))

    def _is_right(self, cell: str) -> bool:
        if len(cell) > _LONGEST:
            raise DoubtError(words("doubt.too_long"))
        if isinstance(self._answer, record.Choice):
            return chosen(cell, self._answer.options) in self._answer.right
        text = tidied(cell)
        if _DATE.fullmatch(text):
            raise DoubtError(words("doubt.date"))
        if not (isinstance(self._answer, record.Numbers) and self.labels.has_matrices):
            return self._reads_right(text)
        text, keys = in_brackets(text), self._answer.entries
        try:
            return self._reads_right(text if keys[1:] else as_one_value(text))
        except DoubtError:
            lengths = [len(key.value) if isinstance(key, record.Array) else 1 for key in keys]
            if lists := gathered(text, lengths, self.labels.asked.family):
                with suppress(DoubtError):
                    # The entries of a lone vector may be numbered in the student's own way, so a person should look.
                    if (is_right := self._reads_right(lists)) or keys[1:] or self.labels.asked.family:
                        return is_right
            raise

    def _reads_right(self, text: str) -> bool:
        entries = entries_of(text, self.labels, isinstance(self._answer, record.Formulas))
        if self._are_right(entries):
            return True
        if (customary := self._as_is_customary(entries)) != entries and self._are_right(customary):
            return True
        unlabelled = [replace(typed, power=Fraction(1)) for typed in entries]
        if unlabelled != entries and self._are_right(unlabelled):
            raise DoubtError(words("doubt.meant", labels="; ".join(self.labels.printed)))
        if _DAY_NUMBER.fullmatch(text):
            raise DoubtError(words("doubt.day_number"))
        return False

    def _are_right(self, entries: Sequence[Typed]) -> bool:
        """A near miss is worth a person's time only if nothing beside it is plainly wrong."""
        verdicts: dict[int, set[bool]] = {}
        near_miss = None
        for typed in entries:
            try:
                verdicts.setdefault(typed.place, set()).add(self._is_entry(typed))
            except NearMissError as error:
                near_miss = error
        if {True, False} in verdicts.values():
            raise DoubtError(words("doubt.indefinite"))
        if {False} in verdicts.values():
            return False
        if near_miss:
            raise near_miss
        return True

    def _as_is_customary(self, entries: Sequence[Typed]) -> list[Typed]:
        """By custom, the bare 4 of ``N(0, 4)`` is a variance and that of ``Gamma(2, 4)`` a rate."""
        labels = self.labels.printed
        powers = {
            name: Fraction(powers[custom], power)
            for family, custom, powers in zip(("Normal", "Gamma"), ("var", "rate"), SPELLINGS, strict=True)
            for name, power in powers.items()
            if is_called(self.labels.asked.family or "", family)
        }
        return [
            replace(typed, power=powers.get(labels[typed.place], typed.power)) if typed.is_bare_argument else typed
            for typed in entries
        ]


def _is_the_value(answer: record.Numbers, has_decimal_commas: bool, typed: Typed) -> bool:
    key = answer.entries[typed.place]
    if isinstance(key, record.Array):
        return is_the_array(typed, key, answer.tolerance)
    return is_the_number(typed, key, answer.tolerance, has_decimal_commas)


def _ranks(answer: record.Numbers | record.Formulas) -> list[Rank]:
    if isinstance(answer, record.Formulas):
        return list(map(rank_of, answer.entries))
    return [
        Rank.NUMBER if isinstance(entry, record.Number) else Rank.VECTOR if entry.is_vector else Rank.MATRIX
        for entry in answer.entries
    ]
