"""Censored data: their marks become the values of a flag, which the model then has."""

from collections.abc import Mapping

from sympy import Expr

from derivations.compute.calculator import Calculator, MissingValueError
from derivations.compute.digits import typed
from derivations.errors import InputError
from derivations.inference.core.samples import WHOLE
from derivations.models.censoring import censored, may_be_censored
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.data.bulk import Source
from derivations.reading.data.censored import censored_in
from derivations.terms.binding import at_index
from derivations.terms.context import Context, Value
from derivations.terms.symbols import name_of, owner


def without_marks(model: Model, data: Mapping[str, Source]) -> tuple[Model, dict[str, Source]]:
    """In any other model than one sample of numbers the marks stay, and are refused as no numbers."""
    name = name_of(model.observed[0])
    key = name if name in data else WHOLE
    if key not in data or not may_be_censored(model) or not (found := censored_in(data[key], name)):
        return model, dict(data)
    if model.derived:
        raise InputError(words("derived.one_sample"))
    if found.with_plus and model.observation.support.integer:
        raise InputError(words("censoring.plus_on_count", value=found.with_plus))
    model = censored(model) if model.censoring is None else model
    if (flag := name_of(model.censoring)) in data:
        raise InputError(words("stated.two_values", name=flag))
    return model, {**data, key: found.values, flag: found.flags}


def require_flags(model: Model, values: Mapping[Expr, Value]) -> None:
    """Data must say which of them are censored, and none can exceed the greatest value that there is."""
    if model.censoring is None or (x := owner(model.observed[0])) not in values:
        return
    if (flags := values.get(owner(model.censoring))) is None:
        raise InputError(words("censoring.no_flags", flag=name_of(model.censoring)))
    end, calculator = model.observation.support.upper, Calculator(Context(values=values))
    for n, (value, flag) in enumerate(zip(values[x], flags, strict=True) if not end.is_infinite else (), 1):
        try:
            if flag == 0 and value >= calculator(at_index(end, model.index, n)):
                raise InputError(words("censoring.beyond_support", n=n, value=typed(value)))
        except MissingValueError:
            return
