"""Right censoring: some observations are known only to exceed the value that was recorded."""

from msgspec.structs import replace
from sympy import S

from derivations.errors import InputError
from derivations.families.family import Improper
from derivations.models.model import Model
from derivations.phrases import words
from derivations.terms.domain import Domain
from derivations.terms.symbols import fresh, vector
from derivations.terms.variable import Variable


def censored(model: Model) -> Model:
    """The model with a known flag δ_n, which is 1 if x_n was observed and 0 if it was only exceeded."""
    if not may_be_censored(model):
        raise InputError(words("censoring.one_sample"))
    if Improper.JEFFREYS in model.improper_priors.values():
        raise InputError(words("censoring.no_jeffreys"))
    flag = vector(fresh(model.names, "delta", "event", "status").name)[model.index]
    variable = Variable(flag, (model.observations,), support=Domain(S.Zero, S.One, integer=True))
    return replace(model, context=model.context.declare(variable), censoring=flag)


def may_be_censored(model: Model) -> bool:
    """Whether it is one sample of numbers that have an order."""
    return model.is_one_sample and not (model.dimensions or model.categories or model.observation.support.points)
