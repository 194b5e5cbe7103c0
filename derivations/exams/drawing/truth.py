"""The values of the unknowns from which a question's data are drawn."""

from collections.abc import Mapping

from pydantic import JsonValue
from sympy import Add, Expr

from derivations.compute.calculator import Calculator
from derivations.compute.digits import typed
from derivations.errors import InputError
from derivations.exams.drawing.chance import RejectedDrawError
from derivations.inference.core.arrays import Array
from derivations.inference.core.dimensions import Dimensions
from derivations.inference.core.settings import allows
from derivations.inference.core.statement import requirement
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.data.numbers import read_list
from derivations.reading.syntax.spelling import nearest
from derivations.teaching.pages.arguments import as_text
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner, plain_name

Values = Mapping[Expr, Value]


def read_truth(model: Model, table: Mapping[str, JsonValue], is_needed: bool) -> dict[Expr, Value]:
    """By unknown, as they were written. If they are needed, every unknown without a prior must have one."""
    unknowns = {name_of(unknown): unknown for unknown in model.unknowns}
    truth: dict[Expr, Value] = {}
    for written, value in table.items():
        if (unknown := unknowns.get(plain_name(written))) is None:
            near = nearest(written, unknowns)
            refusal = "exam_truth.misspelt" if near else "exam_truth.no_unknown"
            raise InputError(words(refusal, name=written, near=near or "", known=", ".join(unknowns)))
        numbers = read_list(value if isinstance(value, str) else as_text(value, written))
        truth[unknown] = _value_of(unknown, numbers, written)
    drawn = {prior.variate for prior in model.priors} - model.improper_priors.keys()
    lacking = [name for name, unknown in unknowns.items() if unknown not in {*truth, *drawn}]
    if lacking and is_needed:
        raise InputError(words("improper.no_draw" if model.improper_priors else "exam_truth.no_prior", name=lacking[0]))
    return truth


def fitted_truth(model: Model, truth: Values, settings: Values) -> dict[Expr, Value]:
    """The values by their owners, with the dimensions that they and the settings tell."""
    dimensions = Dimensions(model, settings)
    arrays = dimensions.fitted([Array(name, value) for name, value in truth.items() if isinstance(name, Matrix)])
    fitted = {owner(name): value for name, value in truth.items() if not isinstance(name, Matrix)}
    fitted |= {array.matrix.base: array.numbers for array in arrays}
    if unsized := [name for name in truth if owner(name) not in fitted]:
        raise InputError(words("exam_truth.entries", name=name_of(unsized[0])))
    return fitted | dimensions.values


def require_allowed(model: Model, values: Values) -> None:
    calculator, categories = Calculator(Context(values=values)), model.categories
    for unknown in (unknown for unknown in model.unknowns if not isinstance(unknown, Matrix)):
        value, domain = values[owner(unknown)], model.context.domain_of(unknown)
        if categories and isinstance(value, tuple) and len(value) != (size := calculator(categories.size)):
            raise InputError(words("exam_truth.length", name=name_of(unknown), entries=len(value), size=size))
        for entry in value if isinstance(value, tuple) else (value,):
            if not allows(domain, entry, calculator):
                needed = requirement(unknown, domain)
                raise RejectedDrawError(words("exam_truth.not_allowed", value=typed(entry), needed=needed))


def _value_of(unknown: Expr, numbers: tuple[Value, ...], written: str) -> Value:
    if isinstance(unknown, Matrix):
        if not numbers or len({len(row) if isinstance(row, tuple) else 0 for row in numbers}) > 1:
            raise InputError(words("exam_truth.entries", name=written))
        return numbers
    is_vector = unknown != owner(unknown)
    if not numbers or (len(numbers) > 1) != is_vector or isinstance(numbers[0], tuple):
        raise InputError(words("exam_truth.vector" if is_vector else "exam_truth.number", name=written))
    if is_vector and Add(*numbers) != 1:
        raise InputError(words("exam_truth.total", name=written, total=typed(Add(*numbers))))
    return numbers if is_vector else numbers[0]
