"""Results whose formulas have plates or labels. NumPy is loaded only once there are data."""

import math
from collections.abc import Callable, Sequence

from msgspec.structs import replace
from sympy import Basic, Expr, exp, log

from derivations.compute.calculator import MissingValueError
from derivations.errors import OutOfReachError
from derivations.inference.core.board import Reason
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity
from derivations.phrases import Phrase, words
from derivations.terms.context import Context
from derivations.terms.symbols import fresh, owner
from derivations.terms.written import plain

_LARGEST_LOGARITHM = 709  # of a float


def tabulated(
    example: Example,
    name: Expr,
    formula: Expr,
    context: Context,
    label: Reason,
    conditions: Sequence[Basic] = (),
    with_log: bool = False,
) -> Quantity:
    """The result ``name = formula``, with a list of numbers for each of its free indices."""
    general = example.general(formula, context, conditions)

    def numbers() -> Quantity:
        from derivations.inference.running.sheet import Sheet

        sheet = Sheet(example, context, example.problem.state)
        quantity = sheet.quantity(sheet.entries(name, formula, conditions), general, label)
        if with_log and isinstance(quantity.value, float) and quantity.value > 0:
            return replace(quantity, log_value=math.log(quantity.value))
        return quantity

    return attempted(example, name, general, numbers)


def of_logarithm(example: Example, name: Expr, log_formula: Expr, context: Context, label: Reason) -> Quantity:
    """A number that may lie beyond the range of floats, such as the evidence."""
    general = example.general(exp(plain(log_formula), evaluate=False), context)

    def numbers() -> Quantity:
        from derivations.inference.running.sheet import Sheet

        sheet = Sheet(example, context, example.problem.state)
        if not math.isfinite(logarithm := float(sheet.entries(log(name), log_formula).floats)):
            return example.without_value(general, words("example.not_finite", name=log(name)))
        if sheet.is_long:  # the name's own definition may hold an unknown for each observation
            ell = fresh(example.problem.model.names, "ell", "Lambda")
            sheet.height(ell, log_formula, logarithm, words("running.logarithm_of", name=name))
        else:
            sheet.height(log(name), log_formula, logarithm, label)
        example.evaluated.add(name)
        value = math.exp(logarithm) if logarithm < _LARGEST_LOGARITHM else math.inf
        return replace(general, value=value, log_value=logarithm)

    return attempted(example, name, general, numbers)


def attempted(example: Example, name: Expr, general: Quantity, numbers: Callable[[], Quantity]) -> Quantity:
    """The result with its numbers, or else with the reason why it has none."""
    if not example.problem.has_data:
        return replace(general, note=general.note or words("running.needs_data"))
    try:
        return numbers()
    except OutOfReachError as obstacle:
        return example.without_value(general, _reason(example, name, obstacle))


def _reason(example: Example, name: Expr, obstacle: OutOfReachError) -> Phrase:
    if isinstance(obstacle, MissingValueError):
        is_unknown = obstacle.variable in map(owner, example.problem.model.unknowns)
        return words("running.needs_state" if is_unknown else "example.needs", name=name, variable=obstacle.variable)
    return words("example.out_of_reach", name=name, why=str(obstacle))
