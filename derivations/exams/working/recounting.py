"""Whether a wrong number is what a student's own miscount of the data leads to."""

from contextlib import suppress

from sympy import Expr, Tuple

from derivations.checking.page.results import Topic
from derivations.compute.calculator import Calculator
from derivations.errors import OutOfReachError
from derivations.exams.key import record
from derivations.exams.marking.marker import Marker
from derivations.exams.working.results import Result
from derivations.exams.working.setting import Setting
from derivations.terms.context import Context
from derivations.terms.nodes import Density


def follows_from(miscount: tuple[Expr, Expr], result: Result, setting: Setting) -> bool:
    """``miscount`` is a statistic, and the value that the student has found for it."""
    target, answer = result.target, result.target.part.answer
    if not (setting.reference and isinstance(answer, record.Numbers) and target.topic in tuple(Topic) and result.cell):
        return False
    with suppress(OutOfReachError):
        formulas = [setting.reference.result(Topic(target.topic), unknown) for unknown in setting.unknowns]
        formulas = list(formulas[0].arguments) if isinstance(formulas[0], Density) else formulas
        numbers = map(Calculator(_as_counted(*miscount, setting)).number, formulas)
        values = [number for number in numbers if number is not None]
        if len(formulas) == len(values) == len(answer.entries):
            pairs = zip(answer.entries, values, strict=True)
            entries = [record.Number(label=entry.label, exact=None, value=float(value)) for entry, value in pairs]
            return Marker(answer.model_copy(update={"entries": entries}), target.asked)(result.cell).is_right
    return False


def _as_counted(statistic: Expr, value: Expr, setting: Setting) -> Context:
    """The question with its first observation moved, so that a sum or a count comes out as the student's."""
    first, *rest = Tuple(*setting.context.values[setting.data])

    def moved(shift: Expr | int) -> Context:
        return setting.context.fixing({setting.data: (first + shift, *rest)})

    true, after_one = (Calculator(moved(shift))(statistic) for shift in (0, 1))
    return moved(0 if after_one == true else (value - true) / (after_one - true))
