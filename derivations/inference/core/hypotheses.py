"""The values of parameters that ``--truth`` and ``--null`` give."""

from collections.abc import Mapping

from sympy import Expr, Indexed

from derivations.errors import InputError
from derivations.inference.core.settings import read_numbers, require_domains
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.data.bulk import Source
from derivations.reading.syntax.spelling import suggestion
from derivations.terms.context import Value
from derivations.terms.symbols import name_of, owner

TESTS = ("likelihood_ratio", "wald", "score")


def parameter_values(
    option: str, named: Mapping[str, Source], model: Model, settings: Mapping[Expr, Value]
) -> dict[Expr, Value]:
    """By the owners of the unknowns, in the model's order. Each is checked against its domain, but not the data."""
    if not named:
        return {}
    if not model.is_one_sample or model.dimensions:
        raise InputError(words("hypothesis.one_sample", option=option))
    if model.censoring is not None and (option == "--truth" or not model.priors):
        raise InputError(words("censoring.no_truth" if option == "--truth" else "censoring.no_null"))
    unknowns = {name_of(unknown): unknown for unknown in model.unknowns}
    for name in named:
        if name in model.names and name not in unknowns:
            raise InputError(words("hypothesis.not_unknown", option=option, name=name, names=tuple(unknowns)))
        if name not in unknowns:
            raise InputError(words("hypothesis.absent", option=option, name=name, hint=suggestion(name, unknowns)))
    values = {
        owner(unknown): read_numbers(f"{option} {name}", name, named[name], rank=int(isinstance(unknown, Indexed)))
        for name, unknown in unknowns.items()
        if name in named
    }
    checked = require_domains(model, {**settings, **values}, option)
    return {name: checked[name] for name in values}
