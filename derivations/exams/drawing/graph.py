"""Values for all the variables of a model with groups, several samples or latent variables: parents before children."""

from collections.abc import Mapping, Sequence
from random import Random

from sympy import Expr, Indexed, Integer, Rational, Tuple

from derivations.compute.calculator import Calculator
from derivations.errors import InputError
from derivations.exams.drawing.chance import pick_several, pick_size
from derivations.exams.drawing.designs import draw_design
from derivations.exams.drawing.distributions import draw
from derivations.families.family import Distribution
from derivations.models.model import Mixture, Model
from derivations.phrases import words
from derivations.terms.context import Context, Value
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, owner

Values = Mapping[Expr, Value]


def draw_graph(model: Model, given: Values, size: tuple[int, int], random: Random) -> dict[Expr, Value]:
    """The given values, and others for the sizes of the samples, known labels, inputs and random variables."""
    values = dict(given)
    for plate in model.samples:
        values |= _sized(model, plate, values, size, random)
    for known in (known for known in model.knowns if owner(known) not in values):
        if known in model.labels:
            values[owner(known)] = _groups(model, known, values, random)
        elif isinstance(known, Matrix) and (plates := model.variable(known).plates) and plates[0] in model.samples:
            values[known.base] = draw_design(known, _length(plates[0], values), values, random)
    for variable, distribution in model.nodes.items():
        if owner(variable.name) not in values:
            values[owner(variable.name)] = _entries(model, distribution, variable.plates, values, random)
    return values


def _sized(model: Model, plate: Tuple, values: Values, size: tuple[int, int], random: Random) -> dict[Expr, Value]:
    """The size of a sample, which a list that is given for it settles. One number stands for a whole list."""
    inside = (name for name, variable in model.context.variables.items() if variable.plates == (plate,))
    lists = {owner(name): values[owner(name)] for name in inside if owner(name) in values}
    count = max(map(len, lists.values()), default=1)
    count = count if count > 1 else pick_size(random, size)
    for name, entries in lists.items():
        if len(entries) > 1 and not size[0] <= len(entries) == count <= size[1]:
            raise InputError(words("exam_draw.size", name=name_of(name), count=len(entries)))
    return {plate[2]: Integer(count), **{name: entries * (count // len(entries)) for name, entries in lists.items()}}


def _groups(model: Model, label: Expr, values: Values, random: Random) -> Value:
    """As equal in size as they can be. The first label of a plate is in order, and any other is shuffled."""
    plates = model.variable(label).plates
    count, groups = _length(plates[0], values), _length(model.labels[label], values)
    is_first = not any(owner(other) in values and model.variable(other).plates == plates for other in model.labels)
    order = range(count) if is_first else pick_several(random, count, count)
    return tuple(Integer(place * groups // count + 1) for place in order)


def _entries(
    model: Model, distribution: Distribution | Mixture, plates: Sequence[Tuple], values: Values, random: Random
) -> Value:
    if plates:
        members = (_at(distribution, {plates[0][0]: Integer(n + 1)}) for n in range(_length(plates[0], values)))
        return tuple(_entries(model, member, plates[1:], values, random) for member in members)
    # With the labels put in, the members of one group are equal, and share a table of quantiles.
    labels = set(map(owner, model.labels)) - {owner(distribution.variate)}
    picks = {entry for entry in distribution.formula.atoms(Indexed) if entry.base in labels}
    calculator = Calculator(Context(values=values))
    value = draw(_at(distribution, {entry: calculator(entry) for entry in picks}), values, random)
    is_simplex = isinstance(distribution, Distribution) and distribution.total == 1 and not distribution.support.integer
    return _in_hundredths(value) if is_simplex else value


def _at(distribution: Distribution | Mixture, replacements: Mapping[Expr, Expr]) -> Distribution | Mixture:
    if isinstance(distribution, Distribution):
        return distribution.substituted(replacements)
    weights = tuple(weight.xreplace(replacements) for weight in distribution.weights)
    return Mixture(weights, tuple(part.substituted(replacements) for part in distribution.components))


def _in_hundredths(shares: Value) -> Value:
    """Or finer, for many. None is 0, and the largest makes up the total."""
    unit = Rational(1, 100 * 10 ** (2 * len(str(len(shares))) - 2))
    rounded = [max(round(float(share / unit)), 1) * unit for share in shares]
    rounded[rounded.index(max(rounded))] += 1 - sum(rounded)
    return tuple(rounded)


def _length(plate: Tuple, values: Values) -> int:
    return int(Calculator(Context(values=values))(plate[2]))
