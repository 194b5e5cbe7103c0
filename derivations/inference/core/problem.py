"""A model with its data and settings, each checked against it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sympy import Expr, Integer

from derivations.inference.core.arrays import matrices_of, read_arrays
from derivations.inference.core.dimensions import Dimensions
from derivations.inference.core.normalisation import require_distributions
from derivations.inference.core.observations import observations, require_possible, shaped
from derivations.inference.core.settings import NEXT, require_domains, settings
from derivations.models.model import Model
from derivations.reading.data.bulk import Source, listed, listed_in_floats
from derivations.reading.data.lists import Listing
from derivations.reading.data.numbers import all_numbers
from derivations.reading.models.model import read_model
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import owner, plain_name


@dataclass(frozen=True)
class Problem:
    """``values`` holds the settings, the dimensions that are told and, if there are data, N and the observations.

    ``at`` is the next observation, and ``at_knowns`` its own values of what is known for each observation.
    ``headings`` names the columns of a table from which each vector or matrix was taken.
    """

    model: Model
    values: Mapping[Expr, Value]
    at: Value | None
    at_knowns: Mapping[Expr, Value]
    headings: Mapping[Expr, tuple[str, ...]] = field(default_factory=dict)

    @property
    def has_data(self) -> bool:
        return self.model.size in self.values


def pose(
    model: str | Model,
    data: Source | None = None,
    counts: str | None = None,
    values: Mapping[str, Source] | None = None,
    at: Source | None = None,
) -> Problem:
    """Reads the user's text. Raises ``InputError`` for anything that does not fit the model.

    The model of an earlier problem is taken as it is, so only the numbers are read and checked.
    """
    named = {plain_name(name): text for name, text in (values or {}).items()}
    stated = (
        model if isinstance(model, Model) else read_model(model, [name for name in named if not name.endswith(NEXT)])
    )
    observed = stated.observation.variate
    fixed, at_knowns = settings(stated, named)
    if data is not None and matrices_of(stated):
        data = listed_in_floats(data, in_rows=isinstance(observed, Matrix))
    fixed |= observations(stated, data, counts, fixed)
    dimensions = Dimensions(stated, fixed)
    arrays = dimensions.fitted(read_arrays(stated, data if isinstance(data, Listing) else None, named, at))
    fixed |= {array.matrix.base: array.numbers for array in arrays if not array.is_next} | dimensions.values
    at_knowns |= {array.matrix: array.numbers for array in arrays if array.is_next}
    if isinstance(rows := fixed.get(owner(observed)), tuple):
        fixed[stated.size] = Integer(len(rows))
    fixed = require_domains(stated, fixed)
    if stated is not model:
        require_distributions(stated)
    require_possible(stated, fixed)
    if at is not None and not isinstance(observed, Matrix):
        at_knowns[observed] = shaped(stated, all_numbers(listed(at)), fixed)
    headings = {
        array.matrix: array.headings
        for array in arrays
        if array.headings and not (array.is_next or array.matrix.structure.is_definite)
    }
    return Problem(stated, fixed, at_knowns.pop(observed, None), at_knowns, headings)
