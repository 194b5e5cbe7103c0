"""The results of ``solve`` that a question can ask for, and the values that make up each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from msgspec import Struct
from msgspec.structs import replace
from sympy import Eq, Expr, Indexed, Integer, Symbol

from derivations.compute.digits import as_decimal
from derivations.exams.questions.question import Found, FoundArray
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.topics.results import OF_ESTIMATOR
from derivations.models.model import Model, components_of
from derivations.phrases import Filling, words
from derivations.reading.data.numbers import read_number
from derivations.terms.symbols import GREEK, name_of, vector
from derivations.terms.written import plain

FORMULA = "_formula"  # after a result's name, asks for its general formula although there are data
FUNCTIONS = (
    "fisher_information",
    "observed_information",
    "jeffreys_prior",
    "future",
    "moments.mgf",
    "exponential_family",
)  # which no data turn into a number
# These are numbers if the question states the true parameters, whether or not it has data.
AT_TRUTH = ("moments.mean", "moments.variance", "moments.entropy", "kl", "distribution.density", *OF_ESTIMATOR)
KERNELS = ("jeffreys_prior",)  # in which a constant factor does not matter


class Component(Struct, frozen=True):
    """One quantity of a result, with the words or the unknown that tell it from the others."""

    path: tuple[Filling, ...]
    quantity: Quantity

    @property
    def label(self) -> Filling:
        return _joined(self.path)

    def numbers(self, model: Model) -> Sequence[Found | FoundArray]:
        """The number, the vector or matrix, or a number for each category."""
        exact, value = self.quantity.exact, self.quantity.value
        if not isinstance(value, list):
            return [] if value is None else [Found(self.label, exact, value, self.quantity.spread)]
        if model.categories is None:
            return [FoundArray(self.label, exact, value)]
        exacts = exact if isinstance(exact, tuple) else [None] * len(value)
        pairs = enumerate(zip(exacts, cast(list[float], value), strict=True), 1)
        return [Found(self._label_of(Integer(k), model), *pair) for k, pair in pairs]

    def _label_of(self, category: Expr, model: Model) -> Filling:
        path = tuple(part.base[category] if isinstance(part, Indexed) else part for part in self.path)
        assert model.categories is not None
        return _joined(path if path != self.path else (*path, Eq(model.categories.index, category)))


def result_named(name: str, results: Mapping[str, Result]) -> Result:
    """``moments.mean`` is one entry of a result, and ``distribution.density`` one entry for each variable."""
    head, _, entry = name.partition(".")
    result = results.get(head)
    if not (entry and isinstance(result, Mapping)):
        return result
    if head != "distribution":
        return result_named(entry, result)
    return {variable: parts[entry] for variable, parts in result.items() if isinstance(parts, Mapping)}


def components(name: str, result: Result, model: Model) -> list[Component]:
    if name == "posterior":
        return list(_parameters(result, model, ()))
    labels: dict[str, Filling] = {name_of(unknown): unknown for unknown in model.unknowns}
    if name == "exponential_family" and isinstance(result, Mapping):
        asked = {words(f"exponential_family.{key}"): result[key] for key in ("natural_parameter", "log_normaliser")}
        alone = {label: part[0] if isinstance(part, list) and not part[1:] else part for label, part in asked.items()}
        return [each for label, part in alone.items() for each in _walk(part, labels, (label,))]
    if name.startswith("confidence_interval"):
        return [end for interval in _walk(result, labels, ()) for end in _ends(interval)]
    labels |= {variable.name: variable for variable in model.derived}
    if name == "bayes_estimate" and isinstance(result, Mapping):
        if model.loss:
            return list(_walk(result["stated"], labels, ()))
        parts = (part for loss in result for part in _walk(result[loss], labels, (words(f"exam_decision.{loss}"),)))
        return [part if model.unknowns[1:] else Component(part.path[:1], part.quantity) for part in parts]
    return list(_walk(result, labels, ()))


def roles_of(model: Model) -> dict[str, str]:
    """For each unknown, the argument of the observation's family that it is, if any. The σ of a variance σ² is sd."""
    laws = (law for name in model.observed for law in components_of(model.distribution(name)))
    picks = {label: limits[0] for label, limits in model.labels.items()}
    roles = {plain(value).xreplace(picks): spelling for law in laws for spelling, value in law.arguments.items()}
    return {
        name_of(unknown): "sd" if roles.get(unknown**2) == "var" else roles.get(unknown, "")
        for unknown in model.unknowns
    }


def _walk(result: Result, unknowns: Mapping[str, Filling], path: tuple[Filling, ...]) -> Iterator[Component]:
    if isinstance(result, Quantity):
        yield Component(path, result)
    elif isinstance(result, Mapping):
        for key, part in result.items():
            yield from _walk(part, unknowns, (*path, unknowns.get(key, key)))
    elif isinstance(result, list):
        for position, part in enumerate(result, 1):
            yield from _walk(part, unknowns, (*path, str(position)))


def _ends(interval: Component) -> Iterator[Component]:
    """Of one pair of numbers, or of a pair for each category."""
    quantity = interval.quantity
    pairs = cast(list[Any], quantity.value or [None, None])
    values = map(list, zip(*pairs, strict=True)) if isinstance(pairs[0], list) else pairs
    for place, (side, value) in enumerate(zip(("lower", "upper"), values, strict=True)):
        recipe = quantity.recipe and replace(quantity.recipe, formula=quantity.recipe.formula.args[place])
        yield Component((*interval.path, side), replace(quantity, value=value, recipe=recipe))


def _parameters(posterior: Result, model: Model, path: tuple[Filling, ...]) -> Iterator[Component]:
    """What sets a posterior apart within its family."""
    if not isinstance(posterior, Mapping) or posterior.get("family") is None:
        return
    weights, parts, parameters = (posterior.get(key) for key in ("weights", "components", "parameters"))
    if isinstance(weights, list) and isinstance(parts, list):
        for position, (weight, part) in enumerate(zip(weights, parts, strict=True), 1):
            place = words("exam_label.component", number=str(position))
            yield from _walk(weight, {}, (place, words("exam_label.weight")))
            yield from _parameters(part, model, (place,))
    elif isinstance(parameters, Mapping):
        for key, quantity in parameters.items():
            # An argument that is a multiple of another unknown is asked for by its factor.
            if f"{key}_factor" not in parameters:
                yield from _walk(quantity, {}, (*path, _argument(key, posterior["family"], model)))


def _argument(name: str, family: Result, model: Model) -> Filling:
    if family == "Discrete":
        return Eq(model.unknowns[0], as_decimal(read_number(name)), evaluate=False)
    if len(name) > 1 and name not in GREEK:
        return name.replace("_", " ")
    is_vector = model.categories and isinstance(model.unknowns[0], Indexed)
    return vector(name)[model.unknowns[0].indices] if is_vector else Symbol(name)


def _joined(path: tuple[Filling, ...]) -> Filling:
    if len(path) < 2:
        return path
    return words("exam_label.within", whole=_joined(path[:-1]), part=path[-1])
