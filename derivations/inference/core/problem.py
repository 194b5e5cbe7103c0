"""A model with its data and settings, each checked against it."""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr

from derivations.inference.core.normalisation import require_distributions
from derivations.inference.core.observations import observations, require_possible, shaped
from derivations.inference.core.settings import NEXT, require_domains, settings
from derivations.models.model import Model
from derivations.reading.data.numbers import read_list
from derivations.reading.models.model import read_model
from derivations.terms.context import Value
from derivations.terms.symbols import plain_name


@dataclass(frozen=True)
class Problem:
    """``values`` holds the settings and, if there are data, N and the observations.

    ``at`` is the next observation, and ``at_knowns`` its own values of what is known for each observation.
    """

    model: Model
    values: Mapping[Expr, Value]
    at: Value | None
    at_knowns: Mapping[Expr, Expr]

    @property
    def has_data(self) -> bool:
        return self.model.size in self.values


def pose(
    model: str | Model,
    data: str | None = None,
    counts: str | None = None,
    values: Mapping[str, str] | None = None,
    at: str | None = None,
) -> Problem:
    """Reads the user's text. Raises ``InputError`` for anything that does not fit the model.

    The model of an earlier problem is taken as it is, so only the numbers are read and checked.
    """
    named = {plain_name(name): text for name, text in (values or {}).items()}
    stated = (
        model if isinstance(model, Model) else read_model(model, [name for name in named if not name.endswith(NEXT)])
    )
    fixed, at_knowns = settings(stated, named)
    fixed |= observations(stated, data, counts, fixed)
    fixed = require_domains(stated, fixed)
    if stated is not model:
        require_distributions(stated)
    require_possible(stated, fixed)
    return Problem(stated, fixed, None if at is None else shaped(stated, read_list(at), fixed), at_knowns)
