"""What the numbers of a worked example mean: one sentence for each kind of result."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from sympy import Expr, Tuple, flatten

from derivations.compute.digits import as_decimal, rounded
from derivations.inference.core.solution import Quantity, Result
from derivations.models.model import Model
from derivations.phrases import Filling, Phrase, words
from derivations.terms.symbols import name_of, whole
from derivations.terms.written import plain

_OF_ALL_UNKNOWNS = ("mle", "method_of_moments", "posterior_mean", "map")
_SQUARES = ("posterior_variance", "mse")
_OF_ONE_UNKNOWN = ("standard_error", "bias", "cramer_rao", *_SQUARES)
_RESULT_OF = {"information": "standard_error", "shrinkage": "prior_weight"}
_MOST_ENTRIES = 6


def meanings(topic: str, results: Mapping[str, Result], model: Model) -> Iterator[Phrase]:
    """Nothing is said of a result that has no number, or that has a remark of its own."""
    kind = _RESULT_OF.get(topic, topic)
    result: Any = results.get(kind)
    if not result:
        return
    if kind in _OF_ALL_UNKNOWNS:
        yield from _of_estimates(kind, _by_unknown(result, model))
    elif kind in _OF_ONE_UNKNOWN:
        found = [(theta, each) for theta, each in _by_unknown(result, model).items() if _is_one_number(each)]
        for theta, each in found[:1]:
            value = _about(math.sqrt(each.value)) if kind in _SQUARES else _shown(each)
            yield words(f"meaning.{kind}", theta=theta, value=value)
    elif kind in ("credible_interval", "confidence_interval"):
        yield from _of_intervals(result, model, is_credible=kind == "credible_interval")
    elif kind == "tests" and _is_one_number(p_value := result["likelihood_ratio"]["p_value"]) and p_value.value:
        yield words("meaning.p_value", value=_shown(p_value))
    elif kind == "predictive" or (kind in ("prior_weight", "evidence", "bayes_factor") and _has_value(result)):
        yield from _of_the_whole(kind, result, model)


def _of_estimates(kind: str, estimates: Mapping[Expr, Any]) -> Iterator[Phrase]:
    if not estimates or not all(map(_has_value, estimates.values())):
        return
    if all(map(_is_one_number, estimates.values())):
        names, values = list(estimates), [_shown(each) for each in estimates.values()]
    else:
        (theta, first), *others = estimates.items()
        if others or len(first.value) > _MOST_ENTRIES or isinstance(first.value[0], list):
            return
        names, values = [whole(theta)], [_about(entry, first.spread) for entry in first.value]
    value = _hedged(_list(values), [each.exact for each in estimates.values()])
    is_searched = kind == "mle" and not all(each.closed_form for each in estimates.values())
    yield words("meaning.mle_by_search" if is_searched else f"meaning.{kind}", theta=_list(names), value=value)


def _of_intervals(result: Any, model: Model, is_credible: bool) -> Iterator[Phrase]:
    found = []
    if is_credible:
        for theta, each in _by_unknown(result, model).items():
            if all(_is_one_number(each[end]) and each[end].log_value is None for end in ("lower", "upper")):
                found.append(("credible", theta, (each["lower"].value, each["upper"].value)))
    for kind in () if is_credible else ("exact", "wald"):
        for theta, each in _by_unknown(result[kind], model).items():
            if _has_value(each) and not isinstance(each.value[0], list):
                found.append((kind, theta, each.value))
    for kind, theta, (lower, upper) in found[:1]:
        if math.isfinite(width := upper - lower) and width > 0:
            yield words(f"meaning.{kind}_interval", theta=theta, lower=_about(lower, width), upper=_about(upper, width))


def _of_the_whole(kind: str, result: Quantity, model: Model) -> Iterator[Phrase]:
    if kind == "predictive":
        support = model.observation.support
        yield words("meaning.predictive" if support.integer or support.points else "meaning.predictive_density")
    elif kind == "evidence":
        yield words("meaning.evidence")
    elif _is_one_number(result) and result.value:
        yield words(f"meaning.{kind}", value=_hedged(_shown(result), [result.exact]))


def _by_unknown(result: Mapping[str, Any], model: Model) -> dict[Expr, Any]:
    return {theta: result[name_of(theta)] for theta in model.unknowns if name_of(theta) in result}


def _has_value(result: Result) -> bool:
    if not isinstance(result, Quantity) or result.value is None:
        return False
    return result.note is None or result.note.key == "example.provided"


def _is_one_number(result: Any) -> bool:
    return _has_value(result) and isinstance(result.value, float) and math.isfinite(result.value)


def _hedged(shown: Expr, exact: list[Any]) -> Filling:
    """With "about", unless the decimals are the exact values."""
    return shown if flatten([plain(shown)]) == flatten(exact) else words("meaning.about", value=shown)


def _shown(quantity: Any) -> Expr:
    return _about(quantity.value, quantity.spread)


def _about(value: float, spread: float | None = None) -> Expr:
    """Rounded as in the rows, without the zeros that end a value such as 0.7500."""
    shown = rounded(value, spread)
    return as_decimal(plain(shown)) if float(plain(shown)) == value and 1e-4 < (abs(value) or 1) < 1e6 else shown


def _list(entries: list[Expr]) -> Expr:
    return Tuple(*entries) if entries[1:] else entries[0]
