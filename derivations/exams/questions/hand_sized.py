"""Numbers that can be worked by hand: coarse data, small denominators, and decimals in place of long fractions."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from sympy import Basic, Integer, Rational, S, floor

from derivations.compute.digits import is_readable, rounded
from derivations.exams.drawing.chance import RejectedDrawError
from derivations.exams.key import record
from derivations.phrases import Filling, words
from derivations.proof.derivation import Display, Part, Step, Table
from derivations.terms.claim import Sign
from derivations.terms.context import Value
from derivations.terms.domain import Domain
from derivations.terms.written import Numeral, Over, plain

_LONGEST_FRACTION = 13  # characters


def coarser(value: Value, decimals: int, support: Domain) -> Value:
    """Rounded, but never on to an end of the support."""
    if isinstance(value, tuple):
        return tuple(coarser(entry, decimals, support) for entry in value)
    unit = Rational(1, 10**decimals)
    near = floor(value / unit + S.Half) * unit
    return near if near == value else near + unit * (int(near == support.lower) - int(near == support.upper))


def require_small_denominators(name: str, answer: record.Answer, largest: int) -> None:
    for entry in answer.entries if isinstance(answer, record.Numbers) else ():
        if any(int(digits) > largest for digits in re.findall(r"/\(?([0-9]+)", str(entry.exact))):
            raise RejectedDrawError(words("exam_paper.denominator", name=name, largest=largest))


def has_long_fraction(number: Basic) -> bool:
    return any(not (each.is_Integer or is_readable(each, _LONGEST_FRACTION)) for each in number.atoms(Rational))


def with_short_numbers(part: Part) -> Part:
    if isinstance(part, Display):
        return replace(part, steps=tuple(_without_long_fractions(part.steps)))
    if isinstance(part, Table):
        return replace(part, rows=tuple(zip(*map(_column, zip(*part.rows, strict=True)), strict=True)))
    return part


def _without_long_fractions(steps: Sequence[Step]) -> Iterator[Step]:
    """Where the next row has the decimal already, the two rows become one."""
    remaining = list(steps)
    while remaining:
        step = remaining.pop(0)
        if not _is_long(step):
            yield step
        elif remaining and (after := remaining[0]).continues and _is_a_value(step) and _is_a_value(after):
            sign = after.claim.sign if step.claim.sign is Sign.EQUAL else step.claim.sign
            remaining[0] = replace(step, claim=replace(step.claim, sign=sign, right=after.claim.right))
        else:
            yield _in_decimals(step)


def _column(cells: Sequence[Step | Filling]) -> Sequence[Step | Filling]:
    """All in decimals if one is, so that they can be compared."""
    if not any(isinstance(cell, Step) and _is_long(cell) for cell in cells):
        return cells
    return [_in_decimals(cell) if isinstance(cell, Step) and _is_a_value(cell) else cell for cell in cells]


def _in_decimals(step: Step) -> Step:
    return replace(step, claim=replace(step.claim, sign=Sign.ABOUT, right=rounded(plain(step.claim.right))))


def _is_a_value(step: Step) -> bool:
    return step.claim.sign in (Sign.EQUAL, Sign.ABOUT) and plain(step.claim.right).is_number


def _is_long(step: Step) -> bool:
    """A formula with short numbers put in is kept, however long its value would be."""
    right = step.claim.right
    is_written_long = any(sum(map(_most_digits, over.args)) >= _LONGEST_FRACTION for over in right.atoms(Over))
    return (is_written_long or has_long_fraction(right)) and _is_a_value(step)


def _most_digits(expr: Basic) -> int:
    literals = [*(each.digits for each in expr.atoms(Numeral)), *map(str, expr.atoms(Integer))]
    return max((len(digits) for digits in literals if digits.isdigit()), default=0)
