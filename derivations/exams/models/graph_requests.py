"""What ``ask`` may name in a model with structure, such as ``gibbs.mu`` or ``em.step.w``, and the values of each."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct
from sympy import Eq, Expr, Symbol

from derivations.errors import InputError
from derivations.exams.questions.question import Found, FoundArray
from derivations.exams.questions.results import FORMULA
from derivations.inference.core.solution import Quantity, Result
from derivations.models.model import Model
from derivations.phrases import Filling, Phrase, words
from derivations.reading.syntax.spelling import advice
from derivations.terms.binding import at_index
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import GREEK, name_of

ITERATIVE = ("gibbs", "em", "mean_field", "elbo")
_OF_FACTORS = ("gibbs", "mean_field")
_SUMMARIES = ("mle", "posterior_mean", "posterior_variance")


class Request(Struct, frozen=True):
    """``path`` leads to its result in the reply of ``solve``, and ``topic`` derives that."""

    name: str
    path: tuple[str, ...]
    topic: str
    unknowns: tuple[Expr, ...]

    @property
    def is_of_a_family(self) -> bool:
        return self.path[-1] == "family" and len(self.path) == 3 and self.path[0] in _OF_FACTORS

    @property
    def is_at_the_end(self) -> bool:
        """Whether its numbers are those at which an iteration ends."""
        return self.topic == "elbo" or (self.topic, self.path[0]) == ("em", "mle")

    def found_in(self, results: Mapping[str, Result]) -> Result:
        found: Result = results
        for key in self.path:
            found = found.get(key) if isinstance(found, Mapping) else None
        return found


class Value(Struct, frozen=True):
    """One quantity of a result: a parameter of an unknown's distribution, or the unknown's own estimate."""

    unknown: Expr | None
    spelling: str | None
    quantity: Quantity

    def label(self, request: Request, model: Model) -> Filling:
        if self.spelling is None:
            return () if self.unknown is None else self.unknown
        name = Symbol(self.spelling) if len(self.spelling) == 1 or self.spelling in GREEK else self.spelling
        return words("exam_label.within", whole=self.unknown, part=name) if request.unknowns[1:] else name

    def numbers(self, label: Filling) -> Iterator[Found | FoundArray]:
        """A list or a table is one answer. A list of matrices has an answer for each."""
        exact: Any = self.quantity.exact
        value: Any = self.quantity.value
        if not isinstance(value, list):
            yield Found(label, exact, value, self.quantity.spread)
        elif not (isinstance(value[0], list) and isinstance(value[0][0], list)):
            yield FoundArray(label, exact, value, is_list=not isinstance(self.unknown, Matrix))
        else:
            for k, matrix in enumerate(value):
                yield FoundArray(_numbered(label, k + 1), exact and exact[k], matrix)


def _numbered(label: Filling, number: int) -> Filling:
    if isinstance(label, Matrix):
        return at_index(label, label.indices[0], number)
    return words("exam_graph.numbered", name=label, number=number)


def read_request(name: str, model: Model, has_data: bool) -> Request:
    typed = name.removesuffix(FORMULA)
    if typed not in _askable(model):
        raise InputError(words("exam_graph.no_result", name=typed, advice=advice(typed, _askable(model))))
    path = tuple(typed.split("."))
    topic = "em" if path[0] == "mle" and model.priors and model.estimated else path[0]
    has_numbers = has_data and typed == name and path[-1] != "family"
    named = tuple(unknown for unknown in model.unknowns if name_of(unknown) in path[1 + (path[0] == "em") :][:1])
    every = (
        model.estimated
        if topic == "em"
        else model.unknowns
        if topic == "mle"
        else tuple(p.variate for p in model.priors)
    )
    return Request(name, path, "elbo" if topic == "mean_field" and has_numbers else topic, named or every)


def values_of(request: Request, found: Result) -> list[Value]:
    """There are none if there is no such result, or if a distribution has no named family."""
    unknowns = {name_of(unknown): unknown for unknown in request.unknowns}
    if isinstance(found, Quantity):
        return [Value(request.unknowns[0] if request.path[1:] else None, None, found)]
    if not isinstance(found, Mapping):
        return []
    if request.path[0] not in (*_OF_FACTORS, "posterior"):
        return [Value(unknowns[name], None, each) for name, each in found.items() if isinstance(each, Quantity)]
    factors: Any = found.get("factors") or dict.fromkeys(unknowns, found)
    if not all(factor["family"] for factor in factors.values()):
        return []
    return [Value(unknowns[name], *pair) for name, factor in factors.items() for pair in factor["parameters"].items()]


def wanted_of(request: Request, model: Model) -> list[Phrase]:
    """A label's distribution has no parameters that a student would know by name."""
    label = request.unknowns[0]
    if request.path[0] not in _OF_FACTORS or label not in model.labels:
        return []
    return [words("exam_graph.of_a_label", event=Eq(label, model.labels[label][0], evaluate=False))]


def _askable(model: Model) -> list[str]:
    random, estimated = [name_of(prior.variate) for prior in model.priors], list(map(name_of, model.estimated))
    keys = [
        f"{method}.{name}{end}" for end in ("", ".family") for method in _OF_FACTORS for name in random if random[1:]
    ]
    keys += ["elbo"] if random[1:] else []
    keys += [".".join(("em", "step", *end)) for end in ((), *zip(estimated))] if random and estimated else []
    for summary in _SUMMARIES if random else _SUMMARIES[:1]:
        keys += [summary, *(f"{summary}.{name}" for name in (estimated or random if summary == "mle" else random))]
    return [*keys, *(["posterior", "evidence"] if random else [])]
