"""What a part of the key asks for, which tells the labels that an answer may have."""

from collections.abc import Collection
from math import fsum, isclose

from pydantic import JsonValue

from derivations.exams.key import record
from derivations.exams.marking.labels import Asked

_MARKED_AS = {"gibbs": "posterior", "mean_field": "posterior", "em": "mle"}


def asked_in(question: record.Question, part: record.Part) -> Asked:
    name, *path = part.name.removesuffix("_formula").split(".")
    result = question.results.get(name)
    for key in path:
        result = result.get(key) if isinstance(result, dict) else None
    family = result.get("family") if isinstance(result, dict) else None
    roles = [*question.roles.items()]
    if name == "mle" and isinstance(result, dict):
        roles += [(unknown, "xbar") for unknown, estimate in result.items() if _is_the_mean(estimate, question.data)]
    family = family if isinstance(family, str) else None
    return Asked(_MARKED_AS.get(name, name), family, tuple(roles), _outcome(question, name), name)


def _outcome(question: record.Question, result: str) -> str:
    """What the probability is of: the next observation, by default a 1, or the best hypothesis of a number game."""
    if result == "predictive" and "case" not in question.set:
        return str(question.set.get("at", 1))
    best = question.results.get("map")
    return str(best[0]) if result == "posterior" and best and isinstance(best, list) else ""


def _is_the_mean(estimate: JsonValue, data: Collection[JsonValue]) -> bool:
    value = estimate.get("value") if isinstance(estimate, dict) else None
    numbers = [number for number in data if isinstance(number, int | float)]
    return isinstance(value, float) and bool(numbers) and isclose(value, fsum(numbers) / len(data))
