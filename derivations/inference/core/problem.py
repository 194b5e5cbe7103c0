"""A model with its data and settings, each checked against it."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Expr

from derivations.errors import InputError
from derivations.inference.core.arrays import read_arrays
from derivations.inference.core.censored import require_flags, without_marks
from derivations.inference.core.dimensions import Dimensions
from derivations.inference.core.hypotheses import parameter_values
from derivations.inference.core.labels import read_labels
from derivations.inference.core.normalisation import require_distributions
from derivations.inference.core.observations import (
    counted,
    observations,
    require_possible,
    require_room,
    sample_sizes,
    shaped,
)
from derivations.inference.core.samples import WHOLE, by_variable, headings_of, samples_in
from derivations.inference.core.settings import NEXT, require_domains, settings, starting
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.data.bulk import Source, listed
from derivations.reading.data.numbers import all_numbers
from derivations.reading.models.model import read_model
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner, plain_name


class Problem(Struct, frozen=True):
    """``values`` holds the settings, the sizes that are told and, if there are data, the observations.

    ``at`` is the next observation, and ``at_knowns`` its own values of what is known for each observation.
    ``headings`` names the columns of a table from which each vector or matrix was taken.
    ``state`` has the present values of unknowns, from which an iterative method goes on.
    ``label_names`` has the labels that were numbered 1..K, in that order, for each variable that had others.
    ``truth`` has the true values of unknowns, and ``null`` their values under the null hypothesis; either may have
    only some of them. ``is_counted`` says that the data were given as counts, and so have no order.
    """

    model: Model
    values: Mapping[Expr, Value]
    at: Value | None
    at_knowns: Mapping[Expr, Value]
    headings: Mapping[Expr, tuple[str, ...]] = field(default_factory=dict)
    state: Mapping[Expr, Value] = field(default_factory=dict)
    label_names: Mapping[Expr, tuple[str, ...]] = field(default_factory=dict)
    truth: Mapping[Expr, Value] = field(default_factory=dict)
    null: Mapping[Expr, Value] = field(default_factory=dict)
    is_counted: bool = False

    @property
    def has_data(self) -> bool:
        return all(owner(name) in self.values for name in self.model.observed)

    @property
    def has_numbers(self) -> bool:
        """Whether there is anything to work an example for."""
        return self.has_data or bool(self.truth or self.null) or not (self.model.unknowns or self.at is None)


def pose(
    model: str | Model,
    data: Source | Mapping[str, Source] | None = None,
    counts: str | None = None,
    values: Mapping[str, Source] | None = None,
    at: Source | None = None,
    start: Mapping[str, Source] | None = None,
    truth: Mapping[str, Source] | None = None,
    null: Mapping[str, Source] | None = None,
) -> Problem:
    """Reads the user's text. Raises ``InputError`` for anything that does not fit the model.

    ``data`` is one list or table, or has one for each name. The model of an earlier problem is taken as it is, so
    only the numbers are read and checked.
    """
    named = _by_plain_name(values)
    given = _by_plain_name(data if isinstance(data, Mapping | None) else {WHOLE: data})
    if not isinstance(model, Model):
        settled = [name for name in named if not name.endswith(NEXT)]
        model = read_model(model, settled, given.keys() - {WHOLE}, headings_of(given.get(WHOLE)))
        require_distributions(model)
    model, given = without_marks(model, by_variable(model, given))
    problem = _posed(model, given, counts, named, at, _by_plain_name(start))
    return replace(
        problem,
        is_counted=counts is not None,
        truth=parameter_values("--truth", _by_plain_name(truth), model, problem.values),
        null=parameter_values("--null", _by_plain_name(null), model, problem.values),
    )


def _posed(
    model: Model,
    data: dict[str, Source],
    counts: str | None,
    named: dict[str, Source],
    at: Source | None,
    start: dict[str, Source],
) -> Problem:
    start = starting(model, start)
    for name in data.keys() & map(name_of, model.knowns):
        if named.setdefault(name, data[name]) is not data[name]:
            raise InputError(words("stated.two_values", name=name))
    fixed, at_knowns = settings(model, named, start)
    if data and counts is not None:
        raise InputError(words("observations.both"))
    if model.observed[1:] and (at is not None or counts is not None):
        raise InputError(words("samples.only_one", option="--counts" if at is None else "--at"))
    samples = samples_in(model, data)
    labels = read_labels(model, samples, named, fixed)
    fixed |= labels.values
    fixed |= observations(model, samples, fixed) if counts is None else counted(model, counts, fixed)
    dimensions = Dimensions(model, fixed)
    arrays = dimensions.fitted(read_arrays(model, samples, named | start, at))
    fixed |= {array.matrix.base: array.numbers for array in arrays if not array.is_next} | dimensions.values
    at_knowns |= {array.matrix: array.numbers for array in arrays if array.is_next}
    fixed |= sample_sizes(model, fixed)
    fixed = require_domains(model, fixed | labels.sizes(model, fixed))
    state = {name: fixed.pop(name) for name in map(owner, model.unknowns) if name in fixed}
    require_room(model, fixed)
    require_possible(model, fixed)
    require_flags(model, fixed)
    observed = model.observed[0]
    if at is not None and not isinstance(observed, Matrix):
        at_knowns[observed] = shaped(model, all_numbers(listed(at)), fixed)
    headings = {
        array.matrix: array.headings
        for array in arrays
        if array.headings and not (array.is_next or array.matrix.structure.is_definite)
    }
    return Problem(model, fixed, at_knowns.pop(observed, None), at_knowns, headings, state, labels.names)


def _by_plain_name(sources: Mapping[str, Source] | None) -> dict[str, Source]:
    return {plain_name(name): source for name, source in (sources or {}).items()}
