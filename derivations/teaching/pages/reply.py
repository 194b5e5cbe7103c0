"""A solution as the JSON reply of ``derive solve``."""

import math
from collections.abc import Mapping

from sympy import Expr, Rational, S

from derivations import notation
from derivations.inference.core.solution import Quantity, Result, Solution
from derivations.phrases import Phrase
from derivations.proof.derivation import Step
from derivations.teaching.pages.filling import fill
from derivations.terms.context import Value
from derivations.terms.written import plain
from render.document import plain_text

Json = bool | int | float | str | list["Json"] | dict[str, "Json"] | None

_LONGEST_EXACT = 120  # characters


def reply(solution: Solution, unshown: Mapping[str, Json]) -> dict[str, Json]:
    derivations: list[Json] = [
        {"topic": derivation.topic, "title": _words(derivation.title), "steps": [_step(s) for s in derivation.steps]}
        for derivation in solution.derivations
    ]
    results = {topic: result_json(result) for topic, result in solution.results.items()}
    return {"version": 1, "results": {**results, **unshown}, "derivations": derivations}


def result_json(result: Result | list[float] | list[list[float]]) -> Json:
    if isinstance(result, Quantity):
        return _quantity(result)
    if isinstance(result, Phrase):
        return _words(result)
    if isinstance(result, Mapping):
        return {name: result_json(part) for name, part in result.items()}
    if isinstance(result, list):
        return [result_json(part) for part in result]
    return None if isinstance(result, float) and not math.isfinite(result) else result


def _quantity(quantity: Quantity) -> Json:
    fields: dict[str, Json] = {
        "latex": None if quantity.formula is None else notation.latex(quantity.formula),
        "closed_form": quantity.closed_form,
        "exact": None if quantity.exact is None else exact_json(quantity.exact),
        "value": result_json(quantity.value),
    }
    if quantity.log_value is not None:
        fields["log_value"] = result_json(quantity.log_value)
    if quantity.note is not None:
        fields["note"] = _words(quantity.note)
    return fields


def exact_json(value: Value) -> Json:
    """The value in plain text, or None if it is not finite or any entry is too long to read."""
    if isinstance(value, tuple):
        entries = [exact_json(entry) for entry in value]
        return None if None in entries else entries
    return exact_text(value)


def exact_text(value: Expr) -> str | None:
    number = plain(value)
    # Python refuses to print a huge integer, so its size is looked at first.
    is_huge = any(max(abs(r.p), r.q) > 10**_LONGEST_EXACT for r in number.atoms(Rational))
    if is_huge or number.has(S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN):
        return None
    written = str(number).replace("**", "^")
    return written if len(written) <= _LONGEST_EXACT else None


def _step(step: Step) -> Json:
    claim = step.claim
    relation = " ".join(map(notation.latex, (claim.left, claim.sign, claim.right)))
    return {"latex": relation, "reason": _words(step.reason), "verdict": step.judgement.verdict.value}


def _words(phrase: Phrase) -> str:
    return plain_text(fill(phrase))
